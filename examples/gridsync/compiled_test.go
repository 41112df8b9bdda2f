//go:build long

package main

import (
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
)

func TestCompiledCodeAgrees(t *testing.T) {
	agree.Results(t, func(d *grid.Device) (int64, error) { return sum(d, randomValues(20_001), 9) })
	c := grid.Config{Grid: grid.Dim(2), Block: grid.Dim(blockSize), Cooperative: true}
	agree.Faults(t, c, func(d *grid.Device) grid.Kernel { return &reduce{parts: agree.Zeros[int64](d, 2)} })
}
