package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func TestEveryStepSums(t *testing.T) {
	for _, s := range steps {
		t.Run(s.name, func(t *testing.T) {
			gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
				values := randomValues(s.perThread*blockSize + 33)
				total, err := s.sum(d, values)
				require.NoError(t, err)
				assert.Equal(t, plainSum(values), total)
				assert.Empty(t, d.Findings(), "not even a warning")
			}, gridtest.Archs(), gridtest.Runs(1))
		})
	}
}

func TestShortInputs(t *testing.T) {
	d := grid.NewDevice()
	defer d.Close()
	for _, s := range steps {
		for _, n := range []int{0, 1, 7, 33, 65} {
			total, err := s.sum(d, randomValues(n))
			require.NoError(t, err)
			assert.Equal(t, plainSum(randomValues(n)), total, "%s of %d", s.name, n)
		}
	}
}

func Example() {
	main()
	// Output:
	// plain Go     49938231
	// interleaved  49938231
	// strided      49938231
	// sequential   49938231
	// addOnLoad    49938231
	// lastWarp     49938231
	// shuffled     49938231
	// gridStride   49938231
	// library      49938231
}
