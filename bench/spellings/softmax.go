package spellings

import (
	"math"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/devmath"
	"github.com/simt/simt/sharedmem"
)

var softmaxes = []spelling{
	spell("helpers, devmath", cover, func(o operands[float32]) grid.Kernel { return &softmaxHelpers{o} }),
	spell("block stride", sharing(4*block, cover), func(o operands[float32]) grid.Kernel { return &softmaxRows{o, block} }),
	spell("Matrix, if", cover, func(o operands[float32]) grid.Kernel { return &softmaxMatrix{o} }),
	spell("math.Max", cover, func(o operands[float32]) grid.Kernel { return &softmaxMath{o} }),
	spell("int32", cover, func(o operands[float32]) grid.Kernel { return &softmaxPorted{o.in, o.out, block} }),
}

func exp(x float32) float32 { return float32(math.Exp(float64(x))) }

// allReduce gives every thread the combination of all their values.
func allReduce(t *grid.Thread, s floats, v float32, op func(a, b float32) float32) float32 {
	s.Store(t, t.Rank(), v)
	v = treeReduce(t, coop.ThisBlock(t), s, op)
	t.SyncThreads()
	return v
}

type softmaxHelpers struct{ operands[float32] }

//simt:kernel
func (k *softmaxHelpers) Run(t *grid.Thread) {
	s := sharedmem.Array[float32](t, "s", block)
	x := k.in.Load(t, t.GlobalX())
	e := devmath.Exp(x - allReduce(t, s, x, devmath.Max))
	k.out.Store(t, t.GlobalX(), e/allReduce(t, s, e, coop.Plus))
}

type softmaxRows struct {
	operands[float32]
	cols int
}

//simt:kernel
func (k *softmaxRows) Run(t *grid.Thread) {
	s, id := sharedmem.Dynamic[float32](t), t.ThreadIdx.X
	in, out := k.in.Offset(t.BlockIdx.X*k.cols), k.out.Offset(t.BlockIdx.X*k.cols)
	top := float32(math.Inf(-1))
	for c := id; c < k.cols; c += t.BlockDim.X {
		top = max(top, in.Load(t, c))
	}
	top = allReduce(t, s, top, func(a, b float32) float32 { return max(a, b) })
	var sum float32
	for c := id; c < k.cols; c += t.BlockDim.X {
		e := exp(in.Load(t, c) - top)
		out.Store(t, c, e)
		sum += e
	}
	sum = allReduce(t, s, sum, coop.Plus)
	for c := id; c < k.cols; c += t.BlockDim.X {
		out.Store(t, c, out.Load(t, c)/sum)
	}
}

type softmaxMatrix struct{ operands[float32] }

//simt:kernel
func (k *softmaxMatrix) Run(t *grid.Thread) {
	tops, sums := sharedmem.Array[float32](t, "tops", block), sharedmem.Array[float32](t, "sums", block)
	in, out := k.in.Matrix(t.BlockDim.X), k.out.Matrix(t.BlockDim.X)
	row, col := t.BlockIdx.X, t.ThreadIdx.X
	if row >= in.Rows() {
		return
	}
	tops.Store(t, col, in.Load(t, row, col))
	t.SyncThreads()
	for d := in.Cols() / 2; d > 0; d /= 2 {
		if col < d && tops.Load(t, col+d) > tops.Load(t, col) {
			tops.Store(t, col, tops.Load(t, col+d))
		}
		t.SyncThreads()
	}
	e := exp(in.Load(t, row, col) - tops.Load(t, 0))
	sums.Store(t, col, e)
	t.SyncThreads()
	for d := in.Cols() / 2; d > 0; d /= 2 {
		if col < d {
			sums.Store(t, col, sums.Load(t, col)+sums.Load(t, col+d))
		}
		t.SyncThreads()
	}
	out.Store(t, row, col, e*(1/sums.Load(t, 0)))
}

type softmaxMath struct{ operands[float32] }

//simt:kernel
func (k *softmaxMath) Run(t *grid.Thread) {
	s, i := sharedmem.Array[float32](t, "s", block), t.GlobalX()
	x := loadOr(t, k.in, i, k.n, -math.MaxFloat32)
	e := exp(x - allReduce(t, s, x, func(a, b float32) float32 { return float32(math.Max(float64(a), float64(b))) }))
	if sum := allReduce(t, s, e, coop.Plus); i < k.n {
		k.out.Store(t, i, e/sum)
	}
}

type softmaxPorted struct {
	in, out floats
	cols    int32
}

//simt:kernel
func (k softmaxPorted) Run(t *grid.Thread) {
	s := sharedmem.Array[float32](t, "s", block)
	id := int32(t.ThreadIdx.X)
	i := int32(t.BlockIdx.X)*k.cols + id
	x := k.in.Load(t, int(i))
	s.Store(t, int(id), x)
	t.SyncThreads()
	for d := k.cols / 2; d > 0; d >>= 1 {
		if id < d {
			s.Store(t, int(id), devmath.Max(s.Load(t, int(id)), s.Load(t, int(id+d))))
		}
		t.SyncThreads()
	}
	e := devmath.Exp(x - s.Load(t, 0))
	t.SyncThreads()
	s.Store(t, int(id), e)
	t.SyncThreads()
	for d := k.cols / 2; d > 0; d >>= 1 {
		if id < d {
			s.Store(t, int(id), s.Load(t, int(id))+s.Load(t, int(id+d)))
		}
		t.SyncThreads()
	}
	k.out.Store(t, int(i), e/s.Load(t, 0))
}
