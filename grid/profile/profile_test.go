package profile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/examples/cases"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/profile"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/sharedmem"
)

type setup func(d *grid.Device) func(*grid.Thread)

func measure(t *testing.T, c grid.Config, kernel setup, opts ...grid.Option) profile.Report {
	t.Helper()
	p := profile.New()
	d := grid.NewDevice(append(opts, p.Option())...)
	require.NoError(t, d.LaunchFunc(c, kernel(d)))
	require.NoError(t, d.Close())
	return p.Report()
}

// steady returns a report that must be the same for every schedule and card.
func steady(t *testing.T, c grid.Config, kernel setup) profile.Report {
	t.Helper()
	first := measure(t, c, kernel)
	for seed := range uint64(8) {
		arch := []grid.Arch{grid.Hopper, grid.Maxwell}[seed%2]
		require.Equal(t, first.Lines, measure(t, c, kernel, grid.Simulate(seed), grid.WithArch(arch)).Lines, "seed %d on %v", seed, arch)
	}
	return first
}

func zeros(d *grid.Device, name string, n int) grid.Buffer[int32] {
	return grid.Upload(d, name, make([]int32, n))
}

func op(r profile.Report, name string) profile.Counts {
	return r.Filter(func(l profile.Line) bool { return l.Op == name }).Total()
}

func reduction(strided bool) setup {
	return func(*grid.Device) func(*grid.Thread) {
		return func(t *grid.Thread) {
			s, id := sharedmem.Array[int32](t, "s", 128), t.ThreadIdx.X
			s.Store(t, id, 1)
			for d := 1; d < 128; d *= 2 {
				t.SyncThreads()
				if i := 2 * d * id; strided && i < 128 {
					s.Store(t, i, s.Load(t, i)+s.Load(t, i+d))
				} else if !strided && id%(2*d) == 0 {
					s.Store(t, id, s.Load(t, id)+s.Load(t, id+d))
				}
			}
		}
	}
}

func TestReductionsTradeDivergenceForBankConflicts(t *testing.T) {
	modulo := steady(t, grid.Cover(128, 128), reduction(false)).Total()
	assert.Equal(t, 3*(5*4+2+1), modulo.Divergent)
	assert.Zero(t, modulo.BankConflicts)

	strided := steady(t, grid.Cover(128, 128), reduction(true)).Total()
	assert.Equal(t, 3*5, strided.Divergent)
	assert.Equal(t, 3*(2*1+3+3+3+3+1), strided.BankConflicts)
	assert.Equal(t, 4*7, strided.Barriers)
	assert.Equal(t, 3*(2+5*3), strided.BarrierWaits)
}

func TestLanesReconvergeAfterUnevenLoops(t *testing.T) {
	r := steady(t, grid.Cover(32, 32), func(d *grid.Device) func(*grid.Thread) {
		in, out := zeros(d, "in", 32*32), zeros(d, "out", 32)
		return func(t *grid.Thread) {
			var sum int32
			for i := range t.Lane() {
				sum += in.Load(t, i*32+t.Lane())
			}
			out.Store(t, t.Lane(), sum)
		}
	})
	in := r.Buffer("in").Total()
	assert.Equal(t, []int{31, 31, 31 * 32 / 2}, []int{in.Requests, in.Divergent, in.Lanes})
	assert.Equal(t, profile.Counts{Requests: 1, Lanes: 32, GlobalRequests: 1, Sectors: 4}, r.Buffer("out").Total())
	assert.NotContains(t, r.String(), "approximate")
}

func TestAHelperCalledFromTwoBranchesIsTwoRequests(t *testing.T) {
	r := steady(t, grid.Cover(32, 32), func(d *grid.Device) func(*grid.Thread) {
		out := zeros(d, "out", 32)
		put := func(t *grid.Thread, v int32) { out.Store(t, t.Lane(), v) }
		return func(t *grid.Thread) {
			if t.Lane() < 8 {
				put(t, 1)
			} else {
				put(t, 2)
			}
			warp.Sync(t, warp.Full)
		}
	})
	assert.Equal(t, profile.Counts{Requests: 2, Lanes: 32, Divergent: 2, GlobalRequests: 2, Sectors: 4}, r.Stores().Total())
	assert.Equal(t, profile.Counts{Requests: 1, Lanes: 32}, op(r, "warp.Sync"))
}

func TestUnseenIterationsAreMarked(t *testing.T) {
	r := steady(t, grid.Cover(32, 32), func(d *grid.Device) func(*grid.Thread) {
		unseen, seen := zeros(d, "unseen", 32), zeros(d, "seen", 32)
		return func(t *grid.Thread) {
			for i := range 32 {
				if i == t.Lane() {
					unseen.Store(t, i, 1)
				}
			}
			for i := range 32 {
				t.Converge()
				if i == t.Lane() {
					seen.Store(t, i, 1)
				}
			}
		}
	})
	assert.True(t, r.Buffer("unseen").Lines[0].Approximate)
	assert.False(t, r.Buffer("seen").Lines[0].Approximate)
	assert.Equal(t, 32, r.Buffer("seen").Total().Requests)
	assert.Contains(t, r.String(), "t.Converge()")
}

func TestAnOddSizeMovesInPieces(t *testing.T) {
	c := steady(t, grid.Cover(32, 32), func(d *grid.Device) func(*grid.Thread) {
		points := grid.Upload(d, "points", make([][3]float32, 32))
		return func(t *grid.Thread) { points.Load(t, t.Lane()) }
	}).Total()
	assert.Equal(t, []int{3, 36, 24}, []int{c.Requests, c.Sectors, c.ExcessSectors})
}

func TestAtomicContention(t *testing.T) {
	r := steady(t, grid.Cover(128, 64), func(d *grid.Device) func(*grid.Thread) {
		bins, owner := zeros(d, "bins", 4), zeros(d, "owner", 1)
		return func(t *grid.Thread) {
			atomics.Add(t, bins, t.Lane()%4, 1)
			atomics.CAS(t, owner, 0, 0, 1)
		}
	})
	adds := r.Buffer("bins").Total()
	assert.Equal(t, []int{4 * 28, 32}, []int{adds.AtomicCollisions, adds.HottestAtomic})
	assert.Equal(t, 127, r.Total().FailedCAS)
}

func TestLanesHoldALockOneAtATime(t *testing.T) {
	for seed := range uint64(16) {
		r := measure(t, grid.Cover(64, 32), func(d *grid.Device) func(*grid.Thread) {
			k := cases.NewGuarded(d)
			if seed%2 == 0 {
				return (*cases.MutexFenced)(&k).Run
			}
			return (*cases.MutexInLoop)(&k).Run
		}, grid.Simulate(seed))
		c := r.Buffer("count").Total()
		require.Equal(t, []int{128, 128}, []int{c.Requests, c.Lanes}, "seed %d", seed)
	}
}

func TestLockRetriesAgreeWithTheDevice(t *testing.T) {
	for stride, want := range map[int]int{0: 7, 1: 0, 512: 3, 1024: 7} {
		p := profile.New()
		d := grid.NewDevice(grid.WithArch(grid.Kepler), p.Option())
		require.NoError(t, d.Launch(grid.Cover(8, 8), &cases.SharedAdd{Stride: stride, Out: zeros(d, "out", 8)}))
		assert.Equal(t, want, p.Report().Total().LockRetries, "stride %d", stride)
		assert.Equal(t, want, d.Counters().LockRetries)
		require.NoError(t, d.Close())
	}
}

func TestOccupancyCountsStaticSharedMemory(t *testing.T) {
	for _, c := range []struct {
		threads, words, blocks int
		limit                  string
	}{{32, 1, 32, "blocks"}, {256, 1, 8, "threads"}, {256, 12 << 10, 4, "shared memory"}} {
		l := measure(t, grid.Cover(c.threads, c.threads), func(*grid.Device) func(*grid.Thread) {
			return func(t *grid.Thread) { sharedmem.Array[int32](t, "s", c.words) }
		}).Launches[0]
		assert.Equal(t, []any{c.blocks, c.limit}, []any{l.BlocksPerSM, l.Limit})
		assert.InDelta(t, float64(c.blocks*c.threads)/2048, l.Occupancy, 1e-9)
	}
}

func TestLaunchesAndDevicesAddUp(t *testing.T) {
	var p profile.Profiler
	option := p.Option()
	for range 2 {
		d := grid.NewDevice(option)
		k := &cases.MappedAdd{Count: zeros(d, "count", 1), Adds: 1}
		a, b := d.NewStream(), d.NewStream()
		require.NoError(t, a.Launch(grid.Cover(64, 32), k))
		require.NoError(t, b.Launch(grid.Cover(64, 32), k))
		require.NoError(t, d.Synchronize(t.Context()))
		require.NoError(t, d.Close())
	}
	r := p.Report()
	require.Len(t, r.Lines, 1)
	assert.Equal(t, "atomics.Add(t, k.Count, 0, 1)", r.Lines[0].Source)
	assert.Equal(t, []int{4, 8}, []int{r.Launches[0].Count, r.Total().Requests})
	p.Reset()
	assert.Equal(t, "no kernel has run\n", p.Report().String())
}

func TestAFaultKeepsTheCountsSoFar(t *testing.T) {
	p := profile.New()
	d := grid.NewDevice(p.Option())
	out := zeros(d, "out", 64)
	require.ErrorIs(t, d.LaunchFunc(grid.Cover(64, 64), func(t *grid.Thread) {
		out.Store(t, t.GlobalX(), 1)
		t.SyncThreads()
		out.Load(t, t.GlobalX()+1)
	}), grid.OutOfBounds)
	require.NoError(t, d.Close())
	assert.Equal(t, 2, p.Report().Stores().Total().Requests)
}

// BenchmarkOverhead runs one simulation with and without a profiler.
func BenchmarkOverhead(b *testing.B) {
	for name, option := range map[string]grid.Option{"plain": grid.Simulate(0), "profiled": profile.New().Option()} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				d := grid.NewDevice(option)
				require.NoError(b, d.LaunchFunc(grid.Cover(1<<14, 128), reduction(true)(d)))
				require.NoError(b, d.Close())
			}
		})
	}
}
