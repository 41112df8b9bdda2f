package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func TestSearch(t *testing.T) {
	g := randomGraph(300)
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		depths, err := search(d, g, 7)
		require.NoError(t, err)
		assert.Equal(t, plainSearch(g, 7), depths)
		assert.Empty(t, d.Findings(), "not even a warning")
	}, gridtest.Archs(), gridtest.Runs(3))
}

func Example() {
	main()
	// Output:
	// 100000 vertices, 298895 edges, 18 levels; equal to plain Go's: true
}
