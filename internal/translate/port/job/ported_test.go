package job

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/ptx/nvcc"
	"github.com/simt/simt/internal/ptx/stamp"
	"github.com/simt/simt/internal/translate/port/clang"
)

var (
	only   = flag.String("cu", "*", "take only the files of testdata that match this `pattern`; or only \"random\", or \"exports\"")
	update = flag.Bool("update", false, "compile testdata's PTX again where it is missing or stale, with nvcc")
)

func needClang(t *testing.T) {
	if _, err := clang.Find(t.Context()); err != nil {
		t.Skip(err)
	}
}

func needNvcc(t *testing.T) {
	if _, err := exec.LookPath("nvcc"); err != nil {
		t.Skip("needs nvcc")
	}
}

// compile returns a file's PTX, with its stamp.
func compile(source string, optimise bool) ([]byte, error) {
	r, err := nvcc.Compile(source, filepath.Dir(source), nvcc.Options{Arch: "sm_90", Optimise: optimise, Flags: []string{"-fmad=false"}})
	if err != nil {
		return nil, err
	}
	return append([]byte(stamp.Stamp{Command: "go test .. -update", Sources: r.Sources}.String()), r.PTX...), nil
}

// checkedInPTX returns the PTX beside a source. nvcc takes seconds for a file that uses CUB.
func checkedInPTX(t *testing.T, source string) []byte {
	file := strings.TrimSuffix(source, ".cu") + ".ptx"
	text, err := os.ReadFile(file)
	if err == nil && stamp.Read(text).Changed(os.DirFS("."), "testdata") == nil {
		return text
	}
	require.True(t, *update, "%s is missing or stale: run this test with -update", file)
	text, err = compile(source, true)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(file, text, 0o666))
	return text
}

// A module has a package for each port, and runs all their tests as one program, since linking takes most of the time.
type module struct {
	dir            string
	imports, calls string
}

func newModule(t *testing.T) *module {
	root, err := filepath.Abs("../../../..")
	require.NoError(t, err)
	m := &module{dir: t.TempDir()}
	m.write(t, "go.mod", "module ported\n\ngo 1.26\n")
	m.goCommand(t, "work", "init", ".", root)
	return m
}

func (m *module) write(t *testing.T, name, text string) {
	require.NoError(t, os.WriteFile(filepath.Join(m.dir, name), []byte(text), 0o666))
}

func (m *module) goCommand(t *testing.T, args ...string) string {
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = m.dir
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

var testFunction = regexp.MustCompile(`(?m)^func (Test\w+)`)

// add ports a file, all of which must port. edit may change its test.
func (m *module) add(t *testing.T, source string, ptx []byte, edit *strings.Replacer) {
	name := fileName(source)
	j := Job{Source: source, Dir: filepath.Join(m.dir, name), Package: name, Compile: func(string) ([]byte, error) { return ptx, nil }}
	r, err := j.Run(t.Context())
	require.NoError(t, err)
	require.Empty(t, r.Problems)
	require.Empty(t, r.Notes)
	tests, err := os.ReadFile(r.Written[2])
	require.NoError(t, err)
	require.NoError(t, os.Remove(r.Written[2]))
	tests = bytes.ReplaceAll(tests, []byte(`"testdata/`), []byte(`"`+name+"/testdata/"))
	m.write(t, filepath.Join(name, "tests.go"), edit.Replace(string(tests)))
	m.imports += fmt.Sprintf("import %q\n", "ported/"+name)
	for _, f := range testFunction.FindAllSubmatch(tests, -1) {
		m.calls += fmt.Sprintf("t.Run(\"%s/%s\", %[1]s.%[2]s)\n", name, f[1])
	}
}

// test runs the tests, none of which may skip.
func (m *module) test(t *testing.T) {
	m.write(t, "all_test.go", "package ported\nimport \"testing\"\n"+m.imports+"func Test(t *testing.T) {\n"+m.calls+"}\n")
	out := m.goCommand(t, "test", "-v", "-ldflags=-w", "-timeout=0", ".")
	t.Log(out)
	assert.NotContains(t, out, "--- SKIP")
	assert.Equal(t, strings.Count(m.calls, "\n")+1, strings.Count(out, "--- PASS"))
}

// To test a header of the library, put a file that uses it in testdata, with a launch that gives each kernel's block.
func TestPortsEqualTheirOriginals(t *testing.T) {
	needClang(t)
	longtest.Only(t)
	sources, err := filepath.Glob("testdata/" + *only + ".cu")
	require.NoError(t, err)
	m := newModule(t)
	for _, source := range sources {
		m.add(t, source, checkedInPTX(t, source), strings.NewReplacer())
	}
	if *only == "*" || *only == "random" {
		t.Run("random", func(t *testing.T) { addRandomKernels(t, m) })
	}
	if *only == "*" || *only == "exports" {
		t.Run("exports", func(t *testing.T) { addExports(t, m) })
	}
	m.test(t)
}
