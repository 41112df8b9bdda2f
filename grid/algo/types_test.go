//go:build long

package algo_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
	"github.com/simt/simt/grid/coop"
)

func TestReductionOfManyTiles(t *testing.T) {
	d := grid.NewDevice()
	defer d.Close()
	const n = 1025<<14 + 1 // even the tiles' totals pass one tile
	sum, err := algo.DeviceSum(d, grid.Wrap(d, "in", slices.Repeat([]uint8{3}, n)))
	require.NoError(t, err)
	assert.EqualValues(t, 3*n%256, sum)
}

func TestLargeElements(t *testing.T) {
	type row [1000]int64
	native(t, 9, func(x trial, n int) {
		op := func(a, b row) row { a[999] += b[999]; return a }
		host, in := upload(x, n, func() row { return row{999: x.rand.Int64()} })
		require.NoError(x, algo.DeviceExclusiveScan(x.d, in, in, row{}, op))
		same(x, running(row{}, host, op)[:n], in.Download(), "the scan")
	})
}

func TestSumsAndExtremes(t *testing.T) {
	type level int16
	eachSize(t, func(x trial, n int) {
		host, in := upload(x, n, func() level { return level(x.rand.IntN(400) - 100) })
		sum, err := algo.DeviceSum(x.d, in)
		require.NoError(x, err)
		assert.Equal(x, running(0, host, coop.Plus)[n], sum)
		if n == 0 {
			return
		}
		i, least, err := algo.DeviceArgMin(x.d, in)
		require.NoError(x, err)
		assert.Equal(x, slices.Min(host), least)
		assert.Equal(x, slices.Index(host, least), i)
		i, greatest, err := algo.DeviceArgMax(x.d, in)
		require.NoError(x, err)
		assert.Equal(x, slices.Max(host), greatest)
		assert.Equal(x, slices.Index(host, greatest), i)
	})
}

func TestDevicePrefixSums(t *testing.T) {
	eachSize(t, func(x trial, n int) {
		host, in := upload(x, n, func() uint8 { return uint8(x.rand.Uint32()) })
		out, want := grid.Alloc[uint8](x.d, "out", n), running(0, host, coop.Plus)
		require.NoError(x, algo.DeviceExclusiveSum(x.d, in, out))
		same(x, want[:n], out.Download(), "the exclusive sum")
		require.NoError(x, algo.DeviceInclusiveSum(x.d, in, in))
		same(x, want[1:], in.Download(), "the inclusive sum")
	})
}

func TestByKey(t *testing.T) {
	eachSize(t, func(x trial, n int) {
		key := int8(0)
		hostKeys, keys := upload(x, n, func() int8 { // some groups are short, and some pass a tile
			if x.rand.IntN(1+int(key)*n/8) == 0 {
				key = (key + 1) % 3
			}
			return key
		})
		host, in := upload(x, n, x.affine)
		initial := x.affine()
		var inclusive, exclusive, totals []affine
		var counts []int32
		for lo, hi := 0, 1; lo < n; hi++ {
			if hi == n || hostKeys[hi] != hostKeys[lo] {
				inclusive = append(inclusive, running(identity, host[lo:hi], then)[1:]...)
				exclusive = append(exclusive, running(initial, host[lo:hi], then)[:hi-lo]...)
				totals, counts, lo = append(totals, inclusive[hi-1]), append(counts, int32(hi-lo)), hi
			}
		}

		out := grid.Alloc[affine](x.d, "out", n)
		require.NoError(x, algo.DeviceInclusiveScanByKey(x.d, keys, in, out, then))
		same(x, inclusive, out.Download(), "the inclusive scan")
		require.NoError(x, algo.DeviceExclusiveScanByKey(x.d, keys, in, out, initial, then))
		same(x, exclusive, out.Download(), "the exclusive scan")

		keysOut, countsOut := grid.Alloc[int8](x.d, "keys out", len(totals)), grid.Alloc[int32](x.d, "counts", len(totals))
		groups, err := algo.DeviceReduceByKey(x.d, keys, keysOut, in, out, then)
		require.NoError(x, err)
		same(x, totals, out.Slice(0, groups).Download(), "the totals")
		same(x, slices.Compact(hostKeys), keysOut.Download(), "the keys")
		groups, err = algo.DeviceRunLengthEncode(x.d, keys, keysOut, countsOut)
		require.NoError(x, err)
		same(x, counts, countsOut.Slice(0, groups).Download(), "the lengths")
	})
}

func checkExtremesOfNothing[T coop.Number](x trial, least, greatest T) {
	var none grid.Buffer[T]
	low, err := algo.DeviceMin(x.d, none)
	require.NoError(x, err)
	high, err := algo.DeviceMax(x.d, none)
	require.NoError(x, err)
	index, value, err := algo.DeviceArgMax(x.d, none)
	require.NoError(x, err)
	assert.Equal(x, []any{greatest, least, 1, least}, []any{low, high, index, value})
}

func TestExtremesOfNothingAreTheTypesLimits(t *testing.T) {
	native(t, 0, func(x trial, _ int) {
		checkExtremesOfNothing[int8](x, math.MinInt8, math.MaxInt8)
		checkExtremesOfNothing[int64](x, math.MinInt64, math.MaxInt64)
		checkExtremesOfNothing[uint32](x, 0, math.MaxUint32)
		checkExtremesOfNothing[float32](x, -math.MaxFloat32, math.MaxFloat32)
		checkExtremesOfNothing[float64](x, -math.MaxFloat64, math.MaxFloat64)
	})
}
