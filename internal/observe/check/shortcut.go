package check

import (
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

// Access implements [event.Listener].
func (c *Checker) Access(e *event.Access) {
	switch {
	case e.Mode == core.Strong && e.Order == core.Relaxed && e.Reads() && e.Writes():
		c.update(e)
		return
	case e.Mode != core.Plain || e.Size >= deferredSizes || e.Stack == nil || e.Stack != e.Thread.Stack:
	case e.Op == op.Load:
		if e.LoadedGarbage.Origin == nil && e.Incoherent == op.None && c.LoadWord(e.Thread, e.Buffer, e.Seq, e.Offset, e.Size, memory.Word(e.Loaded)) {
			return
		}
	case e.StoredGarbage == nil && c.StoreWord(e.Thread, e.Buffer, e.Seq, e.Offset, e.Size, memory.Word(e.Stored), e.Silent):
		return
	}
	c.examine(e)
}

// LoadWord implements [event.WordListener]. It is the shortcut of a larger value too, given its first word.
func (c *Checker) LoadWord(by *event.Thread, of *event.Buffer, seq event.Seq, offset, size int, word uint64) bool {
	t, s, now := c.threads[by.Slot], c.shadows[of.Slot], stampAt(seq, by.Stack)
	b, place, steps := t.block, s.placeOf(offset, size), uint(c.trail.used)
	if steps >= uint(len(c.trail.room)) || !c.isOrdinary(b, s) || t.loaded.lastAddress == uint32(place) && t.repeats(now) {
		return false
	}
	r := record{now, uint64(t.id) | plainLoadBits}
	note := func() {
		c.trail.room[steps] = step{r, place, uint32(b.time), uint32(t.warpTime)}
		c.trail.used = int(steps) + 1
		t.last, s.read = now, now
		t.loaded.add(now, uint32(place), fold(word))
	}
	if d := &s.deferred; (d.key == b.floor || d.key == b.launch.began) && uint(d.used) < uint(len(d.room)) {
		d.room[d.used] = newDeferredLoad(r, offset, size)
		d.used++
		note()
		return true
	}

	floor := b.launch.floor
	if s.space == core.Shared {
		floor = b.floor
	}
	if s.deferred.key != 0 || s.bulkLatest > floor || c.mayDefer(b, s, floor) || !s.fine.isOneCell(offset, size) {
		return false
	}
	cell := offset >> (s.fine.shift & 63)
	p, i := s.fine.find(cell), cell&(pageCells-1)
	if p == nil || i >= len(p.plain[plainRead].planes[0]) || p.written > floor && (p.strong > floor || !p.plain[plainWrite].isOnlyOf(t.id, i, floor)) {
		return false
	}
	note()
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
	return true
}

// isOrdinary reports whether a plain access by a thread of b concerns nothing but the cells that it touches.
func (c *Checker) isOrdinary(b *block, s *shadow) bool {
	return b.ordinary && s.flights == nil && !c.garbage.active
}

// keepLoad keeps another thread's load of a cell, unless t's new one stands for it.
func (c *Checker) keepLoad(t *thread, s *shadow, g *group, i int, r record, floor stamp) {
	d := t.distance(r.who())
	switch aside := g.planes[d]; {
	case t.block.intricate || c.crowds.takes(s.crowdKind(plainRead), d) || i >= len(aside):
		if !c.knowsAtAGlance(t, r, d) {
			c.setAside(s, plainRead, g, i, d, r, floor, 0)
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

// StoreWord implements [event.WordListener], and takes larger values as [Checker.LoadWord] does.
func (c *Checker) StoreWord(by *event.Thread, of *event.Buffer, seq event.Seq, offset, size int, word uint64, silent bool) bool {
	t, s, now := c.threads[by.Slot], c.shadows[of.Slot], stampAt(seq, by.Stack)
	b, h := t.block, c.habits.find(now.stackSlot())
	if h == nil || !c.isOrdinary(b, s) || len(s.flags) > 0 || s.deferred.key != 0 || !s.fine.isOneCell(offset, size) ||
		!h.varies && (!h.made || s.read > b.since) {
		return false
	}
	// What lies between moot and floor is of earlier launches in the stream.
	moot, floor, began := b.floor, b.floor, b.began
	if s.space != core.Shared {
		moot, floor, began = endOf(c.settled), b.launch.floor, b.launch.began
	}
	cell := offset >> (s.fine.shift & 63)
	p, i := s.fine.find(cell), cell&(pageCells-1)
	if p == nil || p.strong > moot || s.bulkLatest > floor {
		return false
	}
	reads, writes, steps := &p.plain[plainRead], &p.plain[plainWrite], uint(c.trail.used)
	if i >= len(writes.planes[0]) || writes.moved > moot || !writes.isOnlyOf(t.id, i, floor) || steps >= uint(len(c.trail.room)) {
		return false
	}
	if reads.latest > moot {
		if reads.spilled > moot || !reads.isOnlyOf(t.id, i, floor) {
			return false
		}
		if reads.moved > moot {
			reads.forget(i, moot)
		} else if newest := &reads.planes[0][i]; newest.stamp > moot {
			*newest = record{}
		}
	}

	r := record{now, uint64(t.id) | plainStoreBits}
	if s.read > t.stored.latest && t.feeds(s, offset) {
		r.bits |= marked
	}
	c.trail.room[steps] = step{r, s.placeOf(offset, size), uint32(b.time), uint32(t.warpTime)}
	c.trail.used = int(steps) + 1
	if !h.varies {
		h.noteValue(word, now, max(began, endOf(b.time)))
	}
	newest := &writes.planes[0][i]
	r.countChanges(*newest, began, silent)
	*newest, writes.latest, p.latest, p.written, s.written = r, now, now, now, now
	t.last, t.wrote = now, seq
	t.stored.add(now, b.since, s.address+uint64(offset), size)
	return true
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
		h.noteValue(memory.Word(e.Stored), now, max(a.began(), endOf(b.time)))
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
