package vector

import (
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// Only this file knows whether masks are registers of their own, or vectors of all ones and zeros.

// hasCheapMasks reports whether an access under a mask costs no more than a whole one.
func (t *Target) hasCheapMasks() bool { return t.hasMaskRegisters() }

func (b *Builder) maskClass() regalloc.Class {
	if b.target.hasMaskRegisters() {
		return regalloc.Mask
	}
	return regalloc.Vector
}

func (b *Builder) logic(onMasks, onLanes *isa.Op, x, y Vec) Vec {
	if b.target.hasMaskRegisters() {
		return b.Op(onMasks, 0, x, y)
	}
	return b.Op(onLanes, 0, x, y)
}

func (b *Builder) and(x, y Vec) Vec    { return b.logic(isa.MaskAnd, isa.And, x, y) }
func (b *Builder) or(x, y Vec) Vec     { return b.logic(isa.MaskOr, isa.Or, x, y) }
func (b *Builder) xor(x, y Vec) Vec    { return b.logic(isa.MaskXor, isa.Xor, x, y) }
func (b *Builder) andNot(x, y Vec) Vec { return b.logic(isa.MaskAndNot, isa.AndNot, x, y) }

// not inverts a low mask.
func (b *Builder) not(mask Vec) Vec {
	if b.target.hasMaskRegisters() {
		return b.Op(isa.MaskNot, 0, mask)
	}
	return b.xor(mask, b.allLanes(4))
}

// same is set where two low masks agree.
func (b *Builder) same(x, y Vec) Vec {
	if b.target.hasMaskRegisters() {
		return b.not(b.xor(x, y))
	}
	return b.Op(isa.Equal, 4, x, y)
}

// allLanes returns a mask that is set in all lanes of size bytes.
func (b *Builder) allLanes(size int64) Vec { return b.toMask(size, b.Splat(size, -1)) }

// toMask takes lanes that are all ones or all zeros to a mask.
func (b *Builder) toMask(size int64, lanes Vec) Vec {
	if b.target.hasMaskRegisters() {
		return b.Op(isa.LanesToMask, size, lanes)
	}
	return lanes
}

// ToLanes returns all ones in the lanes of size bytes where a mask is set, and zero in the others.
func (b *Builder) ToLanes(size int64, mask Vec) Vec {
	if b.target.hasMaskRegisters() {
		return b.Op(isa.MaskToLanes, size, mask)
	}
	return mask
}

// widenMask makes a mask for a low vec into one for a wide vec.
func (b *Builder) widenMask(mask Vec) (wide Vec) {
	if !b.target.hasMaskRegisters() {
		return b.Op(isa.SignExtend, 0, mask)
	}
	for _, r := range mask { // an operation on wide lanes ignores the upper half of a mask
		wide = append(wide, r, b.pure(isa.MaskUpper, 0, r))
	}
	return wide
}

// lowMask returns the mask for a low vec, given one for lanes of size bytes.
func (b *Builder) lowMask(size int64, mask Vec) Vec {
	switch {
	case size == 4:
		return mask
	case b.target.hasMaskRegisters():
		return b.pairs(regalloc.Mask, b.form(isa.MaskJoin, 0), mask)
	}
	return b.Op(isa.Truncate, 0, mask)
}

// Blend takes each lane of size bytes from yes if its mask is set, and otherwise from no. The mask may be low or wide.
func (b *Builder) Blend(size int64, mask, yes, no Vec) Vec {
	if len(mask) < len(yes) {
		mask = b.widenMask(mask)
	}
	if b.f.Class(yes[0]) == regalloc.Mask {
		return b.or(b.and(mask, yes), b.andNot(no, mask))
	}
	return b.Op(isa.Blend, size, mask, yes, no)
}

// IfAny jumps if any lane of a low mask is set.
func (b *Builder) IfAny(mask Vec, to regalloc.Label) { b.jumpIf(to, isa.IfAny, 0, reduce(mask, b.or)) }

// unlessAll jumps unless cond holds for all the lanes of the mask, or of the group if that is none.
func (b *Builder) unlessAll(cond, mask regalloc.Reg, to regalloc.Label) {
	switch {
	case mask != 0:
		b.jumpIf(to, isa.IfAnyMissing, 0, cond, mask)
	case b.target.has(isa.IfNotAll, 0):
		b.jumpIf(to, isa.IfNotAll, 0, cond)
	default:
		b.jumpIf(to, isa.IfAnyMissing, 0, cond, b.allLanes(4)[0])
	}
}

// ifAnyNegative jumps if any lane of a low vec has its top bit set.
func (b *Builder) ifAnyNegative(v Vec, to regalloc.Label) {
	all := reduce(v, func(x, y Vec) Vec { return b.Op(isa.Or, 0, x, y) })
	if b.target.has(isa.IfAnyNegative, 0) {
		b.jumpIf(to, isa.IfAnyNegative, 0, all)
	} else {
		b.IfAny(b.Op(isa.Greater, 4, b.Splat(4, 0)[:1], Vec{all}), to)
	}
}
