package algo

import "github.com/simt/simt/grid"

const (
	minTiles   = 16      // tiles grow only once the input makes this many
	minTile    = 1 << 10 // items
	cachedTile = 1 << 14 // the most items that can be read again from cache
)

// A tiling deals n items out in tiles of consecutive ones. It depends on n alone,
// so that no result depends on the machine.
//
// A tile goes to a block of one thread. A core runs a block's threads one after
// another, so more would only add the work of combining their results.
type tiling struct{ n, size int }

func newTiling(n int) tiling { return tiling{n, min(max(n/minTiles, minTile), cachedTile)} }

func (g tiling) tiles() int { return (g.n + g.size - 1) / g.size }

func (g tiling) config() grid.Config { return grid.Cover(g.tiles(), 1) }

// bounds returns the items of a tile, of which there is at least one.
func (g tiling) bounds(tile int) (lo, hi int) { return tile * g.size, min((tile+1)*g.size, g.n) }

// fold combines items lo to hi-1 from left to right. There is at least one.
func fold[T any](lo, hi int, item func(i int) T, op func(a, b T) T) T {
	v := item(lo)
	for i := lo + 1; i < hi; i++ {
		v = op(v, item(i))
	}
	return v
}
