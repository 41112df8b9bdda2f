package check_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/internal/longtest"
)

// A bug is a kernel after a public report, in a buggy and a fixed version. Neither checks its result.
type bug struct {
	name    string
	program func(d *grid.Device, fixed bool)
	want    verdict
	on      []grid.Option
	// runs is how many gridtest is given to find it. If it is 0, every single run must.
	runs int
}

var bugs = []bug{
	{name: "tile_raw", program: tileRAW, want: race(grid.MissingBarrier)},
	{name: "loop_war", program: loopWAR, want: race(grid.MissingBarrier)},
	{name: "barrier_per_branch", program: barrierPerBranch, want: fault(grid.BarrierDivergence)},
	{name: "warp_volatile_sum", program: warpVolatileSum, want: caution(grid.MissingWarpSync)},
	{name: "shfl_absent_lane", program: shuffleAbsentLane, want: fault(grid.UndefinedLane), runs: 2},
	{name: "activemask_vote", program: activeMaskVote, want: warning(grid.AssumedConvergence)},
	{name: "last_block_sum", program: lastBlockSum, want: race(grid.MissingAcquire)},
	{name: "lock_no_fence", program: lockNoFence, want: race(grid.MissingFences)},
	{name: "block_atomic", program: blockAtomic, want: race(grid.MissingScope)},
	{name: "plain_add", program: plainAdd, want: race(grid.MissingAtomic)},
	{name: "grid_barrier_too_big", program: gridBarrierTooBig, want: fault(grid.NoProgress), on: []grid.Option{impatient, twoSMs()}},
	{name: "warp_spin_lock", program: warpSpinLock, want: fault(grid.NoProgress), on: []grid.Option{impatient, grid.WithArch(grid.Pascal)}},
	{name: "cas_nan", program: casNaN, want: fault(grid.NoProgress), on: []grid.Option{impatient}},
	{name: "uninit_shared", program: uninitShared, want: fault(grid.UninitialisedRead)},
	{name: "tail_overrun", program: tailOverrun, want: fault(grid.OutOfBounds)},
	{name: "use_after_free", program: useAfterFree, want: fault(grid.UseAfterFree)},
	{name: "wrong_stream", program: wrongStream, want: race(grid.MissingStreamWait)},
	{name: "mapped_atomics", program: mappedAtomics, want: race(grid.MissingHostWait)},
	{name: "free_list_aba", program: freeListABA, want: fault(grid.Assertion), runs: 200, on: anyListOrder},
	{name: "float_order", program: floatOrder, want: warning(grid.ScheduleDependent), runs: 4},
}

// The nodes of the free list may end in any order.
var anyListOrder = []grid.Option{grid.Allow(grid.ScheduleDependent, "head"), grid.Allow(grid.ScheduleDependent, "next")}

// twoSMs is an H100 that holds only four blocks of 1024 threads.
func twoSMs() grid.Option {
	arch := grid.Hopper
	arch.SMs = 2
	return grid.WithArch(arch)
}

func (b bug) version(fixed bool) func(*grid.Device) {
	return func(d *grid.Device) { b.program(d, fixed) }
}

func (b bug) explore(fixed bool, runs int) []grid.Finding {
	body := func(d *grid.Device) error { b.program(d, fixed); return nil }
	return gridtest.Explore(body, gridtest.Runs(runs), gridtest.On(b.on...)).Findings
}

func TestEveryBugIsFound(t *testing.T) {
	for _, b := range bugs {
		t.Run(b.name, func(t *testing.T) {
			if b.runs > 4 {
				longtest.Only(t)
			}
			if b.runs > 0 {
				found := b.explore(false, b.runs)
				require.Equal(t, []verdict{b.want}, verdicts(found), report(found))
				return
			}
			for seed := range *seeds {
				found := findings(seed, b.version(false), b.on...)
				require.Equal(t, []verdict{b.want}, slices.Compact(verdicts(found)), "seed %d\n%s", seed, report(found))
			}
		})
	}
}

func TestNoFixedVersionHasAFinding(t *testing.T) {
	for _, b := range bugs {
		t.Run(b.name, func(t *testing.T) {
			assert.Empty(t, report(b.explore(true, int(*seeds))))
		})
	}
}

func TestSpinLockInAWarpIsRightFromVolta(t *testing.T) {
	for seed := range *seeds {
		assert.Empty(t, findings(seed, func(d *grid.Device) { warpSpinLock(d, false) }))
	}
}

func TestReportsOfTheBugs(t *testing.T) {
	needSource(t)
	golden(t, "testdata/bugs.txt", reportsOfBugs(false))
}

func TestReportsOfTheCrowdedBugs(t *testing.T) {
	longtest.Only(t)
	needSource(t)
	golden(t, "testdata/crowded.txt", reportsOfBugs(true))
}

// reportsOfBugs returns those of the bugs that have thousands of threads, among which lowestFirst searches at every step; or of the rest.
func reportsOfBugs(crowded bool) string {
	var text strings.Builder
	for _, b := range bugs {
		if b.runs == 0 && crowded == (b.name == "last_block_sum" || b.name == "grid_barrier_too_big") {
			fmt.Fprintf(&text, "== %s\n%s\n", b.name, report(findings(0, b.version(false), append(b.on, lowestFirst)...)))
		}
	}
	return text.String()
}
