package grid

import "github.com/simt/simt/internal/core"

// A place is where a Buffer points, in bytes from the start of its allocation.
type place struct {
	h  *core.Handle
	at int
}

// IsNull is b == NULL: whether b is the zero Buffer. As on a GPU, NULL with an offset is not NULL.
func (b Buffer[T]) IsNull() bool { return b.v.H == nil && b.v.Position() == 0 }

// Equal is CUDA's b == c. It compares addresses, and not what the two may reach or whether they are volatile.
func (b Buffer[T]) Equal(c Buffer[T]) bool {
	return place{b.v.H, b.v.Position()}.equal(place{c.v.H, c.v.Position()})
}

func (p place) equal(q place) bool {
	if p.h.Same(q.h) {
		return p.at == q.at
	}
	// Only wraps of one slice can agree. Where one allocation ends another may begin, but by chance.
	return p.isInside() && q.isInside() && p.address() == q.address()
}

func (p place) isInside() bool   { return p.h != nil && uint(p.at) < uint(len(p.h.Bytes)) }
func (p place) address() uintptr { return core.Address(p.h.Bytes) + uintptr(p.at) }

// Less is CUDA's b < c. C++ gives pointers into two allocations no order, so
// that is a fault in a kernel, and a panic with a [Finding] on the host.
func (b Buffer[T]) Less(c Buffer[T]) bool {
	return place{b.v.H, b.v.Position()}.after(place{c.v.H, c.v.Position()}, 1, "Less") < 0
}

// Diff is CUDA's b - c, in elements. It faults as [Buffer.Less] does, and if the two are not whole elements apart.
func (b Buffer[T]) Diff(c Buffer[T]) int {
	return place{b.v.H, b.v.Position()}.after(place{c.v.H, c.v.Position()}, core.SizeOf[T](), "Diff")
}

// after returns by how many elements of a size p follows q.
func (p place) after(q place, size int, call string) int {
	if !p.h.Same(q.h) {
		refuse(p.h, core.BadArgument, "%s needs two pointers into one allocation, and got %s and %s", call, p.h.Describe(), q.h.Describe())
	}
	bytes := p.at - q.at
	if bytes == 0 || size == 1 {
		return bytes
	}
	if bytes%size != 0 {
		refuse(p.h, core.BadArgument, "%s of pointers that are %d bytes apart, and an element has %d", call, bytes, size)
	}
	return bytes / size
}

// Overlap reports whether the elements from a on share any memory with those from b on.
func Overlap[T, U any](a Buffer[T], b Buffer[U]) bool {
	aStart, aEnd := extent(core.Untype(a.v))
	bStart, bEnd := extent(core.Untype(b.v))
	return max(aStart, bStart) < min(aEnd, bEnd)
}

// extent returns the addresses of the elements that p may reach at indices from 0.
func extent(p core.Untyped) (start, end uintptr) {
	if p.N == 0 {
		return 0, 0
	}
	return place{p.H, p.Start + max(p.Pos, 0)*p.Size()}.address(), place{p.H, p.Start + p.N*p.Size()}.address()
}
