package grid_test

import (
	"context"
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/atomic"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/hostmap"
	"github.com/simt/simt/internal/longtest"
)

// onOneCoreToo also runs a test natively with nothing in parallel.
func onOneCoreToo(t *testing.T, test func(t *testing.T, open opener)) {
	t.Helper()
	onBothEngines(t, test)
	t.Run("one core", func(t *testing.T) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
		test(t, openerFor(t))
	})
}

func TestEachWaitsForTheNext(t *testing.T) {
	type B = grid.Buffer[int32]
	side := longtest.Pick(4, 10)
	n := side * side
	for name, poll := range map[string]func(*grid.Thread, B, int) int32{
		"volatile": func(t *grid.Thread, b B, i int) int32 { return b.Volatile().Load(t, i) },
		"add":      func(t *grid.Thread, b B, i int) int32 { return atomics.Add(t, b, i, 0) },
		"two places": func(t *grid.Thread, b B, i int) int32 {
			atomics.Load(t, b, 0)
			return atomics.CAS(t, b, i, -1, -1)
		},
	} {
		for _, c := range []grid.Config{shape(n, 1), shape(1, n), shape(side, side)} {
			t.Run(fmt.Sprint(name, " ", c.Grid.X), func(t *testing.T) {
				onOneCoreToo(t, func(t *testing.T, open opener) {
					d := open()
					chain := grid.Upload(d, "chain", append(make([]int32, n), 1))
					mustLaunch(t, d, c, func(t *grid.Thread) {
						v := int32(0)
						for v == 0 {
							v = poll(t, chain, t.GlobalX()+1)
						}
						atomics.Store(t, chain, t.GlobalX(), v+1)
					})
					assert.EqualValues(t, n+1, chain.Download()[0])
				})
			})
		}
	}
}

func TestSpinThatNeverRepeats(t *testing.T) {
	onOneCoreToo(t, func(t *testing.T, open opener) {
		d := open()
		b := grid.Upload(d, "b", []int{0})
		mustLaunch(t, d, shape(2, 2), func(t *grid.Thread) {
			if t.GlobalX() == 3 {
				atomics.Add(t, b, 0, 1<<30)
			}
			for atomics.Add(t, b, 0, 1) < 1<<30 {
				continue
			}
		})
		assert.Greater(t, b.Download()[0], 1<<30)
	})
}

func TestLockAndHomeMadeGridBarrierAtFullResidency(t *testing.T) {
	small := grid.Hopper
	small.SMs, small.BlocksPerSM = 7, 3
	onOneCoreToo(t, func(t *testing.T, open opener) {
		d := open(grid.WithArch(small))
		c := shape(21, 8)
		require.Equal(t, 21, d.ResidentBlocks(c))
		const lock, arrived, count = 0, 1, 2
		b := grid.Upload(d, "b", make([]int, 3))
		mustLaunch(t, d, c, func(t *grid.Thread) {
			for atomics.CAS(t, b, lock, 0, 1, atomics.Acquire) != 0 {
				continue
			}
			b.Store(t, count, b.Load(t, count)+1)
			atomics.Store(t, b, lock, 0, atomics.Release)
			t.SyncThreads()
			if t.Rank() == 0 {
				atomics.Add(t, b, arrived, 1, atomics.Release)
			}
			for t.SyncThreadsOr(t.Rank() == 0 && atomics.Load(t, b, arrived, atomics.Acquire) < 21) {
				continue
			}
			t.Assert(b.Load(t, count) == 21*8, "every thread has counted")
		})
	})
}

func TestPingPongWithStreamAndHost(t *testing.T) {
	onOneCoreToo(t, func(t *testing.T, open opener) {
		const rounds = 30
		d := open()
		turn, err := hostmap.Alloc[int32](d, "turn", 1)
		require.NoError(t, err)
		defer turn.Free()
		for player := range int32(2) {
			require.NoError(t, d.NewStream().LaunchFunc(shape(1, 1), func(t *grid.Thread) {
				for mine := player; mine < 3*rounds; mine += 3 {
					for atomics.Load(t, turn.Device(), 0, atomics.System) != mine {
						continue
					}
					fence.System(t)
					atomics.Store(t, turn.Device(), 0, mine+1, atomics.System)
				}
			}))
		}
		for mine := int32(2); mine < 3*rounds; mine += 3 {
			for hostmap.AtomicLoad(turn, 0) != mine {
				continue
			}
			hostmap.AtomicStore(turn, 0, mine+1)
		}
		require.NoError(t, d.Synchronize(bounded(t)))
		assert.Equal(t, int32(3*rounds), turn.Load(0))
	})
}

func requireNoGoroutinesAfter(t *testing.T, f func()) {
	t.Helper()
	before := runtime.NumGoroutine()
	f()
	for ctx := bounded(t); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		require.NoError(t, ctx.Err(), "goroutines are left")
	}
}

func TestEndlessKernelsStop(t *testing.T) {
	for name, step := range map[string]func(*grid.Thread, grid.Buffer[int32]){
		"plain":   func(t *grid.Thread, b grid.Buffer[int32]) { b.Load(t, 0) },
		"atomic":  func(t *grid.Thread, b grid.Buffer[int32]) { atomics.Load(t, b, 0) },
		"barrier": func(t *grid.Thread, _ grid.Buffer[int32]) { t.SyncThreads() },
		"warp":    func(t *grid.Thread, _ grid.Buffer[int32]) { warp.Sync(t, warp.Full) },
		"fence":   func(t *grid.Thread, _ grid.Buffer[int32]) { fence.Block(t) },
		"sleep":   func(t *grid.Thread, _ grid.Buffer[int32]) { t.Sleep(100) },
	} {
		t.Run(name, func(t *testing.T) {
			requireNoGoroutinesAfter(t, func() {
				d := grid.NewDevice()
				b := grid.Alloc[int32](d, "b", 1)
				endless := func(started func()) kernelFunc {
					return func(t *grid.Thread) {
						for t.SyncThreads(); ; step(t, b) {
							started()
						}
					}
				}
				ctx, cancel := context.WithCancel(t.Context())
				err := d.LaunchContext(ctx, shape(4, 64), endless(cancel))
				assert.NotContains(t, requireFinding(t, grid.Canceled, err).Message, "abandoned")
				require.ErrorIs(t, err, context.Canceled)

				s := d.NewNonBlockingStream()
				ctx, cancel = context.WithTimeout(t.Context(), time.Millisecond)
				defer cancel()
				require.NoError(t, s.Launch(shape(4, 64), endless(func() {})))
				require.ErrorIs(t, s.Synchronize(ctx), context.DeadlineExceeded)

				out := grid.Alloc[int32](d, "out", 1)
				require.NoError(t, d.Launch(shape(1, 1), &fill{out, 5}), "the device stays usable")
				assert.Equal(t, []int32{5}, out.Download())

				assert.False(t, s.Query(), "the wait has cancelled nothing")
				assert.NotContains(t, requireFinding(t, grid.Canceled, d.Close()).Message, "abandoned")
			})
		})
	}
}

func TestFaultStopsSpinners(t *testing.T) {
	requireNoGoroutinesAfter(t, func() {
		d := grid.NewDevice()
		b := grid.Upload(d, "b", []int32{0})
		spin := func(t *grid.Thread) {
			for atomics.Load(t, b, 0) == 0 {
				t.Assert(t.BlockIdx.X != 9, "the block that all wait for")
			}
		}
		s := d.NewNonBlockingStream()
		require.NoError(t, s.LaunchFunc(shape(1, 8), spin))
		requireKind(t, grid.Assertion, d.LaunchFunc(shape(10, 8), spin))
		requireKind(t, grid.Assertion, s.Synchronize(bounded(t)))
		require.NoError(t, d.Close())
	})
}

func TestLoopWithNoLibraryCallIsAbandoned(t *testing.T) {
	requireNoGoroutinesAfter(t, func() {
		var release atomic.Bool
		defer release.Store(true)
		d := grid.NewDevice()
		ctx, cancel := context.WithCancel(t.Context())
		err := d.LaunchContext(ctx, shape(1, 8), kernelFunc(func(t *grid.Thread) {
			for t.ThreadIdx.X == 5 && !release.Load() {
				cancel()
				time.Sleep(time.Millisecond)
			}
		}))
		f := requireFinding(t, grid.Canceled, err)
		assert.Contains(t, f.Message, "abandoned")
		assert.Equal(t, 5, f.Sites[0].Thread.X)
		require.NoError(t, d.Close())
	})
}
