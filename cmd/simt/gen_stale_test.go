package main

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/tools/txtar"
)

func archive(t *testing.T, name string) map[string]string {
	t.Helper()
	a, err := txtar.ParseFile("testdata/gen/" + name + ".txtar")
	require.NoError(t, err)
	files := map[string]string{}
	for _, f := range a.Files {
		files[f.Name] = strings.ReplaceAll(string(f.Data), "\r\n", "\n")
	}
	return files
}

var (
	edit         = regexp.MustCompile(`(?s)«(.*?) ⇒ (.*?)»`)
	staleWarning = regexp.MustCompile(`(?m)^simt: kernel \S+ runs uncompiled: its source has changed .*"go generate"\n`)
)

func TestEditsAfterGen(t *testing.T) {
	files := archive(t, "edits")
	kernels := files["kernels"]
	files["main.go"] = program(kernels, "image", "math", "math/bits", "slices", "time",
		"example.com/dep", "example.com/dep/offers", "example.com/user.v2/lib",
		"example.com/user.v2/narrow", "example.com/user.v2/converts",
		"example.com/user.v2/least", "example.com/user.v2/length",
		"github.com/simt/simt/grid/coop", "github.com/simt/simt/grid/half")
	before, after := map[string]string{}, map[string]string{}
	for name, text := range files {
		if added, ok := strings.CutPrefix(name, "later/"); ok {
			after[added] = text
		} else {
			before[name] = edit.ReplaceAllString(text, "$1")
			after[name] = edit.ReplaceAllString(text, "$2")
		}
	}
	var allCompiled, freshCompiled string
	for line := range strings.Lines(kernels) {
		name, _, _ := strings.Cut(line, ":")
		allCompiled += name + " compiled\n"
		if strings.HasPrefix(name, "fresh") {
			freshCompiled += name + " compiled\n"
		} else {
			freshCompiled += name + " uncompiled\n"
		}
	}

	userModule(t, before)
	t.Chdir("dep")
	require.Empty(t, mustGen(t, "./offers"))
	t.Chdir("..")
	require.Empty(t, mustGen(t))
	// Each package's files are the same, whichever packages gen is run on.
	require.Empty(t, mustGen(t, "-check", "./lib"))

	mustGo(t, "vet", "-composites=false", ".", "./lib")
	mustGo(t, "build", "-o", "program.exe")
	out, err := exec.CommandContext(t.Context(), "./program.exe").CombinedOutput()
	require.NoError(t, err)
	assert.Equal(t, allCompiled, string(out))
	binary, err := os.ReadFile("program.exe")
	require.NoError(t, err)
	assert.Empty(t, regexp.MustCompile(`SECRET-[A-Z-]+|func NewMutex`).FindAllString(string(binary), 5))
	assert.True(t, strings.Contains(string(binary), "func ThisBlock"), "the source that kernels need is there")

	writeFiles(t, after)
	printed := mustGo(t, "run", ".")
	assert.Equal(t, freshCompiled, staleWarning.ReplaceAllString(printed, ""))
	assert.Len(t, staleWarning.FindAllString(printed, -1), strings.Count(freshCompiled, "uncompiled"))
}

// Some edits cannot be told from generated code that builds.
func TestEditsThatBreakTheBuildLeadToGen(t *testing.T) {
	const head = "package main\n\n"
	files := map[string]string{
		"main.go": program("all: a := [2]int{1, 2}; clear(a[:]); " +
			"r = a[0] + helper() + len(table) + outer[int]{}.get() + kept()"),
		"helper.go": head + "func helper() int { return 1 }\n\n" +
			"type inner struct{}\n\nfunc (inner) get() int { return 1 }\n\ntype outer[T any] struct{ inner }\n\n" +
			"func kept() int {\n\tvar p *int\n\tfor i := 0; i < 1; i++ {\n\t\tp = &i\n\t}\n\treturn *p\n}\n",
		"table.go": head + "var table [2]int\n",
	}
	userModule(t, files)
	mustGen(t)
	for what, changed := range map[string]map[string]string{
		"a built-in function is hidden": {"new.go": head + "func clear([]int) {}\n"},
		"a generic type gains a method": {"new.go": head + "func (outer[T]) get() int { return 2 }\n"},
		"a variable becomes a constant": {"table.go": head + "const table = \"abc\"\n"},
	} {
		writeFiles(t, changed)
		out, err := tryGo(t, "build", "-o", os.DevNull)
		require.Error(t, err, what)
		assert.Regexp(t, `run go generate|simt_gen_source.go:.*other declaration of clear`, out, what)
		writeFiles(t, map[string]string{"new.go": head, "table.go": files["table.go"]})
	}

	require.NoError(t, os.Rename("helper.go", "moved [1].go"))
	out, err := tryGo(t, "build", "-o", os.DevNull)
	require.Error(t, err)
	assert.Contains(t, out, "run go generate")
	mustGen(t)
	assert.Equal(t, "all compiled\n", mustGo(t, "run", "."))
}

func TestEachBuildGetsItsOwnCode(t *testing.T) {
	const big, small = "//go:build big\n\npackage %s\n\n%s\n", "//go:build !big\n\npackage %s\n\n%s\n"
	userModule(t, map[string]string{
		"main.go": program(`table: r = len(table)
			method: r = outer{}.get()
			predeclared: r = min(1, 2)
			foreign: x := dep.Real(1); r = int(x / 3 * 1e9)`, "example.com/dep") +
			"type inner struct{}\n\nfunc (inner) get() int { return 1 }\n\ntype outer struct{ inner }\n",
		"small.go": fmt.Sprintf(small, "main", "var table [1]int"),
		"big.go": fmt.Sprintf(big, "main",
			"var table [2]int\n\nfunc (outer) get() int { return 2 }\n\nfunc min(a, b int) int { return a + b }"),
		"dep/small.go": fmt.Sprintf(small, "dep", "type Real float32"),
		"dep/big.go":   fmt.Sprintf(big, "dep", "type Real float64"),
	})
	require.Empty(t, mustGen(t))
	for _, tags := range []string{"-tags=", "-tags=big"} {
		out := mustGo(t, "run", tags, ".")
		assert.Equal(t, "table compiled\nmethod compiled\npredeclared compiled\nforeign compiled\n", out)
	}
	require.Empty(t, mustGen(t, "-check", "-tags=big"))
}

func TestRetiredCodeNeverRuns(t *testing.T) {
	files := archive(t, "retired")
	files["dep/dep.go"] = "package lib\n"
	files["dep/simt_gen.go"] = files["lib/simt_gen.go"]
	userModule(t, files)
	for _, pkg := range []string{".", "./lib"} {
		out, err := tryGo(t, "build", "-o", os.DevNull, pkg)
		require.Error(t, err)
		assert.Contains(t, out, "run go generate")
	}

	writeFiles(t, map[string]string{"more.go": "package main\n\nimport _ \"example.com/dep\"\n"})
	code, _, stderr := simt("gen")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, `"simt gen ./..." in module example.com/dep first`)

	require.NoError(t, os.Remove("more.go"))
	putOnPath(t)
	mustGo(t, "generate", "./...")
	assert.Equal(t, "true 7\n", mustGo(t, "run", "-tags=extra", "."))
	mustGen(t, "-check")
	mustGen(t)
	assert.NoFileExists(t, "lib/simt_gen.go")
}
