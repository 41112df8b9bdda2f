package memory_test

import (
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/internal/longtest"
)

var ledgerRuns = flag.Uint64("ledgers", 6, "how many seeds TestBoundedStateNeverHidesAStore tries")

// A ledger is accounts of 64 words, each under a lock. One thread takes a lock for its block,
// whose threads then check and raise the words, at a width that changes from visit to visit.
type ledger struct {
	seed                 uint64
	locks, visits, words ints
}

func (k ledger) Run(t *grid.Thread) {
	r := rand.New(rand.NewPCG(k.seed, uint64(t.BlockIdx.X)))
	for range 6 {
		account, keeper, fences, wide := r.IntN(k.locks.Len()), r.IntN(t.BlockDim.X), r.IntN(4), r.IntN(2) == 0
		meet := t.SyncThreads
		if r.IntN(2) == 0 {
			meet = func() { warp.Sync(t, warp.Full) }
		}
		if t.Rank() == keeper && fences&1 == 0 {
			for atomics.CAS(t, k.locks, account, 0, 1, atomics.Acquire) != 0 {
			}
		} else if t.Rank() == keeper {
			for atomics.Exch(t, k.locks, account, 1) != 0 {
			}
			fence.Device(t, atomics.Acquire)
		}
		meet()
		visit, words := k.visits.Load(t, account), k.words.Slice(64*account, 64*account+64)
		for i := t.Rank(); i < 32; i += t.BlockDim.X {
			if pairs := grid.View[[2]int32](words); wide {
				t.Assert(pairs.Load(t, i) == [2]int32{visit, visit}, "a stale pair")
				pairs.Store(t, i, [2]int32{visit + 1, visit + 1})
			} else {
				t.Assert(words.Load(t, i) == visit && words.Load(t, 63-i) == visit, "a stale word")
				words.Store(t, i, visit+1)
				words.Store(t, 63-i, visit+1)
			}
		}
		meet()
		if t.Rank() != keeper {
			continue
		}
		if k.visits.Store(t, account, visit+1); fences&2 == 0 {
			atomics.Store(t, k.locks, account, 0, atomics.Release)
		} else {
			fence.Device(t, atomics.Release)
			k.locks.Volatile().Store(t, account, 0)
		}
	}
}

// Litmus tests are too small to fill a ring, a view or a cache. This program, which has no race, is not.
func TestBoundedStateNeverHidesAStore(t *testing.T) {
	longtest.Only(t)
	for seed := range *ledgerRuns {
		card := []grid.Arch{grid.Hopper, grid.Turing, grid.Pascal}[seed%3]
		card.SMs = 3
		accounts := 1 + int(seed*7%100)
		d := grid.NewDevice(grid.Simulate(seed), grid.WithArch(card), grid.WithMemory(grid.MemoryModel(seed%2)))
		k := ledger{seed, grid.Upload(d, "locks", make([]int32, accounts)), grid.Upload(d, "visits", make([]int32, accounts)), grid.Upload(d, "words", make([]int32, 64*accounts))}
		require.NoError(t, d.Launch(grid.Config{Grid: grid.Dim(60), Block: grid.Dim(1 + int(seed%5))}, k), "seed %d", seed)
		require.NoError(t, d.Close())
	}
}
