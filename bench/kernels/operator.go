package kernels

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
)

// Adding is a pass of package algo with an operator of the user's own.
type Adding struct{ algo.Pass[int32] }

// Run is one thread.
//
//simt:kernel
func (k *Adding) Run(t *grid.Thread) { k.Apply(t, Add) }

// Add is that operator.
func Add(a, b int32) int32 { return a + b }

// ReduceByAdd gives Add to algo as a function value, in a package that "simt gen" has seen.
func ReduceByAdd(q algo.Queue, in grid.Buffer[int32]) (int32, error) {
	return algo.DeviceReduce(q, in, 0, Add)
}

// ScanByAdd is the same for a scan.
func ScanByAdd(q algo.Queue, in, out grid.Buffer[int32]) error {
	return algo.DeviceInclusiveScan(q, in, out, Add)
}
