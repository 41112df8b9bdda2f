package main

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
	"github.com/simt/simt/grid/devmath"
	"github.com/simt/simt/grid/vec"
)

const (
	blockSize = 64
	epsilon   = 1e-5
)

// rmsNorm gives each block a row. It divides the row by the root of its mean
// square, and multiplies each column by its weight.
type rmsNorm struct {
	in, out grid.Matrix[vec.Float4]
	weights grid.Buffer[vec.Float4]
}

//simt:kernel
func (k *rmsNorm) Run(t *grid.Thread) {
	row, n := t.BlockIdx.X, k.in.Cols()

	var squares float32
	for i := t.ThreadIdx.X; i < n; i += t.BlockDim.X {
		v := k.in.Load(t, row, i)
		squares += v.Dot(v)
	}
	scale := devmath.Rsqrt(algo.BlockSum(t, squares)/float32(4*n) + epsilon)

	for i := t.ThreadIdx.X; i < n; i += t.BlockDim.X {
		k.out.Store(t, row, i, k.in.Load(t, row, i).Scale(scale).Mul(k.weights.Load(t, i)))
	}
}
