package compiler

import (
	"fmt"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"

	"github.com/simt/simt/internal/translate/compiler/emit"
	"github.com/simt/simt/internal/translate/front"
)

// A call through a function value costs package algo several times what a simple operator does. So gen writes, for
// each function that a package may give it, a call of genv1.Sweep that names that function, and Go inlines both.
// The running program looks the value up by its code. So it does not matter how the value gets to algo.

// takeOperators are the functions of package algo that look an operator up.
var takeOperators = []string{"DeviceReduce", "DeviceInclusiveScan", "DeviceExclusiveScan"}

// An operator is an expression that gives a func(T, T) T: a declared function, a method value, or a literal.
type operator struct {
	expr   ast.Expr
	elem   types.Type
	uses   *uses
	method *types.Func // for a method value

	rivals []ast.Node // for a literal, the other functions of its declaration that may have its type
	report *OperatorReport
}

// An OperatorReport says what became of a function that may be an operator of package algo.
type OperatorReport struct {
	Where   *front.Diagnostic
	Inlined bool
}

func (o *operator) say(inlined bool, what string) {
	o.report = &OperatorReport{o.uses.prog.Errorf(o.expr.Pos(), "as an operator of algo, this %s", what), inlined}
}

func (o *operator) refuse(why string) { o.say(false, "is called for each element: "+why) }

// findOperators adds those of a root package.
func (b *build) findOperators(pkg *packages.Package) {
	var elems []types.Type
	for id, instance := range pkg.TypesInfo.Instances {
		fn := pkg.TypesInfo.Uses[id]
		if fn.Pkg() != nil && fn.Pkg().Path() == front.Module+"/grid/algo" && slices.Contains(takeOperators, fn.Name()) {
			elems = append(elems, instance.TypeArgs.At(0))
		}
	}
	for _, file := range pkg.Syntax {
		v := variantOf(b.prog.Fset.File(file.Pos()).Name(), pkg.Name)
		if elems == nil || pkg.ForTest != "" && v == ordinary {
			continue
		}
		for _, decl := range file.Decls {
			for _, e := range functionValues(pkg.TypesInfo, decl) {
				o := &operator{expr: e, elem: operandOf(pkg.TypesInfo.TypeOf(e)), uses: b.usesIn(pkg, v, e.Pos())}
				isTaken := func(t types.Type) bool { return front.IsGeneric(t) || types.Identical(t, o.elem) }
				if o.elem == nil || !slices.ContainsFunc(elems, isTaken) {
					continue
				}
				o.say(true, "is inlined in its loops")
				if d := b.try(e.Pos(), func() error { return o.gather(decl) }); d != nil {
					o.refuse(d.Message)
				}
				b.operators = append(b.operators, o)
			}
		}
	}
}

// operandOf returns T if t is func(T, T) T, and otherwise nil.
func operandOf(t types.Type) types.Type {
	sig, ok := t.Underlying().(*types.Signature)
	if !ok || sig.Params().Len() != 2 || sig.Results().Len() != 1 || sig.Variadic() {
		return nil
	}
	elem := sig.Results().At(0).Type()
	if !types.Identical(sig.Params().At(0).Type(), elem) || !types.Identical(sig.Params().At(1).Type(), elem) {
		return nil
	}
	return elem
}

// functionValues returns the literals and the declared functions that code takes as values.
// It leaves out those that go straight to a call that takes a thread, and so into a kernel.
func functionValues(info *types.Info, code ast.Node) (values []ast.Expr) {
	other := map[ast.Node]bool{}
	for n := range ast.Preorder(code) {
		e, _ := n.(ast.Expr)
		_, isLiteral := e.(*ast.FuncLit)
		if e != nil && !other[e] && (isLiteral || namesFunction(info, e)) {
			values = append(values, e)
		}
		switch n := n.(type) {
		case *ast.CallExpr:
			other[ast.Unparen(n.Fun)] = true
			inKernel := slices.ContainsFunc(n.Args, func(arg ast.Expr) bool { return front.IsThread(info.TypeOf(arg)) })
			for _, arg := range n.Args {
				other[ast.Unparen(arg)] = inKernel
			}
		case *ast.IndexExpr:
			other[ast.Unparen(n.X)] = true
		case *ast.IndexListExpr:
			other[ast.Unparen(n.X)] = true
		case *ast.SelectorExpr:
			other[n.Sel] = true
		}
	}
	return values
}

// namesFunction reports whether e is a declared function or a method, with any type arguments.
func namesFunction(info *types.Info, e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.IndexExpr:
		return namesFunction(info, e.X)
	case *ast.IndexListExpr:
		return namesFunction(info, e.X)
	case *ast.SelectorExpr:
		return namesFunction(info, e.Sel)
	case *ast.Ident:
		_, isFunc := info.Uses[e].(*types.Func)
		return isFunc
	}
	return false
}

// gather finds what the operator depends on. It fails unless a copy of its text, in another file, means the same.
func (o *operator) gather(decl ast.Decl) error {
	u := o.uses
	info := u.pkg.TypesInfo
	file, _ := u.locate(u.pkg, o.expr.Pos())
	if file == nil || u.prog.Text(u.prog.Fset.File(o.expr.Pos()).Name()) == nil {
		u.refuse("a tool makes its source during the build")
	}
	u.condition = append(u.condition, file.condition...)
	if front.IsGeneric(o.elem) || u.isUnnameable(o.elem) {
		u.refuse("its type exists only in its function; to avoid that, name it outside generic code, for a type of the package's")
	}
	if selector, ok := o.expr.(*ast.SelectorExpr); ok && info.Selections[selector] != nil && info.Selections[selector].Kind() == types.MethodVal {
		o.gatherMethod(info.Selections[selector].Obj().(*types.Func))
		return nil
	}

	_, isLiteral := o.expr.(*ast.FuncLit)
	if isLiteral {
		if !file.embeddable {
			u.refuse("go:embed refuses its file; to avoid that, pass a declared function")
		}
		u.usePiece(u.pkg, o.expr.Pos())
		o.findRivals(decl)
	}
	qualified := map[*ast.Ident]bool{}
	for n := range ast.Preorder(o.expr) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			qualified[selector.Sel] = true
		}
		id, _ := n.(*ast.Ident)
		obj := info.Uses[id]
		_, isImport := obj.(*types.PkgName)
		switch {
		case obj == nil || obj.Parent() == types.Universe || o.expr.Pos() <= obj.Pos() && obj.Pos() < o.expr.End():
		case isImport && isLiteral:
			u.usePiece(u.pkg, obj.Pos())
		case isImport, obj.Parent() == nil: // or a field or a method
		case !isTopLevel(obj):
			u.refuse("it captures %s; to avoid that, declare that outside the function, or pass a method whose receiver holds it", obj.Name())
		case obj.Pkg() != u.pkg.Types && !qualified[id]:
			u.refuse("it has %s from a dot import", obj.Name())
		default:
			u.dependOn(obj)
		}
	}
	return nil
}

// gatherMethod is gather for a method value. Generated code reads the receiver out of the value, and so must be sure of its type.
func (o *operator) gatherMethod(method *types.Func) {
	u := o.uses
	receiver, _ := types.Unalias(front.Deref(method.Signature().Recv().Type())).(*types.Named)
	switch {
	case receiver == nil || types.IsInterface(receiver) || receiver.TypeArgs().Len() > 0:
		u.refuse("it is a method of an interface or of a generic type; to avoid that, pass one of a plain type")
	case u.isUnnameable(receiver):
		u.refuse("package %s cannot name the type of its receiver", u.pkg.Name)
	}
	if err := u.checkSource(method); err != nil {
		u.refuse("the program could not tell if %s changed: %v", method.Name(), err)
	}
	u.dependOn(receiver.Obj())
	u.useText(method)
	o.method = method
}

// findRivals lists what else in a declaration Go may compile to a function of the literal's type, with lines there.
func (o *operator) findRivals(decl ast.Decl) {
	info := o.uses.pkg.TypesInfo
	lineOf := func(pos token.Pos) int { return o.uses.prog.Fset.PositionFor(pos, false).Line }
	skipped := map[ast.Node]bool{o.expr: true}
	for n := range ast.Preorder(decl) {
		var t types.Type
		switch n := n.(type) {
		case *ast.CallExpr:
			skipped[calledName(info, n)] = true
		case *ast.FuncLit:
			t = info.TypeOf(n)
		case *ast.FuncDecl:
			t = info.TypeOf(n.Name)
		case ast.Expr:
			if mayBeWrapped(info, n) {
				t = info.TypeOf(n)
			}
		}
		if skipped[n] || !o.mayHaveType(t) {
			continue
		}
		if lineOf(n.Pos()) <= lineOf(o.expr.End()) && lineOf(o.expr.Pos()) <= lineOf(n.End()) {
			o.uses.refuse("it shares a line with another function of its type; to avoid that, give it lines of its own")
		}
		o.rivals = append(o.rivals, n)
	}
}

// calledName returns the part of a call for which mayBeWrapped may hold, though it is no value.
func calledName(info *types.Info, call *ast.CallExpr) ast.Expr {
	e := ast.Unparen(call.Fun)
	switch indexed := e.(type) {
	case *ast.IndexExpr:
		e = indexed.X
	case *ast.IndexListExpr:
		e = indexed.X
	}
	if selector, ok := e.(*ast.SelectorExpr); ok && info.Selections[selector] == nil {
		return selector.Sel
	}
	return e
}

// mayBeWrapped reports whether e is a generic function or a method. Go may put a literal of its own in place of such a value.
func mayBeWrapped(info *types.Info, e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.SelectorExpr:
		return info.Selections[e] != nil && info.Selections[e].Kind() != types.FieldVal
	case *ast.Ident:
		_, isInstance := info.Instances[e]
		return isInstance && namesFunction(info, e)
	}
	return false
}

// mayHaveType reports whether a function of type t, which may be nil, could be given where the operator is.
func (o *operator) mayHaveType(t types.Type) bool {
	sig, ok := t.(*types.Signature)
	if !ok || sig.Results().Len() != 1 {
		return false
	}
	// A method may come with its receiver or without, and generic code may have any type.
	takesTwo := sig.Params().Len() == 2 || sig.Recv() != nil && sig.Params().Len() == 1
	mayBeElem := func(t types.Type) bool { return front.IsGeneric(t) || types.Identical(t, o.elem) }
	return takesTwo && mayBeElem(sig.Results().At(0).Type()) && mayBeElem(sig.Params().At(0).Type())
}

// spell returns the operator's text, with the names that a generated file has for packages.
func (o *operator) spell(f *emit.File) string {
	info, file := o.uses.pkg.TypesInfo, o.uses.prog.Fset.File(o.expr.Pos())
	source := o.uses.prog.Text(file.Name())
	var text strings.Builder
	var qualifiers, declared []string
	done := file.Offset(o.expr.Pos())
	for n := range ast.Preorder(o.expr) {
		if id, ok := n.(*ast.Ident); ok && info.Defs[id] != nil {
			declared = append(declared, id.Name)
		}
		selector, ok := n.(*ast.SelectorExpr)
		if !ok || info.Selections[selector] != nil {
			continue
		}
		name := f.Object(info.Uses[selector.Sel])
		text.Write(source[done:file.Offset(selector.Pos())])
		text.WriteString(name)
		done = file.Offset(selector.End())
		qualifiers = append(qualifiers, strings.TrimSuffix(name, "."+selector.Sel.Name))
	}
	text.Write(source[done:file.Offset(o.expr.End())])
	if slices.ContainsFunc(qualifiers, func(name string) bool { return slices.Contains(declared, name) }) {
		o.uses.refuse("it declares the name of a package that it uses")
	}

	// This drops the comments, of which some might be directives.
	fset := token.NewFileSet()
	e, err := parser.ParseExprFrom(fset, "", text.String(), parser.SkipObjectResolution)
	if text.Reset(); err == nil {
		err = format.Node(&text, fset, e)
	}
	if err != nil {
		panic(err)
	}
	return text.String()
}

// entry returns the operator's genv1.Operator.
func (o *operator) entry(f *emit.File, w *evidenceWriter) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s.Operator{\n", w.runtime)
	if o.method != nil {
		const bound = "Method: func() any { var simtR %[3]s; return simtR.%[4]s },\n" +
			"Sweep: func(simtTile *%[1]s.Tile[%[2]s], simtOp func(a, b %[2]s) %[2]s) {\n" +
			"simtR := %[1]s.Receiver[%[3]s](simtOp)\n" +
			"%[1]s.Sweep(simtTile, func(simtA, simtB %[2]s) %[2]s { return simtR.%[4]s(simtA, simtB) })\n},\n"
		fmt.Fprintf(&b, bound, w.runtime, f.Type(o.elem), f.Type(o.method.Signature().Recv().Type()), o.method.Name())
		w.writeSources(&b, o.uses)
		return b.String() + "},\n"
	}
	text, elem := o.spell(f), f.Type(o.elem)
	fmt.Fprintf(&b, "Sweep: func(simtTile *%[1]s.Tile[%[2]s]) { %[1]s.Sweep(simtTile, %[3]s) },\n", w.runtime, elem, text)
	if _, isLiteral := o.expr.(*ast.FuncLit); !isLiteral {
		fmt.Fprintf(&b, "Func: %s.Func[%s](%s),\n},\n", w.runtime, elem, text)
		return b.String()
	}
	w.writeSources(&b, o.uses)
	var sites []string
	for _, function := range append([]ast.Node{o.expr}, o.rivals...) {
		for _, pos := range []token.Pos{function.Pos(), lastToken(function)} {
			place := o.uses.siteIn(o.uses.pkg, pos)
			sites = append(sites, fmt.Sprintf("{%d, %d, 0}", place[0], place[1]))
		}
	}
	fmt.Fprintf(&b, "Sites: %s.Sites{%s},\n},\n", w.runtime, wrapped(sites))
	return b.String()
}

// lastToken returns where the last token of a function, or of its name, starts.
func lastToken(function ast.Node) token.Pos {
	switch f := function.(type) {
	case *ast.Ident:
		return f.Pos()
	case *ast.SelectorExpr:
		return f.Sel.Pos()
	}
	return function.End() - 1
}

// writeOperators returns the declaration that registers a unit's operators, if it has any.
func (u *unit) writeOperators(f *emit.File, w *evidenceWriter, here string, needed needs) (string, error) {
	var entries []string
	for _, o := range u.operators {
		d := u.try(o.expr.Pos(), func() error {
			if entry := o.entry(f, w); !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
			return nil
		})
		if d != nil {
			o.refuse(d.Message)
			return "", errReplan
		}
		o.uses.addNeedsTo(needed)
	}
	if entries == nil {
		return "", nil
	}
	const comment = "// These are the package's operators for algo. If one has gone, run go generate."
	return fmt.Sprintf("\n%s\nvar _ = %s.SupplyOperators[%s](\n%s)\n", comment, w.runtime, here, strings.Join(entries, "")), nil
}

// operatorReports returns one for each operator: that of the first build to have it.
func (g *generator) operatorReports() (reports []*OperatorReport) {
	for _, b := range g.builds {
		for _, o := range b.operators {
			if !slices.ContainsFunc(reports, func(r *OperatorReport) bool { return r.Where.Error() == o.report.Where.Error() }) {
				reports = append(reports, o.report)
			}
		}
	}
	return reports
}
