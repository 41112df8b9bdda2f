package algo

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
)

// DeviceInclusiveScan is cub::DeviceScan::InclusiveScan: out[i] becomes the
// combination of in[0] to in[i]. Like the other scans, it makes a single pass with
// decoupled look-back. out has in's length, and may be in itself.
func DeviceInclusiveScan[T any](q Queue, in, out grid.Buffer[T], op func(a, b T) T) error {
	c := begin("DeviceInclusiveScan", q)
	scanFromFirst(c, passOf(c, op), in, out)
	return c.end()
}

// DeviceInclusiveScanWith is [DeviceInclusiveScan] with the operator of a kernel K; see [Pass].
func DeviceInclusiveScanWith[K, T any, O Operator[K, T]](q Queue, in, out grid.Buffer[T]) error {
	c := begin("DeviceInclusiveScanWith", q)
	scanFromFirst(c, passKernel[T](O(new(K))), in, out)
	return c.end()
}

// DeviceInclusiveSum is cub::DeviceScan::InclusiveSum; see [DeviceInclusiveScan].
func DeviceInclusiveSum[T coop.Number](q Queue, in, out grid.Buffer[T]) error {
	c := begin("DeviceInclusiveSum", q)
	scan(c, sumOf[T](c), in, out, 0, inclusive)
	return c.end()
}

// DeviceExclusiveScan is cub::DeviceScan::ExclusiveScan: out[i] becomes the
// combination of initial and in[0] to in[i-1]. out has in's length, and may be in itself.
func DeviceExclusiveScan[T any](q Queue, in, out grid.Buffer[T], initial T, op func(a, b T) T) error {
	c := begin("DeviceExclusiveScan", q)
	scan(c, passOf(c, op), in, out, initial, exclusive)
	return c.end()
}

// DeviceExclusiveScanWith is [DeviceExclusiveScan] with the operator of a kernel K; see [Pass].
func DeviceExclusiveScanWith[K, T any, O Operator[K, T]](q Queue, in, out grid.Buffer[T], initial T) error {
	c := begin("DeviceExclusiveScanWith", q)
	scan(c, passKernel[T](O(new(K))), in, out, initial, exclusive)
	return c.end()
}

// DeviceExclusiveSum is cub::DeviceScan::ExclusiveSum; see [DeviceExclusiveScan].
func DeviceExclusiveSum[T coop.Number](q Queue, in, out grid.Buffer[T]) error {
	c := begin("DeviceExclusiveSum", q)
	scan(c, sumOf[T](c), in, out, 0, exclusive)
	return c.end()
}

func scan[T any](c *call, k passKernel[T], in, out grid.Buffer[T], initial T, m mode) {
	requireTwin(c, in, out)
	p := k.pass()
	*p = Pass[T]{newLookBack(c, passTiling[T](c, in.Len()), initial), in, out, m}
	c.launchTiles(p.tiling, k)
}

// scanFromFirst is an inclusive scan with no initial value: the first element serves as that of the rest.
func scanFromFirst[T any](c *call, k passKernel[T], in, out grid.Buffer[T]) {
	if requireTwin(c, in, out); c.err == nil && in.Len() > 0 {
		c.launch(grid.Cover(1, 1), &copyKernel[T]{in, out, 1})
		var none T
		p := k.pass()
		*p = Pass[T]{newLookBack(c, passTiling[T](c, in.Len()-1), none), in.Offset(1), out.Offset(1), inclusive}
		p.first = out
		c.launchTiles(p.tiling, k)
	}
}
