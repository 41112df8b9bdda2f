package algo

import (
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
