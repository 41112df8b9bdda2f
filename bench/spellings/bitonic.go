package spellings

import (
	"math"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/sharedmem"
)

var bitonics = []spelling{
	spell("two branches", sharing(4*block, cover), func(o operands[int32]) grid.Kernel { return &bitonicBranches{o} }),
	spell("range, helper", cover, func(o operands[int32]) grid.Kernel { return &bitonicRange{o} }),
	spell("min and max", cover, func(o operands[int32]) grid.Kernel { return &bitonicMinMax{o} }),
	spell("uint32", cover, func(o operands[int32]) grid.Kernel { return &bitonicPorted{o} }),
	spell("generic, less", cover, func(o operands[int32]) grid.Kernel { return &bitonicGeneric[int32]{o} }),
}

func swap[T any](t *grid.Thread, s grid.Buffer[T], i, j int) {
	a, b := s.Load(t, i), s.Load(t, j)
	s.Store(t, i, b)
	s.Store(t, j, a)
}

type bitonicBranches struct{ operands[int32] }

//simt:kernel
func (k *bitonicBranches) Run(t *grid.Thread) {
	s, id := sharedmem.Dynamic[int32](t), t.ThreadIdx.X
	s.Store(t, id, k.in.Load(t, t.GlobalX()))
	t.SyncThreads()
	for size := 2; size <= t.BlockDim.X; size *= 2 {
		for d := size / 2; d > 0; d /= 2 {
			if other := id ^ d; other > id {
				if id&size == 0 {
					if s.Load(t, id) > s.Load(t, other) {
						swap(t, s, id, other)
					}
				} else if s.Load(t, id) < s.Load(t, other) {
					swap(t, s, id, other)
				}
			}
			t.SyncThreads()
		}
	}
	k.out.Store(t, t.GlobalX(), s.Load(t, id))
}

type bitonicRange struct{ operands[int32] }

func order(t *grid.Thread, s ints, i, j int, ascending bool) {
	if j <= i {
		return
	}
	if a, b := s.Load(t, i), s.Load(t, j); ascending && a > b || !ascending && a < b {
		s.Store(t, i, b)
		s.Store(t, j, a)
	}
}

//simt:kernel
func (k *bitonicRange) Run(t *grid.Thread) {
	s, id := sharedmem.Array[int32](t, "s", block), t.Rank()
	s.Store(t, id, loadOr(t, k.in, t.GlobalX(), k.n, math.MaxInt32))
	for stage := range 8 {
		for step := range stage + 1 {
			t.SyncThreads()
			order(t, s, id, id^1<<(stage-step), id>>(stage+1)&1 == 0)
		}
	}
	t.SyncThreads()
	if t.GlobalX() < k.n {
		k.out.Store(t, t.GlobalX(), s.Load(t, id))
	}
}

type bitonicMinMax struct{ operands[int32] }

//simt:kernel
func (k *bitonicMinMax) Run(t *grid.Thread) {
	s, id := sharedmem.Array[int32](t, "s", block), t.ThreadIdx.X
	s.Store(t, id, k.in.Load(t, t.GlobalX()))
	t.SyncThreads()
	for size := 2; size <= block; size <<= 1 {
		for d := size >> 1; d != 0; d >>= 1 {
			if id&d == 0 {
				a, b := s.Load(t, id), s.Load(t, id+d)
				lo, hi := min(a, b), max(a, b)
				if id&size != 0 {
					lo, hi = hi, lo
				}
				s.Store(t, id, lo)
				s.Store(t, id+d, hi)
			}
			t.SyncThreads()
		}
	}
	k.out.Store(t, t.GlobalX(), s.Load(t, id))
}

type bitonicPorted struct{ operands[int32] }

//simt:kernel
func (k bitonicPorted) Run(t *grid.Thread) {
	s := sharedmem.Array[int32](t, "s", block)
	id, i := uint32(t.ThreadIdx.X), uint32(t.GlobalX())
	s.Store(t, int(id), k.in.Load(t, int(i)))
	t.SyncThreads()
	for size := uint32(2); size <= block; size <<= 1 {
		for d := size >> 1; d > 0; d >>= 1 {
			other := id ^ d
			if other > id {
				a, b := s.Load(t, int(id)), s.Load(t, int(other))
				if (a > b) == (id&size == 0) {
					s.Store(t, int(id), b)
					s.Store(t, int(other), a)
				}
			}
			t.SyncThreads()
		}
	}
	k.out.Store(t, int(i), s.Load(t, int(id)))
}

func blockSort[T any](t *grid.Thread, s grid.Buffer[T], less func(a, b T) bool) {
	g := coop.ThisBlock(t)
	for size := 2; size <= s.Len(); size *= 2 {
		for d := size / 2; d >= 1; d /= 2 {
			g.Sync()
			i, j := g.Rank(), g.Rank()^d
			if descending := i&size != 0; i < j && less(s.Load(t, j), s.Load(t, i)) != descending {
				swap(t, s, i, j)
			}
		}
	}
	g.Sync()
}

type bitonicGeneric[T int32 | float32] struct{ operands[T] }

//simt:kernel
func (k *bitonicGeneric[T]) Run(t *grid.Thread) {
	s := sharedmem.Array[T](t, "s", t.BlockDim.X)
	s.Store(t, t.Rank(), k.in.Load(t, t.GlobalX()))
	blockSort(t, s, func(a, b T) bool { return a < b })
	k.out.Store(t, t.GlobalX(), s.Load(t, t.Rank()))
}
