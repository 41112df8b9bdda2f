//go:build long

package main

import (
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
)

func TestCompiledCodeAgrees(t *testing.T) {
	g := randomGraph(5001)
	agree.Results(t, func(d *grid.Device) ([]int32, error) { return search(d, g, 3) })
	agree.Faults(t, grid.Cover(blockSize, blockSize), func(d *grid.Device) grid.Kernel {
		return &expand{starts: agree.Zeros[int32](d, 4), frontier: grid.Upload(d, "frontier", []int32{0, 1, 3, 2})}
	})
}
