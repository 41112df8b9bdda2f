package passes

import (
	"go/token"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// stepped returns a loop over only every nth thread, if the others have nothing
// to do, as under "lane == 0" or "id % (2*d) == 0". Otherwise it returns nil.
//
// Before version:
//
//	for range threadLoop(0, threads) {
//		if id&31 == 0 {
//			out[id] = 1
//		}
//	}
//
// After:
//
//	start = Until(0, 32, 0)
//	for range threadLoop(start, threads, 32) {
//		out[id] = 1
//	}
func (v *versioner) stepped(loop *ir.Threads) *ir.Threads {
	const minStep = 8 // the least that beats testing every thread
	own, all := ir.Assigned(loop), conditions(loop.Body)
	for _, cond := range all[:min(len(all), maxConditions)] {
		if v.Dims != 1 || loop.Lockstep || ir.AnyVar(cond, in(own)) {
			continue
		}
		p, ok := v.periodOf(cond)
		if !ok || v.static.Of(p.step).Hi < minStep || len(given(loop, cond, cond.Op == token.NEQ).Body) > 0 {
			continue
		}
		// No remainder is negative, some thread has the one that is asked for, and nothing wraps.
		zero := ir.NewInt(0)
		need := v.static.fold(ir.AllOf(p.valid, atMost(zero, p.base), ir.NewWithin(p.rest, p.step),
			small(p.step), ir.Less(zero, p.step), ir.NewWithin(p.base, ir.NewInt(maxModest))))
		if ir.IsTrue(ir.Not(need)) {
			continue
		}
		v.needs = append(v.needs, need)

		out, start := given(loop, cond, cond.Op == token.EQL), blockVar("start", ir.Int)
		skipped := ir.NewCall(ir.Until, ir.Int, ir.Add(p.base, loop.Lo[0]), p.step, p.rest)
		v.bounds = append(v.bounds, &ir.Assign{Dst: start, Src: ir.Add(loop.Lo[0], skipped)})
		out.Lo[0], out.Step = start, p.step
		return out
	}
	return nil
}

// A period says that a condition compares (base + rank) % step with rest, for == or !=, provided that valid holds.
type period struct{ base, step, rest, valid ir.Expr }

func (v *versioner) periodOf(cond *ir.Binary) (p period, ok bool) {
	op, x, rest, ok := comparison(cond, is(v.Rank))
	b, isBinary := x.(*ir.Binary)
	if !ok || !isBinary || !isEquality(op) || ir.AnyVar(b.Y, is(v.Rank)) {
		return p, false
	}
	linear, ok := ir.Affine(b.X, is(v.Rank))
	if !ok || !ir.Equal(linear.Coef(v.Rank), ir.NewInt(1)) {
		return p, false
	}
	p = period{base: linear.Base, step: b.Y, rest: rest, valid: ir.NewBool(true)}
	if b.Op == token.AND { // with one less than a power of two
		_, isConst := ir.IntValue(b.Y)
		if _, offset := ir.SplitOffset(b.Y); !isConst && offset != -1 { // such a mask is as likely to be one bit
			return p, false
		}
		p.step = ir.Add(b.Y, ir.NewInt(1))
		p.valid = ir.NewBinary(token.EQL, ir.NewBinary(token.AND, p.step, b.Y), ir.NewInt(0))
	}
	speculable := ir.Speculable(p.base) && ir.Speculable(p.step) && ir.Speculable(p.rest)
	return p, speculable && (b.Op == token.AND || b.Op == token.REM)
}
