package main

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/translate/port/clang"
)

const portable = `#include "scale.h"
// Scales */ "every" ` + "`value`" + `.
//go:build ignore
__global__ void scale(const int *in, int *out, int n)
{
    int i = threadIdx.x; /* café
import "os" */
    if (i < n) out[i] = in[i] * FACTOR + OFFSET;
}
template <class T, int N> __global__ void fill(T *out) { *out = N; }
__global__ void heap(int *out) { *out = *new int; }
`

func inPortProject(t *testing.T) {
	longtest.Only(t)
	path, err := clang.Find(t.Context())
	if err != nil {
		t.Skip(err)
	}
	t.Chdir(t.TempDir())
	t.Setenv("CLANG", path)
	t.Setenv("PATH", "") // there is no nvcc
	writeFiles(t, map[string]string{"scale_test.cu": portable, "include/scale.h": "#define FACTOR 3\n"})
}

func TestPortWritesWhatItCanAndNeverOverwritesAnEdit(t *testing.T) {
	inPortProject(t)
	const port, test = "my-kernels/port_scale_test_cu.go", "my-kernels/port_scale_test_cu_test.go"
	line := strings.Fields("port scale_test.cu -Iinclude -DOFFSET=7 -o my-kernels")
	code, stdout, stderr := simt(line...)
	assert.Equal(t, 1, code)
	assert.Contains(t, stdout, "  Scale, from scale\n")
	assert.Contains(t, stderr, "scale_test.cu:11:42: heap is not ported: new is not supported in a kernel\n\tInstead: ")
	assert.Contains(t, stderr, "scale_test.cu:10:1: fill is not ported: it is a template with no instance\n\tInstead: add -k 'fill<float, 32>'")
	first := readFiles(t)[port]
	for _, want := range []string{"package mykernels\n", "FACTOR", "OFFSET", "Scales */ \"every\"", "café"} {
		assert.Contains(t, first, want)
	}
	assert.NotContains(t, first, "\n//go:build")

	// As Windows saves it, it gives the same.
	writeFiles(t, map[string]string{"scale_test.cu": "\ufeff" + strings.ReplaceAll(portable, "\n", "\r\n"), port: strings.ReplaceAll(first, "\n", "\r\n")})
	_, _, again := simt(line...)
	assert.Equal(t, stderr, again)
	assert.Equal(t, first, readFiles(t)[port])

	source, _, _ := strings.Cut(portable, "__global__ void heap")
	writeFiles(t, map[string]string{"scale_test.cu": source})
	line = append(line, "-k", "fill<short, 2>", "-test")
	code, _, stderr = simt(line...)
	require.Zero(t, code, stderr)
	assert.Contains(t, stderr, "the test will skip until")
	assert.Contains(t, readFiles(t)[test], `"fill<short, 2>"`)

	edited := map[string]string{port: readFiles(t)[port] + "// mine\n", test: "package mykernels\n"}
	writeFiles(t, edited)
	code, _, stderr = simt(line...)
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "_cu.go is left as it is: it has been edited")
	assert.Contains(t, stderr, "_test.go is left as it is: it was not written by simt port")
	assert.Subset(t, readFiles(t), edited)
}

func TestPortRefusesClearly(t *testing.T) {
	inPortProject(t)
	writeFiles(t, map[string]string{"host.cu": "int main() {}\n", "taken/other.go": "package taken\ntype Scale int\n"})
	for line, want := range map[string]struct {
		code    int
		message string
	}{
		"":                                 {2, "one .cu file"},
		"-pkg func host.cu":                {2, "not a name"},
		"none.cu":                          {1, "none.cu"},
		"host.cu":                          {1, "has no __global__ function"},
		"-k scael scale_test.cu":           {1, "-k 'scael' is no __global__ function"},
		"scale_test.cu -DOFFSET":           {1, "scale_test.cu:8:33: scale is not ported: clang: use of undeclared identifier 'FACTOR'"},
		"-o taken -pkg mine scale_test.cu": {1, "is in package taken"},
		"-o taken -DOFFSET -I include scale_test.cu": {1, "would declare Scale"},
	} {
		code, _, stderr := simt(strings.Fields("port " + line)...)
		assert.Equal(t, want.code, code, line)
		assert.Contains(t, stderr, want.message)
	}
	_, err := os.Stat("port_scale_test_cu.go")
	assert.True(t, errors.Is(err, os.ErrNotExist))

	t.Setenv("CLANG", "")
	code, _, stderr := simt("port", "host.cu")
	assert.Equal(t, 1, code)
	assert.Contains(t, stderr, "apt install clang-19")
}
