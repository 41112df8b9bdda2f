package vector

import (
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// With mask registers a mask costs next to nothing, so the columns that whole chunks leave are a last group, in which
// the lanes past the end are never active. The analyses need not know: no lane joins later, so none needs a blend.

// hasTail reports whether the function takes all the columns. The code for single rows takes what pairs leave,
// and a kernel that works in warps or tiles has blocks that hold whole ones.
func (l *loop) hasTail() bool { return l.target.hasCheapMasks() && !l.startsAligned && l.rows == 1 }

// tail writes the loops over the columns from lo up to hi, a group at a time.
func (e *emitter) tail(lo, hi [3]regalloc.Reg) {
	done := e.f.NewLabel()
	e.jumpIf(done, isa.IfGreaterEqual, 0, lo[0], hi[0])
	e.inTail = true
	e.f.Open()
	e.nest(e.kernel.Dims-1, lo, hi)
	e.f.Close()
	e.f.Mark(done)
	e.setResult(hi[0])
}

// bodyUpTo writes the body for the lanes from a column on that are before the end.
func (e *emitter) bodyUpTo(column, end regalloc.Reg) {
	left := e.spreadOut(of(end).minus(of(column)), 0, 4)
	after := e.newJoin(nil)
	e.enter(nil, ir.NewBool(true), e.Op(isa.Greater, 4, left, e.spreadOut(linear{}, 1, 4)), after)
	e.scoped(e.body, after)
	e.leave()
	e.land(after)
}

// lightWork is the most work of a body for which the scalar loop runs a few threads sooner than a call of assembly would.
const lightWork = 12

// fewest returns the fewest columns for which the function is called.
func (l *loop) fewest() int {
	switch {
	case !l.hasTail():
		return l.target.Lanes()
	case l.kernel.Dims == 1 && weigh(l.body, l.ownWork) <= lightWork:
		return l.target.Lanes()/2 + 1
	}
	return 3
}
