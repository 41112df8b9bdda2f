package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/examples/cases"
	"github.com/simt/simt/examples/cases/casetest"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/longtest"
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
	longtest.Only(t)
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

func Example() {
	main()
	// Output:
	// No fences, one thread a block:
	//   256 blocks                             Kepler   right; race reported
	//   256 blocks                             Maxwell  right; race reported
	//   68 blocks                              Turing   right; race reported
	//   69 blocks                              Turing   wrong in 4 of 5 runs; race reported
	//   132 blocks                             Hopper   right; race reported
	//   133 blocks                             Hopper   wrong in 5 of 5 runs; race reported
	// Cures, with 133 blocks, on the card:
	//   a fence after the lock                 Hopper   right; race reported
	//   a fence before the unlock              Hopper   right; race reported
	//   a volatile count                       Hopper   right
	//   both fences                            Hopper   right
	// The same by the rules of PTX (Strict), with 8 blocks:
	//   a fence after the lock                 Hopper   wrong in 5 of 5 runs; race reported
	//   a fence before the unlock              Hopper   wrong in 5 of 5 runs; race reported
	//   a volatile count                       Hopper   wrong in 5 of 5 runs
	//   both fences                            Hopper   right
	// Every thread counts:
	//   one locks for its block of 64          Hopper   right
	//   a warp spins until its CAS wins        Pascal   hangs
	//   a warp unlocks inside the retry loop   Pascal   right
	//   a warp spins until its CAS wins        Turing   right
	//   a warp unlocks inside the retry loop   Turing   right
}
