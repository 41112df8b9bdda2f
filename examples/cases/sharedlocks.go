package cases

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

// SharedAdd has each thread of one block add 1 to the shared word at its index times
// Stride, and put that word's total in Out. The last word must lie within 32 KiB.
//
// On Kepler an atomic takes one of 1024 locks, picked by bits 2 to 11 of its address, and a
// warp goes round until each lane has had its lock. So a Stride of 1 costs nothing, and
// one of 1024 words is as slow as one of 0, although every lane has a word to itself.
//
//simt:kernel
type SharedAdd struct {
	Stride int
	Out    grid.Buffer[int32]
}

// Run implements [grid.Kernel].
func (k *SharedAdd) Run(t *grid.Thread) {
	words, id := sharedmem.Array[int32](t, "words", 8192), t.ThreadIdx.X
	if id == 0 || k.Stride != 0 {
		words.Store(t, id*k.Stride, 0)
	}
	t.SyncThreads()
	atomics.Add(t, words, id*k.Stride, 1)
	t.SyncThreads()
	k.Out.Store(t, id, words.Load(t, id*k.Stride))
}
