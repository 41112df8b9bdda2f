package vector

import (
	"go/token"
	"math"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/uniformity"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// lowInteger computes the low 32 bits of an integer operation, or returns nil if that takes all 64.
func (e *emitter) lowInteger(x ir.Expr) Vec {
	switch x := x.(type) {
	case *ir.Call:
		v := e.call(x, 4)
		if len(v) > e.groups {
			return e.Op(isa.Truncate, 0, v)
		}
		return v
	case *ir.Convert:
		return e.convert(x, 4)
	case *ir.Unary:
		return e.negate(x.Op, 4, e.low(x.X))
	case *ir.Binary:
		return e.lowBinary(x)
	}
	panic(unexpected(x))
}

func (e *emitter) lowBinary(b *ir.Binary) Vec {
	if v := e.wrapping(b, 4, e.low); v != nil {
		return v
	}
	n, isPower := log2(b.Y)
	switch {
	case b.Op == token.MUL:
		return e.Op(isa.Mul32, 0, e.low(b.X), e.low(b.Y))
	case b.Op == token.REM && isPower && e.isNeverNegative(b.X):
		return e.Op(isa.And, 0, e.low(b.X), e.Splat(4, 1<<n-1))
	case b.Op == token.SHR && e.fit(b.X) == signExtended:
		return e.shiftBy(isa.ShiftRight, 4, e.low(b.X), b.Y)
	case b.Op == token.SHR && e.fit(b.X) == zeroExtended:
		return e.shiftBy(isa.ShiftRightUnsigned, 4, e.low(b.X), b.Y)
	case isDivision(b) && e.fit(b.X, b.Y) != tooWide:
		return e.lowDivision(b)
	}
	return nil
}

func (e *emitter) isNeverNegative(x ir.Expr) bool { return isUnsigned(x.Type()) || e.isNatural(x) }

// lowDivision computes a quotient or a remainder of integers that fit 32 bits.
func (e *emitter) lowDivision(b *ir.Binary) Vec {
	divide := func() Vec {
		quotient := e.lowQuotient(b.X, b.Y)
		if b.Op == token.QUO {
			return quotient
		}
		return e.Op(isa.Sub, 4, e.low(b.X), e.Op(isa.Mul32, 0, quotient, e.low(b.Y)))
	}
	if _, isConst := b.Y.(*ir.Const); isConst || !e.isUniform(b.Y) {
		return divide()
	}

	// The divisor is often a power of two, and the dividend not negative.
	x, y := e.low(b.X), e.scalar(b.Y)
	test := func(slow regalloc.Label) {
		e.jumpIf(slow, isa.IfSeveralBits, 0, e.register(y))
		if !e.isNatural(b.X) {
			e.ifAnyNegative(x, slow)
		}
	}
	byPower := func() Vec {
		if b.Op == token.REM {
			return e.Op(isa.And, 0, x, e.spreadOut(y.at(-1), 0, 4))
		}
		bits := e.pure(isa.LowestBit, 8, e.register(y))
		return e.Op(isa.ShiftRightUnsignedBy, 4, x, e.spreadOut(of(bits), 0, 4))
	}
	return e.Either(test, byPower, divide)
}

// lowQuotient divides integers that fit 32 bits. A float64 holds them, and the whole part of their quotient, exactly.
func (e *emitter) lowQuotient(x, y ir.Expr) Vec {
	if n, isPower := log2(y); isPower {
		if e.isNatural(x) {
			return e.ShiftRightUnsigned(4, e.low(x), n)
		}
		return e.shift(isa.ShiftRight, 4, e.towardsZero(4, e.low(x), n), n)
	}
	quotient := e.Op(isa.FloatDiv, 8, e.toFloat64(x), e.toFloat64(y))
	if e.relyOn(e.ranges.Unwrapped(&ir.Binary{Op: token.QUO, X: x, Y: y}), math.MinInt32, math.MaxInt32) {
		return e.Op(isa.Float64ToInt32, 0, quotient)
	}
	// The quotient may not be an int32, and processors differ in what they make of that.
	// Adding a large number leaves a whole one in the low bits.
	return e.Op(isa.Truncate, 0, e.Op(isa.FloatAdd, 8, e.Op(isa.Trunc, 8, quotient), e.SplatFloat(8, 3<<51)))
}

// towardsZero adds to the negative lanes what makes a shift by n round as a division does.
func (e *emitter) towardsZero(size int64, v Vec, n int64) Vec {
	return e.Op(isa.Add, size, v, e.Op(isa.And, 0, e.signs(size, v), e.Splat(size, 1<<n-1)))
}

func (e *emitter) negate(op token.Token, size int64, v Vec) Vec {
	if op == token.XOR {
		return e.Op(isa.Xor, 0, v, e.Splat(size, -1))
	}
	return e.Op(isa.Sub, size, e.Splat(size, 0), v)
}

var bitwiseOps = map[token.Token]*isa.Op{
	token.AND:     isa.And,
	token.OR:      isa.Or,
	token.XOR:     isa.Xor,
	token.AND_NOT: isa.AndNot,
}

// wrapping computes, in lanes of size bytes, the operations whose low bits depend
// only on the low bits of their operands. It returns nil for the others, and for most products.
func (e *emitter) wrapping(b *ir.Binary, size int64, compute func(ir.Expr) Vec) Vec {
	switch b.Op {
	case token.ADD:
		return e.Op(isa.Add, size, compute(b.X), compute(b.Y))
	case token.SUB:
		return e.Op(isa.Sub, size, compute(b.X), compute(b.Y))
	case token.AND, token.OR, token.XOR, token.AND_NOT:
		return e.Op(bitwiseOps[b.Op], 0, compute(b.X), compute(b.Y))
	case token.SHL:
		return e.shiftBy(isa.ShiftLeft, size, compute(b.X), b.Y)
	}
	if by, factor, ok := uniformity.Scaling(b); ok {
		if n, isPower := log2(ir.NewInt(by)); isPower {
			return e.ShiftLeft(size, compute(factor), n)
		}
	}
	return nil
}

// wideInteger computes an operation on 64-bit integers.
func (e *emitter) wideInteger(x ir.Expr) Vec {
	switch x := x.(type) {
	case *ir.Call:
		v := e.call(x, 8)
		if len(v) == e.groups { // it counts the bits of a word
			return e.Op(isa.ZeroExtend, 0, v)
		}
		return v
	case *ir.Convert:
		return e.convert(x, 8)
	case *ir.Unary:
		return e.negate(x.Op, 8, e.wide(x.X))
	case *ir.Binary:
		return e.wideBinary(x)
	}
	panic(unexpected(x))
}

func (e *emitter) wideBinary(b *ir.Binary) Vec {
	if v := e.wrapping(b, 8, e.wide); v != nil {
		return v
	}
	if b.Op == token.MUL {
		return e.wideProduct(b.X, b.Y)
	}
	x, shiftRight := e.wide(b.X), isa.ShiftRightUnsigned
	n, isPower := log2(b.Y)
	if isDivision(b) && !isPower {
		return e.EachLane(8, []Vec{x, e.wide(b.Y)}, func(in []regalloc.Mem, out regalloc.Mem) {
			dividend, divisor := e.read(isa.ScalarLoadUnsigned, 8, in[0]), e.read(isa.ScalarLoadUnsigned, 8, in[1])
			e.act(isa.ScalarStore, 8, e.pure(scalarOps[b.Op].of(b.Type()), 0, dividend, divisor), out)
		})
	}
	rounded := x
	if !e.isNeverNegative(b.X) {
		shiftRight = isa.ShiftRight
		if isDivision(b) {
			rounded = e.towardsZero(8, x, n)
		}
	}
	switch b.Op {
	case token.SHR:
		return e.shiftBy(shiftRight, 8, x, b.Y)
	case token.QUO:
		return e.shift(shiftRight, 8, rounded, n)
	case token.REM:
		return e.Op(isa.Sub, 8, x, e.Op(isa.And, 0, rounded, e.Splat(8, -1<<n)))
	}
	panic(unexpected(b))
}

// wideProduct multiplies by halves. That of the two high ones lies wholly above 64 bits.
func (e *emitter) wideProduct(x, y ir.Expr) Vec {
	a, b := e.wide(x), e.wide(y)
	if e.fit(x, y) == signExtended {
		return e.Op(isa.MulHalves, 0, a, b)
	}
	if e.target.has(isa.Mul64, 0) && e.fit(x) == tooWide && e.fit(y) == tooWide {
		return e.Op(isa.Mul64, 0, a, b)
	}
	product := e.Op(isa.MulHalvesUnsigned, 0, a, b)
	addHigh := func(factor ir.Expr, own, other Vec) {
		if !e.relyOn(e.ranges.Of(factor), 0, math.MaxUint32) {
			cross := e.Op(isa.MulHalvesUnsigned, 0, e.ShiftRightUnsigned(8, own, 32), other)
			product = e.Op(isa.Add, 8, product, e.ShiftLeft(8, cross, 32))
		}
	}
	addHigh(x, a, b)
	addHigh(y, b, a)
	return product
}
