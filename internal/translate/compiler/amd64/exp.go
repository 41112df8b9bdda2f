package amd64

import (
	"math"

	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// Adding rounder to a float64 leaves a whole number in the low bits.
const rounder = 3 << 51

// A scaler returns x times two to a whole power, rounded once. shifted is the power plus rounder.
type scaler func(b *builder, x, power, shifted vec) vec

// scaleInTwoSteps reaches the subnormals, since the first step is exact.
func scaleInTwoSteps(b *builder, x, _, shifted vec) vec {
	const bias = 1023 // of a float64's exponent
	exponent := b.Op(isa.Sub, 8, shifted, b.Splat(8, int64(math.Float64bits(rounder))-2*bias))
	half := b.ShiftRightUnsigned(8, exponent, 1)
	x = b.Op(isa.FloatMul, 8, x, b.ShiftLeft(8, half, 52))
	return b.Op(isa.FloatMul, 8, x, b.ShiftLeft(8, b.Op(isa.Sub, 8, exponent, half), 52))
}

func scaleAtOnce(b *builder, x, power, _ vec) vec {
	return b.Each("VSCALEFPD {m2}, {1}, {0}", x, power)
}

func exp(scale scaler) vector.Sequence {
	return func(b *builder, _ int64, in ...vec) vec { return expOf(b, in[0], scale) }
}

// expOf rounds at the same steps as math.Exp does on amd64 with FMA: it takes out a power
// of two, sums a Taylor series of e^r - 1 for a sixteenth of the rest, and squares four times.
func expOf(b *builder, x vec, scale scaler) vec {
	b.Need("KnownExp")
	const ln2Hi = 0x1.62e42fefa3p-1
	f := func(x float64) vec { return b.SplatFloat(8, x) }
	add := func(x, y vec) vec { return b.Op(isa.FloatAdd, 8, x, y) }
	mul := func(x, y vec) vec { return b.Op(isa.FloatMul, 8, x, y) }
	subMul := func(x, y, z vec) vec { return b.Each("VFNMADD213PD {m3}, {2}, {t0}", x, y, z) } // z - x*y

	// With the operands in this order, a NaN stays.
	clamped := b.Each("VMINPD {m2}, {1}, {0}", f(710), b.Each("VMAXPD {m2}, {1}, {0}", f(-750), x))
	shifted := add(mul(clamped, f(math.Log2E)), f(rounder))
	power := b.Op(isa.FloatSub, 8, shifted, f(rounder))
	r := subMul(power, f(math.Ln2-ln2Hi), subMul(power, f(ln2Hi), clamped))
	r = mul(r, f(1.0/16))
	sum := f(1.0 / 40320)
	for _, factorial := range []float64{5040, 720, 120, 24, 6, 2, 1} {
		sum = b.Op(isa.FMA, 8, sum, r, f(1/factorial))
	}
	r = mul(r, sum)
	for range 3 {
		r = mul(r, add(r, f(2)))
	}
	r = b.Op(isa.FMA, 8, r, add(r, f(2)), f(1))

	// Go gives up at these powers, even where the result would just fit.
	r = b.Blend(8, b.Op(isa.FloatGreaterEqual, 8, power, f(1024)), f(math.Inf(1)), scale(b, r, power, shifted))
	return b.Op(isa.AndNot, 0, r, b.ToLanes(8, b.Op(isa.FloatLess, 8, power, f(-1075))))
}
