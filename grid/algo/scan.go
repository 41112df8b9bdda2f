package algo

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
)

// DeviceInclusiveScan is cub::DeviceScan::InclusiveScan: out[i] becomes the
// combination of in[0] to in[i]. Like the other scans, it makes a single pass with
// decoupled look-back. out has in's length, and may be in itself.
func DeviceInclusiveScan[T any](d *grid.Device, in, out grid.Buffer[T], op func(a, b T) T) error {
	c := &call{name: "DeviceInclusiveScan", d: d}
	c.require(op != nil, "the operator is nil")
	if requireTwin(c, in, out); c.err == nil && in.Len() > 0 {
		first := element(c, in, 0) // serves as the initial value of the rest
		fill(c, out.Slice(0, 1), first)
		s := newScan(c, in.Slice(1, in.Len()), out.Slice(1, in.Len()), first, true)
		c.launch(s.tiling.config(), &scanKernel[T]{s, op})
	}
	return c.end()
}

// DeviceExclusiveScan is cub::DeviceScan::ExclusiveScan: out[i] becomes the
// combination of initial and in[0] to in[i-1]. out has in's length, and may be in itself.
func DeviceExclusiveScan[T any](d *grid.Device, in, out grid.Buffer[T], initial T, op func(a, b T) T) error {
	c := &call{name: "DeviceExclusiveScan", d: d}
	c.require(op != nil, "the operator is nil")
	s := newScan(c, in, out, initial, false)
	c.launch(s.tiling.config(), &scanKernel[T]{s, op})
	return c.end()
}

// DeviceInclusiveSum is cub::DeviceScan::InclusiveSum; see [DeviceInclusiveScan].
func DeviceInclusiveSum[T coop.Number](d *grid.Device, in, out grid.Buffer[T]) error {
	c := &call{name: "DeviceInclusiveSum", d: d}
	prefixSum(c, in, out, true)
	return c.end()
}

// DeviceExclusiveSum is cub::DeviceScan::ExclusiveSum; see [DeviceExclusiveScan].
func DeviceExclusiveSum[T coop.Number](d *grid.Device, in, out grid.Buffer[T]) error {
	c := &call{name: "DeviceExclusiveSum", d: d}
	prefixSum(c, in, out, false)
	return c.end()
}

func prefixSum[T coop.Number](c *call, in, out grid.Buffer[T], inclusive bool) {
	s := newScan(c, in, out, 0, inclusive)
	c.launch(s.tiling.config(), &prefixSumKernel[T]{s})
}

type deviceScan[T any] struct {
	lookBack[T]
	in, out   grid.Buffer[T]
	inclusive bool
}

func newScan[T any](c *call, in, out grid.Buffer[T], initial T, inclusive bool) deviceScan[T] {
	requireTwin(c, in, out)
	return deviceScan[T]{newLookBack(c, in.Len(), initial), in, out, inclusive}
}

func (s *deviceScan[T]) run(t *grid.Thread, op func(a, b T) T) {
	lo, hi, v := s.scan(t, func(i int) T { return s.in.Load(t, i) }, op)
	if s.inclusive {
		for i := lo; i < hi; i++ {
			v = op(v, s.in.Load(t, i))
			s.out.Store(t, i, v)
		}
	} else {
		for i := lo; i < hi; i++ {
			next := op(v, s.in.Load(t, i))
			s.out.Store(t, i, v)
			v = next
		}
	}
}

type (
	scanKernel[T any] struct {
		deviceScan[T]
		op func(a, b T) T
	}
	prefixSumKernel[T coop.Number] struct{ deviceScan[T] }
)

//simt:kernel
func (k *scanKernel[T]) Run(t *grid.Thread) { k.run(t, k.op) }

//simt:kernel
func (k *prefixSumKernel[T]) Run(t *grid.Thread) { k.run(t, coop.Plus[T]) }
