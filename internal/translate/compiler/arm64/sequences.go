package arm64

import (
	"math"
	"slices"
	"strings"

	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

type (
	builder = vector.Builder
	vec     = vector.Vec
)

// sequences are the operations for which NEON has no one instruction.
var sequences = map[*isa.Op]vector.Sequence{
	isa.MulHalves:            mulHalves("smull"),
	isa.MulHalvesUnsigned:    mulHalves("umull"),
	isa.ShiftLeftBy:          shiftLeftBy,
	isa.ShiftRightBy:         shiftRightBy("sshl"),
	isa.ShiftRightUnsignedBy: shiftRightBy("ushl"),
	isa.OnesCount:            onesCount,
	isa.Reverse:              reverse,
	isa.Permute:              permute,

	isa.FMA:       mulAdd,
	isa.MulAdd:    mulAdd,
	isa.MulSub:    mulSub,
	isa.SubMul:    subMul,
	isa.MulAddMul: fusingSecond(mulAdd),
	isa.MulSubMul: fusingSecond(subMul),
	isa.Exp:       exp,

	isa.SignExtend:       widening("sxtl"),
	isa.ZeroExtend:       widening("uxtl"),
	isa.Float32ToFloat64: widening("fcvtl"),
	isa.Truncate:         truncate,
	isa.Float64ToFloat32: narrowing("fcvtn"),
	isa.Int32ToFloat64:   steps(isa.SignExtend, isa.Int64ToFloat64),
	isa.Float32ToInt64:   steps(isa.Float32ToFloat64, isa.Float64ToInt64),
	isa.Float64ToInt32:   float64ToInt32,

	// Go converts to a uint32 by way of an int64.
	isa.Float32ToUint32: steps(isa.Float32ToInt64, isa.Truncate),
	isa.Float64ToUint32: steps(isa.Float64ToInt64, isa.Truncate),

	isa.Float16ToFloat32: float16ToFloat32,
	isa.Float32ToFloat16: float32ToFloat16,
}

// arranged returns a template for lanes of size bytes. In t, .T stands for all of them, and .E[0] for the first.
func arranged(t vector.Template, size int64) vector.Template {
	all, one := ".4s", ".s"
	if size == 8 {
		all, one = ".2d", ".d"
	}
	return vector.Template(strings.NewReplacer(".T", all, ".E", one).Replace(string(t)))
}

// steps does some conversions in turn.
func steps(ops ...*isa.Op) vector.Sequence {
	return func(b *builder, _ int64, in ...vec) vec {
		x := in[0]
		for _, op := range ops {
			x = b.Op(op, 0, x)
		}
		return x
	}
}

// An instruction that widens or narrows does the lower half. Its twin, whose name ends in 2, does the upper.

func widening(name vector.Template) vector.Sequence {
	return func(b *builder, _ int64, in ...vec) (out vec) {
		for r := range slices.Chunk(in[0], 1) {
			out = slices.Concat(out, b.Each(name+" {0}.2d, {1}.2s", r), b.Each(name+"2 {0}.2d, {1}.4s", r))
		}
		return out
	}
}

func narrowing(name vector.Template) vector.Sequence {
	return func(b *builder, _ int64, in ...vec) (out vec) {
		for pair := range slices.Chunk(in[0], 2) {
			lower := b.Each(name+" {0}.2s, {1}.2d", pair[:1])
			out = append(out, b.Each(name+"2 {t0}.4s, {2}.2d", lower, pair[1:])...)
		}
		return out
	}
}

func truncate(b *builder, _ int64, in ...vec) vec { return b.Pairs("uzp1"+onWords, in[0]) }

// Both steps saturate.
func float64ToInt32(b *builder, _ int64, in ...vec) vec {
	return narrowing("sqxtn")(b, 0, b.Op(isa.Float64ToInt64, 0, in[0]))
}

func mulHalves(name vector.Template) vector.Sequence {
	return func(b *builder, _ int64, in ...vec) vec {
		const lowHalves = "xtn {0}.2s, {1}.2d"
		return b.Each(name+" {0}.2d, {1}.2s, {2}.2s", b.Each(lowHalves, in[0]), b.Each(lowHalves, in[1]))
	}
}

// shiftCount cuts counts down to the bits of a lane. The processor reads only a count's lowest byte, with its sign.
func shiftCount(b *builder, size int64, count vec) vec {
	bits := b.Splat(size, 8*size)
	if size == 4 {
		return b.Op(isa.Min32Unsigned, 0, count, bits)
	}
	return b.Blend(8, b.Op(isa.GreaterUnsigned, 8, count, bits), bits, count)
}

func shiftLeftBy(b *builder, size int64, in ...vec) vec {
	return b.Each(binary("ushl")[size], in[0], shiftCount(b, size, in[1]))
}

// A negative count shifts to the right.
func shiftRightBy(name vector.Template) vector.Sequence {
	return func(b *builder, size int64, in ...vec) vec {
		return b.Each(binary(name)[size], in[0], b.Each(unary("neg")[size], shiftCount(b, size, in[1])))
	}
}

func onesCount(b *builder, size int64, in ...vec) vec {
	perByte := b.Each("cnt {0}.16b, {1}.16b", in[0])
	perWord := b.Each("uaddlp {0}.4s, {1}.8h", b.Each("uaddlp {0}.8h, {1}.16b", perByte))
	if size == 8 {
		return b.Each("uaddlp {0}.2d, {1}.4s", perWord)
	}
	return perWord
}

func reverse(b *builder, size int64, in ...vec) vec {
	return b.Op(isa.ReverseBytes, size, b.Each("rbit {0}.16b, {1}.16b", in[0]))
}

// permute turns the number of each lane into those of its four bytes.
func permute(b *builder, _ int64, in ...vec) vec {
	firstByte := b.Op(isa.Mul32, 0, b.Op(isa.And, 0, in[1], b.Splat(4, 3)), b.Splat(1, 4))
	return b.Op(isa.ShuffleBytes, 0, in[0], b.Op(isa.Add, 4, firstByte, b.Splat(4, 0x03020100)))
}

// The products. Their last two operands are the factors.
const (
	multiply         = "fmul {0}.T, {1}.T, {2}.T"
	multiplyAdd      = "fmla {t0}.T, {2}.T, {3}.T"
	multiplySubtract = "fmls {t0}.T, {2}.T, {3}.T"
)

func mulAdd(b *builder, size int64, in ...vec) vec {
	return b.Each(arranged(multiplyAdd, size), in[2], in[0], in[1])
}

func subMul(b *builder, size int64, in ...vec) vec {
	return b.Each(arranged(multiplySubtract, size), in[2], in[0], in[1])
}

// To negate the result of subMul would give an exact zero the wrong sign.
func mulSub(b *builder, size int64, in ...vec) vec {
	return mulAdd(b, size, in[0], in[1], b.Each(unary("fneg")[size], in[2]))
}

// fusingSecond rounds the first of two products, as genv1.MulAddMul and MulSubMul do here.
func fusingSecond(sum vector.Sequence) vector.Sequence {
	return func(b *builder, size int64, in ...vec) vec {
		return sum(b, size, in[2], in[3], b.Op(isa.FloatMul, size, in[0], in[1]))
	}
}

func float16ToFloat32(b *builder, _ int64, in ...vec) vec {
	return withOneNaN(b, b.Each("fcvtl {0}.4s, {1}.4h", b.Each("xtn {0}.4h, {1}.4s", in[0])))
}

func float32ToFloat16(b *builder, _ int64, in ...vec) vec {
	return b.Each("uxtl {0}.4s, {1}.4h", b.Each("fcvtn {0}.4h, {1}.4s", withOneNaN(b, in[0])))
}

// withOneNaN replaces each NaN by the one that a GPU gives. The processor would keep its sign and its payload.
func withOneNaN(b *builder, x vec) vec {
	return b.Blend(4, b.Op(isa.FloatEqual, 4, x, x), x, b.Splat(4, math.MaxInt32))
}
