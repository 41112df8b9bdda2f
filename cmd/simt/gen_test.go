package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// userModule copies testdata/gen into a new module that imports this one, and moves there.
func userModule(t *testing.T) {
	t.Helper()
	root, err := filepath.Abs("../..")
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/gen")))
	t.Chdir(dir)
	t.Setenv("GOFLAGS", "-mod=mod")
	t.Setenv("SIMT_COMPILED", "")
	sums, err := os.ReadFile(filepath.Join(root, "go.sum"))
	require.NoError(t, err)
	for name, text := range map[string]string{
		"go.sum":       string(sums),
		"other/go.mod": "module example.com/other\n\ngo 1.26\n",
		"go.mod": "module example.com/user.v2\n\ngo 1.26\n\nrequire (\ngithub.com/simt/simt v0.0.0\nexample.com/other v0.0.0\n)\n\n" +
			"replace example.com/other => ./other\n\nreplace github.com/simt/simt => \"" + filepath.ToSlash(root) + "\"\n",
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

func replaceIn(t *testing.T, name string, oldAndNew ...string) {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	for i := 0; i < len(oldAndNew); i += 2 {
		require.Contains(t, string(text), oldAndNew[i])
	}
	require.NoError(t, os.WriteFile(name, []byte(strings.NewReplacer(oldAndNew...).Replace(string(text))), 0o600))
}

func runUserProgram(t *testing.T) (stdout, stderr string) {
	t.Helper()
	var errs strings.Builder
	cmd := exec.CommandContext(t.Context(), "go", "run", "-tags=extra", ".")
	cmd.Stderr = &errs
	out, err := cmd.Output()
	require.NoError(t, err, errs.String())
	return string(out), errs.String()
}

func TestGenInAUsersModule(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds programs")
	}
	userModule(t)
	require.NoError(t, os.WriteFile("simt_gen.go", []byte("<<<<<<< a merge went wrong\n"), 0o600))
	code, stdout, stderr := simt("gen", "-v", "main.go")
	require.Zero(t, code, stderr)
	assert.Regexp(t, `main.go:\d+: main.edited: 1 thread loop`, stdout)
	assert.Regexp(t, `^main.go:\d+: main.deferring runs uncompiled: recover is not compiled\n$`, stderr)

	stdout, stderr = runUserProgram(t)
	assert.Empty(t, stderr)
	assert.Equal(t, `edited 1 compiled
usesHelper 2 compiled
usesConstant 3 compiled
usesImported 4 compiled
usesForeign 5 compiled
usesBuiltin 6 compiled
usesPromoted 7 compiled
commented 8 compiled
deferring 9 uncompiled
tagged 10 compiled
fault at main.go:+0
`, stdout)

	replaceIn(t, "main.go", "k.out.Store(t, 0, 1)", "k.result.Store(t, 0, -1)", "type edited struct{ out ", "type edited struct{ result ",
		"return 2", "return -2", "// A comment.", "// A comment\n\t// of two lines.")
	replaceIn(t, "lib/lib.go", "= 3", "= -3", "0, 4)", "0, -4)")
	replaceIn(t, "other/other.go", "= 5", "= -5")
	require.NoError(t, os.Rename("main.go", "moved.go"))
	require.NoError(t, os.WriteFile("new.go", []byte(`package main

func len(string) int { return -6 }

func (*usesPromoted) value() int { return -7 }
`), 0o600))
	stdout, stderr = runUserProgram(t)
	assert.Equal(t, `edited -1 uncompiled
usesHelper -2 uncompiled
usesConstant -3 uncompiled
usesImported -4 uncompiled
usesForeign -5 uncompiled
usesBuiltin -6 uncompiled
usesPromoted -7 uncompiled
commented 8 compiled
deferring 9 uncompiled
tagged 10 compiled
fault at moved.go:+0
`, stdout)
	assert.Equal(t, 7, strings.Count(stderr, "has changed since"), stderr)

	require.NoError(t, os.Remove("tagged.go"))
	before, err := os.ReadFile("simt_gen.go")
	require.NoError(t, err)
	code, _, stderr = simt("gen", "-check", "-tags=extra")
	assert.Equal(t, 1, code)
	assert.Regexp(t, `(?s)out of date.*simt_gen\.go.*simt_gen_tags`, stderr)
	after, err := os.ReadFile("simt_gen.go")
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestGenReportsAPackageThatIsMissing(t *testing.T) {
	code, _, stderr := simt("gen", "./no-such-directory")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "no-such-directory")
}
