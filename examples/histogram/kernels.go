package main

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

//go:generate go run github.com/simt/simt/cmd/simt gen

const (
	bins      = 256 // and threads in a block: each looks after one bin
	perThread = 64  // bytes that a thread counts
)

// histogram adds the count of each byte value in data to counts.
type histogram struct {
	data   grid.Buffer[byte]
	counts grid.Buffer[uint64]
}

// Run counts the block's share in shared memory, where atomics are cheap, and
// then adds those counts to the global ones.
//
//simt:kernel
func (k *histogram) Run(t *grid.Thread) {
	local := sharedmem.Array[uint32](t, "local", bins)
	id := t.ThreadIdx.X
	local.Store(t, id, 0)
	t.SyncThreads()

	first := t.BlockIdx.X*bins*perThread + id
	for j := range perThread {
		if i := first + j*bins; i < k.data.Len() {
			atomics.Add(t, local, int(k.data.Load(t, i)), 1)
		}
	}
	t.SyncThreads()

	if n := local.Load(t, id); n > 0 {
		atomics.Add(t, k.counts, id, uint64(n))
	}
}

func (k *histogram) config() grid.Config {
	return grid.Cover((k.data.Len()+perThread-1)/perThread, bins)
}
