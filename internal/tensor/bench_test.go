//go:build long

package tensor

import (
	"fmt"
	"testing"
)

func BenchmarkProduct(b *testing.B) {
	for _, p := range []Product{
		{Shape: Shape{16, 8, 16}, A: F16, B: F16, C: F32, D: F32},
		{Shape: Shape{16, 16, 16}, A: F16, B: F16, C: F32, D: F32, WMMA: true},
		{Shape: Shape{16, 8, 16}, A: F16, B: F16, C: F16, D: F16},
		{Shape: Shape{16, 8, 16}, A: BF16, B: BF16, C: F32, D: F32},
		{Shape: Shape{16, 8, 8}, A: TF32, B: TF32, C: F32, D: F32},
		{Shape: Shape{16, 8, 32}, A: E4M3, B: E4M3, C: F32, D: F32},
		{Shape: Shape{16, 8, 32}, A: S8, B: S8, C: S32, D: S32},
		{Shape: Shape{16, 8, 16}, A: F64, B: F64, C: F64, D: F64},
	} {
		b.Run(fmt.Sprint(p.Shape, ".", p.A, ".", p.D), func(b *testing.B) {
			form, w := p.Form(), new(workspace)
			for i := range w.in {
				w.in[i] = byte(0x3c + i%3) // a modest number in every format
			}
			for b.Loop() {
				form.apply(w, w.out[:], w.in[:])
			}
			b.ReportMetric(float64(2*p.M*p.N*p.K)*float64(b.N)/float64(b.Elapsed()), "GFLOP/s")
		})
	}
}
