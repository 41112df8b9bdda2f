package vector

import (
	"go/token"
	"math"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/uniformity"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// In a loop in lockstep, a chunk is one warp, and all its lanes reach each warp call. So a call is a move between
// lanes. Lanes never wait: each statement is done for all of them before the next.

// takeWholeWarps makes Go check that each chunk is a warp.
func (l *loop) takeWholeWarps() {
	l.startsAligned = true
	if l.kernel.Dims > 1 {
		l.aligned = append(l.aligned, l.kernel.BlockDim[0])
	}
}

// narrowest returns the fewest threads that a chunk may have.
func (l *loop) narrowest() int64 {
	if l.lockstep {
		return core.WarpSize
	}
	return int64(l.target.Lanes())
}

// compileWarps returns the finished function for a loop in lockstep.
func (l *loop) compileWarps(prefix string) *emitter {
	groups := core.WarpSize / l.target.Lanes()
	if groups > l.mostGroups {
		decline("%s cannot run a whole warp at once here", l.target.Name)
	}
	return l.emit(prefix, []int{groups})
}

// warpCall flattens a call, to the Waits that the emitter knows: a Sync, a Ballot, a reduction, and a shuffle of one
// number.
func (f *flattener) warpCall(w *ir.Wait) {
	switch w.Device.Info().Class {
	case op.LaneSync:
		f.emit(w)
	case op.Reduction:
		f.assign(w.Dst, []ir.Expr{f.wait(w, w.Device, f.scalar(w.Value))})
	case op.Vote:
		f.vote(w)
	case op.Shuffle:
		values := f.values(w.Value)
		for i, value := range values {
			values[i] = f.shuffle(w, value)
		}
		f.assign(w.Dst, values)
	default:
		panic(op.Unhandled(w.Device))
	}
}

// wait emits a call like w, and returns its result.
func (f *flattener) wait(w *ir.Wait, id op.ID, value ir.Expr) *ir.Var {
	call := *w
	call.Device, call.Value, call.Dst = id, value, &ir.Var{T: value.Type()}
	f.emit(&call)
	return call.Dst
}

func (f *flattener) vote(w *ir.Wait) {
	word := func(n int64) ir.Expr { return ir.NewConvert(ir.NewInt(n), ir.Word) }
	votes := f.wait(w, op.WarpBallot, f.scalar(w.Value))
	none, all := ir.NewBinary(token.EQL, votes, word(0)), ir.NewBinary(token.EQL, votes, word(math.MaxUint32))
	var holds ir.Expr
	switch w.Device {
	case op.WarpBallot:
		f.assign(w.Dst, []ir.Expr{votes})
		return
	case op.WarpAny:
		holds = ir.Not(none)
	case op.WarpAll:
		holds = all
	case op.WarpUni:
		holds = ir.Or(none, all)
	default:
		panic(op.Unhandled(w.Device))
	}
	result := f.temp(word(0))
	f.emit(&ir.If{Cond: holds, Then: []ir.Stmt{&ir.Assign{Dst: result, Src: word(1)}}})
	f.assign(w.Dst, []ir.Expr{result})
}

// shuffle returns what the lanes get for one number.
func (f *flattener) shuffle(w *ir.Wait, value ir.Expr) ir.Expr {
	_, constLane := ir.IntValue(w.Lane)
	_, constWidth := ir.IntValue(w.Width)
	canMove := f.target.has(isa.Permute, 0) && !isBool(value.Type())
	if constLane && constWidth && canMove {
		return f.wait(w, w.Device, value)
	}

	// One lane that all read is best loaded from the frame, since the value is then uniform.
	source := f.sourceLane(w)
	varies := w.Device != op.WarpShuffle || ir.AnyVar(source, func(v *ir.Var) bool { return v == f.laneVar })
	if few := core.WarpSize*4 <= mostTables*f.target.vectorBytes(); canMove && few && varies && laneSize(value.Type()) == 4 {
		gather := *w
		gather.Lane, gather.Width = f.temp(source), ir.NewInt(core.WarpSize)
		return f.wait(&gather, op.WarpShuffle, value)
	}
	stage, got := f.laneCells(value.Type()), &ir.Var{T: value.Type()}
	f.emit(&ir.Store{Mem: stage, Index: f.laneVar, Value: value})
	f.emit(&ir.Wait{Device: op.WarpSync, Mask: w.Mask})
	f.emit(&ir.Load{Dst: got, Mem: stage, Index: source})
	return got
}

// mostTables is the most registers of a warp in which it pays to look up each lane's source.
const mostTables = 4

// hasPattern reports whether a flattened shuffle's sources are constants. If not, its Lane holds each lane's source.
func hasPattern(w *ir.Wait) bool {
	_, isConst := ir.IntValue(w.Lane)
	return isConst
}

// isBroadcast reports whether a flattened shuffle gives all lanes one value.
func isBroadcast(w *ir.Wait) bool {
	return hasPattern(w) && w.Device == op.WarpShuffle && ir.Equal(w.Width, ir.NewInt(core.WarpSize))
}

// sourceLane is core.SourceLane as code.
func (f *flattener) sourceLane(w *ir.Wait) ir.Expr {
	and := func(x, y ir.Expr) ir.Expr { return ir.NewBinary(token.AND, x, y) }
	lane, arg := f.laneVar, and(f.scalar(w.Lane), ir.NewInt(core.WarpSize-1))
	inSegment := and(ir.Sub(f.scalar(w.Width), ir.NewInt(1)), ir.NewInt(core.WarpSize-1))
	var first ir.Expr = ir.NewInt(0)
	if !ir.Equal(w.Width, ir.NewInt(core.WarpSize)) {
		first = ir.NewBinary(token.AND_NOT, lane, inSegment)
	}
	last := ir.Add(first, inSegment)

	var source, outside ir.Expr
	switch w.Device {
	case op.WarpShuffle:
		return ir.Add(first, and(arg, inSegment))
	case op.WarpShuffleUp:
		source = ir.Sub(lane, arg)
		outside = ir.Less(source, first)
	case op.WarpShuffleDown:
		source = ir.Add(lane, arg)
		outside = ir.Less(last, source)
	case op.WarpShuffleXor:
		source = ir.NewBinary(token.XOR, lane, arg)
		outside = ir.Less(last, source)
	default:
		panic(op.Unhandled(w.Device))
	}
	chosen := f.temp(source)
	f.emit(&ir.If{Cond: outside, Then: []ir.Stmt{&ir.Assign{Dst: chosen, Src: lane}}})
	return chosen
}

// shapeOfCall gives the shape of a flattened call's result.
func shapeOfCall(_ *uniformity.Analysis, s ir.Stmt) (uniformity.Shape, bool) {
	w, isCall := s.(*ir.Wait)
	return uniformity.Shape{Varies: isCall && w.Lane != nil && !isBroadcast(w)}, isCall
}

// reductions has the operation on lanes of each reduction. Lowering has made all of them unsigned.
var reductions = map[op.ID]func(e *emitter, x, y Vec) Vec{
	op.WarpReduceAdd: func(e *emitter, x, y Vec) Vec { return e.Op(isa.Add, 4, x, y) },
	op.WarpReduceMin: func(e *emitter, x, y Vec) Vec { return e.Op(isa.Min32Unsigned, 0, x, y) },
	op.WarpReduceMax: func(e *emitter, x, y Vec) Vec { return e.Op(isa.Max32Unsigned, 0, x, y) },
	op.WarpReduceAnd: func(e *emitter, x, y Vec) Vec { return e.Op(isa.And, 0, x, y) },
	op.WarpReduceOr:  func(e *emitter, x, y Vec) Vec { return e.Op(isa.Or, 0, x, y) },
	op.WarpReduceXor: func(e *emitter, x, y Vec) Vec { return e.Op(isa.Xor, 0, x, y) },
}

// warpCall writes a flattened call.
func (e *emitter) warpCall(w *ir.Wait) {
	switch w.Device.Info().Class {
	case op.LaneSync:
	case op.Vote:
		var votes linear
		for g, mask := range e.low(ir.NewBinary(token.NEQ, w.Value, ir.Zero(ir.Word))) {
			votes = votes.plus(of(e.pure(isa.MaskBits, 0, mask)).times(1 << (g * e.lanes)))
		}
		e.env[w.Dst] = value{linear: of(e.register(votes))}
	case op.Reduction:
		combine := func(x, y Vec) Vec { return reductions[w.Device](e, x, y) }
		e.env[w.Dst] = value{linear: e.firstLane(e.acrossLanes(e.low(w.Value), 4, combine), ir.Word)}
	case op.Shuffle:
		if !hasPattern(w) {
			e.set(w, e.lookedUp(e.natural(w.Value), e.low(w.Lane)))
			return
		}
		words := int(laneSize(w.Dst.T) / 4)
		got := e.rearranged(e.natural(w.Value), func(word int) (int, bool) {
			return sourceOf(w, word/words)*words + word%words, !e.ignored[w].has(word / words)
		})
		switch {
		case !e.isLinear(w.Dst):
			e.set(w, got)
		case words == 2:
			e.env[w.Dst] = value{linear: of(e.pure(isa.First, 8, got[0]))}
		default:
			e.env[w.Dst] = value{e.firstLane(got[0], w.Dst.T), got}
		}
	default:
		panic(op.Unhandled(w.Device))
	}
}

// acrossLanes combines all the lanes, of size bytes, into each lane of one register.
func (b *Builder) acrossLanes(v Vec, size int64, combine func(x, y Vec) Vec) regalloc.Reg {
	all := Vec{reduce(v, combine)}
	for block := b.target.vectorBytes() / 2; block >= size; block /= 2 {
		all = combine(all, b.Op(isa.Swap, block, all))
	}
	return all[0]
}

// lookedUp returns the vec whose every lane of 4 bytes is the lane of v that sources names.
func (e *emitter) lookedUp(v, sources Vec) (out Vec) {
	var among func(tables, source Vec) Vec
	among = func(tables, source Vec) Vec {
		half := len(tables) / 2
		switch {
		case half == 0:
			return e.Op(isa.Permute, 0, tables, source)
		case half == 1 && e.target.has(isa.PermuteTwo, 0):
			return e.Op(isa.PermuteTwo, 0, tables[:1], source, tables[1:])
		}
		bit := e.Op(isa.And, 0, source, e.Splat(4, int64(half*e.lanes))[:1])
		return e.Blend(4, e.Op(isa.Greater, 4, bit, e.Splat(4, 0)[:1]), among(tables[half:], source), among(tables[:half], source))
	}
	for _, source := range sources {
		out = append(out, among(v, Vec{source})...)
	}
	return out
}

// rearranged returns the vec whose every word of 4 bytes is the word of v that source names, if it matters.
func (e *emitter) rearranged(v Vec, source func(word int) (from int, matters bool)) (out Vec) {
	for to := range v {
		// The words that do not matter move as one that does, which may make the whole a swap within one register.
		flip := 0
		for word := to * e.lanes; word < (to+1)*e.lanes; word++ {
			if from, matters := source(word); matters {
				flip = from ^ word
			}
		}
		registers, places := make([]int, e.lanes), make([]int, e.lanes)
		for i := range e.lanes {
			word, matters := source(to*e.lanes + i)
			if !matters {
				word = (to*e.lanes + i) ^ flip
			}
			registers[i], places[i] = word/e.lanes, word%e.lanes
		}
		sources := slices.Compact(slices.Sorted(slices.Values(registers)))
		if len(sources) > 1 && e.target.has(isa.PermuteTwo, 0) {
			out = append(out, e.collect(func(i int) (regalloc.Reg, int) { return v[registers[i]], places[i] }))
			continue
		}
		var result Vec
		for _, from := range sources {
			moved := e.permuted(v[from], places)
			if result != nil {
				wanted := e.Constants(4, func(i int64) int64 { return -int64(core.Truth(registers[int(i)%e.lanes] == from)) })
				moved = e.Blend(4, e.toMask(4, wanted[:1]), moved, result)
			}
			result = moved
		}
		out = append(out, result...)
	}
	return out
}

// permuted returns a register whose lane i is the lane of r that places[i] names.
func (e *emitter) permuted(r regalloc.Reg, places []int) Vec {
	distance, isSwap := places[0], true
	for i, place := range places {
		isSwap = isSwap && place == i^distance
	}
	switch {
	case isSwap && distance == 0:
		return Vec{r}
	case isSwap && distance&(distance-1) == 0:
		return e.Op(isa.Swap, int64(4*distance), Vec{r})
	}
	return e.Op(isa.Permute, 0, Vec{r}, e.Constants(4, func(i int64) int64 { return int64(places[int(i)%e.lanes]) }))
}
