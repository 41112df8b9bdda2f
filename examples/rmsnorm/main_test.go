package main

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func TestNormalise(t *testing.T) {
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		r := rand.New(rand.NewPCG(3, 4))
		for _, cols := range []int{4, 4 * (blockSize + 1)} {
			values, weights := randomNormals(r, 2*cols), randomNormals(r, cols)
			got, err := normalise(d, values, weights)
			require.NoError(t, err)
			assert.InEpsilonSlice(t, plainNormalise(values, weights), got, 1e-5)
		}
		assert.Empty(t, d.Findings(), "not even a warning")
	}, gridtest.Archs(), gridtest.Runs(2))
}

func TestRowsMustHoldWholeVectors(t *testing.T) {
	d := grid.NewDevice()
	defer d.Close()
	_, err := normalise(d, make([]float32, 14), make([]float32, 7))
	assert.ErrorContains(t, err, "four at a time")
}

func Example() {
	main()
	// Output:
	// 256 rows of 768, within 1e-4 of plain Go's: true
}
