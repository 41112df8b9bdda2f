package vector

import (
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// An atomic on global memory takes as long as twenty vector instructions. Where lanes meet in one element, as they do
// in sorted or skewed data, their values are combined first, and only the last of them goes to memory.

// mayMeet reports whether the lanes of an Update are worth looking at for that.
func (l *loop) mayMeet(s *ir.Update) bool {
	m := l.memories[s.Mem]
	return s.Old == nil && !m.slice.Shared && sizeOf(m.t) == 4 && l.varies(s.Index) && l.target.has(isa.Permute, 0)
}

// meet returns the access of just the last lane to each element, and the values that those must bring.
func (e *emitter) meet(a access, values Vec, combine func(x, y Vec) Vec) (access, Vec) {
	indices := Vec{a.indices}
	if a.mask != 0 { // an idle lane gets an index of its own, since no active lane's is negative
		indices = e.Blend(4, Vec{a.mask}, indices, Vec{e.laneNumbers(func(i int) int { return ^i })})
	}
	previous, isLast := e.chains(indices)
	hasPrevious := func() Vec { return e.Op(isa.Greater, 4, previous, e.Splat(4, -1)) }

	anyMeet := func(slow regalloc.Label) { e.IfAny(hasPrevious(), slow) }
	alone := func() Vec { return Vec{values[0], e.laneMask(a)[0]} }
	combined := func() Vec {
		// Each round doubles how much of its chain a lane has taken in.
		v := values
		for reach := 1; reach < e.lanes; reach *= 2 {
			takes := hasPrevious()
			v = e.Blend(4, takes, combine(v, e.Op(isa.Permute, 0, v, previous)), v)
			previous = e.Blend(4, takes, e.Op(isa.Permute, 0, previous, previous), previous)
		}
		return Vec{v[0], e.and(isLast(), e.laneMask(a))[0]}
	}
	both := e.Either(anyMeet, alone, combined)
	a.mask = both[1]
	return a, both[:1]
}

// chains links lanes that have one index. previous is the number of the lane before in each one's chain, or -1.
// Without an instruction that finds them all, only neighbours are linked.
func (b *Builder) chains(indices Vec) (previous Vec, isLast func() Vec) {
	if b.target.has(isa.Conflicts, 0) {
		earlier := b.Op(isa.Conflicts, 0, indices)
		return b.Op(isa.TopBit, 0, earlier), func() Vec {
			followed := b.acrossLanes(earlier, 4, func(x, y Vec) Vec { return b.Op(isa.Or, 0, x, y) })
			own := b.laneNumbers(func(i int) int { return 1 << i })
			return b.Op(isa.Equal, 4, b.Op(isa.And, 0, Vec{followed}, Vec{own}), b.Splat(4, 0))
		}
	}
	isAlike := func(step int) Vec {
		neighbours := b.Op(isa.Permute, 0, indices, Vec{b.laneNumbers(func(i int) int { return i + step })})
		return b.Op(isa.Equal, 4, indices, neighbours)
	}
	lane, none := Vec{b.laneNumbers(func(i int) int { return i })}, b.Splat(4, -1)[:1]
	previous = b.Blend(4, isAlike(-1), b.Op(isa.Add, 4, lane, none), none)
	return previous, func() Vec {
		// The permutation has taken the first lane for the last one's neighbour.
		return b.or(b.not(isAlike(1)), b.Op(isa.Equal, 4, lane, b.Splat(4, int64(b.lanes-1))))
	}
}
