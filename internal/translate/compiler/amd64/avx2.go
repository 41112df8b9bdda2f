// Package amd64 has the vector targets of x86-64: their instructions, and the printer of their assembly.
//
// AX, DX and Y15 are never allocated, so a template may use them as scratch. {x1} is the lower half of a vector.
package amd64

import (
	"maps"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// AVX2 has 8 lanes. It also uses FMA3, BMI1, BMI2, LZCNT and F16C.
//
// It does without gathers. On most processors that have them, they are slower than a load for each lane.
var AVX2 = &vector.Target{
	Name:   "AVX2",
	Arch:   "amd64",
	Usable: func(g ir.GoScope) string { return g.Handle(ir.TheBlock) + ".AVX2()" },
	Registers: regalloc.Machine{
		regalloc.General: {Count: len(generalRegisters), Bytes: 8},
		regalloc.Vector:  {Count: 15, Bytes: 32},
	},
	Templates: scalarTemplates.with(avx2Templates),
	Sequences: avx2Sequences,
	Costs:     vector.Costs{StridedLoad: 2, GatheredLoad: 3, Scatter: 5, Update: 12},
	Printer:   printer{},
}

// A table has the template of each operation, by size.
type table map[*isa.Op]map[int64]vector.Template

func (t table) with(more table) table {
	all := maps.Clone(t)
	maps.Copy(all, more)
	return all
}

var avx2Templates = table{
	isa.Add:               {4: "VPADDD {m2}, {1}, {0}", 8: "VPADDQ {m2}, {1}, {0}"},
	isa.Sub:               {4: "VPSUBD {m2}, {1}, {0}", 8: "VPSUBQ {m2}, {1}, {0}"},
	isa.Mul32:             {0: "VPMULLD {m2}, {1}, {0}"},
	isa.And:               {0: "VPAND {m2}, {1}, {0}"},
	isa.Or:                {0: "VPOR {m2}, {1}, {0}"},
	isa.Xor:               {0: "VPXOR {m2}, {1}, {0}"},
	isa.AndNot:            {0: "VPANDN {m1}, {2}, {0}"},
	isa.MulHalves:         {0: "VPMULDQ {m2}, {1}, {0}"},
	isa.MulHalvesUnsigned: {0: "VPMULUDQ {m2}, {1}, {0}"},
	isa.Min32:             {0: "VPMINSD {m2}, {1}, {0}"},
	isa.Max32:             {0: "VPMAXSD {m2}, {1}, {0}"},
	isa.Min32Unsigned:     {0: "VPMINUD {m2}, {1}, {0}"},
	isa.Max32Unsigned:     {0: "VPMAXUD {m2}, {1}, {0}"},
	isa.Equal:             {4: "VPCMPEQD {m2}, {1}, {0}", 8: "VPCMPEQQ {m2}, {1}, {0}"},
	isa.Greater:           {4: "VPCMPGTD {m2}, {1}, {0}", 8: "VPCMPGTQ {m2}, {1}, {0}"},

	isa.ShiftLeft:            {4: "VPSLLD {2}, {1}, {0}", 8: "VPSLLQ {2}, {1}, {0}"},
	isa.ShiftRight:           {4: "VPSRAD {2}, {1}, {0}"},
	isa.ShiftRightUnsigned:   {4: "VPSRLD {2}, {1}, {0}", 8: "VPSRLQ {2}, {1}, {0}"},
	isa.ShiftLeftBy:          {4: "VPSLLVD {m2}, {1}, {0}", 8: "VPSLLVQ {m2}, {1}, {0}"},
	isa.ShiftRightBy:         {4: "VPSRAVD {m2}, {1}, {0}"},
	isa.ShiftRightUnsignedBy: {4: "VPSRLVD {m2}, {1}, {0}", 8: "VPSRLVQ {m2}, {1}, {0}"},

	isa.FloatAdd:    {4: "VADDPS {m2}, {1}, {0}", 8: "VADDPD {m2}, {1}, {0}"},
	isa.FloatSub:    {4: "VSUBPS {m2}, {1}, {0}", 8: "VSUBPD {m2}, {1}, {0}"},
	isa.FloatMul:    {4: "VMULPS {m2}, {1}, {0}", 8: "VMULPD {m2}, {1}, {0}"},
	isa.FloatDiv:    {4: "VDIVPS {m2}, {1}, {0}", 8: "VDIVPD {m2}, {1}, {0}"},
	isa.Sqrt:        {4: "VSQRTPS {m1}, {0}", 8: "VSQRTPD {m1}, {0}"},
	isa.RoundToEven: {4: "VROUNDPS $8, {m1}, {0}", 8: "VROUNDPD $8, {m1}, {0}"},
	isa.Floor:       {4: "VROUNDPS $9, {m1}, {0}", 8: "VROUNDPD $9, {m1}, {0}"},
	isa.Ceil:        {4: "VROUNDPS $10, {m1}, {0}", 8: "VROUNDPD $10, {m1}, {0}"},
	isa.Trunc:       {4: "VROUNDPS $11, {m1}, {0}", 8: "VROUNDPD $11, {m1}, {0}"},
	isa.FMA:         {4: "VFMADD213PS {m3}, {2}, {t0}", 8: "VFMADD213PD {m3}, {2}, {t0}"},

	isa.FloatEqual:        {4: "VCMPPS $0, {m2}, {1}, {0}", 8: "VCMPPD $0, {m2}, {1}, {0}"},
	isa.FloatNotEqual:     {4: "VCMPPS $4, {m2}, {1}, {0}", 8: "VCMPPD $4, {m2}, {1}, {0}"},
	isa.FloatLess:         {4: "VCMPPS $17, {m2}, {1}, {0}", 8: "VCMPPD $17, {m2}, {1}, {0}"},
	isa.FloatLessEqual:    {4: "VCMPPS $18, {m2}, {1}, {0}", 8: "VCMPPD $18, {m2}, {1}, {0}"},
	isa.FloatGreater:      {4: "VCMPPS $30, {m2}, {1}, {0}", 8: "VCMPPD $30, {m2}, {1}, {0}"},
	isa.FloatGreaterEqual: {4: "VCMPPS $29, {m2}, {1}, {0}", 8: "VCMPPD $29, {m2}, {1}, {0}"},

	isa.SignExtend:       {0: "VPMOVSXDQ {x1}, {0}"},
	isa.ZeroExtend:       {0: "VPMOVZXDQ {x1}, {0}"},
	isa.Float32ToFloat64: {0: "VCVTPS2PD {x1}, {0}"},
	isa.Float64ToFloat32: {0: "VCVTPD2PSY {1}, {x0}"},
	isa.Int32ToFloat32:   {0: "VCVTDQ2PS {m1}, {0}"},
	isa.Int32ToFloat64:   {0: "VCVTDQ2PD {x1}, {0}"},
	isa.Float32ToInt32:   {0: "VCVTTPS2DQ {m1}, {0}"},
	isa.Float64ToInt32:   {0: "VCVTTPD2DQY {1}, {x0}"},

	isa.ToFirst:        {0: "VMOVQ {1}, {x0}"},
	isa.First:          {4: "VMOVD {x1}, {0}", 8: "VMOVQ {x1}, {0}"},
	isa.BroadcastFirst: {4: "VPBROADCASTD {x1}, {0}", 8: "VPBROADCASTQ {x1}, {0}"},
	isa.UpperHalf:      {0: "VEXTRACTI128 $1, {1}, {x0}"},
	isa.JoinHalves:     {0: "VINSERTI128 $1, {x2}, {1}, {0}"},
	isa.Swap:           {4: "VPSHUFD $0xb1, {1}, {0}", 8: "VPSHUFD $0x4e, {1}, {0}", 16: "VPERMQ $0x4e, {1}, {0}"},
	isa.Permute:        {0: "VPERMD {m1}, {2}, {0}"},
	isa.Pick:           {0: "VPBLENDD {3}, {m2}, {1}, {0}"},
	isa.ShuffleBytes:   {0: shuffleBytes},
	isa.ZipLow:         {4: "VPUNPCKLDQ {m2}, {1}, {0}", 8: "VPUNPCKLQDQ {m2}, {1}, {0}"},
	isa.ZipHigh:        {4: "VPUNPCKHDQ {m2}, {1}, {0}", 8: "VPUNPCKHQDQ {m2}, {1}, {0}"},

	// A wide mask has both of its halves alike, so the instructions for lanes of 4 bytes serve it too.
	isa.Blend:         {4: "VBLENDVPS {1}, {m2}, {3}, {0}", 8: "VBLENDVPS {1}, {m2}, {3}, {0}"},
	isa.LoadMasked:    {4: "VPMASKMOVD {1}, {2}, {0}", 8: "VPMASKMOVD {1}, {2}, {0}"},
	isa.StoreMasked:   {4: "VPMASKMOVD {1}, {2}, {3}", 8: "VPMASKMOVD {1}, {2}, {3}"},
	isa.MaskBits:      {0: "VMOVMSKPS {1}, {0}"},
	isa.IfAny:         {0: "VTESTPS {1}, {1}; JNE"},
	isa.IfNone:        {0: "VTESTPS {1}, {1}; JEQ"},
	isa.IfAnyMissing:  {0: "VTESTPS {m2}, {1}; JCC"},
	isa.IfAnyNegative: {0: "VTESTPS {1}, {1}; JNE"},

	isa.LoadBroadcast: {
		1: "VPBROADCASTB {1}, {0}", 2: "VPBROADCASTW {1}, {0}", 4: "VPBROADCASTD {1}, {0}", 8: "VPBROADCASTQ {1}, {0}",
	},
	isa.LoadBlock:         {0: "VMOVDQU {1}, {x0}"},
	isa.InsertBlock:       {0: "VINSERTI128 {3}, {2}, {1}, {0}"},
	isa.StoreBlock:        {0: "VEXTRACTI128 {3}, {1}, {2}"},
	isa.LoadSmall:         {1: "VPMOVSXBD {1}, {0}", 2: "VPMOVSXWD {1}, {0}"},
	isa.LoadSmallUnsigned: {1: "VPMOVZXBD {1}, {0}", 2: "VPMOVZXWD {1}, {0}"},
	isa.StoreSmall: { // joins what pack left at the start of each half
		1: "VEXTRACTI128 $1, {1}, X15; VPUNPCKLDQ X15, {x1}, X15; VMOVQ X15, {2}",
		2: "VEXTRACTI128 $1, {1}, X15; VPUNPCKLQDQ X15, {x1}, X15; VMOVDQU X15, {2}",
	},
	isa.StoreFirst: {
		1: "VMOVQ {x1}, AX; MOVB AX, {2}",
		2: "VMOVQ {x1}, AX; MOVW AX, {2}",
		4: "VMOVQ {x1}, AX; MOVL AX, {2}",
		8: "VMOVQ {x1}, AX; MOVQ AX, {2}",
	},
}
