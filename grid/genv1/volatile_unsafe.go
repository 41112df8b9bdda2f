package genv1

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
)

// IsVolatile reports whether a buffer is, and has elements.
func IsVolatile[T any](buffer grid.Buffer[T]) bool {
	v := bridge.View(buffer)
	return v.N > 0 && v.H.IsVolatile()
}

// RequirePlain requires that one of the kernel's buffers is not volatile.
func RequirePlain[T any](buffer grid.Buffer[T]) {
	if IsVolatile(buffer) {
		panic(fmt.Sprintf("the argument %q is volatile, which matters to how the kernel uses it; call Volatile in the kernel", buffer.Name()))
	}
}

// AdmitVolatile says, after [Plain], that every access to one of the kernel's buffers is a volatile one.
func AdmitVolatile[T any](b *Block, buffer grid.Buffer[T]) {
	if i := slices.Index(b.volatile, bridge.View(buffer).H); i >= 0 {
		b.volatile = slices.Delete(b.volatile, i, i+1)
	}
}

// StoresMayRepeat reports whether no thread can tell if a plain store is made twice, as it could of a volatile buffer.
func (b *Block) StoresMayRepeat() bool { return len(b.volatile) == 0 }

// LoadVolatile returns *p. As the library does, it moves 2, 4 or 8 bytes at once, out of the race detector's sight.
//
//go:norace
//go:nocheckptr
func LoadVolatile[T any](p *T) (v T) {
	switch to, from := unsafe.Pointer(&v), unsafe.Pointer(p); unsafe.Sizeof(v) {
	case 2:
		*(*uint16)(to) = *(*uint16)(from)
	case 4:
		*(*uint32)(to) = *(*uint32)(from)
	case 8:
		*(*uint64)(to) = *(*uint64)(from)
	default:
		v = *p
	}
	return v
}

// StoreVolatile is *p = v, in the way of [LoadVolatile].
//
//go:norace
//go:nocheckptr
func StoreVolatile[T any](p *T, v T) {
	switch to, from := unsafe.Pointer(p), unsafe.Pointer(&v); unsafe.Sizeof(v) {
	case 2:
		*(*uint16)(to) = *(*uint16)(from)
	case 4:
		*(*uint32)(to) = *(*uint32)(from)
	case 8:
		*(*uint64)(to) = *(*uint64)(from)
	default:
		*p = v
	}
}
