package vector

import (
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// An updater is the ways to do one kind of Update.
type updater struct {
	onLanes         *isa.Op
	atomic, private *isa.Op
	identity        int64 // the value that changes nothing
}

var updaters = map[op.ID]updater{
	op.Add: {isa.Add, isa.AtomicAdd, isa.PrivateAdd, 0},
	op.And: {isa.And, isa.AtomicAnd, isa.PrivateAnd, -1},
	op.Or:  {isa.Or, isa.AtomicOr, isa.PrivateOr, 0},
	op.Xor: {isa.Xor, isa.AtomicXor, isa.PrivateXor, 0},
}

var fetchAdd = updater{isa.Add, isa.AtomicFetchAdd, isa.PrivateFetchAdd, 0}

func (e *emitter) update(s *ir.Update) {
	if isQueued(s) {
		e.queued(s)
		return
	}
	m, values := e.memories[s.Mem], e.natural(s.Value)
	size := sizeOf(m.t)
	u := updaters[s.Op]
	if s.Old != nil {
		u = fetchAdd
	}
	inMemory := u.atomic
	if m.slice.Shared {
		inMemory = u.private
	}
	combine := func(x, y Vec) Vec {
		if u.onLanes == isa.Add {
			return e.Op(isa.Add, size, x, y)
		}
		return e.Op(u.onLanes, 0, x, y)
	}

	if s.Old == nil && e.isUniform(s.Index) { // one update does for all lanes
		if mask := e.mask(); mask != nil && !e.isAlone() {
			values = e.Blend(size, mask, values, e.Splat(size, u.identity))
		}
		all := values[0]
		if !e.isAlone() {
			all = e.acrossLanes(values, size, combine)
		}
		e.act(inMemory, size, e.pure(isa.First, size, all), e.address(m, e.scalar(s.Index)))
		return
	}

	var old Vec
	for g, a := range e.accesses(s.Mem, s.Index) {
		v := e.group(values, g)
		if a.isContiguous() && m.slice.Shared { // no two lanes meet, and no other core is near
			before := e.loadContiguous(a)
			e.storeContiguous(a, combine(before, v))
			old = append(old, before...)
			continue
		}
		if e.mayMeet(s) {
			a, v = e.meet(a, v, combine)
		}
		each := func(a access) Vec {
			return e.eachElement(a, v, func(elem, value, out regalloc.Mem) {
				if e.isUniform(s.Value) && !e.mayMeet(s) {
					e.act(inMemory, size, e.register(e.scalar(s.Value)), elem, out)
				} else {
					e.act(inMemory, size, value, elem, out)
				}
			})
		}
		if !m.slice.Shared || e.inTail {
			old = append(old, each(a)...)
			continue
		}
		// With no lock to wait for, a loop over the active lanes would take most of the time.
		whole := a
		whole.mask = 0
		old = append(old, e.ifAllActive(a, func() Vec { return each(whole) }, func() Vec { return each(a) })...)
	}
	if s.Old != nil {
		e.set(s, old)
	}
}
