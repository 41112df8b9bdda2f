package main

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func randomPicture(width, height int) *image.NRGBA {
	r, img := rand.New(rand.NewPCG(1, 2)), image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range img.Pix {
		img.Pix[i] = uint8(r.Uint32())
	}
	return img
}

// plainBlur convolves in both directions at once.
func plainBlur(src *image.NRGBA, sigma float64) (pix []uint8) {
	weights := gaussian(sigma)
	width, height, radius := src.Rect.Dx(), src.Rect.Dy(), len(weights)/2
	for at := range width * height {
		var r, g, b, a float64
		for j, down := range weights {
			for i, across := range weights {
				p := src.NRGBAAt(min(max(at%width+i-radius, 0), width-1), min(max(at/width+j-radius, 0), height-1))
				w := float64(down) * float64(across) * float64(p.A)
				r, g, b, a = r+w*float64(p.R), g+w*float64(p.G), b+w*float64(p.B), a+w
			}
		}
		for _, v := range []float64{r / a, g / a, b / a, a} {
			pix = append(pix, uint8(math.Round(v)))
		}
	}
	return pix
}

func TestBlur(t *testing.T) {
	src := randomPicture(tileWidth+1, tileHeight+1)
	want := plainBlur(src, 0.6)
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		dst, err := blur(d, src, 0.6)
		require.NoError(t, err)
		assert.InDeltaSlice(t, want, dst.Pix, 1)
		assert.Empty(t, d.Findings(), "not even a warning")
	}, gridtest.Archs(), gridtest.Runs(1))
}

func TestOddSizes(t *testing.T) {
	d := grid.NewDevice()
	defer d.Close()
	for _, c := range []struct {
		width, height int
		sigma         float64
	}{{1, 1, 1}, {7, 1, 2}, {2, 2*bandRows + 1, 2}, {3, 2, maxSigma}, {5, 5, 1e-300}} {
		src := randomPicture(c.width, c.height)
		dst, err := blur(d, src, c.sigma)
		require.NoError(t, err)
		assert.InDeltaSlice(t, plainBlur(src, c.sigma), dst.Pix, 1, "%+v", c)
	}
}

func TestHiddenColoursDoNotBleed(t *testing.T) {
	d := grid.NewDevice()
	defer d.Close()
	src := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	src.Pix = []uint8{255, 0, 0, 255, 0, 255, 0, 0}
	dst, err := blur(d, src, 1)
	require.NoError(t, err)
	assert.Equal(t, []uint8{255, 0, 0, 178, 255, 0, 0, 77}, dst.Pix)
}
