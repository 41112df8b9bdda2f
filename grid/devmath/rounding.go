package devmath

import "math"

// A Rounding says which way an inexact result goes. CUDA names it by a suffix.
type Rounding uint8

// The roundings.
const (
	ToNearest  Rounding = iota // _rn, with ties to even: what Go's operators do
	TowardZero                 // _rz
	Up                         // _ru
	Down                       // _rd
)

// Float32 is __double2float_rz and the like, and by way of float64(n), __int2float_rz and __uint2float_rz.
func (r Rounding) Float32(x float64) float32 {
	f := float32(x)
	b := math.Float32bits(f)
	away := r == Up && x > 0 || r == Down && x < 0
	switch got, want := math.Abs(float64(f)), math.Abs(x); {
	case r == ToNearest:
	case away && got < want:
		b++
	case !away && got > want:
		b--
	}
	return math.Float32frombits(b)
}

// Add is __fadd_rz and the like, and with -y, __fsub_rz.
func (r Rounding) Add(x, y float32) float32 { return r.FMA(x, 1, y) }

// Mul is __fmul_rz and the like.
func (r Rounding) Mul(x, y float32) float32 { return r.Float32(float64(x) * float64(y)) }

// Div is __fdiv_rz and the like, and with an x of 1, __frcp_rz.
func (r Rounding) Div(x, y float32) float32 { return r.Float32(float64(x) / float64(y)) }

// Sqrt is __fsqrt_rz and the like.
func (r Rounding) Sqrt(x float32) float32 { return r.Float32(math.Sqrt(float64(x))) }

// FMA is __fmaf_rz and the like.
func (r Rounding) FMA(x, y, z float32) float32 {
	if r == Down { // operands that cancel give -0
		return r.Float32(-oddFMA(-x, y, -z))
	}
	return r.Float32(oddFMA(x, y, z))
}
