package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/examples/cases"
	"github.com/simt/simt/examples/cases/casetest"
	"github.com/simt/simt/grid"
)

var models = []grid.Option{grid.WithMemory(grid.Hardware), grid.WithMemory(grid.Strict)}

func TestOneDeviceIsExactAcrossKernels(t *testing.T) {
	for _, model := range models {
		for _, card := range casetest.Cards {
			casetest.Clean(t, count(deviceScope, secondKernel), card, runs, model)
		}
		casetest.Clean(t, count(systemScope, secondKernel), grid.Hopper, runs, model)
	}
}

func TestTwoSidesLoseUpdatesAtAnyScope(t *testing.T) {
	for _, model := range models {
		for _, kernel := range []adder{deviceScope, systemScope} {
			for _, other := range []rival{cpu, secondDevice} {
				assert.Equal(t, runs, casetest.Wrong(t, count(kernel, other), grid.Hopper, runs, model).Raced)
			}
		}
	}
}

func TestHostAtomicsNeedSystemScope(t *testing.T) {
	for _, other := range []rival{cpu, secondDevice} {
		casetest.Clean(t, count(systemScope, other), withHostAtomics(), runs)
		casetest.Wrong(t, count(deviceScope, other), withHostAtomics(), runs)
	}
}

func TestSystemScopeNeedsPascal(t *testing.T) {
	_, err := cases.Try(count(systemScope, cpu), grid.Maxwell, 1)
	require.ErrorIs(t, err, grid.Unsupported)
	require.ErrorContains(t, err, "needs compute capability 6.0, and Maxwell has 5.2")
}

func TestMessagesNeedASystemFence(t *testing.T) {
	for _, model := range models {
		for _, direction := range []func(fenced bool) cases.Trial{toHost, fromHost} {
			for _, card := range casetest.Cards {
				casetest.Clean(t, direction(true), card, runs, model)
				assert.Equal(t, runs, casetest.Wrong(t, direction(false), card, runs, model).Raced)
			}
		}
	}
}

func Example() {
	main()
	// Output:
	// A kernel adds to a mapped count, and so does:
	//   a second kernel of its device          Hopper   right
	//   the CPU                                Hopper   wrong in 14 of 20 runs; race reported
	//   a second device                        Hopper   wrong in 18 of 20 runs; race reported
	// At system scope:
	//   the CPU                                Hopper   wrong in 14 of 20 runs; race reported
	//   a second device                        Hopper   wrong in 18 of 20 runs; race reported
	//   the CPU, on a bus with atomics         Hopper   right
	// A message, and a flag that says it is there:
	//   to the CPU, with no fence              Hopper   wrong in 12 of 20 runs; race reported
	//   to the CPU, with a system fence        Hopper   right
	//   from the CPU, with no fence            Hopper   wrong in 13 of 20 runs; race reported
	//   from the CPU, with a system fence      Hopper   right
}
