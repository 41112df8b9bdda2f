package avx2

import (
	"slices"

	"github.com/simt/simt/internal/compiler/ir"
)

// maxWork is the size of the largest body that is compiled.
const maxWork = 6000

// work counts the operations in a list, each once.
func work(list []ir.Stmt) (n int) {
	for s := range ir.All(list...) {
		n += ownWork(s)
	}
	return n
}

func ownWork(s ir.Stmt) (n int) {
	if _, isAssign := s.(*ir.Assign); !isAssign {
		n = 1
	}
	for _, e := range reads(s) {
		ir.Any(e, func(e ir.Expr) bool {
			switch e := e.(type) {
			case *ir.Call:
				n += map[string]int{"Exp": 60, "Sqrt": 8, "FMA": 12}[e.Name] + 1
			case *ir.Binary, *ir.Unary, *ir.Within:
				n++
			}
			return false
		})
	}
	return n
}

// gain guesses how many operations a thread saves in vector code. Those in a loop count eight times.
func (l *loop) gain(list []ir.Stmt) (n int) {
	for _, s := range list {
		n += ownWork(s) - l.serialWork(s)
		for _, inner := range ir.Lists(s) {
			if _, isLoop := s.(*ir.Loop); isLoop {
				n += 8 * l.gain(*inner)
			} else {
				n += l.gain(*inner)
			}
		}
	}
	return n
}

// serialWork guesses how many operations an access still takes for each lane.
func (l *loop) serialWork(s ir.Stmt) int {
	m, isAccess := l.memories[ir.MemOfAccess(s)]
	if !isAccess {
		return 0
	}
	index := l.shape(reads(s)[0])
	contiguous := index.stride == 1 && m.isDense()
	switch s := s.(type) {
	case *ir.Load:
		if index.varies {
			return 2
		} else if !contiguous && index != uniform {
			return 1
		}
	case *ir.Store:
		if !contiguous && (index != uniform || l.shape(s.Value) != uniform) {
			return 2
		}
	case *ir.Update:
		if !(contiguous && m.slice.Shared || index == uniform && s.Old == nil) {
			return 6
		}
	}
	return 0
}

// maxSpilled is the share of instructions that may go to spills before fewer groups run at once.
const maxSpilled = 0.15

// compile returns the finished function. It runs as many groups at once as
// the registers hold, since an inner loop on one group waits for its own results.
func (l *loop) compile() *emitter {
	size := work(l.body)
	switch {
	case size > maxWork:
		decline("the loop is too long")
	case l.gain(l.body) <= 0:
		decline("most of the work is scattered accesses")
	}
	limits := []int{200, 16} // on the work for 2 groups, and for 4
	if ir.Has[*ir.Loop](l.body...) {
		limits = []int{400, 60}
	}
	if l.kernel.Dims > 1 { // rows of 16 threads are common
		limits = limits[:1]
	}
	groups := 1
	for _, limit := range limits {
		if size <= limit {
			groups *= 2
		}
	}
	for ; ; groups /= 2 {
		e := l.emit(slices.Compact([]int{groups, 1}))
		if e.Finish() <= maxSpilled || groups == 1 {
			return e
		}
	}
}
