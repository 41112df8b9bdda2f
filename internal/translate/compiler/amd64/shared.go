// Package amd64 has the vector targets of x86-64: their instructions, and the printer of their assembly.
//
// AX, DX, vector register 15 and K7 are never allocated, so a template may use them as scratch.
// {h1} is the lower half of a vector, and {x1} its first 16 bytes.
package amd64

import (
	"maps"

	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

type (
	table     = map[*isa.Op]map[int64]vector.Template // by size
	sequences = map[*isa.Op]vector.Sequence
)

func merged[T any](parts ...map[*isa.Op]T) map[*isa.Op]T {
	all := map[*isa.Op]T{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

// sharedTemplates are spelled alike for both targets. The assembler picks the encoding by the registers.
var sharedTemplates = table{
	isa.Add:               {4: "VPADDD {m2}, {1}, {0}", 8: "VPADDQ {m2}, {1}, {0}"},
	isa.Sub:               {4: "VPSUBD {m2}, {1}, {0}", 8: "VPSUBQ {m2}, {1}, {0}"},
	isa.Mul32:             {0: "VPMULLD {m2}, {1}, {0}"},
	isa.MulHalves:         {0: "VPMULDQ {m2}, {1}, {0}"},
	isa.MulHalvesUnsigned: {0: "VPMULUDQ {m2}, {1}, {0}"},
	isa.Min32:             {0: "VPMINSD {m2}, {1}, {0}"},
	isa.Max32:             {0: "VPMAXSD {m2}, {1}, {0}"},
	isa.Min32Unsigned:     {0: "VPMINUD {m2}, {1}, {0}"},
	isa.Max32Unsigned:     {0: "VPMAXUD {m2}, {1}, {0}"},
	isa.Equal:             {4: "VPCMPEQD {m2}, {1}, {0}", 8: "VPCMPEQQ {m2}, {1}, {0}"},
	isa.Greater:           {4: "VPCMPGTD {m2}, {1}, {0}", 8: "VPCMPGTQ {m2}, {1}, {0}"},

	isa.ShiftLeft:            {4: "VPSLLD {2}, {1}, {0}", 8: "VPSLLQ {2}, {1}, {0}"},
	isa.ShiftRightUnsigned:   {4: "VPSRLD {2}, {1}, {0}", 8: "VPSRLQ {2}, {1}, {0}"},
	isa.ShiftLeftBy:          {4: "VPSLLVD {m2}, {1}, {0}", 8: "VPSLLVQ {m2}, {1}, {0}"},
	isa.ShiftRightUnsignedBy: {4: "VPSRLVD {m2}, {1}, {0}", 8: "VPSRLVQ {m2}, {1}, {0}"},

	isa.FloatAdd: {4: "VADDPS {m2}, {1}, {0}", 8: "VADDPD {m2}, {1}, {0}"},
	isa.FloatSub: {4: "VSUBPS {m2}, {1}, {0}", 8: "VSUBPD {m2}, {1}, {0}"},
	isa.FloatMul: {4: "VMULPS {m2}, {1}, {0}", 8: "VMULPD {m2}, {1}, {0}"},
	isa.FloatDiv: {4: "VDIVPS {m2}, {1}, {0}", 8: "VDIVPD {m2}, {1}, {0}"},
	isa.Sqrt:     {4: "VSQRTPS {m1}, {0}", 8: "VSQRTPD {m1}, {0}"},
	isa.FMA:      {4: "VFMADD213PS {m3}, {2}, {t0}", 8: "VFMADD213PD {m3}, {2}, {t0}"},

	isa.FloatEqual:        {4: "VCMPPS $0, {m2}, {1}, {0}", 8: "VCMPPD $0, {m2}, {1}, {0}"},
	isa.FloatNotEqual:     {4: "VCMPPS $4, {m2}, {1}, {0}", 8: "VCMPPD $4, {m2}, {1}, {0}"},
	isa.FloatLess:         {4: "VCMPPS $17, {m2}, {1}, {0}", 8: "VCMPPD $17, {m2}, {1}, {0}"},
	isa.FloatLessEqual:    {4: "VCMPPS $18, {m2}, {1}, {0}", 8: "VCMPPD $18, {m2}, {1}, {0}"},
	isa.FloatGreater:      {4: "VCMPPS $30, {m2}, {1}, {0}", 8: "VCMPPD $30, {m2}, {1}, {0}"},
	isa.FloatGreaterEqual: {4: "VCMPPS $29, {m2}, {1}, {0}", 8: "VCMPPD $29, {m2}, {1}, {0}"},

	isa.SignExtend:       {0: "VPMOVSXDQ {h1}, {0}"},
	isa.ZeroExtend:       {0: "VPMOVZXDQ {h1}, {0}"},
	isa.Float32ToFloat64: {0: "VCVTPS2PD {h1}, {0}"},
	isa.Int32ToFloat32:   {0: "VCVTDQ2PS {m1}, {0}"},
	isa.Int32ToFloat64:   {0: "VCVTDQ2PD {h1}, {0}"},
	isa.Float32ToInt32:   {0: "VCVTTPS2DQ {m1}, {0}"},

	isa.First:          {4: "VMOVD {x1}, {0}", 8: "VMOVQ {x1}, {0}"},
	isa.BroadcastFirst: {4: "VPBROADCASTD {x1}, {0}"},
	isa.Permute:        {0: "VPERMD {m1}, {2}, {0}"},
	isa.ShuffleBytes:   {0: shuffleBytes},
	isa.ZipLow:         {4: "VPUNPCKLDQ {m2}, {1}, {0}", 8: "VPUNPCKLQDQ {m2}, {1}, {0}"},
	isa.ZipHigh:        {4: "VPUNPCKHDQ {m2}, {1}, {0}", 8: "VPUNPCKHQDQ {m2}, {1}, {0}"},

	isa.LoadBroadcast: {
		1: "VPBROADCASTB {1}, {0}", 2: "VPBROADCASTW {1}, {0}", 4: "VPBROADCASTD {1}, {0}", 8: "VPBROADCASTQ {1}, {0}",
	},
	isa.LoadSmall:         {1: "VPMOVSXBD {1}, {0}", 2: "VPMOVSXWD {1}, {0}"},
	isa.LoadSmallUnsigned: {1: "VPMOVZXBD {1}, {0}", 2: "VPMOVZXWD {1}, {0}"},
	isa.StoreFirst: {
		1: "VMOVQ {x1}, AX; MOVB AX, {2}",
		2: "VMOVQ {x1}, AX; MOVW AX, {2}",
		4: "VMOVQ {x1}, AX; MOVL AX, {2}",
		8: "VMOVQ {x1}, AX; MOVQ AX, {2}",
	},
}
