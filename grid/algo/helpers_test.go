package algo_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/internal/longtest"
)

var schedules = flag.Int("schedules", 1, "simulated runs of each case on each card")

// A tile has from 1024 items, in an input of up to 16384, to 16384. The radix sort's have at least 4096.
var (
	simulatedSizes = []int{0, 1, 7, 33, 65, 1025}
	nativeSizes    = []int{0, 1, 2, 1024, 4097, 17413}
)

// hugeSize is one past a whole number of the largest tiles.
const hugeSize = 17<<14 + 1

// A trial is one device, and a source of inputs that are the same for every schedule.
type trial struct {
	testing.TB
	d    *grid.Device
	rand *rand.Rand
}

func newTrial(tb testing.TB, d *grid.Device, n int) trial {
	return trial{tb, d, rand.New(rand.NewPCG(uint64(n), 1))}
}

// native runs body compiled and uncompiled.
func native(t *testing.T, n int, body func(x trial, n int)) {
	t.Run(fmt.Sprint("native/", n), func(t *testing.T) {
		for _, way := range []grid.Option{grid.RequireCompiled(), grid.WithoutCompiled()} {
			d := grid.NewDevice(way)
			body(newTrial(t, d, n), n)
			require.NoError(t, d.Close())
		}
	})
}

// simulated runs body under the checkers, which must not even warn, on the given cards or on all.
func simulated(t *testing.T, n int, body func(x trial, n int), cards ...grid.Arch) {
	t.Run(fmt.Sprint("simulated/", n), func(t *testing.T) {
		gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
			body(newTrial(t, d, n), n)
			assert.Empty(t, d.Findings())
		}, gridtest.Archs(cards...), gridtest.Runs(*schedules), gridtest.Seed(uint64(n)), gridtest.SimulatedOnly())
	})
}

// eachSize runs body natively and simulated. The size that is one past a tile meets every card, and the others take turns.
func eachSize(t *testing.T, body func(x trial, n int)) {
	if longtest.Pick(true, false) {
		native(t, 4097, body)
		simulated(t, 33, body, grid.Hopper)
		return
	}
	for _, n := range nativeSizes {
		native(t, n, body)
	}
	cards := []grid.Arch{grid.Hopper, grid.Kepler, grid.Turing, grid.Maxwell, grid.Pascal}
	for i, n := range simulatedSizes {
		if n == 1025 || *schedules > 1 {
			simulated(t, n, body)
		} else {
			simulated(t, n, body, cards[i%len(cards)])
		}
	}
}

// An affine is the map from x to scale*x+shift. Composing them is associative, and does not commute.
type affine struct{ scale, shift uint32 }

func then(f, g affine) affine { return affine{g.scale * f.scale, g.scale*f.shift + g.shift} }

func (x trial) affine() affine { return affine{x.rand.Uint32() | 1, x.rand.Uint32()} }

// A record shows whether a sort by key is stable.
type record struct{ key, place int32 }

func (x trial) records(n int) []record {
	place := int32(0)
	return generate(n, func() record { place++; return record{x.rand.Int32N(int32(n/3 + 1)), place} })
}

func generate[T any](n int, next func() T) []T {
	s := make([]T, n)
	for i := range s {
		s[i] = next()
	}
	return s
}

// upload returns n generated values, on the host and on the device.
func upload[T any](x trial, n int, next func() T) ([]T, grid.Buffer[T]) {
	host := generate(n, next)
	return host, grid.Upload(x.d, "in", host)
}

// running is the serial scan. Element i combines initial and the first i values, so it is one longer than they are.
func running[T any](initial T, values []T, op func(a, b T) T) []T {
	out := append(make([]T, 0, len(values)+1), initial)
	for i, v := range values {
		out = append(out, op(out[i], v))
	}
	return out
}

// same is assert.Equal for long slices: it is quick, and reports only the first difference.
func same[T comparable](tb testing.TB, want, got []T, what string) {
	tb.Helper()
	require.Equal(tb, len(want), len(got), "length of %s", what)
	for i := range want {
		if want[i] != got[i] {
			require.Equal(tb, want[i], got[i], "element %d of %s", i, what)
		}
	}
}
