package passes

import (
	"go/token"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// withWarpSteps returns a plan for the launches in which loops of shuffles go across a whole warp, though the kernel
// has that width from a field or from the block's size. Their distances are constants there.
// It also returns the test that tells those launches, or nil if there is no such loop.
//
// Before planRegions:
//
//	x = id
//	d = 1
//	for d < n {
//		y = warp.ShuffleXor(uint32(4294967295), x, d, 32)
//		x = x + y
//		d = d * 2
//	}
//	out[id] = x
//
// After:
//
//	if n == 32 {
//		x = id
//		d = 1
//		d = 1
//		for d < 32 {
//			y = warp.ShuffleXor(uint32(4294967295), x, d, 32)
//			x = x + y
//			d = d * 2
//		}
//		out[id] = x
//	} else {
//		x_2 = id
//		d_2 = 1
//		for d_2 < n {
//			y_2 = warp.ShuffleXor(uint32(4294967295), x_2, d_2, 32)
//			x_2 = x_2 + y_2
//			d_2 = d_2 * 2
//		}
//		out[id] = x_2
//	}
func (p *plan) withWarpSteps() (_ *plan, test ir.Expr) {
	const mostCopied = 200 // statements
	if len(p.machines) > 0 || count(p.body) > mostCopied {
		return nil, nil
	}
	u := p.unit
	u.Body = copyOf(p.body)
	fixed := u.launchConstants()
	type assumption struct{ unknown, usual ir.Expr }
	var assumed []assumption
	editLoops(&u.Body, func(before []ir.Stmt, loop *ir.Loop) []ir.Stmt {
		c, ok := counterOf(before, loop)
		if !ok || !ir.Contains(loop.Body, c.isDistance) {
			return one(loop)
		}
		unknown, usual := c.usualEnd(loop)
		if unknown == nil || !ir.Speculable(unknown) || ir.AnyVar(unknown, func(v *ir.Var) bool { return !fixed[v] }) {
			return one(loop)
		}
		settled := *loop
		settled.Cond, c.init = replaced(loop.Cond, unknown, usual), replaced(c.init, unknown, usual)
		if _, ok := c.trips(&settled, core.WarpSize); !ok {
			return one(loop)
		}
		assumed = append(assumed, assumption{unknown, usual})
		settled.Poll = false
		return []ir.Stmt{&ir.Assign{Dst: c.v, Src: c.init}, &settled}
	})
	if assumed == nil {
		return nil, nil
	}
	var tests []ir.Expr
	for _, a := range assumed { // the same width often says which lanes keep their results
		tests = append(tests, ir.NewBinary(token.EQL, a.unknown, a.usual))
		for s := range ir.All(u.Body...) {
			ir.MapReads(s, func(e ir.Expr) ir.Expr { return replaced(e, a.unknown, a.usual) })
		}
	}
	return u.settlePlan(p.wholeWarps), ir.AllOf(tests...)
}

// isDistance reports whether s is a shuffle over the counter's distance.
func (c counter) isDistance(s ir.Stmt) bool {
	w, ok := s.(*ir.Wait)
	return ok && w.Lane != nil && w.Device != op.WarpShuffle && ir.AnyVar(w.Lane, is(c.v))
}

// usualEnd returns the end of a loop over distances that is no constant, and what that is for a whole warp. It may return nil.
func (c counter) usualEnd(loop *ir.Loop) (unknown, usual ir.Expr) {
	whole, half := ir.NewInt(core.WarpSize), ir.NewInt(core.WarpSize/2)
	op, x, bound, ok := comparison(loop.Cond, is(c.v))
	_, startIsKnown := ir.IntValue(c.init)
	_, boundIsKnown := ir.IntValue(bound)
	switch {
	case !ok || x != c.v || startIsKnown == boundIsKnown:
		return nil, nil
	case boundIsKnown:
		return c.init, half
	case op == token.LEQ:
		return bound, half
	}
	return bound, whole
}

// replaced returns e with a value in place of each of its parts that equals another.
func replaced(e, part, value ir.Expr) ir.Expr {
	if ir.Equal(e, part) {
		return value
	}
	return ir.WithOperands(e, func(o ir.Expr) ir.Expr { return replaced(o, part, value) })
}
