package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/longtest"
)

// inCUDAProject makes a checkout in a directory of some name, and goes there.
func inCUDAProject(t *testing.T, name string) {
	longtest.Only(t)
	if _, err := exec.LookPath("nvcc"); err != nil {
		t.Skip("needs nvcc")
	}
	root := filepath.Join(t.TempDir(), name)
	for file, text := range map[string]string{
		"include/step size.h": "#define STEP 2\n",
		"src/fill$é.cu": "\ufeff#include <cassert>\r\n#include \"step size.h\"\r\ntypedef int number;\r\n" +
			"static __device__ int twice(int x) { assert(x >= 0); return __popc(x) * 0 + STEP * x; }\r\n" +
			"template <class T, int N = 1> __global__ void fill(T *out) { out[threadIdx.x] = twice(threadIdx.x) + N + max(PAIR); }\r\n",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(root, file)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(root, file), []byte(text), 0o644))
	}
	t.Chdir(root)
}

func TestPTXIsTheSameAnywhereAndKnowsWhenItIsStale(t *testing.T) {
	var texts []string
	for _, name := range []string{"here", "some where/else"} {
		inCUDAProject(t, name)
		code, stdout, stderr := simt("ptx", "src/fill$é.cu", "-Iinclude", "-DPAIR=10,20", "-O3", "-k", "fill<number>", "-o", "out/fill.ptx")
		require.Zero(t, code, stderr)
		assert.Equal(t, "wrote out/fill.ptx, with:\n  fill<int, 1>(int*)\n", stdout)
		text, err := os.ReadFile("out/fill.ptx")
		require.NoError(t, err)
		texts = append(texts, string(text))
	}
	assert.Equal(t, texts[0], texts[1])
	assert.NotContains(t, texts[0], `"/`)

	const launch = "-grid 1 -block 3 -runs 1 -print out out/fill.ptx i32[3]"
	_, stdout, stderr := check(launch)
	assert.Contains(t, stdout, "out: 21 23 25\n", stderr)
	require.NoError(t, os.WriteFile("include/step size.h", []byte("#define STEP 3\n"), 0o644))
	code, _, stderr := check(launch)
	assert.Equal(t, 2, code)
	assert.Contains(t, stderr, "step size.h")
	assert.Contains(t, stderr, "simt ptx -o fill.ptx -I ../include -D PAIR=10,20 -k 'fill<number>' -O '../src/fill$é.cu'")
}

func TestCheckCompilesCUDA(t *testing.T) {
	inCUDAProject(t, "project")
	const launch = "-D PAIR=0,0 -grid 1 -block 3 -runs 1 src/fill$é.cu i32[2] "
	code, stdout, stderr := check(launch + "-I include -k fill<number,5>")
	assert.Equal(t, 1, code, stderr)
	assert.Contains(t, stdout, `out of bounds on "out"[2] in kernel fill<int, 5>`)
	assert.Contains(t, stdout, "fill$é.cu:5")

	for flags, want := range map[string]string{
		"":              "give their directories with -I",
		"-I include":    "add -k 'name<float, 256>'",
		"-D A=$(date)":  "would have a shell read",
		"-I nowhere":    "nowhere",
		"-k fill<int>;": "not the name of a kernel",
	} {
		code, _, stderr := check(launch + flags)
		assert.Equal(t, 2, code, flags)
		assert.Contains(t, stderr, want)
	}
}

func TestWithoutNvccItSaysHowToGetIt(t *testing.T) {
	t.Setenv("PATH", "")
	for _, command := range []string{"ptx", "check"} {
		code, _, stderr := simt(command, "testdata/check/kernels.cu")
		assert.NotZero(t, code)
		assert.Contains(t, stderr, "conda install -c conda-forge cuda-nvcc")
	}
}

func TestPTXNeverOverwritesItsSource(t *testing.T) {
	code, _, stderr := simt("ptx", "-o", "testdata/check/kernels.cu", "testdata/check/kernels.cu")
	assert.Equal(t, 2, code)
	assert.Contains(t, stderr, "must end in .ptx")
}
