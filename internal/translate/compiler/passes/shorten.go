package passes

import (
	"go/token"
	"slices"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// shortenAtExits takes the Returns out of the thread loops without any flag, if those that return are always the
// block's last threads, and nothing asks the runtime which run. Otherwise it changes nothing.
//
// Before cut, save, shortenAtExits:
//
//	if id >= n {
//		return
//	}
//	SyncThreads()
//	out[id] = 1
//
// After:
//
//	first = 0
//	end = threads
//	dense = true
//	for range threadLoop(first, end) {
//		thread: {
//			if id >= n {
//				break thread
//			}
//		}
//	}
//	edge = min(max(n, first), end)
//	end = edge
//	if first == end {
//		return
//	}
//	for range threadLoop(first, end) {
//		out[id] = 1
//	}
func (u *unit) shortenAtExits() {
	if u.Dims > 1 || ir.Contains(u.Body, needsFlags) {
		return
	}
	v := &versioner{unit: u, static: folder{u.ranges()}}
	after := map[*ir.Threads][]ir.Stmt{}
	for s := range ir.All(u.Body...) {
		if loop, ok := s.(*ir.Threads); ok && ir.Has[*ir.Return](loop) {
			if after[loop] = v.shortened(loop); after[loop] == nil {
				return
			}
		}
	}
	u.editFastLoops(func(loop *ir.Threads) []ir.Stmt {
		if after[loop] == nil {
			return one(loop)
		}
		thread := &ir.Block{Label: &ir.Label{Name: "thread"}}
		thread.Body = returnsAsBreaks(loop.Body, thread.Label)
		loop.Body = one(thread)
		return append(one(loop), after[loop]...)
	})
}

// needsFlags reports whether s has the runtime look at the threads that have returned.
func needsFlags(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Machine:
		return true
	case *ir.Threads:
		return s.Lockstep || s.Trial
	case *ir.Op:
		return s.Routine == ir.NextWarp || s.Device.Info().Meets != op.Alone
	}
	return false
}

// shortened returns the statements that lower the end of the running threads past those that return in a loop. It
// returns nil unless each Return ends an if at the top of the loop, which tests that the rank has reached a bound.
func (v *versioner) shortened(loop *ir.Threads) (list []ir.Stmt) {
	own := ir.Assigned(loop)
	for _, s := range loop.Body {
		if !ir.Has[*ir.Return](s) {
			continue
		}
		branch, ok := s.(*ir.If)
		if !ok || len(branch.Then) == 0 || !ir.Speculable(branch.Cond) || ir.AnyVar(branch.Cond, in(own)) {
			return nil
		}
		last := len(branch.Then) - 1
		if _, returns := branch.Then[last].(*ir.Return); !returns || ir.Has[*ir.Return](slices.Concat(branch.Then[:last], branch.Else)...) {
			return nil
		}
		op, x, bound, ok := comparison(branch.Cond, is(v.Rank))
		if !ok || op != token.GEQ && op != token.GTR {
			return nil
		}
		sum, ok := ir.Affine(x, is(v.Rank))
		if !ok || !ir.Equal(sum.Coef(v.Rank), ir.NewInt(1)) || !isModest(v.static.Of(sum.Base)) {
			return nil
		}
		if op == token.GTR {
			sum.Base = ir.Sub(sum.Base, ir.NewInt(1))
		}
		v.bounds = nil
		end := v.boundary(sum.Base, ir.NewInt(1), bound, v.first, v.end)
		list = slices.Concat(list, v.bounds, one(&ir.Assign{Dst: v.end, Src: end}))
	}
	return append(list, &ir.If{Cond: ir.NewBinary(token.EQL, v.first, v.end), Then: one(&ir.Return{})})
}
