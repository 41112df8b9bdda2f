package main

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/translate/front"
)

const faulting = `package main

import (
	"errors"
	"path/filepath"

	"github.com/simt/simt/grid"
)

type faulting struct{ out grid.Buffer[int] }

//simt:kernel
func (k faulting) Run(t *grid.Thread) { k.out.Store(t, 1, 0) }

func init() {
	_, err := launch(func(b grid.Buffer[int]) grid.Kernel { return faulting{b} }, grid.RequireCompiled())
	fault, _ := errors.AsType[grid.Finding](err)
	println(filepath.IsAbs(fault.Sites[0].File), filepath.Base(fault.Sites[0].File), fault.Sites[0].Line)
}
`

func TestGenInAUsersModule(t *testing.T) {
	userModule(t, map[string]string{
		"main.go":     program("plain: r = 1\ndeferring: defer func() { _ = recover() }()"),
		"faulting.go": faulting,
		"tagged.go": "//go:build extra\n\npackage main\n\nimport \"github.com/simt/simt/grid\"\n\n" +
			"type tagged struct{}\n\n//simt:kernel\nfunc (tagged) Run(*grid.Thread) {}\n",
		"simt_gen.go": "<<<<<<< a merge went wrong\n",
	})
	code, stdout, stderr := simt("gen", "-v", "main.go")
	require.Zero(t, code, stderr)
	assert.Regexp(t, `main.go:\d+: main.plainKernel: 1 thread loop`, stdout)
	assert.Regexp(t, `^main.go:\d+: main.deferringKernel runs uncompiled: recover is not compiled\n$`, stderr)

	// A fault has the line as it is now. A kernel's name and fields may change without breaking the build.
	renames := strings.NewReplacer("plainKernel", "renamed", "k.out", "k.result", "{ out ", "{ result ")
	main := renames.Replace(readFiles(t)["main.go"])
	writeFiles(t, map[string]string{"faulting.go": "\n\n" + faulting, "main.go": main})
	assert.Equal(t, "true faulting.go 15\nplain uncompiled\ndeferring uncompiled\n", mustGo(t, "run", "-tags=extra", "."))

	require.NoError(t, os.Remove("tagged.go"))
	before := readFiles(t)
	code, _, stderr = simt("gen", "-check")
	assert.Equal(t, 1, code)
	assert.Regexp(t, `(?s)out of date.*simt_gen\.go.*simt_gen_source_tags.*simt_gen_tags`, stderr)
	assert.Equal(t, before, readFiles(t))
}

func TestGenLeavesOtherFilesAlone(t *testing.T) {
	userModule(t, map[string]string{
		"main.go":                  program("plain: r = own\nlinked: r = linked() + odd"),
		"simt_gen_test.go":         "package main\n",
		"simt_gen_other_things.go": "package main\n\nconst own = 1\n",
		"simt_gen_source.go":       "package main\n",
		"bob's.go":                 "package main\n\nconst odd = 1\n",
		"_shared/linked.go":        "package main\n\nfunc linked() int { return 1 }\n",
	})
	if err := os.Symlink(filepath.Join("_shared", "linked.go"), "linked.go"); err != nil {
		t.Skip(err)
	}
	before := readFiles(t)
	code, _, stderr := simt("gen")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "simt_gen_source.go is in the way")
	assert.Equal(t, before, readFiles(t))

	require.NoError(t, os.Remove("simt_gen_source.go"))
	delete(before, "simt_gen_source.go")
	require.Empty(t, mustGen(t))
	assert.Subset(t, readFiles(t), before)
	assert.Equal(t, "plain compiled\nlinked compiled\n", mustGo(t, "run", "."))
}

func TestGenInAWorkspaceAndAVendoredModule(t *testing.T) {
	userModule(t, map[string]string{
		"main.go":    program("calling: r = dep.Seven()", "example.com/dep"),
		"dep/go.mod": "module example.com/dep\n\ngo 1.26.0\n",
		"dep/dep.go": "package dep\n\nfunc Seven() int { return 7 }\n",
	})
	mustGo(t, "mod", "vendor")
	require.DirExists(t, "vendor/"+front.Module+"/grid/genv1/helpers")
	require.Empty(t, mustGen(t))
	assert.Equal(t, "calling compiled\n", mustGo(t, "run", "."))
	code, _, stderr := simt("gen", "example.com/dep")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "not in the main module")

	require.NoError(t, os.RemoveAll("vendor"))
	t.Setenv("GOWORK", "")
	mustGo(t, "work", "init", ".", "dep")
	require.Empty(t, mustGen(t))
	t.Chdir("dep")
	assert.Equal(t, []string{"dep.go", "go.mod", "go.sum"}, slices.Sorted(maps.Keys(readFiles(t))))
}

func TestGenSaysWhyItHasNothingToDo(t *testing.T) {
	t.Chdir(t.TempDir())
	code, _, stderr := simt("gen")
	assert.Equal(t, 1, code)
	assert.Regexp(t, `^simt gen: go: go.mod file not found.*\n$`, stderr)

	writeFiles(t, map[string]string{"go.mod": "module example.com/none\n\ngo 1.26.0\n", "none.go": "package none\n"})
	code, _, stderr = simt("gen")
	assert.Zero(t, code)
	assert.Contains(t, stderr, "no kernel is marked //simt:kernel in this directory")
}

func TestGenReportsAPackageThatIsMissing(t *testing.T) {
	code, _, stderr := simt("gen", "./no-such-directory")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "no-such-directory")
}
