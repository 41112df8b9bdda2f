package algo_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
	"github.com/simt/simt/grid/devmath"
)

var identity = affine{1, 0}

type composing struct{ algo.Pass[affine] }

//simt:kernel
func (k *composing) Run(t *grid.Thread) { k.Apply(t, then) }

func TestDeviceReduce(t *testing.T) {
	body := func(x trial, n int) {
		host, in := upload(x, n, x.affine)
		initial := x.affine()
		want := running(initial, host, then)[n]
		got, err := algo.DeviceReduce(x.d, in, initial, then)
		require.NoError(x, err)
		assert.Equal(x, want, got)
		got, err = algo.DeviceReduceWith[composing](x.d, in, initial)
		require.NoError(x, err)
		assert.Equal(x, want, got)
	}
	eachSize(t, body)
	native(t, hugeSize, body)
}

func TestDeviceTransformReduce(t *testing.T) {
	eachSize(t, func(x trial, n int) {
		f := func(v uint32) affine { return affine{v | 1, v >> 3} }
		host, in := upload(x, n, x.rand.Uint32)
		want := affine{3, 4}
		got, err := algo.DeviceTransformReduce(x.d, in, want, then, f)
		require.NoError(x, err)
		for _, v := range host {
			want = then(want, f(v))
		}
		assert.Equal(x, want, got)
	})
}

func TestNaNsLose(t *testing.T) {
	native(t, 0, func(x trial, _ int) {
		nan := devmath.NaN()
		in := grid.Upload(x.d, "in", []float32{nan, 3, nan, -2, 7, nan})
		least, err := algo.DeviceMin(x.d, in)
		require.NoError(x, err)
		greatest, err := algo.DeviceMax(x.d, in)
		require.NoError(x, err)
		assert.Equal(x, []float32{-2, 7}, []float32{least, greatest})
		i, v, err := algo.DeviceArgMax(x.d, grid.Upload(x.d, "NaNs", []float32{nan, nan}))
		require.NoError(x, err)
		assert.Zero(x, i)
		assert.True(x, devmath.IsNaN(v))
	})
}

func TestFloatResultsHaveTheSameBitsEverywhere(t *testing.T) {
	results := map[[2]uint32]bool{}
	body := func(x trial, n int) {
		_, in := upload(x, n, x.rand.Float32)
		sum, err := algo.DeviceSum(x.d, in)
		require.NoError(x, err)
		require.NoError(x, algo.DeviceInclusiveSum(x.d, in, in))
		results[[2]uint32{math.Float32bits(sum), math.Float32bits(in.Download()[n-1])}] = true
	}
	native(t, 3000, body)
	simulated(t, 3000, body)
	assert.Len(t, results, 1)
}

func TestDeviceScans(t *testing.T) {
	eachSize(t, func(x trial, n int) {
		host, in := upload(x, n, x.affine)
		out, initial := grid.Alloc[affine](x.d, "out", n), x.affine()
		require.NoError(x, algo.DeviceInclusiveScan(x.d, in, out, then))
		same(x, running(identity, host, then)[1:], out.Download(), "the inclusive scan")
		require.NoError(x, algo.DeviceExclusiveScan(x.d, in, in, initial, then))
		same(x, running(initial, host, then)[:n], in.Download(), "the exclusive scan")
	})
}

func TestDeviceScansWithAKernel(t *testing.T) {
	body := func(x trial, n int) {
		host, in := upload(x, n, x.affine)
		out, initial := grid.Alloc[affine](x.d, "out", n), x.affine()
		require.NoError(x, algo.DeviceExclusiveScanWith[composing](x.d, in, out, initial))
		same(x, running(initial, host, then)[:n], out.Download(), "the exclusive scan")
		require.NoError(x, algo.DeviceInclusiveScanWith[composing](x.d, in, in))
		same(x, running(identity, host, then)[1:], in.Download(), "the inclusive scan")
	}
	eachSize(t, body)
	native(t, hugeSize, body)
}

func TestLookBack(t *testing.T) {
	tiny := grid.Hopper // holds one block at a time
	tiny.SMs, tiny.BlocksPerSM = 1, 1
	simulated(t, 4100, func(x trial, n int) {
		host, in := upload(x, n, x.affine)
		require.NoError(x, algo.DeviceInclusiveScan(x.d, in, in, then))
		same(x, running(identity, host, then)[1:], in.Download(), "the scan")
	}, grid.Hopper, grid.Turing, grid.Pascal, grid.Maxwell, grid.Kepler, tiny)
}

// offsets divides most of n elements into segments, some of them empty.
func (x trial) offsets(n int) ([]int32, grid.Buffer[int32]) {
	host := generate(min(n/8, 40)+2, func() int32 { return x.rand.Int32N(int32(n + 1)) })
	host = append(host, host[0])
	slices.Sort(host)
	return host, grid.Upload(x.d, "offsets", host)
}

func TestDeviceSegmentedReduce(t *testing.T) {
	eachSize(t, func(x trial, n int) {
		host, in := upload(x, n, x.affine)
		at, offsets := x.offsets(n)
		out, initial := grid.Alloc[affine](x.d, "out", len(at)-1), x.affine()
		require.NoError(x, algo.DeviceSegmentedReduce(x.d, in, out, offsets, initial, then))
		for s, got := range out.Download() {
			assert.Equal(x, running(initial, host[at[s]:at[s+1]], then)[at[s+1]-at[s]], got)
		}
	})
}
