package passes

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// lockstep offers the back end some statements with their warp calls left in, so that a warp runs them from end to
// end with its values in registers. The same statements, cut as usual, take over wherever that does not run.
//
// Before cut, save, trackExits, tidy:
//
//	x = in[id]
//	y = warp.ShuffleXor(uint32(4294967295), x, 1, 32)
//	out[id] = x + y
//
// After:
//
//	setup: {
//		results = PerThread()
//		xOf = PerThread()
//	}
//	for range threadLoop(0, threads) { // lockstep
//		x = in[id]
//		y = warp.ShuffleXor(uint32(4294967295), x, 1, 32)
//		out[id] = x + y
//	}
//	left = Bailed()
//	if left >= 0 {
//		for range threadLoop(0, threads) {
//			x_2 = in[id]
//			xOf[id] = x_2
//		}
//		Exchange<warp.ShuffleXor>(results, xOf, Same(uint32(4294967295)), Same(1), Same(32))
//		for range threadLoop(0, threads) {
//			x_3 = xOf[id]
//			y_2 = results[id]
//			out[id] = x_3 + y_2
//		}
//	}
func (c *cutter) lockstep(list []ir.Stmt) []ir.Stmt {
	inside, assigned := ir.Uses(list...), ir.Private(list...)
	usedOutside := func(v *ir.Var) bool { return c.uses[v] > inside[v] }
	body := ir.Clone(list, func(v *ir.Var) bool { return assigned[v] && !usedOutside(v) })
	for s := range ir.All(body...) {
		ir.MapReads(s, c.inWholeWarp)
	}
	body, exports := c.privatize(body, usedOutside)
	loop := c.threadLoop(body)
	loop.Lockstep = true

	usual := *c
	usual.takesOver = true
	left := blockVar("left", ir.Int)
	return []ir.Stmt{
		loop,
		ir.NewOp(ir.Bailed, ir.Writes).Into(left),
		&ir.If{Cond: ir.Less(left, ir.NewInt(0)), Then: exports, Else: usual.list(list)},
	}
}

// Limits, in nodes, on what runs in lockstep. A warp's values fill several registers each. So a long loop that has no
// warp call is better off with fewer lanes at a time, unless the back end can walk through it with few.
const (
	maxLockstep     = 1000
	maxLockstepLoop = 60
)

// withLockstep returns the list with each part that should run in lockstep inside a Threads, which has no bounds yet.
func (c *cutter) withLockstep(list []ir.Stmt) []ir.Stmt {
	if c.takesOver {
		return list
	}
	var out []ir.Stmt
	for {
		first := slices.IndexFunc(list, func(s ir.Stmt) bool { return ir.Has[*ir.Wait](s) && c.fitsLockstep(s) })
		if first < 0 {
			return append(out, list...)
		}
		end := first + 1
		for next := end; next < len(list) && c.fitsLockstep(list[first:next+1]...); next++ {
			if ir.Has[*ir.Wait](list[next]) {
				end = next + 1
			}
		}
		first = c.startOfPart(list[:end], first)

		// What follows joins whole or not at all, so that no loop is parted from its start.
		tail := list[end:]
		if cut := slices.IndexFunc(tail, cuts); cut >= 0 {
			tail = tail[:cut]
		}
		if c.fitsLockstep(list[first : end+len(tail)]...) {
			end += len(tail)
		}

		out = append(append(out, list[:first]...), &ir.Threads{Body: list[first:end]})
		list = list[end:]
	}
}

// startOfPart returns how far back a part in lockstep should reach, which has the list's statements from first on.
func (c *cutter) startOfPart(list []ir.Stmt, first int) int {
	stretch := first
	for stretch > 0 && !cuts(list[stretch-1]) {
		stretch--
	}
	// Between two waits the lowest thread's fault is reported, so all that may fault there must stay in one loop.
	for start := stretch; start < first; start++ {
		isSplit := slices.ContainsFunc(list[stretch:start], mayFault) && slices.ContainsFunc(list[start:first], mayFault)
		if !isSplit && c.fitsLockstep(list[start:]...) {
			return start
		}
	}
	return first
}

// fitsLockstep reports whether vector code is likely to take the statements, and to gain by running whole warps.
func (c *cutter) fitsLockstep(list ...ir.Stmt) bool {
	unfit := ir.Contains(list, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Op, *ir.Return, *ir.Machine:
			return true
		case *ir.Load:
			return s.Volatile
		case *ir.Wait:
			return !ir.Equal(s.Mask, allLanes) || s.Device.Info().Class == op.Match || s.Device.Info().Class == op.Tensor
		case *ir.Loop:
			if ir.Has[*ir.Wait](s) { // the block should go through a long loop together, and so through memory in order
				return s.Poll && !c.threads.Diverges(s)
			}
			return !stepsByWarps(s) && uncheckedNodes(s.Body) > maxLockstepLoop
		}
		return false
	})
	return !unfit && !ir.BreaksOut(list...) && uncheckedNodes(list) <= maxLockstep
}

// stepsByWarps reports whether a loop's counter grows by a multiple of the warp's size, as when a warp walks along a row.
func stepsByWarps(loop *ir.Loop) bool {
	v, next := stepOf(loop)
	if v == nil {
		return false
	}
	from, step := ir.SplitOffset(next)
	return from == v && step > 0 && step%core.WarpSize == 0
}

// uncheckedNodes is nodes without the guards, most of which a fast loop lacks.
func uncheckedNodes(list []ir.Stmt) int {
	n := nodes(list)
	for s := range ir.All(list...) {
		if _, ok := s.(*ir.Guard); ok {
			n -= nodes(one(s))
		}
	}
	return n
}
