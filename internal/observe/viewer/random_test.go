package viewer

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/hostmap"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/sharedmem"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomKernel makes each thread take a few random steps on some buffers and a shared array. It may race, and it may hang.
func randomKernel(seed uint64, buffers []grid.Buffer[int32], mayHang bool) func(*grid.Thread) {
	return func(t *grid.Thread) {
		id := uint64(t.Rank() + 100*t.BlockIdx.X + 1000*t.BlockIdx.Y)
		r, block := rand.New(rand.NewPCG(seed, id)), rand.New(rand.NewPCG(seed, 1<<32))
		places := append(slices.Clip(buffers), sharedmem.Array[int32](t, "tile", 2))
		for range 7 {
			if block.IntN(6) == 0 {
				t.SyncThreads()
			}
			b, i, value, scope := pick(r, places...), r.IntN(2), int32(r.IntN(3)), pick(r, atomics.Block, atomics.Device, atomics.Device, atomics.System)
			switch r.IntN(12) {
			case 0, 1:
				b.Load(t, i)
			case 2:
				b.Store(t, i, value)
			case 3, 4:
				atomics.Load(t, b, i, scope, pick(r, atomics.Relaxed, atomics.Acquire, atomics.SeqCst))
			case 5:
				atomics.Store(t, b, i, value, scope, pick(r, atomics.Relaxed, atomics.Release, atomics.SeqCst))
			case 6:
				atomics.Add(t, b, i, value, scope, pick(r, atomics.Relaxed, atomics.AcqRel))
			case 7:
				atomics.CAS(t, b, i, 0, value, scope)
			case 8, 9:
				pick(r, fence.Block, fence.Device, fence.System)(t)
			case 10:
				for range 6 {
					atomics.CAS(t, b, i, 1, 2)
				}
				for mayHang && value == 0 && atomics.CAS(t, b, i, 0, 1) != 0 {
				}
			case 11:
				if mayHang && r.IntN(3) == 0 {
					warp.Sync(t, warp.Full)
				}
			}
		}
	}
}

// randomProgram launches such kernels in a few streams, on one device or two, among events, copies and accesses of the host.
func randomProgram(seed uint64) func(*grid.Device) error {
	return func(d *grid.Device) error {
		r := rand.New(rand.NewPCG(seed, 0))
		mapped, err := hostmap.Alloc[int32](d, "mapped", 2)
		if err != nil {
			return err
		}
		mapped.Store(0, 0)
		x, y, done := zeros(d, "x", 2), grid.Alloc[int32](d, "y", 2), d.NewEvent()
		streams := []*grid.Stream{d.NewStream(), d.NewNonBlockingStream()}
		launch := func(start func(grid.Config, func(*grid.Thread)) error, buffers ...grid.Buffer[int32]) error {
			c := grid.Config{Grid: pick(r, grid.Dim(1), grid.Dim(3), grid.Dim(1, 2)), Block: pick(r, grid.Dim(1), grid.Dim(3), grid.Dim(2, 2))}
			return start(c, randomKernel(r.Uint64(), buffers, seed%3 == 0))
		}
		if seed%4 == 0 {
			peer := d.NewPeer()
			defer peer.Close()
			theirs, err := mapped.Map(peer)
			if err != nil {
				return err
			}
			s := peer.NewStream()
			defer s.Synchronize(context.Background()) //nolint:errcheck // the page shows it
			_ = launch(s.LaunchFunc, theirs)
		}
		for step := 1 + r.IntN(6); step >= 0 && d.Err() == nil; step-- {
			switch s := pick(r, streams...); r.IntN(9) * min(step, 1) {
			case 0, 1, 2:
				_ = launch(s.LaunchFunc, x, pick(r, x, y, mapped.Device()))
			case 3:
				_ = launch(d.LaunchFunc, x)
			case 4:
				_ = s.Record(done)
				_ = pick(r, streams...).Wait(done)
			case 5:
				_ = grid.CopyAsync(s, y, x)
			case 6:
				_ = grid.FillAsync(s, x, 1)
			case 7:
				hostmap.Add(mapped, 0, 1)
			case 8:
				_ = s.Synchronize(context.Background())
			}
		}
		return d.Synchronize(context.Background())
	}
}

func TestPagesOfRandomProgramsTellOnlyWhatHappened(t *testing.T) {
	met := map[string]bool{}
	for seed := range longtest.Pick[uint64](16, 200) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			doc := traceOf(t, MaxEvents, randomProgram(seed),
				grid.Simulate(seed), grid.WithMemory(grid.MemoryModel(seed%5/4)), grid.WithArch([]grid.Arch{grid.Hopper, grid.Turing}[seed%2]))
			for _, e := range doc.Events {
				met["stale"], met["spin"], met["wait"] = met["stale"] || e.Stale, met["spin"] || e.Repeats > 0, met["wait"] || len(e.Helpers) > 0
			}
			met["race"] = met["race"] || doc.Moments[0].Missing != ""
			met["acquire"] = met["acquire"] || slices.ContainsFunc(doc.Arrows, func(a arrowDoc) bool { return doc.Sites[doc.Events[a.To-1].Site-1].Scope != "" })
		})
	}
	assert.Equal(t, map[string]bool{"stale": true, "spin": true, "wait": true, "race": true, "acquire": true}, met)
}
