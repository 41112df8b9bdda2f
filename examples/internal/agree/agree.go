// Package agree tests that an example's generated code does exactly what its kernels do.
package agree

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
)

// compiled are the ways in which generated code runs on this processor.
var compiled = func() map[string][]grid.Option {
	ways := map[string][]grid.Option{"scalar": {grid.RequireCompiled(), grid.WithoutVectors()}}
	for _, v := range []grid.Vectors{grid.AVX512, grid.AVX2, grid.NEON} {
		if v.Available() {
			ways[string(v)] = []grid.Option{grid.RequireCompiled(), grid.WithVectors(v)}
		}
	}
	return ways
}()

// needGenerated skips the test in a fresh clone, where most examples have no generated code yet.
func needGenerated(t *testing.T) {
	t.Helper()
	if _, err := os.Stat("simt_gen.go"); err != nil {
		t.Skip("this example has no generated code: run go generate")
	}
}

// Results checks that run gives the very same value compiled and uncompiled, and on a GPU too.
func Results[R any](t *testing.T, run func(*grid.Device) (R, error)) {
	t.Helper()
	needGenerated(t)
	on := func(opts ...grid.Option) R {
		d := grid.NewDevice(opts...)
		defer d.Close()
		r, err := run(d)
		require.NoError(t, err)
		return r
	}
	want := on(grid.WithoutCompiled())
	for way, opts := range compiled {
		assert.Equal(t, want, on(opts...), way)
	}
	t.Run("GPU", func(t *testing.T) { onGPU(t, want, run) })
}

// Faults checks that a kernel which overruns a buffer does so in the same thread,
// at the same line and index, compiled and uncompiled. Only one block may overrun.
func Faults(t *testing.T, c grid.Config, kernel func(*grid.Device) grid.Kernel) {
	t.Helper()
	needGenerated(t)
	on := func(opts ...grid.Option) error {
		d := grid.NewDevice(opts...)
		defer d.Close()
		return d.Launch(c, kernel(d))
	}
	want := on(grid.WithoutCompiled())
	require.ErrorIs(t, want, grid.OutOfBounds)
	for way, opts := range compiled {
		assert.EqualError(t, on(opts...), want.Error(), way)
	}
}

// Zeros returns a buffer of n zeros.
func Zeros[T any](d *grid.Device, n int) grid.Buffer[T] { return grid.Upload(d, "zeros", make([]T, n)) }
