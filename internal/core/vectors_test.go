package core

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAChoiceOfVectorsAllowsItsOwnAndTheNarrower(t *testing.T) {
	actual := maps.Clone(available)
	t.Cleanup(func() { available = actual })
	allowed := func(choice Vectors) (all []Vectors) {
		for _, target := range []Vectors{AVX512, AVX2, NEON} {
			if choice.Allows(target) {
				all = append(all, target)
			}
		}
		return all
	}
	available[AVX512], available[AVX2], available[NEON] = true, true, false
	assert.Equal(t, []Vectors{AVX512, AVX2}, allowed(BestVectors))
	assert.Equal(t, []Vectors{AVX512, AVX2}, allowed(AVX512))
	assert.Equal(t, []Vectors{AVX2}, allowed(AVX2))
	assert.Empty(t, allowed(NoVectors))

	available[AVX512] = false
	assert.Equal(t, []Vectors{AVX2}, allowed(BestVectors))
}
