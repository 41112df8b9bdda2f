package genv1

import (
	"math/bits"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// An Op is something that a thread waits for, or an atomic.
type Op uint8

// The warp calls, the barriers, and Yield, which lets other threads run.
const (
	Sync        = Op(op.WarpSync)
	ActiveMask  = Op(op.WarpActiveMask)
	Shuffle     = Op(op.WarpShuffle)
	ShuffleUp   = Op(op.WarpShuffleUp)
	ShuffleDown = Op(op.WarpShuffleDown)
	ShuffleXor  = Op(op.WarpShuffleXor)
	Ballot      = Op(op.WarpBallot)
	Any         = Op(op.WarpAny)
	All         = Op(op.WarpAll)
	Uni         = Op(op.WarpUni)
	MatchAny    = Op(op.WarpMatchAny)
	MatchAll    = Op(op.WarpMatchAll)
	ReduceAdd   = Op(op.WarpReduceAdd)
	ReduceMin   = Op(op.WarpReduceMin)
	ReduceMax   = Op(op.WarpReduceMax)
	ReduceAnd   = Op(op.WarpReduceAnd)
	ReduceOr    = Op(op.WarpReduceOr)
	ReduceXor   = Op(op.WarpReduceXor)

	MultiplyAdd           = Op(op.MMA)
	MultiplyAddSaturating = Op(op.MMASaturating)
	LoadMatrix            = Op(op.LoadMatrix)
	StoreMatrix           = Op(op.StoreMatrix)
	MoveMatrix            = Op(op.MoveMatrix)
	MMA                   = Op(op.WMMA)
	Load                  = Op(op.WMMALoad)
	Store                 = Op(op.WMMAStore)

	SyncThreads          = Op(op.SyncThreads)
	SyncThreadsCount     = Op(op.SyncThreadsCount)
	SyncThreadsAnd       = Op(op.SyncThreadsAnd)
	SyncThreadsOr        = Op(op.SyncThreadsOr)
	SyncGrid             = Op(op.SyncGrid)
	SyncCluster          = Op(op.SyncCluster)
	ArriveCluster        = Op(op.ArriveCluster)
	ArriveClusterRelaxed = Op(op.ArriveClusterRelaxed)
	WaitCluster          = Op(op.WaitCluster)
	Yield                = Op(op.Count)
)

func (o Op) meets() op.Group {
	if o == Yield {
		return op.Alone
	}
	return op.ID(o).Info().Meets
}

// class is for any operation but Yield.
func (o Op) class() op.Class { return op.ID(o).Info().Class }

const (
	lastLane = core.WarpSize - 1
	fullWarp = ^uint32(0)
)

// An Operand is an argument of a call that all the running threads make.
type Operand[T any] struct {
	each Mem[T]
	same T
}

// Same is an operand on which the threads agree.
func Same[T any](v T) Operand[T] { return Operand[T]{same: v} }

// Each is an operand that has a value for each thread.
func Each[T any](values Mem[T]) Operand[T] { return Operand[T]{each: values} }

func (o *Operand[T]) at(rank int) T {
	if o.each != nil {
		return o.each[rank]
	}
	return o.same
}

// groups calls f with each set of running lanes that share a mask, and the rank at which their warp starts.
func (b *Block) groups(mask Operand[uint32], f func(start int, lanes uint32)) {
	for start := b.first &^ lastLane; start < b.end; start += core.WarpSize {
		for rest := b.lanes(start); rest != 0; {
			lanes := rest & mask.at(start+bits.TrailingZeros32(rest))
			f(start, lanes)
			rest &^= lanes
		}
	}
}

// settled returns o as one value, if the threads from first up to end all have the same.
func settled[T comparable](o Operand[T], first, end int) Operand[T] {
	if o.each == nil {
		return o
	}
	for _, v := range o.each[first:end] {
		if v != o.each[first] {
			return o
		}
	}
	return Same(o.each[first])
}

// Exchange is a shuffle by all the running threads.
func Exchange[T any](b *Block, id Op, out, in Mem[T], mask Operand[uint32], arg, width Operand[int]) {
	first, end := b.first, b.end
	mask, arg, width = settled(mask, first, end), settled(arg, first, end), settled(width, first, end)
	whole := !b.anyExited && end%core.WarpSize == 0 && width.each == nil
	switch {
	case whole && arg.each == nil && (id != ShuffleXor || arg.same&lastLane < width.same) && coversSegments(mask, first, end, width.same):
		exchangeWhole(id, out[first:end], in[first:end], arg.same&lastLane, width.same)
	case whole && arg.each != nil && id == Shuffle && coversSegments(mask, first, end, width.same):
		within := width.same - 1
		for rank := first; rank < end; rank++ {
			*out.At(rank) = *in.At(rank&^within | *arg.each.At(rank)&within)
		}
	default:
		var absent T
		for start := first &^ lastLane; start < end; start += core.WarpSize {
			live := b.lanes(start)
			for lane := range core.Lanes(live) {
				rank := start + lane
				if source := core.SourceLane(op.ID(id), lane, arg.at(rank), width.at(rank)); live&mask.at(rank)>>source&1 != 0 {
					out[rank] = in[start+source]
				} else {
					out[rank] = absent
				}
			}
		}
	}
}

// coversSegments reports whether each thread's mask holds the whole of its segment.
func coversSegments(mask Operand[uint32], first, end, width int) bool {
	if mask.each == nil {
		return mask.same == fullWarp
	}
	for start := first; start < end; start += width {
		all := fullWarp
		for _, m := range mask.each[start : start+width] {
			all &= m
		}
		if segment := fullWarp >> (core.WarpSize - width) << (start & lastLane); all&segment != segment {
			return false
		}
	}
	return true
}

// exchangeWhole shuffles whole warps whose lanes all give the same argument, and read only their own segment.
func exchangeWhole[T any](id Op, out, in Mem[T], arg, width int) {
	switch id {
	case Shuffle:
		for start := 0; start < len(in); start += width {
			v, segment := in[start+arg&(width-1)], out[start:start+width]
			for i := range segment {
				segment[i] = v
			}
		}
	case ShuffleDown:
		copy(out, in[arg:])
		keep(out, in, max(width-arg, 0), min(arg, width), width)
	case ShuffleUp:
		copy(out[arg:], in)
		keep(out, in, 0, min(arg, width), width)
	case ShuffleXor:
		for i := range out {
			out[i] = *in.At(i ^ arg)
		}
	default:
		panic(op.Unhandled(op.ID(id)))
	}
}

// keep copies n elements of each segment, from an offset.
func keep[T any](out, in Mem[T], offset, n, width int) {
	const worthCopy = 8
	for start := offset; start+n <= len(in) && n > 0; start += width {
		if n >= worthCopy {
			copy(out[start:start+n], in[start:])
			continue
		}
		for i := start; i < start+n; i++ {
			*out.At(i) = *in.At(i)
		}
	}
}

// Collect is a vote or a reduction by all the running threads.
func Collect(b *Block, id Op, out, in Mem[uint32], mask Operand[uint32]) {
	b.groups(mask, func(start int, lanes uint32) { spread(out[start:], lanes, collect(id, in[start:], lanes)) })
}

// collect combines the words of some lanes of the warp that in starts with.
func collect(id Op, in Mem[uint32], lanes uint32) uint32 {
	var r uint32
	switch class := id.class(); {
	case class == op.Vote && lanes == fullWarp:
		for _, word := range (*[core.WarpSize]uint32)(in) {
			r = r>>1 | word<<lastLane
		}
		return core.Vote(op.ID(id), r, lanes)
	case class == op.Vote:
		for rest := lanes; rest != 0; rest &= rest - 1 {
			lane := bits.TrailingZeros32(rest)
			r |= *in.At(lane) << (lane & lastLane)
		}
		return core.Vote(op.ID(id), r, lanes)
	case id == ReduceAdd && lanes == fullWarp:
		for _, word := range (*[core.WarpSize]uint32)(in) {
			r += word
		}
		return r
	case class == op.Reduction:
		r = *in.At(bits.TrailingZeros32(lanes))
		for rest := lanes & (lanes - 1); rest != 0; rest &= rest - 1 {
			r = core.Reduce(op.ID(id), r, *in.At(bits.TrailingZeros32(rest)))
		}
		return r
	}
	panic(op.Unhandled(op.ID(id)))
}

// spread gives some lanes of the warp that out starts with one result.
func spread(out Mem[uint32], lanes, result uint32) {
	if lanes == fullWarp {
		four := [4]uint32{result, result, result, result}
		for i := 0; i < core.WarpSize; i += len(four) {
			*(*[4]uint32)(out[i:]) = four
		}
		return
	}
	for ; lanes != 0; lanes &= lanes - 1 {
		*out.At(bits.TrailingZeros32(lanes)) = result
	}
}

// Match is warp.MatchAny or warp.MatchAll by all the running threads.
func Match[T any](b *Block, id Op, out Mem[uint32], in Mem[T], mask Operand[uint32]) {
	b.groups(mask, func(start int, lanes uint32) {
		match(id, out[start:], core.BytesOf(in[start:]), core.SizeOf[T](), lanes)
	})
}

// match compares the values, of a size, of some lanes of the warp that out and in start with.
func match(id Op, out Mem[uint32], in []byte, size int, lanes uint32) {
	value := func(lane int) []byte { return in[lane*size:][:size] }
	var heads [core.WarpSize]uint64 // the first bytes of each
	for lane := range core.Lanes(lanes) {
		copy(core.BytesOf(heads[lane:lane+1]), value(lane))
	}
	for rest := lanes; rest != 0; {
		var same uint32
		first := bits.TrailingZeros32(rest) & lastLane
		for _, head := range &heads {
			same = same>>1 | core.Truth(head == heads[first])<<lastLane
		}
		if same &= rest; size > core.SizeOf[uint64]() {
			for lane := range core.Lanes(same) {
				same &^= core.Truth(string(value(lane)) != string(value(first))) << lane
			}
		}
		switch {
		case id == MatchAll && same != lanes:
			spread(out, lanes, 0)
			return
		case id != MatchAll && id != MatchAny:
			panic(op.Unhandled(op.ID(id)))
		}
		spread(out, same, same)
		rest &^= same
	}
}

// Active is warp.ActiveMask by all the running threads.
func (b *Block) Active(out Mem[uint32]) {
	b.groups(Same(fullWarp), func(start int, lanes uint32) { spread(out[start:], lanes, lanes) })
}

// Count adds up the votes of the running threads.
func (b *Block) Count(votes Mem[uint32]) (n int) {
	for rank := b.first; rank < b.end; rank++ {
		if !b.anyExited || b.exited[rank] == 0 {
			n += int(votes[rank])
		}
	}
	return n
}
