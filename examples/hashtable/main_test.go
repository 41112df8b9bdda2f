package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

func TestInsertAndLookUp(t *testing.T) {
	entries, keys := randomEntries(2*blockSize + 1)
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		h := newTable(d, 7)
		require.NoError(t, h.insertAll(d, entries))
		values, err := h.lookupAll(d, keys)
		require.NoError(t, err)
		assert.Equal(t, plainLookup(entries, keys), values)
		assert.Empty(t, d.Findings(), "not even a warning")
	}, gridtest.Archs(), gridtest.Runs(5))
}

func TestFullTable(t *testing.T) {
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		h := newTable(d, 1)
		require.EqualError(t, h.insertAll(d, []entry{{1, 1}, {2, 2}, {3, 3}}), "the table is full: 1 entries did not fit")
		values, err := h.lookupAll(d, []uint32{4})
		require.NoError(t, err)
		assert.Equal(t, []uint32{none}, values)
		assert.Empty(t, d.Findings(), "not even a warning")
	}, gridtest.Archs(), gridtest.Runs(2))
}

func Example() {
	main()
	// Output:
	// 100000 inserts and lookups, equal to a Go map's: true
}
