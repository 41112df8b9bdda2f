package devmath

import "math"

// The polynomials in this package are minimax fits on the stated ranges.

// ln2Hi has few enough bits that its product with an exponent is exact.
const (
	ln2Hi = 0x1.62e4p-1
	ln2Lo = math.Ln2 - ln2Hi
)

// Exp is expf, and __expf, within 2 ulp.
func Exp(x float32) float32 {
	x = clamp(x, -104, 89)
	n, k := nearest(mul(x, math.Log2E))
	return scaledExp(x-mul(n, ln2Hi)-mul(n, ln2Lo), k)
}

// Exp2 is exp2f, within 2 ulp.
func Exp2(x float32) float32 {
	x = clamp(x, -151, 129)
	n, k := nearest(x)
	return scaledExp(mul(x-n, math.Ln2), k)
}

// clamp lets a NaN through.
func clamp(x, lo, hi float32) float32 {
	if x < lo {
		x = lo
	}
	if x > hi {
		x = hi
	}
	return x
}

// scaledExp returns 2^k e^r for |r| ≤ ln(2)/2. It scales in two steps, to reach subnormals and infinity.
func scaledExp(r float32, k int32) float32 {
	r2 := mul(r, r)
	p := 0.49999994 + mul(r, 0.16666521) + mul(r2, 0.041668277+mul(r, 0.008368687)+mul(r2, 0.0013819826))
	return mul(mul(1+(r+mul(r2, p)), pow2(k>>1)), pow2(k-k>>1))
}

func pow2(k int32) float32 { return math.Float32frombits(uint32(k+127) << 23) }

// Log is logf, and __logf, within 1 ulp.
func Log(x float32) float32 {
	k, f, tail := logParts(x)
	return logEdges(x, mul(k, ln2Hi)+(f+(tail+mul(k, ln2Lo))))
}

// Log2 is log2f, and __log2f, within 1 ulp.
func Log2(x float32) float32 {
	const eHi = 0x1.716p0 // log2(e)
	k, f, tail := logParts(x)
	return logEdges(x, k+scaleLog(f, tail, eHi, math.Log2E-eHi))
}

// Log10 is log10f, and __log10f, within 2 ulp.
func Log10(x float32) float32 {
	const eHi, twoHi = 0x1.bccp-2, 0x1.344p-2 // log10(e) and log10(2)
	k, f, tail := logParts(x)
	return logEdges(x, mul(k, twoHi)+(scaleLog(f, tail, eHi, math.Log10E-eHi)+mul(k, math.Ln2/math.Ln10-twoHi)))
}

// scaleLog returns (f+tail)·(cHi+cLo). cHi has 12 bits, so that the main product is exact.
func scaleLog(f, tail, cHi, cLo float32) float32 {
	hi := math.Float32frombits(math.Float32bits(f+tail) &^ 0xfff)
	return mul(hi, cHi) + (mul(f-hi+tail, cHi+cLo) + mul(hi, cLo))
}

// logParts splits a positive x so that ln(x) = k ln(2) + f + tail, with 1+f between √½ and √2.
func logParts(x float32) (k, f, tail float32) {
	if x < MinNormal {
		x, k = mul(x, 1<<23), -23
	}
	b := int32(math.Float32bits(x))
	e := (b - int32(math.Float32bits(math.Sqrt2/2))) >> 23
	f = math.Float32frombits(uint32(b-e<<23)) - 1

	// ln(1+f) = 2 atanh(s) = f - f²/2 + s(f²/2 + p).
	s := f / (2 + f)
	z, half := mul(s, s), mul(0.5, mul(f, f))
	p := mul(z, 0.66666776+mul(z, 0.39977577+mul(z, 0.29871053)))
	return k + float32(e), f, mul(s, half+p) - half
}

// logEdges returns y if x is positive and finite, and otherwise x's logarithm.
func logEdges(x, y float32) float32 {
	switch {
	case x > 0 && x <= math.MaxFloat32:
		return y
	case x == 0:
		return -Inf()
	case x > 0:
		return x
	}
	return NaN()
}

// FastPow is __powf: Exp2(y * Log2(x)). Its error grows with that product, and a negative x gives a NaN.
func FastPow(x, y float32) float32 { return Exp2(mul(y, Log2(x))) }

// Tanh is tanhf, and __tanhf, within 2 ulp.
func Tanh(x float32) float32 {
	a := Abs(x)
	if a < 0.625 {
		z := mul(a, a)
		p := -0.33333284 + mul(z, 0.13331485+mul(z, -0.05374299+mul(z, 0.02064901+mul(z, -0.005715355))))
		a += mul(a, mul(z, p))
	} else {
		a = 1 - 2/(Exp(a+a)+1)
	}
	return Copysign(a, x)
}

// Erf is erff, within 2 ulp.
func Erf(x float32) float32 {
	a := Abs(x)
	if a < 1 {
		z := mul(a, a)
		p := -0.026855126 + mul(z, 0.005190734+mul(z, -0.00080307614+mul(z, 7.920368e-05)))
		a += mul(a, 0.12837917+mul(z, -0.3761263+mul(z, 0.11283618+mul(z, p))))
	} else {
		u := clamp(a, 1, 4) - 1 // the polynomial is ln(erfc(u+1))
		p := -0.041262165 + mul(u, 0.00945244+mul(u, -0.0014806791+mul(u, 8.99248e-05)))
		a = 1 - Exp(-1.8496056+mul(u, -2.6389627+mul(u, -0.8431724+mul(u, p))))
	}
	return Copysign(a, x)
}
