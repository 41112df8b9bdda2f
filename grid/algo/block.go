package algo

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/warp"
)

// BlockReduce is cub::BlockReduce::Reduce: the combination of all the threads'
// values. Like every block call, it is a barrier.
func BlockReduce[T any](t *grid.Thread, v T, op func(a, b T) T) T {
	_, total := scanSlots(t, newRake[T](t), v, op)
	return total
}

// BlockSum is cub::BlockReduce::Sum.
func BlockSum[T coop.Number](t *grid.Thread, v T) T { return BlockReduce(t, v, coop.Plus[T]) }

// BlockInclusiveScan is cub::BlockScan::InclusiveScan. prefix combines the values
// of ranks 0 up to the caller's, and total those of the whole block.
func BlockInclusiveScan[T any](t *grid.Thread, v T, op func(a, b T) T) (prefix, total T) {
	r := newRake[T](t)
	prefix, total = scanSlots(t, r, v, op)
	if slot := t.Rank() >> slotShift(t); slot > 0 {
		prefix = op(r.through(t, slot-1, op), prefix)
	}
	t.SyncThreads()
	return prefix, total
}

// BlockInclusiveSum is cub::BlockScan::InclusiveSum.
func BlockInclusiveSum[T coop.Number](t *grid.Thread, v T) (prefix, total T) {
	return BlockInclusiveScan(t, v, coop.Plus[T])
}

// BlockExclusiveScan is cub::BlockScan::ExclusiveScan. prefix combines initial and
// the values of the ranks below the caller's. total combines all the values, without initial.
func BlockExclusiveScan[T any](t *grid.Thread, v, initial T, op func(a, b T) T) (prefix, total T) {
	r, shift := newRake[T](t), slotShift(t)
	v, total = scanSlots(t, r, v, op)
	prefix = initial
	if slot := t.Rank() >> shift; slot > 0 {
		prefix = op(prefix, r.through(t, slot-1, op))
	}
	if shift > 0 {
		if below := warp.ShuffleUp(t, warp.Full, v, 1); t.Rank()&(1<<shift-1) > 0 {
			prefix = op(prefix, below)
		}
	}
	t.SyncThreads()
	return prefix, total
}

// BlockExclusiveSum is cub::BlockScan::ExclusiveSum.
func BlockExclusiveSum[T coop.Number](t *grid.Thread, v T) (prefix, total T) {
	return BlockExclusiveScan(t, v, 0, coop.Plus[T])
}

// slotShift says how many neighbours share a slot of the rake: 1, 2 or 4, as a shift count.
func slotShift(t *grid.Thread) uint { return uint(min((coop.ThisBlock(t).Size()-1)/maxSlots, 2)) }

// scanSlots scans the block's values in r. It returns the inclusive scan within the caller's slot, and the total.
func scanSlots[T any](t *grid.Thread, r rake[T], v T, op func(a, b T) T) (inSlot, total T) {
	rank, last, shift := t.Rank(), coop.ThisBlock(t).Size()-1, slotShift(t)
	sharing := 1 << shift
	for d := 1; d < sharing; d *= 2 {
		if below := warp.ShuffleUp(t, warp.Full, v, d); rank&(sharing-1) >= d {
			v = op(below, v)
		}
	}
	if rank == min(rank|(sharing-1), last) {
		r.slots.Store(t, rank>>shift, v)
	}
	return v, r.scan(t, last>>shift+1, op)
}
