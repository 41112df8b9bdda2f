package grid_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/grid"
)

func TestVectorsThatTheProcessorLacksAreRefused(t *testing.T) {
	refusal := func(options ...grid.Option) (err error) {
		defer func() { err, _ = recover().(error) }()
		return grid.NewDevice(options...).Close()
	}
	foreign := grid.NEON
	if runtime.GOARCH == "arm64" {
		foreign = grid.AVX2
	}
	assert.False(t, foreign.Available())
	assert.ErrorIs(t, refusal(grid.WithVectors(foreign)), grid.BadArgument)
	assert.ErrorContains(t, refusal(grid.WithVectors("sse")), "must be avx512, avx2, neon, off")
	for _, v := range []grid.Vectors{grid.AVX512, grid.AVX2, grid.NEON} {
		assert.Equal(t, v.Available(), refusal(grid.WithVectors(v)) == nil, v)
	}

	t.Setenv("SIMT_VECTORS", string(foreign))
	assert.ErrorContains(t, refusal(), `SIMT_VECTORS is "`+string(foreign)+`"`)
	assert.ErrorContains(t, refusal(), "lacks those instructions")
}
