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
	"github.com/simt/simt/grid/coop"
)

// asOnGPU runs body with a GPU's shapes: simulated at the first size, and natively at the others.
func asOnGPU(t *testing.T, body func(x trial, n int), checked int, sizes ...int) {
	algo.AsOnGPU(t)
	simulated(t, checked, body, grid.Hopper)
	for _, n := range sizes {
		d := grid.NewDevice()
		body(newTrial(t, d, n), n)
		require.NoError(t, d.Close())
	}
}

// A bulky item fills a thread's run by itself, so that a tile has only 256.
type bulky struct {
	affine
	_ [16]uint32
}

func thenBulky(f, g bulky) bulky { return bulky{affine: then(f.affine, g.affine)} }

type composingBulky struct{ algo.Pass[bulky] }

func (k *composingBulky) Run(t *grid.Thread) { algo.ApplyAsOnGPU(t, &k.Pass, thenBulky) }

func TestGPUShapesKeepTheOrderOfOperands(t *testing.T) {
	checked, sizes := 2*256+1, []int{0, 1, 66*256 - 1}
	if *schedules > 1 {
		checked, sizes = 33*256+1, append(sizes, (2*1024+33)*256+1) // with three levels
	}
	asOnGPU(t, func(x trial, n int) {
		host, in := upload(x, n, func() bulky { return bulky{affine: x.affine()} })
		initial := bulky{affine: x.affine()}
		want := running(initial, host, thenBulky)
		got, err := algo.DeviceReduceWith[composingBulky](x.d, in, initial)
		require.NoError(x, err)
		assert.Equal(x, want[n], got)
		require.NoError(x, algo.DeviceExclusiveScanWith[composingBulky](x.d, in, in, initial))
		same(x, want[:n], in.Download(), "the scan")
	}, checked, sizes...)
}

func TestGPUShapesOfStandardOperators(t *testing.T) {
	asOnGPU(t, func(x trial, n int) {
		host, in := upload(x, n, func() int32 { return x.rand.Int32N(1 << 20) })
		out := grid.Alloc[int32](x.d, "out", n)
		require.NoError(x, algo.DeviceInclusiveScan(x.d, in, out, coop.BitXor[int32]))
		same(x, running(0, host, coop.BitXor)[1:], out.Download(), "the scan")
		at, greatest, err := algo.DeviceArgMax(x.d, in)
		require.NoError(x, err)
		assert.Equal(x, slices.Index(host, slices.Max(host)), at)
		assert.Equal(x, slices.Max(host), greatest)
	}, 256*31+2, 1, 2*256*31)
}

func TestGPUShapesOfSegmentsAndSelections(t *testing.T) {
	asOnGPU(t, func(x trial, n int) {
		host, in := upload(x, n, func() int32 { return x.rand.Int32N(3) })
		sums := grid.Alloc[int32](x.d, "sums", 3)
		require.NoError(x, algo.DeviceSegmentedReduce(x.d, in, sums, grid.Upload(x.d, "offsets", []int{0, 0, 1, n}), 5, coop.Plus[int32]))
		assert.Equal(x, []int32{5, 5 + host[0], running(5, host[1:], coop.Plus)[n-1]}, sums.Download())
		kept, err := algo.DeviceSelectUnique(x.d, in, in)
		require.NoError(x, err)
		same(x, slices.Compact(host), in.Download()[:kept], "the selection")
	}, 2048+9, 1, 2*2048)
}

func TestGPUShapeOfMergeSort(t *testing.T) {
	asOnGPU(t, func(x trial, n int) {
		host, in := upload(x, n, x.rand.Int32)
		require.NoError(x, algo.DeviceMergeSort(x.d, in, in, algo.Less[int32]))
		slices.Sort(host)
		same(x, host, in.Download(), "the keys")
	}, 19, 2048+9)
}

func checkValueBins[T uint8 | int16 | int32](x trial, n, bins int) {
	host, in := upload(x, n+1, func() T { return T(x.rand.IntN(bins+9) - 3) })
	want, counts := make([]int32, bins), grid.Alloc[int32](x.d, "counts", bins)
	for _, v := range host[1:] {
		if v >= 0 && int(v) < bins {
			want[v]++
		}
	}
	require.NoError(x, algo.DeviceHistogram(x.d, in.Offset(1), counts))
	same(x, want, counts.Download(), "the counts")
}

func TestGPUShapeOfHistogram(t *testing.T) {
	asOnGPU(t, func(x trial, n int) {
		checkValueBins[uint8](x, 5*n, 7)
		checkValueBins[int16](x, n, 300)
		checkValueBins[int32](x, n, 8224)
	}, 901, 0, 1, 9001)
}

func TestGPUShapeOfRadixSort(t *testing.T) {
	const tile = 256 * 32
	asOnGPU(t, func(x trial, n int) {
		host, keys := upload(x, n, func() int8 { return int8(x.rand.Uint32()) })
		out, values := grid.Alloc[int8](x.d, "out", n), grid.Alloc[int8](x.d, "values", n)
		require.NoError(x, algo.DeviceSortPairs(x.d, keys, out, keys, values))
		slices.Sort(host)
		same(x, host, out.Download(), "the keys")
		same(x, host, values.Download(), "the values")
	}, tile+1, 0, 5*tile+1)

	d := grid.NewDevice()
	defer d.Close()
	x := newTrial(t, d, 1)
	floats := append(generate(99, func() float32 { return x.rand.Float32() - 0.5 }), 0, float32(math.Copysign(0, -1)), 0, float32(math.Inf(-1)))
	checkRadix(x, floats, cmp.Compare, true)
	checkRadix(x, generate(tile+7, func() uint16 { return uint16(x.rand.IntN(600)) }), cmp.Compare, false)
}

func TestAGPURefusesFunctionValues(t *testing.T) {
	algo.AsOnGPU(t)
	d := grid.NewDevice()
	defer d.Close()
	in := grid.Upload(d, "in", []int32{3, 1, 2})
	_, err := algo.DeviceReduce(d, in, 0, func(a, b int32) int32 { return 2 * coop.Plus(a, b) })
	require.ErrorIs(t, err, grid.Unsupported)
	require.ErrorContains(t, err, "algo.DeviceReduce: a GPU cannot call this operator")
	require.ErrorIs(t, algo.DeviceMergeSort(d, in, in, func(a, b int32) bool { return a < b }), grid.Unsupported)
	require.ErrorIs(t, algo.DeviceTransform(d, in, in, func(a int32) int32 { return a }), grid.Unsupported)
	_, err = algo.DeviceSelectIf(d, in, in, func(int32) bool { return true })
	require.ErrorIs(t, err, grid.Unsupported)
	assert.Equal(t, []int32{3, 1, 2}, in.Download())
}
