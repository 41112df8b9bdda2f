//go:build long

package memory

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/engine/event"
)

func TestCellsBehaveAsASlice(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	var c cells
	for _, n := range []int{5, 3*cellsPerPage + 7, cellsPerPage, 2 * cellsPerPage} {
		c.reset()
		want := make([]slot, n)
		near := func() int { return min(max(rng.IntN(4)*cellsPerPage+rng.IntN(16)-8, 0), n-1) }
		for step := range slot(200) {
			i, j := near(), near()
			*c.at(i, n, 1, 0), want[i] = step+1, step+1
			if step%20 == 0 {
				c.clear(min(i, j), max(i, j)+1)
				clear(want[min(i, j) : max(i, j)+1])
			}
		}
		got := make([]slot, n)
		for i := range got {
			got[i] = c.get(i)
		}
		require.Equal(t, want, got)
	}
}

func TestOnlyPagesWithRecentStoresKeepSlots(t *testing.T) {
	const pages, recent = 500, 8
	rng := rand.New(rand.NewPCG(1, 0))
	var c cells
	var stored []int // the cell at each time, from 1
	for now := 1; now < 2000; now++ {
		cell := rng.IntN(pages)*cellsPerPage + now
		*c.at(cell, pages*cellsPerPage, event.Seq(now), event.Seq(max(now-recent, 0))) = slot(now)
		stored = append(stored, cell)
		for then := max(now-recent, 0) + 1; then <= now; then++ {
			require.Equal(t, slot(then), c.get(stored[then-1]))
		}
	}
	require.Less(t, len(c.filled), 4*recent)
}
