package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/examples/cases"
	"github.com/simt/simt/examples/cases/casetest"
	"github.com/simt/simt/grid"
)

type kernel = func(cases.Guarded) grid.Kernel

func TestRightOnKeplerAndMaxwell(t *testing.T) {
	for _, card := range []grid.Arch{grid.Kepler, grid.Maxwell} {
		tally := casetest.Right(t, count(unfenced, 500, 1), card, 3)
		assert.Equal(t, tally.Runs, tally.Raced, "the checker judges by the rules")
	}
}

func TestLosesUpdatesOnceBlocksShareAnSM(t *testing.T) {
	for card, sms := range map[grid.Arch]int{grid.Turing: 68, grid.Hopper: 132} {
		casetest.Right(t, count(unfenced, sms, 1), card, 5)
		assert.GreaterOrEqual(t, casetest.Wrong(t, count(unfenced, sms+1, 1), card, 5).Wrong, 3, "an H100 fails 99% of the time")
	}
}

func TestOneFenceOrVolatileCuresItOnTheCards(t *testing.T) {
	for _, card := range []grid.Arch{grid.Turing, grid.Hopper} {
		for _, k := range []kernel{fenceAfterLock, fenceBeforeUnlock, volatile, fenced} {
			casetest.Right(t, count(k, 2*card.SMs+1, 1), card, 2)
		}
	}
}

func TestOnlyBothFencesCureItByTheRules(t *testing.T) {
	for _, card := range casetest.Cards {
		for _, k := range []kernel{unfenced, fenceAfterLock, fenceBeforeUnlock, volatile} {
			casetest.Wrong(t, count(k, 8, 1), card, 5, strict)
		}
		casetest.Clean(t, count(fenced, 8, 1), card, 20, strict)
	}
}

func TestOneThreadLocksForItsBlock(t *testing.T) {
	for _, card := range casetest.Cards {
		casetest.Clean(t, count(perBlock, 3, 64), card, 2)
		casetest.Clean(t, count(perBlock, 3, 64), card, 2, strict)
	}
}

func TestSpinningWithinAWarpHangsBeforeVolta(t *testing.T) {
	d := cases.NewDevice(grid.Kepler, 1)
	defer d.Close()
	_, err := count(fenced, 1, 32)(d)
	require.ErrorIs(t, err, grid.NoProgress)
	for _, want := range []string{"no progress", `31 threads spin on "lock"[0]`, "1 thread waits for the warp to reconverge", "mutex.go"} {
		require.ErrorContains(t, err, want)
	}
	casetest.Clean(t, count(fenced, 1, 32), grid.Turing, 5)
	casetest.Clean(t, count(fenced, 1, 32), grid.Hopper, 5)
}

func TestUnlockingInsideTheLoopWorks(t *testing.T) {
	for _, card := range casetest.Cards {
		casetest.Clean(t, count(inLoop, 2, 40), card, 3)
	}
}
