package vector

import (
	"math"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// A reduction by shuffles mostly ends with "if lane == 0". Going back from there, each shuffle matters to twice as
// many lanes as the next. It may give the others anything, and so needs fewer moves.

// A laneSet has a bit for each lane of a warp.
type laneSet uint32

const (
	laneZero  laneSet = 1
	wholeWarp laneSet = math.MaxUint32
)

func (s laneSet) has(lane int) bool { return s>>lane&1 != 0 }

// mayEnter returns the lanes of a warp that their number alone does not keep out of a branch.
func (l *loop) mayEnter(branch *ir.If) (lanes laneSet) {
	for lane := range core.WarpSize {
		if !ir.IsTrue(ir.Not(l.inLane(branch.Cond, lane))) {
			lanes |= 1 << lane
		}
	}
	return lanes
}

// mustEnter returns the lanes of a warp that their number alone sends into a branch.
func (l *loop) mustEnter(branch *ir.If) laneSet {
	return ^l.mayEnter(&ir.If{Cond: ir.Not(branch.Cond)})
}

// inLane returns what e is in one lane.
func (l *loop) inLane(e ir.Expr, lane int) ir.Expr {
	return ir.Substitute(e, func(v *ir.Var) ir.Expr { return map[*ir.Var]ir.Expr{l.laneVar: ir.NewInt(int64(lane))}[v] })
}

// findIgnored notes the lanes that never use what a shuffle gives them, and the ifs that all lanes which matter take,
// in a list and in those inside it.
// after has the variables that are live at its end.
func (l *loop) findIgnored(list []ir.Stmt, after varSet) {
	wanted := map[*ir.Var]laneSet{}
	wantAll := func(vars varSet) {
		for v := range vars {
			wanted[v] = wholeWarp
		}
	}
	wantAll(after)
	for _, s := range slices.Backward(list) {
		readers := wholeWarp
		switch s := s.(type) {
		case *ir.Assign:
			if v := s.Dst.(*ir.Var); !l.shapes.UnderMask(s) {
				readers = wanted[v]
				delete(wanted, v)
			}
		case *ir.Wait:
			if s.Device.Info().Class == op.Shuffle && hasPattern(s) {
				if isBroadcast(s) { // its result is uniform, and so is read from any lane
					wanted[s.Dst] = wholeWarp
				}
				l.ignored[s] = ^wanted[s.Dst]
				readers = sourcesOf(s, wanted[s.Dst])
				delete(wanted, s.Dst)
			}
		case *ir.If:
			l.findIgnored(s.Then, l.live.After[s])
			l.findIgnored(s.Else, l.live.After[s])
			if len(s.Else) == 0 && !ir.Has[*ir.Wait](s) {
				readers = l.mayEnter(s)
			}
			if onlyComputes(s) && !l.shapes.UnderMask(s) { // each lane works out its own values
				var users laneSet
				for v := range ir.Assigned(s) {
					users |= wanted[v]
				}
				readers &= users
				l.taken[s] = users&^l.mustEnter(s) == 0
			}
		case *ir.Block:
			l.findIgnored(s.Body, l.live.After[s])
		case *ir.Loop:
			l.findIgnored(s.Body, l.live.AtHead[s])
		}
		if ir.BreaksOut(s) { // where it leads, anything may be read
			for t := range ir.All(l.body...) {
				ir.ReadVars(t, func(v *ir.Var) { wanted[v] = wholeWarp })
			}
		}
		for t := range ir.All(s) {
			ir.ReadVars(t, func(v *ir.Var) { wanted[v] |= readers })
		}
	}
}

// sourcesOf returns the lanes whose values a flattened shuffle gives to some lanes.
func sourcesOf(w *ir.Wait, lanes laneSet) (sources laneSet) {
	for lane := range core.WarpSize {
		if lanes.has(lane) {
			sources |= 1 << sourceOf(w, lane)
		}
	}
	return sources
}

func sourceOf(w *ir.Wait, lane int) int {
	arg, _ := ir.IntValue(w.Lane)
	width, _ := ir.IntValue(w.Width)
	return core.SourceLane(w.Device, lane, int(arg&(core.WarpSize-1)), int(width))
}
