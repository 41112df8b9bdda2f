package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"

	"github.com/simt/simt/internal/translate/compiler/fusion"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/facts"
	"github.com/simt/simt/internal/translate/front"
)

// scalar lowers e to one expression.
func (l *lowerer) scalar(e ast.Expr) ir.Expr { return l.close(l.expr(e)) }

// exprAs lowers e, for assignment to type t.
func (l *lowerer) exprAs(e ast.Expr, t types.Type) value { return l.convert(l.expr(e), l.typeOf(e), t) }

// expr lowers an expression that has one value. Its early parts must have been prepared.
func (l *lowerer) expr(e ast.Expr) value {
	t := l.typeOf(e)
	if c := l.info.Types[e].Value; c != nil {
		return &ir.Const{Value: c, T: t}
	}
	if l.info.Types[e].IsNil() {
		return ir.Zero(t)
	}
	if front.Early(l.info, e) {
		return l.prepared(e)[0]
	}
	if target, ok := front.Resolve(l.info, l.subst, e); ok {
		return l.function(e, target)
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.expr(e.X)
	case *ast.Ident, *ast.StarExpr, *ast.SelectorExpr:
		return l.read(e, l.placeOf(e))
	case *ast.IndexExpr:
		v := l.read(e, l.placeOf(e))
		if _, inMap := l.typeOf(e.X).Underlying().(*types.Map); inMap {
			l.requireOrder("a map's element")
		}
		return v
	case *ast.FuncLit:
		return function{T: t, lit: e, env: l.frame}
	case *ast.CompositeLit:
		return l.composite(e, t)
	case *ast.CallExpr:
		return l.conversion(e)
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.BinaryExpr:
		if ir.IsComparison(e.Op) {
			return ir.NewConvert(l.compare(e, e.Op, l.expr(e.X), l.typeOf(e.X), l.expr(e.Y), l.typeOf(e.Y)), t)
		}
		return l.arithmetic(e, e.Op, l.scalar(e.X), l.scalar(e.Y))
	}
	l.refuse(e, "this kind of expression is not compiled")
	return nil
}

// exprs lowers a list that gives n values: one each, or all from one call or comma-ok form.
func (l *lowerer) exprs(list []ast.Expr, n int) (values []value, ts []types.Type) {
	if len(list) == n {
		for _, e := range list {
			values, ts = append(values, l.expr(e)), append(ts, l.typeOf(e))
		}
		return values, ts
	}
	for v := range l.typeOf(list[0]).(*types.Tuple).Variables() {
		ts = append(ts, types.Default(v.Type()))
	}
	switch e := ast.Unparen(list[0]).(type) {
	case *ast.CallExpr, *ast.TypeAssertExpr:
		return l.prepared(e), ts
	case *ast.IndexExpr:
		return l.op(e, ir.Reads, ts, l.placeOf(e).address...), ts
	}
	l.refuse(list[0], "kernels cannot use channels")
	return nil, nil
}

func (l *lowerer) unary(e *ast.UnaryExpr) value {
	switch e.Op {
	case token.ARROW:
		l.refuse(e, "kernels cannot use channels")
	case token.ADD:
		return l.expr(e.X)
	case token.AND:
		if lit, ok := ast.Unparen(e.X).(*ast.CompositeLit); ok {
			return l.addressOf(e, l.allocate(lit, "", l.typeOf(lit), l.expr(lit)))
		}
		return l.addressOf(e, l.placeOf(e.X))
	}
	return ir.NewUnary(e.Op, l.scalar(e.X))
}

func (l *lowerer) arithmetic(at ast.Node, op token.Token, x, y ir.Expr) ir.Expr {
	shift := op == token.SHL || op == token.SHR
	if c, ok := y.(*ir.Const); ok && shift && ir.Is(c.T, types.IsFloat) {
		y = &ir.Const{Value: constant.ToInt(c.Value), T: ir.Int} // x << 2.0
	}
	if !ir.NeedsGuard(op, y) {
		result := ir.NewBinary(op, x, y)
		l.noteOrder(op, result)
		return result
	}
	code := []any{ir.Dynamic(x), " " + op.String() + " ", ir.Dynamic(y)}
	if !ir.Is(y.Type(), types.IsInteger) { // a type parameter: only its argument knows whether it can fail
		operation := userCode(ir.Faults, x.Type(), "(").WithText(code...).WithText(")") // which rounds a quotient
		if op == token.QUO {
			l.floats.Ops[operation] = fusion.Quotient
		}
		return l.perform(at, operation, x.Type())[0].(ir.Expr)
	}
	test := token.NEQ
	if shift {
		test = token.GEQ
	}
	l.guard(at, ir.NewBinary(test, y, ir.Zero(y.Type())), userCode(ir.Faults, "_ = ").WithText(code...))
	// The result is fixed here: its operands could change between the guard and a later use.
	return l.temp("", ir.NewBinary(op, x, y))
}

func (l *lowerer) compare(at ast.Node, op token.Token, x value, xt types.Type, y value, yt types.Type) ir.Expr {
	for _, pair := range [][2]value{{x, y}, {y, x}} {
		if c, ok := pair[1].(*ir.Const); ok && c.Value == nil && isStatic(pair[0]) {
			// An interface may equal a nil pointer, by holding one.
			_, isSlice := pair[0].(window)
			b, isBoxed := pair[0].(boxed)
			if isBoxed && isTypeParam(b.dynamic) { // which may be an interface itself, and nil
				break
			}
			_, isPointer := c.T.Underlying().(*types.Pointer)
			if isSlice || isNilable(c.T) && (!isBoxed || !isPointer) {
				return ir.NewBool(op == token.NEQ)
			}
		}
	}
	if types.AssignableTo(xt, yt) {
		x, xt = l.convert(x, xt, yt), yt
	} else {
		y = l.convert(y, yt, xt)
	}
	a, b := l.close(x), l.close(y)
	switch xt.Underlying().(type) {
	case *types.Basic:
		return ir.NewBinary(op, a, b)
	case *types.Slice, *types.Map, *types.Signature:
		if c, ok := a.(*ir.Const); ok && c.Value == nil {
			a = b
		}
		return l.op1(at, ir.Computes, ir.Bool, a, " "+op.String()+" nil").(ir.Expr)
	}
	if isTypeParam(xt) && types.Satisfies(xt, ordering) {
		return ir.NewBinary(op, a, b)
	}
	if !isNilable(xt) || isTypeParam(xt) {
		l.requireOrder("a comparison of structs or arrays")
	}
	return l.op1(at, ir.Faults, ir.Bool, l.temp("", a), " "+op.String()+" ", l.temp("", b)).(ir.Expr)
}

// ordering is cmp.Ordered.
var ordering = func() *types.Interface {
	var terms []*types.Term
	for _, t := range types.Typ {
		if t.Info()&types.IsOrdered != 0 && t.Info()&types.IsUntyped == 0 {
			terms = append(terms, types.NewTerm(true, t))
		}
	}
	return types.NewInterfaceType(nil, []types.Type{types.NewUnion(terms)}).Complete()
}()

func isNilable(t types.Type) bool {
	switch t := t.Underlying().(type) {
	case *types.Pointer, *types.Signature, *types.Interface:
		return true
	case *types.Basic:
		return t.Kind() == types.UntypedNil
	}
	return false
}

// condition lowers a boolean expression that is evaluated by itself.
func (l *lowerer) condition(e ast.Expr) ir.Expr { return ir.NewConvert(l.close(l.whole(e)), ir.Bool) }

// logical lowers x && operand, or x || operand.
func (l *lowerer) logical(op token.Token, x ir.Expr, operand func() ir.Expr) ir.Expr {
	if p, ok := ir.BoolValue(x); ok && p == (op == token.LOR) {
		return x
	}
	var y ir.Expr
	right := l.nested(func() { y = operand() })
	if len(right) == 0 {
		return ir.NewBinary(op, x, y)
	}
	result := &ir.Var{T: ir.Bool}
	if op == token.LOR {
		x = ir.Not(x)
	}
	l.emit(&ir.If{
		Cond: x,
		Then: append(right, &ir.Assign{Dst: result, Src: y}),
		Else: []ir.Stmt{&ir.Assign{Dst: result, Src: ir.NewBool(op == token.LOR)}},
	})
	return result
}

// tryAssert lowers v, ok := x.(t).
func (l *lowerer) tryAssert(at ast.Node, x value, t types.Type) (v value, ok ir.Expr) {
	if b, known := x.(boxed); known && !front.IsGeneric(b.dynamic) && !front.IsGeneric(t) && !isInterface(t) {
		if types.Identical(b.dynamic, t) {
			return b.v, ir.NewBool(true)
		}
		return l.zero(t), ir.NewBool(false)
	}
	if b, known := x.(boxed); known && facts.HasFixedMethods(b.dynamic) && !front.IsGeneric(t) {
		if b.T = t; types.AssignableTo(b.dynamic, t) {
			return b, ir.NewBool(true)
		}
		return l.zero(t), ir.NewBool(false)
	}
	values := l.op(at, ir.Computes, []types.Type{t, ir.Bool}, l.temp("", l.close(x)), ".(", l.nameable(t), ")")
	return values[0], values[1].(ir.Expr)
}

// assert lowers x.(t).
func (l *lowerer) assert(at ast.Node, x value, t types.Type) value {
	if b, known := x.(boxed); known && types.Identical(b.dynamic, t) {
		return b.v
	}
	return l.op1(at, ir.Faults, t, l.temp("", l.close(x)), ".(", l.nameable(t), ")")
}
