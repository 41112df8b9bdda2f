//go:build long

package main

import (
	"slices"
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
)

func TestCompiledCodeAgrees(t *testing.T) {
	for _, v := range variants {
		agree.Results(t, func(d *grid.Device) ([]int32, error) {
			kept, err := v.filter(d, randomValues(5001))
			slices.Sort(kept)
			return kept, err
		})
		agree.Faults(t, grid.Cover(blockSize, blockSize), func(d *grid.Device) grid.Kernel {
			return v.kernel(lists{in: grid.Upload(d, "in", []int32{0, -1, 5}), count: agree.Zeros[int32](d, 1)})
		})
	}
}
