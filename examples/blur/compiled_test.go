//go:build long

package main

import (
	"image"
	"testing"

	"github.com/simt/simt/constmem"
	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/vec"
)

func TestCompiledCodeAgrees(t *testing.T) {
	agree.Results(t, func(d *grid.Device) (*image.NRGBA, error) { return blur(d, randomPicture(131, 23), 2) })
	agree.Faults(t, cover(9, 3), func(d *grid.Device) grid.Kernel {
		return &blurRows{agree.Zeros[vec.Uchar4](d, 27).Matrix(9), agree.Zeros[vec.Float4](d, 26).Matrix(9), constmem.Upload(d, "weights", gaussian(1))}
	})
	agree.Faults(t, cover(9, 3), func(d *grid.Device) grid.Kernel {
		return &blurColumns{agree.Zeros[vec.Float4](d, 24).Matrix(8), agree.Zeros[vec.Uchar4](d, 27).Matrix(9), 0, constmem.Upload(d, "weights", gaussian(1))}
	})
}
