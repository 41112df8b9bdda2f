package grid_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/longtest"
)

const launchesTwice = `package main

import "github.com/simt/simt/grid"

type idle struct{}

func (idle) Run(*grid.Thread) {}

func main() {
	d := grid.NewDevice()
	d.NewStream().Launch(grid.Cover(1, 1), idle{})
	d.Launch(grid.Cover(1, 1), idle{})
}
`

func TestABuildThatLeavesOutGeneratedCodeSaysSo(t *testing.T) {
	longtest.Only(t)
	dir := t.TempDir()
	source, program := filepath.Join(dir, "main.go"), filepath.Join(dir, "main.exe")
	require.NoError(t, os.WriteFile(source, []byte(launchesTwice), 0o600))
	output := func(name string, args ...string) string {
		out, err := exec.CommandContext(t.Context(), name, args...).CombinedOutput()
		require.NoError(t, err, "%s", out)
		return string(out)
	}
	t.Setenv("GOARCH", "") // the tests may be running under an emulator
	t.Setenv("SIMT_COMPILED", "")
	output("go", "build", "-trimpath=false", "-o", program, source)
	assert.Empty(t, output(program))

	require.NoError(t, os.WriteFile(filepath.Join(dir, "simt_gen.go"), []byte("package main\n"), 0o600))
	assert.Equal(t, 1, strings.Count(output(program), `"go run ."`))
	t.Setenv("SIMT_COMPILED", "off")
	assert.Empty(t, output(program))
}
