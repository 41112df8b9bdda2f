//go:build long

package main

import (
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
)

func TestCompiledCodeAgrees(t *testing.T) {
	agree.Results(t, func(d *grid.Device) ([]int32, error) {
		data := grid.Upload(d, "data", randomValues(blockSize*blockSize+1))
		err := scan(d, data)
		return data.Download(), err
	})
	c := grid.Cover(2*blockSize, blockSize)
	agree.Faults(t, c, func(d *grid.Device) grid.Kernel { return &scanBlocks{totals: agree.Zeros[int32](d, 1)} })
	agree.Faults(t, c, func(d *grid.Device) grid.Kernel { return &addTotals{data: agree.Zeros[int32](d, 200)} })
}
