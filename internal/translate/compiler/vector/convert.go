package vector

import (
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// convert computes a conversion between numbers, in lanes of size bytes.
func (e *emitter) convert(c *ir.Convert, size int64) Vec {
	from := c.X.Type()
	switch {
	case isInteger(from) && isFloat(c.T):
		return e.integerToFloat(c.X, size)
	case isInteger(from) && size == 8:
		return e.wide(c.X)
	case isInteger(from):
		return e.low(c.X)
	case isInteger(c.T):
		return e.floatToInteger(c, size)
	case sizeOf(from) == size:
		return e.natural(c.X)
	case size == 8:
		return e.Op(isa.Float32ToFloat64, 0, e.low(c.X))
	}
	if v := e.inFloat32(c.X); v != nil {
		return v
	}
	return e.Op(isa.Float64ToFloat32, 0, e.wide(c.X))
}

// byFloatSize returns the first operation for a float32, and the second for a float64.
func byFloatSize(size int64, of32, of64 *isa.Op) *isa.Op {
	if size == 4 {
		return of32
	}
	return of64
}

// toFloat64 converts an integer that fits 32 bits.
func (e *emitter) toFloat64(x ir.Expr) Vec {
	if e.fit(x) == signExtended {
		return e.Op(isa.Int32ToFloat64, 0, e.low(x))
	}
	lowered := e.Op(isa.Xor, 0, e.low(x), e.SignBits(4)) // by 1<<31, and so an int32
	return e.Op(isa.FloatAdd, 8, e.Op(isa.Int32ToFloat64, 0, lowered), e.SplatFloat(8, 1<<31))
}

func (e *emitter) integerToFloat(x ir.Expr, size int64) Vec {
	switch how := e.fit(x); {
	case how != tooWide && size == 8:
		return e.toFloat64(x)
	case how == signExtended:
		return e.Op(isa.Int32ToFloat32, 0, e.low(x))
	case how == zeroExtended: // the first step is exact, so it rounds once
		return e.Op(isa.Float64ToFloat32, 0, e.toFloat64(x))
	case isUnsigned(x.Type()) && !e.isNatural(x):
		return e.Op(byFloatSize(size, isa.Uint64ToFloat32, isa.Uint64ToFloat64), 0, e.wide(x))
	}
	return e.Op(byFloatSize(size, isa.Int64ToFloat32, isa.Int64ToFloat64), 0, e.wide(x))
}

// floatToInteger follows Go's compiler, which matters for a float that is out of range.
func (e *emitter) floatToInteger(c *ir.Convert, size int64) Vec {
	pick := func(of32, of64 *isa.Op) *isa.Op { return byFloatSize(sizeOf(c.X.Type()), of32, of64) }
	x := e.natural(c.X)
	switch {
	case sizeOf(c.T) == 4 && isUnsigned(c.T):
		return e.Op(pick(isa.Float32ToUint32, isa.Float64ToUint32), 0, x)
	case sizeOf(c.T) < 8: // a smaller type is cut from an int32
		return e.Op(pick(isa.Float32ToInt32, isa.Float64ToInt32), 0, x)
	}
	whole, low := pick(isa.Float32ToInt64, isa.Float64ToInt64), pick(isa.Float32ToInt64Low, isa.Float64ToInt64Low)
	if isUnsigned(c.T) {
		whole = pick(isa.Float32ToUint64, isa.Float64ToUint64)
	}
	switch {
	case !e.target.has(whole, 0):
		decline("threads convert a float to a %s; to avoid that, convert to a 32-bit integer first", c.T.Underlying())
	case size == 8:
		return e.Op(whole, 0, x)
	case isSigned(c.T) && e.target.has(low, 0):
		return e.Op(low, 0, x)
	}
	return e.Op(isa.Truncate, 0, e.Op(whole, 0, x))
}
