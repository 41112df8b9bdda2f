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
	item := func(i int) T { return p.in.Load(t, i) }
	if p.mode == reducing {
		total := scanTile(t, p.tiling, t.BlockIdx.X, newRake[T](t), item, op)
		if t.ThreadIdx.X == 0 {
			if t.GridDim.X == 1 {
				total = op(p.initial, total)
			}
			p.out.Store(t, t.BlockIdx.X, total)
		}
		return
	}
	lo, hi, v := p.scan(t, item, op)
	if p.mode == inclusive {
		for i := lo; i < hi; i++ {
			v = op(v, item(i))
			p.out.Store(t, i, v)
		}
	} else {
		for i := lo; i < hi; i++ {
			next := op(v, item(i))
			p.out.Store(t, i, v)
			v = next
		}
	}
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
