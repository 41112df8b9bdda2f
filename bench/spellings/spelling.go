package spellings

import (
	"github.com/simt/simt/bench/kernels"
	"github.com/simt/simt/grid"
)

// A Spelled is a kernel's job in one spelling.
type Spelled struct {
	Name string
	*kernels.Job
}

// Of returns the jobs of one of the kernels of package kernels, at about size n. The first is its own.
func Of(c kernels.Case, n int) []Spelled {
	bySize := map[int]*kernels.Job{n: c.New(n)}
	all := []Spelled{{c.Name, bySize[n]}}
	for _, s := range spellings[c.Name] {
		size := n - s.less
		if bySize[size] == nil {
			bySize[size] = c.New(size)
		}
		all = append(all, Spelled{c.Name + ": " + s.name, s.respell(*bySize[size], size)})
	}
	return all
}

// A spelling is another way to write a kernel.
type spelling struct {
	name    string
	respell func(job kernels.Job, n int) *kernels.Job
	less    int // how much smaller its size is
}

var spellings = map[string][]spelling{
	"saxpy": saxpys, "reduce": reduces, "matmul": matmuls, "histogram": histograms, "scan": scans, "warpreduce": warpReduces,
	"transpose": transposes, "stencil": stencils, "bitonic": bitonics, "softmax": softmaxes, "nbody": nBodies,
}

const (
	block = 256 // threads in a block
	tile  = 16  // and the side of a square one
)

type (
	floats = grid.Buffer[float32]
	ints   = grid.Buffer[int32]
	uints  = grid.Buffer[uint32]
)

// operands are what a kernel is made from: the size, up to two inputs, and the output.
type operands[T any] struct {
	n          int
	in, b, out grid.Buffer[T]
}

func spell[T any](name string, launch func(n int) grid.Config, kernel func(operands[T]) grid.Kernel) spelling {
	return spelling{name: name, respell: func(job kernels.Job, n int) *kernels.Job {
		job.Config = launch(n)
		job.Upload = func(d *grid.Device) (grid.Kernel, func() []byte) {
			var element [1]T
			out := grid.Upload(d, "out", make([]T, job.OutBytes/len(kernels.Bytes(element))))
			k := kernel(operands[T]{n, grid.Upload(d, "a", job.A.([]T)), grid.Upload(d, "b", job.B.([]T)), out})
			return k, func() []byte { return kernels.Bytes(out.Download()) }
		}
		return &job
	}}
}

// short returns the spelling at a size that is a little smaller, and no multiple of the block.
func (s spelling) short(by int) spelling {
	s.less = by
	return s
}

func cover(n int) grid.Config { return grid.Cover(n, block) }

// striding gives each thread sixteen elements.
func striding(n int) grid.Config { return grid.Cover((n+15)/16, block) }

// tiles covers a square with blocks of some shape.
func tiles(width, height int) func(int) grid.Config {
	return func(n int) grid.Config {
		return grid.Config{Grid: grid.Dim((n+width-1)/width, (n+height-1)/height), Block: grid.Dim(width, height)}
	}
}

var square = tiles(tile, tile)

// sharing adds dynamic shared memory to a launch.
func sharing(bytes int, launch func(int) grid.Config) func(int) grid.Config {
	return func(n int) grid.Config {
		c := launch(n)
		c.SharedBytes = bytes
		return c
	}
}

// loadOr is "i < n ? in[i] : other".
func loadOr[T any](t *grid.Thread, in grid.Buffer[T], i, n int, other T) T {
	if i >= n {
		return other
	}
	return in.Load(t, i)
}

// gridStride yields the indices below n that are the thread's.
func gridStride(t *grid.Thread, n int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := t.GlobalX(); i < n; i += t.GridDim.X * t.BlockDim.X {
			if !yield(i) {
				return
			}
		}
	}
}
