package main

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/devmath"
	"github.com/simt/simt/grid/vec"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/sharedmem"
)

const blockSize = 64

// blockReduce gives every thread the combination of the block's values.
func blockReduce(t *grid.Thread, v float32, op func(a, b float32) float32) float32 {
	perWarp := sharedmem.Array[float32](t, "perWarp", blockSize/warp.Size)
	for d := warp.Size / 2; d > 0; d /= 2 {
		v = op(v, warp.ShuffleXor(t, warp.Full, v, d))
	}
	if t.Lane() == 0 {
		perWarp.Store(t, t.ThreadIdx.X/warp.Size, v)
	}
	t.SyncThreads()
	v = perWarp.Load(t, 0)
	for w := 1; w < perWarp.Len(); w++ {
		v = op(v, perWarp.Load(t, w))
	}
	t.SyncThreads() // the next call stores in perWarp again
	return v
}

// softmax gives each block a row, which it moves four floats at a time. So cols must be a multiple of 4.
type softmax struct {
	in, out grid.Buffer[float32]
	cols    int
}

//simt:kernel
func (k *softmax) Run(t *grid.Thread) {
	start := t.BlockIdx.X * k.cols
	in := grid.View[vec.Float4](k.in.Slice(start, start+k.cols))
	out := grid.View[vec.Float4](k.out.Slice(start, start+k.cols))

	// Taking the row's greatest value from each keeps Exp from overflowing.
	top := -devmath.Inf()
	for i := t.ThreadIdx.X; i < in.Len(); i += blockSize {
		v := in.Load(t, i)
		top = devmath.Max(top, devmath.Max(devmath.Max(v.X, v.Y), devmath.Max(v.Z, v.W)))
	}
	top = blockReduce(t, top, devmath.Max)

	var sum float32
	for i := t.ThreadIdx.X; i < in.Len(); i += blockSize {
		v := in.Load(t, i)
		e := vec.Make4(devmath.Exp(v.X-top), devmath.Exp(v.Y-top), devmath.Exp(v.Z-top), devmath.Exp(v.W-top))
		out.Store(t, i, e)
		sum += e.X + e.Y + e.Z + e.W
	}
	scale := 1 / blockReduce(t, sum, func(a, b float32) float32 { return a + b })

	for i := t.ThreadIdx.X; i < out.Len(); i += blockSize {
		out.Store(t, i, out.Load(t, i).Scale(scale))
	}
}
