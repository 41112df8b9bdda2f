package main

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/examples/cases/casetest"
	"github.com/simt/simt/grid"
)

// Kepler has no stale reads, so there the order of the threads alone corrupts the list.
func TestExchangesCorruptTheList(t *testing.T) {
	for _, card := range casetest.Cards {
		assert.Equal(t, runs, casetest.Wrong(t, unlink(byExchange), card, runs).Raced)
		casetest.Clean(t, unlink(underLock), card, runs)
	}
}

func TestFetchAndAddHasNoABAProblem(t *testing.T) {
	casetest.Clean(t, take(byAdd, takers*rounds), grid.Hopper, runs)
}

func TestCASStackHasOne(t *testing.T) {
	assert.Zero(t, casetest.Wrong(t, take(byCAS, 8), grid.Hopper, runs).Raced, "it has no data race")
	casetest.Clean(t, take(byTaggedCAS, 8), grid.Hopper, runs)
}

func Example() {
	main()
	// Output:
	// Threads unlink neighbouring nodes from a list:
	//   by exchanges                           Hopper   wrong in 17 of 20 runs; race reported
	//   under a lock                           Hopper   right
	// Threads take nodes from a pool. Does each node have one user at a time?
	//   by fetch-and-add                       Hopper   right
	//   from a CAS stack                       Hopper   wrong in 11 of 20 runs
	//   from a CAS stack with a tag            Hopper   right
}
