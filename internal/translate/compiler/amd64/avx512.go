package amd64

import (
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// AVX512 has 16 lanes, and mask registers. It uses the extensions F, BW, CD, DQ and VL, and all that AVX2 does.
//
// Its gather is no faster than a load for each lane, and much slower where microcode mends the flaw "Downfall".
// So it serves only where code should be short.
var AVX512 = &vector.Target{
	Name:     "AVX-512",
	Arch:     "amd64",
	Usable:   func(g ir.GoScope) string { return g.Handle(ir.TheBlock) + ".AVX512()" },
	Fallback: AVX2,
	Registers: regalloc.Machine{
		regalloc.General: {Count: len(generalRegisters), Bytes: 8},
		regalloc.Vector:  {Count: 31, Bytes: 64},
		regalloc.Mask:    {Count: 6, Bytes: 2},
	},
	Templates: merged(scalarTemplates, sharedTemplates, avx512Templates),
	Sequences: merged(sharedSequences, avx512Sequences),
	Spreading: []*isa.Op{isa.Add, isa.Sub, isa.FloatAdd, isa.FloatSub, isa.FloatMul, isa.FloatDiv, isa.FMA, isa.Select},
	Costs:     vector.Costs{StridedLoad: 2, GatheredLoad: 3, Gather: 5, Scatter: 3, Update: 12},
	Printer:   printer{},
}

// A gather or a scatter clears its mask, so it gets a copy. Clearing the result ends the wait for its old value.
const (
	beforeGather  = "KMOVW {2}, K7; VPXORD {x0}, {x0}, {x0}; "
	beforeScatter = "KMOVW {2}, K7; "
)

var avx512Templates = table{
	isa.And:             {0: "VPANDD {m2}, {1}, {0}"},
	isa.Or:              {0: "VPORD {m2}, {1}, {0}"},
	isa.Xor:             {0: "VPXORD {m2}, {1}, {0}"},
	isa.AndNot:          {0: "VPANDND {m1}, {2}, {0}"},
	isa.Select:          {4: "VPTERNLOGD $0xb8, {m3}, {2}, {t0}", 8: "VPTERNLOGQ $0xb8, {m3}, {2}, {t0}"},
	isa.Conflicts:       {0: "VPCONFLICTD {m1}, {0}"},
	isa.Mul64:           {0: "VPMULLQ {m2}, {1}, {0}"},
	isa.GreaterUnsigned: {4: "VPCMPUD $6, {m2}, {1}, {0}", 8: "VPCMPUQ $6, {m2}, {1}, {0}"},
	isa.ShiftRight:      {4: "VPSRAD {2}, {1}, {0}", 8: "VPSRAQ {2}, {1}, {0}"},
	isa.ShiftRightBy:    {4: "VPSRAVD {m2}, {1}, {0}", 8: "VPSRAVQ {m2}, {1}, {0}"},

	isa.RoundToEven: {4: "VRNDSCALEPS $8, {m1}, {0}", 8: "VRNDSCALEPD $8, {m1}, {0}"},
	isa.Floor:       {4: "VRNDSCALEPS $9, {m1}, {0}", 8: "VRNDSCALEPD $9, {m1}, {0}"},
	isa.Ceil:        {4: "VRNDSCALEPS $10, {m1}, {0}", 8: "VRNDSCALEPD $10, {m1}, {0}"},
	isa.Trunc:       {4: "VRNDSCALEPS $11, {m1}, {0}", 8: "VRNDSCALEPD $11, {m1}, {0}"},

	isa.EstimateInverseRoot: {0: "VRSQRT14PS {m1}, {0}"},

	isa.Float64ToFloat32: {0: "VCVTPD2PS {m1}, {h0}"},
	isa.Float64ToInt32:   {0: "VCVTTPD2DQ {m1}, {h0}"},
	isa.Int64ToFloat32:   {0: "VCVTQQ2PS {m1}, {h0}"},
	isa.Int64ToFloat64:   {0: "VCVTQQ2PD {m1}, {0}"},
	isa.Uint64ToFloat32:  {0: "VCVTUQQ2PS {m1}, {h0}"},
	isa.Uint64ToFloat64:  {0: "VCVTUQQ2PD {m1}, {0}"},
	isa.Float32ToInt64:   {0: "VCVTTPS2QQ {h1}, {0}"},
	isa.Float64ToInt64:   {0: "VCVTTPD2QQ {m1}, {0}"},

	isa.Broadcast:  {4: "VPBROADCASTD {1}, {0}", 8: "VPBROADCASTQ {1}, {0}"},
	isa.UpperHalf:  {0: "VEXTRACTI64X4 $1, {1}, {h0}"},
	isa.JoinHalves: {0: "VINSERTI64X4 $1, {h2}, {1}, {0}"},
	isa.PermuteTwo: {0: "VPERMT2D {m3}, {2}, {t0}"},
	isa.Swap: {
		4: "VPSHUFD $0xb1, {1}, {0}", 8: "VPSHUFD $0x4e, {1}, {0}",
		16: "VSHUFI64X2 $0xb1, {1}, {1}, {0}", 32: "VSHUFI64X2 $0x4e, {1}, {1}, {0}",
	},

	isa.MaskAnd:      {0: "KANDW {2}, {1}, {0}"},
	isa.MaskOr:       {0: "KORW {2}, {1}, {0}"},
	isa.MaskXor:      {0: "KXORW {2}, {1}, {0}"},
	isa.MaskAndNot:   {0: "KANDNW {1}, {2}, {0}"},
	isa.MaskNot:      {0: "KNOTW {1}, {0}"},
	isa.MaskToLanes:  {4: "VPMOVM2D {1}, {0}", 8: "VPMOVM2Q {1}, {0}"},
	isa.LanesToMask:  {4: "VPMOVD2M {1}, {0}", 8: "VPMOVQ2M {1}, {0}"},
	isa.MaskUpper:    {0: "KSHIFTRW $8, {1}, {0}"},
	isa.MaskJoin:     {0: "KUNPCKBW {1}, {2}, {0}"},
	isa.MaskBits:     {0: "KMOVW {1}, {0}"},
	isa.Blend:        {4: "VPBLENDMD {m2}, {3}, {1}, {0}", 8: "VPBLENDMQ {m2}, {3}, {1}, {0}"},
	isa.IfAny:        {0: "KORTESTW {1}, {1}; JNE"},
	isa.IfNone:       {0: "KORTESTW {1}, {1}; JEQ"},
	isa.IfNotAll:     {0: "KORTESTW {1}, {1}; JCC"},
	isa.IfAnyMissing: {0: "KTESTW {2}, {1}; JCC"},

	isa.LoadBlock:   {0: "VMOVDQU32 {1}, {x0}"},
	isa.InsertBlock: {0: "VINSERTI32X4 {3}, {2}, {1}, {0}"},
	isa.StoreBlock:  {0: "VEXTRACTI32X4 {3}, {1}, {2}"},
	isa.StoreHalf:   {0: "VEXTRACTI64X4 {3}, {1}, {2}"},
	isa.StoreSmall:  {1: "VPMOVDB {1}, {2}", 2: "VPMOVDW {1}, {2}"},
	isa.LoadMasked: {
		1: "VPMOVZXBD.Z {1}, {2}, {0}", 2: "VPMOVZXWD.Z {1}, {2}, {0}",
		4: "VMOVDQU32.Z {1}, {2}, {0}", 8: "VMOVDQU64.Z {1}, {2}, {0}",
	},
	isa.StoreMasked: {
		1: "VPMOVDB {1}, {2}, {3}", 2: "VPMOVDW {1}, {2}, {3}",
		4: "VMOVDQU32 {1}, {2}, {3}", 8: "VMOVDQU64 {1}, {2}, {3}",
	},
	isa.Gather:  {4: beforeGather + "VPGATHERDD {1}, K7, {0}", 8: beforeGather + "VPGATHERDQ {h1}, K7, {0}"},
	isa.Scatter: {4: beforeScatter + "VPSCATTERDD {1}, K7, {3}", 8: beforeScatter + "VPSCATTERDQ {1}, K7, {h3}"},
}

var avx512Sequences = sequences{
	isa.Truncate: evenWords,
	isa.TopBit:   topBit,
	isa.Exp:      exp(scaleAtOnce),

	isa.Float16ToFloat32: float16ToFloat32(func(b *builder, x vec) vec { return b.Each("VPMOVDW {1}, {h0}", x) }),

	// Go converts to a uint32 by way of an int64.
	isa.Float32ToUint32: lowHalfOf(isa.Float32ToInt64),
	isa.Float64ToUint32: lowHalfOf(isa.Float64ToInt64),
}

// evenWords takes the lower half of each lane of 8 bytes.
func evenWords(b *builder, _ int64, in ...vec) (out vec) {
	even := b.Constants(4, func(i int64) int64 { return 2 * i })[:1]
	for i := 0; i < len(in[0]); i += 2 {
		out = append(out, b.Op(isa.PermuteTwo, 0, in[0][i:i+1], even, in[0][i+1:i+2])...)
	}
	return out
}

func topBit(b *builder, _ int64, in ...vec) vec {
	return b.Op(isa.Sub, 4, b.Splat(4, 31)[:len(in[0])], b.Each("VPLZCNTD {m1}, {0}", in[0]))
}

func lowHalfOf(toInt64 *isa.Op) vector.Sequence {
	return func(b *builder, _ int64, in ...vec) vec { return b.Op(isa.Truncate, 0, b.Op(toInt64, 0, in[0])) }
}
