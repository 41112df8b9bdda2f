package main

import (
	"github.com/simt/simt/constmem"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/vec"
	"github.com/simt/simt/sharedmem"
)

// Both kernels run in blocks of tileWidth × tileHeight threads, one for each pixel.
const (
	tileWidth  = 64
	tileHeight = 4
	maxRadius  = 96
)

// blurRows blurs along rows, and repeats the edge pixels. Its results are
// multiplied by alpha, so that a transparent pixel's colour does not bleed.
type blurRows struct {
	in      grid.Matrix[vec.Uchar4]
	out     grid.Matrix[vec.Float4]
	weights constmem.Array[float32]
}

//simt:kernel
func (k *blurRows) Run(t *grid.Thread) {
	const cols = tileWidth + 2*maxRadius
	tile := sharedmem.Array[vec.Float4](t, "tile", tileHeight*cols).Matrix(cols)
	tx, ty, radius := t.ThreadIdx.X, t.ThreadIdx.Y, k.weights.Len()/2
	x, y := t.GlobalX(), t.GlobalY()

	// The tile has a halo of radius pixels on each side.
	if y < k.in.Rows() {
		left := t.BlockIdx.X*tileWidth - radius
		for i := tx; i < tileWidth+2*radius; i += tileWidth {
			p := k.in.Load(t, y, min(max(left+i, 0), k.in.Cols()-1))
			tile.Store(t, ty, i, vec.Make4(float32(p.X), float32(p.Y), float32(p.Z), 1).Scale(float32(p.W)))
		}
	}
	t.SyncThreads()

	if x < k.in.Cols() && y < k.in.Rows() {
		var sum vec.Float4
		for i := range k.weights.Len() {
			sum = sum.Add(tile.Load(t, ty, tx+i).Scale(k.weights.Load(t, i)))
		}
		k.out.Store(t, y, x, sum)
	}
}

// blurColumns blurs along columns, and divides by alpha again. Row 0 of out is row top of in.
type blurColumns struct {
	in      grid.Matrix[vec.Float4]
	out     grid.Matrix[vec.Uchar4]
	top     int
	weights constmem.Array[float32]
}

//simt:kernel
func (k *blurColumns) Run(t *grid.Thread) {
	x, y := t.GlobalX(), t.GlobalY()
	if x >= k.out.Cols() || y >= k.out.Rows() {
		return
	}
	first, last := k.top+y-k.weights.Len()/2, k.in.Rows()-1
	var sum vec.Float4
	for i := range k.weights.Len() {
		sum = sum.Add(k.in.Load(t, min(max(first+i, 0), last), x).Scale(k.weights.Load(t, i)))
	}
	var p vec.Uchar4
	if sum.W >= 0.5 {
		p = vec.Make4(toByte(sum.X/sum.W), toByte(sum.Y/sum.W), toByte(sum.Z/sum.W), toByte(sum.W))
	}
	k.out.Store(t, y, x, p)
}

func toByte(v float32) uint8 { return uint8(v + 0.5) }
