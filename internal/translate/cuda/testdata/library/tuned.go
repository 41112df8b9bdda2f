package library

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/constmem"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/sharedmem"
)

// FilterThreads is the block of Filter.
const FilterThreads = 64

// Codes is read by an index that is known only at run time.
type Codes struct{ Of [33]int8 }

// Filter has each kind of tuning.
type Filter struct {
	Taps    constmem.Array[float32]
	In, Out grid.Buffer[float32]
	Codes   grid.Buffer[Codes]
	Width   int
}

//simt:kernel
//simt:bounds FilterThreads, 2
//simt:fuse
func (k *Filter) Run(t *grid.Thread) {
	tile := sharedmem.Array[float32](t, "tile", t.BlockDim.X)
	i := t.GlobalX()
	tile.Store(t, t.ThreadIdx.X, after(k.In, i).Load(t, 0))
	t.SyncThreads()
	codes := k.Codes.Load(t, i/k.Width)
	sum := float32(codes.Of[i%k.Width])
	//simt:unroll 1
	for j := range k.Taps.Len() {
		sum += k.Taps.Load(t, j) * tile.Load(t, (t.ThreadIdx.X+j)%FilterThreads)
	}
	after(k.Out, i).Store(t, 0, sum)
}

// VolatileFilter gives a field a volatile buffer, which must not slow the tuned entry point.
func VolatileFilter(out grid.Buffer[float32]) *Filter { return &Filter{Out: out.Volatile()} }

func after(b grid.Buffer[float32], n int) grid.Buffer[float32] { return b.Offset(n) }

// Brains has the arithmetic of bfloat16.
//
//simt:kernel
type Brains struct{ In, Out grid.Buffer[half.BFloat16x2] }

func (k *Brains) Run(t *grid.Thread) {
	i := t.GlobalX()
	x, y, z := k.In.Load(t, 3*i), k.In.Load(t, 3*i+1), k.In.Load(t, 3*i+2)
	f, g := half.ToFloat16x2(x.Float32()), half.ToFloat16x2(y.Float32())
	for n, v := range [...]half.BFloat16x2{
		x.Add(y), x.Sub(y), x.Mul(y), x.FMA(y, z), {X: x.X.Add(y.Y), Y: x.X.Sub(y.Y)}, {X: x.X.Mul(y.Y), Y: x.X.FMA(y.Y, z.X)},
		{X: x.X.Min(y.X), Y: x.X.Max(y.X)}, half.ToBFloat16x2(f.X.Min(g.X).Float32(), f.Y.Max(g.Y).Float32()),
	} {
		k.Out.Store(t, 8*i+n, v)
	}
}

type cursor struct{ at grid.Buffer[int32] }

func (c *cursor) put(t *grid.Thread) { c.at.Store(t, 0, 1) }

// Writes reaches each field whose name starts with "written" in another way. It changes each int but small.
//
//simt:kernel
type Writes struct {
	read, readByHelper                                   grid.Buffer[int32]
	writtenPlainly, writtenAtomically, writtenAsView     grid.Buffer[int32]
	writtenInStruct, writtenInClosure, writtenByValue    grid.Buffer[int32]
	writtenByPointer, writtenIfChosen, writtenByArgument grid.Buffer[int32]
	writtenByVariable, writtenByInterface                grid.Buffer[int32]
	twin                                                 sameAsSized
	sized                                                sized
	writtenInArray                                       [2]grid.Buffer[int32]
	small, assigned, addressed                           int
}

func (k *Writes) Run(t *grid.Thread) {
	k.assigned <<= 40
	p := &k.addressed
	*p <<= 40
	k.twin.n <<= 40
	i := k.small + k.assigned + k.addressed + k.twin.n + k.sized.n
	storer(t, k.writtenByVariable)
	any(outlet(k.writtenByInterface)).(interface{ put(*grid.Thread) }).put(t)
	v := k.read.Load(t, i) + same(k.readByHelper).Load(t, i)
	same(k.writtenPlainly).Store(t, i, v)
	k.twin.written.Store(t, i, v)
	k.sized.written.Store(t, i, v)
	atomics.Add(t, k.writtenAtomically, i, v)
	grid.View[uint8](k.writtenAsView.Slice(0, 1)).Matrix(2).Store(t, 0, 0, 1)
	(&cursor{k.writtenInStruct}).put(t)
	func(b grid.Buffer[int32]) { b.Store(t, i, v) }(k.writtenInClosure)
	store := k.writtenByValue.Store
	store(t, i, v)
	pointer := &k.writtenByPointer
	pointer.Store(t, i, v)
	chosen := k.writtenPlainly
	if v > 0 {
		chosen = k.writtenIfChosen
	}
	chosen.Store(t, i, v)
	grid.Buffer[int32].Store(k.writtenByArgument, t, i, v)
	for _, b := range k.writtenInArray {
		b.Store(t, i, v)
	}
}

type (
	sized struct {
		written grid.Buffer[int32]
		n       int
	}
	sameAsSized struct {
		written grid.Buffer[int32]
		n       int
	}
	outlet grid.Buffer[int32]
)

func (o outlet) put(t *grid.Thread) { storeOne(t, grid.Buffer[int32](o)) }

func storeOne(t *grid.Thread, b grid.Buffer[int32]) { b.Store(t, 0, 1) }

var storer = storeOne

func same[T any](b grid.Buffer[T]) grid.Buffer[T] { return b }

// Consumer reads what another launch may have written meanwhile.
//
//simt:kernel
type Consumer struct{ flag, in, out grid.Buffer[int32] }

func (k *Consumer) Run(t *grid.Thread) {
	if atomics.Load(t, k.flag, 0) != 0 {
		fence.Device(t)
		k.out.Store(t, 0, k.in.Load(t, 0))
	}
}

// Renamed changes its fields as those of another type.
//
//simt:kernel
type Renamed struct {
	out   grid.Buffer[int]
	n     int
	table [20]int
}

func (k Renamed) Run(t *grid.Thread) { enlarge(t, k) }

func enlarge(t *grid.Thread, k struct {
	out   grid.Buffer[int]
	n     int
	table [20]int
},
) {
	k.n <<= 20
	k.table[t.Rank()]++
	k.out.Store(t, 0, k.n+k.table[0])
}

// ThroughReceiver, ThroughField and ThroughHelper write to the host's memory. ToCopies writes only to a slice, and to the thread's own.
type (
	ThroughReceiver struct{ out [4]int32 }
	ThroughField    struct{ out *[4]int32 }
	ThroughHelper   struct{ sum int32 }
	ToCopies        struct {
		out     []float32
		n       int
		pointer *int
	}
)

//simt:kernel
func (k *ThroughReceiver) Run(t *grid.Thread) { k.out[t.Rank()] = 1 }

//simt:kernel
func (k ThroughField) Run(t *grid.Thread) { k.out[t.Rank()] = 1 }

//simt:kernel
func (k *ThroughHelper) Run(t *grid.Thread) { k.add(1) }

func (k *ThroughHelper) add(n int32) { k.sum += n }

//simt:kernel
func (k ToCopies) Run(t *grid.Thread) {
	k.n++
	k.pointer = &k.n
	*k.pointer++
	grid.ViewLocal[uint32](&k.out[t.Rank()])[0] = uint32(k.n)
}
