//go:build long

package main

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/bench/kernels"
	"github.com/simt/simt/bench/spellings"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/translate/compiler"
	"github.com/simt/simt/internal/translate/front"
)

// Without generated code, all the ways are one.
func TestEverySpellingIsRight(t *testing.T) {
	ways := []grid.Option{grid.WithoutCompiled(), grid.WithoutVectors()}
	for _, v := range []grid.Vectors{grid.AVX512, grid.AVX2, grid.NEON} {
		if v.Available() {
			ways = append(ways, grid.WithVectors(v))
		}
	}
	for _, c := range slices.Concat(kernels.Core, kernels.More) {
		for _, s := range spellings.Of(c, c.Tiny) {
			for i, way := range ways {
				d := grid.NewDevice(way)
				k, output := s.Upload(d)
				require.NoError(t, d.Launch(s.Config, k), "%s, in way %d", s.Name, i)
				assert.NoError(t, s.Check(output()), "%s, in way %d", s.Name, i)
				require.NoError(t, d.Close())
			}
		}
	}
}

func TestEverySpellingGetsLoopsOfVectorCode(t *testing.T) {
	result, err := compiler.Generate(front.Config{Dir: "spellings"}, ".")
	require.NoError(t, err)
	require.NotEmpty(t, result.Reports)
	for _, r := range result.Reports {
		assert.Nil(t, r.Refusal, r.Name)
		assert.Nil(t, r.Slow, r.Name)
		assert.True(t, r.HasVectors, r.Name)
		for _, note := range r.Notes {
			assert.NotRegexp(t, `: threads keep resumable state`, note.Error())
		}
	}
}
