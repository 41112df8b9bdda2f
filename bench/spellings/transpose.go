package spellings

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

var transposes = []spelling{
	spell("Matrix, early return", square, func(o operands[float32]) grid.Kernel { return &transposeMatrix{o} }),
	spell("BlockDim", sharing(4*tile*(tile+1), square), func(o operands[float32]) grid.Kernel { return &transposeDynamic{o} }),
	spell("32 by 8", wideTiles, func(o operands[float32]) grid.Kernel { return &transposeRows{o} }).short(tile),
	spell("uint32", square, func(o operands[float32]) grid.Kernel { return &transposePorted{o.out, o.in, uint32(o.n), uint32(o.n)} }),
	spell("flat block", flatTiles, func(o operands[float32]) grid.Kernel { return &transposeFlat{o} }),
}

type transposeMatrix struct{ operands[float32] }

func inside[T any](m grid.Matrix[T], row, col int) bool { return row < m.Rows() && col < m.Cols() }

//simt:kernel
func (k *transposeMatrix) Run(t *grid.Thread) {
	in, out := k.in.Matrix(k.n), k.out.Matrix(k.n)
	s := sharedmem.Array[float32](t, "s", tile*(tile+1)).Matrix(tile + 1)
	if inside(in, t.GlobalY(), t.GlobalX()) {
		s.Store(t, t.ThreadIdx.Y, t.ThreadIdx.X, in.Load(t, t.GlobalY(), t.GlobalX()))
	}
	t.SyncThreads()
	row, col := t.BlockIdx.X*tile+t.ThreadIdx.Y, t.BlockIdx.Y*tile+t.ThreadIdx.X
	if !inside(out, row, col) {
		return
	}
	out.Store(t, row, col, s.Load(t, t.ThreadIdx.X, t.ThreadIdx.Y))
}

type transposeDynamic struct{ operands[float32] }

//simt:kernel
func (k *transposeDynamic) Run(t *grid.Thread) {
	s, side := sharedmem.Dynamic[float32](t), t.BlockDim.X
	tx, ty := t.ThreadIdx.X, t.ThreadIdx.Y
	if x, y := t.GlobalX(), t.GlobalY(); x < k.n && y < k.n {
		s.Store(t, ty*(side+1)+tx, k.in.Load(t, y*k.n+x))
	}
	t.SyncThreads()
	if x, y := t.BlockIdx.Y*side+tx, t.BlockIdx.X*side+ty; x < k.n && y < k.n {
		k.out.Store(t, y*k.n+x, s.Load(t, tx*(side+1)+ty))
	}
}

const wideTile, tileRows = 32, 8

func wideTiles(n int) grid.Config {
	return grid.Config{Grid: tiles(wideTile, wideTile)(n).Grid, Block: grid.Dim(wideTile, tileRows)}
}

type transposeRows struct{ operands[float32] }

//simt:kernel
func (k *transposeRows) Run(t *grid.Thread) {
	s := sharedmem.Array[float32](t, "s", wideTile*(wideTile+1)).Matrix(wideTile + 1)
	tx, ty := t.ThreadIdx.X, t.ThreadIdx.Y
	x, y := t.BlockIdx.X*wideTile+tx, t.BlockIdx.Y*wideTile+ty
	for j := 0; j < wideTile; j += tileRows {
		if x < k.n && y+j < k.n {
			s.Store(t, ty+j, tx, k.in.Load(t, (y+j)*k.n+x))
		}
	}
	t.SyncThreads()
	x, y = t.BlockIdx.Y*wideTile+tx, t.BlockIdx.X*wideTile+ty
	for j := 0; j < wideTile; j += t.BlockDim.Y {
		if x < k.n && y+j < k.n {
			k.out.Store(t, (y+j)*k.n+x, s.Load(t, tx, ty+j))
		}
	}
}

type transposePorted struct {
	out, in       floats
	width, height uint32
}

//simt:kernel
func (k transposePorted) Run(t *grid.Thread) {
	s := sharedmem.Array[float32](t, "s", tile*(tile+1))
	tx, ty := uint32(t.ThreadIdx.X), uint32(t.ThreadIdx.Y)
	x, y := uint32(t.BlockIdx.X)*tile+tx, uint32(t.BlockIdx.Y)*tile+ty
	if x < k.width && y < k.height {
		s.Store(t, int(ty*(tile+1)+tx), k.in.Load(t, int(y*k.width+x)))
	}
	t.SyncThreads()
	x = uint32(t.BlockIdx.Y)*tile + tx
	y = uint32(t.BlockIdx.X)*tile + ty
	if x < k.height && y < k.width {
		k.out.Store(t, int(y*k.height+x), s.Load(t, int(tx*(tile+1)+ty)))
	}
}

type transposeFlat struct{ operands[float32] }

//simt:kernel
func (k *transposeFlat) Run(t *grid.Thread) {
	s := sharedmem.Array[float32](t, "s", tile*tile)
	row, col := t.Rank()/tile, t.Rank()%tile
	top, left := t.BlockIdx.Y*tile, t.BlockIdx.X*tile
	s.Store(t, col*tile+row, k.in.Load(t, (top+row)*k.n+left+col))
	t.SyncThreads()
	k.out.Store(t, (left+row)*k.n+top+col, s.Load(t, t.Rank()))
}
