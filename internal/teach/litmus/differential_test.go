package litmus

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	rules "github.com/simt/simt/internal/engine/memory"
	"github.com/simt/simt/internal/longtest"
)

const defaultPrograms = 400

var (
	programs  = flag.Uint64("programs", longtest.Pick[uint64](20, defaultPrograms), "how many random programs to compare with the axioms")
	firstSeed = flag.Uint64("first", 0, "the seed of the first random program")
)

// disagreement returns a random program, and the outcomes that the simulator gives it and the axioms forbid.
func disagreement(t *testing.T, seed uint64, without rules.Rule) (text string, forbidden []Outcome) {
	t.Helper()
	text = randomTest(seed)
	test, err := Parse("random", text)
	require.NoError(t, err, text)
	require.Empty(t, test.Skipped, text)
	r := &runner{Test: test, without: without}
	if r.search(60); !r.Complete {
		r.sample(40)
	}
	require.NoError(t, r.err, text)
	require.NotEmpty(t, r.Outcomes, text)
	return text, newModel(test).forbidden(r.Outcomes)
}

func TestRandomProgramsObeyTheAxioms(t *testing.T) {
	t.Parallel()
	for n := range *programs {
		text, forbidden := disagreement(t, *firstSeed+n, 0)
		assert.Empty(t, forbidden, "seed %d:\n%s", *firstSeed+n, text)
	}
}

// witnesses says where among the programs to start looking for each rule. It only saves time.
var witnesses = map[rules.Rule]uint64{
	rules.ReleaseFence: 40, rules.ReleaseStore: 40, rules.ReleaseSequence: 371, rules.AcquireFence: 82,
	rules.AcquireLoad: 20, rules.AtomicChain: 113, rules.Cumulativity: 56, rules.FenceSC: 54,
}

func TestTheDifferentialFailsWithoutAnyOneRule(t *testing.T) {
	t.Parallel()
	for _, rule := range rules.Rules() {
		var forbidden []Outcome
		for n := uint64(0); n < defaultPrograms && len(forbidden) == 0; n++ {
			_, forbidden = disagreement(t, (witnesses[rule]+n)%defaultPrograms, rule)
		}
		assert.NotEmpty(t, forbidden, "no program needs the rule of %v", rule)
	}
}

func TestTheSimulatorReachesWhatRunsInOrder(t *testing.T) {
	t.Parallel()
	for n := range *programs / 8 {
		text := randomTest(*firstSeed + n)
		test, err := Parse("random", text)
		require.NoError(t, err)
		r := &runner{Test: test}
		if r.search(200); !r.Complete {
			continue
		}
		seen := map[string]bool{}
		for _, o := range r.Outcomes {
			seen[o.State] = true
		}
		m := newModel(test)
		m.inOrder = true
		m.allowed(func(state []int64) bool { return !seen[test.state(state)] }, func(state []int64) {
			seen[test.state(state)] = true
			assert.Fail(t, "an outcome is out of reach", "seed %d: %s\n%s", *firstSeed+n, test.state(state), text)
		})
	}
}
