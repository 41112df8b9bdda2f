package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func TestSoftmax(t *testing.T) {
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		for _, cols := range []int{4, 4 * (blockSize + 1)} {
			logits := randomLogits(2 * cols)
			got, err := softmaxRows(d, logits, cols)
			require.NoError(t, err)
			assert.InEpsilonSlice(t, plainSoftmax(logits, cols), got, 1e-5)
		}
		assert.Empty(t, d.Findings(), "not even a warning")
	}, gridtest.Archs(), gridtest.Runs(2))
}

func TestRowsMustHoldWholeVectors(t *testing.T) {
	d := grid.NewDevice()
	defer d.Close()
	_, err := softmaxRows(d, randomLogits(14), 7)
	assert.ErrorContains(t, err, "four at a time")
}

func Example() {
	main()
	// Output:
	// 256 rows of 1000, within 1e-6 of plain Go's: true
}
