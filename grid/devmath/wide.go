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

// Hypot is hypotf.
func Hypot(x, y float32) float32 { return float32(math.Hypot(float64(x), float64(y))) }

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

// Erfc is erfcf.
func Erfc(x float32) float32 { return float32(math.Erfc(float64(x))) }

// Erfinv is erfinvf.
func Erfinv(x float32) float32 { return float32(math.Erfinv(float64(x))) }

// Normcdf is normcdff.
func Normcdf(x float32) float32 { return float32(0.5 * math.Erfc(-float64(x)/math.Sqrt2)) }

// Gamma is tgammaf.
func Gamma(x float32) float32 { return float32(math.Gamma(float64(x))) }

// Mod is fmodf. It is exact.
func Mod(x, y float32) float32 { return float32(math.Mod(float64(x), float64(y))) }

// Remainder is remainderf. It is exact.
func Remainder(x, y float32) float32 { return float32(math.Remainder(float64(x), float64(y))) }

// Lgamma is lgammaf.
func Lgamma(x float32) float32 {
	y, _ := math.Lgamma(math.Max(float64(x), -math.MaxFloat64))
	return float32(y)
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
