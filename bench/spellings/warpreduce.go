package spellings

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/warp"
)

var warpReduces = []spelling{
	spell("helper, remainder", cover, func(o operands[int32]) grid.Kernel { return &warpHelper{o} }).short(37),
	spell("butterfly, range", cover, func(o operands[int32]) grid.Kernel { return &warpButterfly{o} }),
	spell("grid stride", cover, func(o operands[int32]) grid.Kernel { return &warpStride{o} }),
	spell("tile", cover, func(o operands[int32]) grid.Kernel { return &warpTile{o} }),
	spell("coop.Reduce", cover, func(o operands[int32]) grid.Kernel { return &warpCoop{o} }),
	spell("ReduceAdd", cover, func(o operands[int32]) grid.Kernel { return &warpBuiltIn{o} }),
	spell("int32", cover, func(o operands[int32]) grid.Kernel { return &warpPorted{o.in, o.out, int32(o.n)} }),
}

func warpSum(t *grid.Thread, v int32) int32 {
	for offset := warp.Size / 2; offset > 0; offset /= 2 {
		v += warp.ShuffleDown(t, warp.Full, v, offset)
	}
	return v
}

type warpHelper struct{ operands[int32] }

//simt:kernel
func (k *warpHelper) Run(t *grid.Thread) {
	sum := warpSum(t, loadOr(t, k.in, t.GlobalX(), k.n, 0))
	if t.ThreadIdx.X%warp.Size != 0 {
		return
	}
	atomics.Add(t, k.out, 0, sum)
}

type warpButterfly struct{ operands[int32] }

//simt:kernel
func (k *warpButterfly) Run(t *grid.Thread) {
	i := t.GlobalX()
	v := loadOr(t, k.in, i, k.n, 0)
	for step := range 5 {
		v += warp.ShuffleXor(t, 0xffffffff, v, 16>>step)
	}
	if i&31 == 0 {
		atomics.Add(t, k.out, 0, v)
	}
}

type warpStride struct{ operands[int32] }

//simt:kernel
func (k *warpStride) Run(t *grid.Thread) {
	var sum int32
	for i := t.GlobalX(); i < k.n; i += t.GridDim.X * t.BlockDim.X {
		sum += k.in.Load(t, i)
	}
	if sum = warpSum(t, sum); t.Lane() == 0 {
		atomics.Add(t, k.out, 0, sum)
	}
}

type warpTile struct{ operands[int32] }

//simt:kernel
func (k *warpTile) Run(t *grid.Thread) {
	g := coop.TiledPartition(coop.ThisBlock(t), warp.Size)
	v := loadOr(t, k.in, t.GlobalX(), k.n, 0)
	for d := g.Size() / 2; d > 0; d /= 2 {
		v += coop.ShuffleDown(g, v, d)
	}
	if g.Rank() == 0 {
		atomics.Add(t, k.out, 0, v)
	}
}

type warpCoop struct{ operands[int32] }

//simt:kernel
func (k *warpCoop) Run(t *grid.Thread) {
	g := coop.TiledPartition(coop.ThisBlock(t), warp.Size)
	if sum := coop.Reduce(g, loadOr(t, k.in, t.GlobalX(), k.n, 0), coop.Plus); g.Rank() == 0 {
		atomics.Add(t, k.out, 0, sum)
	}
}

type warpBuiltIn struct{ operands[int32] }

//simt:kernel
func (k *warpBuiltIn) Run(t *grid.Thread) {
	if sum := warp.ReduceAdd(t, warp.Full, loadOr(t, k.in, t.GlobalX(), k.n, 0)); t.Lane() == 0 {
		atomics.Add(t, k.out, 0, sum)
	}
}

type warpPorted struct {
	in, out ints
	n       int32
}

//simt:kernel
func (k warpPorted) Run(t *grid.Thread) {
	i := int32(t.GlobalX())
	var v int32
	if i < k.n {
		v = k.in.Load(t, int(i))
	}
	for d := uint32(16); d > 0; d >>= 1 {
		v += warp.ShuffleDown(t, 0xffffffff, v, int(d))
	}
	if uint32(t.ThreadIdx.X)%32 == 0 {
		atomics.Add(t, k.out, 0, v)
	}
}
