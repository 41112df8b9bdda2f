package gridtest_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/setup"
)

func kinds(r gridtest.Report) (all []string) {
	for _, f := range r.Findings {
		all = append(all, fmt.Sprintf("%v: %v", f.Severity, f.Kind))
	}
	return all
}

func TestACorrectKernelPasses(t *testing.T) {
	r := gridtest.Explore(counter, gridtest.Runs(20))
	require.NoError(t, r.Err())
	assert.Equal(t, gridtest.Report{Runs: 20}, r)
}

func TestAFailureShrinksToOnePreemption(t *testing.T) {
	for seed := range uint64(8) {
		r := gridtest.Explore(lostUpdate, gridtest.Seed(seed))
		require.ErrorIs(t, r.Err(), errWrong)
		assert.Equal(t, 1, r.Failure.Preemptions)
		assert.Zero(t, r.Failure.StaleReads)

		d := r.Failure.Device()
		require.ErrorIs(t, lostUpdate(d), errWrong)
		require.NoError(t, d.Close())
		again := gridtest.Explore(lostUpdate, gridtest.Seed(r.Failure.Seed), gridtest.Runs(1))
		assert.ErrorIs(t, again.Err(), errWrong)
	}
}

func TestAFailureUnderEveryScheduleIsNotSearchedFurther(t *testing.T) {
	for seed := range uint64(8) {
		calls := 0
		r := gridtest.Explore(func(d *grid.Device) error {
			calls++
			return expect(false, d.LaunchFunc(shape(3, 64), func(*grid.Thread) {}))
		}, gridtest.Seed(seed))
		require.ErrorIs(t, r.Err(), errWrong)
		assert.LessOrEqual(t, calls, 4)
	}
}

func TestAStoryNamesThreadsByTheirBlocksShape(t *testing.T) {
	r := gridtest.Explore(func(d *grid.Device) error {
		x := grid.Upload(d, "x", []int32{0})
		return d.LaunchFunc(grid.Config{Grid: grid.Dim(1), Block: grid.Dim(2, 2)}, func(t *grid.Thread) {
			if t.ThreadIdx.X != t.ThreadIdx.Y {
				x.Store(t, 0, int32(t.Rank()))
			}
		})
	})
	require.ErrorIs(t, r.Err(), grid.DataRace)
	assert.Equal(t, 2, strings.Count(r.Err().Error(), "thread (1,0)"), "as a site and as a step")
}

func TestTheStoryOfAStaleRead(t *testing.T) {
	r := gridtest.Explore(staleFlag)
	require.ErrorIs(t, r.Err(), grid.Assertion)
	assert.Regexp(t, `The interleaving has 0 preemptions and 1 stale read.*:
  1  host +bodies_test.go:\d+  launch gridtest_test.staleFlag.func1
  2  block 0, thread 0  bodies_test.go:\d+  atomics.Store "data"\[0\] = 42
  3  block 0, thread 0  bodies_test.go:\d+  atomics.Store "flag"\[0\] = 1
  4  block 1, thread 0  bodies_test.go:\d+  atomics.Load "flag"\[0\] = 1
  5  block 1, thread 0  bodies_test.go:\d+  atomics.Load "data"\[0\] = 0 +<- stale: the newest is 42
  6  block 1, thread 0  bodies_test.go:\d+  assertion failed +<- reported
Found on Hopper in run \d+`, r.Err().Error())
}

func TestAStoryThatEndsBeforeItsFailureShowsNoSteps(t *testing.T) {
	r := gridtest.Explore(func(d *grid.Device) error {
		x := grid.Upload(d, "x", []int32{0})
		return d.LaunchFunc(shape(1, 1), func(t *grid.Thread) {
			for i := range int32(1 << 18) {
				x.Store(t, 0, i)
			}
			t.Assert(false, "late")
		})
	})
	assert.Regexp(t, `:\n +\.\.\. +2 threads +262144 steps\n +\.\.\. +2 more steps, too many to keep\n`, r.Err().Error())
}

func TestABANeedsALongStall(t *testing.T) {
	r := gridtest.Explore(freeList(4, 1, 4, 0))
	require.ErrorIs(t, r.Err(), grid.Assertion)
	assert.LessOrEqual(t, r.Failure.Preemptions, 7)
	assert.NoError(t, gridtest.Explore(freeList(4, 1, 4, 256), gridtest.Runs(r.Runs)).Err())
}

func TestADeadlockIsShrunk(t *testing.T) {
	r := gridtest.Explore(func(d *grid.Device) error {
		locks := zeros(d, "locks", 2)
		return d.LaunchFunc(shape(2, 1), func(t *grid.Thread) {
			for _, lock := range []int{t.BlockIdx.X, 1 - t.BlockIdx.X} {
				for atomics.CAS(t, locks, lock, 0, 1) != 0 {
				}
			}
			atomics.Exch(t, locks, 0, 0)
			atomics.Exch(t, locks, 1, 0)
		})
	}, gridtest.On(bridge.Option(func(s *setup.Settings) { s.Sim.Patience = 1 << 14 })))
	require.ErrorIs(t, r.Err(), grid.NoProgress)
	assert.Equal(t, 1, r.Failure.Preemptions)
	assert.Contains(t, r.Err().Error(), "nothing changes again")
	assert.Less(t, strings.Count(r.Err().Error(), "\n"), 20)
}

func TestTheReportIsTheSameOnAnyNumberOfCores(t *testing.T) {
	want := gridtest.Explore(staleFlag, gridtest.Seed(5))
	got := gridtest.Explore(staleFlag, gridtest.Seed(5), gridtest.Parallel())
	assert.Equal(t, want.Runs, got.Runs)
	assert.EqualError(t, got.Err(), want.Err().Error())

	serial, _ := gridtest.Outcomes(racySum, gridtest.Runs(100))
	parallel, _ := gridtest.Outcomes(racySum, gridtest.Runs(100), gridtest.Parallel())
	assert.Equal(t, serial, parallel)
}

func TestParallelRunsOverlap(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	first, meet := true, make(chan struct{})
	r := gridtest.Explore(func(*grid.Device) error {
		if first { // it runs alone, since it may turn out to be large
			first = false
			return nil
		}
		select {
		case meet <- struct{}{}:
		case <-meet:
		}
		return nil
	}, gridtest.Runs(3), gridtest.Parallel())
	assert.Equal(t, gridtest.Report{Runs: 3}, r)
}

func racySum(d *grid.Device) (int32, error) {
	n := zeros(d, "n", 1)
	_ = d.LaunchFunc(shape(3, 1), func(t *grid.Thread) { n.Store(t, 0, n.Load(t, 0)+1) }) // it races on purpose
	return n.Download()[0], nil
}

func TestOutcomesGoesOnAfterAFailure(t *testing.T) {
	counts, r := gridtest.Outcomes(racySum, gridtest.Runs(100))
	assert.Equal(t, []int32{1, 2, 3}, slices.Sorted(maps.Keys(counts)))
	assert.Equal(t, 100, counts[1]+counts[2]+counts[3])
	assert.ErrorIs(t, r.Err(), grid.DataRace)

	_, r = gridtest.Outcomes(racySum, gridtest.Runs(8), gridtest.On(grid.Allow(grid.DataRace, "n")))
	assert.NoError(t, r.Err())
}

func TestFindingsCountWhereTheBodyIgnoresThem(t *testing.T) {
	r := gridtest.Explore(func(d *grid.Device) error {
		peer := d.NewPeer()
		_ = peer.LaunchFunc(shape(1, 1), func(t *grid.Thread) { t.Assert(false, "on a peer") })
		return nil
	})
	assert.ErrorContains(t, r.Err(), "on a peer")
}

func TestAPanicIsAFailure(t *testing.T) {
	r := gridtest.Explore(func(*grid.Device) error { panic(context.Canceled) })
	require.ErrorIs(t, r.Err(), context.Canceled)
	assert.ErrorContains(t, r.Err(), "explore_test.go:")

	r = gridtest.Explore(func(d *grid.Device) error {
		grid.Alloc[int32](d, "x", -1)
		return nil
	})
	assert.Regexp(t, `^explore_test.go:\d+: the body panicked: bad argument on "x"`, r.Err().Error())
}

func TestScheduleDependenceIsAWarning(t *testing.T) {
	r := gridtest.Explore(floatSum, gridtest.Runs(16))
	require.NoError(t, r.Err())
	require.Equal(t, []string{"warning: schedule-dependent result"}, kinds(r))
	assert.Equal(t, "total", r.Findings[0].Buffer)
	assert.Contains(t, r.Findings[0].Sites[0].Source, "atomics.Add(t, total")

	r = gridtest.Explore(floatSum, gridtest.Runs(16), gridtest.On(grid.Allow(grid.ScheduleDependent, "total")))
	assert.Empty(t, r.Findings)
}

func TestOnlyWhatTheHostReadsIsAResult(t *testing.T) {
	r := gridtest.Explore(func(d *grid.Device) error {
		last, out := zeros(d, "last", 1), grid.Alloc[int32](d, "out", 8) // half of it stays unwritten
		err := d.LaunchFunc(shape(4, 1), func(t *grid.Thread) {
			atomics.Exch(t, last, 0, int32(t.BlockIdx.X))
			out.Store(t, t.BlockIdx.X, 1)
		})
		out.Slice(0, 4).Download()
		return err
	}, gridtest.Runs(16))
	assert.Equal(t, gridtest.Report{Runs: 16}, r)
}

func TestAValueFromAnAbsentLaneIsAnErrorOnlyIfUsed(t *testing.T) {
	for name, combine := range map[string]func(a, b int32) int32{
		"max": func(a, b int32) int32 { return max(a, b) },
		"sum": func(a, b int32) int32 { return a + b },
		"all": func(a, b int32) int32 { return -int32(min(uint32(a), uint32(b), 1)) },
	} {
		require.ErrorIs(t, gridtest.Explore(partialWarp(combine, false)).Err(), grid.UndefinedLane, name)
		assert.Empty(t, gridtest.Explore(partialWarp(combine, true), gridtest.Runs(8)).Findings, name)
	}
}

func TestABodyThatIsNotDeterministicIsNamed(t *testing.T) {
	calls := int32(0)
	for name, body := range map[string]func(*grid.Device) error{
		"inputs": func(d *grid.Device) error { //nolint:unparam // a body returns an error
			grid.Upload(d, "in", []int32{calls}).Download()
			return nil
		},
		"inputs of a failure": func(d *grid.Device) error {
			grid.Upload(d, "in", []int32{calls})
			return errWrong
		},
		"one failure":       func(*grid.Device) error { return expect(calls != 3, nil) },
		"frequent failures": func(*grid.Device) error { return expect(calls%2 == 0, nil) },
	} {
		calls = 0
		r := gridtest.Explore(func(d *grid.Device) error { calls++; return body(d) }, gridtest.Runs(8))
		assert.Equal(t, []string{"warning: nondeterministic test"}, kinds(r), name)
		if name != "inputs" {
			assert.ErrorContains(t, r.Err(), "not deterministic", name)
		}
	}
}

func TestArchsCrossesCards(t *testing.T) {
	runs := map[string]int{}
	r := gridtest.Explore(func(d *grid.Device) error {
		runs[d.Arch().Name]++
		return counter(d)
	}, gridtest.Archs(), gridtest.Runs(3))
	assert.Equal(t, 15, r.Runs)
	assert.Equal(t, map[string]int{"Kepler": 3, "Maxwell": 3, "Pascal": 3, "Turing": 3, "Hopper": 3}, runs)

	r = gridtest.Explore(func(d *grid.Device) error {
		sum := grid.Upload(d, "sum", []float64{0})
		return d.LaunchFunc(shape(1, 1), func(t *grid.Thread) { atomics.Add(t, sum, 0, 1) })
	}, gridtest.Archs(), gridtest.Runs(1))
	require.ErrorIs(t, r.Err(), grid.Unsupported)
	assert.Equal(t, grid.Maxwell, r.Failure.Arch)
}

func TestCostlyRunsAreFewer(t *testing.T) {
	r := gridtest.Explore(func(d *grid.Device) error {
		grid.Upload(d, "large", make([]byte, 8<<20)).Download()
		return nil
	})
	assert.GreaterOrEqual(t, r.Runs, 8)
	assert.Less(t, r.Runs, 100)
}

func TestBadOptionsAreErrors(t *testing.T) {
	never := func(*grid.Device) error { return errors.New("the body ran") }
	assert.EqualError(t, gridtest.Explore(never, gridtest.Runs(0)).Err(), "gridtest.Runs(0): there must be at least one run")
	assert.ErrorIs(t, gridtest.Explore(never, gridtest.Archs(grid.Arch{})).Err(), grid.BadArgument)
	assert.ErrorIs(t, gridtest.Explore(never, gridtest.On(grid.WithMemoryLimit(-1))).Err(), grid.BadArgument)
}

func TestALockHeavyBodyHasTheSmallerBudget(t *testing.T) {
	longtest.Only(t)
	runs := func(step func(*grid.Thread, grid.Buffer[int32]), steps int) int {
		return gridtest.Explore(func(d *grid.Device) error {
			x := zeros(d, "x", 1)
			return d.LaunchFunc(shape(1, 1), func(t *grid.Thread) {
				for range steps {
					step(t, x)
				}
			})
		}).Runs
	}
	// The two cost the same.
	assert.Equal(t, 10, runs(func(t *grid.Thread, x grid.Buffer[int32]) { atomics.Add(t, x, 0, 1, atomics.Release) }, 30_000))
	assert.Equal(t, 17, runs(func(t *grid.Thread, x grid.Buffer[int32]) { atomics.Add(t, x, 0, 1) }, 200_000))
}

func TestAFailureCanWriteItsTrace(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	r := gridtest.Explore(staleFlag, gridtest.Trace(dir))
	_, path, _ := strings.Cut(r.Err().Error(), "\nTrace: ")
	path, _, _ = strings.Cut(path, "\n")
	assert.Equal(t, dir, filepath.Dir(path))
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(page), "the data follows the flag")
}

func TestPackagesThatShareADirectoryKeepTheirTraces(t *testing.T) {
	dir, one, other := t.TempDir(), t.TempDir(), t.TempDir()
	for i, pkg := range []string{one, other, one, other} {
		t.Chdir(pkg)
		require.Error(t, gridtest.Explore(staleFlag, gridtest.Trace(dir)).Err())
		pages, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Len(t, pages, min(i+1, 2))
	}
}

// lockOrder returns the order in which three blocks take a spin lock.
func lockOrder(d *grid.Device) (int32, error) {
	lock, order := zeros(d, "lock", 1), zeros(d, "order", 1)
	err := d.LaunchFunc(shape(3, 1), func(t *grid.Thread) {
		for atomics.CAS(t, lock, 0, 0, 1, atomics.Acquire) != 0 {
		}
		order.Store(t, 0, 10*order.Load(t, 0)+int32(t.BlockIdx.X+1))
		atomics.Store(t, lock, 0, 0, atomics.Release)
	})
	return order.Download()[0], err
}

func TestExhaustiveSearchSaysWhatItCovered(t *testing.T) {
	r := gridtest.Explore(counter, gridtest.Exhaustive())
	require.NoError(t, r.Err())
	assert.Equal(t, &gridtest.Coverage{Complete: true, Schedules: 4 * 3 * 2}, r.Coverage)

	r = gridtest.Explore(counter, gridtest.Exhaustive(), gridtest.Runs(5))
	assert.Regexp(t, `did not finish, after 5 schedules: it ran out of runs with \d+ choices? still open`, r.Coverage)

	r = gridtest.Explore(staleFlag, gridtest.Exhaustive())
	require.ErrorIs(t, r.Err(), grid.Assertion)
	assert.Equal(t, 1, r.Failure.StaleReads)
}

func TestExhaustiveSearchRunsIndependentThreadsOnce(t *testing.T) {
	r := gridtest.Explore(func(d *grid.Device) error {
		x := zeros(d, "x", 64)
		return d.LaunchFunc(shape(1, 64), func(t *grid.Thread) {
			x.Store(t, t.Rank(), 1)
			t.SyncThreads()
			x.Load(t, 63-t.Rank())
		})
	}, gridtest.Exhaustive())
	assert.Equal(t, &gridtest.Coverage{Complete: true, Schedules: 1}, r.Coverage)
}

func TestExhaustiveSearchEndsOnSpinLoops(t *testing.T) {
	counts, r := gridtest.Outcomes(lockOrder, gridtest.Exhaustive())
	require.NoError(t, r.Err())
	assert.Equal(t, &gridtest.Coverage{Complete: true, Schedules: 6, Spins: true}, r.Coverage)
	assert.Equal(t, []int32{123, 132, 213, 231, 312, 321}, slices.Sorted(maps.Keys(counts)))
}

func TestExhaustiveSearchTellsACountedLoopFromASpin(t *testing.T) {
	counts, r := gridtest.Outcomes(func(d *grid.Device) (sum int32, err error) {
		x := zeros(d, "x", 1)
		err = d.LaunchFunc(shape(2, 1), func(t *grid.Thread) {
			if t.BlockIdx.X == 0 {
				atomics.Store(t, x, 0, 1)
				return
			}
			for range 3 {
				sum += atomics.Load(t, x, 0)
			}
		})
		return sum, err
	}, gridtest.Exhaustive())
	assert.True(t, r.Coverage.Complete)
	assert.False(t, r.Coverage.Spins)
	assert.Equal(t, []int32{0, 1, 2, 3}, slices.Sorted(maps.Keys(counts)))
}

func TestChoicesDriveARun(t *testing.T) {
	sums := map[int32]bool{}
	for n := range 64 {
		data := gridtest.Choices([]byte{byte(n), 0, byte(n / 4), 0, byte(n / 16), 0})
		once, _ := gridtest.Outcomes(racySum, data)
		twice, _ := gridtest.Outcomes(racySum, data)
		require.Len(t, once, 1)
		require.Equal(t, once, twice)
		for sum := range once {
			sums[sum] = true
		}
	}
	assert.Len(t, sums, 3)
}

func FuzzCounter(f *testing.F) {
	gridtest.Fuzz(f, func(t *gridtest.T, d *grid.Device) { require.NoError(t, counter(d)) })
}

func TestAResultIsComparedInAnyPageOfALargeBuffer(t *testing.T) {
	type triple [3]int32 // which does not divide a page
	const n, at = 100_000, 54_321
	for _, download := range []bool{false, true} {
		r := gridtest.Explore(func(d *grid.Device) error {
			x := grid.Alloc[triple](d, "x", n)
			err := d.LaunchFunc(shape(4, 1), func(t *grid.Thread) { atomics.Exch(t, grid.View[int32](x), 3*at+2, int32(t.BlockIdx.X)) })
			if download {
				grid.View[int32](x).Slice(3*at+2, 3*at+3).Download()
			}
			return err
		}, gridtest.Runs(8))
		require.Equal(t, []string{"warning: schedule-dependent result"}, kinds(r))
		assert.Equal(t, [2]int{at, 0}, [2]int{r.Findings[0].Index, r.Findings[0].More})
	}
}

func TestTheTraceOfAFailedAssertionOpensOnIt(t *testing.T) {
	r := gridtest.Explore(func(d *grid.Device) error {
		return fmt.Errorf("got %d, want 2", grid.Upload(d, "x", []int32{1}).Download()[0])
	}, gridtest.Trace(t.TempDir()))
	_, rest, _ := strings.Cut(r.Err().Error(), "\nTrace: ")
	path, _, _ := strings.Cut(rest, "\n")
	page, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Contains(t, string(page), `"moments":[{"title":"Failure","level":"error","sentence":"The run failed: got 1, want 2"`)
}
