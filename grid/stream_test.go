package grid_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/hostmap"
)

func TestEventsOrderStreams(t *testing.T) {
	onOneCoreToo(t, func(t *testing.T, open opener) {
		d := open()
		gate, err := hostmap.Alloc[int32](d, "gate", 1)
		require.NoError(t, err)
		a, b := grid.Alloc[int32](d, "a", 5), grid.Alloc[int32](d, "b", 5)
		first, second := d.NewStream(), d.NewStream()
		start, filled := d.NewEvent(), d.NewEvent()

		assert.True(t, filled.Query(), "an event that was never recorded counts as reached")
		require.NoError(t, second.Wait(filled))
		require.NoError(t, first.Record(start))
		require.NoError(t, first.LaunchFunc(shape(1, 1), func(t *grid.Thread) {
			for atomics.Load(t, gate.Device(), 0, atomics.System) == 0 { //nolint:revive // it spins
			}
		}))
		require.NoError(t, grid.FillAsync(first, a, 3))
		require.NoError(t, first.Launch(shape(1, 2), &fill{a, 4}))
		require.NoError(t, first.Record(filled))
		require.NoError(t, second.Wait(filled))
		require.NoError(t, grid.CopyAsync(second, b, a))

		assert.False(t, filled.Query())
		assert.False(t, second.Query())
		_, err = filled.Since(start)
		require.ErrorContains(t, err, "reached")
		ended, cancel := context.WithCancel(t.Context())
		cancel()
		require.ErrorIs(t, filled.Synchronize(ended), context.Canceled)

		hostmap.AtomicStore(gate, 0, 1)
		require.NoError(t, filled.Synchronize(bounded(t)))
		for !second.Query() { //nolint:revive // the host polls
		}
		assert.Equal(t, []int32{4, 4, 3, 3, 3}, b.Download())
		elapsed, err := filled.Since(start)
		require.NoError(t, err)
		assert.GreaterOrEqual(t, elapsed.Nanoseconds(), int64(0))
	})
}

func TestStreamsRefuseBadWork(t *testing.T) {
	onBothEngines(t, func(t *testing.T, open opener) {
		d, other := open(), open()
		s, b := d.NewStream(), grid.Upload(d, "b", sequence(4))
		require.ErrorContains(t, grid.CopyAsync(s, b, b.Slice(0, 3)), "has 3")
		requireKind(t, grid.WrongDevice, grid.CopyAsync(s, b, grid.Upload(other, "theirs", sequence(4))))
		requireKind(t, grid.WrongDevice, s.Record(other.NewEvent()))
		requireKind(t, grid.BadArgument, s.Wait(nil))
		requireKind(t, grid.BadArgument, grid.FillAsync(nil, b, 0))
		require.NoError(t, s.Synchronize(bounded(t)))
	})
}

func TestFaultInStreamSkipsLaterWork(t *testing.T) {
	onBothEngines(t, func(t *testing.T, open opener) {
		d := open()
		s, b := d.NewStream(), grid.Upload(d, "b", []int32{0})
		require.NoError(t, s.Launch(shape(1, 1), &fill{}))
		_ = s.Launch(shape(1, 1), &fill{b, 1}) // it may know of the fault already
		requireKind(t, grid.OutOfBounds, s.Synchronize(bounded(t)))
		assert.Equal(t, []int32{0}, b.Download())
		assert.Len(t, d.Findings(), 1)
	})
}

func TestCloseReturnsAFaultThatNobodySaw(t *testing.T) {
	d := openerFor(t)()
	s := d.NewStream()
	require.NoError(t, s.Launch(shape(1, 1), &fill{}))
	for !s.Query() { //nolint:revive // the host polls
	}
	requireKind(t, grid.OutOfBounds, d.Close())
}

func TestPeersShareARegion(t *testing.T) {
	onBothEngines(t, func(t *testing.T, open opener) {
		d := open()
		peer := d.NewPeer()
		defer peer.Close()
		r, err := hostmap.Alloc[int32](d, "r", 2)
		require.NoError(t, err)
		theirs, err := r.Map(peer)
		require.NoError(t, err)
		d.Go(func() { assert.NoError(t, peer.Launch(shape(1, 1), &fill{theirs, 6})) })()
		assert.Equal(t, int32(6), hostmap.Add(r, 0, 1))
		assert.Equal(t, int32(7), hostmap.CAS(r, 0, 7, 8))
		r.Store(1, 9)
		assert.Equal(t, []int32{8, 9}, r.Device().Download())

		requireKind(t, grid.OutOfBounds, panicOf(func() { r.Load(2) }))
		r.Free()
		requireKind(t, grid.UseAfterFree, panicOf(func() { r.Store(0, 0) }))
		requireKind(t, grid.UseAfterFree, peer.Launch(shape(1, 1), &fill{theirs, 0}))
	})
}
