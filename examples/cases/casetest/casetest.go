// Package casetest has the assertions that the tests of the five cases share.
package casetest

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/examples/cases"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/longtest"
)

// Cards lists the five cards, oldest first.
var Cards = []grid.Arch{grid.Kepler, grid.Maxwell, grid.Pascal, grid.Turing, grid.Hopper}

// Right asserts that every run ends with the right result.
func Right(t *testing.T, trial cases.Trial, card grid.Arch, runs int, opts ...grid.Option) cases.Tally {
	t.Helper()
	tally, err := cases.Try(trial, card, longtest.Pick(1, runs), opts...)
	require.NoError(t, err)
	assert.Zero(t, tally.Wrong+tally.Hung, "%v: %v", card, tally)
	return tally
}

// Clean asserts that too, and that the checker reports no error.
func Clean(t *testing.T, trial cases.Trial, card grid.Arch, runs int, opts ...grid.Option) {
	t.Helper()
	assert.Zero(t, Right(t, trial, card, runs, opts...).Raced, "%v: races", card)
}

// Wrong asserts that every run ends, and some with a wrong result.
func Wrong(t *testing.T, trial cases.Trial, card grid.Arch, runs int, opts ...grid.Option) cases.Tally {
	t.Helper()
	tally, err := cases.Try(trial, card, runs, opts...)
	require.NoError(t, err)
	assert.True(t, tally.Wrong > 0 && tally.Hung == 0, "%v: %v", card, tally)
	return tally
}
