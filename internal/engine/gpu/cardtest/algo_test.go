//go:build long

package cardtest

import (
	"errors"
	"math/rand/v2"
	"testing"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
)

// builtIn makes the calls whose code comes with package algo. The elements are small, so that sums of floats are exact.
func builtIn[T int | int32 | uint32 | int64 | float32 | float64](d *grid.Device) (any, error) {
	var results []any
	var errs []error
	random := rand.New(rand.NewPCG(1, 2))
	for _, n := range []int{1, 33, 4097, 1_000_003} {
		host, places := make([]T, n), make([]int32, n)
		for i := range host {
			host[i], places[i] = T(random.IntN(16)), int32(i%50)
		}
		in, out := grid.Upload(d, "in", host), grid.Upload(d, "out", host)
		values, moved, bins := grid.Upload(d, "values", places), grid.Upload(d, "moved", places), grid.Upload(d, "bins", make([]uint32, 50))
		keep := func(result any, err error) { results, errs = append(results, result), append(errs, err) }
		keepBuffers := func(err error) { keep([]any{out.Download(), moved.Download(), bins.Download()}, err) }
		keep(algo.DeviceSum(d, in))
		keep(algo.DeviceMin(d, in))
		at, most, err := algo.DeviceArgMax(d, in)
		keep([]any{at, most}, err)
		keepBuffers(algo.DeviceInclusiveSum(d, in, out))
		keepBuffers(algo.DeviceExclusiveSum(d, in, out))
		keepBuffers(algo.DeviceSortKeysDescending(d, in, out))
		keepBuffers(algo.DeviceSortPairs(d, in, out, values, moved))
		keepBuffers(algo.DeviceHistogram(d, values, bins))
	}
	return results, errors.Join(errs...)
}

func TestAlgosBuiltInCalls(t *testing.T) {
	assertAgrees(t, builtIn[int32])
	assertAgrees(t, builtIn[float64])
}
