package grid

import "github.com/simt/simt/internal/core"

// A Matrix is a buffer read as rows: CUDA's T m[][cols].
type Matrix[T any] struct {
	b    Buffer[T]
	cols int
}

// Matrix returns b as rows of cols elements, which must be at least 1.
func (b Buffer[T]) Matrix(cols int) Matrix[T] {
	if cols < 1 {
		refuse(b.v.H, core.BadArgument, "a matrix needs at least 1 column, and got %d", cols)
	}
	return Matrix[T]{b, cols}
}

// Load is m[row][col]: element row*cols+col of the buffer. A column outside its row is a fault too.
func (m Matrix[T]) Load(t *Thread, row, col int) T {
	return loadAt(m, t, row, col, func(m Matrix[T], t *Thread, row, col int) T {
		if uint(col) >= uint(m.cols) {
			t.failColumn("load", m.b.v.H, row, col, m.cols)
		}
		return m.b.Load(t, row*m.cols+col)
	})
}

// Store is m[row][col] = v, with the checks of [Matrix.Load].
func (m Matrix[T]) Store(t *Thread, row, col int, v T) {
	storeAt(m, t, row, col, v, func(m Matrix[T], t *Thread, row, col int, v T) {
		if uint(col) >= uint(m.cols) {
			t.failColumn("store", m.b.v.H, row, col, m.cols)
		}
		m.b.Store(t, row*m.cols+col, v)
	})
}

// loadAt and storeAt let Load and Store inline, as load and store do a Buffer's.

func loadAt[T any](m Matrix[T], t *Thread, row, col int, body func(Matrix[T], *Thread, int, int) T) T {
	return body(m, t, row, col)
}

func storeAt[T any](m Matrix[T], t *Thread, row, col int, v T, body func(Matrix[T], *Thread, int, int, T)) {
	body(m, t, row, col, v)
}

//go:noinline
func (t *Thread) failColumn(op string, h *core.Handle, row, col, cols int) {
	t.core().Fail(op, h.ColumnError(row, col, cols))
}

// Rows returns the number of whole rows.
func (m Matrix[T]) Rows() int { return m.b.Len() / max(m.cols, 1) }

// Cols returns the length of a row.
func (m Matrix[T]) Cols() int { return m.cols }

// Buffer returns the elements, row after row.
func (m Matrix[T]) Buffer() Buffer[T] { return m.b }
