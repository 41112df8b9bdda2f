//go:build long

package main

import (
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
)

func TestCompiledCodeAgrees(t *testing.T) {
	agree.Results(t, func(d *grid.Device) ([]float32, error) { return softmaxRows(d, randomLogits(5*1004), 1004) })
	agree.Faults(t, grid.Cover(2*blockSize, blockSize), func(d *grid.Device) grid.Kernel {
		return &softmax{agree.Zeros[float32](d, 16), agree.Zeros[float32](d, 15), 8}
	})
}
