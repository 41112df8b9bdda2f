package arm64

import (
	"math"

	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// exp rounds at the same steps as math.Exp does on arm64: it takes out a power
// of two, and finds e^r for the rest as 1 + r + r*c/(2-c), where c is a polynomial in r.
func exp(b *builder, _ int64, in ...vec) vec {
	b.Need("KnownExp")
	const (
		ln2Hi, ln2Lo = 0x1.62e42feep-1, 0x1.a39ef35793c76p-33
		overflow     = 0x1.62e42fefa39efp9
		underflow    = -0x1.74910d52d3051p9
		fractionBits = 52
	)
	f := func(x float64) vec { return b.SplatFloat(8, x) }
	op := func(op *isa.Op, in ...vec) vec { return b.Op(op, 8, in...) }

	x := in[0]
	half := b.Blend(8, b.SignBits(8), x, f(0.5)) // with the sign of x: a blend goes bit by bit
	power := b.Op(isa.Float64ToInt64, 0, op(isa.FMA, x, f(math.Log2E), half))
	k := b.Op(isa.Int64ToFloat64, 0, power)
	hi, lo := op(isa.SubMul, k, f(ln2Hi), x), op(isa.FloatMul, k, f(ln2Lo))
	r := op(isa.FloatSub, hi, lo)

	square, sum := op(isa.FloatMul, r, r), f(0x1.6376972bea4d0p-25)
	for _, term := range []float64{-0x1.bbd41c5d26bf1p-20, 0x1.1566aaf25de2cp-14, -0x1.6c16c16bebd93p-9, 0x1.5555555555555p-3} {
		sum = op(isa.FMA, sum, square, f(term))
	}
	c := op(isa.SubMul, square, sum, r)
	quotient := op(isa.FloatDiv, op(isa.FloatMul, r, c), op(isa.FloatSub, f(2), c))
	y := op(isa.FloatSub, f(1), op(isa.FloatSub, op(isa.FloatSub, lo, quotient), hi))

	// The power goes into the exponent. A result that would be subnormal is made too large, and then scaled down.
	y = op(isa.Add, y, b.ShiftLeft(8, power, fractionBits))
	isSubnormal := op(isa.Greater, b.Splat(8, 1<<fractionBits), y)
	excess := b.Op(isa.And, 0, isSubnormal, b.Splat(8, fractionBits<<fractionBits))
	y = op(isa.FloatMul, op(isa.Add, y, excess), op(isa.Sub, f(1), excess))

	// A NaN goes the way of the numbers near zero, and so stays.
	y = b.Blend(8, b.Each("facge {0}.2d, {1}.2d, {2}.2d", x, f(0x1p-28)), y, op(isa.FloatAdd, x, f(1)))
	y = b.Blend(8, op(isa.FloatGreater, x, f(overflow)), f(math.Inf(1)), y)
	return b.Op(isa.AndNot, 0, y, op(isa.FloatLess, x, f(underflow)))
}
