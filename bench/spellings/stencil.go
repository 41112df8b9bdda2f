package spellings

import (
	"github.com/simt/simt/grid"
)

var stencils = []spelling{
	spell("Matrix", square, func(o operands[float32]) grid.Kernel { return &stencilMatrix{o} }).short(5),
	spell("equalities", tiles(32, 8), func(o operands[float32]) grid.Kernel { return &stencilBorder{o} }),
	spell("offsets, range", square, func(o operands[float32]) grid.Kernel { return &stencilOffsets{o} }),
	spell("flat index", coverSquare, func(o operands[float32]) grid.Kernel { return &stencilFlat{o} }),
	spell("grid stride", quarter, func(o operands[float32]) grid.Kernel { return &stencilStride{o} }),
	spell("int32", square, func(o operands[float32]) grid.Kernel { return &stencilPorted{o.in, o.out, int32(o.n)} }),
}

func coverSquare(n int) grid.Config { return cover(n * n) }

func quarter(n int) grid.Config { return square(n / 2) }

type stencilMatrix struct{ operands[float32] }

//simt:kernel
func (k *stencilMatrix) Run(t *grid.Thread) {
	in, out := k.in.Matrix(k.n), k.out.Matrix(k.n)
	x, y := t.GlobalX(), t.GlobalY()
	if x > 0 && x+1 < in.Cols() && y > 0 && y+1 < in.Rows() {
		out.Store(t, y, x, 0.2*(in.Load(t, y, x)+in.Load(t, y, x-1)+in.Load(t, y, x+1)+in.Load(t, y-1, x)+in.Load(t, y+1, x)))
	}
}

type stencilBorder struct{ operands[float32] }

func (k *stencilBorder) onBorder(i int) bool { return i == 0 || i == k.n-1 }

//simt:kernel
func (k *stencilBorder) Run(t *grid.Thread) {
	x, y := t.GlobalX(), t.GlobalY()
	if x >= k.n || y >= k.n {
		return
	}
	if k.onBorder(x) || k.onBorder(y) {
		k.out.Store(t, y*k.n+x, 0)
		return
	}
	at := func(dx, dy int) float32 { return k.in.Load(t, (y+dy)*k.n+x+dx) }
	k.out.Store(t, y*k.n+x, (at(0, 0)+at(-1, 0)+at(1, 0)+at(0, -1)+at(0, 1))*0.2)
}

type stencilOffsets struct{ operands[float32] }

//simt:kernel
func (k *stencilOffsets) Run(t *grid.Thread) {
	x, y := t.GlobalX()+1, t.GlobalY()+1
	if max(x, y) > k.n-2 {
		return
	}
	centre := k.in.Offset(y*k.n + x)
	var sum float32
	for _, offset := range [...]int{0, -1, 1, -k.n, k.n} {
		sum += centre.Load(t, offset)
	}
	k.out.Store(t, y*k.n+x, sum*0.2)
}

type stencilFlat struct{ operands[float32] }

func (o *operands[T]) five(t *grid.Thread, i int) (centre, left, right, up, down T) {
	return o.in.Load(t, i), o.in.Load(t, i-1), o.in.Load(t, i+1), o.in.Load(t, i-o.n), o.in.Load(t, i+o.n)
}

func mean(a, b, c, d, e float32) float32 { return 0.2 * (a + b + c + d + e) }

//simt:kernel
func (k *stencilFlat) Run(t *grid.Thread) {
	i := t.GlobalX()
	if x, y := i%k.n, i/k.n; x >= 1 && x < k.n-1 && y >= 1 && y < k.n-1 {
		k.out.Store(t, i, mean(k.five(t, i)))
	}
}

type stencilStride struct{ operands[float32] }

//simt:kernel
func (k *stencilStride) Run(t *grid.Thread) {
	for y := 1 + t.GlobalY(); y < k.n-1; y += t.GridDim.Y * t.BlockDim.Y {
		for x := 1 + t.GlobalX(); x < k.n-1; x += t.GridDim.X * t.BlockDim.X {
			k.out.Store(t, y*k.n+x, mean(k.five(t, y*k.n+x)))
		}
	}
}

type stencilPorted struct {
	in, out floats
	n       int32
}

//simt:kernel
func (k stencilPorted) Run(t *grid.Thread) {
	x, y := int32(t.GlobalX()), int32(t.GlobalY())
	if x < 1 || y < 1 || x >= k.n-1 || y >= k.n-1 {
		return
	}
	i := y*k.n + x
	k.out.Store(t, int(i), 0.2*(k.in.Load(t, int(i))+k.in.Load(t, int(i-1))+k.in.Load(t, int(i+1))+k.in.Load(t, int(i-k.n))+k.in.Load(t, int(i+k.n))))
}
