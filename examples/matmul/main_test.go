package main

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func TestMultiply(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	a, b := randomMatrix(r, 7, tileSize+1), randomMatrix(r, tileSize+1, 9)
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		c, err := multiply(d, a, b)
		require.NoError(t, err)
		assert.InDeltaSlice(t, plainMultiply(a, b).data, c.data, 1e-5)
		assert.Empty(t, d.Findings(), "not even a warning")
	}, gridtest.Archs(), gridtest.Runs(1))
}

func Example() {
	main()
	// Output:
	// 150 × 200 times 200 × 100, within 0.001 of plain Go's: true
}
