// Package reports has kernels that are refused, or in doubt. A comment on the line gives some words of the report.
package reports

import (
	"math/cmplx"
	"sync"

	"github.com/simt/simt/grid"
)

type fields struct {
	a   float32
	buf grid.Buffer[float32]
}

var (
	lock  sync.Mutex
	table map[int]int
	hook  func(*grid.Thread)
)

func bump(x *int) int {
	*x++
	return *x
}

//simt:kernel
type mapKey fields

func (k *mapKey) Run(t *grid.Thread) {
	x := t.Rank()
	t.Sleep(bump(&x) + table[x])
	t.Sleep(table[x] + bump(&x)) // refused: a map's key before or after a later call
}

//simt:kernel
type deferredUnlock fields

func unlock() { lock.Unlock() }

func (k *deferredUnlock) Run(t *grid.Thread) {
	lock.Lock()
	defer unlock() // refused: must run after a fault too
}

//simt:kernel
type hiddenThread fields

func (k *hiddenThread) Run(t *grid.Thread) {
	hook(t) // refused: the thread is passed to code that cannot be inlined
}

//simt:kernel
type host fields

func (k *host) Run(t *grid.Thread) {
	k.buf.Free() // refused: Free is the host's
}

//simt:kernel
type localType fields

func wrapped[T any](t *grid.Thread, x T) T {
	type box struct{ x T } // refused: uses its type parameters
	return box{x}.x
}

func (k *localType) Run(t *grid.Thread) { t.Sleep(wrapped(t, t.Rank())) }

//simt:kernel
type assignedField fields

func (k *assignedField) Run(t *grid.Thread) {
	k.a++ // refused: a field of the kernel is assigned
}

type wide struct{ a, b, c, d, e float32 }

func scaled(x float32, twice bool) float32 {
	if twice {
		return x
	}
	return x * 0.3
}

//simt:kernel
type doubts fields

func (k *doubts) Run(t *grid.Thread) {
	a, i := k.a, t.GlobalX()
	x, y := k.buf.Load(t, i), k.buf.Load(t, i+1)
	store := func(v float32) { k.buf.Store(t, i, v) }
	store(a*x + y)
	store(k.a*x + y) // in doubt: an operand is in memory
	store(k.a*x - y)
	b := k.a
	k.buf.Store(t, i, b*x+y) // in doubt: an operand is in memory
	b = k.a
	store(max(b*x+y, 0) + k.buf.Load(t, i)) // in doubt: an operand is in memory
	store(x*x + y*y)                        // in doubt: either product
	store(x*x - y*y)
	store(-x*a - y*y)           // in doubt: either product
	store(-(x * y) + a)         // in doubt: may or may not
	store(wide{a: x * y}.a + a) // in doubt: may or may not
	store(scaled(x, false) + y) // in doubt: may or may not
	store(scaled(x, y > 0) + y)

	weights := [3]float32{1, 2, 1}
	store(x - weights[1]*y) // in doubt: may or may not
	store(x - weights[i]*y)

	p := x * y
	if i >= 0 { // the load has checked it
		p = x
	}
	store(p + y) // in doubt: its product is 4 lines up

	q := x * y
	for range 3 {
		q -= a // in doubt: may or may not
		if t.Lane() < 32 {
			break
		}
	}
	r := x * y
	for range 3 {
		if r -= a; r < 0 {
			break
		}
	}
	store(q * r)

	z := complex(float64(x), float64(y))
	store(float32(real(z * z)))  // in doubt: complex product
	store(float32(cmplx.Abs(z))) // in doubt: Go may inline this call
	w := complex(x, y)
	store(real(w * w))
}
