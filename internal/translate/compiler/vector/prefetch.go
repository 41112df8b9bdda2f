package vector

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// A block of many short rows makes more streams through memory than the processor can follow. So a loop asks for what
// it will want when it is next run: in the next round of the block's loop around it, or else in the next block.
// Where blocks along x run as one, a row is long, and it asks for the next row.

// lineBytes is the size of a cache line.
const lineBytes = 64

// prefetch asks for what a later run of the loop will want in place of an access.
// Nor can the processor follow warps that walk along a few rows and then jump, so those ask for the rows of the next warps.
func (e *emitter) prefetch(a access) {
	startsLine := int64(a.group*e.lanes)*sizeOf(a.t)%lineBytes == 0
	if !startsLine || !a.isContiguous() || !a.isSlice() || a.slice.Shared || !e.target.has(isa.Prefetch, 0) {
		return
	}
	at := e.address(a.memory, a.first)
	switch leap := e.leaps[a.index]; {
	case e.lockstep && e.groups == 1:
		at = at.Plus(8 * lineBytes)
	case leap != nil && at.Index != 0 && at.Scale == a.size: // one register then serves all the accesses that leap alike
		at.Index = e.register(of(at.Index).plus(e.scalar(leap)))
	case leap != nil:
		at = e.address(a.memory, a.first.plus(e.scalar(leap)))
	case e.inTail && !e.hasRows():
		return
	case e.hasRows():
		at = at.Plus(2 * lineBytes)
	default: // the processor's own prefetching stops at the end of each page
		at = at.Plus(32 * lineBytes)
	}
	if !e.prefetched[at] { // a store often goes where a load has been
		e.prefetched[at] = true
		e.act(isa.Prefetch, 0, at)
	}
}

// hasRows reports whether the block has several rows, or makes them of the thread's index.
func (l *loop) hasRows() bool { return l.kernel.Dims > 1 || l.startsAligned && !l.lockstep }

// findLeaps makes an input of how far each index moves in two runs of a thread loop, if that takes it to other rows.
func (l *loop) findLeaps(threads *ir.Threads) {
	if !l.hasRows() || !l.target.has(isa.Prefetch, 0) {
		return
	}
	var c *course
	runs := int64(2)
	l.leaps = map[ir.Expr]*ir.Var{}
	for s := range ir.All(l.body...) {
		m, isAccess := l.memories[ir.MemOfAccess(s)]
		if !isAccess || !m.isSlice() || m.slice.Shared || m.pitch() == 0 || l.stride(reads(s)[0]) != m.pitch() {
			continue
		}
		if c == nil {
			c = l.courseOf(threads)
			if l.kernel.Dims > 1 && ir.Contains(l.kernel.Body, mergesBlocks) {
				c.steps, runs = map[*ir.Var]ir.Expr{l.kernel.Thread[1]: ir.NewInt(1)}, l.rows
			}
		}
		if step := c.stepOf(reads(s)[0]); step != nil && ir.AnyVar(step, c.isPitch) {
			l.leaps[reads(s)[0]] = l.input(ir.Mul(step, ir.NewInt(runs)))
		}
	}
}

func mergesBlocks(s ir.Stmt) bool {
	call, ok := s.(*ir.Op)
	return ok && call.Routine == ir.OfferedBlocks
}

// A course says how the variables change from one run of a thread loop to the next. It is a guess, as a prefetch may be.
type course struct {
	kernel *ir.Kernel
	fixed  varSet              // throughout a launch
	defs   map[*ir.Var]ir.Expr // of the others that have one definition
	steps  map[*ir.Var]ir.Expr // of the counters of the block's loop around the thread loop
}

func (l *loop) courseOf(threads *ir.Threads) *course {
	k := l.kernel
	c := &course{kernel: k, fixed: ir.Assigned(k.Setup...), defs: map[*ir.Var]ir.Expr{}}
	for _, v := range slices.Concat(k.BlockDim[:], k.GridDim[:], []*ir.Var{k.Size}) {
		c.fixed[v] = true
	}
	for _, in := range l.inputs {
		c.defs[in.v] = in.value
	}
	seen := varSet{}
	for s := range ir.All(slices.Concat(k.Body, l.body)...) {
		for _, v := range ir.Written(s) {
			if a, ok := s.(*ir.Assign); ok && a.Dst == v && !seen[v] {
				c.defs[v] = a.Src
			} else if v.Uniform { // a thread's own is in both lists
				delete(c.defs, v)
			}
			seen[v] = true
		}
		if round, ok := s.(*ir.Loop); ok && ir.Contains(round.Body, func(t ir.Stmt) bool { return t == threads }) {
			c.steps = stepsOf(round)
			c.allowForOneRound(round)
		}
	}
	return c
}

// stepsOf returns what each round of a loop adds to its counters.
func stepsOf(round *ir.Loop) map[*ir.Var]ir.Expr {
	steps := map[*ir.Var]ir.Expr{}
	for _, s := range round.Body {
		if a, ok := s.(*ir.Assign); ok && a.Dst == ir.Root(a.Dst) {
			v := ir.Root(a.Dst)
			if sum, ok := ir.Affine(a.Src, func(o *ir.Var) bool { return o == v }); ok && ir.Equal(sum.Coef(v), ir.NewInt(1)) {
				steps[v] = sum.Base
			}
		}
	}
	return steps
}

// allowForOneRound makes the step of a loop over the grid's blocks that to the next block, if the first round is the last.
func (c *course) allowForOneRound(round *ir.Loop) {
	test, ok := round.Cond.(*ir.Binary)
	if !ok || test.Op != token.LSS {
		return
	}
	v, _ := test.X.(*ir.Var)
	if c.steps[v] == nil || !types.Identical(v.T, ir.Int) {
		return
	}
	step, blocks := c.expanded(c.steps[v]), c.kernel.GridDim[0]
	sum, ok := ir.Affine(step, func(o *ir.Var) bool { return o == blocks })
	if ok && len(sum.Terms) == 1 && !ir.AnyVar(c.expanded(test.Y), c.varies) {
		hasMore := ir.Max(ir.Min(ir.Sub(test.Y, step), ir.NewInt(1)), ir.NewInt(0))
		c.steps[v] = ir.Mul(sum.Coef(blocks), ir.Max(ir.Mul(hasMore, blocks), ir.NewInt(1)))
	}
}

func (c *course) varies(v *ir.Var) bool { return !c.fixed[v] }

// stepOf returns how far an index moves, in terms of what is fixed throughout the launch. It may return nil.
func (c *course) stepOf(index ir.Expr) ir.Expr {
	steps := c.steps
	if len(steps) == 0 {
		steps = map[*ir.Var]ir.Expr{c.kernel.BlockIdx[0]: ir.NewInt(1)}
	}
	sum, ok := ir.Affine(c.expanded(index), func(v *ir.Var) bool { return steps[v] != nil })
	if !ok {
		return nil
	}
	var step ir.Expr = ir.NewInt(0)
	for _, t := range sum.Terms {
		step = ir.Add(step, ir.Mul(t.Coef, c.expanded(steps[t.Var])))
	}
	if !ir.Speculable(step) || ir.AnyVar(step, c.varies) {
		return nil
	}
	return step
}

func (c *course) expanded(e ir.Expr) ir.Expr {
	const deepest, largest = 6, 200
	for depth := 0; depth < deepest && ir.Size(e) < largest; depth++ {
		e = ir.Substitute(e, func(v *ir.Var) ir.Expr { return c.defs[v] })
	}
	return e
}

// isPitch reports whether a step that has v in it is likely to go to another row.
func (c *course) isPitch(v *ir.Var) bool {
	return v != c.kernel.Size && !slices.Contains(c.kernel.BlockDim[:], v)
}
