package passes

import (
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// machine returns the block's program for a Machine. One that is there only for loops that poll is seldom needed: a
// probe or a retry ends by itself, and a flag is often set already. No analysis can tell that of every such loop. So a
// plain thread loop runs first, and leaves to the Machine only the threads that keep going round.
//
// Before markWaitingLoops, planRegions, cut, save, trackExits, tidy:
//
//	at = id
//	taken = 1
//	for taken != 0 {
//		at = (at + 1) & 255
//		taken = atomicOr(totals[at], 1)
//	}
//
// After:
//
//	setup: {
//		Watch(k.totals)
//		atOf = PerThread()
//		takenOf = PerThread()
//	}
//	for range threadLoop(0, threads) {
//		atOf[id] = id
//		takenOf[id] = 1
//	}
//	for range threadLoop(0, threads) {
//		taken = takenOf[id]
//		at = atOf[id]
//		rounds = 0
//		loop: for taken != 0 {
//			at = (at + 1) & 255
//			taken = atomicOr(totals[at], 1)
//			stalled = Stall(id, 1, rounds)
//			if stalled {
//				break loop
//			}
//			rounds = rounds + 1
//		}
//		takenOf[id] = taken
//		atOf[id] = at
//	}
//	stalled_2 = Stalled()
//	if stalled_2 {
//		for range machine() {
//			taken_2 = takenOf[id]
//			at_2 = atOf[id]
//			at_3 = Resumed()
//			thread: {
//				for at_3 != 0 || taken_2 != 0 { // polls
//					if at_3 == 0 {
//						at_2 = (at_2 + 1) & 255
//						taken_2 = atomicOr(totals[at_2], 1)
//						ParkYield(1, uint32(0), uint32(0))
//						break thread
//					}
//					at_3 = 0
//				}
//				Exit()
//			}
//			takenOf[id] = taken_2
//			atOf[id] = at_2
//		}
//	}
func (c *cutter) machine(m *ir.Machine) []ir.Stmt {
	m.Spare = c.spare || onlyPolls(m)
	if !onlyPolls(m) {
		return one(c.resumable(m))
	}
	thread := &ir.Block{Label: &ir.Label{Name: "thread"}, Body: ir.Clone(m.Body, in(nil))}

	// The waits have the numbers that resumable gives them.
	numbers := map[ir.Stmt]int64{}
	for s := range ir.All(thread) {
		if _, ok := s.(*ir.Wait); ok {
			numbers[s] = int64(len(numbers) + 1)
		}
	}
	editLoops(&thread.Body, func(_ []ir.Stmt, loop *ir.Loop) []ir.Stmt {
		if !ir.Has[*ir.Wait](loop) { // those of inner loops have gone already
			return one(loop)
		}
		rounds, stalled := &ir.Var{Name: "rounds", T: ir.Int}, &ir.Var{Name: "stalled", T: ir.Bool}
		loop.Body = ir.Rewrite(loop.Body, func(s ir.Stmt) []ir.Stmt {
			if numbers[s] == 0 {
				return one(s)
			}
			return []ir.Stmt{
				ir.NewOp(ir.Stall, ir.Writes, c.Rank, ir.NewInt(numbers[s]), rounds).Into(stalled),
				breakIf(stalled, thread.Label),
				&ir.Assign{Dst: rounds, Src: ir.Add(rounds, ir.NewInt(1))},
			}
		})
		loop.Poll, loop.Sweeps = false, false // its rounds are few
		return []ir.Stmt{&ir.Assign{Dst: rounds, Src: ir.NewInt(0)}, loop}
	})

	stalled := blockVar("stalled", ir.Bool)
	return append(c.touchAhead(m.Body),
		c.threadLoop(one(thread)),
		ir.NewOp(ir.Stalled, ir.Writes).Into(stalled),
		&ir.If{Cond: stalled, Then: one(c.resumable(m))})
}

// touchAhead returns a thread loop that reads the element of a table which each thread is about to probe first, if that
// is plain to see. Those reads wait for memory all at once, which atomics cannot.
func (c *cutter) touchAhead(list []ir.Stmt) []ir.Stmt {
	var conds []ir.Expr
	values := map[*ir.Var]ir.Expr{}
	atStart := func(e ir.Expr) ir.Expr { return ir.Substitute(e, func(v *ir.Var) ir.Expr { return values[v] }) }
	for len(list) > 0 {
		s := list[0]
		list = list[1:]
		switch s := s.(type) {
		case *ir.Guard:
			conds = append(conds, atStart(s.Cond))
		case *ir.Loop:
			conds, list = append(conds, atStart(s.Cond)), s.Body
		case *ir.Block:
			list = s.Body
		case *ir.Update:
			if _, probes := asAttempt(s); !probes {
				return nil
			}
			mem, isVar := atStart(s.Mem).(*ir.Var)
			index, reached := atStart(s.Index), ir.AllOf(conds...)
			if !isVar || mem.Shared || ir.IsUniform(index) || !ir.Speculable(index) || !ir.Speculable(reached) {
				return nil
			}
			touch := &ir.Update{Op: op.Load, Mem: mem, Index: index, Value: ir.Zero(s.Value.Type())}
			loop := c.threadLoop(one(&ir.If{Cond: reached, Then: one(touch)}))
			loop.Cold = true // it has no checks to lose, and vector code would drop the loads
			return one(loop)
		default:
			v, value := wholeAssign(s)
			if v == nil {
				return nil
			}
			values[v] = atStart(value)
		}
	}
	return nil
}

// onlyPolls reports whether the only waits of a Machine are those of loops that poll, and that do not sleep.
func onlyPolls(m *ir.Machine) bool {
	return !ir.Contains(m.Body, func(s ir.Stmt) bool {
		w, isWait := s.(*ir.Wait)
		call, isOp := s.(*ir.Op)
		return isWait && w.Why != ir.Yield || isOp && call.Device == op.Sleep
	})
}
