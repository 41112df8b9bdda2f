package ir

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"

	"github.com/simt/simt/internal/op"
)

// types checks the types of s itself, and of the expressions in it.
func (v *verifier) types(s Stmt) {
	MapReads(s, func(e Expr) Expr {
		v.expr(e)
		return e
	})
	switch s := s.(type) {
	case *Assign:
		v.expr(s.Dst)
		v.has(s.Src, s.Dst.Type())
	case *Load:
		v.has(s.Dst, v.element(s.Mem, s.Index))
	case *Store:
		v.has(s.Value, v.element(s.Mem, s.Index))
	case *Update:
		elem := v.element(s.Mem, s.Index)
		fits := Is(elem, types.IsInteger|types.IsFloat) && Sizes.Sizeof(elem) >= 4 || s.AddsFloats()
		v.require(s.Op.Info().Class == op.Atomic && s.Op != op.Sub && fits, "no such atomic")
		v.has(s.Value, elem)
		v.require((s.Compare != nil) == (s.Op == op.CAS), "only a CAS compares")
		if s.Compare != nil {
			v.has(s.Compare, elem)
		}
		if s.Old != nil {
			v.has(s.Old, elem)
		}
	case *Guard:
		v.is(s.Cond, types.IsBoolean)
	case *If:
		v.is(s.Cond, types.IsBoolean)
	case *Loop:
		v.is(s.Cond, types.IsBoolean)
	case *Wait:
		v.wait(s)
	case *Threads:
		for d := range 3 {
			bounded := s.Lo[d] != nil && s.Hi[d] != nil
			v.require(bounded == (d < v.k.Dims), "its bounds are not those of the kernel's %d axes", v.k.Dims)
		}
		MapReads(s, func(e Expr) Expr {
			v.has(e, Int)
			return e
		})
	}
}

func (v *verifier) has(e Expr, t types.Type) {
	if !types.Identical(e.Type(), t) {
		v.require(false, "%s has type %s, not %s", PrintExpr(e), typeName(e.Type()), typeName(t))
	}
}

// is checks that e's type is of a kind. A type parameter passes, since Go has checked its constraint.
func (v *verifier) is(e Expr, kind types.BasicInfo) {
	v.requireOf(e, Is(e.Type(), kind) || isParameter(e.Type()), "has a type that does not fit here")
}

func isParameter(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.TypeParam)
	return ok
}

func (v *verifier) element(mem *Var, index Expr) types.Type {
	v.requireOf(mem, IsMem(mem.T), "is no Mem")
	v.has(index, Int)
	return Elem(mem.T)
}

// wait checks that w has the operands of its class.
func (v *verifier) wait(w *Wait) {
	v.require((w.Why == ForDevice) == (w.Device.Info().Meets != op.Alone), "it waits for no thread")
	class := w.Device.Info().Class
	hasMask := w.IsWarpCall() && class != op.LaneQuery
	hasValue := hasMask && class != op.LaneSync || class == op.CountingBarrier
	hasLane := class == op.Shuffle
	present := []bool{w.Mask != nil, w.Value != nil, w.Lane != nil, w.Width != nil}
	v.require(slices.Equal(present, []bool{hasMask, hasValue, hasLane, hasLane}), "its operands are not its class's")
	if hasMask {
		v.has(w.Mask, Word)
	}
	if hasLane {
		v.has(w.Lane, Int)
		v.has(w.Width, Int)
	} else if hasValue && class != op.Match && class != op.Tensor {
		v.has(w.Value, Word)
	}
}

func (v *verifier) expr(e Expr) {
	for _, operand := range Operands(e) {
		v.expr(operand)
	}
	switch e := e.(type) {
	case *Const:
		if value, ok := integer(e); ok {
			fits := value.Kind() == constant.Int && constant.Compare(value, token.EQL, wrap(value, e.T).Value)
			v.require(fits, "a constant does not fit its type")
		}
	case *Unary:
		v.require(e.Op == token.NOT || e.Op == token.SUB || e.Op == token.XOR, "%v is not unary", e.Op)
		v.is(e.X, operandKind(e.Op))
	case *Binary:
		v.is(e.X, operandKind(e.Op))
		if e.Op == token.SHL || e.Op == token.SHR {
			v.is(e.Y, types.IsInteger)
		} else {
			v.has(e.Y, e.X.Type())
		}
	case *Within:
		v.has(e.I, Int)
		v.has(e.N, Int)
	case *Call:
		if e.Func.IsMinMax() {
			v.require(len(e.Args) == 2, "%v has two operands", e.Func)
		}
		if e.Func.IsMinMax() || e.Func.MayFuse() {
			for _, arg := range e.Args {
				v.has(arg, e.T)
			}
		}
	case *Index:
		_, isArray := e.X.Type().Underlying().(*types.Array)
		v.require(isArray || IsMem(e.X.Type()), "only an array or a Mem has elements")
		v.has(e.I, Int)
	case *Compose:
		v.compose(e)
	}
}

func operandKind(operator token.Token) types.BasicInfo {
	switch operator {
	case token.NOT, token.LAND, token.LOR:
		return types.IsBoolean
	case token.EQL, token.NEQ:
		return types.IsBoolean | types.IsNumeric | types.IsString
	case token.ADD, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return types.IsNumeric | types.IsString
	case token.SUB, token.MUL, token.QUO:
		return types.IsNumeric
	}
	return types.IsInteger
}

func (v *verifier) compose(e *Compose) {
	switch t := e.T.Underlying().(type) {
	case *types.Array:
		v.require(int64(len(e.Elems)) == t.Len(), "a literal has not all its elements")
		for _, elem := range e.Elems {
			v.has(elem, t.Elem())
		}
	case *types.Struct:
		v.require(len(e.Elems) == t.NumFields(), "a literal has not all its fields")
		for i, elem := range e.Elems {
			v.has(elem, t.Field(i).Type())
		}
	default:
		v.require(false, "a literal is of no array or struct")
	}
}
