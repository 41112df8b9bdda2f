package algo

import "github.com/simt/simt/grid"

const (
	tileThreads = 32  // threads in a block
	minTiles    = 32  // runs grow only once the input makes this many tiles
	minRun      = 4   // items for a thread
	cachedRun   = 512 // the most that lets a tile be read again from cache
)

// A tiling deals n items out: a tile to each block, and a run of consecutive
// items to each thread. That keeps operands in order, and suits a CPU's caches.
// It depends on n alone, so that no result depends on the machine.
type tiling struct{ n, run int }

func newTiling(n, maxRun int) tiling {
	return tiling{n, min(max(n/(tileThreads*minTiles), minRun), maxRun)}
}

func (g tiling) runs() int  { return (g.n + g.run - 1) / g.run }
func (g tiling) tiles() int { return (g.runs() + tileThreads - 1) / tileThreads }

func (g tiling) config() grid.Config { return grid.Cover(g.runs(), tileThreads) }

// bounds returns the caller's run in a tile. It is empty past the end of the input.
func (g tiling) bounds(t *grid.Thread, tile int) (lo, hi int) {
	lo = (tile*tileThreads + t.ThreadIdx.X) * g.run
	return lo, min(lo+g.run, g.n)
}

// scanTile leaves the totals of a tile's runs scanned in r, and returns the tile's total.
func scanTile[T any](t *grid.Thread, g tiling, tile int, r rake[T], item func(i int) T, op func(a, b T) T) T {
	if lo, hi := g.bounds(t, tile); lo < hi {
		r.slots.Store(t, t.ThreadIdx.X, fold(lo, hi, item, op))
	}
	return r.scan(t, min(g.runs()-tile*tileThreads, tileThreads), op)
}

// fold combines items lo to hi-1, of which there is at least one. Taking four
// at a time shortens the chain of operations that wait for each other.
func fold[T any](lo, hi int, item func(i int) T, op func(a, b T) T) T {
	v, i := item(lo), lo+1
	for ; i+4 <= hi; i += 4 {
		v = op(v, op(op(item(i), item(i+1)), op(item(i+2), item(i+3))))
	}
	for ; i < hi; i++ {
		v = op(v, item(i))
	}
	return v
}
