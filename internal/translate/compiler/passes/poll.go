package passes

import (
	"go/token"
	"math"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/ranges"
	"github.com/simt/simt/internal/translate/compiler/uniformity"
)

// markWaitingLoops makes sure that no loop keeps others from running. A long
// loop looks for cancellation, and one that may wait for another thread yields.
//
// Before:
//
//	i = 0
//	for i < 8 {
//		i = i + 1
//	}
//	for i < size {
//		i = i + 1
//	}
//	for i < n {
//		i = i + 1
//	}
//	if id == 0 {
//		atomicAdd(totals[0], 1)
//	}
//	flag = 0
//	for flag == 0 {
//		flag = volatile(totals[0])
//	}
//
// After:
//
//	setup: {
//		Watch(k.totals)
//	}
//	i = 0
//	for i < 8 {
//		i = i + 1
//	}
//	for i < size { // polls as it starts
//		i = i + 1
//	}
//	for i < n { // polls
//		i = i + 1
//	}
//	if id == 0 {
//		atomicAdd(totals[0], 1)
//	}
//	flag = 0
//	for flag == 0 { // polls
//		flag = volatile(totals[0])
//		Yield()
//	}
func (u *unit) markWaitingLoops() {
	static := u.ranges()
	editLoops(&u.Body, func(before []ir.Stmt, loop *ir.Loop) []ir.Stmt {
		most := mostRounds(loop, static)
		loop.Poll = most > maxUnpolled
		if c, ok := counterOf(before, loop); ok && loop.Poll {
			_, short := c.trips(loop, maxUnpolled)
			loop.Poll = !short
		}
		loop.Sweeps = loop.Poll && most <= maxModest && !ir.Has[*ir.Loop](loop.Body...) && !ir.Has[*ir.Wait](loop)

		if !ir.Contains(loop.Body, polls) || !endsByMemory(loop) || ir.Leaves(loop.Body) || endsAlone(loop) {
			return one(loop)
		}
		u.watch(loop)
		if slices.ContainsFunc(loop.Body, isBarrier) { // the block's threads take turns already
			loop.Body = append(one(&ir.Op{Routine: ir.Spin, Effect: ir.Polls, Site: loop.Site, From: loop.From}), loop.Body...)
		} else {
			loop.Body = append(loop.Body, &ir.Wait{Why: ir.Yield, Site: loop.Site, From: loop.From})
		}
		return one(loop)
	})
}

// maxUnpolled is the most iterations of a loop that does not look for cancellation.
const maxUnpolled = 256

// watch tells the runtime which of the kernel's buffers a loop polls, since freeing one must end it.
func (u *unit) watch(loop *ir.Loop) {
	for _, s := range u.Setup {
		parameter, ok := s.(*ir.Op)
		if !ok || !parameter.IsParameter() {
			continue
		}
		views := u.viewsOf(parameter)
		if ir.Contains(loop.Body, func(t ir.Stmt) bool { return polls(t) && readsAny(t, in(views)) }) {
			u.require(ir.Watch, parameter.Args[0])
		}
	}
}

// mostRounds bounds the iterations of a loop by a constant, or by the length of some memory
// that its counter stops at or walks through. Otherwise it is the greatest int64.
func mostRounds(loop *ir.Loop, static ranges.Table) int64 {
	most := int64(math.MaxInt64)
	v, next := stepOf(loop)
	if v == nil {
		return most
	}
	moving := in(ir.Assigned(loop))
	rate := func(e ir.Expr) (ir.Linear, bool) {
		linear, ok := ir.Affine(e, moving)
		return linear, ok && len(linear.Terms) == 1 && linear.Terms[0].Var == v
	}
	step, ok := rate(next)
	if !ok || !ir.Equal(step.Coef(v), ir.NewInt(1)) {
		return most
	}

	by := static.Of(step.Base)
	for _, cond := range ir.Conjuncts(loop.Cond) {
		const longest = 1 << 24 // for a constant; another modest bound comes from a length
		op, x, bound, ok := comparison(cond, moving)
		if !ok || op != token.LSS && op != token.LEQ {
			continue
		}
		x, _ = ir.SplitOffset(x)
		if n, _ := ir.IntValue(bound); x == v && by.Lo > 0 && isModest(by) && n <= longest {
			most = max(static.Of(bound).Hi, maxUnpolled+1) // it may start anywhere
		}
	}

	// An index that moves in every round soon fails its guard. One that has none is known to stay in its memory.
	for _, s := range loop.Body {
		var at ir.Expr
		room := int64(maxModest)
		switch s := s.(type) {
		case *ir.Guard:
			if w, ok := s.Cond.(*ir.Within); ok {
				at, room = w.I, static.Of(w.N).Hi
			}
		case *ir.Load:
			if !s.Volatile {
				at = s.Index
			}
		case *ir.Store:
			at = s.Index
		}
		if at == nil {
			continue
		}
		if index, ok := rate(at); ok {
			if r := static.Of(ir.Mul(index.Coef(v), step.Base)); r.Lo > 0 || r.Hi < 0 {
				most = min(most, room)
			}
		}
	}
	return most
}

// polls reports whether s may see what another running thread does.
func polls(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Op:
		return s.Effect == ir.Polls
	case *ir.Update:
		return s.Old != nil
	case *ir.Load:
		return s.Volatile
	}
	return false
}

// endsByMemory reports whether what a loop reads from memory has a say in when it ends.
func endsByMemory(loop *ir.Loop) bool {
	// Think of a group of runs that differ only in what memory holds.
	fromMemory := func(_ *uniformity.Analysis, s ir.Stmt) (uniformity.Shape, bool) {
		call, isOp := s.(*ir.Op)
		return uniformity.Varying, ir.MemOfAccess(s) != nil || isOp && call.Effect >= ir.Reads
	}
	runs := uniformity.Find(one(loop), uniformity.Rules{Result: fromMemory})
	inside := map[*ir.Label]bool{}
	return runs.Diverges(loop) || ir.Contains(loop.Body, func(s ir.Stmt) bool {
		inside[ir.LabelOf(s)] = true
		b, isBreak := s.(*ir.Break)
		_, isReturn := s.(*ir.Return)
		return runs.Diverges(s) && (isReturn || isBreak && !inside[b.Label])
	})
}
