package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func TestScan(t *testing.T) {
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		for _, n := range []int{0, 33, 2*blockSize + 1} {
			values := randomValues(n)
			data := grid.Upload(d, "data", values)
			require.NoError(t, scan(d, data))
			assert.Equal(t, plainScan(values), data.Download())
		}
		assert.Empty(t, d.Findings(), "not even a warning")
	}, gridtest.Archs(), gridtest.Runs(2))
}

func Example() {
	main()
	// Output:
	// values: [7 6 7 7 2 0 4 4] ...
	// sums:   [7 13 20 27 29 29 33 37] ... 449888
	// equal to plain Go's: true
}
