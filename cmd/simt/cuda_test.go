package main

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/grid/gpu"
	"github.com/simt/simt/internal/longtest"
)

func TestCUDAWritesWhatItCan(t *testing.T) {
	longtest.Only(t)
	dir := t.TempDir()
	code, stdout, stderr := simt("cuda", "-o", dir, "-tests=false", "../../examples/matmul", "../../internal/translate/cuda/testdata/refused")
	assert.Equal(t, 1, code)
	assert.Regexp(t, `refused\.go:\d+: cannot export refused\.maps: a GPU has no maps`, stderr)
	assert.Contains(t, stdout, filepath.Join(dir, "matmul_"))
	assert.NotContains(t, stdout, "refused")
	assert.FileExists(t, filepath.Join(dir, "simt.cuh"))
}

func TestCUDAAndConformRefuseWrongCommandLines(t *testing.T) {
	for want, args := range map[string][]string{
		"it needs -o DIR":          {"cuda", "."},
		`there is no step "ship"`:  {"conform", "-steps", "ship"},
		"-steps needs -o DIR":      {"conform", "-steps", "record"},
		"only the record step":     {"conform", "-o", t.TempDir(), "-steps", "run", "."},
		"must be at least 1":       {"conform", "-repeat", "0"},
		"-tolerance must be from ": {"conform", "-tolerance", "NaN"},
	} {
		code, _, stderr := simt(args...)
		assert.Equal(t, 2, code, args)
		assert.Contains(t, stderr, want)
	}
}

func TestConformWithNoCardSaysSoBeforeItRecords(t *testing.T) {
	if _, err := gpu.Cards(); err == nil {
		t.Skip("there is a card")
	}
	code, stdout, stderr := simt("conform", "./absent")
	assert.Equal(t, []any{exitFailure, ""}, []any{code, stdout})
	assert.Regexp(t, `^simt conform: no GPU is available.*\n.*-arch sm_90`, stderr)
}
