package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func TestEveryVariantTransposes(t *testing.T) {
	const rows, cols = tileSize + 1, 7
	in := randomMatrix(rows, cols)
	for _, v := range variants {
		t.Run(v.name, func(t *testing.T) {
			gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
				out, err := v.transpose(d, in, rows, cols)
				require.NoError(t, err)
				assert.Equal(t, plainTranspose(in, rows, cols), out)
				assert.Empty(t, d.Findings(), "not even a warning")
			}, gridtest.Archs(), gridtest.Runs(1))
		})
	}
}

func Example() {
	main()
	// Output:
	// naive  600 × 450, equal to plain Go's: true
	// tiled  600 × 450, equal to plain Go's: true
	// padded 600 × 450, equal to plain Go's: true
}
