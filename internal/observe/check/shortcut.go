package check

import (
	"encoding/binary"
	"math/bits"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/memory"
	"github.com/simt/simt/internal/op"
)

// Nearly every access is a kernel's plain load or store, of a cell that no other thread has written since the floor,
// or else a relaxed update of a counter. These are shortcuts for those. Each remembers what [Checker.examine] would, and
// hands over to that as soon as there is anything to judge. A test holds them to it.

// The bits of such a record, but for its thread.
const (
	plainLoadBits  = uint64(op.Load)<<opShift | uint64(core.Plain)<<modeShift
	plainStoreBits = uint64(op.Store)<<opShift | uint64(core.Plain)<<modeShift
)

// Access implements [event.Listener]. It is itself the shortcut of a load, which is too common to afford another call.
func (c *Checker) Access(e *event.Access) {
	if e.Mode != core.Plain || e.Op != op.Load {
		switch {
		case e.Mode == core.Plain:
			c.store(e)
		case e.Mode == core.Strong && e.Order == core.Relaxed && e.Reads() && e.Writes():
			c.update(e)
		default:
			c.examine(e)
		}
		return
	}
	var value uint32
	switch n := len(e.Loaded); {
	case n == 4:
		value = binary.LittleEndian.Uint32(e.Loaded)
	case n < deferredSizes:
		value = fold(memory.Word(e.Loaded))
	default:
		c.examine(e)
		return
	}
	t, s, now := c.threads[e.Thread.Slot], c.shadows[e.Buffer.Slot], stampOf(&e.At)
	b, place, steps := t.block, s.placeOf(e.Offset, e.Size), uint(c.trail.used)
	if steps >= uint(len(c.trail.room)) || !c.isOrdinary(b, s) || e.LoadedGarbage.Origin != nil || e.Incoherent != op.None ||
		t.loaded.lastAddress == uint32(place) && t.repeats(now) {
		c.examine(e)
		return
	}

	r := record{now, uint64(t.id) | plainLoadBits}
	c.trail.room[steps] = step{r, place, uint32(b.time), uint32(t.warpTime)}
	c.trail.used++
	t.last, s.read = now, now
	t.loaded.add(now, uint32(place), value)
	if d := &s.deferred; (d.key == b.floor || d.key == b.launch.began) && uint(d.used) < uint(len(d.room)) {
		d.room[d.used] = newDeferredLoad(r, e)
		d.used++
		return
	}

	floor := b.launch.floor
	if s.space == core.Shared {
		floor = b.floor
	}
	if s.deferred.key != 0 || s.bulkLatest > floor || c.mayDefer(b, s, floor) {
		c.shadowPlain(e, t, s, r)
		return
	}
	cell := e.Offset >> (s.fine.shift & 63)
	p, i := s.fine.find(cell), cell&(pageCells-1)
	if p == nil || !s.fine.isOneCell(e.Offset, e.Size) || i >= len(p.plain[plainRead].planes[0]) ||
		p.written > floor && (p.strong > floor || !p.plain[plainWrite].isOnlyOf(t.id, i, floor)) {
		c.shadowPlain(e, t, s, r)
		return
	}

	g := &p.plain[plainRead]
	newest := &g.planes[0][i]
	earlier := *newest
	*newest, g.latest, p.latest = r, now, now
	switch {
	case earlier.stamp <= floor:
	case earlier.who() != t.id:
		c.keepLoad(t, s, g, i, earlier, floor)
	case earlier.stackSlot() == now.stackSlot():
		newest.bits |= marked
	}
}

// isOrdinary reports whether a plain access by a thread of b concerns nothing but the cells that it touches.
func (c *Checker) isOrdinary(b *block, s *shadow) bool {
	return b.ordinary && s.flights == nil && !c.garbage.active
}

// shadowPlain is the way back from a shortcut that has done all but [Checker.shadowAccess].
func (c *Checker) shadowPlain(e *event.Access, t *thread, s *shadow, r record) {
	c.shadowAccess(c.take(e, t, s, r, class(core.Truth(r.writes()))))
}

// keepLoad keeps another thread's load of a cell, unless t's new one stands for it.
func (c *Checker) keepLoad(t *thread, s *shadow, g *group, i int, r record, floor stamp) {
	d := t.distance(r.who())
	switch aside := g.planes[d]; {
	case t.block.intricate || c.crowds.takes(s.crowdKind(plainRead), d) || i >= len(aside):
		if !c.knowsAtAGlance(t, r, d) {
			c.setAside(s, plainRead, g, i, d, r, floor)
		}
	case !t.isAfterMeeting(r, d):
		aside[i], g.moved = r, max(g.moved, r.stamp)
	}
}

// isOnlyOf reports whether all of g's accesses to a cell since the floor are surely of one thread.
func (g *group) isOnlyOf(who id, i int, floor stamp) bool {
	newest := &g.planes[0][i]
	return g.moved <= floor && (newest.stamp <= floor || newest.who() == who)
}

// store is the shortcut of a store.
func (c *Checker) store(e *event.Access) {
	t, s, now := c.threads[e.Thread.Slot], c.shadows[e.Buffer.Slot], stampOf(&e.At)
	b, h := t.block, c.habits.find(now.stackSlot())
	if c.trail.used == len(c.trail.room) || !c.isOrdinary(b, s) || e.StoredGarbage != nil || e.Size > mostBytes || len(s.flags) > 0 ||
		h == nil || !h.varies && (!h.made || s.read > b.since) {
		c.examine(e)
		return
	}
	// What lies between moot and floor is of earlier launches in the stream.
	moot, floor, began := endOf(c.settled), b.launch.floor, b.launch.began
	if s.space == core.Shared {
		moot, floor, began = b.floor, b.floor, b.began
	}

	r, address := record{now, uint64(t.id) | plainStoreBits}, s.address+uint64(e.Offset)
	if s.read > t.stored.latest && t.feeds(s, e) {
		r.bits |= marked
	}
	if !h.varies {
		h.noteValue(e.Stored, now, max(began, endOf(b.time)))
	}
	t.last, t.wrote = now, e.Seq
	t.stored.add(now, b.since, address, e.Size)
	c.trail.room[c.trail.used] = step{r, s.placeOf(e.Offset, e.Size), uint32(b.time), uint32(t.warpTime)}
	c.trail.used++

	fine := &s.fine
	cell := e.Offset >> (fine.shift & 63)
	p, i := fine.find(cell), cell&(pageCells-1)
	if p == nil || p.strong > moot || s.bulkLatest > floor || s.deferred.key != 0 || !fine.isOneCell(e.Offset, e.Size) {
		c.shadowPlain(e, t, s, r)
		return
	}
	reads, writes := &p.plain[plainRead], &p.plain[plainWrite]
	isRead := reads.latest > moot
	if i >= len(writes.planes[0]) || !writes.isOnlyOf(t.id, i, floor) || writes.moved > moot ||
		isRead && (reads.spilled > moot || !reads.isOnlyOf(t.id, i, floor)) {
		c.shadowPlain(e, t, s, r)
		return
	}
	newest := &writes.planes[0][i]
	r.countChanges(*newest, began, e.Silent)
	switch {
	case reads.moved > moot:
		reads.forget(i, moot)
	case isRead && reads.planes[0][i].stamp > moot:
		reads.planes[0][i] = record{}
	}
	*newest, writes.latest, p.latest, p.written = r, now, now, now
	s.written = now
}

// forget drops from g's planes the accesses to a cell after a stamp.
func (g *group) forget(i int, after stamp) {
	for _, plane := range &g.planes {
		if plane != nil && plane[i].stamp > after {
			plane[i] = record{}
		}
	}
}

// update is the shortcut of a relaxed atomic update, by a block that has not synchronized, of a buffer that it has not loaded since its barrier.
func (c *Checker) update(e *event.Access) {
	t, s, now := c.threads[e.Thread.Slot], c.shadows[e.Buffer.Slot], stampOf(&e.At)
	b, h := t.block, c.habits.find(now.stackSlot())
	if c.trail.used == len(c.trail.room) || !c.isOrdinary(b, s) || e.LoadedGarbage.Origin != nil || e.StoredGarbage != nil ||
		b.intricate || b.cluttered && (t.active != nil || t.failed.link != nil) || len(c.async.pipelines) > 0 ||
		len(s.flags) > 0 || s.read > b.since || s.strongSizes != e.Size || b.crew.stream.device != e.Buffer.Device || h == nil || !h.made {
		c.examine(e)
		return
	}
	r := record{now, uint64(t.id) | uint64(e.Op)<<opShift | uint64(core.Strong)<<modeShift}
	if r.strengthen(e.Scope, core.Relaxed, e.Size); e.Silent {
		r.bits |= marked
	}
	a := c.take(e, t, s, r, volatileWrite+2*class(e.Scope))
	a.previous, t.last, t.wrote = t.last, now, e.Seq
	c.noteTalk(b.crew)
	c.journal.addAccess(a)
	if !h.varies && !e.Silent {
		h.noteValue(e.Stored, now, max(a.began(), endOf(b.time)))
	}
	c.trail.room[c.trail.used] = step{r, s.placeOf(e.Offset, e.Size), uint32(b.time), uint32(t.warpTime)}
	c.trail.used++

	cell := e.Offset >> (s.fine.shift & 63)
	p := s.fine.find(cell)
	if p != nil && s.deferred.key == 0 && s.bulkLatest <= a.floor && s.fine.isOneCell(e.Offset, e.Size) && a.takesOver(p, cell) {
		s.written = now
		return
	}
	c.shadowAccess(a)
	c.endStrong(a)
}

// takesOver records an atomic update of a page that has had nothing but the like, as a histogram's has. It reports whether it could.
func (a *access) takesOver(p *page, cell int) bool {
	g := p.groups[a.class]
	if g == nil || g.moved > a.floor {
		return false
	}
	for set := p.used &^ (1 << a.class); set != 0; set &= set - 1 {
		if p.groups[bits.TrailingZeros16(uint16(set))].latest > a.floor {
			return false
		}
	}
	newest := &g.planes[0][cell&(pageCells-1)]
	if !a.continues(*newest) {
		return false
	}
	*newest, g.latest, p.latest, p.written, p.strong = a.record, a.stamp, a.stamp, a.stamp, a.stamp
	return true
}
