package algo

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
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

	tickets, status grid.Buffer[uint32]
	own, running    grid.Buffer[T]
}

func newLookBack[T any](c *call, n int, initial T) lookBack[T] {
	g := newTiling(n, cachedRun)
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
	return element(c, l.running, l.tiling.tiles()-1)
}

// scan gives the caller a run, and the combination of initial and all the items before it. The whole block calls it, once.
func (l *lookBack[T]) scan(t *grid.Thread, item func(i int) T, op func(a, b T) T) (lo, hi int, before T) {
	// Tiles go to blocks in the order that they start, so that none waits for one that is not resident.
	ticket := sharedmem.Array[uint32](t, "algo ticket", 1)
	if t.ThreadIdx.X == 0 {
		ticket.Store(t, 0, atomics.Add(t, l.tickets, 0, 1))
	}
	t.SyncThreads()
	tile := int(ticket.Load(t, 0))

	r, carry := newRake[T](t), sharedmem.PerType[T](t, "algo carry", 1)
	total := scanTile(t, l.tiling, tile, r, item, op)
	if t.ThreadIdx.X == 0 {
		carry.Store(t, 0, l.link(t, tile, total, op))
	}
	t.SyncThreads()
	lo, hi = l.tiling.bounds(t, tile)
	before = carry.Load(t, 0)
	if t.ThreadIdx.X > 0 && lo < hi {
		before = op(before, r.through(t, t.ThreadIdx.X-1, op))
	}
	return lo, hi, before
}

// link publishes a tile's totals, and returns the running total of the tile before.
func (l *lookBack[T]) link(t *grid.Thread, tile int, total T, op func(a, b T) T) T {
	before := l.initial
	if tile > 0 {
		l.own.Store(t, tile, total)
		atomics.Store(t, l.status, tile, ownTotal, atomics.Release)
		from := tile - 1
		for status := nothing; status != runningTotal; {
			if status = atomics.Load(t, l.status, from, atomics.Acquire); status == ownTotal {
				from--
			}
		}
		// Going forwards groups the operands the same way wherever the search ended.
		before = l.running.Load(t, from)
		for i := from + 1; i < tile; i++ {
			before = op(before, l.own.Load(t, i))
		}
	}
	l.running.Store(t, tile, op(before, total))
	atomics.Store(t, l.status, tile, runningTotal, atomics.Release)
	return before
}
