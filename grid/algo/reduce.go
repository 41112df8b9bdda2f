package algo

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
)

// DeviceReduce is cub::DeviceReduce::Reduce: the combination of initial and all of in.
func DeviceReduce[T any](q Queue, in grid.Buffer[T], initial T, op func(a, b T) T) (T, error) {
	c := begin("DeviceReduce", q)
	return reduce(c, passOf(c, op), in, initial), c.end()
}

// DeviceReduceWith is [DeviceReduce] with the operator of a kernel K; see [Pass].
func DeviceReduceWith[K, T any, O Operator[K, T]](q Queue, in grid.Buffer[T], initial T) (T, error) {
	c := begin("DeviceReduceWith", q)
	return reduce(c, passKernel[T](O(new(K))), in, initial), c.end()
}

// DeviceTransformReduce is cub::DeviceReduce::TransformReduce: [DeviceReduce] of what f makes of each element.
func DeviceTransformReduce[T, U any](q Queue, in grid.Buffer[T], initial U, op func(a, b U) U, f func(T) U) (U, error) {
	c := begin("DeviceTransformReduce", q)
	k := passOf(c, op)
	c.require(f != nil, "the function is nil")
	c.requireCallable("the function")
	g := newTiling(in.Len())
	totals := temp[U](c, "tile totals", g.tiles())
	c.launchTiles(g, &transformTilesKernel[T, U]{g, in, totals, op, f})
	return reduce(c, k, totals, initial), c.end()
}

// DeviceSum is cub::DeviceReduce::Sum. It adds in T, so integers wrap.
func DeviceSum[T coop.Number](q Queue, in grid.Buffer[T]) (T, error) {
	c := begin("DeviceSum", q)
	return reduce(c, sumOf[T](c), in, 0), c.end()
}

// DeviceMin is cub::DeviceReduce::Min. A NaN loses to a number. An empty input gives
// the greatest finite T.
func DeviceMin[T coop.Number](q Queue, in grid.Buffer[T]) (T, error) {
	c := begin("DeviceMin", q)
	return extreme(c, minOf[T](c), in, greatest[T]()), c.end()
}

// DeviceMax is cub::DeviceReduce::Max, with the rules of [DeviceMin]. An empty input gives the least finite T.
func DeviceMax[T coop.Number](q Queue, in grid.Buffer[T]) (T, error) {
	c := begin("DeviceMax", q)
	return extreme(c, maxOf[T](c), in, least[T]()), c.end()
}

// DeviceArgMin is cub::DeviceReduce::ArgMin: [DeviceMin], and where it first occurs.
// As in CUB, the index for an empty input is 1.
func DeviceArgMin[T coop.Number](q Queue, in grid.Buffer[T]) (index int, value T, err error) {
	c := begin("DeviceArgMin", q)
	value = extreme(c, minOf[T](c), in, greatest[T]())
	return locate(c, in, value), value, c.end()
}

// DeviceArgMax is cub::DeviceReduce::ArgMax: [DeviceMax], and where it first occurs.
func DeviceArgMax[T coop.Number](q Queue, in grid.Buffer[T]) (index int, value T, err error) {
	c := begin("DeviceArgMax", q)
	value = extreme(c, maxOf[T](c), in, least[T]())
	return locate(c, in, value), value, c.end()
}

// reduce launches k, each time on the totals of the last, until one total is left.
func reduce[T any](c *call, k passKernel[T], in grid.Buffer[T], initial T) T {
	if c.gpu && in.Len() > 0 {
		return reduceOnGPU(c, k, in, initial)
	}
	for c.err == nil && in.Len() > 0 {
		g := newTiling(in.Len())
		totals := temp[T](c, "totals", g.tiles())
		*k.pass() = Pass[T]{lookBack[T]{tiling: g, initial: initial}, in, totals, reducing}
		c.launchTiles(g, k)
		if in = totals; in.Len() == 1 {
			return element(c, in, 0)
		}
	}
	return initial
}

// extreme reduces with an operator to which a repeated element makes no difference.
func extreme[T any](c *call, k passKernel[T], in grid.Buffer[T], ofNothing T) T {
	if in.Len() == 0 {
		return ofNothing
	}
	return reduce(c, k, in, element(c, in, 0))
}

// locate finds the first element that equals value, or else element 0, as when all are NaN.
func locate[T coop.Number](c *call, in grid.Buffer[T], value T) int {
	if in.Len() == 0 {
		return 1
	}
	g := newTiling(in.Len())
	firsts := temp[int64](c, "indices", g.tiles())
	if c.gpu {
		fill(c, firsts, int64(in.Len()))
	}
	c.launchTiles(g, &findKernel[T]{g, in, value, firsts})
	if index := int(reduce(c, minOf[int64](c), firsts, int64(in.Len()))); index < in.Len() {
		return index
	}
	return 0
}

type transformTilesKernel[T, U any] struct {
	tiling tiling
	in     grid.Buffer[T]
	totals grid.Buffer[U]
	op     func(a, b U) U
	f      func(T) U
}

//simt:kernel
//simt:nogpu
func (k *transformTilesKernel[T, U]) Run(t *grid.Thread) {
	lo, hi := k.tiling.bounds(t.BlockIdx.X)
	k.totals.Store(t, t.BlockIdx.X, fold(lo, hi, func(i int) U { return k.f(k.in.Load(t, i)) }, k.op))
}

// findKernel stores where value first occurs in each tile, or the input's length if it does not.
type findKernel[T coop.Number] struct {
	tiling tiling
	in     grid.Buffer[T]
	value  T
	firsts grid.Buffer[int64]
}

//simt:kernel
func (k *findKernel[T]) Run(t *grid.Thread) {
	i, hi := k.tiling.bounds(t.BlockIdx.X)
	for i < hi && k.in.Load(t, i) != k.value {
		i++
	}
	if i == hi {
		i = k.in.Len()
	}
	k.firsts.Store(t, t.BlockIdx.X, int64(i))
}
