package grid

import "github.com/simt/simt/internal/core"

// A Buffer is a pointer into global, shared or mapped memory, which knows the elements that it may reach:
// those of its allocation, or of the last [Buffer.Slice] or [Field] that it came from. Copies of it refer
// to the same memory. T must hold no Go pointers. The zero Buffer is CUDA's NULL, and has length 0.
type Buffer[T any] struct {
	_ [0][]T // keeps out ==, which would compare more than addresses
	v core.View[T]
}

func bufferOf[T any](v core.View[T]) Buffer[T] { return Buffer[T]{v: v} }

// Len returns the number of elements from b to the end of those that it may reach, and 0 past that end.
func (b Buffer[T]) Len() int { return b.v.Len() }

// Name returns the name that the memory was allocated under.
func (b Buffer[T]) Name() string { return b.v.H.Name() }

// Offset is CUDA's b + n, for an n of either sign. It never faults, however far it goes.
// An access through the result, at a negative index too, must be to an element that b may reach.
func (b Buffer[T]) Offset(n int) Buffer[T] {
	b.v.Pos += n
	return b
}

// Slice returns b + lo, which may reach only elements lo to hi-1 of b. Unless b may reach
// them all, that is a fault in a kernel, and a panic with a [Finding] on the host.
func (b Buffer[T]) Slice(lo, hi int) Buffer[T] {
	from, to := b.v.Pos+lo, b.v.Pos+hi
	if from < 0 || to < from || to > b.v.N {
		refuseSlice(core.Untype(b.v), lo, hi)
	}
	return bufferOf(core.View[T]{H: b.v.H, Start: b.v.Start + from*core.SizeOf[T](), N: to - from})
}

func refuseSlice(p core.Untyped, lo, hi int) {
	if p.Pos != 0 {
		refuse(p.H, core.OutOfBounds, "Slice(%d, %d) is out of range for a pointer that allows Slice(%d, %d)", lo, hi, -p.Pos, p.N-p.Pos)
	}
	refuse(p.H, core.OutOfBounds, "Slice(%d, %d) is out of range for length %d", lo, hi, p.N)
}

// Volatile returns the same pointer as a volatile T*. Its loads and stores are
// relaxed at system scope: each really happens, and none orders other memory.
func (b Buffer[T]) Volatile() Buffer[T] {
	if b.v.H != nil {
		b.v.H = b.v.H.Volatile
	}
	return b
}

// refuse panics with a finding about h's memory.
func refuse(h *core.Handle, k core.Kind, format string, args ...any) {
	panic(export(core.OnBuffer(h.Name(), core.Errorf(k, format, args...))))
}
