package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/front"
)

// Of a*b + c*d, Go fuses the product that is second when it selects instructions. Only its elimination of common
// subexpressions (cmd/compile/internal/ssa/cse.go) can swap them, and this file shows when that does not.
//
// That pass puts a function's values in classes by operation and type, and goes through the list of those: first the
// additions of integers and of pointers, then of floats, later the products, and last the selections of fields. It
// orders the operands of a sum by their classes, and splits each class by its operands'. Two products that are still
// in one class stay as they are. Their sum is then alone in its class, if the function has no other of two products,
// and is never looked at again.
//
// So the additions of floats must be reached before the products. A class that splits hands its place to the last of
// the list, and only one that does not split lets the pass move on. Two inlined accesses to buffers give it six such
// near the end: a buffer's view and its handle, the addresses of two keys and of the bytes, and the bytes' start. Those
// take it past six classes of additions. With no accesses, the sum's class must be the first.
//
// With Go 1.26, the fewest classes that were seen to swap the products are nine.
const classesPassed = 6

// noteOrder records the sums and the products of floats for which that argument holds.
func (l *lowerer) noteOrder(operator token.Token, e ir.Expr) {
	if !ir.Is(e.Type(), types.IsFloat) {
		return
	}
	// In generic code Go gives a product another type, and so another class.
	isProduct := operator == token.MUL || operator == token.QUO
	if isProduct && len(l.subst) == 0 || operator == token.ADD && l.keepsOrder() {
		l.floats.Ordered[e] = true
	}
}

// keepsOrder reports whether Go keeps the order of a sum of two products here, if its function has no other such sum.
func (l *lowerer) keepsOrder() bool {
	// Go's function is any of those that are open, up to one whose accesses make it too costly to inline.
	for f := l.frame; f != nil && f.closure == nil && len(f.subst) == 0; f = f.parent {
		switch c := l.censusOf(f.src); {
		case c.hasAccesses:
			return c.otherClasses <= classesPassed
		case c.otherClasses > 0:
			return false
		}
	}
	return false
}

// A census has what decides the order in one function.
type census struct {
	otherClasses int // of additions, beside the sum's own
	hasAccesses  bool
}

func (l *lowerer) censusOf(src *front.Func) census {
	if _, ok := l.censuses[src]; !ok {
		additions := additionClasses{}
		l.addClasses(additions, src, map[*front.Func]bool{})
		l.censuses[src] = census{len(additions) - 1, accessesIn(src) >= 2}
	}
	return l.censuses[src]
}

// additionClasses has the types of some additions. That of a pointer is the type of what it indexes.
type additionClasses map[string]bool

// addClasses adds those of all the additions that Go may have in a function, with whatever it inlines there.
func (l *lowerer) addClasses(all additionClasses, src *front.Func, seen map[*front.Func]bool) {
	seen[src] = true
	info := src.Pkg.TypesInfo
	add := func(e ast.Expr) {
		if tv := info.Types[e]; tv.Value == nil && tv.Type != nil && !ir.Is(tv.Type, types.IsBoolean) {
			all[tv.Type.String()] = true
		}
	}
	for node := range ast.Preorder(src.Decl.Body) {
		switch n := node.(type) {
		case *ast.BinaryExpr: // Go makes additions of differences, products and shifts too
			add(n)
		case *ast.IncDecStmt:
			add(n.X)
		case *ast.AssignStmt:
			if n.Tok != token.ASSIGN && n.Tok != token.DEFINE {
				add(n.Lhs[0])
			}
		case *ast.IndexExpr:
			if info.Types[n.Index].IsValue() && info.Types[n.Index].Value == nil {
				add(n.X)
			}
		case *ast.SliceExpr:
			add(n.X)
			all["int"] = true
		case *ast.RangeStmt:
			add(n.X)
			all["int"] = true
		case *ast.Ident:
			if callee, ok := info.Uses[n].(*types.Func); ok {
				l.addClassesOfCallee(all, callee.Origin(), seen)
			}
		}
	}
}

// withoutAdditions has the usual functions of package math that Go makes an instruction or a call of.
var withoutAdditions = strings.Fields("Sqrt Abs Floor Ceil Trunc FMA Min Max Exp Log Pow Sin Cos Tanh " +
	"Float32bits Float32frombits Float64bits Float64frombits")

func (l *lowerer) addClassesOfCallee(all additionClasses, callee *types.Func, seen map[*front.Func]bool) {
	var classes []string
	switch src := l.prog.Source(callee); {
	case front.OpOf(callee) != op.None:
		classes = []string{"int", "unsafe.Pointer"}
	case isPure(callee) && slices.Contains(withoutAdditions, callee.Name()):
	case src == nil:
		classes = []string{"int", "unsafe.Pointer", "uint32", "uint64", "float64"}
	case !seen[src]:
		l.addClasses(all, src, seen)
	}
	for _, class := range classes {
		all[class] = true
	}
}

// accessesIn counts the loads and stores that a function's own code certainly has.
func accessesIn(src *front.Func) (n int) {
	info, mayBeDead := src.Pkg.TypesInfo, false
	ast.Inspect(src.Decl.Body, func(node ast.Node) bool {
		mayBeDead = mayBeDead || hasConstantCondition(info, node)
		if call, ok := node.(*ast.CallExpr); ok && !mayBeDead {
			accesses := []op.ID{op.BufferLoad, op.BufferStore, op.MatrixLoad, op.MatrixStore}
			if target, ok := front.Resolve(info, nil, call.Fun); ok && slices.Contains(accesses, front.OpOf(target.Func)) {
				n++
			}
		}
		_, isClosure := node.(*ast.FuncLit)
		return !isClosure
	})
	return n
}
