package devmath_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/grid/devmath"
)

// The wanted values are what cuRAND 10.4's device functions gave, compiled for the host.
func TestPhiloxMatchesCuRAND(t *testing.T) {
	four := func(p devmath.Philox) []uint32 { return []uint32{p.Uint32(), p.Uint32(), p.Uint32(), p.Uint32()} }
	assert.Equal(t, []uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}, four(devmath.NewPhilox(0, 0, 0)))
	assert.Equal(t, []uint32{0x9bea44fd, 0xdb6665f7, 0x70c03f8b, 0xd68ba26d}, four(devmath.NewPhilox(0x123456789abcdef, 0x500000007, 0x3ffffffff)))

	p := devmath.NewPhilox(42, 3, 0)
	assert.Equal(t, []float32{0.0403083973, 0.445625931}, []float32{p.Uniform(), p.Uniform()})
	assert.InDeltaSlice(t, []float32{-0.465770841, -0.657004476, 0.7566486}, []float32{p.Normal(), p.Normal(), p.Normal()}, 1e-6)
}
