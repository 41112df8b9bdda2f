package vector

import (
	"go/types"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

func (e *emitter) load(s *ir.Load) {
	var v Vec
	if e.isUniform(s.Index) {
		one := e.loadOne(e.address(e.memories[s.Mem], e.scalar(s.Index)), s.Dst.T)
		if e.isLinear(s.Dst) {
			e.env[s.Dst] = one
			return
		}
		v = one.vec
	} else {
		for _, a := range e.accesses(s.Mem, s.Index) {
			v = append(v, e.ifNeighbours(a, e.loadContiguous, e.gather)...)
		}
	}
	if isBool(s.Dst.T) {
		v = e.Op(isa.Greater, 4, v, e.Splat(4, 0))
	}
	e.set(s, v)
}

// loadOne reads one value for all lanes. It reads once, so that both forms agree even in a race.
func (e *emitter) loadOne(at regalloc.Mem, t types.Type) value {
	size := sizeOf(t)
	switch {
	case isFloat(t):
		return value{vec: e.repeat(e.read(isa.LoadBroadcast, size, at), size)}
	case size == 4:
		r := e.read(isa.LoadBroadcast, size, at)
		return value{e.firstLane(r, t), e.repeat(r, size)}
	}
	r := e.loadScalar(at, t)
	if size == 8 {
		return value{linear: of(r)}
	}
	return value{of(r), e.repeat(e.broadcast(r, size), size)}
}

// loadScalar reads a number or a bool into a general register.
func (e *emitter) loadScalar(at regalloc.Mem, t types.Type) regalloc.Reg {
	if isSigned(t) && sizeOf(t) < 8 {
		return e.read(isa.ScalarLoad, sizeOf(t), at)
	}
	return e.read(isa.ScalarLoadUnsigned, sizeOf(t), at)
}

func (e *emitter) loadContiguous(a access) Vec {
	at, size := e.address(a.memory, a.first), sizeOf(a.t)
	whole := func() Vec {
		if size < 4 {
			return Vec{e.read(bySign{isa.LoadSmall, isa.LoadSmallUnsigned}.of(a.t), size, at)}
		}
		return e.loadAll(at, size)
	}
	if !e.target.has(isa.LoadMasked, size) {
		picked := func() Vec { return e.pick(e.addressesOf(a), a.t) }
		if e.hasRoom(a) {
			return e.ifInside(a, whole, picked)
		}
		return e.ifAllActive(a, whole, picked)
	}
	masked := func() (v Vec) {
		for i, mask := range e.laneMask(a) {
			v = append(v, e.read(isa.LoadMasked, size, e.nthVector(at, i), mask))
		}
		if size < 4 && isSigned(a.t) {
			return e.wrap(v, a.t)
		}
		return v
	}
	// A test for all lanes would gain nothing, seldom hold, or be mispredicted.
	if a.mask != 0 && (e.target.hasCheapMasks() || a.slice.Shared || e.isRandom()) {
		return masked()
	}
	return e.ifAllActive(a, whole, masked)
}

// gather reads any elements.
func (e *emitter) gather(a access) Vec {
	size, costs := sizeOf(a.t), e.target.Costs
	pick := func(at laneAddress) Vec { return e.pick(at, a.t) }
	atOnce := func() (v Vec) {
		addresses, masks := e.laneAddresses(a)
		for i, at := range addresses {
			v = append(v, e.read(isa.Gather, size, at, masks[i]))
		}
		return v
	}
	switch {
	case a.indices == 0 && e.fitsBlocks(a.memory, a.stride):
		return e.ifAllActive(a, func() Vec { return e.shuffleBlocks(a) }, func() Vec { return pick(e.addressesOf(a)) })
	case e.target.has(isa.Gather, size) && (e.inTail || a.indices != 0 && costs.Gather <= costs.GatheredLoad):
		return atOnce()
	case e.isDense(a, denseLoadStep) && e.target.has(isa.Gather, size):
		return e.ifAllActive(a, func() Vec { return e.loadDense(a) }, atOnce)
	}
	return e.atLanes(a, pick)
}

// pick broadcasts each lane's number, and keeps that lane of it.
func (e *emitter) pick(at laneAddress, t types.Type) (v Vec) {
	if e.target.has(isa.Select, laneSize(t)) {
		return e.pickByHalves(at, t)
	}
	words := laneSize(t) / 4
	for lane := range int64(e.lanes) {
		r := e.read(isa.LoadBroadcast, sizeOf(t), at(lane))
		if place := lane * words % int64(e.lanes); place == 0 {
			v = append(v, r)
		} else {
			v[len(v)-1] = e.pure(isa.Pick, 0, v[len(v)-1], r, (int64(1)<<words-1)<<place)
		}
	}
	if sizeOf(t) < 4 {
		return e.wrap(v, t)
	}
	return v
}

// fitsBlocks reports whether each four lanes with some stride have their numbers within 16 bytes, as the channels of
// pixels are, and the whole group's reach far enough for shuffleBlocks.
func (l *loop) fitsBlocks(m memory, stride int64) bool {
	step, size := stride*m.size, sizeOf(m.t)
	return l.target.has(isa.ShuffleBytes, 0) && size < 4 &&
		3*step+size <= quadBytes && int64(l.target.Lanes()-1)*step+size >= min(quadBytes, l.target.vectorBytes()/2)
}

// shuffleBlocks reads the numbers of an access that fitsBlocks. It reads no byte after the last lane's.
func (e *emitter) shuffleBlocks(a access) Vec {
	at, step, size := e.address(a.memory, a.first), a.stride*a.size, sizeOf(a.t)
	r, place := e.loadReach(at, step, int64(e.lanes-1)*step+size)
	v := e.Op(isa.ShuffleBytes, 0, Vec{r}, e.Constants(1, func(i int64) int64 {
		if lane := i / 4 % int64(e.lanes); i%4 < size {
			return place(lane, lane*step+i%4)
		}
		return -1
	}))
	if isSigned(a.t) {
		return e.wrap(v, a.t)
	}
	return v
}

// loadReach reads a group's numbers, which lie step bytes apart within reach bytes, so that each lane's is in its
// own block. It also returns where in that block a byte is, given how far on it lay in memory.
func (e *emitter) loadReach(at regalloc.Mem, step, reach int64) (r regalloc.Reg, place func(lane, offset int64) int64) {
	if reach < quadBytes { // there is only one block, and its halves overlap in memory
		const half, upperWords = quadBytes / 2, int64(0b1100)
		first, last := e.read(isa.LoadBroadcast, half, at), e.read(isa.LoadBroadcast, half, at.Plus(reach-half))
		return e.pure(isa.Pick, 0, first, last, upperWords), func(_, offset int64) int64 {
			return offset + offset/half*(quadBytes-reach)
		}
	}
	start := func(block int64) int64 { return min(4*block*step, reach-quadBytes) }
	r = e.read(isa.LoadBlock, 0, at)
	for block := int64(1); block < int64(e.lanes/4); block++ {
		r = e.read(isa.InsertBlock, 0, r, at.Plus(start(block)), block)
	}
	return r, func(lane, offset int64) int64 { return offset - start(lane/4) }
}
