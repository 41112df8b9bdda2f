package passes

import (
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// findRank makes a kernel that reads ThreadIdx only to work out its rank read that instead. It then runs as one flat
// loop, whose bounds can follow a test of the rank.
//
// Before:
//
//	i = blockX*(dimX*dimY) + tx + ty*dimX
//	if dimX*ty+tx < n {
//		out[i] = 1
//	}
//
// After:
//
//	setup: {
//		RequireDims(2)
//	}
//	i = blockX * threads + id
//	if id < n {
//		out[i] = 1
//	}
func (u *unit) findRank() {
	uses := ir.Uses(u.Body...)
	hasZ := uses[u.Thread[2]] > 0
	if uses[u.Thread[1]] == 0 {
		return
	}
	x, y := u.BlockDim[0], u.BlockDim[1]
	isPlane := func(e ir.Expr) bool { return ir.Equal(e, ir.Mul(x, y)) || ir.Equal(e, ir.Mul(y, x)) }
	isComponent := func(v *ir.Var) bool { return slices.Contains(u.Thread[:], v) }
	var ranked func(e ir.Expr) ir.Expr
	ranked = func(e ir.Expr) ir.Expr {
		if !hasZ && isPlane(e) {
			return u.Size
		}
		sum, ok := ir.Affine(e, isComponent)
		if ok && ir.Equal(sum.Coef(u.Thread[0]), ir.NewInt(1)) && sum.Coef(u.Thread[1]) == x && (!hasZ || isPlane(sum.Coef(u.Thread[2]))) {
			return ir.Add(ranked(sum.Base), u.Rank)
		}
		return ir.WithOperands(e, ranked)
	}

	body := ir.Clone(u.Body, in(nil))
	for s := range ir.All(body...) {
		if ir.MapReads(s, ranked); readsAny(s, isComponent) {
			return
		}
	}
	u.Body = body
	if !hasZ {
		u.require(ir.RequireDims, ir.NewInt(2))
		replace(u.Body, u.BlockDim[2], ir.NewInt(1))
	}
}
