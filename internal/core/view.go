package core

import "reflect"

// A View is the inside of a grid.Buffer: a pointer, and the window of elements that accesses through it may reach.
//
// Go keeps a struct in registers only up to four words, which leaves no room for a slice. The positions are numbers
// and not addresses, so a pointer may stray any distance from its memory. Their arithmetic wraps, as an address's does.
type View[T any] struct {
	H     *Handle // nil for NULL
	Start int     // where the window begins, in H.Bytes
	N     int     // the window's length, in elements
	Pos   int     // the pointer's index in the window, which it may lie outside
}

// ViewOf returns all the whole elements of h's memory. It is for the call that made h, or declared it.
func ViewOf[T any](h *Handle) View[T] {
	v := View[T]{H: h, N: len(h.Bytes) / SizeOf[T]()}
	if h.Elements == nil && !h.Mem.Remote {
		h.Elements = Window(v)
		h.Volatile.Elements = h.Elements
	}
	return v
}

// Len returns the number of elements from the pointer to the window's end.
func (v View[T]) Len() int { return max(v.N-v.Pos, 0) }

// Has reports whether the element at index i from the pointer is in the window.
func (v View[T]) Has(i int) bool { return uint(v.Pos+i) < uint(v.N) }

// Position returns where the pointer is, in bytes from the start of H.Bytes.
func (v View[T]) Position() int { return v.Start + v.Pos*SizeOf[T]() }

// Reinterpret returns the same pointer to another type. Its window is the whole values of that type which lie in v's.
func Reinterpret[U, T any](v View[T]) View[U] {
	from, to := SizeOf[T](), SizeOf[U]()
	pos, phase := floorDivide(v.Pos*from, to)
	return View[U]{H: v.H, Start: v.Start + phase, N: max(v.N*from-phase, 0) / to, Pos: pos}
}

// floorDivide divides by a positive number, and gives a remainder that is not negative.
func floorDivide[T int | int64](x, y T) (quotient, remainder T) {
	quotient, remainder = x/y, x%y
	if remainder < 0 {
		return quotient - 1, remainder + y
	}
	return quotient, remainder
}

// At checks a thread's access to element i. It faults rather than return a bad one.
func At[T any](v View[T], t *Thread, op string, i int) Access {
	if !v.Has(i) || v.H.Key != t.Key {
		Untype(v).admit(t, op, i)
	}
	return v.H.access(v.Start, v.Pos+i, SizeOf[T]())
}

// access names element i of those that begin at a byte of h.Bytes.
func (h *Handle) access(start, i, size int) Access {
	a := Access{Mem: h.Mem, Offset: h.Origin + start + i*size, Size: size}
	if h.IsVolatile() {
		a.Mode = Volatile
	}
	return a
}

func isWord(size int) bool { return size == 1 || size == 2 || size == 4 || size == 8 }

// Load and Store spell out At, which is too large to inline. They are the whole way from a kernel to a simulator.

// Load is a thread's load by way of the engine.
//
//go:noinline
func (v View[T]) Load(t *Thread, i int) T {
	if isWord(SizeOf[T]()) && v.Has(i) && v.H.Key == t.Key && !v.H.IsVolatile() {
		return fromWord[T](t.Exec.LoadWord(v.H.Mem, v.H.Origin+v.Start+(v.Pos+i)*SizeOf[T](), SizeOf[T]()))
	}
	a := Access{Offset: v.Start + (v.Pos+i)*SizeOf[T](), Size: SizeOf[T]()}
	if !v.Has(i) || v.H.Key != t.Key {
		Untype(v).admit(t, "load", i)
	}
	if a.Mem, a.Offset = v.H.Mem, v.H.Origin+a.Offset; v.H.IsVolatile() {
		a.Mode, t.VolatileType = Volatile, reflect.TypeFor[T]()
	}
	b := t.Scratch(a.Size)
	t.Exec.Load(t, a, b)
	return *As[T](b)
}

// Store is a thread's store by way of the engine.
//
//go:noinline
func (v View[T]) Store(t *Thread, i int, value T) {
	if isWord(SizeOf[T]()) && v.Has(i) && v.H.Key == t.Key && !v.H.IsVolatile() && !v.H.Mem.ReadOnly {
		t.Exec.StoreWord(v.H.Mem, v.H.Origin+v.Start+(v.Pos+i)*SizeOf[T](), SizeOf[T](), toWord(value))
		return
	}
	a := Access{Offset: v.Start + (v.Pos+i)*SizeOf[T](), Size: SizeOf[T]()}
	b := t.Scratch(a.Size)
	*As[T](b) = value
	if !v.Has(i) || v.H.Key != t.Key {
		Untype(v).admit(t, "store", i)
	}
	if a.Mem, a.Offset = v.H.Mem, v.H.Origin+a.Offset; v.H.IsVolatile() {
		a.Mode, t.VolatileType = Volatile, reflect.TypeFor[T]()
	}
	if a.Mem.ReadOnly {
		t.CheckWritable("store", a)
	}
	t.Exec.Store(t, a, b)
}

// StructRangeError is [Untyped.RangeError] for the bytes of a view whose elements have the given size.
func StructRangeError(bytes View[byte], size, i int) Finding {
	size = max(size, 1) // that of the zero Member is 0
	elem := reflect.ArrayOf(size, reflect.TypeFor[byte]())
	return Untyped{bytes.H, bytes.Start, bytes.N / size, bytes.Pos / size, elem}.RangeError(i)
}
