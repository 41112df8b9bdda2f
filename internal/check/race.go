package check

import (
	"math/bits"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/event"
)

// An access is the one being checked.
type access struct {
	record
	event  *event.Access
	thread *thread
	shadow *shadow
	floor  stamp // nothing up to it can race
	class  class
	rivals classSet // the classes to look at
}

func (a *access) address() uint64 { return a.shadow.address + uint64(a.event.Offset) }

// recentLoads holds a digest of the address of each of a thread's last four plain loads. Only diagnoses use it.
type recentLoads uint64

func digest(address uint64) recentLoads { return recentLoads(address*0x9e3779b97f4a7c15>>48 | 1) }

func (l *recentLoads) add(address uint64) { *l = *l<<16 | digest(address) }

func (l recentLoads) has(address uint64) bool {
	d := uint16(digest(address))
	return uint16(l) == d || uint16(l>>16) == d || uint16(l>>32) == d || uint16(l>>48) == d
}

// Access implements [event.Listener].
func (c *Checker) Access(e *event.Access) {
	t, s, a := c.thread(e.Thread), c.shadows[e.Buffer.Slot], &c.access
	a.record, a.event, a.thread, a.shadow = newRecord(&e.At, t.id, e.Op, e.Mode), e, t, s
	if t.last = a.stamp; e.Writes() {
		t.wrote = e.Seq
	}
	switch {
	case e.Scope != 0:
		c.beginStrong(a)
		a.class = a.record.class()
	case e.Writes():
		if a.class = plainWrite; t.loaded.has(a.address()) {
			a.bits |= marked
		}
	default:
		a.class = plainRead
		t.loaded.add(a.address())
	}
	a.rivals = a.class.rivals()
	if s.space == core.Shared {
		a.floor = t.block.floor
	} else {
		a.floor = endOf(c.settled)
	}

	switch {
	case t == c.main && c.children == 0 && len(c.busy) == 0:
		c.settled = e.Seq
	case e.Mode == core.Copy:
		c.transfer(a)
	default:
		if s.bulkLatest > a.floor {
			c.checkRange(a, &s.bulk)
		}
		c.touch(a, e.Offset, e.Offset+e.Size)
	}

	if !s.defined.all || e.Mode == core.Copy {
		c.checkDefined(a)
	}
	if e.Scope != 0 {
		c.noteStrong(a)
		c.synchronize(a)
	} else if len(s.flags) > 0 && e.Writes() {
		c.synchronize(a)
	}
}

// touch checks and records an access to some of its bytes.
func (c *Checker) touch(a *access, lo, hi int) {
	t := &a.shadow.fine
	if (lo|hi)&(1<<t.shift-1) != 0 {
		t.split(uint8(bits.TrailingZeros(uint(lo|hi))), a.floor)
	}
	for cell := lo >> t.shift; cell < hi>>t.shift; cell++ {
		p := t.find(cell)
		if p == nil {
			p = t.newPage(cell)
		}
		if p.used&a.rivals != 0 {
			c.checkCell(a, t, p, cell, true)
		}
		c.remember(a, t, p, cell)
	}
}

// transfer checks and records a bulk access.
func (c *Checker) transfer(a *access) {
	s, e := a.shadow, a.event
	lo, hi := core.RoundUp(e.Offset, 1<<bulkShift), (e.Offset+e.Size)&^(1<<bulkShift-1)
	c.checkRange(a, &s.bulk)
	if lo >= hi {
		c.touch(a, e.Offset, e.Offset+e.Size)
		return
	}
	c.checkRange(a, &s.fine)
	c.touch(a, e.Offset, lo)
	c.touch(a, hi, e.Offset+e.Size)
	for cell := lo >> bulkShift; cell < hi>>bulkShift; cell++ {
		p := s.bulk.find(cell)
		if p == nil {
			p = s.bulk.newPage(cell)
		}
		c.remember(a, &s.bulk, p, cell)
	}
	s.bulkLatest = a.stamp
}

// checkRange checks an access against the cells of t that it overlaps.
func (c *Checker) checkRange(a *access, t *table) {
	e := a.event
	for cell, end := e.Offset>>t.shift, (e.Offset+e.Size+1<<t.shift-1)>>t.shift; cell < end; {
		next := min(end, (cell|(pageCells-1))+1)
		if p := t.find(cell); p != nil && p.hasAny(a.rivals, a.floor) {
			for ; cell < next; cell++ {
				c.checkCell(a, t, p, cell, false)
			}
		}
		cell = next
	}
}

func (p *page) hasAny(of classSet, after stamp) bool {
	for set := p.used & of; set != 0; set &= set - 1 {
		if p.groups[bits.TrailingZeros16(uint16(set))].latest > after {
			return true
		}
	}
	return false
}

// checkCell looks for races with the accesses to a cell. If the access covers the cell, it may replace some.
func (c *Checker) checkCell(a *access, t *table, p *page, cell int, covers bool) {
	i := cell % pageCells
	for set := p.used & a.rivals; set != 0; set &= set - 1 {
		k := class(bits.TrailingZeros16(uint16(set)))
		g := p.groups[k]
		if g.latest <= a.floor {
			continue
		}
		planes := g.planes[:1]
		if g.crowd > a.floor {
			planes = g.planes[:]
		}
		for d, plane := range planes {
			if plane == nil || plane[i].stamp <= a.floor {
				continue
			}
			r := &plane[i]
			if d == 0 && k == a.class && a.continues(*r) {
				continue
			}
			if r.who() != a.thread.id && !c.knows(a.thread, *r) {
				c.unordered(a, *r, max(cell<<t.shift, a.event.Offset), d == 0)
			} else if a.class == plainWrite && covers {
				*r = record{} // whatever races with r from now on races with a too
			}
		}
	}
}

// continues reports whether a is an atomic that observes r, the newest write of its class.
// Then all that is ordered after a is ordered after r, so a can stand for both.
func (a *access) continues(r record) bool {
	s := a.shadow
	return a.mode() == core.Strong && a.updates() && s.space != core.Mapped && s.strongSizes == a.size() &&
		(a.scope() > core.BlockScope || a.thread.block.has(r.who()))
}

// remember records an access to a cell.
func (c *Checker) remember(a *access, t *table, p *page, cell int) {
	g := p.groups[a.class]
	if g == nil {
		g = t.newGroup(p, a.class)
	}
	newest := &g.planes[0][cell%pageCells]
	if r := *newest; r.stamp > a.floor {
		switch d := a.thread.distance(r.who()); {
		case d == sameThread:
			if a.class == plainRead && r.stackSlot() == a.stackSlot() {
				a.bits |= marked
			}
		case !a.continues(r) && !c.knows(a.thread, r):
			if g.planes[d] == nil {
				g.planes[d] = t.newPlane()
			}
			g.planes[d][cell%pageCells], g.crowd = r, max(g.crowd, r.stamp)
		}
	}
	*newest, g.latest = a.record, a.stamp
}

// A hazard is what is wrong with two unordered accesses.
type hazard uint8

const (
	harmless       hazard = iota
	plainRace             // one is neither atomic nor volatile
	narrowScope           // a scope leaves the other thread out
	exposedAtomic         // a store can fall inside a shared atomic
	splitAtomic           // an atomic does not hold the bus
	freedInUse            // one is a Free
	firstWarning          // the rest are warnings
	volatileRace   = firstWarning
	sameValue      = firstWarning + 1
	mixedSizes     = firstWarning + 2
	returnedWriter = firstWarning + 3 // a barrier lies between them, which the writer did not reach
)

// unordered deals with an earlier access r that a's thread does not know of. They meet at an offset.
func (c *Checker) unordered(a *access, r record, offset int, newest bool) {
	t, s := a.thread, a.shadow
	if r.strong() && r.writes() {
		if t.hasObserved(s.address+uint64(offset&^(r.size()-1)), r.time()) {
			return
		}
		// Only after the check, since the read that observes a write is not itself ordered after it.
		if a.strong() && a.reads() && r.time() <= a.event.AsOf {
			c.observing = true
		}
	}
	if h := c.hazard(a, r, newest); h != harmless {
		c.race(a, r, h, offset)
	}
}

// noteStrong ends the check of a strong access.
func (c *Checker) noteStrong(a *access) {
	if c.observing {
		c.observing = false
		a.thread.observe(a.address(), a.event.AsOf)
	}
}

func (c *Checker) hazard(a *access, r record, newest bool) hazard {
	t := a.thread
	d := t.distance(r.who())
	switch {
	case a.op() == opFree:
		return freedInUse
	case d <= sameBlock && r.time() <= t.block.time:
		if a.mode() == core.Strong && r.mode() == core.Strong {
			return harmless
		}
		return returnedWriter
	case !a.strong() || !r.strong():
		if d == apart || a.op() != core.OpStore || r.op() != core.OpStore || !a.event.Silent {
			return plainRace
		}
		if !newest {
			return harmless // its value is not known, but it was checked against the store that followed it
		}
		return sameValue
	}

	mine, other := t.block.crew, t.block.crew
	if d == apart {
		other = c.crewOf(r.who())
	}
	volatile := a.mode() == core.Volatile || r.mode() == core.Volatile
	switch {
	case min(a.scope(), r.scope()) < neededScope(d, mine, other):
		return narrowScope
	case mine.side() != other.side() && a.changes() && r.changes() && (mine.splits(a.record) || other.splits(r)):
		return splitAtomic
	case volatile && a.shadow.space == core.Shared && a.writes() && r.writes() && (a.updates() || r.updates()) && mine.exposesAtomics():
		return exposedAtomic
	case volatile:
		return volatileRace
	case a.size() != r.size():
		return mixedSizes
	}
	return harmless
}

// neededScope returns the least scope that includes threads of two crews, at a distance.
func neededScope(d distance, a, b *crew) core.Scope {
	switch {
	case d <= sameBlock:
		return core.BlockScope
	case a.side() == b.side():
		return core.DeviceScope
	}
	return core.SystemScope
}

// changes reports whether a strong access is a write, and no mere poll.
func (r record) changes() bool { return r.writes() && !r.isMarked() }

// splits reports whether r, of a thread of w in mapped memory, crosses the bus as a load and a store.
func (w *crew) splits(r record) bool {
	return r.updates() && w.stream != nil && !w.stream.Device.Arch.HostAtomics
}

func (w *crew) exposesAtomics() bool {
	arch := &w.stream.Device.Arch
	return arch.SharedAtomicsExposed || arch.SharedLocks > 0
}
