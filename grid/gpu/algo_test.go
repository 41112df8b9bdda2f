//go:build long

package gpu_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
)

// This package has no generated code. If the library's own is stale, run go generate ./internal/gpualgo.
func TestAlgosCommonCallsNeedNoGeneratedCode(t *testing.T) {
	calls := func(d *grid.Device) []any {
		host := sequence(100_000)
		slices.Reverse(host)
		in, sums, sorted := grid.Upload(d, "in", host), grid.Alloc[int32](d, "sums", len(host)), grid.Alloc[int32](d, "sorted", len(host))
		counts := grid.Alloc[uint32](d, "counts", 256)
		sum, err := algo.DeviceSum(d, in)
		require.NoError(t, errors.Join(err, algo.DeviceInclusiveSum(d, in, sums), algo.DeviceSortKeys(d, in, sorted), algo.DeviceHistogram(d, in, counts)))
		return []any{sum, sums.Download(), sorted.Download(), counts.Download()}
	}
	onBoth(t, func(t *testing.T, d *grid.Device) {
		got := calls(d)
		if !isStandIn(d) {
			cpu := grid.NewDevice()
			defer cpu.Close()
			assert.True(t, assert.ObjectsAreEqual(calls(cpu), got))
		}
	})
}
