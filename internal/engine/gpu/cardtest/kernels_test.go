package cardtest

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/constmem"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/grid/vec"
	"github.com/simt/simt/sharedmem"
)

type ints = grid.Buffer[int32]

type scaling struct {
	by   float32
	flip bool
	bias [3]int16
}

// fields has one of each kind.
type fields[T int32 | float64] struct {
	small   int8
	scaling *scaling
	rows    grid.Matrix[T]
	parts   [2]grid.Buffer[T]
	table   constmem.Array[vec.Int2]
	host    []uint16
	absent  grid.Buffer[T]
	out     grid.Buffer[T]
}

var primes = [...]int32{2, 3, 5: 7}

//simt:kernel
func (k *fields[T]) Run(t *grid.Thread) {
	i := t.GlobalX()
	if i >= k.out.Len() {
		return
	}
	v := T(k.small) + T(k.scaling.by)*k.rows.Load(t, i%k.rows.Rows(), 1) + T(k.scaling.bias[i%3]) + k.parts[i%2].Load(t, 0)
	v += T(k.table.Load(t, i%k.table.Len()).Y) + T(k.host[i%len(k.host)]) + T(primes[i%len(primes)])
	if k.scaling.flip && k.absent.IsNull() {
		v = -v
	}
	k.out.Store(t, i, v)
}

// twice reads src again after it has written dst, which may be the same.
type twice struct {
	dst, src ints
	base     int
}

//simt:kernel
func (k twice) Run(t *grid.Thread) {
	i := (k.base + t.GlobalX()) - k.base/2*2
	k.dst.Store(t, i, k.src.Load(t, i)+1)
	k.dst.Store(t, i, k.src.Load(t, i)+int32(k.base>>32))
}

// rotate moves each block's value to the next, through dynamic shared memory and a barrier of the grid.
type rotate struct{ values, out ints }

//simt:kernel
func (k *rotate) Run(t *grid.Thread) {
	s := sharedmem.Dynamic[int32](t)
	if t.ThreadIdx.X == 0 {
		s.Store(t, s.Len()-1, int32(t.BlockIdx.X))
	}
	t.SyncThreads()
	atomics.Add(t, k.values, t.BlockIdx.X, s.Load(t, s.Len()-1))
	coop.SyncGrid(t)
	if t.ThreadIdx.X == 0 {
		k.out.Store(t, t.BlockIdx.X, k.values.Load(t, (t.BlockIdx.X+1)%t.GridDim.X))
	}
}

type speak struct {
	x float32
	h half.Float16
}

//simt:kernel
func (k *speak) Run(t *grid.Thread) {
	i := t.GlobalX()
	t.Printf("%5d %x %v %v %.3e %t %s %c %v 100%%\n", i, -i, k.x*float32(i), float64(k.x), k.x, i%2 == 0, "é", 'a'+rune(i%26), k.h)
}

// consume waits for produce, which has not run before.
type (
	consume struct{ flag, out ints }
	produce struct{ flag ints }
)

//simt:kernel
func (k *consume) Run(t *grid.Thread) {
	for began := t.Clock64(); k.flag.Volatile().Load(t, 0) == 0 && t.Clock64()-began < 1<<32; {
		t.Sleep(100)
	}
	k.out.Store(t, 0, k.flag.Volatile().Load(t, 0))
}

//simt:kernel
func (k *produce) Run(t *grid.Thread) { k.flag.Volatile().Store(t, 0, 7) }

type recurse struct{ out ints }

func depth(t *grid.Thread, b ints, n int32) int32 {
	var local [16]int32
	for i := range local {
		local[i] = n + int32(i)
	}
	if n == 0 {
		return 0
	}
	return depth(t, b, n-1) + local[b.Load(t, 1)]
}

//simt:kernel
func (k *recurse) Run(t *grid.Thread) { k.out.Store(t, 0, depth(t, k.out, 50)) }

// failing fails in one way, in one thread.
type failing struct {
	b    ints
	way  way
	zero int
}

type way uint8

const (
	asserts way = iota
	panics
	overruns
	overrunsInAHelper
	overrunsInAnElse
	overrunsAnArray
	divides
	misaligns
	unlocks
)

func next(t *grid.Thread, b ints, i int) int32 {
	first := b.Load(t, 0)
	return first + b.Load(t, i+1)
}

//simt:kernel
func (k *failing) Run(t *grid.Thread) {
	if t.BlockIdx.X != 2 || t.ThreadIdx.X != 5 {
		return
	}
	t.Printf("last words\n")
	n := k.b.Len()
	t.Assert(k.way != asserts, "it is the wrong way")
	var local [4]int32
	switch k.way {
	case panics:
		panic("it cannot go on")
	case overruns:
		k.b.Store(t, n, 1)
	case overrunsInAHelper:
		k.b.Store(t, 0, next(t, k.b, 0))
		k.b.Store(t, 0, next(t, k.b, n-1))
	case overrunsInAnElse:
		if k.b.Load(t, 0) == 1 {
			k.b.Store(t, 0, 2)
		} else if k.b.Load(t, -1) == 1 {
			k.b.Store(t, 0, 3)
		}
	case overrunsAnArray:
		k.b.Store(t, 0, local[n])
	case divides:
		k.b.Store(t, 0, int32(n/k.zero))
	case misaligns:
		grid.View[vec.Int4](k.b.Offset(1+k.zero)).Store(t, 0, vec.Int4{})
	case unlocks:
		coop.MutexAt(k.b, 0).Unlock(t)
	case asserts:
	}
}

// writer writes through a helper's pointer: to a variable of its own, or to one of the kernel's fields.
type writer struct {
	which    int
	count    int32
	scalings *[2]scaling
	b        ints
}

func set[T any](p *T, v T) { *p = v }

//simt:kernel
func (k *writer) Run(t *grid.Thread) {
	own, scale, b := k.count, k.scalings[0], k.b
	set([]*int32{&own, &k.count, &own, &own}[k.which], 7)
	set([]*float32{&scale.by, &scale.by, &k.scalings[1].by, &scale.by}[k.which], 2)
	set([]*ints{&b, &b, &b, &k.b}[k.which], b.Offset(1))
	b.Store(t, 0, own*int32(scale.by))
}

// lookUp copies the bits of a table.
type lookUp struct {
	table constmem.Array[float32]
	out   grid.Buffer[uint32]
}

//simt:kernel
func (k lookUp) Run(t *grid.Thread) {
	x := k.table.Load(t, t.GlobalX())
	k.out.Store(t, t.GlobalX(), grid.ViewLocal[uint32](&x)[0])
}
