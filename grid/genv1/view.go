package genv1

import (
	"reflect"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
)

// Generated code holds a Buffer as the fields of core.View, and works on those.

// A Handle stands for an allocation. It is nil in the zero Buffer.
type Handle *core.Handle

// HandleOf returns a buffer's allocation.
func HandleOf[T any](buffer grid.Buffer[T]) Handle { return bridge.View(buffer).H }

// WindowStart returns the byte of its allocation at which a buffer's window begins.
func WindowStart[T any](buffer grid.Buffer[T]) int { return bridge.View(buffer).Start }

// WindowLen returns the number of elements in a buffer's window.
func WindowLen[T any](buffer grid.Buffer[T]) int { return bridge.View(buffer).N }

// WindowPos returns the index in its window that a buffer points to.
func WindowPos[T any](buffer grid.Buffer[T]) int { return bridge.View(buffer).Pos }

// ArgumentPos is WindowPos for Setup, where it declines a pointer that is further astray than any memory is long.
func ArgumentPos[T any](buffer grid.Buffer[T]) int {
	pos := WindowPos(buffer)
	insist(Between(pos, -1<<48, 1<<48), "an argument points far outside its buffer")
	return pos
}

// Window puts a buffer together again.
func Window[T any](h Handle, start, n, pos int) grid.Buffer[T] {
	return bridge.Buffer(core.View[T]{H: h, Start: start, N: n, Pos: pos})
}

// Elems returns the elements of a buffer's window.
func Elems[T any](buffer grid.Buffer[T]) Mem[T] { return core.Window(bridge.View(buffer)) }

// Cast returns the bytes of a Mem, or of other Bytes, as they hold values of type U.
func Cast[U, T any](mem []T) Bytes[U] { return core.BytesOf(mem) }

// Volatile returns the handle that Buffer.Volatile gives.
func Volatile(h Handle) Handle {
	if h == nil {
		return nil
	}
	return h.Volatile
}

// SameAllocation reports whether two handles are on one allocation, or are both nil.
func SameAllocation(a, b Handle) bool { return (*core.Handle)(a).Same(b) }

// StartsAligned reports whether an allocation's address is a multiple of a power of two. A wrapped slice's may not be.
func StartsAligned(h Handle, power int) bool {
	return h == nil || core.Address(h.Bytes)&uintptr(power-1) == 0
}

// RequireLayout requires that memory can be viewed as values of type T, and that they need the alignment given.
func RequireLayout[T any](align int) {
	layout := core.LayoutOf(reflect.TypeFor[T]())
	insist(layout.Err == nil && layout.Unlike == nil && layout.Align == align, "it views memory as a type whose layout is refused")
}
