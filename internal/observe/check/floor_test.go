package check_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/hostmap"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/sharedmem"
)

func TestAStoreMeetsEveryDeferredLoad(t *testing.T) {
	// The loads fill part of a chunk, several chunks, and more than all.
	for reader, rounds := range []int{0, 1, 1000, longtest.Pick(2000, 150_000)} {
		for _, isShared := range []bool{true, false} {
			found := findings(0, func(d *grid.Device) {
				x := zeros(d, "x", 20)
				launch(d, 1, 5, func(t *grid.Thread) {
					b, me := x, t.ThreadIdx.X
					if isShared {
						b = sharedmem.Array[int32](t, "s", 20)
						grid.View[[4]int32](b).Store(t, me, [4]int32{})
						t.SyncThreads()
					}
					if me == 4 {
						b.Store(t, 4*reader+3, 1)
						return
					}
					grid.View[[4]int32](b).Load(t, me)
					for i := range rounds {
						b.Load(t, 16+i%4)
					}
				})
			}, lowestFirst)
			require.Len(t, found, 1, report(found))
			assert.Equal(t, 4*reader+3, found[0].Index)
			assert.Equal(t, reader, found[0].Sites[0].Thread.X)
		}
	}
}

func TestDeferralCostsNoReaderItsPlace(t *testing.T) {
	type buffer = grid.Buffer[int32]
	meet := func(t *grid.Thread) { warp.Any(t, warp.Full, true) } // which orders no memory
	// busy makes more loads than a launch keeps.
	busy := func(t *grid.Thread, b buffer, between func(*grid.Thread)) {
		for i := range 1200 {
			b.Load(t, 1+(t.Rank()+i)%32)
			between(t)
		}
	}
	read := func(t *grid.Thread, x buffer) {
		if t.Rank() < 8 {
			x.Load(t, 0)
		}
		meet(t)
	}
	write := func(t *grid.Thread, b buffer) { b.Store(t, 64+t.Rank(), 1) }
	for name, prelude := range map[string]func(t *grid.Thread, x, y buffer){
		"before many that are not deferred":    func(t *grid.Thread, x, y buffer) { read(t, x); write(t, y); busy(t, y, meet) },
		"before many that are recorded sooner": func(t *grid.Thread, x, y buffer) { read(t, x); busy(t, y, meet); write(t, y) },
		"after many that barriers order":       func(t *grid.Thread, x, _ buffer) { busy(t, x, (*grid.Thread).SyncThreads); read(t, x) },
	} {
		found := findings(0, func(d *grid.Device) {
			x, y, left := zeros(d, "x", 96), zeros(d, "y", 96), zeros(d, "left", 1)
			launch(d, 1, 32, func(t *grid.Thread) {
				prelude(t, x, y)
				if write(t, x); t.Rank() >= 8 {
					return
				}
				if t.Rank() != 3 { // thread 3's load is not released
					fence.Block(t)
				}
				if atomics.Add(t, left, 0, 1, atomics.Acquire) == 7 {
					x.Store(t, 0, 1)
				}
			})
		}, lowestFirst)
		require.Len(t, found, 1, name)
		assert.Equal(t, 3, found[0].Sites[0].Thread.X, name)
	}
}

func TestListsOfLoadsEndWithTheirLaunch(t *testing.T) {
	const buffers, listBytes = 200, 8 << 10
	heap := func() int {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int(m.HeapAlloc)
	}
	findings(0, func(d *grid.Device) {
		before := heap()
		for range buffers {
			x := zeros(d, "x", 1)
			launch(d, 1, 1, func(t *grid.Thread) {
				for range 200 {
					x.Load(t, 0)
				}
			})
		}
		assert.Less(t, heap()-before, buffers*listBytes/2)
	})
}

func TestDeferredLoadsOutlastTheirLaunch(t *testing.T) {
	for name, rival := range map[string]func(d *grid.Device, x grid.Buffer[int32]){
		"a kernel": func(d *grid.Device, x grid.Buffer[int32]) {
			enqueue(d.NewNonBlockingStream(), 1, 1, func(t *grid.Thread) { x.Store(t, 70, 1) })
		},
		"a fill": func(d *grid.Device, x grid.Buffer[int32]) {
			_ = grid.FillAsync(d.NewNonBlockingStream(), x.Slice(70, 71), 1)
		},
		"a free": func(_ *grid.Device, x grid.Buffer[int32]) { x.Free() },
	} {
		for seed := range 4 * *seeds {
			found := findings(seed, func(d *grid.Device) {
				x, s := zeros(d, "x", 96), d.NewNonBlockingStream()
				enqueue(s, 3, 32, func(t *grid.Thread) { x.Load(t, t.GlobalX()) })
				enqueue(s, 1, 1, func(t *grid.Thread) { x.Load(t, 0) })
				rival(d, x)
				_ = d.Synchronize(ctx)
			})
			require.NotEmpty(t, found, "%s, seed %d", name, seed)
			if name != "a free" {
				assert.Contains(t, report(found), "block 2, thread 6", name)
			}
		}
	}
}

func TestAQueuedStoreStandsForTheLoadsBeforeIt(t *testing.T) {
	found := findings(0, func(d *grid.Device) {
		x, s := zeros(d, "x", 64), d.NewStream()
		for range 2 {
			enqueue(s, 2, 64, func(t *grid.Thread) { x.Load(t, t.GlobalX()%64) })
			enqueue(s, 1, 64, func(t *grid.Thread) { x.Store(t, t.GlobalX(), int32(t.GlobalX())) })
		}
		enqueue(d.NewStream(), 1, 1, func(t *grid.Thread) { x.Store(t, 40, -1) })
		_ = d.Synchronize(ctx)
	}, lowestFirst)
	require.Len(t, found, 1, report(found))
	assert.Equal(t, "store", found[0].Sites[0].Op)
}

func TestAQueuedLaunchFollowsOnlyWhatItsStreamHasWaitedFor(t *testing.T) {
	// Each comes after the launch that it races with has been enqueued.
	for name, rival := range map[string]func(d *grid.Device, x *hostmap.Region[int32]){
		"another stream": func(d *grid.Device, x *hostmap.Region[int32]) {
			enqueue(d.NewStream(), 1, 1, func(t *grid.Thread) { x.Device().Store(t, 0, 1) })
		},
		"one that the host waits for too late": func(d *grid.Device, x *hostmap.Region[int32]) {
			other := d.NewStream()
			enqueue(other, 1, 1, func(t *grid.Thread) { x.Device().Store(t, 0, 1) })
			_ = other.Synchronize(ctx)
		},
		"the host":            func(_ *grid.Device, x *hostmap.Region[int32]) { x.Store(0, 1) },
		"another host thread": func(d *grid.Device, x *hostmap.Region[int32]) { d.Go(func() { x.Store(0, 1) })() },
	} {
		for seed := range 4 * *seeds {
			found := findings(seed, func(d *grid.Device) {
				x, y, mine := mapped(d, "x", 1), zeros(d, "y", 64), d.NewStream()
				enqueue(mine, 1, 64, func(t *grid.Thread) { y.Store(t, t.GlobalX(), 1) })
				enqueue(mine, 1, 1, func(t *grid.Thread) { y.Store(t, 5, x.Device().Load(t, 0)) })
				rival(d, x)
				_ = d.Synchronize(ctx)
			})
			require.Len(t, found, 1, fmt.Sprint(name, ", seed ", seed, report(found)))
			assert.Equal(t, "x", found[0].Buffer, name)
		}
	}
}
