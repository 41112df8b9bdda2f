package corpus

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

type gridStride struct{ args }

//simt:kernel
func (k *gridStride) Run(t *grid.Thread) {
	var sum int32
	for i := t.GlobalX(); i < k.n; i += t.GridDim.X * t.BlockDim.X {
		sum += k.in.Load(t, int(k.in.Load(t, i)&511)+k.n/4)
	}
	k.put(t, sum)
}

type narrowIndex struct{ args }

//simt:kernel
func (k *narrowIndex) Run(t *grid.Thread) {
	if i := uint32(t.BlockIdx.X)*uint32(t.BlockDim.X) + uint32(t.ThreadIdx.X) - 1; i < uint32(k.n) {
		k.out.Store(t, int(i), k.in.Load(t, int(i+i)))
	}
}

// wrappingIndex has code for launches in which its index cannot wrap, and other code for the rest.
type wrappingIndex struct{ args }

//simt:kernel
func (k *wrappingIndex) Run(t *grid.Thread) {
	var sum int32
	for j := int32(0); j < 3; j++ {
		sum += k.in.Load(t, int(int32(t.GlobalX())+j*int32(k.n)*int32(k.n)))
	}
	k.put(t, sum)
}

type everyNth struct{ args }

//simt:kernel
func (k *everyNth) Run(t *grid.Thread) {
	if t.GlobalX()%k.n == 3 {
		atomics.Add(t, k.out, t.GlobalX()&7, k.own(t))
	}
}

type everyAtomic struct{ args }

//simt:kernel
func (k *everyAtomic) Run(t *grid.Thread) {
	v, mine := k.own(t), k.out.Slice(8+4*place(t), 12+4*place(t))
	words, floats := grid.View[uint32](mine), grid.View[float32](mine)
	atomics.Max(t, k.out, 0, v, atomics.System)
	atomics.Min(t, grid.View[uint64](k.out), k.n, uint64(v))
	atomics.Store(t, mine, 0, atomics.Exch(t, mine, 0, v)+v&3)
	atomics.CAS(t, mine, 0, 2, atomics.Load(t, mine, 0)+1)
	atomics.Inc(t, words, 0, 2)
	atomics.Dec(t, words, 1, atomics.Dec(t, words, 0, 1)+7)
	atomics.Sub(t, floats, 2, float32(v)*1e-40)
	s := sharedmem.Array[float32](t, "s", 64)
	s.Store(t, t.Rank(), 0)
	atomics.Add(t, s, t.Rank(), float32(v)*1e-40, atomics.Block)
	floats.Store(t, 3, s.Load(t, t.Rank()))
}

type loopThenCall struct{ args }

//simt:kernel
func (k *loopThenCall) Run(t *grid.Thread) {
	var most int32
	for j := range k.n {
		most = max(most, k.in.Load(t, t.GlobalX()+j)-int32(j))
	}
	atomics.Max(t, k.out, int(most)/3, most)
}

type clamped struct{ args }

//simt:kernel
func (k *clamped) Run(t *grid.Thread) {
	m, x, y := k.in.Matrix(24), t.GlobalX(), t.GlobalY()
	var sum int32
	for d := -1; d <= 1; d++ {
		if x+d >= 0 && x+d < k.n {
			sum += m.Load(t, min(max(y+d, 0), k.n-1), x+d)
		}
	}
	k.put(t, sum)
}

type failing struct{ args }

func divide(a, b int32) int32 { return a / b }

//simt:kernel
func (k *failing) Run(t *grid.Thread) {
	var local [4]int32
	id := t.Rank() + t.BlockIdx.X
	t.SyncThreads()
	switch k.n {
	case 0:
		local[id/9] = 1
	case 1:
		local[0] = divide(7, int32(id-37))
	case 2:
		t.Assert(id != 41, "not 41")
	case 3:
		local[0] = k.in.Slice(id, 50).Load(t, 0)
	case 4:
		local[0] = weights[id/11]
	case 5:
		local[0] = int32(len(local[id/5:]))
	case 6:
		local[0] = 1 << (33 - id)
	case 7:
		if id == 19 {
			panic("nineteen")
		}
	default:
		sharedmem.Array[int32](t, "s", 8+id/40).Store(t, 0, 0)
	}
	k.put(t, local[0])
}

// asOne has blocks that run as one, but for those at an edge. One thread faults if n is above 1000.
type asOne struct{ args }

//simt:kernel
func (k *asOne) Run(t *grid.Thread) {
	x, y := t.GlobalX(), t.GlobalY()
	if i := y*250 + x; x < 250 && i < k.n {
		k.out.Store(t, i, k.in.Load(t, y*250+max(x-1, 0))+k.in.Load(t, i+k.n/1001*25)+int32(t.BlockDim.X))
	}
}

// fourWide is right for narrower blocks too, which then leave gaps.
type fourWide struct{ args }

//simt:kernel
func (k *fourWide) Run(t *grid.Thread) {
	if i := 4*t.BlockIdx.X + t.ThreadIdx.X; i < k.n {
		k.out.Store(t, i, k.in.Load(t, i)+int32(i))
	}
}
