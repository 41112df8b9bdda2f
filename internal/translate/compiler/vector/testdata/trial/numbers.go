package trial

import (
	"math"
	"math/bits"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/devmath"
	"github.com/simt/simt/grid/warp"
)

type (
	integer interface {
		int8 | uint8 | int16 | uint16 | int32 | uint32 | int | uint64
	}
	float interface{ float32 | float64 }
)

var (
	_ integers[int8]
	_ integers[uint16]
	_ integers[int32]
	_ integers[uint32]
	_ integers[int]
	_ integers[uint64]
	_ uniforms[uint8]
	_ uniforms[int16]
	_ uniforms[uint32]
	_ uniforms[int]
	_ uniforms[uint64]
	_ floats[float32]
	_ floats[float64]
)

type integers[T integer] struct{ args[T, uint64] }

//simt:kernel
func (k *integers[T]) Run(t *grid.Thread) {
	a, b, put := k.operands(t)
	arithmetic(a, b, put)
}

// uniforms computes on operands that all threads share.
type uniforms[T integer] struct{ args[T, uint64] }

//simt:kernel
func (k *uniforms[T]) Run(t *grid.Thread) {
	own, _, put := k.operands(t)
	a, b := k.a.Load(t, t.BlockIdx.X), k.b.Load(t, t.BlockIdx.X)
	arithmetic(a, b, put)
	taken := uint64(own) // so that the branches stay in the thread loop
	if a < b {
		taken += 1
	}
	if a <= b {
		taken += 2
	}
	if a > b {
		taken += 4
	}
	if a >= b {
		taken += 8
	}
	if a == b {
		taken += 16
	}
	if a != b {
		taken += 32
	}
	put(taken)
}

func arithmetic[T integer](a, b T, put func(uint64)) {
	shift := 64
	put(uint64(a + b))
	put(uint64(a - b*4))
	put(uint64(a * b))
	put(uint64((a&b | -a) ^ ^b&^(a*100)))
	put(uint64(a/(b|1)) + uint64(a%(b|1))<<7)
	put(uint64(a/8) + uint64(a%8)<<9)
	put(uint64(a<<(shift+1)) + uint64(a>>shift) + uint64(a>>(shift/2)))
	put(uint64(a<<uint64(b)) + uint64(a>>uint64(b)))
	put(uint64(a<<(b&63)) + uint64(a>>(b&63)) + uint64(a>>3))
	put(uint64(min(a, b)) - 3*uint64(max(a, b)))
	put(order(a, b))
	put(uint64(int8(a)) + uint64(uint16(b)) + uint64(int32(a)) + uint64(uint32(b)))
	put(uint64(math.Float32bits(float32(a))) + math.Float64bits(float64(b)))
}

// narrowed computes on ints whose bounds lie at the edges of 32 bits.
type narrowed struct{ args[int32, int] }

//simt:kernel
func (k *narrowed) Run(t *grid.Thread) {
	x, y, put := k.operands(t)
	a, b, u, i := int(x), int(y), int(uint32(y)), t.GlobalX()+k.n
	put(a * b)
	put(a * u)
	put(-a)
	put(a / (b | 1))
	put(a % (u | 1))
	put(u/7 + u>>3 + a/16 + a%16)
	put(int(order(a, u) | order(a+1, b)<<6 | order(u, int(uint32(x)))<<12 | order(i, a)<<18))
	put(min(a, u) + max(u, 5) + min(max(i, 0), 99))
	put(i/7 + i%7 + i>>2 + i/32 + i%32)
	by := int(k.a.Load(t, t.BlockIdx.X)>>27 | 1) // the same in all lanes, of either sign, and often a power of two
	put(a/by + a%by + u/(by&15+1) + u%(by&15+1))
	put(a<<(u&63) + a>>(u&63) + u>>(u&63) + int(x>>uint(a*b)) + a*(1<<40))
	put(int(x/(y|1)) + int(x%(y|1)) + k.n*(1<<33+1) + k.n&(1<<40-1) ^ i)
	put(int(uint8(i)) + int(int32(i)*5) + int(float32(i)))
}

type floats[T float] struct{ args[T, T] }

//simt:kernel
func (k *floats[T]) Run(t *grid.Thread) {
	a, b, put := k.operands(t)
	put(a + b)
	put(a - T(b*0.1))
	put(-a / b)
	put(T(a/8) + 0.1)
	put(a / 0.25)
	put(a / 3)
	put(min(a, b))
	put(max(a, b))
	put(T(order(a, b)))
	put(T(float32(a)))
	put(T(int8(a)) + T(uint16(b)))
	put(T(int32(a)))
	put(T(uint32(a)))
	put(T(int(a)))
	put(T(math.Sqrt(float64(a))))
	put(T(math.Floor(float64(a))))
	put(T(math.Ceil(float64(a))))
	put(T(math.Trunc(float64(a))))
	put(T(math.RoundToEven(float64(a))))
	put(T(math.Copysign(math.Abs(float64(a))+1, float64(b))))
	put(T(math.Abs(float64(a))))
	put(T(1 / math.Sqrt(float64(a))))
	put(T(math.Max(0.1, float64(b))))
	put(T(math.Min(float64(a), -1)))
	put(T(math.Min(float64(a), float64(b))))
	put(T(math.Max(float64(a), float64(b))))
	put(T(math.FMA(float64(a), float64(b), 3)))
	put(T(math.Exp(float64(a))))
	put(T(bit(math.IsNaN(float64(a)))))
}

type deviceMath struct{ args[float32, float32] }

//simt:kernel
func (k *deviceMath) Run(t *grid.Thread) {
	a, b, put := k.operands(t)
	put(devmath.Exp(a))
	put(devmath.Log(a))
	put(devmath.Tanh(a))
	put(devmath.Rsqrt(a))
	put(devmath.FMA(a, b, 0.3))
	put(devmath.Max(a, b))
	if a > 0 {
		b += float32(math.Log(float64(a)) + math.Atan2(math.Sin(float64(k.b.Load(t, t.BlockIdx.X))), float64(b)))
	}
	put(b)
	put(float32(devmath.ToInt32(a)))
}

type bitCounts struct{ args[uint64, uint64] }

//simt:kernel
func (k *bitCounts) Run(t *grid.Thread) {
	a, b, put := k.operands(t)
	w := uint32(a)
	put(uint64(bits.OnesCount64(a) | bits.Len64(a)<<8 | bits.LeadingZeros64(a)<<16 | bits.TrailingZeros64(a)<<24))
	put(uint64(bits.OnesCount32(w) | bits.Len32(w)<<8 | bits.LeadingZeros32(w)<<16 | bits.TrailingZeros32(w)<<24))
	put(bits.RotateLeft64(a, int(b)) + uint64(bits.RotateLeft32(w, int(b))+bits.RotateLeft32(w, -7)))
	put(bits.Reverse64(a) + uint64(bits.Reverse32(w)))
	put(bits.ReverseBytes64(a) + uint64(bits.ReverseBytes32(w)))
}

// lanes checks that a warp's mask, which comes from memory, names each thread that gives it.
type lanes struct{ args[uint32, uint32] }

//simt:kernel
func (k *lanes) Run(t *grid.Thread) {
	a, b, put := k.operands(t)
	put(a*b + a>>3)
	put(warp.Ballot(t, k.a.Load(t, t.BlockIdx.X)|uint32(k.n), a > b))
}

// products has the sums that some processors fuse.
type products struct{ args[float32, float32] }

//simt:kernel
func (k *products) Run(t *grid.Thread) {
	a, b, put := k.operands(t)
	put(a*b + 3)
	put(a*0.3 - b)
	put(a - b*0.7)
	put(a*a - b*b)
}
