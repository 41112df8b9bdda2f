package emit

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// A Setup is the body of a function that takes a *genv1.Block, named by [File.BlockName], and returns the function that runs a block.
type Setup struct {
	Text     string
	Verdicts []Verdict
}

// A Verdict is what the back end said about one thread loop.
type Verdict struct {
	ir.Verdict
	Loop  *ir.Threads
	Taken bool
}

// A writer spells one kernel. It is the back end's [ir.GoScope].
type writer struct {
	*File
	Setup
	k       *ir.Kernel
	site    func(token.Pos, *ir.Caller) int
	backend ir.Backend

	names    map[*ir.Var]string
	visible  []string              // the names of the variables in scope
	read     map[*ir.Var]bool      // the variables that Go will see used
	declared map[ir.Stmt][]*ir.Var // by the statement that first mentions them

	onlyInLockstep map[*ir.Var]bool // the variables that no scalar code reads

	constants map[*ir.Var]constness

	source  string // the user's file that line directives name, if any
	topLine int    // the first of its lines that they name

	mirrored map[string]bool // the structs among the kernel's fields that are spelled by their layout, by path

	jumps    map[*ir.Label]jump
	labels   map[string]bool
	loops    int    // how many Go loops lie around the statement
	rank     string // the thread that a fault is laid to; empty in Setup
	offering bool   // the back end is spelling its own code
}

// Kernel spells k. site numbers the places that faults may report.
func (f *File) Kernel(k *ir.Kernel, site func(token.Pos, *ir.Caller) int) Setup {
	f.write(k, site, nil) // learns which names a variable must not hide
	return f.write(k, site, f.backend)
}

// Unless spells the start of k's Setup: a test, after some statements, that gives the launches which fail it
// to another kernel. Those are few, so that one gets no vector code.
func (f *File) Unless(k *ir.Kernel, before []ir.Stmt, cond ir.Expr, other *ir.Kernel, site func(token.Pos, *ir.Caller) int) string {
	test := f.test(k, before, cond, site)
	f.write(other, site, nil)
	return "if !func() bool { // no index wraps\n" + test + "}() {\n" + f.write(other, site, nil).Text + "}\n"
}

// IfVolatile spells the start of a Setup that gives k the launches in which one of some fields is volatile.
func (f *File) IfVolatile(k *ir.Kernel, fields []ir.Expr, site func(token.Pos, *ir.Caller) int) string {
	var cond ir.Expr = ir.NewBool(false)
	for _, field := range fields {
		cond = ir.Or(cond, ir.NewCall(ir.IsVolatile, ir.Bool, field))
	}
	return "if func() bool {\n" + f.test(k, nil, cond, site) + "}() {\n" + f.Kernel(k, site).Text + "}\n"
}

// test spells the body of a function that runs some statements, and returns a condition on k's launch.
func (f *File) test(k *ir.Kernel, before []ir.Stmt, cond ir.Expr, site func(token.Pos, *ir.Caller) int) (text string) {
	test := *k
	test.Setup, test.Body = before, []ir.Stmt{&ir.If{Cond: cond}}
	for range 2 { // as in Kernel
		w := f.newWriter(&test, site, nil)
		setup := w.setup()
		text = define(w.perLaunch(), setup+"return "+w.Expr(cond)+"\n")
	}
	return text
}

func (f *File) newWriter(k *ir.Kernel, site func(token.Pos, *ir.Caller) int, backend ir.Backend) *writer {
	w := &writer{
		File: f, k: k, site: site, backend: backend, visible: []string{f.BlockName, f.threadName},
		names: map[*ir.Var]string{}, read: map[*ir.Var]bool{}, declared: map[ir.Stmt][]*ir.Var{}, jumps: map[*ir.Label]jump{}, labels: map[string]bool{},
	}
	for _, v := range slices.Concat([]*ir.Var{k.Receiver, k.Size, k.Rank}, k.Thread[:], k.BlockIdx[:], k.BlockDim[:], k.GridDim[:]) {
		if w.names[v] == "" {
			w.declare(v)
		}
	}
	// Body comes last, as if it were Setup's final statement.
	w.findScopes(append(slices.Clone(k.Setup), &ir.Block{Body: k.Body}))
	w.findArguments()
	w.findConstants()
	return w
}

func (w *writer) setup() string {
	var setup strings.Builder
	for _, s := range w.k.Setup {
		setup.WriteString(w.Stmt(s))
	}
	return setup.String()
}

// perLaunch returns the names and the values of the kernel's fields and the launch's shape.
func (w *writer) perLaunch() [][2]string {
	k, thread := w.k, w.BlockName+".Thread()"
	list := [][2]string{{w.names[k.Receiver], w.arguments()}, {w.names[k.Size], w.BlockName + ".Size()"}}
	for d, axis := range axes {
		list = append(list, [2]string{w.names[k.BlockDim[d]], thread + ".BlockDim." + axis}, [2]string{w.names[k.GridDim[d]], thread + ".GridDim." + axis})
	}
	return list
}

func (f *File) write(k *ir.Kernel, site func(token.Pos, *ir.Caller) int, backend ir.Backend) Setup {
	w := f.newWriter(k, site, backend)
	setup := w.setup()
	w.rank = w.BlockName + ".First()"
	w.chooseSource()
	body := w.block(k.Body, nil)

	thread := [2]string{w.threadName, w.BlockName + ".Thread()"}
	perBlock := [][2]string{thread}
	for d, axis := range axes {
		perBlock = append(perBlock, [2]string{w.names[k.BlockIdx[d]], w.threadName + ".BlockIdx." + axis})
	}
	// pprof lists no line above the one at which a function starts.
	block := w.markAt(w.topLine) + "return func() {\n" + define(perBlock, body) + "}\n"
	w.Text = define(w.perLaunch(), define([][2]string{thread}, setup)+block)
	return w.Setup
}

// define puts before some statements those definitions, each a name and a value, that they need.
func define(definitions [][2]string, text string) string {
	if definitions == nil {
		return text
	}
	used := namesIn("func _() {\n" + text + "}")
	for _, d := range slices.Backward(definitions) {
		if used[d[0]] {
			text = d[0] + " := " + d[1] + "\n" + text
			maps.Copy(used, namesIn("var _ = "+d[1]))
		}
	}
	return text
}

// namesIn returns the identifiers of some declarations, but for those of fields and labels.
func namesIn(decls string) map[string]bool {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p\n"+decls, parser.SkipObjectResolution)
	if err != nil {
		panic(err)
	}
	names, other := map[string]bool{}, map[ast.Node]bool{}
	for n := range ast.Preorder(file) {
		switch n := n.(type) {
		case *ast.SelectorExpr:
			other[n.Sel] = true
		case *ast.KeyValueExpr:
			other[n.Key] = true
		case *ast.BranchStmt:
			other[n.Label] = true
		case *ast.LabeledStmt:
			other[n.Label] = true
		case *ast.Field:
			for _, id := range n.Names {
				other[id] = true
			}
		case *ast.Ident:
			names[n.Name] = names[n.Name] || !other[n] && n != file.Name
		}
	}
	return names
}

// findScopes notes before which statement each variable is declared, and which variables are used.
func (w *writer) findScopes(list []ir.Stmt) {
	scopes := ir.Scopes(list)
	for s := range ir.All(list...) {
		ir.ReadVars(s, func(v *ir.Var) { w.read[v] = true })
		if isPartial(s) {
			w.read[ir.Written(s)[0]] = true
		}
	}
	assigned := ir.Assigned(list...)
	w.onlyInLockstep = maps.Clone(assigned)
	w.noteReads(list)
	for s := range ir.All(list...) {
		ir.Mentions(s, func(v *ir.Var) {
			if sc := scopes[v]; sc != nil && w.names[v] == "" && w.read[v] {
				if !assigned[v] {
					panic("the variable " + v.Name + " is never assigned")
				}
				w.declared[sc.List[sc.First]] = append(w.declared[sc.List[sc.First]], v)
				scopes[v] = nil
			}
		})
	}
}

// noteReads takes out of onlyInLockstep the variables that the statements read in scalar code.
func (w *writer) noteReads(list []ir.Stmt) {
	for _, s := range list {
		if loop, ok := s.(*ir.Threads); ok && loop.Lockstep {
			continue
		}
		ir.ReadVars(s, func(v *ir.Var) { delete(w.onlyInLockstep, v) })
		for _, l := range ir.Lists(s) {
			w.noteReads(*l)
		}
	}
}

// declare names a variable, until the end of the list that is being spelled.
func (w *writer) declare(v *ir.Var) string {
	name := unique(readable(v.Name), func(name string) bool {
		return w.taken[name] || types.Universe.Lookup(name) != nil || slices.Contains(w.visible, name)
	})
	w.names[v], w.visible = name, append(w.visible, name)
	return name
}

// readable shortens the name of a part of a part, such as k_tile_in_len, to inLen.
func readable(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '_' })
	if n := len(words); n > 1 {
		first, size := utf8.DecodeRuneInString(words[n-1])
		words = []string{words[n-2], string(unicode.ToUpper(first)), words[n-1][size:]}
	}
	return cmp.Or(strings.TrimLeftFunc(strings.Join(words, ""), unicode.IsDigit), "v")
}

// unique returns the name, with a number if that is needed.
func unique(base string, taken func(string) bool) string {
	name := base
	for n := 2; taken(name) || token.IsKeyword(name); n++ {
		name = fmt.Sprint(base, n)
	}
	return name
}

// Handle spells one of the two values that are always in reach.
func (w *writer) Handle(h ir.Handle) string {
	if h == ir.TheThread {
		return w.threadName
	}
	return w.BlockName
}
