package devmath

import "math"

// These round a float64 result, which puts them within 1 ulp.

// Pow is powf.
func Pow(x, y float32) float32 { return float32(math.Pow(float64(x), float64(y))) }

// Exp10 is exp10f, and __exp10f.
func Exp10(x float32) float32 { return float32(math.Exp(math.Ln10 * float64(x))) }

// Expm1 is expm1f.
func Expm1(x float32) float32 { return float32(math.Expm1(float64(x))) }

// Log1p is log1pf.
func Log1p(x float32) float32 { return float32(math.Log1p(float64(x))) }

// Cbrt is cbrtf.
func Cbrt(x float32) float32 { return float32(math.Cbrt(float64(x))) }

// Rcbrt is rcbrtf.
func Rcbrt(x float32) float32 { return float32(1 / math.Cbrt(float64(x))) }

// Hypot is hypotf.
func Hypot(x, y float32) float32 { return float32(math.Hypot(float64(x), float64(y))) }

// Norm is norm4df, and with a w of 0, norm3df: a vector's length, with no overflow on the way.
func Norm(x, y, z, w float32) float32 { return float32(norm(x, y, z, w)) }

// Rnorm is rnorm4df, and with zeros, rnorm3df and rhypotf: 1/Norm.
func Rnorm(x, y, z, w float32) float32 { return float32(1 / norm(x, y, z, w)) }

func norm(x, y, z, w float32) float64 {
	return math.Hypot(math.Hypot(float64(x), float64(y)), math.Hypot(float64(z), float64(w)))
}

// Sinh is sinhf.
func Sinh(x float32) float32 { return float32(math.Sinh(float64(x))) }

// Cosh is coshf.
func Cosh(x float32) float32 { return float32(math.Cosh(float64(x))) }

// Asinh is asinhf.
func Asinh(x float32) float32 { return float32(math.Asinh(float64(x))) }

// Acosh is acoshf.
func Acosh(x float32) float32 { return float32(math.Acosh(float64(x))) }

// Atanh is atanhf.
func Atanh(x float32) float32 { return float32(math.Atanh(float64(x))) }

// Mod is fmodf. It is exact.
func Mod(x, y float32) float32 { return float32(math.Mod(float64(x), float64(y))) }

// Remainder is remainderf. It is exact.
func Remainder(x, y float32) float32 { return float32(math.Remainder(float64(x), float64(y))) }

// Remquo is remquof: [Remainder], and the sign and three low bits of the quotient.
func Remquo(x, y float32) (remainder float32, quotient int) {
	if remainder = Remainder(x, y); remainder == remainder {
		quotient = int((math.Mod(float64(x), 8*float64(y))-float64(remainder))/float64(y)) % 8
	}
	return remainder, quotient
}

// Logb is logbf.
func Logb(x float32) float32 { return float32(math.Logb(float64(x))) }

// Ilogb is ilogbf. As on a GPU, it is the least int32 for 0 and for a NaN.
func Ilogb(x float32) int {
	if x != x {
		return math.MinInt32
	}
	return math.Ilogb(float64(x))
}

// Ldexp is ldexpf, and scalbnf.
func Ldexp(x float32, exp int) float32 { return float32(math.Ldexp(float64(x), exp)) }

// Frexp is frexpf.
func Frexp(x float32) (frac float32, exp int) {
	f, exp := math.Frexp(float64(x))
	return float32(f), exp
}

// Modf is modff.
func Modf(x float32) (whole, frac float32) {
	if whole = Trunc(x); whole != x {
		frac = x - whole
	}
	return whole, Copysign(frac, x)
}
