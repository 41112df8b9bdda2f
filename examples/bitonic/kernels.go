package main

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

// A thread is one comparator, so a block holds two keys for each.
const (
	blockSize = 64
	tileSize  = 2 * blockSize
)

// exchange puts the keys at i and i+stride in the given order.
func exchange(t *grid.Thread, keys grid.Buffer[uint32], i, stride int, ascending bool) {
	a, b := keys.Load(t, i), keys.Load(t, i+stride)
	if (a > b) == ascending {
		keys.Store(t, i, b)
		keys.Store(t, i+stride, a)
	}
}

// lowerIndex returns the first of the two keys that a comparator orders.
func lowerIndex(comparator, stride int) int { return 2*comparator - comparator&(stride-1) }

// mergeTile makes, in shared memory, the steps that stay within a tile, for the
// merges of sequences from first to last keys long. Every second sequence descends.
type mergeTile struct {
	keys        grid.Buffer[uint32]
	first, last int
}

//simt:kernel
func (k *mergeTile) Run(t *grid.Thread) {
	s := sharedmem.Array[uint32](t, "s", tileSize)
	id, base := t.ThreadIdx.X, t.BlockIdx.X*tileSize
	s.Store(t, id, k.keys.Load(t, base+id))
	s.Store(t, id+blockSize, k.keys.Load(t, base+id+blockSize))
	for size := k.first; size <= k.last; size *= 2 {
		for stride := min(size/2, blockSize); stride > 0; stride /= 2 {
			t.SyncThreads()
			i := lowerIndex(id, stride)
			exchange(t, s, i, stride, (base+i)&size == 0)
		}
	}
	t.SyncThreads()
	k.keys.Store(t, base+id, s.Load(t, id))
	k.keys.Store(t, base+id+blockSize, s.Load(t, id+blockSize))
}

// mergeStep makes one step whose stride reaches across tiles.
type mergeStep struct {
	keys         grid.Buffer[uint32]
	size, stride int
}

//simt:kernel
func (k *mergeStep) Run(t *grid.Thread) {
	i := lowerIndex(t.GlobalX(), k.stride)
	exchange(t, k.keys, i, k.stride, i&k.size == 0)
}
