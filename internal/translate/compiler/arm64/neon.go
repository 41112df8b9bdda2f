// Package arm64 has the vector target of 64-bit Arm: its instructions, and the printer of their assembly.
//
// Go's assembler lacks most of those that compute on lanes. So an instruction of a template is in one of two spellings:
//
//	ADD {2}, {1}, {0}               Go's, in capitals, with the result last
//	fadd {0}.4s, {1}.4s, {2}.4s     Arm's, with the result first; it is encoded here, and printed as a WORD
//
// A letter gives a view of an operand. For a register in Arm's spelling it is Arm's own: {w1}, {s1} or {d1}. For an
// address it is the size of the access, b, h, s, d or q; or it is p, for a register that points there.
//
// R16, R19 and V31 are never allocated, so a template may use them as scratch. The printer has R17.
package arm64

import (
	"maps"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// NEON has 4 lanes. It is Armv8.0, but for the atomics, which need the LSE of Armv8.1.
var NEON = &vector.Target{
	Name:   "NEON",
	Arch:   "arm64",
	Usable: func(g ir.GoScope) string { return g.Handle(ir.TheBlock) + ".NEON()" },
	Registers: regalloc.Machine{
		regalloc.General: {Count: len(generalRegisters), Bytes: 8},
		regalloc.Vector:  {Count: 31, Bytes: vectorBytes},
	},
	PlainAddresses: true,
	Templates:      joined(scalarTemplates, laneTemplates),
	Sequences:      sequences,
	Needs:          needLSE,
	// Nothing has been timed. These are the least of amd64's, so that NEON takes every loop that is taken there.
	Costs:   vector.Costs{StridedLoad: 2, GatheredLoad: 3, Scatter: 3, Update: 12},
	Printer: printer{},
}

const vectorBytes = 16

// A table has the template of each operation, by size.
type table = map[*isa.Op]map[int64]vector.Template

func joined(t, more table) table {
	all := maps.Clone(t)
	maps.Copy(all, more)
	return all
}

// bySize gives the row of an instruction for lanes of 4 and of 8 bytes, in which .T stands for their arrangement.
func bySize(t vector.Template) map[int64]vector.Template {
	return map[int64]vector.Template{4: arranged(t, 4), 8: arranged(t, 8)}
}

func unary(name vector.Template) map[int64]vector.Template { return bySize(name + " {0}.T, {1}.T") }

func binary(name vector.Template) map[int64]vector.Template {
	return bySize(name + " {0}.T, {1}.T, {2}.T")
}

const (
	onWords = " {0}.4s, {1}.4s, {2}.4s"
	onBytes = " {0}.16b, {1}.16b, {2}.16b"

	// The printer selects the instructions of these, once it knows the registers.
	blend = "blend {0}, {1}, {2}, {3}"
	pick  = "pick {t0}, {2}, {3}"

	// anyBit leaves a number in R16 that is zero only if all of operand 1 is.
	anyBit = "umaxp v31.4s, {1}.4s, {1}.4s; fmov x16, d31; "
)

var laneTemplates = table{
	isa.Add:             binary("add"),
	isa.Sub:             binary("sub"),
	isa.Mul32:           {0: "mul" + onWords},
	isa.And:             {0: "and" + onBytes},
	isa.Or:              {0: "orr" + onBytes},
	isa.Xor:             {0: "eor" + onBytes},
	isa.AndNot:          {0: "bic" + onBytes},
	isa.Min32:           {0: "smin" + onWords},
	isa.Max32:           {0: "smax" + onWords},
	isa.Min32Unsigned:   {0: "umin" + onWords},
	isa.Max32Unsigned:   {0: "umax" + onWords},
	isa.Equal:           binary("cmeq"),
	isa.Greater:         binary("cmgt"),
	isa.GreaterUnsigned: binary("cmhi"),
	isa.ReverseBytes:    {4: "rev32 {0}.16b, {1}.16b", 8: "rev64 {0}.16b, {1}.16b"},

	isa.ShiftLeft:          bySize("shl {0}.T, {1}.T, {2}"),
	isa.ShiftRight:         bySize("sshr {0}.T, {1}.T, {2}"),
	isa.ShiftRightUnsigned: bySize("ushr {0}.T, {1}.T, {2}"),

	isa.FloatAdd:    binary("fadd"),
	isa.FloatSub:    binary("fsub"),
	isa.FloatMul:    bySize(multiply),
	isa.FloatDiv:    binary("fdiv"),
	isa.FloatMin:    binary("fmin"),
	isa.FloatMax:    binary("fmax"),
	isa.Sqrt:        unary("fsqrt"),
	isa.RoundToEven: unary("frintn"),
	isa.Floor:       unary("frintm"),
	isa.Ceil:        unary("frintp"),
	isa.Trunc:       unary("frintz"),

	isa.FloatEqual:        binary("fcmeq"),
	isa.FloatNotEqual:     bySize("fcmeq {0}.T, {1}.T, {2}.T; mvn {0}.16b, {0}.16b"),
	isa.FloatLess:         bySize("fcmgt {0}.T, {2}.T, {1}.T"),
	isa.FloatLessEqual:    bySize("fcmge {0}.T, {2}.T, {1}.T"),
	isa.FloatGreater:      binary("fcmgt"),
	isa.FloatGreaterEqual: binary("fcmge"),

	// These saturate, and make 0 of a NaN, as Go's do here.
	isa.Float32ToInt32: {0: "fcvtzs {0}.4s, {1}.4s"},
	isa.Float64ToInt64: {0: "fcvtzs {0}.2d, {1}.2d"},

	isa.Int32ToFloat32:  {0: "scvtf {0}.4s, {1}.4s"},
	isa.Int64ToFloat64:  {0: "scvtf {0}.2d, {1}.2d"},
	isa.Uint64ToFloat64: {0: "ucvtf {0}.2d, {1}.2d"},

	// By way of a float64 these would round twice.
	isa.Int64ToFloat32:  {0: "fmov x16, {d1}; scvtf {s0}, x16; mov x16, {1}.d[1]; scvtf s31, x16; mov {0}.s[1], v31.s[0]"},
	isa.Uint64ToFloat32: {0: "fmov x16, {d1}; ucvtf {s0}, x16; mov x16, {1}.d[1]; ucvtf s31, x16; mov {0}.s[1], v31.s[0]"},

	isa.Broadcast:      {4: "dup {0}.4s, {w1}", 8: "dup {0}.2d, {1}"},
	isa.First:          {4: "fmov {w0}, {s1}", 8: "fmov {0}, {d1}"},
	isa.BroadcastFirst: {4: "dup {0}.4s, {1}.s[0]"},
	isa.JoinHalves:     {0: "zip1 {0}.2d, {1}.2d, {2}.2d"},
	isa.Swap:           {4: "rev64 {0}.4s, {1}.4s", 8: "ext {0}.16b, {1}.16b, {1}.16b, #8"},
	isa.Pick:           {0: pick},
	isa.ShuffleBytes:   {0: "tbl {0}.16b, {{1}.16b}, {2}.16b"},
	isa.ZipLow:         binary("zip1"),
	isa.ZipHigh:        binary("zip2"),

	isa.Blend:        {4: blend, 8: blend},
	isa.IfAny:        {0: anyBit + "CBNZ R16,"},
	isa.IfNone:       {0: anyBit + "CBZ R16,"},
	isa.IfNotAll:     {0: "uminv s31, {1}.4s; fmov w16, s31; CBZW R16,"},
	isa.IfAnyMissing: {0: "bic v31.16b, {2}.16b, {1}.16b; umaxp v31.4s, v31.4s, v31.4s; fmov x16, d31; CBNZ R16,"},
	isa.MaskBits: { // each half gathers the bits of its two lanes
		0: "ushr v31.4s, {1}.4s, #31; usra v31.2d, v31.2d, #31; fmov {w0}, s31; mov w16, v31.s[2]; ORR R16<<2, {0}",
	},

	isa.LoadBroadcast: {
		1: "ld1r {{0}.16b}, [{p1}]", 2: "ld1r {{0}.8h}, [{p1}]", 4: arranged(loadBroadcast, 4), 8: arranged(loadBroadcast, 8),
	},
	isa.LoadBlock:  {0: loadVector},
	isa.StoreBlock: {0: storeVector},
	isa.LoadSmall: {
		1: "FMOVS {s1}, {0}; sxtl {0}.8h, {0}.8b; sxtl {0}.4s, {0}.4h",
		2: "FMOVD {d1}, {0}; sxtl {0}.4s, {0}.4h",
	},
	isa.LoadSmallUnsigned: {
		1: "FMOVS {s1}, {0}; uxtl {0}.8h, {0}.8b; uxtl {0}.4s, {0}.4h",
		2: "FMOVD {d1}, {0}; uxtl {0}.4s, {0}.4h",
	},
	isa.StoreSmall: {
		1: "xtn v31.4h, {1}.4s; xtn v31.8b, v31.8h; FMOVS F31, {s2}",
		2: "xtn v31.4h, {1}.4s; FMOVD F31, {d2}",
	},
	isa.StoreFirst: {
		1: "fmov w16, {s1}; MOVB R16, {b2}",
		2: "fmov w16, {s1}; MOVH R16, {h2}",
		4: "FMOVS {1}, {s2}",
		8: "FMOVD {1}, {d2}",
	},
}
