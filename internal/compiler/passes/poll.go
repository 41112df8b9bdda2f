package passes

import (
	"slices"

	"github.com/simt/simt/internal/compiler/ir"
)

// maxUnpolled is the most iterations of a loop that does not look for cancellation.
const maxUnpolled = 256

// markWaitingLoops makes sure that no loop keeps others from running. A long
// loop looks for cancellation, and one that may wait for another thread yields.
func (u *unit) markWaitingLoops() {
	u.Body = eachLoop(u.Body, func(before []ir.Stmt, loop *ir.Loop) []ir.Stmt {
		loop.Poll = true
		if c, ok := counterOf(before, loop); ok {
			_, short := c.trips(loop, maxUnpolled)
			loop.Poll = !short
		}
		if !ir.Contains(loop.Body, polls) || !endsByMemory(loop) || ir.Leaves(loop.Body) {
			return one(loop)
		}
		if slices.ContainsFunc(loop.Body, isBarrier) { // the block's threads take turns already
			loop.Body = slices.Insert(loop.Body, 0, ir.Stmt(&ir.Op{Code: onBlock("Spin"), Effect: ir.Polls, Site: loop.Site, Name: spin}))
		} else {
			loop.Body = append(loop.Body, &ir.Wait{Name: ir.Yield, Site: loop.Site})
		}
		return one(loop)
	})
}

// spin names the Op that lets other blocks run. A block needs it only once.
const spin = "spin"

func isBarrier(s ir.Stmt) bool {
	w, ok := s.(*ir.Wait)
	return ok && w.IsBarrier()
}

// polls reports whether s may see what another running thread does.
func polls(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Op:
		return s.Effect == ir.Polls
	case *ir.Update:
		return s.Old != nil
	}
	return false
}

// endsByMemory reports whether what a loop reads from memory has a say in when it ends.
func endsByMemory(loop *ir.Loop) bool {
	t := &taint{vars: varSet{}, source: func(s ir.Stmt) bool {
		op, isOp := s.(*ir.Op)
		return ir.MemOfAccess(s) != nil || isOp && op.Effect >= ir.Reads
	}}
	t.spread(one(loop))
	inside := map[*ir.Label]bool{}
	return t.control[loop] || ir.Contains(loop.Body, func(s ir.Stmt) bool {
		inside[ir.LabelOf(s)] = true
		b, isBreak := s.(*ir.Break)
		_, isReturn := s.(*ir.Return)
		return t.control[s] && (isReturn || isBreak && !inside[b.Label])
	})
}
