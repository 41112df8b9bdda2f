package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func TestSum(t *testing.T) {
	values := randomValues(500)
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		total, err := sum(d, values, 3)
		require.NoError(t, err)
		assert.InEpsilon(t, plainSum(values), total, 1e-6)
		assert.Empty(t, d.Findings(), "not even a warning")
	}, gridtest.Archs(), gridtest.Runs(4))
}

func TestEverySumHasTheSameBits(t *testing.T) {
	values := randomValues(500)
	totals, report := gridtest.Outcomes(func(d *grid.Device) (float32, error) { return sum(d, values, 5) }, gridtest.Runs(8))
	require.NoError(t, report.Err())
	assert.Len(t, totals, 1)
}

func Example() {
	main()
	// Output:
	// the sum of 262144 values is 131226; plain Go finds 131226
}
