//go:build long

package algo_test

import (
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
	"github.com/simt/simt/grid/coop"
)

// tally is the serial histogram.
func tally[T any](values []T, bins int, binOf func(T) int) []int32 {
	counts := make([]int32, bins)
	for _, v := range values {
		if bin := binOf(v); bin >= 0 && bin < bins {
			counts[bin]++
		}
	}
	return counts
}

func TestDeviceHistogram(t *testing.T) {
	eachSize(t, func(x trial, n int) {
		for _, bins := range []int{1, 33, 300} {
			host, in := upload(x, n, func() int16 { return int16(x.rand.IntN(bins+4) - 2) })
			counts := grid.Alloc[int32](x.d, "counts", bins)
			require.NoError(x, algo.DeviceHistogram(x.d, in, counts))
			same(x, tally(host, bins, func(v int16) int { return int(v) }), counts.Download(), "the counts")
		}
	})
}

func exactly[T coop.Number](v T) *big.Rat {
	switch {
	case T(1)/2 != 0:
		return new(big.Rat).SetFloat64(float64(v))
	case v < 0:
		return new(big.Rat).SetInt64(int64(v))
	}
	return new(big.Rat).SetUint64(uint64(v))
}

// checkEven compares DeviceHistogramEven with exact arithmetic.
func checkEven[T, L coop.Number](x trial, host []T, bins int, lower, upper L) {
	x.Helper()
	counts := grid.Alloc[int32](x.d, "counts", bins)
	require.NoError(x, algo.DeviceHistogramEven(x.d, grid.Upload(x.d, "in", host), counts, lower, upper))
	span := new(big.Rat).Sub(exactly(upper), exactly(lower))
	same(x, tally(host, bins, func(v T) int {
		r := exactly(v)
		if r == nil || r.Cmp(exactly(lower)) < 0 || r.Cmp(exactly(upper)) >= 0 {
			return -1
		}
		r.Sub(r, exactly(lower)).Mul(r, exactly(bins)).Quo(r, span)
		return int(new(big.Int).Quo(r.Num(), r.Denom()).Int64())
	}), counts.Download(), "the counts")
}

func TestDeviceHistogramEven(t *testing.T) {
	body := func(x trial, n int) {
		small := generate(n, func() int8 { return int8(x.rand.Uint32()) })
		checkEven(x, small, 16, -128, 128)
		checkEven(x, small, 7, -50, 33)
		checkEven(x, small, 50, 0, 50)
		checkEven(x, small, 50, 3, 20)
		checkEven(x, []uint32{0, 1 << 32 / 7, 1<<32/7 + 1, 6 << 32 / 7, 6<<32/7 + 1, math.MaxUint32}, 7, 0, 1<<32)
		checkEven(x, small, 8, -0.5, 63.5)
		checkEven(x, small, 3, uint64(0), math.MaxUint64)
		wide := append(generate(n, x.rand.Uint64), 0, math.MaxUint64)
		checkEven(x, wide, 7, uint64(1), math.MaxUint64)
		checkEven(x, wide, 2, -8, 8)
		floats := append(generate(n, x.rand.NormFloat64), math.NaN(), math.Inf(1), -1, 1)
		checkEven(x, floats, 10, -1, 1)
	}
	native(t, 1000, body)
	simulated(t, 65, body, grid.Kepler, grid.Hopper)
}

func TestDeviceHistogramRange(t *testing.T) {
	eachSize(t, func(x trial, n int) {
		levels := []float32{-3, 0, 0, 1, 5}
		host, in := upload(x, n, func() float32 { return float32(x.rand.IntN(24)-8) / 2 })
		counts := grid.Alloc[int32](x.d, "counts", len(levels)-1)
		require.NoError(x, algo.DeviceHistogramRange(x.d, in, counts, grid.Upload(x.d, "levels", levels)))
		binOf := func(v float32) int { return slices.IndexFunc(levels, func(l float32) bool { return l > v }) - 1 }
		same(x, tally(host, counts.Len(), binOf), counts.Download(), "the counts")
	})
}

// The counts are those of CUB 2.5's ScaleTransform.
func TestDeviceHistogramEvenRoundsAsCUBDoes(t *testing.T) {
	native(t, 0, func(x trial, _ int) {
		in := grid.Upload(x.d, "in", []float32{0, .1, .2, .3, .4, .5, .6, .7, .8, .9})
		counts := grid.Alloc[int32](x.d, "counts", 10)
		require.NoError(x, algo.DeviceHistogramEven(x.d, in, counts, float32(0), 1))
		same(x, slices.Repeat([]int32{1}, 10), counts.Download(), "the counts with float32 bounds")
		require.NoError(x, algo.DeviceHistogramEven(x.d, in, counts, 0, 1))
		same(x, slices.Repeat([]int32{1}, 10), counts.Download(), "the counts with integer bounds")
		require.NoError(x, algo.DeviceHistogramEven(x.d, in, counts, 0.0, 1.0))
		same(x, []int32{1, 1, 1, 1, 1, 1, 2, 0, 2, 0}, counts.Download(), "the counts with float64 bounds")
	})
}
