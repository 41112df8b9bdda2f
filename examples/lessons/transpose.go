package lessons

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

// TransposeBare transposes 32 × 32 values with as many threads. A column of its tile lies in one bank.
//
//simt:kernel
type TransposeBare struct{ In, Out grid.Buffer[int32] }

// Run implements [grid.Kernel].
func (k *TransposeBare) Run(t *grid.Thread) {
	const pitch = 32
	tile := sharedmem.Array[int32](t, "tile", 32*pitch)
	x, y := t.ThreadIdx.X, t.ThreadIdx.Y
	tile.Store(t, y*pitch+x, k.In.Load(t, y*32+x))
	t.SyncThreads()
	k.Out.Store(t, y*32+x, tile.Load(t, x*pitch+y))
}

// TransposePadded adds a word to each row, so that a column crosses all the banks.
//
//simt:kernel
type TransposePadded TransposeBare

// Run implements [grid.Kernel].
func (k *TransposePadded) Run(t *grid.Thread) {
	const pitch = 33
	tile := sharedmem.Array[int32](t, "tile", 32*pitch)
	x, y := t.ThreadIdx.X, t.ThreadIdx.Y
	tile.Store(t, y*pitch+x, k.In.Load(t, y*32+x))
	t.SyncThreads()
	k.Out.Store(t, y*32+x, tile.Load(t, x*pitch+y))
}
