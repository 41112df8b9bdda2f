package sim_test

import (
	"errors"
	"fmt"
	"hash"
	"hash/fnv"
	"math"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/examples/cases"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/hostmap"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/sharedmem"
)

// A digest sums up every access of a run.
type digest struct {
	event.Deaf
	sum hash.Hash64
}

func (d *digest) Access(a *event.Access) {
	fmt.Fprintf(d.sum, "%d %d %s %d %d %d\n", a.Step, a.Thread.ID, a.Buffer.Name, a.Offset, a.Loaded, a.Stored)
}

// chaos has races, garbage, spins, barriers, shuffles, two streams and two host threads.
func chaos(t *testing.T, d *grid.Device) {
	t.Helper()
	s, r, x, junk := d.NewNonBlockingStream(), mapped(t, d, "r"), zeros(d, "x", 4), grid.Alloc[int32](d, "junk", 1)
	require.NoError(t, s.LaunchFunc(shape(2, 34), func(t *grid.Thread) {
		tile := sharedmem.Array[int32](t, "tile", 4)
		v := atomics.Add(t, tile, t.Lane()%4, junk.Load(t, 0))
		t.SyncThreads()
		x.Store(t, t.Lane()%4, x.Load(t, 0)+warp.ShuffleXor(t, warp.Full, v, 2))
		for t.Rank() == 33 && r.Device().Volatile().Load(t, 0) < 2 {
		}
	}))
	wait := d.Go(func() { hostmap.Add(r, 0, 1) })
	require.NoError(t, d.Launch(shape(20, 1), new(cases.MutexUnfenced(cases.NewGuarded(d)))))
	hostmap.Add(r, 0, 1)
	wait()
	require.NoError(t, s.Synchronize(t.Context()))
}

func TestOneSeedIsOneExecution(t *testing.T) {
	run := func() uint64 {
		all, seen := fnv.New64a(), map[uint64]bool{}
		for seed := range uint64(8) {
			heard := &digest{sum: fnv.New64a()}
			chaos(t, newDevice(t, seed, heardBy(heard), grid.WithArch(cards[seed%5]), grid.WithMemory(grid.MemoryModel(seed%2))))
			fmt.Fprintln(all, heard.sum.Sum64())
			seen[heard.sum.Sum64()] = true
		}
		assert.Len(t, seen, 8)
		return all.Sum64()
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, procs := range []int{1, 4} {
		runtime.GOMAXPROCS(procs)
		assert.Equal(t, uint64(0xd2d3bec740fa1b9b), run(), "it is the same on every system, and changes only with the simulator")
	}
}

// A census watches which blocks are resident.
type census struct {
	event.Deaf
	sms            []int
	resident, most int
	slots          int
}

func (c *census) BeginBlock(_ *event.At, b *event.Block) {
	c.resident++
	c.sms, c.most = append(c.sms, b.SM), max(c.most, c.resident)
}

func (c *census) EndBlock(*event.At, *event.Block) { c.resident-- }
func (c *census) BeginThread(at *event.At)         { c.slots = max(c.slots, at.Thread.Slot) }

func TestBlocksAreDealtRoundTheSMs(t *testing.T) {
	var c census
	require.NoError(t, newDevice(t, 1, heardBy(&c), kepler, hardware).LaunchFunc(shape(1000, 1), func(*grid.Thread) {}))
	for i, sm := range c.sms[:15*16] {
		require.Equal(t, i%15, sm)
	}
	assert.Equal(t, 15*16, c.most, "the card holds no more")
}

func TestStateFollowsResidentThreads(t *testing.T) {
	longtest.Only(t)
	var c census
	d, goroutines := newDevice(t, 1, heardBy(&c)), runtime.NumGoroutine()
	x := zeros(d, "x", 1)
	require.NoError(t, d.LaunchFunc(grid.Cover(1<<16, 256), func(t *grid.Thread) {
		t.SyncThreads()
		atomics.Add(t, x, 0, 1)
	}))
	assert.Equal(t, []int32{1 << 16}, x.Download())
	assert.LessOrEqual(t, c.slots, 1024)
	assert.LessOrEqual(t, runtime.NumGoroutine(), goroutines+1024)
}

func TestBlocksThatWaitForEarlierOnes(t *testing.T) {
	longtest.Only(t)
	chain := func(d *grid.Device, blocks int) error {
		done := zeros(d, "done", blocks)
		return d.LaunchFunc(shape(blocks, 256), func(t *grid.Thread) {
			if b := t.BlockIdx.X; t.ThreadIdx.X == 0 {
				for b > 0 && atomics.Load(t, done, b-1) == 0 {
				}
				atomics.Store(t, done, b, 1)
			}
		})
	}
	for seed := range uint64(6) {
		var c census
		require.NoError(t, chain(newDevice(t, seed, heardBy(&c)), 100))
		assert.LessOrEqual(t, c.most, 8, "few need be resident")
	}
	hangs := func(d *grid.Device) bool { return errors.Is(chain(d, 7), grid.NoProgress) }
	assert.Len(t, outcomes(t, 6, hangs, twoSMs(), impatient), 2, "beyond residency, the order of blocks matters")
	assert.Equal(t, map[bool]int{false: 6}, outcomes(t, 6, hangs, twoSMs(), hardware), "cards start them in order")
}

func TestACardRefusesWhatItLacks(t *testing.T) {
	for name, c := range map[string]struct {
		needs  int
		kernel func(t *grid.Thread, x grid.Buffer[int32])
	}{
		"block scope":  {60, func(t *grid.Thread, x grid.Buffer[int32]) { atomics.Add(t, x, 0, 1, atomics.Block) }},
		"system scope": {60, func(t *grid.Thread, x grid.Buffer[int32]) { atomics.Add(t, x, 0, 1, atomics.System) }},
		"float64 add":  {60, func(t *grid.Thread, x grid.Buffer[int32]) { atomics.Add(t, grid.View[float64](x), 0, 1) }},
		"2-byte CAS":   {70, func(t *grid.Thread, x grid.Buffer[int32]) { atomics.CAS(t, grid.View[uint16](x), 0, 0, 1) }},
		"match":        {70, func(t *grid.Thread, _ grid.Buffer[int32]) { warp.MatchAny(t, warp.Full, 1) }},
		"reduce":       {80, func(t *grid.Thread, _ grid.Buffer[int32]) { warp.ReduceAdd(t, warp.Full, int32(1)) }},
		"bfloat16 add": {70, func(t *grid.Thread, x grid.Buffer[int32]) { atomics.Add(t, grid.View[half.BFloat16](x), 0, 0) }},
		"a 16-byte CAS": {90, func(t *grid.Thread, x grid.Buffer[int32]) {
			atomics.CAS(t, grid.View[[2]int](x), 0, [2]int{}, [2]int{})
		}},
	} {
		for _, card := range cards {
			d := newDevice(t, 1, grid.WithArch(card))
			x := zeros(d, "x", 4)
			err := d.LaunchFunc(shape(1, 2), func(t *grid.Thread) { c.kernel(t, x) })
			if card.Capability >= c.needs {
				require.NoError(t, err, name)
			} else {
				require.ErrorIs(t, err, grid.Unsupported)
				require.ErrorContains(t, err, fmt.Sprintf("needs compute capability %d.0, and %v", c.needs/10, card), name)
			}
		}
	}
}

// Stale reads must respect every view of the same bytes.
func TestViewsAlias(t *testing.T) {
	for _, model := range []grid.MemoryModel{grid.Strict, grid.Hardware} {
		always(t, func(d *grid.Device) {
			wide, flag := grid.Upload(d, "wide", make([]uint64, 4)), zeros(d, "flag", 1)
			require.NoError(t, d.LaunchFunc(shape(2, 1), func(t *grid.Thread) {
				bytes, triples := grid.View[uint8](wide), grid.View[[3]uint32](wide)
				if t.BlockIdx.X == 0 {
					wide.Store(t, 1, 0x0202020202020202)
					bytes.Store(t, 15, 2)
					bytes.Store(t, 16, 3)
					atomics.Store(t, flag, 0, 1, atomics.Release)
					return
				}
				first := triples.Load(t, 1)[0]
				t.Assert(first == 0 || first == 0x02020202, "torn")
				for atomics.Load(t, flag, 0, atomics.Acquire) == 0 {
				}
				t.Assert(triples.Load(t, 1) == [3]uint32{0x02020202, 3, 0} && wide.Load(t, 2) == 3, "stale")
			}))
		}, grid.WithMemory(model))
	}
}

// steps returns how long a launch takes in the simulator's own time.
func steps(t *testing.T, d *grid.Device, c grid.Config, k grid.Kernel) int {
	t.Helper()
	s, start, end := d.NewStream(), d.NewEvent(), d.NewEvent()
	require.NoError(t, errors.Join(s.Record(start), s.Launch(c, k), s.Record(end), s.Synchronize(t.Context())))
	elapsed, err := end.Since(start)
	require.NoError(t, err)
	return int(elapsed)
}

type ticketLock cases.Guarded

func (k ticketLock) Run(t *grid.Thread) {
	for mine := atomics.Add(t, k.Count, 0, 1); atomics.Load(t, k.Lock, 0) != mine; {
	}
	atomics.Add(t, k.Lock, 0, 1)
}

func TestContendedLocksTakeFewStepsForEachThread(t *testing.T) {
	longtest.Only(t)
	const threads = 1024
	for seed := range uint64(2) {
		d, lockstep := newDevice(t, seed), newDevice(t, seed, kepler)
		assert.Less(t, steps(t, d, shape(threads, 1), new(cases.MutexFenced(cases.NewGuarded(d)))), 40*threads)
		assert.Less(t, steps(t, d, shape(threads, 1), ticketLock(cases.NewGuarded(d))), 40*threads)
		assert.Less(t, steps(t, lockstep, grid.Cover(threads, 32), new(cases.MutexInLoop(cases.NewGuarded(lockstep)))), 40*threads)
	}
}

func TestNoSleepTurnsEventsBack(t *testing.T) {
	for _, ns := range []int{-1e9, math.MaxInt} {
		elapsed := steps(t, newDevice(t, 1), shape(1, 2), sleeper(ns))
		assert.Positive(t, elapsed)
		assert.Less(t, elapsed, int(3e6))
	}
}

type sleeper int

func (ns sleeper) Run(t *grid.Thread) { t.Sleep(int(ns)) }

func TestSleepUsuallyGivesWay(t *testing.T) {
	seen := outcomes(t, 60, func(d *grid.Device) int32 {
		x := zeros(d, "x", 1)
		require.NoError(t, d.LaunchFunc(shape(2, 1), func(t *grid.Thread) {
			if t.BlockIdx.X == 0 {
				t.Sleep(1000)
			}
			atomics.Exch(t, x, 0, int32(t.BlockIdx.X))
		}))
		return x.Download()[0]
	})
	assert.Greater(t, seen[0], 2*seen[1])
	assert.Positive(t, seen[1], "but it promises nothing")
}
