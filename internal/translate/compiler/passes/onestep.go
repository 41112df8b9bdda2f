package passes

import (
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// separateOneStep gives a grid-stride loop that carries a value, as a sum does, a twin for the launches that have a
// thread for each element. The loop is an if there, and so the code around it stays in one thread loop.
//
// Before:
//
//	sum = 0
//	i = blockX*threads + id
//	for i < n {
//		sum = sum + i
//		i = i + gridX*threads
//	}
//	tile[id] = sum
//	SyncThreads()
//
// After:
//
//	if Small(blockX * threads) && Small(gridX * threads) && n <= blockX * threads + gridX * threads {
//		sum = 0
//		i = blockX * threads + id
//		if blockX * threads + id < n {
//			sum = blockX * threads + id
//			i = blockX * threads + id + gridX * threads
//		}
//		tile[id] = sum
//	} else {
//		sum_2 = 0
//		i_2 = blockX * threads + id
//		for i_2 < n {
//			sum_2 = sum_2 + i_2
//			i_2 = i_2 + gridX * threads
//		}
//		tile[id] = sum_2
//	}
//	SyncThreads()
func (u *unit) separateOneStep() {
	const mostCopied = 30 // statements
	u.markUniform(nil)
	static := u.ranges()
	for at := 0; at < len(u.Body); at++ {
		loop, ok := u.Body[at].(*ir.Loop)
		if !ok {
			continue
		}
		s, ok := u.interchangeable(u.Body[:at], loop, static)
		if !ok || !carries(s, loop) {
			continue
		}
		// The block's first thread has the least counter.
		next := s.compared(ir.Add(s.base, s.step))
		isOneStep := ir.AllOf(small(s.base), small(s.step), atMost(s.bound, next))
		from, to := stretchAround(u.Body, at, isOneStep)
		if valueAfter(u.Body[from:at], s.v) == nil || count(u.Body[from:to]) > mostCopied {
			continue
		}

		choice := &ir.If{Cond: isOneStep, Else: slices.Clone(u.Body[from:to]), Site: loop.Site}
		u.Body = slices.Replace(u.Body, from, to, ir.Stmt(choice))
		choice.Then = ir.Clone(choice.Else, in(u.localsOf(choice)))
		once := choice.Then[at-from].(*ir.Loop)
		choice.Then[at-from] = &ir.If{Cond: once.Cond, Then: once.Body, Site: loop.Site}
		u.newPropagator(choice.Then, true).list(choice.Then)
		at = from
	}
}

// stretchAround returns the part of a list that should share a thread loop with one statement, and that can follow a test.
func stretchAround(list []ir.Stmt, at int, test ir.Expr) (from, to int) {
	for from = at; from > 0; from-- {
		if v, _ := wholeAssign(list[from-1]); v == nil || ir.AnyVar(test, is(v)) {
			break
		}
	}
	for to = at + 1; to < len(list); to++ {
		if s := list[to]; cuts(s) || ir.Has[*ir.Loop](s) || ir.Has[*ir.Machine](s) || ir.Has[*ir.Return](s) {
			break
		}
	}
	// What only computes may be the start of the next loop's counter, which must stay beside that loop.
	for to > at+1 && onlyComputes(list[to-1]) {
		to--
	}
	return from, to
}
