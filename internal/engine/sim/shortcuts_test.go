package sim_test

import (
	"hash/fnv"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/sim"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/setup"
	"github.com/simt/simt/sharedmem"
)

// An eventSum sums up the events of a run.
type eventSum struct {
	event.Deaf
	sum uint64
}

func (d *eventSum) add(numbers ...uint64) {
	for _, n := range numbers {
		d.sum = (d.sum ^ d.sum>>32 ^ n) * 0x9e3779b97f4a7c15
	}
}

func (d *eventSum) Arrive(at *event.At) { d.add(uint64(at.Seq), at.Step, at.Thread.ID) }

func (d *eventSum) BeginThread(at *event.At) { d.Arrive(at) }

func (d *eventSum) EndThread(at *event.At) { d.Arrive(at) }

func (d *eventSum) Access(a *event.Access) {
	h := fnv.New64()
	_, _ = h.Write(a.Loaded)
	_, _ = h.Write(a.Stored)
	d.Arrive(&a.At)
	d.add(h.Sum64(), uint64(a.Offset), uint64(a.Size), uint64(a.Op), uint64(a.Mode), uint64(a.AsOf), uint64(a.LoadedGarbage.Bytes))
	if a.Silent {
		d.add(1)
	}
}

// An observer keeps the simulator from every short cut.
type observer struct{ choice.Chooser }

func (observer) Stepped(*choice.Actor, []choice.Touch) {}

// swapWords passes values between two threads, with no order.
func swapWords[T uint8 | int16 | float64](t *grid.Thread, name string, v T) T {
	s := sharedmem.Array[T](t, name, 96)
	s.Store(t, t.Rank(), v)
	return s.Load(t, t.Rank()^1)
}

// medley has races, garbage, early returns, words of each size, and each kind of meeting.
func medley(x grid.Buffer[int32]) func(*grid.Thread) {
	return func(t *grid.Thread) {
		s, id := sharedmem.Array[int32](t, "s", 96), t.Rank()
		if id%7 != 0 {
			s.Store(t, id, x.Load(t, id%16)+1)
		}
		v := warp.ShuffleXor(t, warp.Full, s.Load(t, 95-id), 1)
		if id%5 == 0 {
			return
		}
		t.SyncThreads()
		if id%3 == 0 {
			v += int32(warp.ActiveMask(t))
		} else if id < 8 {
			v += int32(swapWords(t, "bytes", uint8(v))) + int32(swapWords(t, "halves", int16(-v)))
			swapWords(t, "doubles", float64(v))
		}
		x.Store(t, t.GlobalX()%16, v+atomics.Add(t, s, id/2, v&1))
		x.Volatile().Store(t, 16, int32(t.SyncThreadsCount(v > 0)))
	}
}

func TestShortCutsChangeNoRun(t *testing.T) {
	for seed := range uint64(longtest.Pick(2, 8)) {
		run := func(c choice.Chooser) (uint64, grid.Counters) {
			var events eventSum
			d := newDevice(t, seed, heardBy(&events), bridge.Option(func(s *setup.Settings) { s.Sim.Chooser = c }))
			require.NoError(t, d.LaunchFunc(shape(100, 96), medley(zeros(d, "x", 17)))) // so large that the chooser coasts
			return events.sum, d.Counters()
		}
		quick, counters := run(struct{ choice.Coaster }{choice.NewSeeded(seed)})
		slow, _ := run(observer{choice.NewSeeded(seed)})
		assert.Equal(t, slow, quick, "seed %d", seed)
		assert.Positive(t, counters.StaleReads)
	}
}

func TestWorldsShareAPoolOfWorkers(t *testing.T) {
	var pool sim.Pool
	pooled := bridge.Option(func(s *setup.Settings) { s.Sim.Pool = &pool })
	run := func(seed uint64, faults bool, opts ...grid.Option) uint64 {
		var events eventSum
		d := grid.NewDevice(append(opts, grid.Simulate(seed), unchecked, heardBy(&events))...)
		kernel := medley(zeros(d, "x", 17))
		err := d.LaunchFunc(shape(1, 96), func(t *grid.Thread) {
			kernel(t)
			t.Assert(!faults || t.Rank() != 41, "stops some workers, and leaves others idle")
		})
		require.Equal(t, faults, err != nil)
		require.NoError(t, d.Close())
		return events.sum
	}

	before := runtime.NumGoroutine()
	for seed := range uint64(6) {
		assert.Equal(t, run(seed, seed%2 == 0), run(seed, seed%2 == 0, pooled))
	}
	assert.Greater(t, runtime.NumGoroutine(), before+32, "the pool has kept some")
	pool.Close()
	run(0, false, pooled)
	for wait := time.Millisecond; runtime.NumGoroutine() > before; wait *= 2 {
		require.Less(t, wait, 20*time.Second, "goroutines are left")
		time.Sleep(wait)
	}
}
