package vector

import (
	"go/token"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// Package math has only float64s, so kernels convert to those and back. Often the same bits can be had in float32,
// with twice the lanes and far quicker roots and quotients.

// inFloat32 computes float32(x) for a float64 without leaving 32 bits, or returns nil.
func (e *emitter) inFloat32(x ir.Expr) Vec {
	if quotient, ok := x.(*ir.Binary); ok {
		one, _ := quotient.X.(*ir.Const)
		root, _ := quotient.Y.(*ir.Call)
		if quotient.Op != token.QUO || one == nil || floatOf(one) != 1 || root == nil || root.Func != ir.MathSqrt {
			return nil
		}
		if args := e.float32Operands(root); args != nil && e.target.has(isa.FMA, 4) {
			return e.inverseRoot(args[0])
		}
		return nil
	}

	c, ok := x.(*ir.Call)
	if !ok || roundedOnce[c.Func] == nil && !slices.Contains([]ir.Func{ir.MathAbs, ir.MathMin, ir.MathMax}, c.Func) {
		return nil
	}
	switch args := e.float32Operands(c); {
	case args == nil:
		return nil
	case c.Func == ir.MathAbs:
		return e.Op(isa.AndNot, 0, args[0], e.SignBits(4))
	case c.Func == ir.MathMin || c.Func == ir.MathMax:
		return e.mathMinMax(c.Func == ir.MathMax, 4, args[0], args[1])
	default:
		return e.Op(roundedOnce[c.Func], 4, args[0])
	}
}

// float32Operands computes a call's operands as float32s, if each is one. Otherwise it returns nil.
func (e *emitter) float32Operands(c *ir.Call) (all []Vec) {
	for _, arg := range c.Args {
		constant, _ := arg.(*ir.Const)
		widened, _ := arg.(*ir.Convert)
		switch {
		case constant != nil && float64(float32(floatOf(constant))) == floatOf(constant):
			all = append(all, e.SplatFloat(4, floatOf(constant)))
		case widened != nil && isFloat(widened.X.Type()) && sizeOf(widened.X.Type()) == 4:
			all = append(all, e.low(widened.X))
		default:
			return nil
		}
	}
	return all
}

// inverseRoot returns float32(1 / math.Sqrt(float64(x))). It takes an estimate y, and corrects that by the series of
// y / sqrt(1 + excess), where excess is x*y*y - 1.
//
// The correction is good to one part in 1<<22 of itself, so it is made twice: too small and too large by twice that.
// If both round to one float32, then so does the float64. In a lane in a thousand or fewer they do not, nor for an x
// that has no finite estimate, and the float64s decide.
func (e *emitter) inverseRoot(x Vec) Vec {
	const margin = 1.0 / (1 << 22)
	f := func(n float64) Vec { return e.SplatFloat(4, n) }
	fma := func(x, y, z Vec) Vec { return e.Op(isa.FMA, 4, x, y, z) }
	inverse := func(size int64, v Vec) Vec {
		return e.Op(isa.FloatDiv, size, e.SplatFloat(size, 1), e.Op(isa.Sqrt, size, v))
	}
	var y Vec
	if e.target.has(isa.EstimateInverseRoot, 0) {
		y = e.Op(isa.EstimateInverseRoot, 0, x)
	} else {
		y = inverse(4, x)
	}

	// x*y is exactly high + low.
	high := e.Op(isa.FloatMul, 4, x, y)
	low := fma(x, y, e.Op(isa.Xor, 0, high, e.SignBits(4)))
	excess := fma(low, y, fma(high, y, f(-1)))
	scale, rest := e.Op(isa.FloatMul, 4, y, excess), fma(excess, f(-5.0/16), f(3.0/8))
	small := fma(scale, fma(excess, rest, f(-0.5+margin)), y)
	large := fma(scale, fma(excess, rest, f(-0.5-margin)), y)

	inDoubt := func(slow regalloc.Label) { e.IfAny(e.active(e.Op(isa.FloatNotEqual, 4, small, large)), slow) }
	return e.Either(inDoubt, func() Vec { return small }, func() Vec {
		return e.Op(isa.Float64ToFloat32, 0, inverse(8, e.Op(isa.Float32ToFloat64, 0, x)))
	})
}
