package algo

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/sharedmem"
)

// BlockShuffleUp is cub::BlockShuffle::Up: the v of the rank below, or first in
// rank 0. Compare the result with v for cub::BlockDiscontinuity, or subtract it
// for cub::BlockAdjacentDifference.
func BlockShuffleUp[T any](t *grid.Thread, v, first T) T { return neighbour(t, v, first, -1) }

// BlockShuffleDown is cub::BlockShuffle::Down: the v of the rank above, or last in the last rank.
func BlockShuffleDown[T any](t *grid.Thread, v, last T) T { return neighbour(t, v, last, 1) }

// neighbour returns the v of the rank that is step away, which is 1 or -1. Values
// pass between warps through shared memory.
func neighbour[T any](t *grid.Thread, v, outside T, step int) T {
	edges, w, rank := sharedmem.PerType[T](t, "algo slots", maxSlots), thisWarp(t), t.Rank()
	if uint(t.Lane()-step) >= warp.Size {
		edges.Store(t, rank/warp.Size, v)
	}
	v = coop.Shuffle(w, v, w.Rank()+step)
	t.SyncThreads()
	if uint(rank+step) >= uint(coop.ThisBlock(t).Size()) {
		v = outside
	} else if uint(t.Lane()+step) >= warp.Size {
		v = edges.Load(t, rank/warp.Size+step)
	}
	t.SyncThreads()
	return v
}

// BlockHistogram is cub::BlockHistogram::Histogram: each counts[b] becomes the
// number of threads whose bin is b. A bin that is no index of counts is ignored.
// counts usually lies in shared memory. It begins and ends with a barrier.
func BlockHistogram[C Counter](t *grid.Thread, bin int, counts grid.Buffer[C]) {
	t.SyncThreads()
	for i := t.Rank(); i < counts.Len(); i += coop.ThisBlock(t).Size() {
		counts.Store(t, i, 0)
	}
	t.SyncThreads()
	if uint(bin) < uint(counts.Len()) {
		atomics.Add(t, counts, bin, 1)
	}
	t.SyncThreads()
}
