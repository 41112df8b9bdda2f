//go:build long

package main

import (
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
)

func TestCompiledCodeAgrees(t *testing.T) {
	agree.Results(t, func(d *grid.Device) ([]uint32, error) { return sort(d, randomKeys(1000)) })
	c := grid.Cover(2*blockSize, blockSize)
	agree.Faults(t, c, func(d *grid.Device) grid.Kernel { return &mergeTile{agree.Zeros[uint32](d, 2*tileSize-7), 2, tileSize} })
	agree.Faults(t, c, func(d *grid.Device) grid.Kernel {
		return &mergeStep{agree.Zeros[uint32](d, 2*tileSize-7), 2 * tileSize, tileSize}
	})
}
