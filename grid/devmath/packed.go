package devmath

// PerByte applies f to each of the four pairs of bytes in x and y. It stands for
// the intrinsics whose names end in 4; T says whether they are signed:
//
//	devmath.PerByte(x, y, func(a, b int8) int8 { return max(a, b) }) // __vmaxs4
func PerByte[T int8 | uint8](x, y uint32, f func(a, b T) T) uint32 {
	var r uint32
	for i := range uint32(4) {
		r |= uint32(uint8(f(T(x>>(8*i)), T(y>>(8*i))))) << (8 * i)
	}
	return r
}

// PerHalfword is [PerByte] for the two pairs of 16-bit halves: the intrinsics whose names end in 2.
func PerHalfword[T int16 | uint16](x, y uint32, f func(a, b T) T) uint32 {
	return uint32(uint16(f(T(x), T(y)))) | uint32(uint16(f(T(x>>16), T(y>>16))))<<16
}

// Dp4a is __dp4a: z plus the dot product of x's and y's four bytes, which are signed if T is.
func Dp4a[T ~int32 | ~uint32](x, y, z T) T {
	for i := range uint32(4) {
		z += (x << (8 * i) >> 24) * (y << (8 * i) >> 24)
	}
	return z
}

// Dp2a is __dp2a_lo: z plus the dot product of x's two halves and y's two low
// bytes, which are signed if T is. For __dp2a_hi, pass y>>16.
func Dp2a[T ~int32 | ~uint32](x, y, z T) T {
	return z + (x<<16>>16)*(y<<24>>24) + (x>>16)*(y<<16>>24)
}
