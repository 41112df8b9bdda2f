package spellings

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
)

var saxpys = []spelling{
	spell("early return", cover, func(o operands[float32]) grid.Kernel { return &saxpyReturn{o} }).short(37),
	spell("grid stride", striding, func(o operands[float32]) grid.Kernel { return &saxpyStride{o} }),
	spell("grid stride, one step", cover, func(o operands[float32]) grid.Kernel { return &saxpyStride{o} }),
	spell("iterator", striding, func(o operands[float32]) grid.Kernel { return &saxpyIterator{o} }),
	spell("int32", cover, func(o operands[float32]) grid.Kernel { return &saxpyPorted{int32(o.n), 2, o.in, o.out} }),
	spell("generic, coop", cover, func(o operands[float32]) grid.Kernel { return &axpy[float32]{2, o.in, o.out} }),
	spell("slices", cover, func(o operands[float32]) grid.Kernel { return &saxpySlices{o} }),
}

type saxpyReturn struct{ operands[float32] }

//simt:kernel
func (k *saxpyReturn) Run(t *grid.Thread) {
	i := t.BlockIdx.X*t.BlockDim.X + t.ThreadIdx.X
	if i >= k.n {
		return
	}
	k.out.Store(t, i, float32(2*k.in.Load(t, i))+k.out.Load(t, i))
}

type saxpyStride struct{ operands[float32] }

//simt:kernel
func (k *saxpyStride) Run(t *grid.Thread) {
	stride := t.GridDim.X * t.BlockDim.X
	for i := t.GlobalX(); i < k.n; i += stride {
		k.update(t, i)
	}
}

func (k *saxpyStride) update(t *grid.Thread, i int) {
	y := k.out.Load(t, i)
	y += float32(2 * k.in.Load(t, i))
	k.out.Store(t, i, y)
}

type saxpyIterator struct{ operands[float32] }

//simt:kernel
func (k *saxpyIterator) Run(t *grid.Thread) {
	for i := range gridStride(t, k.in.Len()) {
		k.out.Store(t, i, float32(2*k.in.Load(t, i))+k.out.Load(t, i))
	}
}

type saxpyPorted struct {
	n    int32
	a    float32
	x, y floats
}

//simt:kernel
func (k saxpyPorted) Run(t *grid.Thread) {
	i := int32(uint32(t.BlockIdx.X)*uint32(t.BlockDim.X) + uint32(t.ThreadIdx.X))
	if i < k.n {
		k.y.Store(t, int(i), float32(k.a*k.x.Load(t, int(i)))+k.y.Load(t, int(i)))
	}
}

type axpy[T float32 | float64] struct {
	a    T
	x, y grid.Buffer[T]
}

//simt:kernel
func (k *axpy[T]) Run(t *grid.Thread) {
	g := coop.ThisGrid(t)
	for i := g.Rank(); i < k.y.Len(); i += g.Size() {
		k.y.Store(t, i, T(k.a*k.x.Load(t, i))+k.y.Load(t, i)) //nolint:unconvert // it rounds the product
	}
}

type saxpySlices struct{ operands[float32] }

//simt:kernel
func (k *saxpySlices) Run(t *grid.Thread) {
	lo := t.BlockIdx.X * block
	hi := min(lo+block, k.n)
	x, y := k.in.Slice(lo, hi), k.out.Slice(lo, hi)
	if i := t.Rank(); i < x.Len() {
		y.Store(t, i, float32(2*x.Load(t, i))+y.Load(t, i))
	}
}
