package main

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

const tileSize = 16

// matmul sets c to the product of a and b. A block computes a square tile of c,
// and stages each pair of tiles that it needs in shared memory.
type matmul struct{ a, b, c grid.Matrix[float32] }

//simt:kernel
func (k *matmul) Run(t *grid.Thread) {
	as := sharedmem.Array[float32](t, "as", tileSize*tileSize).Matrix(tileSize)
	bs := sharedmem.Array[float32](t, "bs", tileSize*tileSize).Matrix(tileSize)
	tx, ty := t.ThreadIdx.X, t.ThreadIdx.Y
	row, col := t.GlobalY(), t.GlobalX()

	var sum float32
	for base := 0; base < k.a.Cols(); base += tileSize {
		as.Store(t, ty, tx, loadOrZero(t, k.a, row, base+tx))
		bs.Store(t, ty, tx, loadOrZero(t, k.b, base+ty, col))
		t.SyncThreads() // the tiles are whole
		for i := range tileSize {
			sum += as.Load(t, ty, i) * bs.Load(t, i, tx)
		}
		t.SyncThreads() // nobody still reads them
	}
	if row < k.c.Rows() && col < k.c.Cols() {
		k.c.Store(t, row, col, sum)
	}
}

func loadOrZero(t *grid.Thread, m grid.Matrix[float32], row, col int) float32 {
	if row < m.Rows() && col < m.Cols() {
		return m.Load(t, row, col)
	}
	return 0
}
