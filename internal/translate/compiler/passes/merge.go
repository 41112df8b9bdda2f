package passes

import (
	"go/token"
	"maps"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/uniformity"
)

// planMerging finds whether neighbouring blocks along x may run as one wide block: the kernel is one thread loop that
// knows BlockIdx.X and ThreadIdx.X only by its place in the grid. It gives that loop a variable for its width, which
// is still the block's own: see [unit.merge].
func (u *unit) planMerging() {
	if len(u.Body) == 0 {
		return
	}
	last := len(u.Body) - 1
	loop, ok := u.Body[last].(*ir.Threads)
	m := &merger{unit: u, width: u.wholeBlock().Hi[0], defs: u.threadDefinitions(), fixed: u.launchConstants()}
	if !ok || !ir.Equal(loop.Lo[0], ir.NewInt(0)) || loop.Hi[0] != m.width || count(loop.Body) > mostMerged {
		return
	}
	m.columns, m.fromData = computedFrom(u.Thread[0], loop.Body), varSet{}
	for s := range ir.All(loop) {
		if load, ok := s.(*ir.Load); ok && !load.Dst.Uniform {
			maps.Copy(m.fromData, computedFrom(load.Dst, loop.Body))
		}
	}
	if ir.Contains(u.Body, func(s ir.Stmt) bool { return s != ir.Stmt(loop) && !m.allows(s) }) {
		return
	}
	u.merging = &merging{width: &ir.Assign{Dst: blockVar("width", ir.Int), Src: m.width}, assumed: m.assumed}
	loop.Hi[0] = u.merging.width.Dst
	u.Body = slices.Insert(u.Body, last, ir.Stmt(u.merging.width))
}

// mostMerged is the most statements of a thread that waits for memory enough to gain.
const mostMerged = 200

// A merging is what planMerging has found.
type merging struct {
	width   *ir.Assign
	assumed ir.Expr // the constant or the field that the kernel has for the block's width, or nil
}

type merger struct {
	*unit
	width, assumed ir.Expr
	defs           map[*ir.Var]ir.Expr
	fixed          varSet
	columns        varSet // the variables that are computed from x
	fromData       varSet // and from what a thread loads
}

// allows reports whether s does in a wide block what it does in the thread's own, and is no slower there.
func (m *merger) allows(s ir.Stmt) bool {
	switch s := s.(type) {
	case *ir.Assign:
		if v, _ := wholeAssign(s); m.defs[v] != nil { // each use is looked at with the definition in its place
			return true
		}
	case *ir.Load:
		if s.Volatile || !m.followsRows(s.Index) {
			return false
		}
	case *ir.Store:
		if s.Volatile || !m.followsRows(s.Index) {
			return false
		}
	case *ir.Loop:
		if s.Poll && !m.stridesOverGrid(s) {
			return false
		}
	case *ir.Guard, *ir.If, *ir.Block, *ir.Break:
	default:
		return false
	}
	allowed := true
	ir.MapReads(s, func(e ir.Expr) ir.Expr {
		allowed = allowed && m.isByPlace(expanded(e, m.defs, in(m.fixed)))
		return e
	})
	return allowed
}

// stridesOverGrid reports whether a loop counts up by the size of the grid. Neighbouring blocks then take neighbouring
// elements in each round. In any other long loop, a narrow block may use its data again while the cache still has it.
func (m *merger) stridesOverGrid(loop *ir.Loop) bool {
	v, next := stepOf(loop)
	if v == nil {
		return false
	}
	op, x, _, ok := comparison(loop.Cond, in(ir.Assigned(loop)))
	step, isSum := ir.Affine(expanded(next, m.defs, in(nil)), is(v))
	if !ok || op != token.LSS && op != token.LEQ || x != v || !isSum || !ir.Equal(step.Coef(v), ir.NewInt(1)) {
		return false
	}
	isGrids := func(o *ir.Var) bool { return slices.Contains(m.GridDim[:], o) }
	return ir.AnyVar(step.Base, isGrids) && m.ranges().Of(step.Base).Lo > 0
}

func (m *merger) isColumn(v *ir.Var) bool { return v == m.Thread[0] || v == m.BlockIdx[0] }

// isByPlace reports whether e keeps its value when BlockIdx.X falls by one and ThreadIdx.X rises by the block's width.
func (m *merger) isByPlace(e ir.Expr) bool {
	if v, ok := e.(*ir.Var); ok {
		isUnexpanded := m.defs[v] != nil && !m.fixed[v]
		return !m.isColumn(v) && v != m.Rank && !v.Shared && !isUnexpanded
	}
	if sum, ok := ir.Affine(e, m.isColumn); ok && len(sum.Terms) == 2 {
		ofThread, ofBlock := sum.Coef(m.Thread[0]), sum.Coef(m.BlockIdx[0])
		if m.isWidthTimes(ofThread, ofBlock) {
			return m.isByPlace(sum.Base) && m.isByPlace(ofThread)
		}
	}
	return !slices.ContainsFunc(ir.Operands(e), func(o ir.Expr) bool { return !m.isByPlace(o) })
}

// isWidthTimes reports whether a product is the block's width times a factor, or would be if that were a
// certain constant or field.
func (m *merger) isWidthTimes(factor, product ir.Expr) bool {
	if ir.Equal(product, ir.Mul(m.width, factor)) {
		return true
	}
	n, _ := ir.IntValue(product)
	field, _ := product.(*ir.Var)
	if m.assumed == nil && (n > 0 || m.fixed[field]) && ir.Equal(factor, ir.NewInt(1)) {
		m.assumed = product
	}
	return m.assumed != nil && ir.Equal(product, ir.Mul(m.assumed, factor))
}

// followsRows reports whether an index is likely to go along a row as x rises. One that goes down a column, or where
// the data says, is better off in square blocks.
func (m *merger) followsRows(index ir.Expr) bool {
	const widestElement = 16
	return m.Dims == 1 || !ir.Any(expanded(index, m.defs, in(m.fixed)), func(e ir.Expr) bool {
		if v, ok := e.(*ir.Var); ok {
			return m.fromData[v]
		}
		product, ok := e.(*ir.Binary)
		if !ok || product.Op != token.MUL && product.Op != token.SHL || !ir.AnyVar(product, in(m.columns)) {
			return false
		}
		by, _, isConst := uniformity.Scaling(product)
		return !isConst || max(by, -by) > widestElement
	})
}

// merge lets the runtime offer a block its neighbours, to run in the same fast loop. Rows are then long enough for
// the processor to fetch ahead. Where a thread might fault, the block refuses them before it has done anything.
//
// Before planMerging, version, merge:
//
//	for range threadLoop(0, threads) {
//		check(within(blockX*threads+id, size))
//		out[blockX*threads+id] = n
//	}
//
// After:
//
//	blocks = OfferedBlocks(Quotient(1024, threads))
//	width = threads * blocks
//	t = blockX * threads + (width - 1)
//	if within(blockX * threads, size) && within(t, size) {
//		for range threadLoop(0, width) {
//			out[blockX * threads + id] = n
//		}
//	} else {
//		if 1 < blocks {
//			RefuseBlocks()
//			return
//		}
//		for range threadLoop(0, width) { // cold
//			check(within(blockX * threads + id, size))
//			out[blockX * threads + id] = n
//		}
//	}
func (u *unit) merge() {
	if u.merging == nil {
		return
	}
	mayFault := ir.Contains(u.Body, func(s ir.Stmt) bool {
		loop, ok := s.(*ir.Threads)
		return ok && !loop.Cold && ir.Has[*ir.Guard](loop)
	})
	if mayFault {
		return
	}
	width, blocks := u.merging.width, blockVar("blocks", ir.Int)
	start := one(ir.NewOp(ir.OfferedBlocks, ir.Writes, quotient(ir.NewInt(ir.MaxThreads), width.Src)).Into(blocks))
	if assumed := u.merging.assumed; assumed != nil {
		suits := &ir.If{Cond: ir.NewBinary(token.EQL, width.Src, assumed), Then: start}
		start = []ir.Stmt{&ir.Assign{Dst: blocks, Src: ir.NewInt(1)}, suits}
	}
	width.Src = ir.Mul(width.Src, blocks)
	u.Body = ir.Rewrite(u.Body, func(s ir.Stmt) []ir.Stmt {
		if loop, ok := s.(*ir.Threads); ok && loop.Cold {
			refusal := []ir.Stmt{ir.NewOp(ir.RefuseBlocks, ir.Writes), &ir.Return{}}
			return []ir.Stmt{&ir.If{Cond: ir.Less(ir.NewInt(1), blocks), Then: refusal}, s}
		}
		return one(s)
	})
	u.Body = append(start, u.Body...)
	u.note(token.NoPos, "neighbouring blocks along x run as one")
}
