package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/examples/cases/casetest"
	"github.com/simt/simt/grid"
)

var layouts = map[string]struct {
	stride  int
	totals  []int32
	retries int
	byLock  map[int]int
}{
	"consecutive words":      {1, slices.Repeat([]int32{1}, 32), 0, map[int]int{}},
	"one word":               {0, slices.Repeat([]int32{32}, 32), 31, map[int]int{0: 31}},
	"words 4096 bytes apart": {1024, slices.Repeat([]int32{1}, 8), 7, map[int]int{0: 7}},
	"words 2048 bytes apart": {512, slices.Repeat([]int32{1}, 16), 7, map[int]int{0: 7, 512: 7}},
	"words in one bank":      {32, slices.Repeat([]int32{1}, 32), 0, map[int]int{}},
}

func TestKeplerRetriesByLock(t *testing.T) {
	for name, want := range layouts {
		for seed := range uint64(4) {
			totals, c, err := add(grid.Kepler, seed, want.stride)
			require.NoError(t, err)
			assert.Equal(t, want.totals, totals, name)
			assert.Equal(t, want.retries, c.LockRetries, name)
			assert.Equal(t, want.byLock, c.RetriesByLock, name)
		}
	}
}

func TestLaterCardsHaveNoLocks(t *testing.T) {
	for name, want := range layouts {
		for _, card := range casetest.Cards[1:] {
			totals, c, err := add(card, 1, want.stride)
			require.NoError(t, err)
			assert.Equal(t, want.totals, totals, name)
			assert.Zero(t, c.LockRetries, name)
			assert.Empty(t, c.RetriesByLock, name)
		}
	}
}

func Example() {
	main()
	// Output:
	// The lanes of a warp each add to a shared word:
	//   32 on consecutive words      Kepler    0 retries, by lock map[]
	//   32 on one word               Kepler   31 retries, by lock map[0:31]
	//   8 on words 4096 bytes apart  Kepler    7 retries, by lock map[0:7]
	//   32 on consecutive words      Maxwell   0 retries, by lock map[]
	//   32 on one word               Maxwell   0 retries, by lock map[]
	//   8 on words 4096 bytes apart  Maxwell   0 retries, by lock map[]
}
