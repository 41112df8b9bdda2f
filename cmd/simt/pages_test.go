package main

// These tests follow pages of the manual as a reader does. A comment before a block of code says what to do with it:
//
//	<!-- file NAME -->   save it
//	<!-- edit NAME -->   apply it, as a diff with one run of lines
//	<!-- undo -->        take the last edit back; it has no block
//	<!-- run WORDS -->   run its lines; in a console block, those after "$ ", and compare what each prints
//
// The words are "fails", for a block whose last command must, and what the step needs: see skipUnless.
// In an output, one line "..." may stand for any lines, and times are not compared.

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid/gpu"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/translate/port/clang"
)

var update = flag.Bool("update", false, "write what the commands print into the pages; add -tags long to run them all")

func TestPagesOnGoKernels(t *testing.T) {
	r := newReader(t)
	r.follow(t, "docs/tutorial-go.md")
	t.Run("debugging", func(t *testing.T) {
		longtest.Only(t)
		r.follow(t, "docs/debugging.md")
	})
}

func TestPagesOnCUDA(t *testing.T) {
	longtest.Only(t)
	newReader(t).follow(t, "docs/tutorial-cuda.md")
}

func TestPagesAtTheRoot(t *testing.T) {
	longtest.Only(t)
	r := newReader(t)
	r.dir = root
	r.follow(t, "README.md")
}

func TestPagesOnLitmusTests(t *testing.T) { newReader(t).follow(t, "docs/litmus.md") }

func TestTheTutorialsHaveNoBlockThatIsNotTested(t *testing.T) {
	for _, name := range []string{"docs/tutorial-go.md", "docs/tutorial-cuda.md"} {
		assert.NotContains(t, stepOnPage.ReplaceAllString(readFile(t, filepath.Join(root, name)), ""), "```", name)
	}
}

// A reader has a shell, and a home in which the pages make their modules.
type reader struct {
	home, dir string
	undo      map[string]string // the last file to be edited, as it was
}

func newReader(t *testing.T) *reader {
	putOnPath(t)
	inEmptyDirectory(t)
	home, err := os.Getwd()
	require.NoError(t, err)
	return &reader{home: home, dir: home}
}

var stepOnPage = regexp.MustCompile("(?s)<!-- (file|edit|undo|run)((?: [\\w./]+)*) -->\n(?:```(\\w+)\n(.*?)```\n)?")

// follow takes the steps of a page, each as a test that is named after its line.
func (r *reader) follow(t *testing.T, name string) {
	path := filepath.Join(root, name)
	page := readFile(t, path)
	var updated strings.Builder
	copied := 0
	for _, at := range stepOnPage.FindAllStringSubmatchIndex(page, -1) {
		m := stepOnPage.FindStringSubmatch(page[at[0]:at[1]])
		verb, words, language, block := m[1], strings.Fields(m[2]), m[3], m[4]
		passed := t.Run(fmt.Sprint(filepath.Base(name), ":", 1+strings.Count(page[:at[0]], "\n")), func(t *testing.T) {
			switch verb {
			case "file":
				writeFiles(t, map[string]string{filepath.Join(r.dir, words[0]): block})
			case "edit":
				r.edit(t, filepath.Join(r.dir, words[0]), block)
			case "undo":
				writeFiles(t, r.undo)
			case "run":
				block = r.run(t, words, language == "console", block)
			}
		})
		if !passed {
			t.FailNow() // the later steps build on it
		}
		if block != m[4] {
			updated.WriteString(page[copied:at[8]] + block)
			copied = at[9]
		}
	}
	if copied > 0 {
		writeFiles(t, map[string]string{path: updated.String() + page[copied:]})
	}
}

func (r *reader) edit(t *testing.T, path, diff string) {
	var before, after string
	for line := range strings.Lines(diff) {
		text := line
		if line != "\n" {
			text = line[1:]
		}
		if line[0] != '+' {
			before += text
		}
		if line[0] != '-' {
			after += text
		}
	}
	old := readFile(t, path)
	require.Equal(t, 1, strings.Count(old, before), "the diff must fit one place in\n%s", old)
	r.undo = map[string]string{path: old}
	writeFiles(t, map[string]string{path: strings.Replace(old, before, after, 1)})
}

// run returns the block as it should be, which differs only with -update.
func (r *reader) run(t *testing.T, words []string, hasOutput bool, block string) (updated string) {
	for _, word := range words {
		if word != "fails" {
			skipUnless(t, word)
		}
	}
	if !hasOutput {
		for line := range strings.Lines(block) {
			output, err := r.shell(t, strings.TrimSpace(line))
			require.NoError(t, err, "%s%s", line, output)
		}
		return block
	}
	commands := strings.Split("\n"+strings.TrimSuffix(block, "\n"), "\n$ ")[1:]
	for i, text := range commands {
		lines := strings.Split(text, "\n")
		command, shown := lines[0], lines[1:]
		output, err := r.shell(t, command)
		require.Equal(t, i == len(commands)-1 && slices.Contains(words, "fails"), err != nil, "%s: %v\n%s", command, err, output)
		printed := shortenLike(shown, r.asOnPage(output))
		if want, got := withoutTimes(printed), withoutTimes(shown); want != got {
			shown = printed
			if !*update {
				require.Equal(t, want, got, "%s: if the change is meant, run go test -tags long ./cmd/simt -run Pages -update", command)
			}
		}
		updated += strings.Join(append([]string{"$ " + command}, shown...), "\n") + "\n"
	}
	return updated
}

func skipUnless(t *testing.T, need string) {
	var err error
	switch need {
	case "long":
		longtest.Only(t)
	case "nvcc":
		_, err = exec.LookPath(need)
	case "clang":
		_, err = clang.Find(t.Context())
	case "gpu":
		_, err = gpu.Cards()
	default:
		t.Fatalf("a step cannot need %q", need)
	}
	if err != nil {
		t.Skipf("it needs %s: %v", need, err)
	}
}

func (r *reader) shell(t *testing.T, command string) (string, error) {
	if dir, ok := strings.CutPrefix(command, "cd "); ok {
		r.dir = filepath.Join(r.dir, dir)
		return "", nil
	}
	// A plain "go test" may have no network.
	if quick := longtest.Pick(true, false); quick && command == "go mod tidy" {
		name, _, _ := strings.Cut(readFile(t, filepath.Join(r.dir, "go.mod")), "\n")
		mod, sums := requirements(t)
		writeFiles(t, map[string]string{filepath.Join(r.dir, "go.mod"): name + mod, filepath.Join(r.dir, "go.sum"): sums})
		return "", nil
	}
	// "go tool" ignores GOFLAGS, and so may compile the whole command again. It is enough that the module could.
	if rest, ok := strings.CutPrefix(command, "go tool simt"); ok {
		command = longtest.Pick("", "go list -deps tool >/dev/null && ") + "simt" + rest
	}
	command = strings.Replace(command, "/path/to/simt", shellCommand([]string{root}), 1)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", command)
	cmd.Dir = r.dir
	output, err := cmd.CombinedOutput()
	return string(output), err
}

var aboutTheMachine = regexp.MustCompile(`^(go: downloading |simt \w+: still working after )`)

// asOnPage returns the lines of an output, without what depends on the machine.
func (r *reader) asOnPage(output string) (lines []string) {
	output = strings.TrimRight(strings.ReplaceAll(output, r.home, "/home/you"), "\n")
	for line := range strings.Lines(output) {
		if !aboutTheMachine.MatchString(line) {
			lines = append(lines, strings.TrimRight(line, " \t\n"))
		}
	}
	return lines
}

// shortenLike keeps as many lines from each end of an output as a page shows around its "...".
func shortenLike(shown, printed []string) []string {
	head := slices.Index(shown, "...")
	tail := len(shown) - head - 1
	if head < 0 || head+tail > len(printed) {
		return printed
	}
	return slices.Concat(printed[:head], []string{"..."}, printed[len(printed)-tail:])
}

// timing also matches how many schedules "simt check" has had time for, which depends on the release of nvcc.
var timing = regexp.MustCompile(`no error in \d+|\(cached\)|\b[\d.]+s\b|(-\d+)?\s+\d+\s+[\d.]+ ns/op`)

func withoutTimes(lines []string) string {
	return timing.ReplaceAllString(strings.Join(lines, "\n"), "TIME")
}
