package lower

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"math"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// atomic lowers a call of package atomics. The usual relaxed ones go straight
// to memory, and the rest through the library.
func (l *lowerer) atomic(c deviceCall) []value {
	t, options := c.typeArgs[0], len(c.args)-1
	scope, relaxed := l.relaxedScope(c.at, c.args[options])
	adds := c.id == op.Add || c.id == op.Sub
	isWord := ir.Is(t, types.IsInteger|types.IsFloat) && ir.Sizes.Sizeof(t) >= 4
	if !relaxed || !isWord && (!adds || !ir.IsHalf(t)) {
		return l.asWritten(c)
	}
	if c.id != op.Load && c.id != op.Store {
		l.require(scope.Capability())
	}
	switch {
	case ir.IsHalf(t):
		l.require(70)
	case adds && ir.Is(t, types.IsFloat) && ir.Sizes.Sizeof(t) == 8:
		l.require(60)
	}

	update := newUpdate(c.id, t, l.closeAll(c.args[2:options]))
	var results []value
	if c.sig.Results().Len() > 0 {
		update.Old = &ir.Var{Name: "old", T: t}
		results = []value{update.Old}
	}
	direct := func(mem *ir.Var, index ir.Expr) ir.Stmt {
		update.Mem, update.Index = mem, index
		return update
	}
	l.access(c.at, viewOf(c.args[0]), c.operand(1), direct, l.libraryCall(c), l.libraryCall(c.withZeros(2, options)))
	return results
}

// newUpdate returns an atomic that has no element yet. It is an addition if it can be.
func newUpdate(id op.ID, t types.Type, operands []ir.Expr) *ir.Update {
	constant := func(n int64) ir.Expr { return ir.NewConvert(ir.NewInt(n), t) }
	if id == op.Load {
		return &ir.Update{Op: id, Value: ir.Zero(t)}
	}
	v := operands[len(operands)-1]
	switch limit, _ := ir.IntValue(v); {
	case id == op.CAS:
		return &ir.Update{Op: id, Compare: operands[0], Value: v}
	case id == op.Sub && ir.IsHalf(t):
		const sign = 0x8000
		return &ir.Update{Op: op.Add, Value: ir.NewBinary(token.XOR, v, constant(sign))}
	case id == op.Sub:
		return &ir.Update{Op: op.Add, Value: ir.NewUnary(token.SUB, v)}
	case id == op.Inc && limit == math.MaxUint32: // it wraps where a sum does
		return &ir.Update{Op: op.Add, Value: constant(1)}
	case id == op.Dec && limit == math.MaxUint32:
		return &ir.Update{Op: op.Add, Value: v}
	}
	return &ir.Update{Op: id, Value: v}
}

// relaxedScope returns the scope that a call's options give, and whether they are known to be valid and relaxed.
func (l *lowerer) relaxedScope(at ast.Node, options value) (op.Scope, bool) {
	values, known := l.spread(at, options)
	var opts []uint8
	for _, v := range values {
		n, isConst := ir.IntValue(v.(ir.Expr))
		opts, known = append(opts, uint8(n)), known && isConst //nolint:gosec // an Option is a uint8
	}
	scope, order, err := core.ParseOptions(opts, core.Relaxed)
	return cmp.Or(scope, op.DeviceScope), known && err == nil && order == core.Relaxed
}
