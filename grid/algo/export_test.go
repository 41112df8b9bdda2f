//go:build long

package algo

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
)

// AsOnGPU makes the test's calls take a GPU's shapes. It does by hand what the export does with the methods named OnGPU.
func AsOnGPU(t *testing.T) {
	asOnGPU = func(k grid.Kernel) grid.Kernel {
		switch k := k.(type) {
		case interface{ RunOnGPU(*grid.Thread) }:
			return function(k.RunOnGPU)
		case interface{ Emulate(*grid.Thread) }:
			return function(k.Emulate)
		}
		return k
	}
	t.Cleanup(func() { asOnGPU = nil })
}

type function func(*grid.Thread)

func (f function) Run(t *grid.Thread) { f(t) }

// ApplyAsOnGPU is for a test's own kernels.
func ApplyAsOnGPU[T any](t *grid.Thread, p *Pass[T], op func(a, b T) T) { p.applyOnGPU(t, op) }

func (k *valueBinsKernel[T]) Emulate(t *grid.Thread) {
	k.runOnGPU(t, func(v T) uint64 { return k.bin(t, v) })
}

func (k *selectUniqueKernel[T]) Emulate(t *grid.Thread) {
	keep := func(i int) bool { return startsGroup(t, k.in, i) }
	lo, hi, before := k.scanOnGPU(t, func(i int) int64 { return count(keep(i)) }, coop.Plus[int64])
	k.place(t, lo, hi, int(before), keep)
}

func TestStandardFunctionsAreTheSameOnAGPU(t *testing.T) {
	c := &call{gpu: true}
	for _, f := range []func(a, b int16) int16{
		coop.Plus[int16], coop.Min[int16], coop.Max[int16], coop.BitAnd[int16], coop.BitOr[int16], coop.BitXor[int16],
	} {
		assert.Equal(t, f(-6, 300), newOperator(c, f).applyOnGPU(-6, 300))
		assert.Equal(t, f(300, 45), newOperator(c, f).applyOnGPU(300, 45))
	}
	for _, f := range []func(a, b float32) bool{Less[float32], Greater[float32]} {
		for _, b := range []float32{-1, 2, 3} {
			assert.Equal(t, f(2, b), newOrder(c, f).lessOnGPU(2, b))
		}
	}
	require.NoError(t, c.err)
}
