package genv1

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/internal/core"
)

func TestBetween(t *testing.T) {
	cases := map[int64]bool{-6: false, -5: true, 7: true, 8: false, math.MinInt64: false, math.MaxInt64: false}
	for x, want := range cases {
		assert.Equal(t, want, Between(x, -5, 7), x)
	}
	assert.False(t, Between(uint32(math.MaxUint32), -5, 7))
}

func TestAligned(t *testing.T) {
	for x, want := range map[int]bool{0: true, 16: true, 48: true, 8: false, 17: false, -16: false} {
		assert.Equal(t, want, Aligned(x, 16), x)
	}
}

func TestApart(t *testing.T) {
	all := make([]int32, 8)
	assert.True(t, Apart(all[:4], all[4:]))
	assert.True(t, Apart(all[4:], all[:4]))
	assert.False(t, Apart(all[:5], all[4:]))
	assert.False(t, Apart(all[4:], all[:5]))
	assert.False(t, Apart(all, all[2:3]))
}

// Otherwise the loops that call math.Exp would silently stay scalar.
func TestExpIsTheOneThatVectorCodeRepeats(t *testing.T) {
	if !core.AVX2.Available() && !core.NEON.Available() {
		t.Skip("this processor runs no vector code")
	}
	assert.True(t, KnownExp)
}
