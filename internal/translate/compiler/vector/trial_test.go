package vector_test

import (
	"flag"
	"math/bits"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/genv1"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/translate/compiler"
	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/front"
)

var (
	keep     = flag.String("keep", "", "write the trial module in this new `directory`, and leave it there")
	emulated = flag.Bool("arm64", false, "build the trial for arm64, and run it under QEMU")
)

// TestTrial compiles testdata/trial, whose own tests compare each target's code with uncompiled kernels.
func TestTrial(t *testing.T) {
	longtest.Only(t)
	if bits.UintSize < 64 {
		t.Skip("vector code has ints of 64 bits")
	}
	t.Setenv("GOGC", "400") // for the go command, which takes most of the time
	if *emulated {
		t.Setenv("GOARCH", "arm64")
		t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -exec=qemu-aarch64-static")
	}
	root, err := filepath.Abs("../../../..")
	require.NoError(t, err)
	dir := *keep
	if dir == "" {
		dir = t.TempDir()
	}
	goCommand := func(args ...string) {
		cmd := exec.CommandContext(t.Context(), "go", args...)
		cmd.Dir = dir
		out, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", out)
	}
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/trial")))
	goCommand("mod", "init", "trial")
	goCommand("work", "init", ".", root)

	builtIn := compiler.Targets
	t.Cleanup(func() { compiler.Targets = builtIn })
	compiler.Targets = []*vector.Target{wide, narrow}
	used := map[vector.Template]bool{}
	for _, target := range builtIn {
		compiler.Targets = append(compiler.Targets, wantingEveryRow(t, *target, &used))
	}
	result, err := compiler.Generate(front.Config{Dir: dir}, ".")
	require.NoError(t, err)
	for path, text := range result.Changes {
		require.NoError(t, os.WriteFile(path, text, 0o600))
	}
	for _, r := range result.Reports {
		assert.Nil(t, r.Refusal)
		for _, note := range r.Notes {
			if _, why, isScalar := strings.Cut(note.Error(), "is scalar: "); isScalar {
				assert.Regexp(t, `has its own T,|fewer than \d+ threads`, why, r.Name)
			}
		}
	}
	// The Go is only the reference, so it is built quickly, unless that would change which products it fuses.
	flags := "-gcflags=-dwarf=false"
	if genv1.NeverFuses && !*emulated {
		flags += " -N -l"
	}
	goCommand("test", "-vet=asmdecl,framepointer", flags, "-ldflags=-w")
	for _, vectors := range []grid.Vectors{grid.AVX512, grid.AVX2, grid.NEON} {
		t.Run(string(vectors), func(t *testing.T) {
			if !vectors.Available() {
				t.Skip("this processor lacks these instructions, so their code was written and not run")
			}
		})
	}
}

// wantingEveryRow returns a target that fails the test, when it ends, for each template that no kernel used.
func wantingEveryRow(t *testing.T, target vector.Target, used *map[vector.Template]bool) *vector.Target {
	target.Printer = recorder{target.Printer, used} // targets that shared a printer still do
	t.Cleanup(func() {
		for op, sizes := range target.Templates {
			for size, template := range sizes {
				if !(*used)[template] {
					t.Errorf("no kernel of the trial uses %s's %v of size %d", target.Name, op, size)
				}
			}
		}
	})
	return &target
}

type recorder struct {
	vector.Printer
	used *map[vector.Template]bool
}

func (r recorder) Body(f *vector.Function) string {
	for _, i := range f.Instrs {
		(*r.used)[vector.Template(i.Form.Text)] = true
	}
	return r.Printer.Body(f)
}
