package algo

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
)

// A Pass is one launch of a device reduction or scan, with everything but the
// operator. Embed it in a kernel of your own, and "simt gen" compiles your
// operator into its loops, as C++ does when it instantiates CUB's templates:
//
//	type merging struct{ algo.Pass[span] }
//
//	//simt:kernel
//	func (k *merging) Run(t *grid.Thread) { k.Apply(t, merge) }
//
//	all, err := algo.DeviceReduceWith[merging](d, spans, span{})
//
// That one kernel also serves [DeviceInclusiveScanWith] and [DeviceExclusiveScanWith].
type Pass[T any] struct {
	lookBack[T] // a reduction uses only its tiling and initial value
	in, out     grid.Buffer[T]
	mode        mode
}

type mode uint8

const (
	reducing mode = iota // out gets the total of each tile
	inclusive
	exclusive
)

// Operator is a pointer to a kernel K that embeds a [Pass] of T.
type Operator[K, T any] interface {
	*K
	grid.Kernel
	pass() *Pass[T]
}

func (p *Pass[T]) pass() *Pass[T] { return p }

// Apply does the thread's part of the pass. A kernel's Run calls it once, and does nothing else.
func (p *Pass[T]) Apply(t *grid.Thread, op func(a, b T) T) {
	tile := t.BlockIdx.X
	if p.mode != reducing {
		tile = p.claim(t)
	}
	lo, hi := p.tiling.bounds(tile)
	in := p.in.Slice(lo, hi)
	total := foldWide(t, in, op)
	if p.mode == reducing {
		if t.GridDim.X == 1 {
			total = op(p.initial, total)
		}
		p.out.Store(t, tile, total)
		return
	}
	v, out := p.link(t, tile, total, op), p.out.Slice(lo, hi)
	if p.mode == inclusive {
		for i := range in.Len() {
			v = op(v, in.Load(t, i))
			out.Store(t, i, v)
		}
	} else {
		for i := range in.Len() {
			next := op(v, in.Load(t, i))
			out.Store(t, i, v)
			v = next
		}
	}
}

// A quad is four consecutive items.
type quad[T any] struct{ a, b, c, d T }

// foldWide combines the elements of in, which is not empty. Loading four at a time
// saves checks, and shortens the chain of operations that wait for each other.
func foldWide[T any](t *grid.Thread, in grid.Buffer[T], op func(a, b T) T) T {
	v, quads := in.Load(t, 0), grid.View[quad[T]](in.Slice(1, in.Len()))
	for i := range quads.Len() {
		q := quads.Load(t, i)
		v = op(v, op(op(q.a, q.b), op(q.c, q.d)))
	}
	for i := 1 + 4*quads.Len(); i < in.Len(); i++ {
		v = op(v, in.Load(t, i))
	}
	return v
}

// The package's own operators.
type (
	funcKernel[T any] struct {
		Pass[T]
		op func(a, b T) T
	}
	sumKernel[T coop.Number] struct{ Pass[T] }
	minKernel[T coop.Number] struct{ Pass[T] }
	maxKernel[T coop.Number] struct{ Pass[T] }
)

func newFuncKernel[T any](c *call, op func(a, b T) T) *funcKernel[T] {
	c.require(op != nil, "the operator is nil")
	return &funcKernel[T]{op: op}
}

//simt:kernel
func (k *funcKernel[T]) Run(t *grid.Thread) { k.Apply(t, k.op) }

//simt:kernel
func (k *sumKernel[T]) Run(t *grid.Thread) { k.Apply(t, coop.Plus[T]) }

//simt:kernel
func (k *minKernel[T]) Run(t *grid.Thread) { k.Apply(t, coop.Min[T]) }

//simt:kernel
func (k *maxKernel[T]) Run(t *grid.Thread) { k.Apply(t, coop.Max[T]) }
