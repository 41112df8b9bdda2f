package passes

import (
	"go/token"
	"math"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// withFullMasks returns a plan for the blocks in which the masks that the kernel computes are full, since the block
// has whole warps and lies inside the data. It also returns the test that tells those blocks, or nil if no mask gains.
//
// Before planRegions:
//
//	i = blockX*threads + id
//	inside = uint32(0)
//	if i < n {
//		inside = uint32(1)
//	}
//	mask = warp.Ballot(uint32(4294967295), inside)
//	if i < n {
//		x = warp.ShuffleXor(mask, id, 0, 32)
//		out[id] = x
//	}
//
// After:
//
//	if blockX * threads + (threads - 1) < n && threads & 31 == 0 {
//		x = warp.ShuffleXor(uint32(4294967295), id, 0, 32)
//		out[id] = x
//	} else {
//		i = blockX * threads + id
//		inside = uint32(0)
//		if i < n {
//			inside = uint32(1)
//		}
//		mask = warp.Ballot(uint32(4294967295), inside)
//		if i >= n {
//			return
//		}
//		x_2 = warp.ShuffleXor(mask, id, 0, 32)
//		out[id] = x_2
//	}
func (p *plan) withFullMasks() (_ *plan, test ir.Expr) {
	isQuery := func(s ir.Stmt) bool {
		w, ok := s.(*ir.Wait)
		return ok && (w.Device == op.WarpBallot || w.Device.Info().Class == op.LaneQuery)
	}
	if computedMasks(p.body) == 0 || !ir.Contains(p.body, isQuery) {
		return nil, nil
	}
	u := p.unit
	u.Body = copyOf(p.body)
	u.markUniform(nil)
	a := u.newAgreement()
	for s := range ir.All(u.Body...) {
		if branch, ok := s.(*ir.If); ok {
			branch.Cond = a.insideData(branch.Cond)
		}
	}
	u.Body = structured(u.Body)
	if ir.Has[*ir.Return](u.Body...) { // a lane that has returned is in no mask
		return nil, nil
	}

	u.recompute(&u.Body)
	threads := u.markUniform(nil)
	edit(&u.Body, func(s ir.Stmt) bool { return !threads.Diverges(s) }, func(_ []ir.Stmt, s ir.Stmt) []ir.Stmt {
		if !isQuery(s) {
			return one(s)
		}
		w := s.(*ir.Wait)
		if vote, _ := ir.IntValue(w.Value); w.Device == op.WarpBallot && (vote == 0 || !ir.Equal(w.Mask, allLanes)) {
			return one(s)
		}
		return one(&ir.Assign{Dst: w.Dst, Src: allLanes, Site: w.Site})
	})
	u.recompute(&u.Body)
	if computedMasks(u.Body) == computedMasks(p.body) {
		return nil, nil
	}
	for s := range ir.All(u.Body...) {
		if g, ok := s.(*ir.Guard); ok && ir.Equal(g.Cond, namesLane(allLanes, u.Rank)) {
			g.Cond = ir.NewBool(true)
		}
	}
	return u.settlePlan(true), ir.AllOf(append(a.tests, u.hasWholeWarps())...)
}

var allLanes = ir.NewConvert(ir.NewInt(math.MaxUint32), ir.Word)

// computedMasks counts the warp calls whose masks are no constants.
func computedMasks(list []ir.Stmt) (n int) {
	for s := range ir.All(list...) {
		if w, ok := s.(*ir.Wait); ok && w.Mask != nil {
			if _, isConst := w.Mask.(*ir.Const); !isConst {
				n++
			}
		}
	}
	return n
}

// insideData settles each test of a place in the data against the end of the data, as it comes out before that end.
func (a *agreement) insideData(cond ir.Expr) ir.Expr {
	if b, ok := cond.(*ir.Binary); ok && (b.Op == token.LAND || b.Op == token.LOR) {
		return ir.WithOperands(cond, a.insideData)
	}
	op, x, bound, ok := comparison(cond, varies)
	if !ok || isEquality(op) {
		return cond
	}
	isBlocks := func(v *ir.Var) bool { return slices.Contains(a.BlockIdx[:], v) }
	if !ir.AnyVar(expanded(x, a.defs, in(a.fixed)), isBlocks) {
		return cond
	}
	holds := op == token.LSS || op == token.LEQ
	isBefore := func(_, hi ir.Expr) ir.Expr {
		if holds {
			return ir.NewBinary(op, hi, bound)
		}
		return ir.Not(ir.NewBinary(op, hi, bound))
	}
	if usually(op, bound) != holds || a.test(walk{start: x}, isBefore) == nil {
		return cond
	}
	return ir.NewBool(holds)
}

// inWholeWarp simplifies an expression for a thread whose warp has all its lanes. A tile of such a warp is whole too,
// and package coop asks that of the threads that the block has from the tile's first on.
func (u *unit) inWholeWarp(e ir.Expr) ir.Expr {
	if c, ok := e.(*ir.Call); ok && c.Func == ir.FuncMin {
		left := ir.Sub(u.Size, ir.NewBinary(token.AND_NOT, u.Rank, ir.NewInt(core.WarpSize-1)))
		if n, isConst := ir.IntValue(c.Args[0]); isConst && n <= core.WarpSize && ir.Equal(c.Args[1], left) {
			return c.Args[0]
		}
	}
	return ir.WithOperands(e, u.inWholeWarp)
}
