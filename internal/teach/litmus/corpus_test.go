package litmus

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var (
	corpus = flag.String("corpus", "../../../../shared/litmus", "a directory of litmus files, with their answers in expected.csv")
	runs   = flag.Int("runs", 10, "how many schedules of each to sample")
)

func TestCorpus(t *testing.T) {
	t.Parallel()
	answers := filepath.Join(*corpus, "expected.csv")
	if _, err := os.Stat(answers); err != nil {
		t.Skip("it needs the corpus")
	}
	for _, row := range readCSV(t, answers)[1:] {
		file, reachable, needs, barriers, terminates := row[0], row[2] == "yes", row[4], row[5], row[6]
		text, err := os.ReadFile(filepath.Join(*corpus, file))
		require.NoError(t, err)
		test, err := Parse(file, string(text))
		require.NoError(t, err)
		if assert.Equal(t, barriers == "named", test.Skipped != "", file); test.Skipped != "" {
			continue
		}

		r := &runner{Test: test}
		if r.sample(*runs); !r.Reached() {
			r.search(DefaultRuns * SearchFactor)
		}
		require.NoError(t, r.err, file)
		if !reachable || slices.Contains([]string{"interleaving", "stale-read", "read-reorder"}, needs) {
			assert.Equal(t, reachable, r.Reached(), file)
		}
		if terminates == "yes" {
			assert.Zero(t, r.Unfinished, file)
		}
		if !slices.ContainsFunc(test.threads, hasBranch) {
			assert.Equal(t, reachable, newModel(test).reachable(), "the axioms, on %s", file)
		}
	}
}

func hasBranch(th thread) bool {
	return slices.ContainsFunc(th.code, func(in instruction) bool { return in.op == opBranch })
}
