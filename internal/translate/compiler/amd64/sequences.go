package amd64

import (
	"math/bits"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

type (
	builder = vector.Builder
	vec     = vector.Vec
)

// sharedSequences are the operations for which neither target has one instruction.
var sharedSequences = sequences{
	isa.OnesCount:    onesCount,
	isa.Reverse:      reverse,
	isa.ReverseBytes: reverseBytes,
	isa.FloatMin:     floatMin,

	isa.Float32ToFloat16: float32ToFloat16,
}

var avx2Sequences = sequences{
	isa.Truncate: truncate,
	isa.Pack:     pack,
	isa.Exp:      exp(scaleInTwoSteps),

	isa.Float16ToFloat32: float16ToFloat32(packHalves),

	isa.Int64ToFloat32:  eachLane(4, int64ToFloat32+"VMOVSS X15, {2}"),
	isa.Int64ToFloat64:  eachLane(8, int64ToFloat64+"VMOVSD X15, {2}"),
	isa.Uint64ToFloat32: eachLane(4, int64ToFloat32+halveIfHuge+doubled32+"VMOVSS X15, {2}"),
	isa.Uint64ToFloat64: eachLane(8, int64ToFloat64+halveIfHuge+doubled64+"VMOVSD X15, {2}"),

	// Go converts to a uint32 by way of an int64.
	isa.Float32ToUint32:   byInt64(isa.Float32ToInt32, 4, "VCVTTSS2SIQ {1}, AX; MOVL AX, {2}"),
	isa.Float64ToUint32:   byInt64(isa.Float64ToInt32, 4, "VCVTTSD2SIQ {1}, AX; MOVL AX, {2}"),
	isa.Float32ToInt64Low: byInt64(isa.Float32ToInt32, 4, "VCVTTSS2SIQ {1}, AX; MOVL AX, {2}"),
	isa.Float64ToInt64Low: byInt64(isa.Float64ToInt32, 4, "VCVTTSD2SIQ {1}, AX; MOVL AX, {2}"),
	isa.Float32ToInt64:    byInt64(isa.Float32ToInt32, 8, "VCVTTSS2SIQ {1}, AX; MOVQ AX, {2}"),
	isa.Float64ToInt64:    byInt64(isa.Float64ToInt32, 8, "VCVTTSD2SIQ {1}, AX; MOVQ AX, {2}"),
}

const (
	int64ToFloat32 = "VXORPS X15, X15, X15; VCVTSI2SSQ {1}, X15, X15; "
	int64ToFloat64 = "VXORPS X15, X15, X15; VCVTSI2SDQ {1}, X15, X15; "

	// A number with its top bit set is halved, keeping its last bit for the rounding, and the result is doubled.
	halveIfHuge = "MOVQ {1}, AX; MOVL AX, DX; ANDL $1, DX; TESTQ AX, AX; JGE 5(PC); SHRQ $1, AX; ORQ DX, AX; "
	doubled32   = "VCVTSI2SSQ AX, X15, X15; VADDSS X15, X15, X15; "
	doubled64   = "VCVTSI2SDQ AX, X15, X15; VADDSD X15, X15, X15; "
)

// eachLane runs a template on the addresses of each lane's operand, and of its result of size bytes.
func eachLane(size int64, t vector.Template) vector.Sequence {
	return func(b *builder, _ int64, in ...vec) vec {
		return b.EachLane(size, in, func(in []regalloc.Mem, out regalloc.Mem) { b.Act(t, in[0], out) })
	}
}

// byInt64 converts floats to int64s, and keeps size bytes of them. Vectors
// reach only an int32, so if any lane overflows that, all go one by one.
func byInt64(toInt32 *isa.Op, size int64, oneLane vector.Template) vector.Sequence {
	return func(b *builder, _ int64, in ...vec) vec {
		short := b.Op(toInt32, 0, in[0])
		overflows := func(slow regalloc.Label) { b.IfAny(b.Op(isa.Equal, 4, short, b.SignBits(4)), slow) }
		fast := func() vec {
			if size == 8 {
				return b.Op(isa.SignExtend, 0, short)
			}
			return short
		}
		return b.Either(overflows, fast, func() vec { return eachLane(size, oneLane)(b, 0, in...) })
	}
}

// The shuffle works within each half of a vector, so the quarters must then be put in order.
func truncate(b *builder, _ int64, in ...vec) vec {
	return b.Each("VPERMQ $0xd8, {1}, {0}", b.Pairs("VSHUFPS $0x88, {m2}, {1}, {0}", in[0]))
}

// VMINPS gives its second operand if either is a NaN, or if both are zeros. So
// it is applied both ways round, and a NaN or a sign from either is kept.
func floatMin(b *builder, size int64, in ...vec) vec {
	lesser := map[int64]vector.Template{4: "VMINPS {m2}, {1}, {0}", 8: "VMINPD {m2}, {1}, {0}"}[size]
	least := b.Each(lesser, in[0], in[1])
	return b.Op(isa.Or, 0, least, b.Each(lesser, least, in[0]))
}

// shuffleBytes gives each byte that byte of the same 16 of the first operand which the second names.
const shuffleBytes = "VPSHUFB {m2}, {1}, {0}"

// byteTable returns as many registers as like has, with f(0) to f(15) in each 16 bytes.
func byteTable(b *builder, like vec, f func(byte) byte) vec {
	register := b.Constants(1, func(i int64) int64 { return int64(f(byte(i % 16))) })[:1]
	return slices.Repeat(register, len(like))
}

// pack moves the low bytes of each half's four lanes to its start.
func pack(b *builder, size int64, in ...vec) vec {
	n := byte(size)
	return b.Each(shuffleBytes, in[0], byteTable(b, in[0], func(i byte) byte { return i/n*4%16 + i%n }))
}

// nibbles applies f to the high and the low half of each byte.
func nibbles(b *builder, x vec, f func(byte) byte) (high, low vec) {
	table := byteTable(b, x, f)
	mask := byteTable(b, x, func(byte) byte { return 15 })
	high = b.Each(shuffleBytes, table, b.Op(isa.And, 0, b.ShiftRightUnsigned(4, x, 4), mask))
	low = b.Each(shuffleBytes, table, b.Op(isa.And, 0, x, mask))
	return high, low
}

func onesCount(b *builder, size int64, in ...vec) vec {
	high, low := nibbles(b, in[0], func(n byte) byte { return byte(bits.OnesCount8(n)) })
	perByte := b.Each("VPADDB {m2}, {1}, {0}", high, low)
	if size == 8 {
		return b.Each("VPSADBW {m2}, {1}, {0}", perByte, b.Splat(8, 0))
	}
	perPair := b.Each("VPMADDUBSW {m2}, {1}, {0}", perByte, b.Splat(1, 1))
	return b.Each("VPMADDWD {m2}, {1}, {0}", perPair, b.Splat(2, 1))
}

func reverse(b *builder, size int64, in ...vec) vec {
	high, low := nibbles(b, in[0], bits.Reverse8) // both come out in the high half
	return reverseBytes(b, size, b.Op(isa.Or, 0, b.ShiftRightUnsigned(4, high, 4), low))
}

func reverseBytes(b *builder, size int64, in ...vec) vec {
	return b.Each(shuffleBytes, in[0], byteTable(b, in[0], func(i byte) byte { return i ^ byte(size-1) }))
}
