//go:build long

package main

import (
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/vec"
)

func TestCompiledCodeAgrees(t *testing.T) {
	agree.Results(t, func(d *grid.Device) ([]vec.Float4, error) { return simulate(d, randomBodies(201), 2) })
	c := grid.Config{Grid: grid.Dim(1), Block: grid.Dim(blockSize), SharedBytes: 1000}
	agree.Faults(t, c, func(d *grid.Device) grid.Kernel { return &step{bodies: agree.Zeros[vec.Float4](d, 100)} })
}
