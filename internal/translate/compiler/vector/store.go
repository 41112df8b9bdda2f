package vector

import (
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

func (e *emitter) store(s *ir.Store) {
	values := e.natural(s.Value)
	if isBool(s.Value.Type()) {
		values = e.ShiftRightUnsigned(4, e.ToLanes(4, values), 31)
	}
	if m := e.memories[s.Mem]; e.isUniform(s.Index) && (e.isUniform(s.Value) || e.isAlone()) {
		e.act(isa.StoreFirst, sizeOf(m.t), values[0], e.address(m, e.scalar(s.Index)))
		return
	}
	for g, a := range e.accesses(s.Mem, s.Index) {
		v := e.group(values, g)
		contiguous := func(a access) Vec { return e.storeContiguous(a, e.reorder(a, v)) }
		e.ifNeighbours(a, contiguous, func(a access) Vec { return e.scatter(a, v) })
	}
}

// storeContiguous and scatter return nil, to fit where a load does.
func (e *emitter) storeContiguous(a access, v Vec) Vec {
	at, size := e.address(a.memory, a.first), sizeOf(a.t)
	masked := func() Vec {
		if !e.target.has(isa.StoreMasked, size) {
			return e.scatter(a, v)
		}
		for i, mask := range e.laneMask(a) {
			e.act(isa.StoreMasked, size, v[i], mask, e.nthVector(at, i))
		}
		return nil
	}
	if e.hasRoom(a) && a.slice.Shared && size >= 4 {
		// A masked store is slow, and no other core can see the other lanes' elements being written back.
		blended := func() Vec {
			e.storeAll(at, e.Blend(size, Vec{a.mask}, v, e.loadAll(at, size)))
			return nil
		}
		return e.ifInside(a, blended, masked)
	}
	whole := func() Vec {
		switch {
		case size >= 4:
			e.storeAll(at, v)
		case e.target.has(isa.Pack, size):
			e.act(isa.StoreSmall, size, e.Op(isa.Pack, size, v)[0], at)
		default:
			e.act(isa.StoreSmall, size, v[0], at)
		}
		return nil
	}
	if a.mask != 0 && e.target.hasCheapMasks() {
		return masked()
	}
	return e.ifAllActive(a, whole, masked)
}

// scatter writes any elements. Where lanes meet, the last one wins.
func (e *emitter) scatter(a access, v Vec) Vec {
	size := sizeOf(a.t)
	whole := a
	whole.mask = 0

	switch {
	case e.target.has(isa.Scatter, size) && e.isDense(a, denseStoreStep):
		e.ifAllActive(a, func() Vec { return e.storeDense(a, v) }, func() Vec { return e.scatterAtOnce(a, v) })
	case e.target.has(isa.Scatter, size):
		e.scatterAtOnce(a, v)
	case a.mask != 0 && a.indices != 0 && size < 8 && e.isRandom() && e.target.has(isa.Permute, 0) && !a.volatile:
		// A loop over the active lanes would be mispredicted. Instead the others repeat the store of the last.
		e.repeatsStores = e.repeatsStores || !a.slice.Shared
		none, bits := e.f.NewLabel(), e.pure(isa.MaskBits, 0, a.mask)
		e.jumpIf(none, isa.IfZero, 4, bits)
		e.f.Open()
		last := Vec{e.broadcast(e.pure(isa.HighestBit, 4, bits), 4)}
		from := e.Blend(4, Vec{a.mask}, e.spreadOut(linear{}, 1, 4)[:1], last)
		whole.indices = e.Op(isa.Permute, 0, Vec{a.indices}, from)[0]
		e.oneByOne(whole, e.Op(isa.Permute, 0, v, from))
		e.f.Close()
		e.f.Mark(none)
	case a.isContiguous() || a.stride == 0 && a.indices == 0: // some lanes are known, or likely, not to be active
		e.oneByOne(a, v)
	default:
		e.ifAllActive(a, func() Vec { return e.oneByOne(whole, v) }, func() Vec { return e.oneByOne(a, v) })
	}
	return nil
}

func (e *emitter) scatterAtOnce(a access, v Vec) Vec {
	addresses, masks := e.laneAddresses(a)
	for i, at := range addresses {
		e.act(isa.Scatter, sizeOf(a.t), v[i], masks[i], at)
	}
	return nil
}

func (e *emitter) oneByOne(a access, v Vec) Vec {
	e.eachElement(a, v, func(elem, value, _ regalloc.Mem) { e.act(isa.Copy, sizeOf(a.t), value, elem) })
	return nil
}
