package main

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/sharedmem"
)

const blockSize = 128

// warpScan returns the sum of the values of lanes 0 up to the caller's.
func warpScan(t *grid.Thread, v int32) int32 {
	for d := 1; d < warp.Size; d *= 2 {
		below := warp.ShuffleUp(t, warp.Full, v, d)
		if t.Lane() >= d {
			v += below
		}
	}
	return v
}

// scanBlocks scans each block's share of data in place, and stores its total.
type scanBlocks struct{ data, totals grid.Buffer[int32] }

//simt:kernel
func (k *scanBlocks) Run(t *grid.Thread) {
	perWarp := sharedmem.Array[int32](t, "perWarp", blockSize/warp.Size)
	i, w := t.GlobalX(), t.ThreadIdx.X/warp.Size

	// A thread past the end stays, because its warp's shuffles name it.
	var v int32
	if i < k.data.Len() {
		v = k.data.Load(t, i)
	}
	v = warpScan(t, v)
	if t.Lane() == warp.Size-1 {
		perWarp.Store(t, w, v)
	}
	t.SyncThreads()

	if w == 0 {
		var total int32
		if t.Lane() < perWarp.Len() {
			total = perWarp.Load(t, t.Lane())
		}
		total = warpScan(t, total)
		if t.Lane() < perWarp.Len() {
			perWarp.Store(t, t.Lane(), total)
		}
	}
	t.SyncThreads()

	if w > 0 {
		v += perWarp.Load(t, w-1)
	}
	if i < k.data.Len() {
		k.data.Store(t, i, v)
	}
	if t.ThreadIdx.X == blockSize-1 {
		k.totals.Store(t, t.BlockIdx.X, v)
	}
}

// addTotals adds to each block's share the scanned total of the blocks before it.
type addTotals struct{ data, totals grid.Buffer[int32] }

//simt:kernel
func (k *addTotals) Run(t *grid.Thread) {
	if i := t.GlobalX(); t.BlockIdx.X > 0 && i < k.data.Len() {
		k.data.Store(t, i, k.data.Load(t, i)+k.totals.Load(t, t.BlockIdx.X-1))
	}
}
