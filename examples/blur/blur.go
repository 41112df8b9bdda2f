package main

import (
	"image"
	"math"

	"github.com/simt/simt/constmem"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/vec"
)

const (
	maxSigma = maxRadius / 3
	bandRows = 512 // blurred at a time, which bounds the floats between the two passes
)

// gaussian returns weights that sum to 1, out to three standard deviations on each side.
func gaussian(sigma float64) []float32 {
	radius := int(math.Ceil(3 * sigma))
	bell := func(i int) float64 { return math.Exp(-math.Pow(float64(i-radius)/sigma, 2) / 2) }
	weights, sum := make([]float32, 2*radius+1), 0.0
	for i := range weights {
		sum += bell(i)
	}
	for i := range weights {
		weights[i] = float32(bell(i) / sum)
	}
	return weights
}

// blur returns a blurred copy of src, whose rows must have no gaps between them.
func blur(d *grid.Device, src *image.NRGBA, sigma float64) (*image.NRGBA, error) {
	dst := image.NewNRGBA(src.Rect)
	width, height := src.Rect.Dx(), src.Rect.Dy()
	weights := constmem.Upload(d, "weights", gaussian(sigma))
	defer weights.Free()
	radius := weights.Len() / 2
	in := grid.View[vec.Uchar4](grid.Wrap(d, "in", src.Pix))
	out := grid.View[vec.Uchar4](grid.Wrap(d, "out", dst.Pix))
	between := grid.Alloc[vec.Float4](d, "between", width*min(bandRows+2*radius, height))
	defer between.Free()

	for top := 0; top < height; top += bandRows {
		bottom := min(top+bandRows, height)
		from, to := max(top-radius, 0), min(bottom+radius, height)
		band := rows(between, width, 0, to-from)
		if err := d.Launch(cover(width, to-from), &blurRows{rows(in, width, from, to), band, weights}); err != nil {
			return nil, err
		}
		if err := d.Launch(cover(width, bottom-top), &blurColumns{band, rows(out, width, top, bottom), top - from, weights}); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

func rows[T any](b grid.Buffer[T], width, from, to int) grid.Matrix[T] {
	return b.Slice(from*width, to*width).Matrix(width)
}

func cover(width, height int) grid.Config {
	return grid.Config{
		Grid:  grid.Dim((width+tileWidth-1)/tileWidth, (height+tileHeight-1)/tileHeight),
		Block: grid.Dim(tileWidth, tileHeight),
	}
}
