package spellings

import (
	"math/bits"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/sharedmem"
)

var scans = []spelling{
	spell("BlockDim", sharing(4*block, cover), func(o operands[int32]) grid.Kernel { return &scanDynamic{o} }),
	spell("range, helpers", cover, func(o operands[int32]) grid.Kernel { return &scanRange{o} }),
	spell("two halves", cover, func(o operands[int32]) grid.Kernel { return &scanHalves{o} }),
	spell("swapped buffers", cover, func(o operands[int32]) grid.Kernel { return &scanSwapped{o} }),
	spell("int32", cover, func(o operands[int32]) grid.Kernel { return &scanPorted{o.in, o.out, int32(o.n)} }),
	spell("generic, register", cover, func(o operands[int32]) grid.Kernel { return &scanGeneric[int32]{o} }),
	spell("grid stride", striding, func(o operands[int32]) grid.Kernel { return &scanStride{o} }),
}

type scanDynamic struct{ operands[int32] }

//simt:kernel
func (k *scanDynamic) Run(t *grid.Thread) {
	s, id, i := sharedmem.Dynamic[int32](t), t.ThreadIdx.X, t.GlobalX()
	s.Store(t, id, loadOr(t, k.in, i, k.n, 0))
	for offset := 1; offset < t.BlockDim.X; offset *= 2 {
		t.SyncThreads()
		var sum int32
		if id >= offset {
			sum = s.Load(t, id) + s.Load(t, id-offset)
		}
		t.SyncThreads()
		if id >= offset {
			s.Store(t, id, sum)
		}
	}
	if i >= k.n {
		return
	}
	k.out.Store(t, i, s.Load(t, id))
}

type scanRange struct{ operands[int32] }

// before returns the element that lies some way before the thread's, or 0.
func before(t *grid.Thread, s ints, distance int) int32 {
	j := t.ThreadIdx.X - distance
	if j < 0 {
		return 0
	}
	return s.Load(t, j)
}

//simt:kernel
func (k *scanRange) Run(t *grid.Thread) {
	s, id := sharedmem.Array[int32](t, "s", block), t.ThreadIdx.X
	inside := t.GlobalX() < k.n
	s.Store(t, id, 0)
	if inside {
		s.Store(t, id, k.in.Load(t, t.GlobalX()))
	}
	t.SyncThreads()
	for step := range bits.Len(block - 1) {
		v := before(t, s, 1<<step)
		t.SyncThreads()
		s.Store(t, id, s.Load(t, id)+v)
		t.SyncThreads()
	}
	if inside {
		k.out.Store(t, t.GlobalX(), s.Load(t, id))
	}
}

type scanHalves struct{ operands[int32] }

//simt:kernel
func (k *scanHalves) Run(t *grid.Thread) {
	s, id := sharedmem.Array[int32](t, "s", 2*block).Matrix(block), t.ThreadIdx.X
	to := 0
	s.Store(t, to, id, loadOr(t, k.in, t.GlobalX(), k.n, 0))
	t.SyncThreads()
	for d := 1; d < block; d <<= 1 {
		from := to
		to = 1 - to
		if id >= d {
			s.Store(t, to, id, s.Load(t, from, id)+s.Load(t, from, id-d))
		} else {
			s.Store(t, to, id, s.Load(t, from, id))
		}
		t.SyncThreads()
	}
	if t.GlobalX() < k.n {
		k.out.Store(t, t.GlobalX(), s.Load(t, to, id))
	}
}

type scanSwapped struct{ operands[int32] }

//simt:kernel
func (k *scanSwapped) Run(t *grid.Thread) {
	from, to := sharedmem.Array[int32](t, "a", block), sharedmem.Array[int32](t, "b", block)
	id, i := t.ThreadIdx.X, t.GlobalX()
	from.Store(t, id, loadOr(t, k.in, i, k.n, 0))
	t.SyncThreads()
	for d := 1; d < t.BlockDim.X; d += d {
		v := from.Load(t, id)
		if id-d >= 0 {
			v += from.Load(t, id-d)
		}
		to.Store(t, id, v)
		t.SyncThreads()
		from, to = to, from
	}
	if i < k.n {
		k.out.Store(t, i, from.Load(t, id))
	}
}

type scanPorted struct {
	in, out ints
	n       int32
}

//simt:kernel
func (k scanPorted) Run(t *grid.Thread) {
	s := sharedmem.Array[int32](t, "s", block)
	id, i := int32(t.ThreadIdx.X), int32(t.GlobalX())
	var own int32
	if i < k.n {
		own = k.in.Load(t, int(i))
	}
	s.Store(t, int(id), own)
	t.SyncThreads()
	for d := int32(1); uint32(d) < uint32(t.BlockDim.X); d <<= 1 {
		var v int32
		if id >= d {
			v = s.Load(t, int(id-d))
		}
		t.SyncThreads()
		s.Store(t, int(id), s.Load(t, int(id))+v)
		t.SyncThreads()
	}
	if i < k.n {
		k.out.Store(t, int(i), s.Load(t, int(id)))
	}
}

// blockScan returns the combination of the values up to the thread's.
func blockScan[T any](t *grid.Thread, v T, op func(a, b T) T) T {
	g := coop.ThisBlock(t)
	s := sharedmem.Array[T](t, "scan", g.Size())
	for d := 1; d < g.Size(); d *= 2 {
		s.Store(t, g.Rank(), v)
		g.Sync()
		if g.Rank() >= d {
			v = op(s.Load(t, g.Rank()-d), v)
		}
		g.Sync()
	}
	return v
}

type scanGeneric[T int32 | float32] struct{ operands[T] }

//simt:kernel
func (k *scanGeneric[T]) Run(t *grid.Thread) {
	i := t.GlobalX()
	if sum := blockScan(t, loadOr(t, k.in, i, k.n, 0), coop.Plus); i < k.n {
		k.out.Store(t, i, sum)
	}
}

type scanStride struct{ operands[int32] }

//simt:kernel
func (k *scanStride) Run(t *grid.Thread) {
	for i := t.GlobalX(); i < k.n; i += t.GridDim.X * t.BlockDim.X {
		k.out.Store(t, i, blockScan(t, k.in.Load(t, i), func(a, b int32) int32 { return a + b }))
	}
}
