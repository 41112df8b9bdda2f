package grid

import "github.com/simt/simt/internal/core"

// Overlap reports whether a and b share any memory.
func Overlap[T, U any](a Buffer[T], b Buffer[U]) bool {
	if a.Len() == 0 || b.Len() == 0 {
		return false
	}
	aStart, aEnd := a.extent()
	bStart, bEnd := b.extent()
	return aStart < bEnd && bStart < aEnd
}

func (b Buffer[T]) extent() (start, end uintptr) {
	bytes := core.BytesOf(b.d[:cap(b.d)])
	return core.Address(bytes), core.Address(bytes) + uintptr(len(bytes))
}
