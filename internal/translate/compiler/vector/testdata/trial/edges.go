package trial

import (
	"math"

	"github.com/simt/simt/grid"
)

var (
	_ ends[uint8]
	_ ends[int16]
	_ ends[int32]
	_ ends[int]
)

// ends reaches the first and the last element of each buffer, while the lanes beside those are not active.
type ends[T integer] struct{ args[T, T] }

//simt:kernel
func (k *ends[T]) Run(t *grid.Thread) {
	i, n := t.GlobalX(), k.a.Len()
	// n is 0. That hides the conditions from the passes, which would fold them into the bounds of the loop.
	zero := int(k.b.Load(t, i)) & k.n
	var sum T
	if i+zero >= 3 {
		sum += k.a.Load(t, i-3)
	}
	if i+zero+3 < n {
		sum += k.a.Load(t, i+3) * 3
	}
	if 2*i+zero+1 < n {
		sum += k.a.Load(t, 2*i+1) * 5
	}
	if j := i + zero + 5; j < n {
		sum += k.a.Load(t, j)*7 + k.a.Load(t, n-1-j)*11
	}
	if j := i ^ 1; j+zero < n-1 {
		sum += k.a.Load(t, j) * 13
	}
	sum += k.a.Load(t, n-1+zero) + k.a.Load(t, zero)
	sum += T(collatz(int(sum&15) + 1)) // work that makes vectors pay
	if i+zero >= 5 {
		k.out.Store(t, i-5, sum)
	}
	if i+zero+5 < n {
		k.out.Store(t, k.out.Len()-n+i+5, sum)
	}
}

// lastBytes gathers from the first n bytes of a buffer, and from its last n.
type lastBytes struct {
	args[uint8, uint8]
	head, tail grid.Buffer[uint8]
}

func (k *lastBytes) set(to args[uint8, uint8]) {
	k.args = to
	k.head = to.a.Slice(0, to.n)
	k.tail = to.a.Slice(to.a.Len()-to.n, to.a.Len())
}

//simt:kernel
func (k *lastBytes) Run(t *grid.Thread) {
	_, b, put := k.operands(t)
	put(k.head.Load(t, int(b)%k.n)*3 + k.tail.Load(t, int(b>>2)%k.n))
}

// inPlace reads back what it stored, through a buffer that may be the same one.
type inPlace struct{ args[int32, int32] }

//simt:kernel
func (k *inPlace) Run(t *grid.Thread) {
	i := t.GlobalX()
	before := k.a.Load(t, i)
	k.out.Store(t, i, k.b.Load(t, i)*3)
	after := k.a.Load(t, i)
	k.out.Store(t, i, before-after*5+k.b.Load(t, i))
}

// A triple is aligned by a field of no size, and so has padding at its end.
type triple struct {
	_       [0]uint64
	x, y, z int32
}

// A marked value has padding too: Go adds it after a last field of no size.
type marked struct {
	value int32
	mark  struct{}
}

// padded indexes arrays whose elements are larger than their numbers.
type padded struct {
	args[int32, int32]
	triples [4]triple
	marks   [2][4]marked
}

//simt:kernel
func (k *padded) Run(t *grid.Thread) {
	a, b, put := k.operands(t)
	put(k.triples[a&3].x + k.triples[b&3].z*10 + int32(collatz(int(a&15)+1)))
	put(k.marks[a&1][b&3].value)
}

// A record has leaves whose offsets take different units in a gather.
type record struct {
	tag   uint8
	value int64
}

// far reads the last records of a buffer, in no order.
type far struct {
	records grid.Buffer[record]
	out     grid.Buffer[int64]
}

//simt:kernel
func (k *far) Run(t *grid.Thread) {
	i := t.GlobalX()
	r := k.records.Load(t, k.records.Len()-1-i*i%64)
	k.out.Store(t, i, int64(r.tag)+r.value+int64(collatz(i+1)))
}

// distant has offsets, in its buffers and in its frame, that are too large for an instruction of arm64, and calls Go meanwhile.
type distant struct{ args[int, int] }

//simt:kernel
func (k *distant) Run(t *grid.Thread) {
	i, a := t.GlobalX(), k.a.Load(t, t.GlobalX())
	var table [250]int
	for j := range k.n {
		table[(a+j*j)&127+122] += a ^ j
	}
	k.out.Store(t, i+40_001, table[a&127+122]+table[249])
	k.out.Store(t, i+k.n*800-70_003, k.out.Load(t, i+k.n*800-4099)+int(math.Cbrt(float64(a&0xfff)))*a)
	k.out.Store(t, 3*i+50_000, k.b.Load(t, k.n*500-49_999)*a+a>>3^a<<5)
}
