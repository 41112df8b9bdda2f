package exercise_test

import (
	"flag"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/teach/exercise"
	"github.com/simt/simt/internal/teach/exercise/grade"
	"github.com/simt/simt/internal/teach/exercise/solution"
	"github.com/simt/simt/internal/teach/exercise/starter"
)

// TestMain fixes the inputs, unless the flag -inputs gives others. 0 asks for random ones.
func TestMain(m *testing.M) {
	if err := flag.Set("inputs", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

var exercises = map[string]struct {
	starter, solution grader
	says              string
}{
	"01-map":       {grade.Map[starter.Map], grade.Map[solution.Map], "Y[0] is"},
	"02-stride":    {grade.Stride[starter.Stride], grade.Stride[solution.Stride], "elements are wrong"},
	"03-reverse":   {grade.Reverse[starter.Reverse], grade.Reverse[solution.Reverse], "SyncThreads"},
	"04-window":    {grade.Window[starter.Window], grade.Window[solution.Window], "loads of elements of In"},
	"05-transpose": {grade.Transpose[starter.Transpose], grade.Transpose[solution.Transpose], "excess sectors"},
	"06-reduce":    {grade.Reduce[starter.Reduce], grade.Reduce[solution.Reduce], "add in a tree"},
	"07-scan":      {grade.Scan[starter.Scan], grade.Scan[solution.Scan], "data race"},
	"08-warp-max":  {grade.WarpMax[starter.WarpMax], grade.WarpMax[solution.WarpMax], "and should be"},
	"09-histogram": {grade.Histogram[starter.Histogram], grade.Histogram[solution.Histogram], "data race"},
	"10-filter":    {grade.Filter[starter.Filter], grade.Filter[solution.Filter], "reserve room"},
	"11-multiply":  {grade.Multiply[starter.Multiply], grade.Multiply[solution.Multiply], "each factor must count once"},
	"12-flag":      {grade.Flag[starter.Flag], grade.Flag[solution.Flag], "data race"},
	"13-ticket":    {grade.Ticket[starter.Ticket], grade.Ticket[solution.Ticket], "data race"},
	"14-lock":      {grade.Lock[starter.Lock], grade.Lock[solution.Lock], "data race"},
	"15-pipeline":  {grade.Pipeline[starter.Pipeline], grade.Pipeline[solution.Pipeline], "async.Copy"},

	"16-cluster-sum": {grade.ClusterSum[starter.ClusterSum], grade.ClusterSum[solution.ClusterSum], "and should be"},
}

func TestEachStarterFailsAndEachSolutionPasses(t *testing.T) {
	require.Equal(t, exercise.Names(), slices.Sorted(maps.Keys(exercises)))
	for name, e := range exercises {
		t.Run(name, func(t *testing.T) {
			failed, text := e.starter.run(t)
			assert.True(t, failed)
			assert.Contains(t, text, e.says)
			assert.Contains(t, text, "-inputs=")

			failed, text = e.solution.run(t)
			assert.False(t, failed)
			assert.NotContains(t, text, "warning")
		})
	}
}

func write(t *testing.T) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "new", "my exercises")
	r, err := exercise.Write(dir, false)
	require.NoError(t, err)
	require.Equal(t, exercise.Result{Written: len(exercises)}, r)
	return dir
}

func TestTheModuleHoldsTheLibraryAndNoAnswers(t *testing.T) {
	dir := write(t)
	for _, file := range []string{"go.mod", "LICENSE", "grid/algo/doc.go", "internal/engine/sim/doc.go", "internal/engine/event/unwind_amd64.s", "internal/observe/viewer/page/style.css"} {
		assert.FileExists(t, filepath.Join(dir, ".simt", file))
	}
	assert.NoDirExists(t, filepath.Join(dir, ".simt", "internal", "teach"))
	assert.NoDirExists(t, filepath.Join(dir, ".simt", "internal", "translate"))
	require.NoError(t, filepath.WalkDir(filepath.Join(dir, ".simt"), func(name string, _ fs.DirEntry, err error) error {
		assert.NotRegexp(t, `_test\.go$|testdata$`, name)
		return err
	}))
}

func TestWritingAgainKeepsTheStudentsWork(t *testing.T) {
	dir := write(t)
	mine := filepath.Join(dir, "01-map", "kernel.go")
	require.NoError(t, os.WriteFile(mine, []byte("my work"), 0o600))
	require.NoError(t, os.Remove(filepath.Join(dir, "02-stride", "kernel.go")))

	r, err := exercise.Write(dir, true)
	require.NoError(t, err)
	assert.Equal(t, exercise.Result{Written: 1}, r)
	text, err := os.ReadFile(mine)
	require.NoError(t, err)
	assert.Equal(t, "my work", string(text))
}

func TestAnotherReleasesDirectoryGetsOnlyItsKernelsBack(t *testing.T) {
	dir := write(t)
	t.Chdir(dir)
	rewrite := func(name string, edit func(string) string) {
		text, err := os.ReadFile(name)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(name, []byte(edit(string(text))), 0o600))
	}
	rewrite("grade/grade.go", func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") })
	r, err := exercise.Write(dir, false)
	require.NoError(t, err)
	assert.Zero(t, r, "a checkout with other line endings is of the same release")

	rewrite(".simt/grid/algo/doc.go", func(string) string { return "package algo\n" })
	later := []string{"15-pipeline", "grade/pipeline.go", ".simt/grid/async"}
	for _, name := range append(later, "02-stride/kernel.go") {
		require.NoError(t, os.RemoveAll(name))
	}
	r, err = exercise.Write(dir, false)
	require.NoError(t, err)
	assert.Equal(t, exercise.Result{Written: 1, OtherRelease: true}, r)
	assert.FileExists(t, "02-stride/kernel.go")
	for _, name := range later {
		_, err := os.Stat(name)
		assert.ErrorIs(t, err, fs.ErrNotExist)
	}
}

func TestADirectoryInOtherUseIsRefused(t *testing.T) {
	dir := t.TempDir()
	mod := filepath.Join(dir, "go.mod")
	require.NoError(t, os.WriteFile(mod, []byte("module exercises-of-my-own\n"), 0o600))
	_, err := exercise.Write(dir, false)
	require.ErrorContains(t, err, "not empty")
	_, err = exercise.Write(mod, false)
	require.Error(t, err)
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestGoTestInTheWrittenModule(t *testing.T) {
	longtest.Only(t)
	dir := write(t)
	for _, verdict := range []string{"FAIL", "ok  "} {
		cmd := exec.CommandContext(t.Context(), "go", "test", "./...")
		cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off", "GOPROXY=off")
		out, err := cmd.CombinedOutput()
		assert.Equal(t, verdict == "FAIL", err != nil)
		assert.NotContains(t, string(out), "failed]")
		for name := range exercises {
			require.Contains(t, string(out), verdict+"\texercises/"+name)
			require.NoError(t, os.Remove(filepath.Join(dir, name, "kernel.go")))
		}
		_, err = exercise.Write(dir, true)
		require.NoError(t, err)
	}
}
