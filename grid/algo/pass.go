package algo

import "github.com/simt/simt/grid"

// A Pass is one launch of a device reduction or scan, with everything but the
// operator. A GPU cannot call a function value. Embed a Pass in a kernel of your own, and
// "simt gen -gpu" compiles your operator into its loops, as C++ does when it instantiates CUB's templates:
//
//	type merging struct{ algo.Pass[span] }
//
//	//simt:kernel
//	func (k *merging) Run(t *grid.Thread) { k.Apply(t, merge) }
//
//	all, err := algo.DeviceReduceWith[merging](d, spans, span{})
//
// That one kernel also serves [DeviceInclusiveScanWith] and [DeviceExclusiveScanWith], on every device.
type Pass[T any] struct {
	lookBack[T] // on the CPU, a reduction uses only its tiling and initial value
	in, out     grid.Buffer[T]
	mode        mode
}

type mode uint8

const (
	reducing mode = iota // out gets the total of each tile
	inclusive
	exclusive
)

func passTiling[T any](c *call, n int) tiling {
	if c.gpu {
		return tiling{n, gpuThreads * stagedRun[T]()}
	}
	return newTiling(n)
}

// A passKernel is a kernel that embeds a [Pass].
type passKernel[T any] interface {
	grid.Kernel
	pass() *Pass[T]
}

// Operator is a pointer to a kernel K that embeds a [Pass] of T.
type Operator[K, T any] interface {
	*K
	grid.Kernel
	pass() *Pass[T]
}

func (p *Pass[T]) pass() *Pass[T] { return p } //nolint:unused // generic code calls it, through a constraint

// Apply does the thread's part of the pass. A kernel's Run calls it once, and does nothing else.
func (p *Pass[T]) Apply(t *grid.Thread, op func(a, b T) T) { p.apply(t, op) }

// apply has the loops of genv1.Sweep, with accesses that the engine sees.
func (p *Pass[T]) apply(t *grid.Thread, op func(a, b T) T) {
	foldQuarters := func(in grid.Buffer[T], n int) quad[T] {
		a, b, c, d := in.Slice(0, n), in.Offset(n).Slice(0, n), in.Offset(2*n).Slice(0, n), in.Offset(3*n).Slice(0, n)
		w, x, y, z := a.Load(t, 0), b.Load(t, 0), c.Load(t, 0), d.Load(t, 0)
		for i := 1; i < n; i++ {
			w, x, y, z = op(w, a.Load(t, i)), op(x, b.Load(t, i)), op(y, c.Load(t, i)), op(z, d.Load(t, i))
		}
		return quad[T]{w, x, y, z}
	}
	p.run(t, op, foldQuarters, func(v T, in, out grid.Buffer[T], n int) {
		if p.mode == inclusive {
			for i := range n {
				v = op(v, in.Load(t, i))
				out.Store(t, i, v)
			}
			return
		}
		for i := range n {
			x := in.Load(t, i)
			out.Store(t, i, v)
			v = op(v, x)
		}
	})
}

// run does a tile. foldQuarters returns the totals of the four runs of n items that in starts with, and scan stores
// the running totals of n items, which follow v.
func (p *Pass[T]) run(t *grid.Thread, op func(a, b T) T, foldQuarters func(in grid.Buffer[T], n int) quad[T], scan func(v T, in, out grid.Buffer[T], n int)) {
	tile := t.BlockIdx.X
	if p.mode != reducing {
		tile = p.claim(t)
	}
	lo, hi := p.tiling.bounds(tile)
	n := hi - lo
	in := p.in.Offset(lo).Slice(0, n)

	// The steps of four chains need not wait for each other. Each goes from left to right, so that
	// the branches of an operator like Max seldom change direction.
	total, done := in.Load(t, 0), 1
	if n >= 4 {
		q := foldQuarters(in, n/4)
		total, done = op(op(op(q.a, q.b), q.c), q.d), n&^3
	}
	for i := done; i < n; i++ {
		total = op(total, in.Load(t, i))
	}

	if p.mode != reducing {
		before := p.link(t, tile, total, op)
		scan(before, p.in.Offset(lo).Slice(0, n), p.out.Offset(lo).Slice(0, n), n)
		return
	}
	if t.GridDim.X == 1 {
		total = op(p.initial, total)
	}
	p.out.Store(t, tile, total)
}
