package randkernel

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/translate/randkernel/trial"
)

var (
	first    = flag.Uint64("first", 0, "the first kernel's seed")
	count    = flag.Int("kernels", longtest.Pick(2, len(recipes(false))), "how many kernels to compare; a long run has one of each recipe")
	shrinks  = flag.Int("shrink", 1, "how many failing kernels to shrink, shortest first")
	keep     = flag.String("keep", "", "write the kernels' module in this `directory`, and leave it there")
	portable = flag.Bool("portable", false, "write only kernels that give the same bits on a GPU")
	emulated = flag.Bool("arm64", false, "build the kernels for arm64, and run them under QEMU")
)

const (
	// batchSize bounds the memory that building one package takes.
	batchSize = 50
	// mostUncompiled is the share of kernels that simt gen may refuse. Beyond it the test would prove too little.
	mostUncompiled = 0.1
	// leastVectorised is likewise the share that must get vector code, of a batch that has every recipe.
	leastVectorised = 0.7
)

type failure struct {
	kernel
	verdict trial.Verdict
}

func TestEveryWayOfRunningAgrees(t *testing.T) {
	w := workspaceFor(t, *keep)
	kernels, verdicts := make([]kernel, *count), make([]trial.Verdict, *count)
	var batches errgroup.Group
	batches.SetLimit(runtime.GOMAXPROCS(0))
	for start := 0; start < *count; start += batchSize {
		batches.Go(func() error {
			batch, seed := kernels[start:min(start+batchSize, *count)], *first+uint64(start)
			for i := range batch {
				batch[i] = newKernel(seed+uint64(i), *portable)
			}
			got, err := w.try(t.Context(), fmt.Sprint("from", seed), batch, time.Minute)
			copy(verdicts[start:], got)
			return err
		})
	}
	require.NoError(t, batches.Wait())

	var failures []failure
	var uncompiled []string
	vectorised := 0
	for i, v := range verdicts {
		if v.Vectorised {
			vectorised++
		}
		if v.Problem != trial.None {
			failures = append(failures, failure{kernels[i], v})
		} else if v.Uncompiled != "" {
			uncompiled = append(uncompiled, v.Name+": "+v.Uncompiled)
		}
	}
	t.Logf("of %d kernels, %d have vector code and %d ran uncompiled\n%s",
		*count, vectorised, len(uncompiled), strings.Join(uncompiled, "\n"))
	if *count >= len(recipes(*portable)) {
		assert.LessOrEqual(t, float64(len(uncompiled))/float64(*count), mostUncompiled, "the share that ran uncompiled")
		assert.GreaterOrEqual(t, float64(vectorised)/float64(*count), leastVectorised, "the share with vector code")
	}
	slices.SortFunc(failures, func(a, b failure) int { return cmp.Compare(len(a.source), len(b.source)) })
	for _, f := range failures {
		declaration, _, _ := strings.Cut(f.source, "\n")
		v := f.verdict
		t.Errorf("%s\n%s: %s: %s\nRerun: %s", declaration, v.Way, v.Problem, v.Detail, w.rerun(f.Seed))
	}
	for _, f := range failures[:min(len(failures), *shrinks)] {
		source, err := w.shrink(t.Context(), f.kernel, f.verdict)
		t.Errorf("%s shrinks to this, which may call what is in shapes/common.txt:\n\n%s\nLaunches: %+v\nRerun: %s",
			f.Name, source, f.Configs, w.rerun(f.Seed))
		require.NoError(t, err)
	}
}

func workspaceFor(t *testing.T, dir string) *workspace {
	t.Helper()
	if strconv.IntSize < 64 {
		t.Skip("the kernels have constants of 64 bits")
	}
	// Go's compiler takes most of the time, and a third less without inlining.
	// Where it fuses products, that depends on what it inlines, so there it must build as users do.
	flags := " '-gcflags=-dwarf=false -l'"
	if *emulated || runtime.GOARCH != "amd64" || os.Getenv("GOAMD64") >= "v3" {
		flags = " -gcflags=-dwarf=false"
	}
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+flags)
	if *emulated {
		t.Setenv("GOARCH", "arm64")
	}
	t.Setenv("GOGC", "400") // for Go's compiler
	w, err := newWorkspace(t.Context(), cmp.Or(dir, t.TempDir()))
	require.NoError(t, err)
	return w
}

// rerun returns the command that tries one kernel.
func (w *workspace) rerun(seed uint64) string {
	command := fmt.Sprintf("go test ./internal/translate/randkernel -run Agrees -first %d -kernels 1", seed)
	if w.emulator != nil {
		command += " -arm64"
	}
	if *portable {
		command += " -portable"
	}
	if level := os.Getenv("GOAMD64"); level != "" {
		command = "GOAMD64=" + level + " " + command
	}
	return command
}
