package algo

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

const (
	maxSlots = 256
	rowSlots = 17 // odd, so that the threads that scan rows use different banks
	maxRows  = (maxSlots + rowSlots - 1) / rowSlots
)

// A rake scans up to maxSlots values in shared memory. A thread for each row of
// slots scans that row, and then one thread scans the rows' totals.
type rake[T any] struct{ slots, rows grid.Buffer[T] }

func newRake[T any](t *grid.Thread) rake[T] {
	return rake[T]{sharedmem.PerType[T](t, "algo slots", maxSlots), sharedmem.PerType[T](t, "algo rows", maxRows)}
}

// scan returns the total of the first n slots, which the block has just stored.
// The whole block calls it. Slots may be stored again at once, unless through is used.
func (r rake[T]) scan(t *grid.Thread, n int, op func(a, b T) T) T {
	rows := (n + rowSlots - 1) / rowSlots
	t.SyncThreads()
	if row := t.Rank(); row < rows {
		r.rows.Store(t, row, scanInPlace(t, r.slots, row*rowSlots, min((row+1)*rowSlots, n), op))
	}
	t.SyncThreads()
	if t.Rank() == 0 {
		scanInPlace(t, r.rows, 0, rows, op)
	}
	t.SyncThreads()
	return r.rows.Load(t, rows-1)
}

// through returns, after scan, the combination of slots 0 to slot.
func (r rake[T]) through(t *grid.Thread, slot int, op func(a, b T) T) T {
	v := r.slots.Load(t, slot)
	if slot >= rowSlots {
		v = op(r.rows.Load(t, slot/rowSlots-1), v)
	}
	return v
}

// scanInPlace is one thread's inclusive scan of s[lo:hi], which is not empty. It returns the total.
func scanInPlace[T any](t *grid.Thread, s grid.Buffer[T], lo, hi int, op func(a, b T) T) T {
	v := s.Load(t, lo)
	for i := lo + 1; i < hi; i++ {
		v = op(v, s.Load(t, i))
		s.Store(t, i, v)
	}
	return v
}
