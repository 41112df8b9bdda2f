package spellings

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

var matmuls = []spelling{
	spell("Matrix, range", square, func(o operands[float32]) grid.Kernel { return &matmulMatrix{o} }),
	spell("BlockDim", sharing(8*tile*tile, square), func(o operands[float32]) grid.Kernel { return &matmulDynamic{o} }),
	spell("guards", square, func(o operands[float32]) grid.Kernel { return &matmulGuards{o} }).short(5),
	spell("methods, field", square, func(o operands[float32]) grid.Kernel { return &matmulMethods{o, tile} }),
	spell("int32", square, func(o operands[float32]) grid.Kernel { return &matmulPorted{o.out, o.in, o.b, int32(o.n)} }),
	spell("flat block", flatTiles, func(o operands[float32]) grid.Kernel { return &matmulFlat{o} }),
}

// flatTiles covers a square with tiles whose blocks have one axis.
func flatTiles(n int) grid.Config {
	return grid.Config{Grid: square(n).Grid, Block: grid.Dim(tile * tile)}
}

type matmulMatrix struct{ operands[float32] }

//simt:kernel
func (k *matmulMatrix) Run(t *grid.Thread) {
	a, b, c := k.in.Matrix(k.n), k.b.Matrix(k.n), k.out.Matrix(k.n)
	as := sharedmem.Array[float32](t, "as", tile*tile).Matrix(tile)
	bs := sharedmem.Array[float32](t, "bs", tile*tile).Matrix(tile)
	x, y := t.ThreadIdx.X, t.ThreadIdx.Y
	var sum float32
	for phase := range k.n / tile {
		as.Store(t, y, x, a.Load(t, t.GlobalY(), phase*tile+x))
		bs.Store(t, y, x, b.Load(t, phase*tile+y, t.GlobalX()))
		t.SyncThreads()
		for j := range as.Cols() {
			sum += as.Load(t, y, j) * bs.Load(t, j, x)
		}
		t.SyncThreads()
	}
	c.Store(t, t.GlobalY(), t.GlobalX(), sum)
}

type matmulDynamic struct{ operands[float32] }

//simt:kernel
func (k *matmulDynamic) Run(t *grid.Thread) {
	side, shared := t.BlockDim.X, sharedmem.Dynamic[float32](t)
	as, bs := shared.Slice(0, side*side), shared.Offset(side*side)
	tx, ty := t.ThreadIdx.X, t.ThreadIdx.Y
	row, col := t.BlockIdx.Y*side+ty, t.BlockIdx.X*side+tx
	var sum float32
	for k0 := 0; k0 < k.n; k0 += side {
		as.Store(t, ty*side+tx, k.in.Load(t, row*k.n+k0+tx))
		bs.Store(t, ty*side+tx, k.b.Load(t, (k0+ty)*k.n+col))
		t.SyncThreads()
		for j := range side {
			sum += as.Load(t, ty*side+j) * bs.Load(t, j*side+tx)
		}
		t.SyncThreads()
	}
	k.out.Store(t, row*k.n+col, sum)
}

type matmulGuards struct{ operands[float32] }

// at returns an element of a square matrix, or 0 outside it.
func (k *matmulGuards) at(t *grid.Thread, m floats, row, col int) float32 {
	if row < k.n && col < k.n {
		return m.Load(t, row*k.n+col)
	}
	return 0
}

//simt:kernel
func (k *matmulGuards) Run(t *grid.Thread) {
	as, bs := sharedmem.Array[float32](t, "as", tile*tile), sharedmem.Array[float32](t, "bs", tile*tile)
	tx, ty, row, col := t.ThreadIdx.X, t.ThreadIdx.Y, t.GlobalY(), t.GlobalX()
	var sum float32
	for phase := 0; phase < (k.n+tile-1)/tile; phase++ {
		as.Store(t, t.Rank(), k.at(t, k.in, row, phase*tile+tx))
		bs.Store(t, t.Rank(), k.at(t, k.b, phase*tile+ty, col))
		t.SyncThreads()
		for j := 0; j < tile; j++ {
			sum += as.Load(t, ty*tile+j) * bs.Load(t, j*tile+tx)
		}
		t.SyncThreads()
	}
	if row >= k.n || col >= k.n {
		return
	}
	k.out.Store(t, row*k.n+col, sum)
}

type matmulMethods struct {
	operands[float32]
	side int
}

type tilePair struct{ a, b grid.Matrix[float32] }

func (p tilePair) dot(t *grid.Thread, row, col int) (sum float32) {
	for j := range p.a.Cols() {
		sum += p.a.Load(t, row, j) * p.b.Load(t, j, col)
	}
	return sum
}

func (k *matmulMethods) stage(t *grid.Thread, p tilePair, start int) {
	x, y := t.ThreadIdx.X, t.ThreadIdx.Y
	p.a.Store(t, y, x, k.in.Load(t, t.GlobalY()*k.n+start+x))
	p.b.Store(t, y, x, k.b.Load(t, (start+y)*k.n+t.GlobalX()))
}

//simt:kernel
func (k *matmulMethods) Run(t *grid.Thread) {
	p := tilePair{
		sharedmem.Array[float32](t, "a", k.side*k.side).Matrix(k.side),
		sharedmem.Array[float32](t, "b", k.side*k.side).Matrix(k.side),
	}
	var sum float32
	for start := 0; start < k.n; start += k.side {
		k.stage(t, p, start)
		t.SyncThreads()
		sum += p.dot(t, t.ThreadIdx.Y, t.ThreadIdx.X)
		t.SyncThreads()
	}
	k.out.Store(t, t.GlobalY()*k.n+t.GlobalX(), sum)
}

type matmulPorted struct {
	c, a, b floats
	n       int32
}

//simt:kernel
func (k matmulPorted) Run(t *grid.Thread) {
	as, bs := sharedmem.Array[float32](t, "as", tile*tile), sharedmem.Array[float32](t, "bs", tile*tile)
	bx, by, tx, ty := int32(t.BlockIdx.X), int32(t.BlockIdx.Y), int32(t.ThreadIdx.X), int32(t.ThreadIdx.Y)
	first := k.n * tile * by
	var sum float32
	for a, b := first, tile*bx; a <= first+k.n-1; a, b = a+tile, b+tile*k.n {
		as.Store(t, int(ty*tile+tx), k.a.Load(t, int(a+k.n*ty+tx)))
		bs.Store(t, int(ty*tile+tx), k.b.Load(t, int(b+k.n*ty+tx)))
		t.SyncThreads()
		for j := int32(0); j < tile; j++ {
			sum += as.Load(t, int(ty*tile+j)) * bs.Load(t, int(j*tile+tx))
		}
		t.SyncThreads()
	}
	k.c.Store(t, int(first+tile*bx+k.n*ty+tx), sum)
}

type matmulFlat struct{ operands[float32] }

//simt:kernel
func (k *matmulFlat) Run(t *grid.Thread) {
	as, bs := sharedmem.Array[float32](t, "as", tile*tile), sharedmem.Array[float32](t, "bs", tile*tile)
	row, col := t.ThreadIdx.X/tile, t.ThreadIdx.X%tile
	a, b := k.in.Offset(t.BlockIdx.Y*tile*k.n), k.b.Offset(t.BlockIdx.X*tile)
	var sum float32
	for range k.n / tile {
		as.Store(t, row*tile+col, a.Load(t, row*k.n+col))
		bs.Store(t, row*tile+col, b.Load(t, row*k.n+col))
		t.SyncThreads()
		a, b = a.Offset(tile), b.Offset(tile*k.n)
		for j := range tile {
			sum += as.Load(t, row*tile+j) * bs.Load(t, j*tile+col)
		}
		t.SyncThreads()
	}
	k.out.Store(t, (t.BlockIdx.Y*tile+row)*k.n+t.BlockIdx.X*tile+col, sum)
}
