package main

import (
	"encoding/binary"
	"errors"
	"slices"

	"github.com/simt/simt/bench/kernels"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/hostmem"
)

// limit returns the nanoseconds that the machine itself needs for a job of size n: for the matrix
// product those of a tuned loop, and otherwise those of a copy that touches as many bytes.
func (s *benchmark) limit(name string, n int, job *kernels.Job) float64 {
	if name == "matmul" {
		return s.tunedProduct(n, job)
	}
	return s.parallelCopy((binary.Size(job.A) + job.OutBytes) / 2)
}

// parallelCopy times a copy between buffers that are allocated as a device's are.
func (s *benchmark) parallelCopy(size int) float64 {
	from, errFrom := hostmem.Bytes(size, core.CacheLine)
	to, errTo := hostmem.Bytes(size, core.CacheLine)
	if !s.ok("copy", errors.Join(errFrom, errTo)) {
		return missing
	}
	core.Repeat(from, []byte{1}) // pages that were never written would all be one page of zeros

	// Go's copy goes round the cache if it is long. That may be better or worse.
	inPieces := func(piece int) float64 {
		ns, _ := s.best(func() {
			kernels.Parallel(size, func(lo, hi int) {
				for ; lo < hi; lo += piece {
					copy(to[lo:hi], from[lo:min(lo+piece, hi)])
				}
			})
		})
		return ns
	}
	return min(inPieces(size), inPieces(256<<10))
}

// A microkernel sets a tile of a product from some rows of one matrix and a packed panel of the other's columns.
type microkernel struct {
	needs         grid.Vectors
	rows, columns int
	run           func(c, a, panel *float32, n int)
}

// multiply sets c to a times b, as a library would: with a tile in registers, and fused multiply-adds.
func (k microkernel) multiply(n int, a, b, c []float32) {
	kernels.Parallel(n/k.columns, func(lo, hi int) {
		panel := make([]float32, n*k.columns)
		for column := lo * k.columns; column < hi*k.columns; column += k.columns {
			for row := range n {
				copy(panel[row*k.columns:], b[row*n+column:][:k.columns])
			}
			for row := 0; row < n; row += k.rows {
				k.run(&c[row*n+column], &a[row*n], &panel[0], n)
			}
		}
	})
}

func (s *benchmark) tunedProduct(n int, job *kernels.Job) float64 {
	best := slices.IndexFunc(microkernels, func(k microkernel) bool { return k.needs.Available() && n%k.columns == 0 })
	if best < 0 {
		return missing
	}
	a, b, c := job.A.([]float32), job.B.([]float32), make([]float32, n*n)
	ns, _ := s.best(func() { microkernels[best].multiply(n, a, b, c) })
	if !s.ok("the tuned product", job.Check(kernels.Bytes(c))) {
		return missing
	}
	return ns
}
