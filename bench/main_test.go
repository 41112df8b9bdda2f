package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/bench/kernels"
	"github.com/simt/simt/grid"
)

func TestPrintsEveryTable(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run([]string{"-tiny", "-alone", "-time=0", "-run=saxpy|sum|block|lock"}, &out))
	assert.Equal(t, len(sections), strings.Count(out.String(), "| --- ")+strings.Count(out.String(), "This table is skipped: "))
	assert.Regexp(t, `\| saxpy +\| +[0-9.]+ \|`, out.String())
}

func TestMissingPeerIsSkipped(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	var out strings.Builder
	require.NoError(t, run([]string{"-time=0", "launch"}, &out))
	assert.Regexp(t, `PoCL is skipped .* To install it: apt-get`, out.String())
}

func TestUnknownTable(t *testing.T) {
	assert.ErrorContains(t, run([]string{"fastest"}, new(strings.Builder)), `no table "fastest"`)
}

func TestTunedProductsAreRight(t *testing.T) {
	const n = 64
	a, b, want := kernels.Random[float32](1, n*n, 16), kernels.Random[float32](2, n*n, 16), make([]float32, n*n)
	kernels.PlainMatmul(n, a, b, want)
	for _, k := range microkernels {
		t.Run(string(k.needs), func(t *testing.T) {
			if !k.needs.Available() {
				t.Skip("this processor lacks these instructions")
			}
			got := make([]float32, n*n)
			k.multiply(n, a, b, got)
			assert.Equal(t, want, got)
		})
	}
}

func TestAPeerKeepsEachSettingThatSavesTime(t *testing.T) {
	with := func(name string) setting { return setting{environment: []string{name}} }
	settings := []setting{with("fast"), with("slow"), with("wrong"), {block: grid.Dim(8), only: "other"}, with("faster")}
	best := bestSetting("saxpy", settings, func(s setting) (float64, error) {
		if strings.Contains(s.String(), "wrong") {
			return 0, errors.New("a wrong result")
		}
		return float64(10 - len(s.environment) - s.block.X + 5*strings.Count(s.String(), "slow")), nil
	})
	assert.Equal(t, "fast, faster", best.String())

	wide := setting{block: grid.Dim(64, 2)}
	tiles := grid.Config{Grid: grid.Dim(8, 3), Block: grid.Dim(16, 16)}
	assert.Equal(t, grid.Config{Grid: grid.Dim(2, 24), Block: wide.block}, wide.shape(tiles))
	tiles.Grid.X = 7
	assert.Equal(t, tiles, wide.shape(tiles), "they do not fit")
}
