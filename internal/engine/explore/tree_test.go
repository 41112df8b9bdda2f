package explore_test

import (
	"flag"
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/engine/explore"
	"github.com/simt/simt/internal/longtest"
)

var (
	programs  = flag.Uint64("programs", longtest.Pick[uint64](10, 60), "how many random programs to search by brute force")
	firstSeed = flag.Uint64("first", 0, "the seed of the first")
	bruteRuns = flag.Int("brute", 300, "the most runs of a search by brute force, after which it samples as many")
)

func (p *program) search(t *testing.T, tree *explore.Tree, limit int) (outcomes map[string]bool, runs int, complete bool) {
	t.Helper()
	outcomes = map[string]bool{}
	for ; runs < limit && !complete; runs++ {
		outcomes[p.run(tree)] = true
		complete = !tree.Advance()
	}
	require.NotErrorIs(t, tree.Err(), explore.ErrDiverged, "%+v", *p)
	return outcomes, runs, complete && tree.Err() == nil
}

func TestReductionLosesNoOutcome(t *testing.T) {
	var compared, reducedRuns, allRuns int
	for n := range *programs {
		p := randomProgram(*firstSeed + n)
		reduced, runs, complete := p.search(t, new(explore.Tree), *bruteRuns)
		if !complete {
			continue
		}
		all, brute, complete := p.search(t, &explore.Tree{Unreduced: true}, *bruteRuns)
		if complete {
			compared, reducedRuns, allRuns = compared+1, reducedRuns+runs, allRuns+brute
			assert.Len(t, all, len(reduced), "seed %d", *firstSeed+n)
		}
		for seed := range uint64(min(brute, *bruteRuns) / 4) {
			all[p.run(explore.ForSeed(seed))] = true
		}
		maps.DeleteFunc(all, func(outcome string, _ bool) bool { return reduced[outcome] })
		assert.Empty(t, all, "seed %d: %+v", *firstSeed+n, *p)
	}
	t.Logf("%d programs took %d runs, and %d by brute force", compared, reducedRuns, allRuns)
	assert.Greater(t, compared, int(*programs/4))
	assert.Less(t, 2*reducedRuns, allRuns)
}
