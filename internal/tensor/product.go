package tensor

import (
	"fmt"
	"slices"

	"github.com/simt/simt/internal/memo"
)

// A Product is one form of D = A×B + C.
type Product struct {
	Shape
	A, B, C, D Type
	WMMA       bool // and not mma
	Saturates  bool // a sum of integers stops at the ends of its range
	Xor        bool // single bits are compared, and not multiplied
}

// A family is the products of some types, and the least compute capability that has each of their shapes.
type family struct {
	factors, sums []Type
	mma, wmma     map[Shape]int
}

func threeShapes(capability int) map[Shape]int {
	return map[Shape]int{{16, 16, 16}: capability, {32, 8, 16}: capability, {8, 32, 16}: capability}
}

var families = []family{
	{[]Type{F16}, []Type{F16, F32}, map[Shape]int{{16, 8, 8}: 75, {16, 8, 16}: 80}, threeShapes(70)},
	{[]Type{BF16}, []Type{F32}, map[Shape]int{{16, 8, 8}: 80, {16, 8, 16}: 80}, threeShapes(80)},
	{[]Type{TF32}, []Type{F32}, map[Shape]int{{16, 8, 4}: 80, {16, 8, 8}: 80}, map[Shape]int{{16, 16, 8}: 80}},
	{[]Type{E4M3, E5M2}, []Type{F16, F32}, map[Shape]int{{16, 8, 16}: 89, {16, 8, 32}: 89}, nil},
	{[]Type{F64}, []Type{F64}, map[Shape]int{{8, 8, 4}: 80, {16, 8, 4}: 90, {16, 8, 8}: 90, {16, 8, 16}: 90}, map[Shape]int{{8, 8, 4}: 80}},
	{[]Type{S8, U8}, []Type{S32}, map[Shape]int{{8, 8, 16}: 75, {16, 8, 16}: 80, {16, 8, 32}: 80}, threeShapes(72)},
	{[]Type{S4, U4}, []Type{S32}, map[Shape]int{{8, 8, 32}: 75, {16, 8, 32}: 80, {16, 8, 64}: 80}, map[Shape]int{{8, 8, 32}: 75}},
	{[]Type{B1}, []Type{S32}, map[Shape]int{{8, 8, 128}: 75, {16, 8, 128}: 80, {16, 8, 256}: 80}, map[Shape]int{{8, 8, 128}: 75}},
}

// Capability returns the least compute capability that has the product, times ten, or 0 if there is no such product.
func (p Product) Capability() int {
	i := slices.IndexFunc(families, func(f family) bool { return slices.Contains(f.factors, p.A) && slices.Contains(f.factors, p.B) })
	if i < 0 || p.Saturates && (p.D != S32 || p.A == B1) || p.Xor && p.A != B1 {
		return 0
	}
	f, need := families[i], 0
	switch {
	case !slices.Contains(f.sums, p.C) || !slices.Contains(f.sums, p.D):
	case p.WMMA && p.A == p.B:
		need = f.wmma[p.Shape]
	case !p.WMMA && p.C == p.D:
		need = f.mma[p.Shape]
	}
	if need > 0 && p.A == B1 && !p.Xor {
		return 80
	}
	return need
}

// WMMACapability is the same for a fragment that wmma loads or stores.
func (f Fragment) WMMACapability() int {
	for _, family := range families {
		types := family.factors
		if f.Use == C {
			types = family.sums
		}
		if need := family.wmma[f.Shape]; need > 0 && slices.Contains(types, f.Type) {
			return need
		}
	}
	return 0
}

// Fragments returns those of D, A, B and C, in the order of PTX's operands.
func (p Product) Fragments() [4]Fragment {
	return [...]Fragment{{p.Shape, C, p.D}, {p.Shape, A, p.A}, {p.Shape, B, p.B}, {p.Shape, C, p.C}}
}

// String returns the instruction, for any but single bits.
func (p Product) String() string {
	name := fmt.Sprintf("mma.sync.aligned.%v.row.col.%v.%v.%v.%v", p.Shape, p.D, p.A, p.B, p.C)
	switch {
	case p.WMMA && p.A == F16:
		name = fmt.Sprintf("wmma.mma.sync.aligned.row.col.%v.%v.%v", p.Shape, p.D, p.C)
	case p.WMMA:
		name = fmt.Sprintf("wmma.mma.sync.aligned.row.col.%v.%v.%v.%v.%v", p.Shape, p.D, p.A, p.B, p.C)
	}
	if p.Saturates {
		name += ".satfinite"
	}
	return name
}

var products memo.Table

// Form returns that of a product which exists. Each lane brings its parts of A, B and C, in that order.
func (p Product) Form() *Form {
	return memo.Get(&products, p, func() *Form {
		f := p.Fragments()
		in := f[1].Bytes() + f[2].Bytes() + f[3].Bytes()
		return newForm(Form{In: in, Out: f[0].Bytes(), Capability: p.Capability(), multiplier: newMultiplier(p, in)})
	})
}
