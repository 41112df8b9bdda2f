//go:build long

package main

import (
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
)

func TestCompiledCodeAgrees(t *testing.T) {
	for _, s := range steps {
		agree.Results(t, func(d *grid.Device) (int32, error) { return s.sum(d, randomValues(5001)) })
		agree.Faults(t, grid.Cover(2*blockSize, blockSize), func(d *grid.Device) grid.Kernel {
			return s.kernel(sums{agree.Zeros[int32](d, 200), agree.Zeros[int32](d, 1)})
		})
	}
}
