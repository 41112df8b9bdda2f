package check

import (
	"math/bits"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/memory"
	"github.com/simt/simt/internal/op"
)

// An access is the one being checked.
type access struct {
	record
	event    *event.Access
	thread   *thread
	shadow   *shadow
	floor    stamp // nothing up to it can race
	previous stamp // its thread's access before it
	class    class
	// observes says that it reads a strong write that its thread did not know of.
	observes bool
	// deferred is its stamp if it is recorded late, and otherwise 0. Of its thread, only the block's last barrier is then known.
	deferred stamp
}

// take makes an access the one in hand.
func (c *Checker) take(e *event.Access, t *thread, s *shadow, r record, k class) *access {
	a := &c.access
	a.record, a.event, a.thread, a.shadow, a.class, a.floor = r, e, t, s, k, c.floor(t, s, r)
	return a
}

// floor returns the stamp up to which nothing in a buffer concerns an access r by t.
func (c *Checker) floor(t *thread, s *shadow, r record) stamp {
	switch {
	case s.space == core.Shared:
		return t.block.floor
	case r.writes():
		// A write cannot race with what its launch follows either. But it replaces that, so that a race with both is one finding.
		return endOf(c.settled)
	}
	return max(t.block.crew.floor, endOf(c.settled))
}

func (a *access) address() uint64 { return a.shadow.address + uint64(a.event.Offset) }

// began returns the stamp up to which the accesses to a's memory are of other launches, or in shared memory of other blocks.
func (a *access) began() stamp {
	if a.shadow.space == core.Shared {
		return a.thread.block.began
	}
	return a.thread.block.crew.began
}

// examine takes in any access.
func (c *Checker) examine(e *event.Access) {
	t, s := c.thread(e.Thread), c.shadows[e.Buffer.Slot]
	a := c.take(e, t, s, newRecord(&e.At, t.id, e.Op, e.Mode), plainRead)
	if e.Copy != nil {
		c.land(a)
		return
	}
	if e.Mode == core.Plain && !e.Writes() && t.loaded.lastAddress == uint32(a.address()) && t.repeats(a.stamp) {
		c.habit(a.stackSlot()).repeats = true
	}
	if a.previous, t.last = t.last, a.stamp; e.Writes() {
		t.wrote = e.Seq
	}
	switch {
	case e.Scope != 0:
		c.beginStrong(a)
		c.followStrong(a)
		a.class = a.record.class()
	case e.Writes():
		a.class = plainWrite
		if t.feeds(s, e.Offset) {
			a.bits |= marked
		}
		c.followWrite(a)
		t.stored.add(a.stamp, t.block.since, a.address(), e.Size)
	default:
		if s.read = a.stamp; e.Mode == core.Plain {
			t.loaded.add(a.stamp, uint32(a.address()), fold(memory.Word(e.Loaded)))
		}
		if e.Incoherent != op.None {
			c.checkCoherence(a)
		}
	}
	c.trail.add(a)
	if s.space == core.Shared && t.block.cluster != nil {
		c.visit(t, &e.At, a.record, core.Access{Mem: e.Buffer.Mem, Offset: e.Offset, Size: e.Size}, e.Buffer.Block)
	}
	if s.flights != nil {
		c.meetFlights(a)
	}

	switch {
	case t == c.main && c.children == 0 && len(c.busy) == 0:
		c.settled = e.Seq
	case e.Mode == core.Copy:
		c.transfer(a)
	default:
		c.shadowAccess(a)
	}

	if c.garbage.concerns(e) {
		c.checkDefined(a)
	}
	if e.Scope != 0 {
		c.endStrong(a)
	} else if len(s.flags) > 0 && e.Writes() {
		c.synchronize(a)
	}
}

// shadowAccess checks an access against shadow memory, and records it there.
func (c *Checker) shadowAccess(a *access) {
	s, e := a.shadow, a.event
	if a.class == plainRead && c.deferLoad(a) {
		return
	}
	c.catchUp(a)
	if s.bulkLatest > a.floor {
		c.checkRange(a, &s.bulk)
	}
	if a.writes() {
		s.written = a.stamp
	}
	fine := &s.fine
	cell := e.Offset >> (fine.shift & 63)
	p := fine.find(cell)
	if a.class == plainWrite {
		a.countChanges(p.newest(plainWrite, cell), a.began(), e.Silent)
	}
	if p == nil || !fine.isOneCell(e.Offset, e.Size) {
		c.touch(a, e.Offset, e.Offset+e.Size)
		return
	}
	// This is touch, for nearly every access, at a third of its cost.
	if a.mayRaceOn(p) {
		c.checkCell(a, fine, p, cell, true)
	}
	c.remember(a, fine, p, cell, cell+1)
}

// touch checks and records an access to some of its bytes.
func (c *Checker) touch(a *access, lo, hi int) {
	t := &a.shadow.fine
	if (lo|hi)&(1<<t.shift-1) != 0 {
		t.split(uint8(bits.TrailingZeros(uint(lo|hi))), c.forgettable(a))
	}
	for first, end := lo>>t.shift, hi>>t.shift; first < end; {
		next, p := min(end, (first|(pageCells-1))+1), t.find(first)
		if p == nil {
			p = t.newPage(first)
		}
		if a.mayRaceOn(p) {
			for cell := first; cell < next; cell++ {
				c.checkCell(a, t, p, cell, true)
			}
		}
		c.remember(a, t, p, first, next)
		first = next
	}
}

// forgettable returns the stamp up to which no check has a use for the accesses to a's memory.
func (c *Checker) forgettable(a *access) stamp {
	if a.shadow.space == core.Shared && a.thread.block.cluster == nil {
		return a.thread.block.began
	}
	return endOf(c.settled)
}

// countChanges gives a plain store its [record.changesSoFar], from the last one to its first cell, if that came after a stamp.
func (r *record) countChanges(last record, began stamp, silent bool) {
	changes := uint64(1)
	if last.stamp > began {
		changes = min(last.changesSoFar()+uint64(core.Truth(!silent)), manyChanges)
	}
	r.bits |= changes << sizeShift
}

// transfer checks and records a bulk access.
func (c *Checker) transfer(a *access) {
	s, e := a.shadow, a.event
	lo, hi := core.RoundUp(e.Offset, 1<<bulkShift), (e.Offset+e.Size)&^(1<<bulkShift-1)
	if c.catchUp(a); a.writes() {
		s.written = a.stamp
	}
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
		c.remember(a, &s.bulk, p, cell, cell+1)
	}
	s.bulkLatest = a.stamp
}

// checkRange checks an access against the cells of t that it overlaps.
func (c *Checker) checkRange(a *access, t *table) {
	e := a.event
	for cell, end := e.Offset>>t.shift, (e.Offset+e.Size+1<<t.shift-1)>>t.shift; cell < end; {
		next := min(end, (cell|(pageCells-1))+1)
		if p := t.find(cell); p != nil && a.mayRaceOn(p) {
			for ; cell < next; cell++ {
				c.checkCell(a, t, p, cell, false)
			}
		}
		cell = next
	}
}

// offsetIn returns that of the first byte of a cell that a touches.
func (a *access) offsetIn(t *table, cell int) int { return max(cell<<t.shift, a.event.Offset) }

func (a *access) mayRaceOn(p *page) bool {
	return p.written > a.floor || a.class&1 != 0 && p.latest > a.floor
}

// checkCell looks for races with the accesses to a cell. If the access covers the cell, it may replace some.
func (c *Checker) checkCell(a *access, t *table, p *page, cell int, covers bool) {
	i := cell & (pageCells - 1)
	for set := p.used & a.class.rivals(); set != 0; set &= set - 1 {
		k := class(bits.TrailingZeros16(uint16(set)))
		g := p.groups[k]
		if g.latest <= a.floor {
			continue
		}
		planes := g.planes[:1]
		if g.moved > a.floor {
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
			if r.who() != a.thread.id && c.compare(a, *r, a.offsetIn(t, cell), d == 0) != ordered {
				continue
			}
			if covers && (a.class == plainWrite || a.class == k) {
				*r = record{} // whatever races with r from now on races with a too
			}
		}
		if g.spilled > a.floor && g.lists[i] != 0 {
			c.checkCrowd(a, g, k, i, a.offsetIn(t, cell), covers)
		}
	}
}

// continues reports whether a is an atomic that observes r, the newest write of its class.
// Then all that is ordered after a is ordered after r, so a can stand for both.
func (a *access) continues(r record) bool {
	s := a.shadow
	return a.mode() == core.Strong && a.updates() && !s.crossesSides && s.strongSizes == a.size() &&
		(a.scope() >= op.DeviceScope || a.scope() >= a.thread.scopeInLaunch(r.who()))
}

// remember records an access to some cells of one page.
func (c *Checker) remember(a *access, t *table, p *page, first, end int) {
	g := p.groups[a.class]
	if g == nil {
		g = p.newGroup(a.class, c.deferrals.newPlane(t))
	}
	// A wide access mostly finds one record in all its cells, and what becomes of that is decided once.
	var decided record
	var to distance
	lo := first & (pageCells - 1)
	cells := g.planes[0][lo : lo+end-first]
	for i, r := range cells {
		if r.stamp > a.floor {
			if r != decided {
				decided, to = r, c.displace(a, r)
			}
			if to != sameThread {
				c.setAside(a.shadow, a.class, g, lo+i, to, r, a.floor, a.deferred)
			}
		}
		cells[i] = a.record
	}
	g.latest = a.stamp
	p.note(a.class, a.stamp)
}

// displace returns the plane to which a moves the newest access of its class. That is sameThread if a stands for both.
func (c *Checker) displace(a *access, r record) distance {
	d := a.thread.distance(r.who())
	switch {
	case d == sameThread:
		if a.class == plainRead && r.stackSlot() == a.stackSlot() {
			a.bits |= marked
		}
	case a.class > plainWrite && a.continues(r):
		return sameThread
	case a.deferred != 0:
		if a.thread.isAfterMeeting(r, d) {
			return sameThread
		}
	case c.knowsAtAGlance(a.thread, r, d):
		return sameThread
	}
	return d
}

// knowsAtAGlance reports whether it shows at once that r, of another thread at a distance, is ordered before t.
func (c *Checker) knowsAtAGlance(t *thread, r record, d distance) bool {
	if t.block.intricate || d == apart {
		return c.knows(t, r, glance) == yes
	}
	return t.isAfterMeeting(r, d)
}

// setAside moves r, which was the newest access to a cell, to the plane of its distance from the new one.
func (c *Checker) setAside(s *shadow, k class, g *group, i int, d distance, r record, floor, deferred stamp) {
	if g.planes[d] == nil {
		g.planes[d] = make([]record, len(g.planes[0]))
	}
	aside := &g.planes[d][i]
	if aside.stamp > floor && aside.who() != r.who() && c.crowds.admits(s.crowdKind(k), d, deferred) {
		c.crowds.add(s.crowdKind(k), g, i, *aside)
	}
	*aside, g.moved = r, max(g.moved, r.stamp)
}

// A relation is how an access stands to an earlier one.
type relation uint8

const (
	ordered    relation = iota
	coexisting          // not known to be ordered, and no race
	racing
)

// compare judges an access against an earlier one of another thread, and reports them if they race. They meet at an offset.
func (c *Checker) compare(a *access, r record, offset int, newest bool) relation {
	t := a.thread
	known := c.knows(t, r, glance)
	if known == yes {
		return ordered
	}
	address, observed := a.shadow.address+uint64(offset&^(r.size()-1)), no
	if r.strong() && r.writes() {
		if observed = c.observed(t, address, r.time(), glance); observed == yes {
			return coexisting
		}
	}
	h := c.hazard(a, r, newest)
	if (known == unsure || observed == unsure) && c.isWorthASearch(a, r, h) {
		if known = c.knows(t, r, thorough); known == yes {
			return ordered
		}
		if observed == unsure {
			observed = c.observed(t, address, r.time(), thorough)
		}
	}
	// Only after the check, since the read that observes a write is not itself ordered after it.
	if r.strong() && r.writes() && a.strong() && a.reads() && r.time() <= a.event.AsOf {
		a.observes = true
	}
	if newest && a.event.Silent && a.op() == op.Store && r.op() == op.Store && t.block.crew.has(r.who()) {
		c.habit(a.stackSlot()).agrees, c.habit(r.stackSlot()).agrees = true, true
	}
	if h == harmless || known != no || observed != no {
		return coexisting
	}
	// This race may be harmless, or allowed. Then it must not stand for those of other lines, which only the crowd has kept.
	c.crowds.beSelective()
	if !c.raceOfPipeline(a, r, h, offset) {
		c.race(a, r, h, offset)
	}
	return racing
}

// plentyOfInstances is how many of a finding are enough. Further ones are counted only if they show at a glance.
const plentyOfInstances = 64

// isWorthASearch reports whether anything hangs on the order of two accesses. To prove that there is none takes long, where clocks are sums.
func (c *Checker) isWorthASearch(a *access, r record, h hazard) bool {
	if h == harmless {
		return false
	}
	n := c.ledger.byTopic[raceTopic(a, r, h)]
	return n == nil || n.count < plentyOfInstances || (n.severity == core.Error && !n.isFresh)
}

func raceTopic(a *access, r record, h hazard) topic {
	t := topic{core.DataRace, core.Error, a.event.Buffer.Name, r.stackSlot(), a.stackSlot()}
	if h == freedInUse {
		t.kind = core.UseAfterFree
	} else if h >= volatileRace {
		t.severity = core.Warning
	}
	return t
}
