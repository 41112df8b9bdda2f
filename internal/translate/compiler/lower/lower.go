// Package lower turns a kernel's Go into the IR of one thread.
//
// It is a partial evaluator. Helpers are inlined; structs and buffers are split
// into scalars; and the thread, closures, pointers to locals, slices of local
// arrays and interfaces of known type exist only while compiling. What it has
// no need to understand becomes an [ir.Op], which repeats the user's operation.
// What it cannot be sure of, it refuses. Where Go's specification leaves a choice, it makes
// the one that Go's compiler makes: see order.go, and float.go with package fusion.
package lower

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"

	"golang.org/x/tools/go/types/typeutil"

	"github.com/simt/simt/internal/translate/compiler/fusion"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/facts"
	"github.com/simt/simt/internal/translate/front"
)

// Sources says whose source generated code may depend on.
type Sources interface {
	// Check says why the running program could not tell that obj's declaration has changed.
	Check(obj types.Object) error
}

// A Result is a lowered kernel.
type Result struct {
	Kernel  *ir.Kernel
	Inlined []*front.Func // Run comes first

	// Doubts keep the kernel from running compiled in some builds.
	Doubts []fusion.Doubt
}

type lowerer struct {
	prog     *front.Program
	sources  Sources
	pkg      *types.Package // where the generated code will be
	k        *ir.Kernel
	inlined  []*front.Func
	accesses []access

	// Variables and literals whose address escapes must be Go memory. An attempt
	// that finds one adds it to escaping, and the next has it in onHeap.
	onHeap, escaping map[any]bool
	lent             []kernelField // the parts of the kernel whose address is computed

	byteIndexed *typeutil.Map // see storable

	owners map[*ir.Var]*frame // of the variables that can be assigned again
	blocks []*openBlock       // those around the statement being lowered
	clock  int                // orders declarations and jumps

	floats   fusion.View
	costs    map[*front.Func]cost
	censuses map[*front.Func]census

	variables *facts.Variables // of the functions in scanned
	scanned   map[*front.Func]bool

	*frame
	out   *[]ir.Stmt // the list being built
	calls []ast.Node // the bodies being inlined
	size  int        // statements so far
	at    token.Pos  // the statement being lowered
}

// maxSize bounds the statements of one kernel, and so the generated file.
const maxSize = 20000

// A frame is one inlined call.
type frame struct {
	src    *front.Func // the declaration that holds the body
	info   *types.Info
	subst  front.Subst
	outer  *frame // a closure's environment
	parent *frame // the call that is open around it, or nil in Run itself
	vars   map[types.Object]*place
	uses   *facts.Variables
	order

	// caller stands for every position of a library function, whose faults report the user's call.
	caller     token.Pos
	calledFrom *ir.Caller // the user's calls that led to the line that a fault reports

	closure ast.Node // the function literal, or the range over a function, that the body is part of

	// foresaw says that lowering has settled a branch, or seen into an iterator, where Go's compiler may not.
	foresaw bool

	deferred *ast.CallExpr // the deferred call that is being made

	results []*place
	exit    *ir.Label  // nil in Run itself
	entry   *[]ir.Stmt // the list that the body began in
	targets []target
	falls   bool // the clause being lowered has reached a fallthrough
	inYield bool // in the body of a range over a function
}

// Kernel lowers k, at the given type arguments if there are any.
func Kernel(prog *front.Program, k *front.Kernel, typeArgs []types.Type, sources Sources) (r *Result, err error) {
	costs, byteIndexed := map[*front.Func]cost{}, new(typeutil.Map)
	for escaping := map[any]bool{}; ; {
		l := &lowerer{
			prog: prog, sources: sources, pkg: k.Run.Pkg.Types, k: newKernel(), inlined: []*front.Func{k.Run},
			onHeap: maps.Clone(escaping), escaping: escaping, owners: map[*ir.Var]*frame{}, costs: costs,
			censuses: map[*front.Func]census{},
			floats:   fusion.NewView(), variables: facts.Scan(nil), scanned: map[*front.Func]bool{}, byteIndexed: byteIndexed,
		}
		known := byteIndexed.Len()
		d := l.try(func() { l.run(k, typeArgs) })
		if byteIndexed.Len() > known {
			continue
		}
		if d == nil && l.keepsFields() {
			return &Result{Kernel: l.k, Inlined: l.inlined, Doubts: l.settleFusion()}, nil
		}
		if len(escaping) == len(l.onHeap) {
			return nil, d
		}
	}
}

var axes = [3]string{"X", "Y", "Z"}

func newKernel() *ir.Kernel {
	uniform := func(name string) *ir.Var { return &ir.Var{Name: name, T: ir.Int, Uniform: true} }
	k := &ir.Kernel{Rank: &ir.Var{Name: "rank", T: ir.Int}, Size: uniform("threads")}
	for d, axis := range axes {
		k.Thread[d] = &ir.Var{Name: "t" + string(rune('x'+d)), T: ir.Int}
		k.BlockIdx[d], k.BlockDim[d], k.GridDim[d] = uniform("block"+axis), uniform("dim"+axis), uniform("grid"+axis)
	}
	return k
}

func (l *lowerer) run(k *front.Kernel, typeArgs []types.Type) {
	decl := k.Run.Decl
	for _, obj := range []types.Object{k.Run.Obj, k.Type.Obj()} {
		if err := l.sources.Check(obj); err != nil {
			l.refuse(decl, "%v", err)
		}
	}
	l.frame = newFrame(k.Run, decl.Body, front.Bind(k.Run.Obj, typeArgs))
	l.floats.Big = syntaxNodes(decl) > surelySmall
	sig := k.Run.Obj.Signature()
	recvType := l.subst.Type(sig.Recv().Type())

	l.out = &l.k.Setup
	recv := l.receiver(recvType)
	l.out = &l.k.Body
	l.declare(sig.Recv(), recv)
	l.declare(sig.Params().At(0), thread{})
	l.topLevel(decl.Body.List)
	l.settleAccesses()
}

func newFrame(src *front.Func, body ast.Node, subst front.Subst) *frame {
	info := src.Pkg.TypesInfo
	return &frame{
		src: src, info: info, subst: subst, uses: facts.Scan(info, body),
		vars: map[types.Object]*place{}, order: order{ready: map[ast.Expr][]value{}},
	}
}

func hasPointerReceiver(fn *types.Func) bool {
	_, ok := fn.Signature().Recv().Type().(*types.Pointer)
	return ok
}

// refuse gives up on the kernel, or on the innermost try.
func (l *lowerer) refuse(at ast.Node, format string, args ...any) {
	panic(l.prog.Errorf(at.Pos(), format, args...))
}

// A refusal is a reason to give up that does not know its place. The statement being lowered supplies it.
type refusal string

// try runs f. If f is refused, try undoes what it emitted and returns why.
func (l *lowerer) try(f func()) (d *front.Diagnostic) {
	saved := *l
	var length int
	if l.out != nil {
		length = len(*l.out)
	}
	defer func() {
		switch p := recover().(type) {
		case nil:
			return
		case *front.Diagnostic:
			d = p
		case refusal:
			d = l.prog.Errorf(l.at, "%s", p)
		default:
			panic(p)
		}
		if *l = saved; l.out != nil {
			*l.out = (*l.out)[:length]
		}
	}()
	f()
	return nil
}

func (l *lowerer) emit(s ir.Stmt) {
	if l.size++; l.size > maxSize {
		panic(refusal("the kernel is too large once its helpers are inlined"))
	}
	l.floats.Positions[s] = l.userLine()
	ir.Locate(s, l.userLine())
	ir.SetCaller(s, l.from())
	if b, ok := s.(*ir.Break); ok {
		l.noteJump(b.Label)
	}
	*l.out = append(*l.out, s)
}

// userLine returns the statement being lowered, or the user's call if that statement is the library's.
func (l *lowerer) userLine() token.Pos { return cmp.Or(l.caller, l.at) }

// from returns the calls that led to the statement being lowered.
func (l *lowerer) from() *ir.Caller {
	if l.frame == nil {
		return nil
	}
	return l.calledFrom
}

// nested returns the statements that f emits.
func (l *lowerer) nested(f func()) []ir.Stmt {
	outer, list := l.out, new([]ir.Stmt)
	l.out = list
	f()
	l.out = outer
	return *list
}

// site returns the position that a fault at n reports.
func (l *lowerer) site(n ast.Node) token.Pos {
	if l.caller.IsValid() {
		return l.caller
	}
	switch n := n.(type) { // Go gives an operation the line of its operator
	case *ast.CallExpr:
		return n.Lparen
	case *ast.BinaryExpr:
		return n.OpPos
	case *ast.IndexExpr:
		return n.Lbrack
	case *ast.SliceExpr:
		return n.Lbrack
	}
	return n.Pos()
}

// userCode returns an Op that repeats some of the user's Go.
func userCode(effect ir.Effect, code ...any) *ir.Op {
	return ir.NewOp(ir.UserCode, effect).WithText(code...)
}

// perform emits an Op, and returns its results.
func (l *lowerer) perform(at ast.Node, o *ir.Op, results ...types.Type) []value {
	o.Site = l.site(at)
	for _, t := range results {
		o.Dsts = append(o.Dsts, &ir.Var{T: t})
	}
	l.emit(o)
	values := make([]value, len(results))
	for i, v := range o.Dsts {
		values[i] = l.open(v)
	}
	return values
}

// op emits the user's Go, and returns its results.
func (l *lowerer) op(at ast.Node, effect ir.Effect, results []types.Type, code ...any) []value {
	return l.perform(at, userCode(effect, code...), results...)
}

// op1 is op for code that has one result.
func (l *lowerer) op1(at ast.Node, effect ir.Effect, t types.Type, code ...any) value {
	return l.op(at, effect, []types.Type{t}, code...)[0]
}

// guard emits a check, with the Op that reports its failure.
func (l *lowerer) guard(at ast.Node, cond ir.Expr, fail *ir.Op) *ir.Guard {
	g := &ir.Guard{Cond: cond, Fail: fail.Clone()}
	g.Fail.Effect, g.Fail.Site = ir.Faults, l.site(at)
	l.emit(g)
	return g
}

func (l *lowerer) typeOf(e ast.Expr) types.Type {
	return types.Default(l.subst.Type(l.info.TypeOf(e)))
}

// visible returns obj, which the generated code is about to name.
func (l *lowerer) visible(at ast.Node, obj types.Object) types.Object {
	if !front.Visible(obj, l.pkg) {
		l.refuse(at, "package %s cannot name %s.%s", l.pkg.Name(), obj.Pkg().Name(), obj.Name())
	}
	return obj
}

// nameable returns t, whose very identity the generated code depends on.
func (l *lowerer) nameable(t types.Type) types.Type {
	if !front.Nameable(t, l.pkg) {
		panic(refusal("generated code cannot name the type " + t.String()))
	}
	return t
}
