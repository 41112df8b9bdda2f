package grid

import "unsafe"

// Load is b[i]. Unless b is volatile it is a plain access: it must be ordered
// with other threads' stores, and may return a stale value if it is not.
func (b Buffer[T]) Load(t *Thread, i int) T {
	return load(b, t, i, func(b Buffer[T], t *Thread, i int) (v T) {
		if j := b.v.Pos + i; uint(j) < uint(b.v.N) && b.v.H.DirectKey == t.s.Key {
			return *(*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b.v.H.Bytes)), b.v.Start+j*int(unsafe.Sizeof(v))))
		}
		return b.v.Load(t.core(), i)
	})
}

// Store is b[i] = v. Unless b is volatile it is a plain access: it must be
// ordered with other threads' loads and stores.
func (b Buffer[T]) Store(t *Thread, i int, v T) {
	store(b, t, i, v, func(b Buffer[T], t *Thread, i int, v T) {
		if j := b.v.Pos + i; uint(j) < uint(b.v.N) && b.v.H.DirectKey == t.s.Key {
			*(*T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b.v.H.Bytes)), b.v.Start+j*int(unsafe.Sizeof(v)))) = v
		} else {
			b.v.Store(t.core(), i, v)
		}
	})
}

// Load and Store must inline, which a test pins, and their bodies pass Go's budget for that. A literal
// has a larger budget, and calling a parameter counts for little, so the bodies go through these two.

func load[T any](b Buffer[T], t *Thread, i int, body func(Buffer[T], *Thread, int) T) T {
	return body(b, t, i)
}

func store[T any](b Buffer[T], t *Thread, i int, v T, body func(Buffer[T], *Thread, int, T)) {
	body(b, t, i, v)
}
