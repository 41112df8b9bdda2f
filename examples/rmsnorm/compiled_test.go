//go:build long

package main

import (
	"math/rand/v2"
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/vec"
)

func TestCompiledCodeAgrees(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	values, weights := randomNormals(r, 5*1004), randomNormals(r, 1004)
	agree.Results(t, func(d *grid.Device) ([]float32, error) { return normalise(d, values, weights) })
	agree.Faults(t, grid.Cover(blockSize, blockSize), func(d *grid.Device) grid.Kernel {
		m := agree.Zeros[vec.Float4](d, 100).Matrix(100)
		return &rmsNorm{m, m, agree.Zeros[vec.Float4](d, 99)}
	})
}
