package devmath

import "math/bits"

// Popc is __popc: the number of bits that are set.
func Popc(x uint32) int { return bits.OnesCount32(x) }

// Popc64 is __popcll.
func Popc64(x uint64) int { return bits.OnesCount64(x) }

// Clz is __clz: the number of leading zeros, which is 32 for 0.
func Clz(x uint32) int { return bits.LeadingZeros32(x) }

// Clz64 is __clzll.
func Clz64(x uint64) int { return bits.LeadingZeros64(x) }

// Ffs is __ffs: the position of the lowest set bit, counted from 1, or 0 for 0.
func Ffs(x uint32) int { return bits.Len32(x & -x) }

// Ffs64 is __ffsll.
func Ffs64(x uint64) int { return bits.Len64(x & -x) }

// Fns is __fns: the position of the offset-th set bit of mask, counting from bit
// base upwards, or downwards if offset is negative. Offset 0 asks for bit base
// itself. It returns -1 if there is no such bit.
func Fns(mask uint32, base, offset int) int {
	step := 1
	if offset < 0 {
		step, offset = -1, -offset
	}
	for i := base & 31; uint(i) < 32; i += step {
		if mask>>uint(i)&1 != 0 {
			if offset <= 1 {
				return i
			}
			offset--
		} else if offset == 0 {
			break
		}
	}
	return -1
}

// Brev is __brev: x with its bits in reverse order.
func Brev(x uint32) uint32 { return bits.Reverse32(x) }

// Brev64 is __brevll.
func Brev64(x uint64) uint64 { return bits.Reverse64(x) }

// BytePerm is __byte_perm. Each of the selector's four low nibbles picks a byte
// of the result: 0 to 3 are x's bytes, and 4 to 7 are y's.
func BytePerm(x, y, selector uint32) uint32 {
	var r uint32
	for i := range uint32(4) {
		r |= uint32(join(x, y)>>(selector>>(4*i)&7*8)) & 0xff << (8 * i)
	}
	return r
}

// FunnelShiftL is __funnelshift_l: the upper half of hi:lo << (shift & 31).
func FunnelShiftL(lo, hi, shift uint32) uint32 { return FunnelShiftLC(lo, hi, shift&31) }

// FunnelShiftLC is __funnelshift_lc: the upper half of hi:lo << min(shift, 32).
func FunnelShiftLC(lo, hi, shift uint32) uint32 { return uint32(join(lo, hi) << min(shift, 32) >> 32) }

// FunnelShiftR is __funnelshift_r: the lower half of hi:lo >> (shift & 31).
func FunnelShiftR(lo, hi, shift uint32) uint32 { return FunnelShiftRC(lo, hi, shift&31) }

// FunnelShiftRC is __funnelshift_rc: the lower half of hi:lo >> min(shift, 32).
func FunnelShiftRC(lo, hi, shift uint32) uint32 { return uint32(join(lo, hi) >> min(shift, 32)) }

func join(lo, hi uint32) uint64 { return uint64(hi)<<32 | uint64(lo) }

// MulHi is __mulhi: the upper half of the 64-bit product.
func MulHi(x, y int32) int32 { return int32(int64(x) * int64(y) >> 32) }

// UMulHi is __umulhi.
func UMulHi(x, y uint32) uint32 { return uint32(uint64(x) * uint64(y) >> 32) }

// MulHi64 is __mul64hi: the upper half of the 128-bit product.
func MulHi64(x, y int64) int64 { return int64(UMulHi64(uint64(x), uint64(y))) - x>>63&y - y>>63&x }

// UMulHi64 is __umul64hi.
func UMulHi64(x, y uint64) uint64 {
	hi, _ := bits.Mul64(x, y)
	return hi
}

// Mul24 is __mul24: the product of the operands' low 24 bits, as signed numbers.
func Mul24(x, y int32) int32 { return (x << 8 >> 8) * (y << 8 >> 8) }

// UMul24 is __umul24.
func UMul24(x, y uint32) uint32 { return (x & 0xffffff) * (y & 0xffffff) }

// Sad is __sad, and __usad: |x-y| + z.
func Sad[T ~int32 | ~uint32](x, y T, z uint32) uint32 { return uint32(max(x, y)-min(x, y)) + z }

// HAdd is __hadd, and __uhadd, of integers: (x+y) >> 1 without overflow.
func HAdd[T ~int32 | ~uint32](x, y T) T { return x&y + (x^y)>>1 }

// RHAdd is __rhadd, and __urhadd: (x+y+1) >> 1 without overflow.
func RHAdd[T ~int32 | ~uint32](x, y T) T { return (x | y) - (x^y)>>1 }

// IAbs is abs, and llabs. As on a GPU, the least value is its own.
func IAbs[T ~int | ~int8 | ~int16 | ~int32 | ~int64](x T) T { return max(x, -x) }
