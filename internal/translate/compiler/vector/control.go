package vector

import (
	"fmt"
	"maps"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/uniformity"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// A region is code that only some lanes run: an arm of an If whose condition
// varies, or a Loop or a Block that lanes leave at different times. Whatever
// touches memory or may fail runs only while at least one lane is active.
type region struct {
	label  *ir.Label
	mask   *ir.Var // the active lanes
	end    *join   // where to go once there are none
	random bool    // the mask depends on data
	alone  bool    // no lane but the first can be active
}

// mask returns the active lanes, or nil if all are.
func (e *emitter) mask() Vec {
	if len(e.regions) == 0 {
		return nil
	}
	return e.env[e.regions[len(e.regions)-1].mask].vec
}

// active returns those of the active lanes for which cond holds.
func (e *emitter) active(cond Vec) Vec {
	if m := e.mask(); m != nil {
		return e.and(m, cond)
	}
	return cond
}

func (e *emitter) enter(label *ir.Label, cond ir.Expr, mask Vec, end *join) *ir.Var {
	v := &ir.Var{T: ir.Bool}
	e.shapes.Set(v, uniformity.Varying)
	e.env[v] = value{vec: mask}
	e.regions = append(e.regions, region{label, v, end, e.isRandom() || mentions(cond, e.loaded), e.isAlone()})
	return v
}

func (e *emitter) isRandom() bool { return len(e.regions) > 0 && e.regions[len(e.regions)-1].random }

func (e *emitter) isAlone() bool { return len(e.regions) > 0 && e.regions[len(e.regions)-1].alone }

func (e *emitter) leave() { e.regions = e.regions[:len(e.regions)-1] }

func (e *emitter) list(list []ir.Stmt) {
	for i, s := range list {
		if e.gone {
			return
		}
		before := e.mask()
		e.stmt(s)
		// After the last statement, whatever holds the list looks at the mask.
		if !e.gone && i+1 < len(list) && !slices.Equal(before, e.mask()) {
			e.jumpIfNone(e.mask(), e.regions[len(e.regions)-1].end)
		}
	}
}

func (e *emitter) stmt(s ir.Stmt) {
	defer blame(s)
	if q := e.quads[s]; q != nil {
		if s == q[0] {
			e.quad(q)
		}
		return
	}
	if e.isForOneGroup(s) {
		e.inFirstGroup(s)
		return
	}
	switch s := s.(type) {
	case *ir.Assign:
		switch v := s.Dst.(*ir.Var); {
		case e.isLinear(v):
			e.env[v] = value{linear: e.scalar(s.Src)}
		case e.isWide(v):
			e.set(s, e.wide(s.Src))
		default:
			e.set(s, e.low(s.Src))
		}
	case *ir.Load:
		e.load(s)
	case *ir.Store:
		e.store(s)
	case *ir.Update:
		e.update(s)
	case *ir.Guard:
		for _, cond := range ir.Conjuncts(s.Cond) {
			e.guard(cond)
		}
		e.gone = ir.Leaves([]ir.Stmt{s})
	case *ir.If:
		switch {
		case e.taken[s]:
			e.list(s.Then)
		case e.varies(s.Cond):
			e.maskedIf(s)
		default:
			e.uniformIf(s)
		}
	case *ir.Loop, *ir.Block:
		e.labelled(s)
	case *ir.Break:
		e.breakTo(s.Label)
	case *ir.Op:
		e.fence(s)
	case *ir.Wait:
		e.warpCall(s)
	default:
		panic(fmt.Sprintf("flatten left a %T", s))
	}
}

// set gives the variable that s assigns its value.
func (e *emitter) set(s ir.Stmt, to Vec) {
	v := ir.Written(s)[0]
	if old, ok := e.env[v]; ok && e.shapes.Blends(s) && e.mask() != nil {
		to = e.Blend(int64(4*len(to)/e.groups), e.mask(), to, old.vec)
	}
	e.env[v] = value{vec: to}
}

// guard gives up unless a condition holds in all active lanes.
func (e *emitter) guard(cond ir.Expr) {
	if !e.varies(cond) {
		e.branch(cond, false, e.giveUp)
		return
	}
	eachLane := func() Vec {
		if mask := e.mask(); mask != nil {
			e.IfAny(e.andNot(mask, e.low(cond)), e.giveUp)
		} else {
			e.unlessAll(reduce(e.low(cond), e.and), 0, e.giveUp)
		}
		return nil
	}
	w, isRange := cond.(*ir.Within)
	if !isRange || !e.isLinear(w.I) || !e.isUniform(w.N) {
		eachLane()
		return
	}
	// If an index has a stride, and the first lane and the last are within a length, then so are all.
	ends := func(outside regalloc.Label) {
		first, n := e.scalar(w.I), e.register(e.scalar(w.N))
		last := first.at(e.stride(w.I) * (e.width() - 1))
		e.jumpIf(outside, isa.IfGreaterEqualUnsigned, 0, e.register(first), n)
		e.jumpIf(outside, isa.IfGreaterEqualUnsigned, 0, e.register(last), n)
	}
	if e.mask() == nil {
		ends(e.giveUp)
	} else { // a lane that is outside may not be active
		e.Either(ends, func() Vec { return nil }, eachLane)
	}
}

func (e *emitter) uniformIf(s *ir.If) {
	end, otherwise, before := e.newJoin(e.live.After[s], s), e.f.NewLabel(), maps.Clone(e.env)
	e.branch(s.Cond, false, otherwise)
	e.scoped(s.Then, end)
	e.f.Mark(otherwise)
	e.env = before
	e.gone = false
	e.scoped(s.Else, end)
	e.land(end)
}

// scoped writes a list that ends with a jump.
func (e *emitter) scoped(list []ir.Stmt, end *join) {
	e.f.Open()
	e.list(list)
	e.jump(end)
	e.f.Close()
}

func (e *emitter) maskedIf(s *ir.If) {
	cond := e.low(s.Cond)
	masks := []Vec{e.active(cond), e.active(e.not(cond))}
	for i, arm := range [][]ir.Stmt{s.Then, s.Else} {
		if len(arm) == 0 {
			continue
		}
		end := e.newJoin(e.live.After[s], arm...)
		byLane := i == 0 && e.lockstep
		firstEnters := byLane && e.mask() == nil && ir.IsTrue(e.inLane(s.Cond, 0))
		if !firstEnters && !e.isCheap(arm) {
			e.jumpIfNone(masks[i], end)
		}
		e.enter(nil, s.Cond, masks[i], end)
		if byLane && e.mayEnter(s) == laneZero {
			e.regions[len(e.regions)-1].alone = true
		}
		e.scoped(arm, end)
		e.leave()
		e.land(end)
	}
}

// maxCheap is the most work that is done for no lane, to save a branch.
const maxCheap = 24

// isCheap reports whether a list is short, and harmless when no lane is active.
func (l *loop) isCheap(list []ir.Stmt) bool {
	return l.work(list) <= maxCheap && !ir.Contains(list, func(s ir.Stmt) bool {
		switch s.(type) {
		case *ir.Assign, *ir.If, *ir.Break:
			return false
		}
		return true
	})
}

func (e *emitter) labelled(s ir.Stmt) {
	label := ir.LabelOf(s)
	end := e.newJoin(e.live.After[s], s)
	e.exits[label] = end
	var mask []*ir.Var
	if e.shapes.Masked(label) {
		mask = append(mask, e.enter(label, ir.NewBool(true), e.active(e.allLanes(4)), end))
		defer e.leave()
	}
	if loop, ok := s.(*ir.Loop); ok {
		e.repeated(loop, end, mask...)
	} else {
		e.scoped(s.(*ir.Block).Body, end)
	}
	e.land(end)
}

// repeated writes a loop. If it is a region, mask is that region's.
func (e *emitter) repeated(loop *ir.Loop, end *join, mask ...*ir.Var) {
	head := e.newJoin(e.live.AtHead[loop], loop)
	e.include(head, mask...)
	e.carry(head)
	e.f.OpenLoop()
	e.land(head)
	if mayRunLong(loop) {
		e.pause()
	}
	if e.varies(loop.Cond) {
		e.env[mask[0]] = value{vec: e.active(e.low(loop.Cond))}
		e.jumpIfNone(e.mask(), end)
	} else if !ir.IsTrue(loop.Cond) {
		e.carry(end)
		e.branch(loop.Cond, false, end.label)
	}
	before := e.mask()
	e.list(loop.Body)
	if !e.gone && !slices.Equal(before, e.mask()) {
		e.jumpIfNone(e.mask(), end)
	}
	e.jump(head)
	e.f.Close()
}

// breakTo takes the active lanes out of each region up to the label's.
func (e *emitter) breakTo(label *ir.Label) {
	if !e.shapes.Masked(label) {
		e.jump(e.exits[label])
		return
	}
	leaving, last := e.mask(), len(e.regions)-1
	for _, r := range e.regions[e.regionOf(label):last] {
		e.env[r.mask] = value{vec: e.andNot(e.env[r.mask].vec, leaving)}
	}
	e.jump(e.regions[last].end)
}

// regionOf returns the place among the regions of the one that has a label, or -1.
func (e *emitter) regionOf(label *ir.Label) int {
	return slices.IndexFunc(e.regions, func(r region) bool { return r.label == label })
}

func (e *emitter) jumpIfNone(mask Vec, to *join) {
	e.carry(to)
	e.jumpIf(to.label, isa.IfNone, 0, reduce(mask, e.or))
}
