package trial

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

type mixed struct {
	flag  bool
	small int16
	pair  [2]int32
	wide  int64
}

var (
	_ moves[uint8]
	_ moves[int16]
	_ moves[int32]
	_ moves[int]
	_ once[int8]
	_ once[uint16]
	_ once[int32]
	_ once[int]
	_ updates[int32]
	_ updates[uint64]
)

// moves loads and stores in each pattern, with all lanes and with some.
type moves[T integer] struct{ args[T, T] }

//simt:kernel
func (k *moves[T]) Run(t *grid.Thread) {
	i, n := t.GlobalX(), k.a.Len()
	move := func(base int) {
		k.out.Store(t, base+n-1-i, k.a.Load(t, i)>>1)
		k.out.Store(t, base+n+i, k.a.Load(t, n-1-i)>>1)
		k.out.Store(t, base+2*n+i*7%n, k.a.Load(t, int(k.b.Load(t, i)&63))>>1)
		k.out.Store(t, base+3*n+(i+5)%n, k.a.Load(t, max(i-3, 0))+k.a.Load(t, t.BlockIdx.X))
	}
	move(0)
	if k.b.Load(t, i)&1 != 0 || i&16 != 0 {
		move(4 * n)
	}
}

// once has one thread's lane, or all the lanes alike, store to one place.
type once[T integer] struct{ args[T, T] }

//simt:kernel
func (k *once[T]) Run(t *grid.Thread) {
	a, b, put := k.operands(t)
	put(a>>1 + b>>2)
	first := k.a.Len() + 2*t.BlockIdx.X
	if t.ThreadIdx.X^5 == 32 || t.ThreadIdx.X^5 == 0 && t.BlockDim.X < 38 {
		k.out.Store(t, first, k.a.Load(t, t.BlockIdx.X+1)>>1)
		k.out.Store(t, first+1, a)
	}
}

// flags keeps bools in every kind of place.
type flags struct {
	args[bool, bool]
	table  [3]bool
	wanted bool
}

//simt:kernel
func (k *flags) Run(t *grid.Thread) {
	a, b, put := k.operands(t)
	i := t.GlobalX()
	put(a == b)
	put(a != k.wanted || b && k.table[i%3])
	var seen [4]bool
	odd, all := false, k.a.Load(t, t.BlockIdx.X)
	for j := range i&3 + 1 {
		odd = !odd
		seen[j] = odd != b
		if a {
			b = j > 1
		}
	}
	put(odd)
	put(b)
	put(seen[i>>2&3] == all)
	put(true)
	if all == k.wanted {
		put(!a && k.b.Load(t, i/2))
	}
}

type structs struct{ args[mixed, mixed] }

//simt:kernel
func (k *structs) Run(t *grid.Thread) {
	a, b, put := k.operands(t)
	if a.flag != b.flag {
		a, b = b, k.a.Load(t, int(a.small&63))
		a.pair[0], a.pair[1] = a.pair[1], a.pair[0]
		b.flag = a.wide < int64(b.small)
	}
	a.wide += int64(collatz(int(b.small&63) + 1)) // work that makes vectors pay
	put(a)
	put(b)
}

type updates[T int32 | uint64] struct{ args[T, T] }

//simt:kernel
func (k *updates[T]) Run(t *grid.Thread) {
	id, i := t.ThreadIdx.X, t.GlobalX()
	a, b := k.a.Load(t, i), k.b.Load(t, i)
	s := sharedmem.Array[T](t, "s", 1024)
	s.Store(t, id, b)
	if id == 0 {
		s.Store(t, 1000, ^T(0))
		s.Store(t, 1001, 0)
	}
	t.SyncThreads()
	old := atomics.Add(t, s, id, a)
	atomics.Xor(t, k.out, 0, old)
	if a&3 == 0 {
		atomics.Add(t, k.out, 1, b*b+a)
		atomics.And(t, s, 1000, ^(T(1) << (b & 31)))
		atomics.Or(t, s, 1001, T(1)<<(b&31))
		atomics.Or(t, k.out, 4+int(b&7), a&(b>>3)&(a>>5)&(b>>7))
	}
	t.SyncThreads()
	k.out.Store(t, 16+i, s.Load(t, id)+s.Load(t, 1000)*3+s.Load(t, 1001))

	// Each thread has elements of its own here, so the old values do not depend on the order.
	t.SyncThreads()
	n, own := k.a.Len(), t.BlockDim.X-1-id
	a = T(collatz(int(a&15)+1)) + a
	k.out.Store(t, 2*n+i, b)
	atomics.And(t, s, own, a|b>>2)
	atomics.Or(t, s, own, b&(a>>1))
	atomics.Xor(t, s, own, a)
	atomics.Add(t, s, own, 5)
	k.out.Store(t, 3*n+i, atomics.Add(t, s, own, b)+atomics.Add(t, k.out, 2*n+i, a))
	atomics.And(t, k.out, 2*n+i, ^(a & b))
	t.SyncThreads()
	k.out.Store(t, 4*n+i, s.Load(t, id))
}

// rows runs over blocks of three dimensions.
type rows struct{ args[int32, int32] }

//simt:kernel
func (k *rows) Run(t *grid.Thread) {
	s := sharedmem.Array[int32](t, "s", 1024)
	x, y, z := t.ThreadIdx.X, t.ThreadIdx.Y, t.ThreadIdx.Z
	own := k.a.Load(t, x+t.BlockIdx.X) + int32(y*100+z*1000)
	s.Store(t, (z*t.BlockDim.X+x)*t.BlockDim.Y+y, own)
	t.SyncThreads()
	k.out.Store(t, t.BlockIdx.X*1024+t.Rank(), own*3+s.Load(t, t.Rank()))
}

// product multiplies as for matrices, so that rows share loads, but lets them part ways too.
type product struct{ args[int32, int32] }

//simt:kernel
func (k *product) Run(t *grid.Thread) {
	x, y := t.ThreadIdx.X, t.ThreadIdx.Y+t.ThreadIdx.Z
	var sum int32
	for j := range 20 + k.n {
		b := k.b.Load(t, j*32+x)
		if b&15 == 0 {
			break
		}
		for i := range y & 3 {
			sum ^= b >> i
		}
		for i := range 4 + k.n {
			if i > y {
				break
			}
			sum += b << i
		}
		sum += k.a.Load(t, y*32+j) * b
	}
	k.out.Store(t, t.BlockIdx.X*1024+t.Rank(), sum)
}

// meetings has lanes update one element: in runs, here and there, and never. Some of them are idle.
type meetings struct{ args[int32, int32] }

//simt:kernel
func (k *meetings) Run(t *grid.Thread) {
	a, b, put := k.operands(t)
	i, n := t.GlobalX(), k.a.Len()
	put(int32(collatz(int(a&15) + 1)))
	atomics.Add(t, k.out, n+i/(1+t.BlockIdx.X), a)
	atomics.Add(t, k.out, 2*n+int(b&7), 1)
	if a&3 != 0 {
		atomics.Xor(t, k.out, 3*n+i/21+int(b&1), b)
	}
}
