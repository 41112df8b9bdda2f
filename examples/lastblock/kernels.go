package main

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

const blockSize = 64

// blockSum returns the sum of the block's values in thread 0.
func blockSum(t *grid.Thread, v float32) float32 {
	s, id := sharedmem.Array[float32](t, "s", blockSize), t.ThreadIdx.X
	for d := blockSize / 2; d > 0; d /= 2 {
		if d <= id && id < 2*d {
			s.Store(t, id, v)
		}
		t.SyncThreads()
		if id < d {
			v += s.Load(t, id+d)
		}
	}
	return v
}

// reduce stores the sum of in in total[0]. Each block publishes its part and
// draws a ticket, and the one that draws the last adds up the parts.
type reduce struct {
	in, parts, total grid.Buffer[float32]
	tickets          grid.Buffer[uint32] // zero before the launch, and again after it
}

//simt:kernel
func (k *reduce) Run(t *grid.Thread) {
	isLast := sharedmem.Array[bool](t, "isLast", 1)

	var v float32
	for i := t.GlobalX(); i < k.in.Len(); i += t.GridDim.X * blockSize {
		v += k.in.Load(t, i)
	}
	v = blockSum(t, v)

	if t.ThreadIdx.X == 0 {
		last := uint32(t.GridDim.X - 1)
		k.parts.Store(t, t.BlockIdx.X, v)
		fence.Device(t) // releases this part with the ticket
		ticket := atomics.Inc(t, k.tickets, 0, last)
		fence.Device(t) // acquires the parts of the earlier tickets
		isLast.Store(t, 0, ticket == last)
	}
	t.SyncThreads() // passes what thread 0 acquired on to its block

	if isLast.Load(t, 0) {
		v = 0
		for i := t.ThreadIdx.X; i < t.GridDim.X; i += blockSize {
			v += k.parts.Load(t, i)
		}
		if v = blockSum(t, v); t.ThreadIdx.X == 0 {
			k.total.Store(t, 0, v)
		}
	}
}
