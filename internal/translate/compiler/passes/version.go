package passes

import (
	"go/token"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/uniformity"
)

// version gives each thread loop a fast twin, which runs if a test before it
// shows that it may. The twin has conditions on the thread's index folded into
// its bounds, and lacks the guards that the test covers. So a fault is always
// found by checked code, in the same thread as if nothing had been done.
//
// Before:
//
//	for range threadLoop(0, threads) {
//		check(within(id+n, size))
//		out[id+n] = id
//	}
//
// After:
//
//	if within(n, size) && within(n + (threads - 1), size) {
//		for range threadLoop(0, threads) {
//			out[id + n] = id
//		}
//	} else {
//		for range threadLoop(0, threads) { // cold
//			check(within(id + n, size))
//			out[id + n] = id
//		}
//	}
func (u *unit) version() {
	// The twins have variables of their own, which neither analysis knows, and change none of the block's.
	static := folder{u.ranges()}
	byBlock := uniformity.Find(u.Body, uniformity.Rules{Seeds: seedsOf(u.BlockIdx[:]...)})
	u.editFastLoops(func(loop *ir.Threads) []ir.Stmt {
		v := &versioner{unit: u, static: static, byBlock: byBlock, pieces: 1}
		return v.run(loop)
	})
}

// A rarity is a condition that fast loops take to be false, and the test that shows it to be.
type rarity struct{ cond, never ir.Expr }

type versioner struct {
	*unit
	static  folder
	byBlock *uniformity.Analysis // what differs from block to block

	bounds []ir.Stmt // they compute the bounds of the pieces
	needs  []ir.Expr
	pieces int

	leavesEdges bool // the needs fail in the blocks at the edges of the data
}

func (v *versioner) run(loop *ir.Threads) []ir.Stmt {
	fast, uses := loopOver(loop, loop.Body), ir.Uses(loop)
	for _, r := range v.rare {
		if ir.AnyVar(r.never, func(o *ir.Var) bool { return uses[o] > 0 }) {
			fast = given(fast, r.cond, false)
			v.needs = append(v.needs, r.never)
		}
	}
	if countLoops(fast) < countLoops(loop) { // a counter that no longer moves is plain index arithmetic
		v.recompute(&fast.Body)
	}
	v.widen(fast, true)

	// A trial needs no checked twin, since other code takes over from the thread at which it gives up.
	// No later thread may have run by then, so it stays in one piece. So do the warps of a loop in lockstep.
	var checked ir.Stmt = loop
	pieces := []*ir.Threads{fast}
	if loop.Trial || loop.Lockstep {
		checked = bail(loop.Lo[0])
	} else {
		pieces = v.split(fast)
	}
	loop.Cold = true

	var twin []ir.Stmt
	for _, piece := range pieces {
		// An unsigned difference may be known not to wrap only in the piece that a test has left it in.
		v.widen(piece, false)

		// One thread may as well check for itself, unless it has loops.
		several := v.Dims > 1 || v.static.Of(ir.Sub(piece.Hi[0], piece.Lo[0])).Hi > 1 || ir.Has[*ir.Loop](piece)
		if few := v.stepped(piece); few != nil {
			piece = few
		} else if several {
			v.uncheck(piece)
		}
		if loop.Trial {
			v.bailEarly(piece.Body)
		}
		twin = append(twin, piece)
	}
	loop.AtEdges = v.leavesEdges && v.Dims > 1 // a flat grid has only a block or two there
	choice := &ir.If{Cond: v.static.fold(ir.AllOf(v.needs...)), Then: twin, Else: one(checked)}
	return append(v.bounds, structureOne(choice)...)
}

func countLoops(threads *ir.Threads) (n int) {
	for s := range ir.All(threads) {
		if _, ok := s.(*ir.Loop); ok {
			n++
		}
	}
	return n
}

// need adds conditions that must hold unless the loop has no threads.
func (v *versioner) need(loop *ir.Threads, needs ...ir.Expr) {
	var empty ir.Expr = ir.NewBool(false)
	for d := range v.Dims {
		empty = ir.Or(empty, ir.NewBinary(token.GEQ, loop.Lo[d], loop.Hi[d]))
	}
	v.needs = append(v.needs, ir.Or(v.static.fold(empty), ir.AllOf(v.static.fold(ir.AllOf(needs...)))))
}

// given returns a copy of the loop in which cond, which reads nothing that the loop assigns, has a value.
func given(loop *ir.Threads, cond ir.Expr, value bool) *ir.Threads {
	opposite := ir.Not(cond)
	var settle func(e ir.Expr) ir.Expr
	settle = func(e ir.Expr) ir.Expr {
		switch {
		case ir.Equal(e, cond):
			return ir.NewBool(value)
		case ir.Equal(e, opposite):
			return ir.NewBool(!value)
		}
		return ir.WithOperands(e, settle)
	}
	out := loopOver(loop, loop.Body)
	for s := range ir.All(out.Body...) {
		ir.MapReads(s, settle)
	}
	out.Body = structured(withoutDead(structured(out.Body)))
	return out
}
