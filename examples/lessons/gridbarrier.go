package lessons

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
)

// RotateHomemade has a block for each element. It stores its number in Data, waits for
// all the others, and copies its neighbour's to Out. Arrived starts at 0.
//
//simt:kernel
type RotateHomemade struct{ Data, Out, Arrived grid.Buffer[int32] }

// Run implements [grid.Kernel].
func (k *RotateHomemade) Run(t *grid.Thread) {
	b, n := t.BlockIdx.X, t.GridDim.X
	k.Data.Store(t, b, int32(b))
	fence.Device(t)
	atomics.Add(t, k.Arrived, 0, 1)
	for int(atomics.Load(t, k.Arrived, 0)) < n {
	}
	fence.Device(t)
	k.Out.Store(t, b, k.Data.Load(t, (b+1)%n))
}

// RotateCooperative does the same with any number of blocks, in a cooperative launch.
//
//simt:kernel
type RotateCooperative struct{ Data, Out grid.Buffer[int32] }

// Run implements [grid.Kernel].
func (k *RotateCooperative) Run(t *grid.Thread) {
	n := k.Data.Len()
	for b := t.BlockIdx.X; b < n; b += t.GridDim.X {
		k.Data.Store(t, b, int32(b))
	}
	coop.SyncGrid(t)
	for b := t.BlockIdx.X; b < n; b += t.GridDim.X {
		k.Out.Store(t, b, k.Data.Load(t, (b+1)%n))
	}
}
