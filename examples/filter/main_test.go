package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func TestEveryVariantFilters(t *testing.T) {
	values := randomValues(blockSize + 33)
	for _, v := range variants {
		t.Run(v.name, func(t *testing.T) {
			gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
				kept, err := v.filter(d, values)
				require.NoError(t, err)
				slices.Sort(kept)
				assert.Equal(t, plainFilter(values), kept)
				assert.Empty(t, d.Findings(), "not even a warning")
			}, gridtest.Archs(), gridtest.Runs(5))
		})
	}
}

func Example() {
	main()
	// Output:
	// byBallot kept 50067 of 100000, the same as plain Go: true
	// byGroup  kept 50067 of 100000, the same as plain Go: true
}
