package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/translate/front"
)

// root is the directory of this module.
var root, _ = filepath.Abs("../..")

// inEmptyDirectory moves to one, and sets the environment up for the go command.
func inEmptyDirectory(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	t.Setenv("GOWORK", "off")
	t.Setenv("GOGC", "400") // for the go command, which takes most of the time
	t.Setenv("SIMT_COMPILED", "")
}

// requirements returns what follows the first line of the go.mod of a module that requires this one, and its go.sum.
// They have this module's own requirements, so that the go command has nothing to look up.
func requirements(t *testing.T) (mod, sums string) {
	t.Helper()
	_, mod, _ = strings.Cut(readFile(t, filepath.Join(root, "go.mod")), "module "+front.Module)
	mod += fmt.Sprintf("\nrequire %s v0.0.0\n\nreplace %[1]s => %q\n", front.Module, filepath.ToSlash(root))
	return mod, readFile(t, filepath.Join(root, "go.sum"))
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	require.NoError(t, err)
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

// userModule makes a module that requires this one and example.com/dep, which is in its folder dep, and moves there.
func userModule(t *testing.T, files map[string]string) {
	t.Helper()
	longtest.Only(t)
	inEmptyDirectory(t)
	simt, sums := requirements(t)
	const dep = "\nrequire example.com/dep v0.0.0\n\nreplace example.com/dep => ./dep\n"
	writeFiles(t, map[string]string{
		"go.mod":     "module example.com/user.v2" + simt + dep,
		"go.sum":     sums,
		"dep/go.mod": "module example.com/dep" + simt,
		"dep/go.sum": sums,
	})
	writeFiles(t, files)
}

func writeFiles(t *testing.T, files map[string]string) {
	t.Helper()
	for name, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o750))
		require.NoError(t, os.WriteFile(name, []byte(text), 0o600))
	}
}

// readFiles returns the contents of the regular files below the current directory.
func readFiles(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	require.NoError(t, fs.WalkDir(os.DirFS("."), ".", func(path string, e fs.DirEntry, err error) error {
		if err != nil || !e.Type().IsRegular() {
			return err
		}
		text, err := os.ReadFile(path)
		files[path] = string(text)
		return err
	}))
	return files
}

// tryGo runs the go command, and returns all that it printed.
func tryGo(t *testing.T, args ...string) (string, error) {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput()
	return string(out), err
}

func mustGo(t *testing.T, args ...string) string {
	t.Helper()
	out, err := tryGo(t, args...)
	require.NoError(t, err, out)
	return out
}

// mustGen runs simt gen, and returns its warnings, but for those about speed.
func mustGen(t *testing.T, args ...string) string {
	t.Helper()
	code, _, stderr := simt(append([]string{"gen"}, args...)...)
	require.Zero(t, code, stderr)
	return regexp.MustCompile(`.*its hot loop is scalar.*\n`).ReplaceAllString(stderr, "")
}

// program returns a main package that has a kernel for each line "name: statements", which set r.
// It prints each one's name, and "compiled" or "uncompiled".
// It also prints any result that differs from the uncompiled one.
func program(lines string, imports ...string) string {
	var text, calls strings.Builder
	text.WriteString("package main\n\nimport \"github.com/simt/simt/grid\"\n")
	for _, path := range imports {
		fmt.Fprintf(&text, "import %q\n", path)
	}
	for line := range strings.Lines(lines) {
		name, body, _ := strings.Cut(strings.TrimSpace(line), ": ")
		fmt.Fprintf(&text, `
type %sKernel struct{ out grid.Buffer[int] }

//simt:kernel
func (k *%[1]sKernel) Run(t *grid.Thread) {
	var r int
	%s
	k.out.Store(t, 0, r)
}
`, name, body)
		fmt.Fprintf(&calls, "\ttry(%q, func(b grid.Buffer[int]) grid.Kernel { return &%[1]sKernel{b} })\n", name)
	}
	return text.String() + `
func launch(kernel func(grid.Buffer[int]) grid.Kernel, opts ...grid.Option) (int, error) {
	d := grid.NewDevice(opts...)
	defer d.Close()
	out := []int{0}
	err := d.Launch(grid.Cover(1, 1), kernel(grid.Wrap(d, "out", out)))
	return out[0], err
}

func try(name string, kernel func(grid.Buffer[int]) grid.Kernel) {
	want, _ := launch(kernel, grid.WithoutCompiled())
	if got, err := launch(kernel); got != want || err != nil {
		println(name, "gives", got, "for", want)
	}
	if _, err := launch(kernel, grid.RequireCompiled()); err != nil {
		println(name, "uncompiled")
	} else {
		println(name, "compiled")
	}
}

func main() {
` + calls.String() + "}\n"
}
