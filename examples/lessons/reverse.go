package lessons

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

// ReverseThreads is the size of the one block that reverses as many values.
const ReverseThreads = 64

// ReverseUnsynced may load an element of the tile before its thread has stored it.
//
//simt:kernel
type ReverseUnsynced struct{ In, Out grid.Buffer[int32] }

// Run implements [grid.Kernel].
func (k *ReverseUnsynced) Run(t *grid.Thread) {
	tile, id := sharedmem.Array[int32](t, "tile", ReverseThreads), t.ThreadIdx.X
	tile.Store(t, id, k.In.Load(t, id))
	k.Out.Store(t, id, tile.Load(t, ReverseThreads-1-id))
}

// Reverse lets every thread store before any loads.
//
//simt:kernel
type Reverse ReverseUnsynced

// Run implements [grid.Kernel].
func (k *Reverse) Run(t *grid.Thread) {
	tile, id := sharedmem.Array[int32](t, "tile", ReverseThreads), t.ThreadIdx.X
	tile.Store(t, id, k.In.Load(t, id))
	t.SyncThreads()
	k.Out.Store(t, id, tile.Load(t, ReverseThreads-1-id))
}
