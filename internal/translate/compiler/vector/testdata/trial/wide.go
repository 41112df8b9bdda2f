package trial

import (
	"math"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/grid/vec"
)

var (
	_ neighbours[int8]
	_ neighbours[uint16]
	_ spaced[int32]
	_ spaced[int]
)

// neighbours reads and writes several elements in each thread, with all lanes and with some.
type neighbours[T integer] struct{ args[T, T] }

//simt:kernel
func (k *neighbours[T]) Run(t *grid.Thread) {
	i, n := t.GlobalX(), k.a.Len()
	from := int(k.b.Load(t, i)&63) * 8
	for j := range 8 {
		k.out.Store(t, 8*i+j, k.a.Load(t, from+7-j)>>1)
	}
	if i < n/4 {
		k.out.Store(t, 12*n+i, k.a.Load(t, n-3*(n/4)+3*i+2)>>1+k.b.Load(t, 2*i)>>1)
	}
	if from&8 != 0 || i&16 != 0 {
		x, y := k.a.Load(t, i/4*2), k.a.Load(t, i/4*2+1)
		k.out.Store(t, 8*n+3*i+1, x>>1)
		k.out.Store(t, 8*n+3*i, y>>2)
	}
}

// spaced reads and writes at short strides, from the first element and up to the last.
type spaced[T integer] struct{ args[T, T] }

//simt:kernel
func (k *spaced[T]) Run(t *grid.Thread) {
	i, n := t.GlobalX(), k.a.Len()
	if i < n/8 {
		toEnd := func(stride int) int { return n - 1 - stride*(n/8-1) + stride*i }
		k.out.Store(t, 2*i, k.a.Load(t, toEnd(2))>>1+k.b.Load(t, 3*i)>>2)
		k.out.Store(t, (maxResults-1)*n+toEnd(3), k.a.Load(t, toEnd(7))>>1)
		if k.b.Load(t, i)&7 != 0 || i&32 != 0 {
			k.out.Store(t, n+2*i+1, k.a.Load(t, toEnd(4))>>1)
		}
	}
}

// casts moves 16 bytes at a time, through pointers that each thread casts for itself.
type casts struct{ args[int32, int32] }

//simt:kernel
func (k *casts) Run(t *grid.Thread) {
	i, n := t.GlobalX(), k.a.Len()
	at := func(b grid.Buffer[int32], i int) grid.Buffer[vec.Int4] { return grid.View[vec.Int4](b.Offset(4 * i)) }
	v := at(k.a, int(k.b.Load(t, i)&255)).Load(t, 0)
	at(k.out, i).Store(t, 0, vec.Int4{X: v.W, Y: v.X, Z: v.Y - v.Z, W: v.Z})
	if i < n/4 {
		w := at(k.a, i).Load(t, 0)
		k.out.Store(t, 12*n+i, w.X-w.Y^w.Z<<1-w.W<<2)
		bytes := grid.View[[16]int8](k.b).Load(t, i)
		at(k.out, n+i^1).Store(t, 0, vec.Int4{X: int32(bytes[15]), Y: int32(bytes[v.X&15]), Z: int32(bytes[6])})
	}
}

// A quantised has numbers of several sizes, so no thread can hold one and index it.
type quantised struct {
	scale int16
	codes [6]int8
}

// parts uses a little of what it loads, before and after a store.
type parts struct{ args[int32, int32] }

//simt:kernel
func (k *parts) Run(t *grid.Thread) {
	i := t.GlobalX()
	q := grid.View[quantised](k.a).Load(t, i/2)
	j := k.b.Load(t, i) & 3
	k.out.Store(t, 2*i, int32(q.scale)*int32(q.codes[j]))
	k.out.Store(t, 2*i+1, int32(q.codes[j+1])-int32(q.codes[j+2]))
}

// halves converts every half, and many floats.
type halves struct{ args[float32, uint32] }

//simt:kernel
func (k *halves) Run(t *grid.Thread) {
	a, b, put := k.operands(t)
	put(uint32(half.ToFloat16(a))<<16 | uint32(half.ToBFloat16(b)))
	for j := range 30 {
		h := half.Float16(t.GlobalX()*30 + j)
		tie := (h.Float32() + (h + 1).Float32()) / 2
		put(math.Float32bits(h.Float32()) ^ uint32(half.ToFloat16(tie)))
	}
}
