package memory

import (
	"bytes"
	"slices"

	"github.com/simt/simt/internal/choice"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/event"
)

// Config selects a model.
type Config struct {
	Hardware bool
	Without  Rule
	Pick     func(k choice.Kind, n int) int
}

// A Model is the memory of one host and its devices.
type Model struct {
	Config

	ring    []store
	last    slot
	settled event.Seq // every thread sees the stores up to this time
	expired event.Seq // and no cache keeps an outdated value from before this one
	end     uint64    // the last address given out

	// The views of the last sequentially consistent fences: at system scope, and at device scope or wider by side.
	fenced      *view
	sidesFenced []*view

	times []event.Seq // scratch
}

// New returns an empty memory.
func New(c Config) *Model { return &Model{Config: c, ring: make([]store, 1, 16), fenced: emptyView} }

// Settle makes the stores so far visible to all, as in the end they must be.
func (m *Model) Settle(now event.Seq) { m.settled, m.expired = now, now }

// Load fills in a.Loaded, a.AsOf and a.Stale. If fresh is set, it takes the newest value.
func (m *Model) Load(t *Thread, r *Region, a *event.Access, fresh bool) {
	copy(a.Loaded, r.mem.Data[a.Offset:])
	a.AsOf, a.Stale = a.Seq, false
	scope, order := m.strength(t, r, a)
	if order == core.SeqCst {
		m.Fence(t, scope, order, a.Seq)
	}
	switch {
	case scope != 0:
	case m.Hardware && r.mem.Space != core.Mapped:
		if c := t.block.cache; c != nil && r.mem.Space == core.Global {
			m.loadCached(c, r, a, fresh)
		}
		return
	case r.latest <= t.view.all, r.latest <= t.blockTime && r.mem.Space == core.Shared:
		return
	}
	m.fit(r, a)
	if !fresh && (!m.Hardware || r.mem.Space == core.Mapped) {
		m.goBack(choice.Stale, t, r, a)
	}
	if scope != 0 {
		m.observe(t, r, a, scope, order)
	}
}

// Store stores a.Stored.
func (m *Model) Store(t *Thread, r *Region, a *event.Access) {
	scope, order := m.strength(t, r, a)
	if order == core.SeqCst {
		m.Fence(t, scope, order, a.Seq)
	}
	m.write(t, r, a, scope, order, nil)
}

// Update carries out an atomic that reads and writes. The caller has set a.Loaded to
// what it reads, which is the newest value unless a.Stale is set, and a.Stored to the result.
func (m *Model) Update(t *Thread, r *Region, a *event.Access) {
	scope, order := m.strength(t, r, a)
	if order == core.SeqCst {
		m.Fence(t, scope, order, a.Seq)
	}
	m.fit(r, a)
	chain := m.observe(t, r, a, scope, order)
	if m.Without == AtomicChain {
		chain = nil
	}
	m.write(t, r, a, scope, order, chain)
}

// Overlook may take a.Loaded back to before the latest stores of other sides, as if
// they came while the value crossed the bus. It is for a device's atomic on mapped memory.
func (m *Model) Overlook(t *Thread, r *Region, a *event.Access) {
	m.fit(r, a)
	m.goBack(choice.Lost, t, r, a)
}

// strength returns how strong an access is in effect. Real hardware gives more than
// PTX promises in mapped memory: no cache keeps a narrow scope from the bus, and an
// x86 host keeps its plain loads, and its plain stores, in order.
func (m *Model) strength(t *Thread, r *Region, a *event.Access) (core.Scope, core.Order) {
	switch {
	case !m.Hardware || r.mem.Space != core.Mapped:
	case a.Scope == 0 && t.block.side == HostSide:
		return core.SystemScope, core.AcqRel
	case a.Scope != 0 && a.Order == core.Relaxed:
		return core.SystemScope, core.Relaxed
	}
	return a.Scope, a.Order
}

// goBack lets the chooser pick an earlier time for a read. All its cells go back
// to the same one, so a value is never torn.
func (m *Model) goBack(kind choice.Kind, t *Thread, r *Region, a *event.Access) {
	size, ownSide := 1<<r.shift, m.Hardware || kind == choice.Lost
	times, floor, differs := m.times[:0], event.Seq(0), false
	for offset := a.Offset; offset < a.Offset+a.Size; offset += size {
		n := 0
		for s := m.newest(r, offset); s != nil; s = m.before(s) {
			if n++; n > event.MaxStale || (ownSide && s.side == t.block.side) || m.sees(t, s) {
				floor = max(floor, s.time)
				break
			}
			times = append(times, s.time)
			differs = differs || s.old != word(r.mem.Data[offset:offset+size])
		}
	}
	m.times = times
	if len(times) == 0 || (!differs && a.Scope == 0) {
		return
	}
	slices.Sort(times)
	times = slices.Compact(times)
	first, _ := slices.BinarySearch(times, floor+1)
	n := min(len(times)-first, event.MaxStale)
	if n == 0 {
		return
	}
	missed := m.Pick(kind, n+1)
	if missed == 0 {
		return
	}
	a.AsOf, a.Stale = times[len(times)-missed]-1, true
	for at := 0; at < a.Size; at += size {
		for s := m.newest(r, a.Offset+at); s != nil && s.time > a.AsOf; s = m.before(s) {
			putWord(a.Loaded[at:at+size], s.old)
		}
	}
}

// sees reports whether s, or an observation of it, is causally before t.
func (m *Model) sees(t *Thread, s *store) bool {
	for _, mark := range s.marks {
		if m.covers(t, mark) {
			return true
		}
	}
	return m.covers(t, span{s.writer, s.writer + 1, s.time})
}

// observe does the ordering part of a strong read, and returns the heads that it found.
func (m *Model) observe(t *Thread, r *Region, a *event.Access, scope core.Scope, order core.Order) (found heads) {
	for offset := a.Offset; offset < a.Offset+a.Size; offset += 1 << r.shift {
		s := m.newest(r, offset)
		for s != nil && s.time > a.AsOf {
			s = m.before(s)
		}
		if s == nil || !s.morallyStrong(t, scope) {
			continue
		}
		if a.Op == core.OpLoad && m.Without != Observation && !m.sees(t, s) {
			s.mark(t.id, a.Seq)
		}
		found = found.join(s.heads)
	}
	address := r.Address(a.Offset)
	t.pending.put(address, found)
	t.block.cache.drop(r, a)
	if order.Acquires() && m.Without != AcquireLoad {
		t.acquire(t.pending.at(address), scope)
		if scope > core.BlockScope {
			t.block.cache.Invalidate()
		}
	}
	return found
}

func (s *store) morallyStrong(t *Thread, scope core.Scope) bool {
	both, b := min(s.scope, scope), t.block
	return both == core.SystemScope || (both == core.DeviceScope && s.side == b.side) ||
		(both != 0 && b.lo <= s.writer && s.writer < b.hi)
}

func (m *Model) write(t *Thread, r *Region, a *event.Access, scope core.Scope, order core.Order, hs heads) {
	if scope != 0 {
		address := r.Address(a.Offset)
		if order.Releases() && order != core.SeqCst && m.Without != ReleaseStore {
			if mine := t.head(scope, m.export(t, a.Seq)); m.Without == ReleaseSequence {
				hs = hs.join(mine)
			} else {
				t.released.put(address, mine)
			}
		}
		hs = hs.join(t.released.at(address))
	}
	if scope != 0 || !m.Hardware || r.mem.Space == core.Mapped {
		m.fit(r, a)
		m.record(t, r, a, scope, hs)
	}
	t.block.cache.update(r, a)
	copy(r.mem.Data[a.Offset:], a.Stored)
}

// loadCached lets a plain load take what its SM holds.
func (m *Model) loadCached(c *Cache, r *Region, a *event.Access, fresh bool) {
	held, since := c.read(r, a)
	switch {
	case bytes.Equal(held, a.Loaded):
		return
	case held != nil && !fresh && since > m.expired && m.Pick(choice.Cached, 2) == 1:
		copy(a.Loaded, held)
		a.AsOf, a.Stale = since, true
		return
	}
	c.fill(r, a)
}
