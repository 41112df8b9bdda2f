//go:build long

package sim_test

import (
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/internal/engine/sim"
)

func TestASearchEndsAGoLoopThatMakesNoCall(t *testing.T) {
	sim.LookOften(t)
	var release atomic.Bool
	defer release.Store(true)
	for _, card := range []grid.Arch{grid.Pascal, grid.Hopper} {
		r := gridtest.Explore(func(d *grid.Device) error {
			return d.LaunchFunc(shape(2, 8), func(t *grid.Thread) {
				for t.GlobalX() == 13 && !release.Load() {
					time.Sleep(time.Millisecond)
				}
			})
		}, gridtest.Archs(card))
		require.ErrorIs(t, r.Err(), grid.NoProgress)
		require.ErrorContains(t, r.Err(), "probably")
		site := r.Findings[0].Sites[0]
		assert.Equal(t, [2]int{1, 5}, [2]int{site.Block.X, site.Thread.X})
		assert.Contains(t, site.File, "stuck_test.go")
	}
}

func TestASearchEndsAHostLoopThatMakesNoCall(t *testing.T) {
	sim.LookOften(t)
	var done atomic.Bool
	r := gridtest.Explore(func(d *grid.Device) error {
		err := d.NewStream().LaunchFunc(shape(1, 1), func(*grid.Thread) { done.Store(true) })
		for !done.Load() {
			time.Sleep(time.Hour)
		}
		return err
	})
	require.ErrorIs(t, r.Err(), grid.NoProgress)
	require.ErrorContains(t, r.Err(), "the host spins with no library call")
}

func TestALoneDeviceEndsOnlyAGoLoopThatIsCertainlyEndless(t *testing.T) {
	sim.LookOften(t)
	require.NoError(t, newDevice(t, 1).LaunchFunc(shape(1, 1), func(*grid.Thread) {
		for began := time.Now(); time.Since(began) < 50*time.Millisecond; {
			time.Sleep(time.Millisecond)
		}
	}))
	err := newDevice(t, 1).LaunchFunc(shape(1, 1), func(*grid.Thread) {
		for spins := true; spins; {
			time.Sleep(time.Hour) // so that the goroutine, which stays, costs nothing
		}
	})
	require.ErrorIs(t, err, grid.NoProgress)
	require.ErrorContains(t, err, "a loop never ends")
}
