package passes

import (
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// unswitchLoops makes an if of the terms of a loop's condition that the loop cannot change. What is left is often the
// same for all threads, and a plain count.
//
// Before:
//
//	j = 0
//	for id < n && j < 4 {
//		out[id] = j
//		j = j + 1
//	}
//
// After:
//
//	j = 0
//	if id < n {
//		j = 0
//		for j < 4 {
//			out[id] = j
//			j = j + 1
//		}
//	}
func (u *unit) unswitchLoops() {
	editLoops(&u.Body, func(before []ir.Stmt, loop *ir.Loop) []ir.Stmt {
		var fixed, moving []ir.Expr
		assigned := ir.Assigned(loop)
		for _, term := range ir.Conjuncts(loop.Cond) {
			if ir.Speculable(term) && !ir.AnyVar(term, in(assigned)) {
				fixed = append(fixed, term)
			} else {
				moving = append(moving, term)
			}
		}
		if fixed == nil || moving == nil || ir.Has[*ir.Wait](loop) {
			return one(loop)
		}
		branch := &ir.If{Cond: ir.AllOf(fixed...), Then: one(loop), Site: loop.Site}
		if c, ok := counterOf(before, loop); ok { // the other passes look for its start just before the loop
			branch.Then = []ir.Stmt{&ir.Assign{Dst: c.v, Src: c.init}, loop}
		}
		loop.Cond = ir.AllOf(moving...)
		return one(branch)
	})
}
