package passes

import (
	"go/token"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/ranges"
)

// interchange makes the threads of a block take each step of a grid-stride loop
// together, so that they walk through memory in order. The loop as written then
// does the last step, and takes over from a step that would fault.
//
// Before:
//
//	i = blockX*threads + id
//	for i < n {
//		check(within(i, size))
//		out[i] = i
//		i = i + gridX*threads
//	}
//
// After:
//
//	i = blockX * threads + id
//	i0 = blockX * threads
//	done = -1
//	steps: for Small(i0) && i0 + (threads - 1) < n { // polls
//		check(within(i0 + id, size))
//		out[i0 + id] = i0 + id
//		done = Trial()
//		if done >= 0 {
//			break steps
//		}
//		i0 = i0 + gridX * threads
//	}
//	if !Small(i0) || i0 < n {
//		i = i0 + id
//		if id < done {
//			i = i + gridX * threads
//		}
//		for i < n {
//			check(within(i, size))
//			out[i] = i
//			i = i + gridX * threads
//		}
//	}
func (u *unit) interchange() {
	// Both are asked only about statements and variables that were here to begin with, and that the edits leave alone.
	threads, static := u.markUniform(nil), u.ranges()
	allEnter := func(s ir.Stmt) bool {
		_, isMachine := s.(*ir.Machine)
		return !isMachine && !threads.Diverges(s)
	}
	edit(&u.Body, allEnter, func(before []ir.Stmt, s ir.Stmt) []ir.Stmt {
		loop, ok := s.(*ir.Loop)
		if !ok {
			return one(s)
		}
		st, ok := u.interchangeable(before, loop, static)
		if !ok {
			return one(s)
		}
		u.note(loop.Site, "the threads of a block take each step of this loop together")
		return u.interchanged(st, loop, static.Of(st.step).Hi <= farStep)
	})
}

// A step of more than farStep is taken to be the grid's, and a shorter one the block's.
const farStep = 4 * ir.MaxThreads

// interchangeable describes the loop that follows some statements, if its threads may take each step together, and gain.
func (u *unit) interchangeable(before []ir.Stmt, loop *ir.Loop, static ranges.Table) (s stride, ok bool) {
	s, ok = u.strideOf(before, loop)
	if !ok || ir.Contains(loop.Body, disturbs) || reordersSums(s, loop) {
		return s, false
	}
	// This weighs the order of the accesses against keeping a thread's variables in registers.
	step := static.Of(s.step).Hi
	return s, step > farStep || step >= core.WarpSize && !carries(s, loop) && !ir.Has[*ir.Loop](loop.Body...)
}

// carries reports whether a round of a loop leaves more for the next than its counter.
func carries(s stride, loop *ir.Loop) bool {
	live := liveAtStart(loop.Body)
	return slices.ContainsFunc(assignedInOrder(loop.Body), func(v *ir.Var) bool { return v != s.v && live[v] })
}

// disturbs reports whether s keeps the loop around it from being interchanged.
func disturbs(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Wait, *ir.Return:
		return true
	case *ir.Op:
		return s.Effect > ir.Computes
	}
	return false
}

// reordersSums reports whether a loop's atomic additions of floats would come in another order if the threads took
// each step together. They do not if each element has one, as when a block adds its own sums to a buffer.
func reordersSums(s stride, loop *ir.Loop) bool {
	moving := ir.Assigned(loop)
	seen := varSet{}
	return ir.Contains(loop.Body, func(t ir.Stmt) bool {
		add, ok := t.(*ir.Update)
		if !ok || !add.AddsFloats() {
			return false
		}
		index, ok := ir.Affine(add.Index, func(v *ir.Var) bool { return moving[v] || varies(v) })
		isAgain := seen[add.Mem]
		seen[add.Mem] = true
		return isAgain || !ok || len(index.Terms) != 1 || index.Terms[0].Var != s.v
	})
}

func (u *unit) interchanged(s stride, loop *ir.Loop, byBlock bool) []ir.Stmt {
	// The steps that every thread takes. done is -1, or the thread at which one of them was given up.
	first, done := blockVar(s.v.Name+"0", ir.Int), blockVar("done", ir.Int)
	allStep := ir.And(small(first), ir.Less(u.greatest(s, first), s.bound))
	steps := &ir.Loop{Label: &ir.Label{Name: "steps"}, Cond: allStep, Site: loop.Site, From: loop.From, Poll: true}
	steps.Body = append(u.together(s, loop, first),
		&ir.Wait{Why: ir.Trial, Dst: done},
		breakIf(ir.NewBinary(token.GEQ, done, ir.NewInt(0)), steps.Label),
		&ir.Assign{Dst: first, Src: ir.Add(first, s.step)})

	// The loop as written, from where each thread has got to.
	ahead := ir.Less(u.Rank, done)
	u.rare = append(u.rare, rarity{ahead, ir.Less(done, ir.NewInt(1))})
	var between []ir.Stmt
	if byBlock { // it has few steps, so that the last one counts
		between = one(u.endAfterOneStep(s, loop, first, done))
	}
	rest := []ir.Stmt{
		&ir.Assign{Dst: s.v, Src: u.own(s, first)},
		&ir.If{Cond: ahead, Then: one(&ir.Assign{Dst: s.v, Src: ir.Add(s.v, s.step)})},
		loop,
	}
	if u.mentionsOutside(loop)[s.v] == 1 { // that is its start, so nothing reads it afterwards
		someStep := ir.Or(ir.Not(small(first)), ir.Less(s.compared(first), s.bound))
		rest = one(&ir.If{Cond: someStep, Then: rest})
	}
	start := []ir.Stmt{&ir.Assign{Dst: first, Src: s.base}, &ir.Assign{Dst: done, Src: ir.NewInt(-1)}}
	return slices.Concat(start, one(steps), between, rest)
}

// endAfterOneStep lets the fast twin of the loop as written be an if. Unless a step was given up, the block's last
// thread has none left. If a step passes over the whole block, no thread then has more than one.
// It returns the statement that makes done negative only where all that holds.
func (u *unit) endAfterOneStep(s stride, loop *ir.Loop, first, done *ir.Var) ir.Stmt {
	isLast := ir.Less(done, ir.NewInt(0))
	loop.Body = append(loop.Body, breakIf(isLast, loop.Label))
	u.rare = append(u.rare, rarity{ir.Not(isLast), isLast})
	u.ragged = append(u.ragged, first)

	spread := ir.Mul(ir.Sub(u.Size, ir.NewInt(1)), s.coef)
	passesOver := ir.AllOf(small(first), small(s.step), ir.Less(spread, s.step))
	return &ir.If{Cond: ir.Not(passesOver), Then: one(&ir.Assign{Dst: done, Src: ir.Max(done, ir.NewInt(0))})}
}

// bail is the Op that gives up a trial loop at a thread.
func bail(rank ir.Expr) *ir.Op { return ir.NewOp(ir.Bail, ir.Writes, rank) }

// bailEarly makes the guards give up, where they come before anything that a thread could not do again.
func (u *unit) bailEarly(body []ir.Stmt) {
	changes := func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Store, *ir.Update:
			return true
		case *ir.Assign:
			return ir.IsMem(ir.Root(s.Dst).T)
		}
		return false
	}
	for s := range ir.All(body...) {
		// A guard at the start of a loop comes after whatever its earlier rounds did.
		if loop, isLoop := s.(*ir.Loop); changes(s) || isLoop && ir.Contains(loop.Body, changes) {
			return
		}
		if g, ok := s.(*ir.Guard); ok {
			g.Fail = bail(u.Rank)
		}
	}
}
