package grid

import (
	"reflect"

	"github.com/simt/simt/internal/core"
)

// Align16 is alignas(16), as the first field of a struct:
//
//	type Packed128 struct {
//		_ grid.Align16
//		V [8]half.BFloat16
//	}
//
// A [View] as such a type must start on a multiple of 16 bytes, and the export loads and stores it 16 bytes
// at a time. Device memory refuses a struct that lacks padding which CUDA would add, and says where to put it.
type Align16 struct{ _ [0]uint64 }

// Align8 is alignas(8), as [Align16] is alignas(16).
type Align8 struct{ _ [0]uint64 }

// View is reinterpret_cast: b as a pointer to U, which may reach the whole values that lie in the bytes that b may.
// A pointer that is not aligned for U is a fault in a kernel, and a panic with a [Finding] on the host. So is a
// struct that lacks the padding which CUDA puts around its vectors. Allocations and shared arrays are aligned for any U.
func View[U, T any](b Buffer[T]) Buffer[U] {
	u := reflect.TypeFor[U]()
	layout := core.LayoutOf(u)
	if layout.Unlike != nil && u == reflect.TypeFor[T]() {
		return bufferOf(core.View[U](b.v))
	}
	checkLayout(b.v.H, layout)
	if b.v.N > 0 {
		checkAligned(b.v.H, b.v.Position(), layout)
	}
	return bufferOf(core.Reinterpret[U](b.v))
}

// checkLayout refuses a type that would give h's bytes another meaning than it does on a GPU.
func checkLayout(h *core.Handle, l *core.Layout) {
	if l.Err != nil {
		panic(export(core.OnBuffer(h.Name(), l.Err)))
	}
	if l.Unlike != nil {
		panic(export(core.OnBuffer(h.Name(), l.Unlike)))
	}
}

// checkAligned refuses a value that starts at a byte of h where it may not.
func checkAligned(h *core.Handle, at int, l *core.Layout) {
	if at&(l.Align-1) != 0 {
		f := core.Errorf(core.Misaligned, "a view as %v starts at byte offset %d, which is not a multiple of %d", l.Type, at, l.Align)
		panic(export(core.OnBuffer(h.Name(), core.AdviseAlignment(f, at, l.Align))))
	}
	if (core.Address(h.Bytes)+uintptr(at))&uintptr(l.HostAlign-1) != 0 {
		refuse(h, core.Misaligned, "the wrapped slice is not aligned to %d bytes, as a view as %v needs", l.HostAlign, l.Type)
	}
}

// Field is &b[i].field: a buffer of one element, for atomics, or to touch one
// field alone. sel must only return the address of a part of its argument. For many accesses, see [Member].
func Field[T, F any](b Buffer[T], i int, sel func(*T) *F) Buffer[F] {
	if !b.v.Has(i) {
		panic(export(core.Untype(b.v).RangeError(i)))
	}
	return bufferOf(core.View[F]{H: b.v.H, Start: b.Offset(i).v.Position() + offsetOf(b, sel), N: 1})
}

// offsetOf returns where the part that sel selects lies in an element.
func offsetOf[T, F any](b Buffer[T], sel func(*T) *F) int {
	// Showing sel one of b's own elements saves allocating one. But Go touches what a pointer points to, to check it for nil.
	var elem *T
	if b.v.N > 0 && !b.v.H.Mem.Remote {
		elem = &core.Window(b.v)[0]
	} else {
		elem = new(T)
	}
	at, size := core.Distance(elem, sel(elem)), core.SizeOf[F]()
	if at < 0 || at > core.SizeOf[T]()-size || size == 0 {
		refuse(b.v.H, core.BadArgument, "the function given to Field or MemberOf must return the address of a field of its argument")
	}
	return at
}

// BitCast is std::bit_cast, or reinterpret_cast of a local variable: the bytes of v as a U of the same size.
//
//	bytes := grid.BitCast[[8]uint8](words) // words is a [4]uint16
//
// Neither type may hold a pointer or a bool, or have padding. That is a fault in a kernel, and a panic with a [Finding] on the host.
func BitCast[U, T any](v T) U {
	must(core.CheckBitCast(reflect.TypeFor[U](), reflect.TypeFor[T]()))
	var to [1]U
	copy(core.BytesOf(to[:]), core.BytesOf([]T{v}))
	return to[0]
}
