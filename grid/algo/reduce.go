package algo

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
)

// DeviceReduce is cub::DeviceReduce::Reduce: the combination of initial and all of in.
func DeviceReduce[T any](d *grid.Device, in grid.Buffer[T], initial T, op func(a, b T) T) (T, error) {
	c := &call{name: "DeviceReduce", d: d}
	c.require(op != nil, "the operator is nil")
	total := reduce(c, in, func(r reduction[T]) grid.Kernel { return &reduceKernel[T]{r, op} })
	if c.err == nil && in.Len() > 0 {
		initial = op(initial, total)
	}
	return initial, c.end()
}

// DeviceSum is cub::DeviceReduce::Sum. It adds in T, so integers wrap.
func DeviceSum[T coop.Number](d *grid.Device, in grid.Buffer[T]) (T, error) {
	c := &call{name: "DeviceSum", d: d}
	return reduce(c, in, func(r reduction[T]) grid.Kernel { return &sumKernel[T]{r} }), c.end()
}

// DeviceMin is cub::DeviceReduce::Min. A NaN loses to a number. An empty input is an error.
func DeviceMin[T coop.Number](d *grid.Device, in grid.Buffer[T]) (T, error) {
	c := &call{name: "DeviceMin", d: d}
	c.require(in.Len() > 0, "the input is empty")
	return reduce(c, in, func(r reduction[T]) grid.Kernel { return &minKernel[T]{r} }), c.end()
}

// DeviceMax is cub::DeviceReduce::Max, with the rules of [DeviceMin].
func DeviceMax[T coop.Number](d *grid.Device, in grid.Buffer[T]) (T, error) {
	c := &call{name: "DeviceMax", d: d}
	c.require(in.Len() > 0, "the input is empty")
	return reduce(c, in, func(r reduction[T]) grid.Kernel { return &maxKernel[T]{r} }), c.end()
}

// DeviceArgMin is cub::DeviceReduce::ArgMin: [DeviceMin], and where it first occurs.
func DeviceArgMin[T coop.Number](d *grid.Device, in grid.Buffer[T]) (index int, value T, err error) {
	value, err = DeviceMin(d, in)
	return locate(&call{name: "DeviceArgMin", d: d, err: err}, in, value)
}

// DeviceArgMax is cub::DeviceReduce::ArgMax: [DeviceMax], and where it first occurs.
func DeviceArgMax[T coop.Number](d *grid.Device, in grid.Buffer[T]) (index int, value T, err error) {
	value, err = DeviceMax(d, in)
	return locate(&call{name: "DeviceArgMax", d: d, err: err}, in, value)
}

// locate finds the first element that equals value, or else element 0, as when all are NaN.
func locate[T coop.Number](c *call, in grid.Buffer[T], value T) (int, T, error) {
	g := newTiling(in.Len(), cachedRun)
	firsts := temp[int64](c, "indices", g.runs())
	c.launch(g.config(), &findKernel[T]{g, in, value, firsts})
	index := int(reduce(c, firsts, func(r reduction[int64]) grid.Kernel { return &minKernel[int64]{r} }))
	if index == in.Len() {
		index = 0
	}
	return index, value, c.end()
}

// reduce launches kernels, each on the totals of the last, until one total is left. It is zero if in is empty.
func reduce[T any](c *call, in grid.Buffer[T], kernel func(reduction[T]) grid.Kernel) (total T) {
	for c.err == nil && in.Len() > 0 {
		g := newTiling(in.Len(), cachedRun)
		totals := temp[T](c, "totals", g.tiles())
		c.launch(g.config(), kernel(reduction[T]{g, in, totals}))
		if in = totals; in.Len() == 1 {
			return element(c, in, 0)
		}
	}
	return total
}

// A reduction stores the total of each tile. It has a kernel for each common operator, which is then inlined.
type reduction[T any] struct {
	tiling     tiling
	in, totals grid.Buffer[T]
}

func (r *reduction[T]) run(t *grid.Thread, op func(a, b T) T) {
	total := scanTile(t, r.tiling, t.BlockIdx.X, newRake[T](t), func(i int) T { return r.in.Load(t, i) }, op)
	if t.ThreadIdx.X == 0 {
		r.totals.Store(t, t.BlockIdx.X, total)
	}
}

type (
	reduceKernel[T any] struct {
		reduction[T]
		op func(a, b T) T
	}
	sumKernel[T coop.Number] struct{ reduction[T] }
	minKernel[T coop.Number] struct{ reduction[T] }
	maxKernel[T coop.Number] struct{ reduction[T] }
)

//simt:kernel
func (k *reduceKernel[T]) Run(t *grid.Thread) { k.run(t, k.op) }

//simt:kernel
func (k *sumKernel[T]) Run(t *grid.Thread) { k.run(t, coop.Plus[T]) }

//simt:kernel
func (k *minKernel[T]) Run(t *grid.Thread) { k.run(t, coop.Min[T]) }

//simt:kernel
func (k *maxKernel[T]) Run(t *grid.Thread) { k.run(t, coop.Max[T]) }

// findKernel stores where value first occurs in each run, or the input's length if it does not.
type findKernel[T coop.Number] struct {
	tiling tiling
	in     grid.Buffer[T]
	value  T
	firsts grid.Buffer[int64]
}

//simt:kernel
func (k *findKernel[T]) Run(t *grid.Thread) {
	i, hi := k.tiling.bounds(t, t.BlockIdx.X)
	if i >= hi {
		return
	}
	for i < hi && k.in.Load(t, i) != k.value {
		i++
	}
	if i == hi {
		i = k.in.Len()
	}
	k.firsts.Store(t, t.GlobalX(), int64(i))
}
