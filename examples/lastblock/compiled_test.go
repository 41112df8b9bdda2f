//go:build long

package main

import (
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
)

func TestCompiledCodeAgrees(t *testing.T) {
	agree.Results(t, func(d *grid.Device) (float32, error) { return sum(d, randomValues(20_001), 67) })
	agree.Faults(t, grid.Cover(2*blockSize, blockSize), func(d *grid.Device) grid.Kernel {
		return &reduce{parts: agree.Zeros[float32](d, 1), tickets: agree.Zeros[uint32](d, 1)}
	})
}
