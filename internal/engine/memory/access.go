package memory

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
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

	global, shared ring

	expired event.Seq // no cache keeps an outdated value from before this time
	end     uint64    // the last address given out

	// The views of the last sequentially consistent fences: at system scope, and at device scope or wider by side.
	fenced      *view
	sidesFenced []*view

	times []event.Seq // scratch
}

// New returns an empty memory.
func New(c Config) *Model {
	return &Model{Config: c, global: newRing(globalHistory), shared: newRing(sharedHistory), fenced: emptyView}
}

// Settle makes the stores so far visible to all, as in the end they must be.
func (m *Model) Settle(now event.Seq) { m.global.settled, m.shared.settled, m.expired = now, now, now }

// SeesAll reports whether a plain load from anywhere in r is sure to return the newest value. It is the part of [Model.Certain] that inlines.
func (m *Model) SeesAll(t *Thread, r *Region) bool {
	return !m.Hardware && (r.latest <= t.view.all || (r.latest <= t.blockTime && r.space == core.Shared && t.block.cluster == nil))
}

// Certain reports whether a plain load is sure to return the newest value, and
// needs no call of [Model.Load]. It knows the common cases only.
func (m *Model) Certain(t *Thread, r *Region, offset, size int) bool {
	if m.Hardware {
		return r.space == core.Shared || (r.space == core.Global && t.block.cache == nil)
	}
	if !r.isCell(offset, size) {
		return m.SeesAll(t, r)
	}
	last := r.cells.get(offset >> (r.shift & 3))
	if last == 0 {
		return true
	}
	s := &r.ring.stores[last]
	return (s.time <= t.blockTime && r.space == core.Shared && t.block.cluster == nil) || (s.writer == t.id && m.Without != ProgramOrder) ||
		!r.isRecent(s, offset) || m.SeesAll(t, r)
}

// Load fills in a.Loaded, and a.AsOf and a.Stale if it misses a store. If fresh is set, it takes the newest value.
func (m *Model) Load(t *Thread, r *Region, a *event.Access, fresh bool) {
	Read(a.Loaded, r.data, a.Offset)
	s := m.begin(t, r, a)
	switch {
	case s.reach != 0:
	case m.Hardware:
		if c := t.block.cache; c != nil && r.space == core.Global {
			m.loadCached(c, r, a, fresh)
		}
		return
	case r.latest <= t.view.all:
		return
	}
	r.fit(a)
	if !fresh && (!m.Hardware || r.space == core.Mapped) {
		m.goBack(choice.Stale, t, r, a)
	}
	if s.reach != 0 {
		m.observe(t, r, a, s)
	}
}

// Store stores a.Stored.
func (m *Model) Store(t *Thread, r *Region, a *event.Access) {
	if a.Order == core.Relaxed && m.Replace(t, r, a.Offset, a.Size, a.Seq, a.Scope, Word(a.Stored)) {
		return
	}
	m.write(t, r, a, m.begin(t, r, a), nil)
}

// Replace is [Model.Store] for nearly every relaxed store: one that fills one cell, and has nothing to release.
// It reports whether it was such a one, and otherwise does nothing.
func (m *Model) Replace(t *Thread, r *Region, offset, size int, now event.Seq, scope op.Scope, word uint64) bool {
	if m.Hardware || !r.isCell(offset, size) || scope != 0 && t.synced {
		return false
	}
	cell, g := uint(offset)>>(r.shift&3), r.ring
	if cell/cellsPerPage >= uint(len(r.cells.pages)) {
		return false
	}
	p, last := &r.cells.pages[cell/cellsPerPage], g.last+1
	if cell%cellsPerPage >= uint(len(p.slots)) || int(last) >= len(g.stores) {
		return false
	}
	newest, s := &p.slots[cell%cellsPerPage], &g.stores[last]
	if s.trail != nil && !s.trail.isEmpty() {
		return false
	}
	if s.time > g.settled {
		g.settled = s.time
	}
	s.address, s.time, s.writer, s.old = r.Address(offset), now, t.id, WordAt(r.data, offset, size)
	putWordAt(r.data, offset, size, word)
	s.prev, s.side, s.scope = *newest, t.side, scope
	*newest, g.last, p.latest, r.latest = last, last, now, now
	return true
}

// ReplaceAtomically is [Model.Replace] for [Model.Update].
func (m *Model) ReplaceAtomically(t *Thread, r *Region, a *event.Access, word uint64) bool {
	return a.Order == core.Relaxed && !r.hasHeads && m.Replace(t, r, a.Offset, a.Size, a.Seq, a.Scope, word)
}

// Update carries out an atomic that reads and writes. The caller has set a.Loaded to
// what it reads, which is the newest value unless a.Stale is set, and a.Stored to the result.
func (m *Model) Update(t *Thread, r *Region, a *event.Access) {
	if a.Order == core.Relaxed && !r.hasHeads && !m.Hardware {
		m.Store(t, r, a) // its read can find nothing to acquire or pass on
		return
	}
	s := m.begin(t, r, a)
	r.fit(a)
	chain := m.observe(t, r, a, s)
	if m.Without == AtomicChain {
		chain = nil
	}
	m.write(t, r, a, s, chain)
}

// Overlook may take a.Loaded back to before the latest stores of other sides, as if
// they came while the value crossed the bus. It is for a device's atomic on mapped memory.
func (m *Model) Overlook(t *Thread, r *Region, a *event.Access) {
	r.fit(a)
	m.goBack(choice.Lost, t, r, a)
}

// A strength is how strong an access is in effect.
type strength struct {
	reach op.Scope // with whom it is morally strong; 0 if it is weak
	scope op.Scope // of its order
	order core.Order
}

// begin runs the fence that a SeqCst access begins with, and returns its strength.
func (m *Model) begin(t *Thread, r *Region, a *event.Access) strength {
	if a.Order == core.SeqCst || m.Hardware {
		return m.beginSlowly(t, r, a)
	}
	return strength{a.Scope, a.Scope, a.Order}
}

// Real hardware gives more than PTX promises in mapped memory: every access
// crosses the bus, and an x86 host keeps its plain loads, and its plain stores, in order.
func (m *Model) beginSlowly(t *Thread, r *Region, a *event.Access) strength {
	if a.Order == core.SeqCst {
		m.Fence(t, a.Scope, a.Order, a.Seq)
	}
	switch {
	case !m.Hardware || r.space != core.Mapped:
		return strength{a.Scope, a.Scope, a.Order}
	case a.Scope == 0 && t.side == HostSide:
		return strength{op.SystemScope, op.SystemScope, core.AcqRel}
	}
	return strength{op.SystemScope, a.Scope, a.Order}
}

// goBack lets the chooser pick an earlier time for a read. All its cells go back
// to the same one, so a value is never torn.
func (m *Model) goBack(kind choice.Kind, t *Thread, r *Region, a *event.Access) {
	size, ownSide := r.cellSize(), m.Hardware || kind == choice.Lost
	times, floor, differs := m.times[:0], event.Seq(0), false
	for offset := a.Offset; offset < a.Offset+a.Size; offset += size {
		n := 0
		for s := r.newest(offset); s != nil; s = r.before(s) {
			if n++; n > event.MaxStale || (ownSide && s.side == t.side) || m.sees(t, s) {
				floor = max(floor, s.time)
				break
			}
			times = append(times, s.time)
			differs = differs || s.old != Word(r.data[offset:offset+size])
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
		for s := r.newest(a.Offset + at); s != nil && s.time > a.AsOf; s = r.before(s) {
			putWord(a.Loaded[at:at+size], s.old)
		}
	}
}

// sees reports whether s, or an observation of it, is causally before t.
func (m *Model) sees(t *Thread, s *store) bool {
	if s.trail != nil && slices.ContainsFunc(s.trail.marks, func(mark span) bool { return m.covers(t, mark) }) {
		return true
	}
	return m.covers(t, span{s.writer, s.writer + 1, s.time})
}

// observe does the ordering part of a strong read, and returns the heads that it found.
func (m *Model) observe(t *Thread, r *Region, a *event.Access, how strength) (found heads) {
	for offset := a.Offset; offset < a.Offset+a.Size; offset += r.cellSize() {
		s := r.newest(offset)
		for s != nil && s.time > a.AsOf {
			s = r.before(s)
		}
		if s == nil || !s.morallyStrong(t, how.reach) {
			continue
		}
		if a.Op == op.Load && m.Without != Observation && !m.sees(t, s) {
			s.ownTrail().mark(t.id, a.Seq)
		}
		if s.trail != nil {
			found = found.join(s.trail.heads)
		}
	}
	if c := t.block.cache; c.mayHold(r) {
		c.drop(r, a)
	}
	address, taken := r.Address(a.Offset), found == nil
	if how.order.Acquires() && m.Without != AcquireLoad {
		taken = t.acquire(found, how.scope)
		t.acquire(t.ledgers().pending.at(address), how.scope)
		if how.scope > op.BlockScope {
			t.block.cache.Invalidate()
		}
	}
	if !taken {
		t.ledgers().pending.put(address, found)
		t.synced = true
	}
	return found
}

func (s *store) morallyStrong(t *Thread, scope op.Scope) bool {
	return min(s.scope, scope) >= t.scopeWith(s.writer, s.writer+1, s.side)
}

func (m *Model) write(t *Thread, r *Region, a *event.Access, how strength, hs heads) {
	if how.reach != 0 {
		address := r.Address(a.Offset)
		if how.order.Releases() && how.order != core.SeqCst && m.Without != ReleaseStore {
			if mine := t.head(how.scope, m.export(t, a.Seq)); m.Without == ReleaseSequence {
				hs = hs.join(mine)
			} else {
				t.ledgers().released.put(address, mine)
			}
		}
		if t.synced {
			hs = hs.join(t.ledgers().released.at(address))
		}
	}
	if how.reach != 0 || !m.Hardware {
		r.record(t, a, how.reach, hs)
	}
	if c := t.block.cache; c.mayHold(r) {
		c.update(r, a)
	}
	Read(r.data[a.Offset:a.Offset+a.Size], a.Stored, 0)
}

// loadCached lets a plain load take what its SM holds.
func (m *Model) loadCached(c *Cache, r *Region, a *event.Access, fresh bool) {
	if since, differs := c.outdated(r, a); differs && !fresh && since > m.expired && m.Pick(choice.Cached, 2) == 1 {
		c.serve(r, a)
		a.AsOf, a.Stale = since, true
	} else {
		c.fill(r, a)
	}
}
