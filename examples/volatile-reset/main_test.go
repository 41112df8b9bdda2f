package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/examples/cases/casetest"
	"github.com/simt/simt/grid"
)

var upToPascal, later = casetest.Cards[:3], casetest.Cards[3:]

func TestLanesInLockstepLeave512(t *testing.T) {
	for _, card := range upToPascal {
		casetest.Clean(t, reset(512, 512), card, 3)
	}
}

func TestIndependentLanesMayBeAnywhere(t *testing.T) {
	casetest.Clean(t, reset(256, 768), grid.Hopper, 10)
	casetest.Wrong(t, reset(512, 512), grid.Hopper, 10)
}

func TestGlobalStoreIsNeverLost(t *testing.T) {
	for _, card := range casetest.Cards {
		casetest.Clean(t, mark(global), card, runs)
	}
}

func TestSharedStoreCanBeLostUpToPascal(t *testing.T) {
	for _, card := range upToPascal {
		tally := casetest.Wrong(t, mark(shared), card, runs)
		assert.Equal(t, runs, tally.Raced, "it is an error even when it is not lost")
	}
	for _, card := range later {
		casetest.Clean(t, mark(shared), card, 2*runs)
	}
}

func TestExchangeIsNeverLost(t *testing.T) {
	for _, card := range casetest.Cards {
		casetest.Clean(t, mark(exchange), card, runs)
	}
}

func Example() {
	main()
	// Output:
	// Two lanes add 256 times, one stores 0, and both add 256 times more:
	//   in lockstep, that leaves 512           Kepler   right
	//   apart, from 256 to 768                 Hopper   right
	// One thread stores while a warp adds. Is the store kept?
	//   a volatile store to global memory      Kepler   right
	//   a volatile store to shared memory      Kepler   wrong in 7 of 20 runs; race reported
	//   an exchange in shared memory           Kepler   right
	//   a volatile store to global memory      Pascal   right
	//   a volatile store to shared memory      Pascal   wrong in 7 of 20 runs; race reported
	//   an exchange in shared memory           Pascal   right
	//   a volatile store to global memory      Turing   right
	//   a volatile store to shared memory      Turing   right
	//   an exchange in shared memory           Turing   right
}
