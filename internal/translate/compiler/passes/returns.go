package passes

import (
	"go/token"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// absorbReturns turns the Returns near the end of the kernel into ifs, so that an early return and an if around the
// rest are one program. Those before a wait or a loop stay: the threads that remain can then take it together.
//
// Before:
//
//	if id >= n {
//		return
//	}
//	SyncThreads()
//	if id != 0 {
//		return
//	}
//	out[id] = 1
//
// After:
//
//	if id >= n {
//		return
//	}
//	SyncThreads()
//	if id == 0 {
//		out[id] = 1
//	}
func (u *unit) absorbReturns() {
	start := len(u.Body)
	for start > 0 && !ir.Has[*ir.Wait](u.Body[start-1]) && !ir.Has[*ir.Loop](u.Body[start:]...) {
		start--
	}
	// The first warps often go on alone with warp calls, which they can do under an if as well.
	for i := start - 1; i >= 0 && !ir.Contains(u.Body[i:i+1], isBarrier); i-- {
		if u.dismissesWarps(u.Body[i]) {
			start = i
		}
	}
	if !ir.Has[*ir.Return](u.Body[start:]...) {
		return
	}
	rest := &ir.Block{Label: &ir.Label{Name: "kernel"}}
	rest.Body = returnsAsBreaks(u.Body[start:], rest.Label)
	u.Body = append(u.Body[:start], structured(one(rest))...)
}

// dismissesWarps reports whether s is "if id >= 32 { return }", or the same for more warps.
func (u *unit) dismissesWarps(s ir.Stmt) bool {
	branch, ok := s.(*ir.If)
	if !ok || !ir.Has[*ir.Return](branch.Then...) {
		return false
	}
	op, x, bound, ok := comparison(branch.Cond, u.IsThreadIndex)
	n, isConst := ir.IntValue(bound)
	if op == token.GTR {
		op, n = token.GEQ, n+1
	}
	return ok && isConst && op == token.GEQ && n%core.WarpSize == 0 && (x == u.Rank || x == u.Thread[0])
}

// returnsAsBreaks replaces each Return by a Break to the label.
func returnsAsBreaks(list []ir.Stmt, label *ir.Label) []ir.Stmt {
	return ir.Rewrite(list, func(s ir.Stmt) []ir.Stmt {
		if _, ok := s.(*ir.Return); ok {
			return one(&ir.Break{Label: label})
		}
		return one(s)
	})
}
