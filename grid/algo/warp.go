package algo

import (
	"math/bits"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/warp"
)

func thisWarp(t *grid.Thread) coop.Tile { return coop.TiledPartition(coop.ThisBlock(t), warp.Size) }

// WarpReduce is cub::WarpReduce::Reduce: the combination of all the lanes' values.
func WarpReduce[T any](t *grid.Thread, v T, op func(a, b T) T) T {
	return coop.Reduce(thisWarp(t), v, op)
}

// WarpSum is cub::WarpReduce::Sum.
func WarpSum[T coop.Number](t *grid.Thread, v T) T { return WarpReduce(t, v, coop.Plus[T]) }

// WarpInclusiveScan is cub::WarpScan::InclusiveScan: the combination of the
// values of lanes 0 up to the caller's.
func WarpInclusiveScan[T any](t *grid.Thread, v T, op func(a, b T) T) T {
	return coop.InclusiveScan(thisWarp(t), v, op)
}

// WarpInclusiveSum is cub::WarpScan::InclusiveSum.
func WarpInclusiveSum[T coop.Number](t *grid.Thread, v T) T {
	return WarpInclusiveScan(t, v, coop.Plus[T])
}

// WarpExclusiveScan is cub::WarpScan::ExclusiveScan: the combination of initial
// and the values of the lanes below the caller's.
func WarpExclusiveScan[T any](t *grid.Thread, v, initial T, op func(a, b T) T) T {
	if below := coop.ExclusiveScan(thisWarp(t), v, op); t.Lane() > 0 {
		return op(initial, below)
	}
	return initial
}

// WarpExclusiveSum is cub::WarpScan::ExclusiveSum.
func WarpExclusiveSum[T coop.Number](t *grid.Thread, v T) T {
	return coop.ExclusiveScan(thisWarp(t), v, coop.Plus[T])
}

// WarpSegmentedReduce is cub::WarpReduce::HeadSegmentedReduce. A segment starts at
// lane 0 and at each lane whose head is true. Every lane gets the combination of
// the values from its own to the end of its segment, so a head gets the segment's.
func WarpSegmentedReduce[T any](t *grid.Thread, v T, head bool, op func(a, b T) T) T {
	w := thisWarp(t)
	toEnd := min(bits.TrailingZeros32(w.Ballot(head)>>uint(w.Rank())>>1), w.Size()-1-w.Rank())
	for d := 1; d < warp.Size; d *= 2 {
		if above := coop.ShuffleDown(w, v, d); d <= toEnd {
			v = op(v, above)
		}
	}
	return v
}

// WarpSort is cub::WarpMergeSort::Sort with one key for each lane: lane i gets the
// i-th in the order of less. It is not stable. To sort by key, sort structs.
func WarpSort[T any](t *grid.Thread, v T, less func(a, b T) bool) T {
	w := thisWarp(t)
	for half := 1; half < warp.Size; half *= 2 { // the network of bitonic
		for d, flip := half, 2*half-1; d > 0; d, flip = d/2, d/2 {
			other := coop.ShuffleXor(w, v, flip)
			if lower := w.Rank()&d == 0; lower && less(other, v) || !lower && less(v, other) {
				v = other
			}
		}
	}
	return v
}
