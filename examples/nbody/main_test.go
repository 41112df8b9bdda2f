package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func TestSimulate(t *testing.T) {
	bodies := randomBodies(blockSize + 1)
	want := plainSimulate(bodies, 2)
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		moved, err := simulate(d, bodies, 2)
		require.NoError(t, err)
		for i, body := range moved {
			assert.True(t, near(want[i], body), "body %d is at %v, not %v", i, body, want[i])
			assert.False(t, near(bodies[i], body), "body %d has not moved", i)
		}
		assert.Empty(t, d.Findings(), "not even a warning")
	}, gridtest.Archs(), gridtest.Runs(1))
}

func Example() {
	main()
	// Output:
	// 500 bodies, 4 steps, within 1e-5 of plain Go's: true
}
