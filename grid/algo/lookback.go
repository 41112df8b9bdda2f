package algo

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
)

// What a tile has published.
const (
	nothing uint32 = iota
	ownTotal
	runningTotal
)

// A lookBack scans in a single pass, by Merrill and Garland's decoupled
// look-back. A tile publishes its own total as soon as it can, and then adds up
// its predecessors' totals, back to one that already knows its running total.
type lookBack[T any] struct {
	tiling  tiling
	initial T
	first   grid.Buffer[T] // unless it is empty, its first element stands for initial

	tickets, status grid.Buffer[uint32]
	own, running    grid.Buffer[T]
}

func newLookBack[T any](c *call, g tiling, initial T) lookBack[T] {
	if c.gpu {
		return newTree(c, g, initial)
	}
	l := lookBack[T]{
		tiling: g, initial: initial,
		tickets: temp[uint32](c, "tickets", 1), status: temp[uint32](c, "status", g.tiles()),
		own: temp[T](c, "tile totals", g.tiles()), running: temp[T](c, "running totals", g.tiles()),
	}
	fill(c, l.tickets, 0)
	fill(c, l.status, nothing)
	return l
}

// total returns to the host, after the launch, the combination of initial and every item.
func (l *lookBack[T]) total(c *call) T {
	if l.tiling.n == 0 {
		return l.initial
	}
	return element(c, l.running, l.running.Len()-1)
}

// claim gives the caller a tile. They go out in the order that blocks start, so
// that none waits for one that is not resident.
func (l *lookBack[T]) claim(t *grid.Thread) int { return int(atomics.Add(t, l.tickets, 0, 1)) }

// scan claims a tile, and returns its bounds and the combination of initial and all the items before it.
func (l *lookBack[T]) scan(t *grid.Thread, item func(i int) T, op func(a, b T) T) (lo, hi int, before T) {
	tile := l.claim(t)
	lo, hi = l.tiling.bounds(tile)
	return lo, hi, l.link(t, tile, fold(lo, hi, item, op), op)
}

// link publishes a tile's totals, and returns the running total of the tile before.
func (l *lookBack[T]) link(t *grid.Thread, tile int, total T, op func(a, b T) T) T {
	var from int
	if tile > 0 {
		from = tile - 1
		l.own.Store(t, tile, total)
		atomics.Store(t, l.status, tile, ownTotal, atomics.Release)
		for status := nothing; status != runningTotal; {
			if status = atomics.Load(t, l.status, from, atomics.Acquire); status == ownTotal {
				from--
			}
		}
	}
	// A block has one thread. But "simt gen" writes all the code from a loop that polls to the next barrier twice.
	t.SyncThreads()

	before := l.initial
	switch {
	case tile > 0:
		// Going forwards groups the operands the same way wherever the search ended.
		before = l.running.Load(t, from)
		for i := from + 1; i < tile; i++ {
			before = op(before, l.own.Load(t, i))
		}
	case l.first.Len() > 0:
		before = l.first.Load(t, 0)
	}
	l.running.Store(t, tile, op(before, total))
	atomics.Store(t, l.status, tile, runningTotal, atomics.Release)
	return before
}
