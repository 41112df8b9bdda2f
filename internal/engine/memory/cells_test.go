//go:build long

package memory

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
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
			*c.at(i, n), want[i] = step+1, step+1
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
