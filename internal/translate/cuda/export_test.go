package cuda_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/translate/cuda"
	"github.com/simt/simt/internal/translate/front"
)

var (
	update = flag.Bool("update", false, "rewrite the golden files")
	nvcc   = flag.Bool("nvcc", false, "compile the examples with nvcc too, and for two architectures")
)

// kernels loads everything once.
var kernels = sync.OnceValues(func() ([]*cuda.Kernel, error) {
	prog, err := front.Load(front.Config{}, "./testdata/language", "./testdata/library", "./testdata/refused", "./testdata/volatile",
		"../../../examples/...", "../../../bench/kernels")
	if err != nil {
		return nil, err
	}
	return cuda.Kernels(prog, true)
})

func export(t *testing.T, name string, o cuda.Options) *cuda.File {
	t.Helper()
	all, err := kernels()
	i := slices.IndexFunc(all, func(k *cuda.Kernel) bool { return k.Name == name })
	require.GreaterOrEqual(t, i, 0, "no kernel %s: %v", name, err)
	file, err := all[i].Export(o)
	require.NoError(t, err)
	return file
}

// After changing the golden files, run "simt conform" on their packages, on a GPU.
func TestGolden(t *testing.T) {
	for _, name := range []string{
		"language.Integers[language.celsius]", "language.Constants", "language.Control", "language.Order", "language.Values",
		"language.Functions", "language.States", "language.norm", "language.Arguments", "library.Atomics[float32]", "library.Warps", "library.GridSync",
		"language.Reads", "language.Ranges", "language.write", "library.Rooms", "library.Beside", "library.Timed", "library.Clusters",
		"language.Templates[half.BFloat16,language.broad]",
	} {
		file := export(t, name, cuda.Options{})
		golden := filepath.Join("testdata", "golden", file.Name)
		if *update {
			require.NoError(t, os.WriteFile(golden, []byte(file.Source), 0o644))
		}
		want, err := os.ReadFile(golden)
		require.NoError(t, err)
		assert.Equal(t, strings.ReplaceAll(string(want), "\r", ""), file.Source, "go test -update rewrites %s", golden)
	}
}

func TestEveryExampleIsExported(t *testing.T) {
	all, _ := kernels()
	var files []*cuda.File
	entries := map[string]bool{}
	for _, k := range all {
		if k.Imported || strings.HasPrefix(k.Name, "refused.") {
			continue
		}
		file, err := k.Export(cuda.Options{})
		require.NoError(t, err)
		assert.Regexp(t, ` __global__ void (SIMT_CLUSTER_DIMS\(.*\) )?`+file.Entry+`\(`, file.Source)
		assert.False(t, entries[file.Entry], "two kernels are called %s", file.Entry)
		files, entries[file.Entry] = append(files, file), true
	}
	assert.Greater(t, len(files), 80)

	dir := t.TempDir()
	require.NoError(t, cuda.Write(dir, files))
	assert.FileExists(t, filepath.Join(dir, "simt.cuh"))
	if !*nvcc {
		return
	}
	var whole strings.Builder
	for _, f := range files {
		whole.WriteString(`#include "` + f.Name + "\"\n")
	}
	require.NoError(t, os.WriteFile(filepath.Join(dir, "all.cu"), []byte(whole.String()), 0o644))
	for _, flags := range [][]string{{"-arch=sm_75", "-DSIMT_CHECK"}, {"-arch=sm_90", "-std=c++20"}} {
		cmd := exec.Command("nvcc", append(flags, "-c", "-Werror=all-warnings", "all.cu")...)
		cmd.Dir = dir
		output, err := cmd.CombinedOutput()
		assert.NoError(t, err, flags)
		assert.Empty(t, string(output), flags)
	}
}

func TestCheckTurnsOnBoundsChecks(t *testing.T) {
	assert.NotContains(t, export(t, "kernels.Saxpy", cuda.Options{}).Source, "SIMT_CHECK")
	assert.Regexp(t, `(?s)#define SIMT_CHECK.*#include`, export(t, "kernels.Saxpy", cuda.Options{Check: true}).Source)
}

func TestSharedArraysFollowTheirNamesIntoHelpers(t *testing.T) {
	source := export(t, "library.Barriers", cuda.Options{}).Source
	for _, want := range []string{"shared_first[96];", "shared_first_barrier[1];", "room_second = 1024;", "shared_second_barrier[1];"} {
		assert.Contains(t, source, want)
	}
}

func TestSharedArraysHaveATemplatesSize(t *testing.T) {
	assert.Contains(t, export(t, "library.Sized[library.four]", cuda.Options{}).Source, "shared_s[96];")
}

func TestRefusalsGiveTheLineAndTheReason(t *testing.T) {
	source, err := os.ReadFile("testdata/refused/refused.go")
	require.NoError(t, err)
	want := map[int]string{}
	for i, line := range strings.Split(string(source), "\n") {
		if _, reason, ok := strings.Cut(line, "// want "); ok {
			want[i+1] = strings.TrimSpace(reason)
		}
	}
	all, err := kernels()
	require.NoError(t, err)
	var errs []error
	for _, k := range all {
		if strings.HasPrefix(k.Name, "refused.") {
			_, err := k.Export(cuda.Options{})
			errs = append(errs, err)
		}
	}
	for _, err := range errs {
		var d *front.Diagnostic
		require.ErrorAs(t, err, &d)
		assert.Equal(t, "refused.go", filepath.Base(d.Pos.Filename))
		if assert.Contains(t, want, d.Pos.Line, d.Message) {
			assert.Contains(t, d.Message, want[d.Pos.Line])
			delete(want, d.Pos.Line)
		}
	}
	assert.Empty(t, want, "not refused")
}

func TestVolatileIsFollowedFromTheHost(t *testing.T) {
	params := export(t, "volatile.Flows", cuda.Options{}).Params
	require.Len(t, params, 23)
	for _, p := range params {
		assert.Equal(t, !strings.Contains(p.Path, ".plain"), p.Volatile, p.Path)
	}
}

func TestVolatileIsFollowedFromAPackageThatIsNotNamed(t *testing.T) {
	longtest.Only(t)
	prog, hosts, err := cuda.Load(front.Config{}, "../../../examples/cases")
	require.NoError(t, err)
	all, err := cuda.Kernels(prog, false, hosts...)
	require.NoError(t, err)
	for _, k := range all {
		assert.True(t, strings.HasPrefix(k.Name, "cases."), k.Name)
	}
	i := slices.IndexFunc(all, func(k *cuda.Kernel) bool { return k.Name == "cases.MutexUnfenced" })
	file, err := all[i].Export(cuda.Options{})
	require.NoError(t, err)
	assert.Contains(t, file.Source, "bufferOf(Count, Count_len).asVolatile()", "examples/mutex makes it so")
}

// compile has nvcc compile some kernels as one source, with warnings as errors, and returns what it prints.
func compile(t *testing.T, names []string, flags ...string) string {
	t.Helper()
	return compileWith(t, cuda.Options{}, names, flags...)
}

func compileWith(t *testing.T, o cuda.Options, names []string, flags ...string) string {
	t.Helper()
	if _, err := exec.LookPath("nvcc"); err != nil {
		t.Skip("it needs nvcc")
	}
	dir := t.TempDir()
	var files []*cuda.File
	var whole string
	for _, name := range names {
		file := export(t, name, o)
		files = append(files, file)
		whole += `#include "` + file.Name + "\"\n"
	}
	require.NoError(t, cuda.Write(dir, files))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "all.cu"), []byte(whole), 0o644))
	cmd := exec.Command("nvcc", append(flags, "-std=c++17", "-arch=sm_90", "-Werror=all-warnings", "all.cu")...)
	cmd.Dir = dir
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, string(output))
	return string(output)
}

func TestResourcesFitWhatSimtLaunches(t *testing.T) {
	output := compile(t, []string{"library.Registers", "library.GridSync", "library.Beside", "library.Rooms", "library.Table", "library.Copies"}, "-cubin", "-Xptxas=-v")
	figure := func(entry, unit string) int {
		m := regexp.MustCompile(`(?s)properties for ` + entry + `\n.*?(\d+) ` + unit).FindStringSubmatch(output)
		require.NotNil(t, m, output)
		n, err := strconv.Atoi(m[1])
		require.NoError(t, err)
		return n
	}
	assert.LessOrEqual(t, figure("Registers", "registers"), 64, "a block of 1024 threads")
	assert.LessOrEqual(t, figure("GridSync", "registers"), 32, "2048 resident threads")
	assert.Equal(t, 1024, figure("Beside", "bytes smem"))
	assert.Equal(t, 48<<10, figure("Rooms", "bytes smem"))
	assert.Zero(t, figure("Table", "bytes stack frame"))
	assert.Zero(t, figure("Copies", "bytes stack frame"), "barriers and a pipeline stay in registers")
}

func TestProductsAreFusedOnlyOnRequest(t *testing.T) {
	for flag, want := range map[string]bool{"-fmad=true": false, "-DSIMT_FUSE": true} {
		ptx := filepath.Join(t.TempDir(), "all.ptx")
		compile(t, []string{"matmul.matmul"}, flag, "-ptx", "-o", ptx)
		text, err := os.ReadFile(ptx)
		require.NoError(t, err)
		assert.Equal(t, want, strings.Contains(string(text), "fma."), flag)
		assert.Equal(t, !want, strings.Contains(string(text), "mul.rn.f32"), flag)
	}
}

func TestAlignedTypesMoveWideAndHalvesUseTheirInstructions(t *testing.T) {
	ptx := filepath.Join(t.TempDir(), "all.ptx")
	compile(t, []string{"library.Wide", "library.Halves"}, "-ptx", "-o", ptx)
	text, err := os.ReadFile(ptx)
	require.NoError(t, err)
	wide, halves, _ := strings.Cut(string(text), ".entry Halves")
	assert.Contains(t, halves, "fma.rn.f16x2")
	var got []string
	for _, m := range regexp.MustCompile(`\b(ld|st)\.global\.(?:v(\d)\.)?[a-z](\d+)`).FindAllStringSubmatch(wide, -1) {
		count, _ := strconv.Atoi(m[2])
		bits, _ := strconv.Atoi(m[3])
		got = append(got, m[1]+strconv.Itoa(max(count, 1)*bits))
	}
	assert.ElementsMatch(t, []string{"ld128", "ld128", "ld64", "st128", "st128", "st64"}, got)
}
