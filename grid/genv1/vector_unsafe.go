package genv1

import "unsafe"

// A Pointer is the start of some memory, as vector code takes it.
type Pointer unsafe.Pointer

// Start returns the address of m's first element.
func Start[T any](m []T) Pointer { return Pointer(unsafe.SliceData(m)) }

// Apart reports whether no byte is in both a and b.
func Apart[T, U any](a []T, b []U) bool {
	p, q := uintptr(Start(a)), uintptr(Start(b))
	return p+uintptr(len(a))*unsafe.Sizeof(a[0]) <= q || q+uintptr(len(b))*unsafe.Sizeof(b[0]) <= p
}
