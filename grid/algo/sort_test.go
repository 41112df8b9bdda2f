//go:build long

package algo_test

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
	"github.com/simt/simt/grid/half"
)

func byKey(a, b record) bool { return a.key < b.key }

func compareKeys(a, b record) int { return int(a.key - b.key) }

// checkRadix sorts keys alone and with their places, and compares with a stable serial sort.
func checkRadix[K algo.Key](x trial, host []K, compare func(a, b K) int, descending bool) {
	x.Helper()
	sortKeys, sortPairs, sign := algo.DeviceSortKeys[K], algo.DeviceSortPairs[K, int32], 1
	if descending {
		sortKeys, sortPairs, sign = algo.DeviceSortKeysDescending[K], algo.DeviceSortPairsDescending[K, int32], -1
	}
	place := int32(-1)
	wantPlaces, places := upload(x, len(host), func() int32 { place++; return place })
	slices.SortStableFunc(wantPlaces, func(i, j int32) int { return sign * compare(host[i], host[j]) })
	var want []K
	for _, i := range wantPlaces {
		want = append(want, host[i])
	}

	keys, out := grid.Upload(x.d, "keys", host), grid.Alloc[K](x.d, "out", len(host))
	require.NoError(x, sortPairs(x.d, keys, out, places, places))
	same(x, want, out.Download(), "the pairs' keys")
	same(x, wantPlaces, places.Download(), "the pairs' values")
	same(x, host, keys.Download(), "the input")
	require.NoError(x, sortKeys(x.d, keys, keys))
	same(x, want, keys.Download(), "the keys")
}

func TestRadixSort(t *testing.T) {
	eachSize(t, func(x trial, n int) {
		checkRadix(x, generate(n, func() int8 { return int8(x.rand.Uint32()) }), cmp.Compare, n%3 == 0)
	})
	simulated(t, 4097, func(x trial, n int) {
		checkRadix(x, generate(n, func() int32 { return x.rand.Int32N(999) }), cmp.Compare, false)
	}, grid.Hopper)
}

func TestRadixSortOfEveryKeyType(t *testing.T) {
	body := func(x trial, n int) {
		type id uint32
		for _, descending := range []bool{false, true} {
			checkRadix(x, generate(n, func() int16 { return int16(x.rand.Uint32()) }), cmp.Compare, descending)
			checkRadix(x, generate(n, func() id { return id(x.rand.Uint32()) }), cmp.Compare, descending)
			checkRadix(x, generate(n, func() id { return id(x.rand.Uint32()) & 0xff00 }), cmp.Compare, descending)
			checkRadix(x, generate(n, func() int { return int(x.rand.Uint64()) }), cmp.Compare, descending)
			checkRadix(x, generate(n, x.rand.Uint64), cmp.Compare, descending)
			floats := append(generate(n, x.rand.NormFloat64), 0, math.Copysign(0, -1), 0, math.Inf(1), math.Inf(-1))
			checkRadix(x, floats, cmp.Compare, descending)
			checkRadix(x, generate(n, func() float32 { return x.rand.Float32() - 0.5 }), cmp.Compare, descending)
			checkRadix(x, generate(n, func() half.Float16 { return half.ToFloat16(x.rand.Float32() - 0.5) }),
				func(a, b half.Float16) int { return cmp.Compare(a.Float32(), b.Float32()) }, descending)
		}
	}
	native(t, 1025, body)
}

func TestRadixSortPutsNaNsAtTheEnds(t *testing.T) {
	native(t, 0, func(x trial, _ int) {
		const nan, inf, sign = 0x7fc00000, 0x7f800000, 1 << 31
		bits := grid.Upload(x.d, "bits", []uint32{nan, inf, 0, sign | nan, sign | inf})
		keys := grid.View[float32](bits)
		require.NoError(x, algo.DeviceSortKeys(x.d, keys, keys))
		assert.Equal(x, []uint32{sign | nan, sign | inf, 0, inf, nan}, bits.Download())
	})
}

func TestDeviceMergeSort(t *testing.T) {
	eachSize(t, func(x trial, n int) {
		host := x.records(n)
		in, out := grid.Upload(x.d, "in", host), grid.Alloc[record](x.d, "out", n)
		if n%3 == 0 {
			out = in
		}
		require.NoError(x, algo.DeviceMergeSort(x.d, in, out, byKey))
		slices.SortStableFunc(host, compareKeys)
		same(x, host, out.Download(), "the records")
	})
}

func TestDeviceMerge(t *testing.T) {
	eachSize(t, func(x trial, n int) {
		host, cut := x.records(n), x.rand.IntN(n+1)
		slices.SortStableFunc(host[:cut], compareKeys)
		slices.SortStableFunc(host[cut:], compareKeys)
		in, out := grid.Upload(x.d, "in", host), grid.Alloc[record](x.d, "out", n)
		require.NoError(x, algo.DeviceMerge(x.d, in.Slice(0, cut), in.Slice(cut, n), out, byKey))
		slices.SortStableFunc(host, compareKeys)
		same(x, host, out.Download(), "the records")
	})
}

func TestDeviceSegmentedSort(t *testing.T) {
	eachSize(t, func(x trial, n int) {
		host := x.records(n)
		keys := grid.Upload(x.d, "keys", host)
		at, offsets := x.offsets(n)
		require.NoError(x, algo.DeviceSegmentedSort(x.d, keys, offsets, byKey))
		for s := range len(at) - 1 {
			slices.SortStableFunc(host[at[s]:at[s+1]], compareKeys)
		}
		same(x, host, keys.Download(), "the records")
	})
}

// floatSorts are the sorts that take an order, each made to sort all of keys in place.
var floatSorts = map[string]func(d *grid.Device, keys grid.Buffer[float32], less func(a, b float32) bool) error{
	"DeviceMergeSort": func(d *grid.Device, keys grid.Buffer[float32], less func(a, b float32) bool) error {
		return algo.DeviceMergeSort(d, keys, keys, less)
	},
	"DeviceSegmentedSort": func(d *grid.Device, keys grid.Buffer[float32], less func(a, b float32) bool) error {
		return algo.DeviceSegmentedSort(d, keys, grid.Upload(d, "offsets", []int{0, keys.Len()}), less)
	},
	"BlockSort": func(d *grid.Device, keys grid.Buffer[float32], less func(a, b float32) bool) error {
		return d.LaunchFunc(grid.Cover(7, 7), func(t *grid.Thread) { algo.BlockSort(t, keys, less) })
	},
	"BlockSortPairs": func(d *grid.Device, keys grid.Buffer[float32], less func(a, b float32) bool) error {
		values := grid.Upload(d, "values", make([]byte, keys.Len()))
		return d.LaunchFunc(grid.Cover(7, 7), func(t *grid.Thread) { algo.BlockSortPairs(t, keys, values, less) })
	},
}

func bitsOfKeys(keys grid.Buffer[float32]) []uint32 { return grid.View[uint32](keys).Download() }

func TestSortsOfNaNs(t *testing.T) {
	d := grid.NewDevice()
	defer d.Close()
	for _, n := range []int{4, 100, 5000} {
		x := newTrial(t, d, n)
		host := generate(n, func() float32 {
			if x.rand.IntN(5) == 0 {
				return math.Float32frombits(x.rand.Uint32() | 0x7fc00000)
			}
			return x.rand.Float32() - 0.5
		})
		byRadix := grid.Upload(d, "by radix", host)
		require.NoError(t, algo.DeviceSortKeys(d, byRadix, byRadix))
		want := bitsOfKeys(byRadix)
		for name, sort := range floatSorts {
			sortBy := func(less func(a, b float32) bool) []uint32 {
				keys := grid.Upload(d, "keys", host)
				require.NoError(t, sort(d, keys, less))
				return bitsOfKeys(keys)
			}
			same(t, want, sortBy(algo.Less), name)
			descending := sortBy(algo.Greater)
			slices.Reverse(descending)
			same(t, want, descending, name+" by Greater")

			for _, noOrder := range []func(a, b float32) bool{
				func(a, b float32) bool { return a < b },
				func(a, b float32) bool { return (math.Float32bits(a)*31+math.Float32bits(b))>>5&1 == 0 },
			} {
				got := slices.Sorted(slices.Values(sortBy(noOrder)))
				same(t, slices.Sorted(slices.Values(want)), got, name+" by what is no order")
			}
		}
	}
}

func TestBlockSortPairsIsStable(t *testing.T) {
	body := func(x trial, n int) {
		for _, threads := range []int{1, 33} {
			host := x.records(n)
			keys := grid.Upload(x.d, "keys", host)
			values := grid.Upload(x.d, "values", host)
			require.NoError(x, x.d.LaunchFunc(grid.Cover(threads, threads), func(t *grid.Thread) {
				algo.BlockSortPairs(t, keys, values, byKey)
			}))
			slices.SortStableFunc(host, compareKeys)
			same(x, host, keys.Download(), "the keys")
			same(x, host, values.Download(), "the values")
		}
	}
	for _, n := range []int{0, 1, 2, 3, 64, 1001} {
		native(t, n, body)
	}
	simulated(t, 70, body, grid.Hopper, grid.Kepler)
}
