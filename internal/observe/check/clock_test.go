//go:build long

package check

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/engine/event"
)

func TestClocksBehaveAsMaps(t *testing.T) {
	sums, worked := 0, 0
	for seed := range uint64(24) {
		rng, k := rand.New(rand.NewPCG(seed, 0)), new(clocks)
		keys := []key{0, 1 << 62, 2<<62 | 8}
		for range 10 + 4*seed {
			keys = append(keys, key(rng.Uint64()>>(16+rng.IntN(48))))
		}
		all, models := []clock{{}}, []map[key]event.Seq{{}}
		recent := func() int { return max(0, len(all)-1-rng.IntN(1+int(seed))) }
		for step := range 400 {
			i, j := recent(), recent()
			c, model := all[i], maps.Clone(models[i])
			if rng.IntN(2) == 0 {
				for range 1 + rng.IntN(1+int(seed)) {
					key, time := keys[rng.IntN(len(keys))], event.Seq(step+rng.IntN(50))
					c, model[key] = k.raise(c, key, time), max(model[key], time)
				}
			} else {
				c = k.join(c, all[j])
				for key, time := range models[j] {
					model[key] = max(model[key], time)
				}
			}
			all, models = append(all, c), append(models, model)
			// Questions between the steps turn sums back into tries.
			for _, key := range keys[:len(keys)*(step%8/7)] {
				if time := model[key]; (time > 0 && !k.has(c, key, time)) || k.has(c, key, time+1) {
					require.Fail(t, "wrong time", "seed %d, step %d, key %#x", seed, step, key)
				}
			}
		}
		for _, s := range k.sums {
			if sums++; s.rent == workedOut {
				worked++
			}
		}
	}
	require.Greater(t, sums, 1000)
	require.Greater(t, worked, 10)
}

func TestMergingAnAncestorMakesNothing(t *testing.T) {
	var f forest
	var first, last *trie
	for i := range id(1000) {
		if last = f.set(last, threadKey(i%500), event.Seq(1+i)); i == 499 {
			first = last
		}
	}
	for _, pair := range [][2]*trie{{first, last}, {last, first}} {
		merged, done := f.tryMerge(pair[0], pair[1], 0)
		require.True(t, done)
		require.Same(t, last, merged)
	}
}

func TestAForgottenSumKnowsAllBeforeIt(t *testing.T) {
	k := new(clocks)
	c := k.keep(&sum{parts: [2]clock{k.raise(clock{}, 1, 10), k.raise(clock{}, 2, 20)}})
	require.False(t, k.has(c, 1, 11))

	// The next sum takes its place in the ring.
	k.made = maxSums
	later := k.raise(c, 3, 30)
	check := func(c clock) {
		require.True(t, k.has(c, 1, 20))
		require.False(t, k.has(c, 1, 21))
		require.True(t, k.has(c, 3, 30))
	}
	check(later)
	k.workOut(later.sum, math.MaxInt)
	check(later.simplified())
}
