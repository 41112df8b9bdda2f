//go:build long

package main

import (
	"math/rand/v2"
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
)

func TestCompiledCodeAgrees(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	a, b := randomMatrix(r, 33, 65), randomMatrix(r, 65, 40)
	agree.Results(t, func(d *grid.Device) (matrix, error) { return multiply(d, a, b) })
	agree.Faults(t, grid.Config{Grid: grid.Dim(1), Block: grid.Dim(tileSize, tileSize+1)}, func(d *grid.Device) grid.Kernel {
		m := agree.Zeros[float32](d, 400).Matrix(20)
		return &matmul{m, m, m}
	})
}
