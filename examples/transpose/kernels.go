package main

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

// A block of tileSize × blockRows threads moves a square tile.
const (
	tileSize  = 32
	blockRows = 8
)

// matrices are the arguments of every variant: out becomes the transpose of in.
type matrices struct{ in, out grid.Matrix[float32] }

// naive reads rows and writes columns, so a warp's stores touch 32 sectors.
type naive struct{ matrices }

//simt:kernel
func (k *naive) Run(t *grid.Thread) {
	x := t.BlockIdx.X*tileSize + t.ThreadIdx.X
	y := t.BlockIdx.Y*tileSize + t.ThreadIdx.Y
	for j := 0; j < tileSize; j += blockRows {
		if x < k.in.Cols() && y+j < k.in.Rows() {
			k.out.Store(t, x, y+j, k.in.Load(t, y+j, x))
		}
	}
}

// tiled turns the tile in shared memory, so that global loads and stores are both
// coalesced. But a column of the tile lies in one bank: a 32-way conflict.
type tiled struct{ matrices }

//simt:kernel
func (k *tiled) Run(t *grid.Thread) {
	k.moveThrough(t, sharedmem.Array[float32](t, "tile", tileSize*tileSize).Matrix(tileSize))
}

// padded adds a column to the tile, which spreads each column over all the banks.
type padded struct{ matrices }

//simt:kernel
func (k *padded) Run(t *grid.Thread) {
	k.moveThrough(t, sharedmem.Array[float32](t, "tile", tileSize*(tileSize+1)).Matrix(tileSize+1))
}

func (m *matrices) moveThrough(t *grid.Thread, tile grid.Matrix[float32]) {
	tx, ty := t.ThreadIdx.X, t.ThreadIdx.Y
	x, y := t.BlockIdx.X*tileSize+tx, t.BlockIdx.Y*tileSize+ty
	for j := 0; j < tileSize; j += blockRows {
		if x < m.in.Cols() && y+j < m.in.Rows() {
			tile.Store(t, ty+j, tx, m.in.Load(t, y+j, x))
		}
	}
	t.SyncThreads()
	x, y = t.BlockIdx.Y*tileSize+tx, t.BlockIdx.X*tileSize+ty
	for j := 0; j < tileSize; j += blockRows {
		if x < m.out.Cols() && y+j < m.out.Rows() {
			m.out.Store(t, y+j, x, tile.Load(t, tx, ty+j))
		}
	}
}
