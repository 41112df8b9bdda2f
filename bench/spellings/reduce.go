package spellings

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/sharedmem"
)

var reduces = []spelling{
	spell("BlockDim", sharing(4*block, cover), func(o operands[int32]) grid.Kernel { return &reduceDynamic{o} }).short(37),
	spell("range", cover, func(o operands[int32]) grid.Kernel { return &reduceRange{o} }),
	spell("grid stride", cover, func(o operands[int32]) grid.Kernel { return &reduceStride{o} }),
	spell("uint32", sharing(4*block, cover), func(o operands[int32]) grid.Kernel { return &reducePorted{o.in, o.out, uint32(o.n)} }),
	spell("generic, coop", cover, func(o operands[int32]) grid.Kernel { return &reduceGeneric[int32]{o} }),
	spell("early return", cover, func(o operands[int32]) grid.Kernel { return &reduceReturn{o} }),
	spell("register", cover, func(o operands[int32]) grid.Kernel { return &reduceRegister{o} }),
}

type reduceDynamic struct{ operands[int32] }

//simt:kernel
func (k *reduceDynamic) Run(t *grid.Thread) {
	s, id := sharedmem.Dynamic[int32](t), t.ThreadIdx.X
	s.Store(t, id, loadOr(t, k.in, t.GlobalX(), k.n, 0))
	t.SyncThreads()
	for stride := t.BlockDim.X / 2; stride > 0; stride /= 2 {
		if id < stride {
			s.Store(t, id, s.Load(t, id)+s.Load(t, id+stride))
		}
		t.SyncThreads()
	}
	if id != 0 {
		return
	}
	atomics.Add(t, k.out, 0, s.Load(t, 0))
}

type reduceRange struct{ operands[int32] }

//simt:kernel
func (k *reduceRange) Run(t *grid.Thread) {
	s, id := sharedmem.Array[int32](t, "s", block), t.Rank()
	if i := t.GlobalX(); i < k.n {
		s.Store(t, id, k.in.Load(t, i))
	} else {
		s.Store(t, id, 0)
	}
	for level := range 8 {
		t.SyncThreads()
		half := block >> (level + 1)
		if id >= half {
			continue
		}
		s.Store(t, id, s.Load(t, id)+s.Load(t, id+half))
	}
	if id == 0 {
		atomics.Add(t, k.out, 0, s.Load(t, id))
	}
}

type reduceStride struct{ operands[int32] }

//simt:kernel
func (k *reduceStride) Run(t *grid.Thread) {
	s, id := sharedmem.Array[int32](t, "s", t.BlockDim.X), t.ThreadIdx.X
	var sum int32
	for i := t.GlobalX(); i < k.n; i += t.BlockDim.X * t.GridDim.X {
		sum += k.in.Load(t, i)
	}
	s.Store(t, id, sum)
	t.SyncThreads()
	for live := t.BlockDim.X; live > 1; {
		live >>= 1
		if id < live {
			s.Store(t, id, s.Load(t, id)+s.Load(t, id+live))
		}
		t.SyncThreads()
	}
	if id == 0 {
		atomics.Add(t, k.out, 0, s.Load(t, 0))
	}
}

type reducePorted struct {
	in, out ints
	n       uint32
}

//simt:kernel
func (k reducePorted) Run(t *grid.Thread) {
	s := sharedmem.Dynamic[int32](t)
	id := uint32(t.ThreadIdx.X)
	i := uint32(t.BlockIdx.X)*uint32(t.BlockDim.X) + uint32(t.ThreadIdx.X)
	var v int32
	if i < k.n {
		v = k.in.Load(t, int(i))
	}
	s.Store(t, int(id), v)
	t.SyncThreads()
	for d := uint32(t.BlockDim.X) / 2; d > 0; d >>= 1 {
		if id < d {
			s.Store(t, int(id), s.Load(t, int(id))+s.Load(t, int(id+d)))
		}
		t.SyncThreads()
	}
	if id == 0 {
		atomics.Add(t, k.out, 0, s.Load(t, 0))
	}
}

// treeReduce combines the elements of s, which has one for each thread of the group.
func treeReduce[T any](t *grid.Thread, g coop.Block, s grid.Buffer[T], op func(a, b T) T) T {
	for d := g.Size() / 2; d >= 1; d /= 2 {
		g.Sync()
		if me := g.Rank(); me < d {
			s.Store(t, me, op(s.Load(t, me), s.Load(t, me+d)))
		}
	}
	g.Sync()
	return s.Load(t, 0)
}

type reduceGeneric[T int32 | int64] struct{ operands[T] }

//simt:kernel
func (k *reduceGeneric[T]) Run(t *grid.Thread) {
	g, s := coop.ThisBlock(t), sharedmem.Array[T](t, "s", block)
	s.Store(t, g.Rank(), loadOr(t, k.in, coop.ThisGrid(t).Rank(), k.in.Len(), 0))
	if sum := treeReduce(t, g, s, coop.Plus); g.Rank() == 0 {
		atomics.Add(t, k.out, 0, sum)
	}
}

type reduceReturn struct{ operands[int32] }

//simt:kernel
func (k *reduceReturn) Run(t *grid.Thread) {
	s, id := sharedmem.Array[int32](t, "s", block), t.ThreadIdx.X
	s.Store(t, id, loadOr(t, k.in, t.GlobalX(), k.n, 0))
	for d := block / 2; d > 0; d /= 2 {
		t.SyncThreads()
		if id >= d {
			return
		}
		s.Store(t, id, s.Load(t, id)+s.Load(t, id+d))
	}
	atomics.Add(t, k.out, 0, s.Load(t, 0))
}

type reduceRegister struct{ operands[int32] }

//simt:kernel
func (k *reduceRegister) Run(t *grid.Thread) {
	s, id := sharedmem.Array[int32](t, "s", block), t.ThreadIdx.X
	sum := loadOr(t, k.in, t.GlobalX(), k.n, 0)
	s.Store(t, id, sum)
	t.SyncThreads()
	for _, d := range [...]int{128, 64, 32, 16, 8, 4, 2, 1} {
		if id < d {
			sum += s.Load(t, id+d)
			s.Store(t, id, sum)
		}
		t.SyncThreads()
	}
	if id == 0 {
		atomics.Add(t, k.out, 0, sum)
	}
}
