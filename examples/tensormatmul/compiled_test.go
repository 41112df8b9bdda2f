//go:build long

package main

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/half"
)

func TestCompiledCodeAgrees(t *testing.T) {
	r := rand.New(rand.NewPCG(5, 6))
	a, b := randomMatrix(r, 80, 112), randomMatrix(r, 112, 48)
	agree.Results(t, func(d *grid.Device) ([]float32, error) { return multiply(d, a, b) })
	agree.Faults(t, grid.Cover(threads, threads), func(d *grid.Device) grid.Kernel {
		factor := agree.Zeros[half.Float16](d, 256)
		return &matmul{factor, factor, agree.Zeros[float32](d, 250), 16, 16, 16}
	})
}

func BenchmarkMultiply(b *testing.B) {
	const n = 256
	d := grid.NewDevice()
	defer d.Close()
	factor := grid.Upload(d, "factor", randomMatrix(rand.New(rand.NewPCG(7, 8)), n, n).data)
	k := &matmul{factor, factor, grid.Alloc[float32](d, "c", n*n), n, n, n}
	for b.Loop() {
		require.NoError(b, d.Launch(grid.Config{Grid: grid.Dim(n/side, n/side), Block: grid.Dim(threads)}, k))
	}
	b.ReportMetric(2*n*n*n*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
}
