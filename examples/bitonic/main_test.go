package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func TestSort(t *testing.T) {
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		for _, n := range []int{7, tileSize + 1} {
			keys := randomKeys(n)
			sorted, err := sort(d, keys)
			require.NoError(t, err)
			slices.Sort(keys)
			assert.Equal(t, keys, sorted)
		}
		assert.Empty(t, d.Findings(), "not even a warning")
	}, gridtest.Archs(), gridtest.Runs(1))
}

func Example() {
	main()
	// Output:
	// sorted 10000 keys, equal to plain Go's: true
}
