package check_test

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/setup"
)

// Each pattern orders a block after all before it, so a plain vector clock would take quadratic time.
var patterns = []struct {
	name    string
	threads int
	kernel  func(d *grid.Device, blocks int) func(*grid.Thread)
}{
	{"last block", 32, func(d *grid.Device, blocks int) func(*grid.Thread) {
		part, ticket := zeros(d, "part", 32*blocks), zeros(d, "ticket", 1)
		return func(t *grid.Thread) {
			part.Store(t, t.GlobalX(), 1)
			t.SyncThreads()
			if t.SyncThreadsOr(t.ThreadIdx.X == 0 && int(atomics.Add(t, ticket, 0, 1, atomics.AcqRel)) == blocks-1) {
				for i := t.ThreadIdx.X; i < part.Len(); i += 32 {
					part.Load(t, i)
				}
			}
		}
	}},
	{"lock", 1, func(d *grid.Device, _ int) func(*grid.Thread) {
		lock, count := coop.NewMutex(d, "lock"), zeros(d, "count", 1)
		return func(t *grid.Thread) {
			for range 4 {
				lock.Do(t, func() { count.Store(t, 0, count.Load(t, 0)+1) })
			}
		}
	}},
	{"lock for every lane", 32, func(d *grid.Device, _ int) func(*grid.Thread) {
		lock, count := zeros(d, "lock", 1), zeros(d, "count", 1)
		return func(t *grid.Thread) {
			for atomics.CAS(t, lock, 0, 0, 1) != 0 {
			}
			fence.Device(t)
			count.Store(t, 0, count.Load(t, 0)+1)
			fence.Device(t)
			atomics.Exch(t, lock, 0, 0)
		}
	}},
	{"64 locks", 1, func(d *grid.Device, _ int) func(*grid.Thread) {
		locks, counts := zeros(d, "locks", 64), zeros(d, "counts", 64)
		return func(t *grid.Thread) {
			for r := range 4 {
				i := (t.GlobalX()*(2*r+7) + t.GlobalX()/64*r) % 64
				coop.MutexAt(locks, i).Do(t, func() { counts.Store(t, i, counts.Load(t, i)+1) })
			}
		}
	}},
	{"chained scan", 1, func(d *grid.Device, blocks int) func(*grid.Thread) {
		next, ready, sums := zeros(d, "next", 1), zeros(d, "ready", blocks), zeros(d, "sums", blocks+1)
		return func(t *grid.Thread) {
			tile := int(atomics.Add(t, next, 0, 1))
			for tile > 0 && atomics.Load(t, ready, tile-1, atomics.Acquire) == 0 {
			}
			sums.Store(t, tile+1, sums.Load(t, tile)+1)
			atomics.Store(t, ready, tile, 1, atomics.Release)
		}
	}},
	{"grid barrier", 1, func(d *grid.Device, blocks int) func(*grid.Thread) {
		arrived, data := zeros(d, "arrived", 4), zeros(d, "data", blocks)
		return func(t *grid.Thread) {
			for r := range 4 {
				data.Store(t, (t.GlobalX()+r)%blocks, int32(r))
				atomics.Add(t, arrived, r, 1, atomics.Release)
				for int(atomics.Load(t, arrived, r)) < blocks {
				}
				fence.Device(t)
			}
		}
	}},
}

// BenchmarkScaling gives the time for each block, at two sizes, with the checkers and without.
func BenchmarkScaling(b *testing.B) {
	for _, p := range patterns {
		for _, blocks := range []int{400, 4000} {
			for _, checked := range []bool{false, true} {
				b.Run(fmt.Sprintf("%s/blocks=%d/checked=%v", p.name, blocks, checked), func(b *testing.B) {
					opts := []grid.Option{bridge.Option(func(s *setup.Settings) { s.Unchecked = true }), {}}
					if checked {
						opts[0] = grid.Option{}
					}
					for seed := uint64(0); b.Loop(); seed++ {
						opts[1] = grid.Simulate(seed)
						d := grid.NewDevice(opts...)
						require.NoError(b, d.LaunchFunc(shape(blocks, p.threads), p.kernel(d, blocks)))
						require.NoError(b, d.Close())
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*blocks), "ns/block")
				})
			}
		}
	}
}

// accounts has each thread take some of 1,000 locks in turn.
func accounts(b *testing.B, seed uint64, threads, turns int, fenced bool) {
	d := grid.NewDevice(grid.Simulate(seed))
	defer d.Close()
	locks, sums := zeros(d, "locks", 1000), zeros(d, "sums", 1000)
	require.NoError(b, d.LaunchFunc(grid.Cover(threads, 256), func(t *grid.Thread) {
		state := uint32(t.GlobalX())*2654435761 + 1
		for range turns {
			state = state*1664525 + 1013904223
			i := int(state>>8) % locks.Len()
			add := func() { sums.Store(t, i, sums.Load(t, i)+1) }
			if !fenced {
				coop.MutexAt(locks, i).Do(t, add)
				continue
			}
			for atomics.CAS(t, locks, i, 0, 1) != 0 {
			}
			fence.Device(t)
			add()
			fence.Device(t)
			atomics.Exch(t, locks, i, 0)
		}
	}))
}

// tenfold reports how much longer ten times the work takes.
func tenfold(b *testing.B, n int, work func(seed uint64, n int)) {
	var took [2]time.Duration
	for seed := uint64(1); b.Loop(); seed++ {
		for i, size := range []int{n, 10 * n} {
			runtime.GC()
			start := time.Now()
			work(seed, size)
			took[i] += time.Since(start)
		}
	}
	b.ReportMetric(float64(took[1])/float64(took[0]), "x/tenfold")
}

// BenchmarkGrowth gives the time of ten times the threads or streams, as a multiple.
func BenchmarkGrowth(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(100)) // as users have it
	for _, fenced := range []bool{true, false} {
		b.Run(fmt.Sprint("1000 locks/fenced=", fenced), func(b *testing.B) {
			tenfold(b, 768, func(seed uint64, threads int) { accounts(b, seed, threads, 4, fenced) })
		})
	}
	b.Run("streams", func(b *testing.B) {
		tenfold(b, 4000, func(seed uint64, streams int) {
			d := grid.NewDevice(grid.Simulate(seed))
			defer d.Close()
			for range streams {
				x := zeros(d, "x", 1)
				enqueue(d.NewStream(), 1, 1, func(t *grid.Thread) { x.Store(t, 0, 1) })
			}
			require.NoError(b, d.Synchronize(ctx))
		})
	})
}

// BenchmarkLockMemory gives all that the process has taken from the system, so run it alone.
func BenchmarkLockMemory(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(100)) // as users have it
	for seed := uint64(1); b.Loop(); seed++ {
		accounts(b, seed, 8192, 12, true)
	}
	var m runtime.MemStats
	runtime.ReadMemStats(&m)
	b.ReportMetric(float64(m.Sys)/1e6, "MB")
}
