package vector

import (
	"go/token"
	"math"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// roundedOnce has the functions of package math whose result for a float32 is that for a float64, rounded.
var roundedOnce = map[ir.Func]*isa.Op{
	ir.MathSqrt:        isa.Sqrt,
	ir.MathRoundToEven: isa.RoundToEven,
	ir.MathFloor:       isa.Floor,
	ir.MathCeil:        isa.Ceil,
	ir.MathTrunc:       isa.Trunc,
}

// sameAsOp has the other functions that are one operation on their operands.
var sameAsOp = map[ir.Func]*isa.Op{
	ir.MathExp:          isa.Exp,
	ir.MathFMA:          isa.FMA,
	ir.FMA32:            isa.FMA,
	ir.MulAdd:           isa.MulAdd,
	ir.MulSub:           isa.MulSub,
	ir.SubMul:           isa.SubMul,
	ir.MulSubMul:        isa.MulSubMul,
	ir.MulAddMul:        isa.MulAddMul,
	ir.BitsOnesCount:    isa.OnesCount,
	ir.BitsReverse:      isa.Reverse,
	ir.BitsReverseBytes: isa.ReverseBytes,
}

// opFor returns the target's operation that is all of c, or nil.
func (l *loop) opFor(c *ir.Call) *isa.Op {
	op := roundedOnce[c.Func]
	if op == nil {
		op = sameAsOp[c.Func]
	}
	if op == nil || !l.target.has(op, sizeOf(c.Args[0].Type())) {
		return nil
	}
	return op
}

// call computes a pure function. An integer's lanes may have either size, and size is the one that is wanted.
func (e *emitter) call(c *ir.Call, size int64) Vec {
	if op := e.opFor(c); op != nil {
		return e.Op(op, sizeOf(c.Args[0].Type()), e.operands(c)...)
	}
	if e.isLeftToGo(c) {
		return e.callGo(c)
	}
	switch c.Func {
	case ir.FuncMin, ir.FuncMax:
		return e.minMax(c, size)
	case ir.MathMin, ir.MathMax:
		return e.mathMinMax(c.Func == ir.MathMax, 8, e.wide(c.Args[0]), e.wide(c.Args[1]))
	case ir.MathFloat32bits, ir.MathFloat32frombits, ir.MathFloat64bits, ir.MathFloat64frombits:
		return e.natural(c.Args[0])
	case ir.MathAbs:
		return e.Op(isa.AndNot, 0, e.wide(c.Args[0]), e.SignBits(8))
	case ir.MathCopysign:
		magnitude := e.Op(isa.AndNot, 0, e.wide(c.Args[0]), e.SignBits(8))
		return e.Op(isa.Or, 0, magnitude, e.Op(isa.And, 0, e.SignBits(8), e.wide(c.Args[1])))
	case ir.MathIsNaN:
		return e.lowMask(8, e.isNaN(e.wide(c.Args[0])))
	case ir.FromFloat16:
		return e.Op(isa.Float16ToFloat32, 0, e.low(c.Args[0]))
	case ir.ToFloat16:
		return e.Op(isa.Float32ToFloat16, 0, e.low(c.Args[0]))
	case ir.ToBFloat16:
		return e.toBFloat16(e.low(c.Args[0]))
	case ir.Names:
		lane := e.Op(isa.And, 0, e.low(c.Args[1]), e.Splat(4, core.WarpSize-1))
		bit := e.Op(isa.And, 0, e.Op(isa.ShiftRightUnsignedBy, 4, e.low(c.Args[0]), lane), e.Splat(4, 1))
		return e.Op(isa.Equal, 4, bit, e.Splat(4, 1))
	case ir.BitsLen, ir.BitsLeadingZeros, ir.BitsTrailingZeros:
		if e.target.has(isa.OnesCount, sizeOf(c.Args[0].Type())) {
			return e.countBits(c)
		}
	case ir.BitsRotateLeft:
		if sizeOf(c.T) >= 4 {
			return e.rotateLeft(c.Args[0], c.Args[1])
		}
	}
	decline("%v has no vector form", c.Func)
	return nil
}

func (e *emitter) operands(c *ir.Call) (all []Vec) {
	for _, arg := range c.Args {
		all = append(all, e.natural(arg))
	}
	return all
}

// extremes32 has min and max for each way in which integers fit 32 bits.
var extremes32 = map[ir.Func]map[fit]*isa.Op{
	ir.FuncMin: {signExtended: isa.Min32, zeroExtended: isa.Min32Unsigned},
	ir.FuncMax: {signExtended: isa.Max32, zeroExtended: isa.Max32Unsigned},
}

func (e *emitter) minMax(c *ir.Call, size int64) Vec {
	x, y := c.Args[0], c.Args[1]
	if isFloat(c.T) {
		return e.floatMinMax(c.Func == ir.FuncMax, sizeOf(c.T), e.natural(x), e.natural(y))
	}
	if op := extremes32[c.Func][e.fit(x, y)]; op != nil && size == 4 {
		return e.Op(op, 0, e.low(x), e.low(y))
	}
	a, b := e.wide(x), e.wide(y)
	above := e.greater(8, a, b, isUnsigned(c.T))
	if c.Func == ir.FuncMax {
		return e.Blend(8, above, a, b)
	}
	return e.Blend(8, above, b, a)
}

// floatMinMax is the built-in min or max.
func (e *emitter) floatMinMax(isMax bool, size int64, x, y Vec) Vec {
	switch {
	case !isMax:
		return e.Op(isa.FloatMin, size, x, y)
	case e.target.has(isa.FloatMax, size):
		return e.Op(isa.FloatMax, size, x, y)
	}
	sign := e.SignBits(size)
	negated := func(v Vec) Vec { return e.Op(isa.Xor, 0, v, sign) }
	return negated(e.Op(isa.FloatMin, size, negated(x), negated(y)))
}

// mathMinMax is math.Min or math.Max, for which an infinity wins even over a NaN.
func (e *emitter) mathMinMax(isMax bool, size int64, x, y Vec) Vec {
	winner := math.Inf(-1)
	if isMax {
		winner = math.Inf(1)
	}
	inf := e.SplatFloat(size, winner)
	v := e.floatMinMax(isMax, size, x, y)
	v = e.Blend(size, e.Op(isa.FloatNotEqual, size, v, v), e.SplatFloat(size, math.NaN()), v)
	return e.Blend(size, e.or(e.Op(isa.Equal, size, x, inf), e.Op(isa.Equal, size, y, inf)), inf, v)
}

// toBFloat16 rounds floats to their upper halves, to nearest even.
func (e *emitter) toBFloat16(x Vec) Vec {
	const nan, belowHalf = 0x7fff, 0x7fff
	isOdd := e.Op(isa.And, 0, e.ShiftRightUnsigned(4, x, 16), e.Splat(4, 1))
	rounded := e.Op(isa.Add, 4, e.Op(isa.Add, 4, x, e.Splat(4, belowHalf)), isOdd)
	return e.Blend(4, e.Op(isa.FloatNotEqual, 4, x, x), e.Splat(4, nan), e.ShiftRightUnsigned(4, rounded, 16))
}

func (e *emitter) isNaN(wide Vec) Vec { return e.Op(isa.FloatNotEqual, 8, wide, wide) }

// countBits sets the bits that a function of package bits counts, and counts them.
func (e *emitter) countBits(c *ir.Call) Vec {
	x, size := e.natural(c.Args[0]), sizeOf(c.Args[0].Type())
	if c.Func == ir.BitsTrailingZeros {
		return e.Op(isa.OnesCount, size, e.Op(isa.AndNot, 0, e.Op(isa.Sub, size, x, e.Splat(size, 1)), x))
	}
	for by := int64(1); by < 8*size; by *= 2 { // sets all the bits from the highest down
		x = e.Op(isa.Or, 0, x, e.ShiftRightUnsigned(size, x, by))
	}
	if c.Func == ir.BitsLeadingZeros {
		x = e.negate(token.XOR, size, x)
	}
	return e.Op(isa.OnesCount, size, x)
}

func (e *emitter) rotateLeft(x, count ir.Expr) Vec {
	v, size := e.natural(x), sizeOf(x.Type())
	left := ir.NewBinary(token.AND, count, ir.NewInt(8*size-1))
	right := ir.Sub(ir.NewInt(8*size), left)
	return e.Op(isa.Or, 0, e.shiftBy(isa.ShiftLeft, size, v, left), e.shiftBy(isa.ShiftRightUnsigned, size, v, right))
}
