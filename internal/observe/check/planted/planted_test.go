package planted

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/longtest"
)

var (
	count    = flag.Int("mutants", 16, "how many mistakes to plant, chosen by -seed; 0 for all")
	seed     = flag.Uint64("seed", 1, "which mistakes to plant")
	dir      = flag.String("subjects", "", "a directory of kernels to plant them in, in place of the examples")
	nvccFlag = flag.String("nvcc", "-G", "how to compile CUDA: -G or -lineinfo")
)

const (
	seeds  = 3 // schedules in which a fixed kernel must be right
	rounds = 3 // of fixes: one may bring another race to light
)

// An outcome is the findings of the first schedule that has any, and the results up to that one.
type outcome struct {
	Findings []grid.Finding
	Results  []string
}

// fixes returns those of the errors, or failing any, those of the warnings that the subject itself does not get.
func (o *outcome) fixes(original *outcome) (fixes []string) {
	fails := slices.ContainsFunc(o.Findings, func(f grid.Finding) bool { return f.Severity == grid.Error })
	for _, f := range o.Findings {
		old := slices.ContainsFunc(original.Findings, func(g grid.Finding) bool { return g.Message == f.Message })
		if (f.Severity == grid.Error || (!fails && !old)) && !slices.Contains(fixes, f.Fix) {
			fixes = append(fixes, f.Fix)
		}
	}
	return fixes
}

func (o *outcome) agrees(original *outcome) bool {
	return !slices.ContainsFunc(o.Results, func(r string) bool { return r != original.Results[0] })
}

var culprit = regexp.MustCompile(`\bm(\d+)\.(?:go:|cu\()`)

// run returns the outcomes of those mutants that compile.
func run(t *testing.T, mutants []*mutant) map[*mutant]*outcome {
	t.Helper()
	all := map[*mutant]*outcome{}
	for lang, runner := range [...]func(*testing.T, map[int]*mutant) (map[int]*outcome, string){core.Go: runGo, core.CUDA: runCUDA} {
		batch := maps.Collect(slices.All(mutants))
		maps.DeleteFunc(batch, func(_ int, m *mutant) bool { return m.lang != core.Language(lang) })
		for len(batch) > 0 {
			outcomes, errs := runner(t, batch)
			require.True(t, outcomes != nil || culprit.MatchString(errs), errs)
			for _, match := range culprit.FindAllStringSubmatch(errs, -1) {
				require.NotNil(t, mutants[number(match[1])].mistake, errs)
				delete(batch, number(match[1]))
			}
			for i, o := range outcomes {
				all[batch[i]] = o
				delete(batch, i)
			}
		}
	}
	return all
}

// choose returns some mutants, and the subjects that they come from.
func choose(t *testing.T) (mutants []*mutant, originals map[*subject]*mutant) {
	t.Helper()
	var subjects []*subject
	switch {
	case *dir != "":
		subjects = subjectsIn(t, *dir)
	case *count == 0:
		for _, name := range slices.Sorted(maps.Keys(examples)) {
			subjects = append(subjects, example(t, name))
		}
	default:
		subjects = []*subject{example(t, "lastblock"), example(t, "softmax")}
	}
	for _, s := range subjects {
		mutants = append(mutants, s.mutants()...)
	}
	if 0 < *count && *count < len(mutants) {
		rand.New(rand.NewPCG(*seed, 0)).Shuffle(len(mutants), func(i, j int) { mutants[i], mutants[j] = mutants[j], mutants[i] })
		mutants = mutants[:*count]
	}
	originals = map[*subject]*mutant{}
	for _, m := range mutants {
		originals[m.subject] = m.original()
	}
	return mutants, originals
}

// The ends that a mutant can come to.
const (
	invalid  = "does not compile"
	harmless = "no finding, and the same result"
	unseen   = "no finding, and another result"
	applied  = "right, as written"
	judged   = "right, as understood"
	wrong    = "wrong"
)

// advance returns the end that an outcome brings m to, or "" once it has applied the fixes.
func (m *mutant) advance(o, original *outcome, round int) string {
	if o == nil {
		m.log = append(m.log, invalid)
		return map[bool]string{true: invalid, false: wrong}[round == 0]
	}
	fixes := o.fixes(original)
	switch agrees := o.agrees(original); {
	case fixes == nil && round == 0:
		return map[bool]string{true: harmless, false: unseen}[agrees]
	case fixes == nil && agrees:
		return map[bool]string{true: judged, false: applied}[m.judged]
	case fixes == nil:
		m.log = append(m.log, unseen)
		return wrong
	}
	for _, f := range o.Findings {
		m.log = append(m.log, fmt.Sprintf("round %d: %v", round, f))
	}
	if round == rounds {
		return wrong
	}
	for _, fix := range fixes {
		if !m.apply(fix) {
			m.log = append(m.log, "not applied: "+fix)
			return wrong
		}
	}
	// Text that is the subject's again needs no build.
	if slices.Equal(m.lines, m.original().lines) {
		return m.advance(original, original, round+1)
	}
	return ""
}

func TestFixesWork(t *testing.T) {
	longtest.Only(t)
	open, originals := choose(t)
	first := run(t, slices.Concat(open, slices.Collect(maps.Values(originals))))
	for s, m := range originals {
		if !assert.Empty(t, first[m].fixes(first[m]), "%s is not right to begin with: %v", s.name, first[m].Findings) {
			open = slices.DeleteFunc(open, func(o *mutant) bool { return o.subject == s })
		}
	}
	ends := map[string]int{}
	for round, outcomes := 0, first; len(open) > 0; round, outcomes = round+1, run(t, open) {
		open = slices.DeleteFunc(open, func(m *mutant) bool {
			end := m.advance(outcomes[m], first[originals[m.subject]], round)
			if end == wrong {
				t.Logf("WRONG %v\n%s", m, strings.Join(m.log, "\n"))
			} else if end != "" {
				t.Logf("%s (%d): %v\n%s", end, round, m, strings.Join(m.log, "\n"))
			}
			if ends[end]++; m.chose && (end == applied || end == judged) {
				ends["(of the right, by a later alternative)"]++
			}
			return end != ""
		})
	}
	right := ends[applied] + ends[judged]
	delete(ends, "")
	t.Logf("%d of the %d mistakes with a finding come right: %v", right, right+ends[wrong], ends)
	assert.Positive(t, right)
	assert.GreaterOrEqual(t, 10*right, 9*(right+ends[wrong]))
}
