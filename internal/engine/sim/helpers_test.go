package sim_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/hostmap"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/setup"
)

var (
	cards    = []grid.Arch{grid.Kepler, grid.Maxwell, grid.Pascal, grid.Turing, grid.Hopper}
	hardware = grid.WithMemory(grid.Hardware)
	kepler   = grid.WithArch(grid.Kepler)
	// impatient makes hangs cheap.
	impatient = patience(1 << 12)
	unchecked = bridge.Option(func(s *setup.Settings) { s.Unchecked = true })
)

func patience(operations int) grid.Option {
	return bridge.Option(func(s *setup.Settings) { s.Sim.Patience = operations })
}

// lastStep listens for the length of a run.
type lastStep struct {
	event.Deaf
	step uint64
}

func (l *lastStep) Access(a *event.Access) { l.step = a.Step }

func heardBy(l event.Listener) grid.Option {
	return bridge.Option(func(s *setup.Settings) { s.Simulate(l) })
}

// newDevice returns a simulated device without the checkers, since many of these kernels race on purpose.
func newDevice(tb testing.TB, seed uint64, opts ...grid.Option) *grid.Device {
	tb.Helper()
	d := grid.NewDevice(append([]grid.Option{grid.Simulate(seed), unchecked}, opts...)...)
	tb.Cleanup(func() { _ = d.Close() })
	return d
}

// outcomes counts the results of a body over seeds.
func outcomes[K comparable](t *testing.T, runs uint64, body func(*grid.Device) K, opts ...grid.Option) map[K]int {
	t.Helper()
	seen := map[K]int{}
	for seed := range runs {
		d := newDevice(t, seed, opts...)
		seen[body(d)]++
		require.NoError(t, d.Close(), "seed %d", seed)
	}
	return seen
}

// seeds returns n, or fewer in a quick run.
func seeds(n uint64) uint64 { return longtest.Pick(min(n, 3), n) }

// always runs a body on a few seeds.
func always(t *testing.T, body func(*grid.Device), opts ...grid.Option) {
	t.Helper()
	outcomes(t, seeds(12), func(d *grid.Device) bool { body(d); return true }, opts...)
}

func shape(blocks, threads int) grid.Config {
	return grid.Config{Grid: grid.Dim(blocks), Block: grid.Dim(threads)}
}

func zeros(d *grid.Device, name string, n int) grid.Buffer[int32] {
	return grid.Upload(d, name, make([]int32, n))
}

func mapped(t *testing.T, d *grid.Device, name string) *hostmap.Region[int32] {
	t.Helper()
	r, err := hostmap.Alloc[int32](d, name, 1)
	require.NoError(t, err)
	return r
}
