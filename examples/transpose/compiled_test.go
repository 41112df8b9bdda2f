//go:build long

package main

import (
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
)

func TestCompiledCodeAgrees(t *testing.T) {
	for _, v := range variants {
		agree.Results(t, func(d *grid.Device) ([]float32, error) { return v.transpose(d, randomMatrix(70, 97), 70, 97) })
	}
	agree.Faults(t, grid.Config{Grid: grid.Dim(1), Block: grid.Dim(tileSize, blockRows)}, func(d *grid.Device) grid.Kernel {
		return &naive{matrices{agree.Zeros[float32](d, 900).Matrix(30), agree.Zeros[float32](d, 899).Matrix(30)}}
	})
	agree.Faults(t, grid.Config{Grid: grid.Dim(1), Block: grid.Dim(tileSize+1, blockRows)}, func(d *grid.Device) grid.Kernel {
		return &tiled{matrices{in: agree.Zeros[float32](d, 1600).Matrix(40)}}
	})
}
