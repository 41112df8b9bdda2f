package learn

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/observe/viewer/witness"
)

// teach returns a lesson's text as one line.
func teach(t *testing.T, l *Lesson, o Options) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, l.Teach(&text, o))
	return strings.Join(strings.Fields(text.String()), " ")
}

func TestEachLessonGoesWrongAndThenPasses(t *testing.T) {
	opensOn := map[*Lesson]string{
		missingBarrier: "loads garbage from tile", coalescing: "moves 32 sectors", bankConflicts: "32 passes instead of 1", sharedLocks: "lose lock 0",
		atomicArguments: "data race", messagePassing: "loads 0 from data", mutex: "stored earlier", warpSpinLock: "lockstep",
		gridBarrier: "cannot start", volatileReset: "is lost", mappedAtomics: "is lost", aba: "its CAS succeeds",
		pipeline: "ring", clusterMemory: "tile",
	}
	require.Len(t, All(), len(opensOn))
	for _, l := range All() {
		t.Run(l.Name, func(t *testing.T) {
			if l == aba || l == mutex || l == gridBarrier || l == bankConflicts {
				longtest.Only(t)
			}
			file := filepath.Join(t.TempDir(), "lesson.html")
			text := teach(t, l, Options{HTML: file})
			assert.Regexp(t, `== The kernel .*func \(k .* (WRONG|SLOW|HANG) on a simulated .* On a real H100: .* == Why .* == The fix .*PASS on a simulated`, text)
			if _, rest, ok := strings.Cut(text, "== A tempting fix"); ok {
				tempting, _, _ := strings.Cut(rest, "== The fix")
				assert.Regexp(t, "WRONG|RIGHT BY LUCK", tempting)
			}
			page, err := os.ReadFile(file)
			require.NoError(t, err)
			assert.Regexp(t, `<p id="sentence">[^<]*`+opensOn[l], string(page))
		})
	}
}

func TestEachPageTellsOnlyWhatHappened(t *testing.T) {
	// What every error on the page of the wrong version must advise, and say is missing.
	advice := map[*Lesson][2]string{
		missingBarrier: {"call t.SyncThreads", "barrier"}, atomicArguments: {"hold a lock", "lock"}, messagePassing: {"call fence.Device", "release and acquire"},
		mutex: {"call fence.Device", "release and acquire"}, volatileReset: {"use atomics.Exch", "atomic"}, mappedAtomics: {"let each side update a location of its own", "host wait"},
		warpSpinLock: {"do inside the loop"}, gridBarrier: {"must all be resident"}, pipeline: {"call async.Wait", "wait"}, clusterMemory: {"call coop.SyncCluster", "cluster sync"},
	}
	errors := regexp.MustCompile(`"level":"error","sentence":.*?"fix":"(.*?)","report":.*?"events":\[.*?\](?:,"missing":"(.*?)")?`)
	for _, l := range All() {
		var first uint64 // the seed of the lesson's own page
		for t := l.try(&l.wrong, l.arch, first); !t.shows(); t = l.try(&l.wrong, l.arch, first) {
			first++
		}
		for _, v := range longtest.Pick([]*version{&l.wrong}, []*version{&l.wrong, l.tempting, &l.right}) {
			for seed := first; v != nil && seed < first+longtest.Pick[uint64](1, 4); seed++ {
				w, witnessed := witness.New()
				var page bytes.Buffer
				require.NoError(t, l.record(v, l.arch, seed, witnessed).WriteHTML(&page))
				require.NoError(t, w.Check(page.Bytes()), "%s, seed %d", v.kernel[0], seed)
				if v != &l.wrong {
					continue
				}
				_, moments, _ := strings.Cut(page.String(), `"moments":`)
				found := errors.FindAllStringSubmatch(moments, -1)
				assert.Equal(t, advice[l][0] != "", len(found) > 0, "%s, seed %d", l.Name, seed)
				for _, match := range found {
					assert.Contains(t, match[1], advice[l][0], "%s, seed %d", l.Name, seed)
					assert.Contains(t, []string{advice[l][1], ""}, match[2], "%s, seed %d", l.Name, seed)
				}
			}
		}
	}
}

func TestLessonsAreTrueOnEveryCard(t *testing.T) {
	longtest.Only(t)
	for _, l := range All() {
		for _, arch := range []grid.Arch{grid.Kepler, grid.Maxwell, grid.Pascal, grid.Turing, grid.Hopper} {
			if arch == l.arch || arch.Capability < min(l.wrong.needs, grid.Turing.Capability) {
				continue
			}
			text, immune := teach(t, l, Options{Arch: arch}), l.immune != nil && l.immune(arch) != ""
			wrong, _, _ := strings.Cut(text, "== Why")
			assert.Equal(t, immune, strings.Contains(wrong, "This card does not show the problem."), "%s on %v", l.Name, arch)
			assert.Equal(t, immune, strings.Contains(wrong, "PASS on") || strings.Contains(wrong, "LUCK on"), "%s on %v", l.Name, arch)
		}
	}
}

func TestASeedThatHidesTheBugNamesOneThatShowsIt(t *testing.T) {
	var lucky uint64
	for t := messagePassing.try(&messagePassing.wrong, grid.Hopper, lucky); t.shows(); t = messagePassing.try(&messagePassing.wrong, grid.Hopper, lucky) {
		lucky++
	}
	text := teach(t, messagePassing, Options{Seed: &lucky})
	assert.Regexp(t, `RIGHT BY LUCK on a simulated Hopper, seed \d+: the message received is 42.* This schedule does not show the bug; -seed \d+ does`, text)
}

func TestAListingMarksWhatTheFixAdds(t *testing.T) {
	text, err := list(missingBarrier.right.kernel, missingBarrier.wrong.kernel)
	require.NoError(t, err)
	assert.Regexp(t, `\n\+ +\d+ +t.SyncThreads\(\)\n`, text)
	assert.Equal(t, 1, strings.Count(text, "\n+"))
}
