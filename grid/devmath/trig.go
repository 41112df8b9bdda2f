package devmath

import "math"

// fastLimit bounds the arguments that FastSin and FastCos reduce accurately.
const fastLimit = 1 << 14

// Sin is sinf, within 2 ulp.
func Sin(x float32) float32 {
	if Abs(x) > fastLimit {
		return float32(math.Sin(float64(x)))
	}
	return FastSin(x)
}

// Cos is cosf, within 2 ulp.
func Cos(x float32) float32 {
	if Abs(x) > fastLimit {
		return float32(math.Cos(float64(x)))
	}
	return FastCos(x)
}

// Sincos is sincosf.
func Sincos(x float32) (sin, cos float32) { return Sin(x), Cos(x) }

// FastSin is __sinf. It equals [Sin] up to |x| = 16384, and loses accuracy beyond.
func FastSin(x float32) float32 {
	r, quarters := reduceAngle(Abs(x))
	return math.Float32frombits(math.Float32bits(sinAfter(r, quarters)) ^ math.Float32bits(x)&signBit)
}

// FastCos is __cosf. It equals [Cos] up to |x| = 16384, and loses accuracy beyond.
func FastCos(x float32) float32 {
	r, quarters := reduceAngle(Abs(x))
	return sinAfter(r, quarters+1)
}

// FastTan is __tanf: FastSin(x) / FastCos(x).
func FastTan(x float32) float32 { return FastSin(x) / FastCos(x) }

// reduceAngle returns x less the nearest number of quarter turns, and that number.
func reduceAngle(x float32) (r float32, quarters int32) {
	// π/2 in pieces, whose products with n are exact but for the last.
	const p1, p2, p3, p4 = 0x1.92p0, 0x1.fb8p-12, -0x1.5ep-23, 0x1.0b8p-34
	const p5 = math.Pi/2 - p1 - p2 - p3 - p4
	n, quarters := nearest(mul(x, 2/math.Pi))
	exact := x - mul(n, p1) - mul(n, p2)
	hi := exact - mul(n, p3)
	lo := exact - hi - mul(n, p3)
	return clamp(hi+(lo-mul(n, p4))-mul(n, p5), -1, 1), quarters
}

// sinAfter returns sin(r + quarters·π/2) for |r| ≤ π/4.
func sinAfter(r float32, quarters int32) float32 {
	z := mul(r, r)
	y := r + mul(mul(r, z), -0.16666655+mul(z, 0.008332187+mul(z, -0.00019517807)))
	cos := 1 + mul(z, -0.5+mul(z, 0.041666646+mul(z, -0.0013887301+mul(z, 2.4430661e-05))))
	if quarters&1 != 0 {
		y = cos
	}
	return math.Float32frombits(math.Float32bits(y) ^ uint32(quarters&2)<<30)
}

// Sinpi is sinpif: sin(πx), with no error from rounding π.
func Sinpi(x float32) float32 {
	r := math.Remainder(float64(x), 2)
	if r = math.Copysign(min(math.Abs(r), 1-math.Abs(r)), r); r == 0 {
		return Copysign(0, x)
	}
	return float32(math.Sin(math.Pi * r))
}

// Cospi is cospif: cos(πx), with no error from rounding π.
func Cospi(x float32) float32 {
	return float32(math.Sin(math.Pi * (0.5 - math.Abs(math.Remainder(float64(x), 2)))))
}

// Tan is tanf.
func Tan(x float32) float32 { return float32(math.Tan(float64(x))) }

// Asin is asinf.
func Asin(x float32) float32 { return float32(math.Asin(float64(x))) }

// Acos is acosf.
func Acos(x float32) float32 { return float32(math.Acos(float64(x))) }

// Atan is atanf.
func Atan(x float32) float32 { return float32(math.Atan(float64(x))) }

// Atan2 is atan2f.
func Atan2(y, x float32) float32 { return float32(math.Atan2(float64(y), float64(x))) }
