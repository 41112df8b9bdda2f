package kernels

import (
	"math/rand/v2"

	"github.com/simt/simt/grid"
)

// A Case is a kernel at any size n: a number of threads that is a multiple of
// 256, or for a square grid its side, a multiple of 16.
type Case struct {
	Name string
	New  func(n int) *Job

	// Full is the n to time natively, Simulated the n to time on a simulator, and Tiny one for a few blocks.
	Full, Simulated, Tiny int
}

// Launch times the launch alone. Its n is a multiple of 32.
var Launch = Case{"empty", emptyJob, 32, 32, 32}

// Core lists the six kernels that every peer has.
var Core = []Case{
	{"saxpy", saxpyJob, 1 << 22, 1 << 16, 1024},
	{"reduce", reduceJob, 1 << 22, 1 << 16, 1024},
	{"matmul", matmulJob, 512, 64, 32},
	{"histogram", histogramJob, 1 << 22, 1 << 16, 1024},
	{"scan", scanJob, 1 << 22, 1 << 16, 1024},
	{"warpreduce", warpReduceJob, 1 << 22, 1 << 16, 1024},
}

// More lists five more.
var More = []Case{
	{"transpose", transposeJob, 2048, 256, 32},
	{"stencil", stencilJob, 2048, 256, 48},
	{"bitonic", bitonicJob, 1 << 20, 1 << 12, 512},
	{"softmax", softmaxJob, 1 << 22, 1 << 14, 512},
	{"nbody", nbodyJob, 8192, 512, 512},
}

// Random returns n whole numbers below limit, the same for the same seed.
func Random[T int32 | uint32 | float32](seed uint64, n, limit int) []T {
	r := rand.New(rand.NewPCG(seed, 0))
	s := make([]T, n)
	for i := range s {
		s[i] = T(r.IntN(limit))
	}
	return s
}

type (
	floats = grid.Buffer[float32]
	ints   = grid.Buffer[int32]
)

func square(n int) grid.Config {
	return grid.Config{Grid: grid.Dim(n/tile, n/tile), Block: grid.Dim(tile, tile)}
}

func emptyJob(n int) *Job {
	return newJob(grid.Cover(n, 32), nil, nil, 1, func(_, _, _ ints) grid.Kernel { return &Empty{} }, func(_, _ []int32) {})
}

func saxpyJob(n int) *Job {
	return newJob(grid.Cover(n, block), Random[float32](1, n, 16), nil, n,
		func(x, _, y floats) grid.Kernel { return &Saxpy{2, x, y} },
		func(x, y []float32) { plainSaxpy(2, x, y) })
}

func reduceJob(n int) *Job {
	return newJob(grid.Cover(n, block), Random[int32](1, n, 256), nil, 1,
		func(in, _, sum ints) grid.Kernel { return &Reduce{in, sum} }, PlainSum)
}

func matmulJob(n int) *Job {
	b := Random[float32](2, n*n, 16)
	return newJob(square(n), Random[float32](1, n*n, 16), b, n*n,
		func(a, b, c floats) grid.Kernel { return &Matmul{n, a, b, c} },
		func(a, c []float32) { plainMatmul(n, a, b, c) })
}

func histogramJob(n int) *Job {
	return newJob(grid.Cover(n, block), Random[uint32](1, n, 256), nil, 256,
		func(in, _, bins grid.Buffer[uint32]) grid.Kernel { return &Histogram{in, bins} }, PlainHistogram)
}

func scanJob(n int) *Job {
	return newJob(grid.Cover(n, block), Random[int32](1, n, 256), nil, n,
		func(in, _, out ints) grid.Kernel { return &Scan{in, out} }, plainScan)
}

func warpReduceJob(n int) *Job {
	return newJob(grid.Cover(n, block), Random[int32](1, n, 256), nil, 1,
		func(in, _, sum ints) grid.Kernel { return &WarpReduce{in, sum} }, PlainSum)
}

func transposeJob(n int) *Job {
	return newJob(square(n), Random[float32](1, n*n, 1<<20), nil, n*n,
		func(in, _, out floats) grid.Kernel { return &Transpose{n, in, out} },
		func(in, out []float32) { plainTranspose(n, in, out) })
}

func stencilJob(n int) *Job {
	return newJob(square(n), Random[float32](1, n*n, 256), nil, n*n,
		func(in, _, out floats) grid.Kernel { return &Stencil{n, in, out} },
		func(in, out []float32) { plainStencil(n, in, out) })
}

func bitonicJob(n int) *Job {
	return newJob(grid.Cover(n, block), Random[int32](1, n, 1<<30), nil, n,
		func(in, _, out ints) grid.Kernel { return &Bitonic{in, out} }, plainSort)
}

func softmaxJob(n int) *Job {
	logits := Random[float32](1, n, 1024)
	for i := range logits {
		logits[i] /= 128
	}
	return newJob(grid.Cover(n, block), logits, nil, n,
		func(in, _, out floats) grid.Kernel { return &Softmax{in, out} }, plainSoftmax).within(1e-5)
}

func nbodyJob(n int) *Job {
	r, bodies := Random[float32](1, 4*n, 1024), make([]Body, n)
	for i := range bodies {
		bodies[i] = Body{r[4*i] / 64, r[4*i+1] / 64, r[4*i+2] / 64, 1 + r[4*i+3]/1024}
	}
	return newJob(grid.Cover(n, block), bodies, nil, n,
		func(bodies, _, acc grid.Buffer[Body]) grid.Kernel { return &NBody{bodies, acc} }, plainNBody).within(1e-4)
}
