package amd64

import (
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
	Templates: merged(scalarTemplates, sharedTemplates, avx2Templates),
	Sequences: merged(sharedSequences, avx2Sequences),
	Costs:     vector.Costs{StridedLoad: 2, GatheredLoad: 3, Scatter: 5, Update: 12},
	Printer:   printer{},
}

var avx2Templates = table{
	isa.And:    {0: "VPAND {m2}, {1}, {0}"},
	isa.Or:     {0: "VPOR {m2}, {1}, {0}"},
	isa.Xor:    {0: "VPXOR {m2}, {1}, {0}"},
	isa.AndNot: {0: "VPANDN {m1}, {2}, {0}"},

	isa.ShiftRight:   {4: "VPSRAD {2}, {1}, {0}"},
	isa.ShiftRightBy: {4: "VPSRAVD {m2}, {1}, {0}"},

	isa.RoundToEven: {4: "VROUNDPS $8, {m1}, {0}", 8: "VROUNDPD $8, {m1}, {0}"},
	isa.Floor:       {4: "VROUNDPS $9, {m1}, {0}", 8: "VROUNDPD $9, {m1}, {0}"},
	isa.Ceil:        {4: "VROUNDPS $10, {m1}, {0}", 8: "VROUNDPD $10, {m1}, {0}"},
	isa.Trunc:       {4: "VROUNDPS $11, {m1}, {0}", 8: "VROUNDPD $11, {m1}, {0}"},

	isa.EstimateInverseRoot: {0: "VRSQRTPS {m1}, {0}"},

	isa.Float64ToFloat32: {0: "VCVTPD2PSY {1}, {x0}"},
	isa.Float64ToInt32:   {0: "VCVTTPD2DQY {1}, {x0}"},

	isa.Broadcast:  {4: "VMOVQ {1}, {x0}; VPBROADCASTD {x0}, {0}", 8: "VMOVQ {1}, {x0}; VPBROADCASTQ {x0}, {0}"},
	isa.UpperHalf:  {0: "VEXTRACTI128 $1, {1}, {x0}"},
	isa.JoinHalves: {0: "VINSERTI128 $1, {x2}, {1}, {0}"},
	isa.Swap:       {4: "VPSHUFD $0xb1, {1}, {0}", 8: "VPSHUFD $0x4e, {1}, {0}", 16: "VPERMQ $0x4e, {1}, {0}"},
	isa.Pick:       {0: "VPBLENDD {3}, {m2}, {1}, {0}"},

	// A wide mask has both of its halves alike, so the instructions for lanes of 4 bytes serve it too.
	isa.Blend:         {4: "VBLENDVPS {1}, {m2}, {3}, {0}", 8: "VBLENDVPS {1}, {m2}, {3}, {0}"},
	isa.LoadMasked:    {4: "VPMASKMOVD {1}, {2}, {0}", 8: "VPMASKMOVD {1}, {2}, {0}"},
	isa.StoreMasked:   {4: "VPMASKMOVD {1}, {2}, {3}", 8: "VPMASKMOVD {1}, {2}, {3}"},
	isa.MaskBits:      {0: "VMOVMSKPS {1}, {0}"},
	isa.IfAny:         {0: "VTESTPS {1}, {1}; JNE"},
	isa.IfNone:        {0: "VTESTPS {1}, {1}; JEQ"},
	isa.IfAnyMissing:  {0: "VTESTPS {m2}, {1}; JCC"},
	isa.IfAnyNegative: {0: "VTESTPS {1}, {1}; JNE"},

	isa.LoadBlock:   {0: "VMOVDQU {1}, {x0}"},
	isa.InsertBlock: {0: "VINSERTI128 {3}, {2}, {1}, {0}"},
	isa.StoreBlock:  {0: "VEXTRACTI128 {3}, {1}, {2}"},
	isa.StoreSmall: { // joins what pack left at the start of each half
		1: "VEXTRACTI128 $1, {1}, X15; VPUNPCKLDQ X15, {x1}, X15; VMOVQ X15, {2}",
		2: "VEXTRACTI128 $1, {1}, X15; VPUNPCKLQDQ X15, {x1}, X15; VMOVDQU X15, {2}",
	},
}
