package core

import (
	"unsafe"

	"github.com/klauspost/cpuid/v2"
)

// Window returns the elements that v may reach. Only code that may bypass the engine can touch them.
func Window[T any](v View[T]) []T {
	if v.N == 0 {
		return nil
	}
	return unsafe.Slice(As[T](v.H.Bytes[v.Start:]), v.N)
}

// Scratch returns n aligned bytes that are the thread's until the next call.
func (t *Thread) Scratch(n int) []byte {
	if n <= int(unsafe.Sizeof(t.small)) {
		return unsafe.Slice((*byte)(unsafe.Pointer(&t.small)), unsafe.Sizeof(t.small))[:n]
	}
	if n > len(t.scratch) {
		t.scratch = make([]byte, RoundUp(n, 16))
	}
	return t.scratch[:n]
}

// SizeOf returns the size of a T.
func SizeOf[T any]() int {
	var v T
	return int(unsafe.Sizeof(v))
}

// As reads the start of b as a T.
func As[T any](b []byte) *T { return (*T)(unsafe.Pointer(unsafe.SliceData(b))) }

// BytesOf returns the memory of s.
func BytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*SizeOf[T]())
}

// Address returns where b starts.
func Address(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }

// Distance returns the bytes from base to p.
func Distance[T, F any](base *T, p *F) int {
	return int(uintptr(unsafe.Pointer(p)) - uintptr(unsafe.Pointer(base)))
}

// ToBits returns the bits of a value of at most 16 bytes, and zeros for a larger one.
func ToBits[T any](v T) Bits {
	// To read all of b just after a store to a part of it would stall the CPU.
	if unsafe.Sizeof(v) == 4 && unsafe.Alignof(v) == 4 {
		return Bits{Lo: uint64(*(*uint32)(unsafe.Pointer(&v)))}
	}
	var all Bits
	if unsafe.Sizeof(v) <= unsafe.Sizeof(all) {
		*(*T)(unsafe.Pointer(&all)) = v
	}
	return all
}

// FromBits is the inverse of ToBits.
func FromBits[T any](b Bits) T { return *(*T)(unsafe.Pointer(&b)) }

// toWord returns the bits of a value of 1, 2, 4 or 8 bytes.
func toWord[T any](v T) uint64 {
	switch p := unsafe.Pointer(&v); unsafe.Sizeof(v) {
	case 1:
		return uint64(*(*uint8)(p))
	case 2:
		return uint64(*(*uint16)(p))
	case 4:
		return uint64(*(*uint32)(p))
	default:
		return *(*uint64)(p)
	}
}

func fromWord[T any](word uint64) T { return *(*T)(unsafe.Pointer(&word)) }

// CacheLine is the CPU's cache line size.
var CacheLine = max(cpuid.CPU.CacheLine, 64)

// NewBytes returns n zero bytes that start on a multiple of align, and share no such unit with other data.
func NewBytes(n, align int) []byte {
	b := make([]byte, RoundUp(n, align)+align)
	start := int(-Address(b) & uintptr(align-1))
	return b[start : start+n]
}
