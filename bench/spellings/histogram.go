package spellings

import (
	"math"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/sharedmem"
)

const bins = 256

var histograms = []spelling{
	spell("block stride", cover, func(o operands[uint32]) grid.Kernel { return &histogramLoops{o} }).short(37),
	spell("grid stride, field", sharing(4*bins, cover), func(o operands[uint32]) grid.Kernel { return &histogramField{o, bins} }),
	spell("grid stride, few blocks", sharing(4*bins, striding), func(o operands[uint32]) grid.Kernel { return &histogramField{o, bins} }),
	spell("skips zeros", cover, func(o operands[uint32]) grid.Kernel { return &histogramSkips{o} }),
	spell("bytes, closures", cover, func(o operands[uint32]) grid.Kernel { return &histogramClosures{o} }),
	spell("Inc, scopes", cover, func(o operands[uint32]) grid.Kernel { return &histogramInc{o} }),
	spell("uint32", cover, func(o operands[uint32]) grid.Kernel { return &histogramPorted{o.in, o.out, uint32(o.n)} }),
}

type histogramLoops struct{ operands[uint32] }

//simt:kernel
func (k *histogramLoops) Run(t *grid.Thread) {
	s := sharedmem.Array[uint32](t, "s", bins)
	for b := t.ThreadIdx.X; b < bins; b += t.BlockDim.X {
		s.Store(t, b, 0)
	}
	t.SyncThreads()
	if i := t.GlobalX(); i < k.n {
		atomics.Add(t, s, int(k.in.Load(t, i)%bins), 1)
	}
	t.SyncThreads()
	for b := t.ThreadIdx.X; b < bins; b += t.BlockDim.X {
		atomics.Add(t, k.out, b, s.Load(t, b))
	}
}

type histogramField struct {
	operands[uint32]
	bins int
}

//simt:kernel
func (k *histogramField) Run(t *grid.Thread) {
	s := sharedmem.Dynamic[uint32](t)
	for b := t.Rank(); b < k.bins; b += t.BlockDim.X {
		s.Store(t, b, 0)
	}
	t.SyncThreads()
	for i := t.GlobalX(); i < k.in.Len(); i += t.GridDim.X * t.BlockDim.X {
		atomics.Add(t, s, int(k.in.Load(t, i))%k.bins, 1)
	}
	t.SyncThreads()
	for b := t.Rank(); b < k.out.Len(); b += t.BlockDim.X {
		if count := s.Load(t, b); count > 0 {
			atomics.Add(t, k.out, b, count)
		}
	}
}

type histogramSkips struct{ operands[uint32] }

//simt:kernel
func (k *histogramSkips) Run(t *grid.Thread) {
	s, id := sharedmem.Array[uint32](t, "s", bins), t.ThreadIdx.X
	if id < bins {
		s.Store(t, id, 0)
	}
	t.SyncThreads()
	k.count(t, s, t.GlobalX())
	t.SyncThreads()
	if id >= bins || s.Load(t, id) == 0 {
		return
	}
	atomics.Add(t, k.out, id, s.Load(t, id))
}

func (k *histogramSkips) count(t *grid.Thread, s uints, i int) {
	if i >= k.n {
		return
	}
	if v := k.in.Load(t, i); v < bins {
		atomics.Add(t, s, int(v), 1)
	}
}

type histogramClosures struct{ operands[uint32] }

//simt:kernel
func (k *histogramClosures) Run(t *grid.Thread) {
	g, s := coop.ThisBlock(t), sharedmem.Array[uint32](t, "s", bins)
	eachBin := func(f func(b int)) {
		for b := g.Rank(); b < s.Len(); b += g.Size() {
			f(b)
		}
	}
	eachBin(func(b int) { s.Store(t, b, 0) })
	g.Sync()
	for i := range gridStride(t, k.n) {
		atomics.Add(t, s, int(byte(k.in.Load(t, i))), 1)
	}
	g.Sync()
	eachBin(func(b int) { atomics.Add(t, k.out, b, s.Load(t, b)) })
}

type histogramInc struct{ operands[uint32] }

//simt:kernel
func (k *histogramInc) Run(t *grid.Thread) {
	s, id := sharedmem.Array[uint32](t, "s", bins), t.ThreadIdx.X
	atomics.Store(t, s, id, 0)
	t.SyncThreads()
	if i := t.GlobalX(); i < k.n {
		atomics.Inc(t, s, int(k.in.Load(t, i)&0xff), math.MaxUint32, atomics.Block)
	}
	t.SyncThreads()
	atomics.Add(t, k.out, id, atomics.Load(t, s, id, atomics.Block))
}

type histogramPorted struct {
	in, out uints
	n       uint32
}

//simt:kernel
func (k histogramPorted) Run(t *grid.Thread) {
	s := sharedmem.Array[uint32](t, "s", bins)
	s.Store(t, t.ThreadIdx.X, 0)
	t.SyncThreads()
	i := uint32(t.ThreadIdx.X) + uint32(t.BlockIdx.X)*uint32(t.BlockDim.X)
	offset := uint32(t.BlockDim.X) * uint32(t.GridDim.X)
	for i < k.n {
		atomics.Add(t, s.Offset(int(k.in.Load(t, int(i)))), 0, 1)
		i += offset
	}
	t.SyncThreads()
	atomics.Add(t, k.out.Offset(t.ThreadIdx.X), 0, s.Load(t, t.ThreadIdx.X))
}
