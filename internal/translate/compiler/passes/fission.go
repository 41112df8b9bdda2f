package passes

import (
	"cmp"
	"go/types"
	"slices"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// fission gives a loop of its own to the work that comes before a call of Go code,
// or before an atomic that no back end takes either. That work has no guard, or a higher thread could fault first.
//
// Before:
//
//	for range threadLoop(0, threads) {
//		x = id
//		for x < n {
//			x = x*2 + 1
//		}
//		fence.Block()
//		out[id] = x
//	}
//
// After:
//
//	setup: {
//		xOf = PerThread()
//	}
//	for range threadLoop(0, threads) {
//		x = id
//		for x < n {
//			x = x * 2 + 1
//		}
//		xOf[id] = x
//	}
//	for range threadLoop(0, threads) {
//		x_2 = xOf[id]
//		fence.Block()
//		out[id] = x_2
//	}
func (u *unit) fission() {
	u.editFastLoops(func(loop *ir.Threads) []ir.Stmt {
		// A trial gives up at a thread that has done nothing yet, and no back end takes a loop with a step.
		if loop.Trial || loop.Lockstep || loop.Step != nil || !staysScalar(loop) {
			return one(loop)
		}
		at := slices.IndexFunc(loop.Body, func(s ir.Stmt) bool {
			return ir.Has[*ir.Op](s) || ir.Has[*ir.Guard](s) || ir.Has[*ir.Update](s)
		})
		head, tail := slices.Clone(loop.Body[:at]), loop.Body[at:]
		if !ir.Has[*ir.Loop](head...) && nodes(head) < minAlone {
			return one(loop)
		}

		own, live := ir.Private(head...), liveAtStart(tail)
		crossing := slices.DeleteFunc(assignedInOrder(head), func(v *ir.Var) bool { return !own[v] || !live[v] })
		if slices.ContainsFunc(crossing, isArray) { // too dear to copy
			return one(loop)
		}
		var loads []ir.Stmt
		for _, v := range crossing {
			mem := u.perThread(cmp.Or(v.Name, "v")+"Of", v.T)
			head = append(head, &ir.Store{Mem: mem, Index: u.Rank, Value: v})
			loads = append(loads, &ir.Load{Dst: v, Mem: mem, Index: u.Rank})
		}
		return []ir.Stmt{loopOver(loop, head), loopOver(loop, append(loads, tail...))}
	})
}

// staysScalar reports whether a thread loop has a call, or an atomic whose result may decide a check or a retry.
func staysScalar(loop *ir.Threads) bool {
	return ir.Has[*ir.Op](loop) || ir.Contains(loop.Body, func(s ir.Stmt) bool {
		update, ok := s.(*ir.Update)
		if !ok || update.Old == nil {
			return false
		}
		results := computedFrom(update.Old, loop.Body)
		return ir.Contains(loop.Body, func(t ir.Stmt) bool {
			retries := update.Op == op.CAS && (ir.BreaksOut(t) || ir.LabelOf(t) != nil)
			return readsAny(t, in(results)) && (retries || ir.Has[*ir.Guard](t))
		})
	})
}

// minAlone is the least work, in nodes, that repays a loop of its own.
const minAlone = 100

func isArray(v *ir.Var) bool { return isArrayType(v.T) }

func isArrayType(t types.Type) bool {
	_, ok := t.Underlying().(*types.Array)
	return ok
}

func nodes(list []ir.Stmt) (n int) {
	for s := range ir.All(list...) {
		ir.MapReads(s, func(e ir.Expr) ir.Expr {
			n += ir.Size(e)
			return e
		})
	}
	return n
}
