package passes

import (
	"go/token"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// A shadow is a worker's private sums for a buffer. The runtime adds them to
// the buffer when the worker stops, and decides by size and aliasing whether there are any.
type shadow struct{ mem, exists *ir.Var }

// planCombining finds the buffers that the kernel only adds to, without looking
// at the result. No thread can tell when such an atomic takes effect, provided
// that none synchronizes with another block, and that all end without help. It changes nothing: see [unit.combine].
func (u *unit) planCombining() {
	if ir.Contains(u.Body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Op:
			return s.Effect >= ir.Writes
		case *ir.Update:
			return (s.Old != nil || s.Op == op.Store || s.Op == op.Exch) && !s.Mem.Shared
		case *ir.Store:
			return s.Volatile && !s.Mem.Shared
		case *ir.Wait:
			return s.Device.Info().Meets > op.WholeBlock || s.Device.Info().Effect.Has(op.Reads|op.Writes)
		case *ir.Loop:
			return s.Poll && (ir.IsTrue(s.Cond) || endsByMemory(s))
		}
		return false
	}) {
		return
	}
	adds := map[*ir.Var]int{}
	for s := range ir.All(u.Body...) {
		if up, ok := s.(*ir.Update); ok && up.Op == op.Add && !up.AddsFloats() {
			adds[up.Mem]++
		}
	}
	uses := ir.Uses(u.all()...)
	for _, s := range u.Setup {
		if call, ok := s.(*ir.Op); ok && call.IsParameter() {
			// The one use that is no addition is this definition.
			if mem := call.Dsts[0]; adds[mem] > 0 && adds[mem]+1 == uses[mem] {
				u.shadow[mem] = nil
			}
		}
	}
}

// combine gives each fast loop a twin whose additions to buffers go to the worker's own sums, if it has them.
//
// Before planCombining, cut, save, trackExits, tidy, combine:
//
//	x = in[id]
//	atomicAdd(totals[x&7], 1)
//
// After:
//
//	setup: {
//		sums, combined = Combine(totals)
//	}
//	if combined {
//		for range threadLoop(0, threads) {
//			x = in[id]
//			atomicAdd(sums[x & 7], 1)
//		}
//	} else {
//		for range threadLoop(0, threads) {
//			x_2 = in[id]
//			atomicAdd(totals[x_2 & 7], 1)
//		}
//	}
func (u *unit) combine() {
	u.editFastLoops(func(loop *ir.Threads) []ir.Stmt {
		twin := loopOver(loop, loop.Body)
		var exist []ir.Expr
		for s := range ir.All(twin) {
			if up, ok := s.(*ir.Update); ok {
				if sh := u.shadowOf(up.Mem); sh != nil {
					exist = append(exist, sh.exists)
					up.Mem = sh.mem
				}
			}
		}
		if exist == nil {
			return one(loop)
		}
		return one(&ir.If{Cond: ir.AllOf(exist...), Then: one(twin), Else: one(loop)})
	})
}

// shadowOf returns nil unless planCombining chose the memory.
func (u *unit) shadowOf(mem *ir.Var) *shadow {
	if sh, chosen := u.shadow[mem]; chosen && sh == nil {
		sh = &shadow{&ir.Var{Name: "sums", T: mem.T, Uniform: true, Shared: true}, blockVar("combined", ir.Bool)}
		u.Setup = append(u.Setup, ir.NewOp(ir.Combine, ir.Computes, mem).Into(sh.mem, sh.exists))
		u.shadow[mem] = sh
		u.note(token.NoPos, "each worker sums its atomic additions to a small buffer, and adds them once")
	}
	return u.shadow[mem]
}
