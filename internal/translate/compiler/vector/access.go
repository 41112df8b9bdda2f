package vector

import (
	"cmp"
	"go/types"
	"math"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// An access is what one group of lanes reads or writes.
// Only the active lanes have elements: the others' indices may be anything.
type access struct {
	memory
	group int
	mask  regalloc.Reg // none if all lanes are active

	// The elements: those of indices if that is not none, and otherwise from first on, stride apart.
	indices regalloc.Reg
	first   linear
	stride  int64

	// order is not none if the lanes have swapped places among neighbouring elements.
	// Its low bits say which lane each has swapped with.
	order regalloc.Reg
	index ir.Expr
}

func (a access) isContiguous() bool { return a.indices == 0 && a.stride != 0 && a.stride == a.pitch() }

// accesses returns each group's access to an element of mem.
func (e *emitter) accesses(mem *ir.Var, index ir.Expr) []access {
	var all []access
	var indices Vec
	if !e.isLinear(index) {
		indices = e.low(index)
		e.limitLength(e.memories[mem])
	}
	for g := range e.groups {
		a := access{memory: e.memories[mem], group: g, index: index}
		if e.mask() != nil {
			a.mask = e.mask()[g]
		}
		if indices != nil {
			a.indices = indices[g]
		} else {
			a.stride = e.stride(index)
			a.first = e.scalar(index).at(int64(g*e.lanes) * a.stride)
			e.prefetch(a)
		}
		all = append(all, a)
	}
	return all
}

// limitLength makes Go check that 32 bits hold the offset of each element of m.
func (e *emitter) limitLength(m memory) {
	if m.isSlice() {
		size, _ := ir.IndexBytes(m.slice.T)
		longest := (math.MaxInt32 - 8) / (size / gatherScale(m))
		e.longest[m.slice] = min(longest, cmp.Or(e.longest[m.slice], longest))
	}
}

// gatherScale is the unit of the lanes' offsets.
func gatherScale(m memory) int64 { return min(m.size&-m.size, 8) }

// address returns where the leaf of an element is, in the form that suits accesses at and near it.
func (e *emitter) address(m memory, index linear) regalloc.Mem {
	at := e.loneAddress(m, index)
	if !e.target.PlainAddresses || at.Index == 0 || at.Base == regalloc.Frame {
		return at
	}
	return regalloc.Mem{Base: e.pure(isa.Address, 0, at.Plus(-at.Disp)), Disp: at.Disp}
}

// loneAddress is address for one access of a single number.
func (e *emitter) loneAddress(m memory, index linear) regalloc.Mem {
	base, bytes := e.bases[m.slice], index.times(m.size).at(m.offset)
	switch {
	case m.cells == 0:
		return e.asAddress(of(base.Base).plus(bytes))
	case len(index.terms) > 0 || !isShort(bytes.offset): // the frame's register cannot go into a sum
		base.Index = e.register(index)
		base.Scale = m.size
		return base
	}
	return base.Plus(bytes.offset)
}

// laneOffsets returns where each lane's element is, in units of gatherScale.
func (e *emitter) laneOffsets(a access) Vec {
	indices := Vec{a.indices}
	if a.indices == 0 {
		e.limitLength(a.memory)
		firstOfChunk := a.first.at(-int64(a.group*e.lanes) * a.stride)
		indices = e.group(e.spreadOut(firstOfChunk, a.stride, 4), a.group)
	}
	units := a.size / gatherScale(a.memory)
	if n, isPower := log2(ir.NewInt(units)); isPower {
		return e.ShiftLeft(4, indices, n)
	}
	return e.Op(isa.Mul32, 0, indices, e.Splat(4, units))
}

// A laneAddress returns where a lane's element is.
type laneAddress func(lane int64) regalloc.Mem

// addressesOf returns the addresses of a's lanes. A lane that is not active gets that of index 0, which is there
// if any is: some lane of the chunk is active, and no index is negative.
func (e *emitter) addressesOf(a access) laneAddress {
	if a.indices == 0 && a.mask == 0 {
		first := e.address(a.memory, a.first)
		return func(lane int64) regalloc.Mem { return first.Plus(lane * a.stride * a.size) }
	}
	if first, pitch, ok := e.column(a); ok {
		return func(lane int64) regalloc.Mem { return e.address(a.memory, first.plus(pitch.times(lane))) }
	}
	offsets, stage := e.laneOffsets(a), e.stage(0)
	if a.mask != 0 {
		offsets = e.Op(isa.And, 0, offsets, e.ToLanes(4, Vec{a.mask}))
	}
	e.storeForLanes(stage, offsets)
	at := e.address(a.memory, linear{})
	at.Scale = gatherScale(a.memory)
	return func(lane int64) regalloc.Mem {
		at.Index = e.read(isa.ScalarLoadUnsigned, 4, stage.Plus(4*lane))
		return at
	}
}

// column returns the first index of an access whose lanes are all active, and how far apart they are, if that is a
// variable. So it is where they go down a column of a tile whose size the launch chooses.
func (e *emitter) column(a access) (first, pitch linear, ok bool) {
	sum, ok := ir.Affine(a.index, func(v *ir.Var) bool { return !e.isUniform(v) })
	if !ok || a.mask != 0 || !a.isSlice() || slices.ContainsFunc(sum.Terms, func(t ir.Term) bool { return e.varies(t.Var) }) {
		return first, pitch, false
	}
	for _, t := range sum.Terms {
		pitch = pitch.plus(e.scalar(t.Coef).times(e.stride(t.Var)))
	}
	return e.scalar(sum.Expr()).plus(pitch.times(int64(a.group * e.lanes))), pitch, true
}

// atLanes returns what load reads at the addresses of a's lanes.
func (e *emitter) atLanes(a access, load func(laneAddress) Vec) Vec {
	masked := func() Vec { return load(e.addressesOf(a)) }
	if a.indices != 0 || a.mask != 0 && e.isRandom() {
		return masked()
	}
	whole := a // whose addresses need not be worked out
	whole.mask = 0
	return e.ifAllActive(a, func() Vec { return load(e.addressesOf(whole)) }, masked)
}

// laneAddresses returns, for each register of a's values, the addresses of its lanes and their mask.
func (e *emitter) laneAddresses(a access) (at []regalloc.Mem, masks Vec) {
	first := e.address(a.memory, linear{})
	first.Scale = gatherScale(a.memory)
	first.Index = e.laneOffsets(a)[0]
	masks = e.laneMask(a)
	if len(masks) == 1 {
		return []regalloc.Mem{first}, masks
	}
	second := first
	second.Index = e.pure(isa.UpperHalf, 0, first.Index)
	return []regalloc.Mem{first, second}, masks
}

// ifNeighbours runs contiguous if a's indices turn out to follow one another, as
// they mostly do after clamping, wrapping or dividing, or to be swapped among
// a group's that do, as in a butterfly or on the way down. Otherwise it runs general.
func (e *emitter) ifNeighbours(a access, contiguous, general func(access) Vec) Vec {
	switch {
	case a.isContiguous():
		return contiguous(a)
	case a.indices == 0 && e.isReversed(a.memory, a.stride):
		near := e.reversed(a)
		return e.reorder(near, contiguous(near))
	case a.indices == 0 || !e.mayTouch(a.memory, a.index) || e.inTail && sizeOf(a.t) >= 4:
		return general(a)
	}
	near := a
	near.indices = 0
	near.first = e.firstLane(a.indices, types.Typ[types.Int32])
	near.stride = a.pitch()
	firsts, lanes := e.Op(isa.BroadcastFirst, 4, Vec{a.indices}), e.spreadOut(linear{}, near.stride, 4)
	switch maySwap := hasXor(a.index) || mentions(a.index, e.swapped); {
	case !e.target.has(isa.Permute, 0):
	case maySwap && sizeOf(a.t) == 4 && near.stride == 1:
		near.order = a.indices
		near.first = of(e.pure(isa.ScalarAnd, 0, e.register(near.first), int64(-e.lanes)))
	case a.mask != 0 && !e.isRandom(): // a lane at either end may be idle at the edge of a tile, with its index clamped
		middle := int64(e.lanes / 2)
		middles := e.Op(isa.Permute, 0, Vec{a.indices}, e.Splat(4, middle))
		firsts = e.Op(isa.Add, 4, middles, e.Splat(4, -middle*near.stride))
		near.first = e.firstLane(firsts[0], types.Typ[types.Int32])
	}

	var want Vec
	if near.order == 0 {
		want = e.Op(isa.Add, 4, firsts, lanes)
	} else {
		want = e.Op(isa.Xor, 0, firsts, lanes)
	}
	test := func(slow regalloc.Label) {
		asWanted := e.Op(isa.Equal, 4, want, Vec{a.indices})[0]
		if size := sizeOf(a.t); a.mask != 0 && size < 4 && !e.target.has(isa.LoadMasked, size) { // which leaves the general access
			asWanted, near.mask = e.and(Vec{asWanted}, Vec{a.mask})[0], 0
		}
		if near.order == 0 {
			e.unlessAll(asWanted, near.mask, slow)
			return
		}
		e.unlessAll(asWanted, 0, slow) // the lanes that are not active take part in the reordering too
		near.mask = e.reorderMask(near)
	}
	return e.Either(test, func() Vec { return e.reorder(near, contiguous(near)) }, func() Vec { return general(a) })
}

// isReversed reports whether lanes with some stride have touching elements in falling order, and can swap places.
func (l *loop) isReversed(m memory, stride int64) bool {
	return stride < 0 && stride == -m.pitch() && laneSize(m.t) == 4 && l.target.has(isa.Permute, 0)
}

// reversed returns the contiguous access to the elements of one that isReversed.
func (e *emitter) reversed(a access) access {
	last := int64(e.lanes - 1)
	a.first, a.stride = a.first.at(last*a.stride), -a.stride
	a.order = e.spreadOut(linear{offset: last}, -1, 4)[0]
	a.mask = e.reorderMask(a)
	return a
}

// reorderMask returns a's mask in the order of its elements.
func (e *emitter) reorderMask(a access) regalloc.Reg {
	if a.mask == 0 {
		return 0
	}
	return e.toMask(4, e.reorder(a, e.ToLanes(4, Vec{a.mask})))[0]
}

// reorder takes lanes to the order of a's elements, or back.
func (e *emitter) reorder(a access, v Vec) Vec {
	if a.order == 0 || v == nil {
		return v
	}
	return e.Op(isa.Permute, 0, v, Vec{a.order})
}

// ifAllActive runs whole if all the lanes of a are active, and otherwise part.
func (e *emitter) ifAllActive(a access, whole, part func() Vec) Vec {
	switch {
	case a.mask == 0:
		return whole()
	case e.inTail:
		return part()
	}
	return e.Either(func(slow regalloc.Label) { e.unlessAll(a.mask, 0, slow) }, whole, part)
}

// laneMask returns a's mask, for lanes of the leaf's size.
func (e *emitter) laneMask(a access) Vec {
	switch size := laneSize(a.t); {
	case a.mask == 0:
		return e.group(e.allLanes(size), 0)
	case size == 8:
		return e.widenMask(Vec{a.mask})
	}
	return Vec{a.mask}
}

// eachElement runs body for each active lane in order, with the addresses of
// its element and of its value. It returns what body writes to out.
func (e *emitter) eachElement(a access, values Vec, body func(elem, value, out regalloc.Mem)) Vec {
	operands := []Vec{values}
	if a.indices != 0 {
		operands = append(operands, Vec{a.indices})
	}
	return e.perLane(a.mask, laneSize(a.t), operands, func(lane linear, in []regalloc.Mem, out regalloc.Mem) {
		index := a.first.plus(lane.times(a.stride))
		if a.indices != 0 {
			index = of(e.read(isa.ScalarLoadUnsigned, 4, in[1]))
		}
		body(e.loneAddress(a.memory, index), in[0], out)
	})
}
