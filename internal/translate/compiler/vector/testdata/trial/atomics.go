package trial

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/sharedmem"
)

var (
	_ sums[float32]
	_ sums[float64]
)

// sums adds floats in each way that vector code has. Each block has elements of its own, so the order is known.
type sums[T float] struct{ args[T, T] }

//simt:kernel
func (k *sums[T]) Run(t *grid.Thread) {
	id, i := t.Rank(), t.BlockIdx.X*t.BlockDim.Count()+t.Rank()
	own, s := k.out.Offset(1024*t.BlockIdx.X), sharedmem.Array[T](t, "s", 256)
	s.Store(t, id, 0)
	atomics.Add(t, own, 0, k.a.Load(t, i))
	t.SyncThreads()
	if a := k.a.Load(t, i); a > 0 || id&2 == 0 {
		own.Store(t, 512+id, atomics.Sub(t, own, 1+id&3, a)+atomics.Add(t, s, id, a))
	}
	t.SyncThreads()
	for j := range id&3 + k.n {
		atomics.Add(t, own, 8+(id+j)&127, k.b.Load(t, i))
		atomics.Add(t, s, j&3, k.a.Load(t, i))
	}
	t.SyncThreads()
	atomics.Max(t, own, 5, k.a.Load(t, i))
	own.Store(t, 256+id, s.Load(t, id))
}

// others has the atomics that add no floats, with fences and volatile accesses between them.
type others struct{ args[int32, int32] }

//simt:kernel
func (k *others) Run(t *grid.Thread) {
	id, i := t.ThreadIdx.X, t.GlobalX()
	own, a, b := k.out.Offset(1024*t.BlockIdx.X), k.a.Load(t, i), k.b.Volatile().Load(t, i)
	atomics.Store(t, own, 64+id, a)
	fence.Device(t)
	old := atomics.CAS(t, own, 64+id, a|b&1, b) + atomics.Xor(t, own, 64+id, a) + atomics.Load(t, own, 64+id)
	own.Volatile().Store(t, 128+id, old+atomics.Exch(t, own, 0, a))
	t.SyncThreads()
	if k.b.Load(t, i)&1 != 0 {
		atomics.Min(t, own, 1, k.a.Load(t, i))
		atomics.Inc(t, grid.View[uint32](k.out), 1024*t.BlockIdx.X+2+id&1, 6)
		atomics.Add(t, grid.View[half.Float16](k.out), 2048*t.BlockIdx.X+8+id&3, half.ToFloat16(float32(id)/7))
	}
}
