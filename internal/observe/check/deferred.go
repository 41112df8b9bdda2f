package check

import "github.com/simt/simt/internal/core"

// Most loads never meet a write. A shared tile is only read between two barriers, and an input only read until the host has
// waited for the launch; after that the loads are moot. So while nothing has written a buffer since the floor, its loads are
// only listed, with no look at their cells. They go to the cells if any other access to the buffer comes, or if there is no more room.

const (
	// A list grows to chunkLoads, and then by chunks of that size, which all the lists share.
	chunkLoads = pageCells
	mostLoads  = 1 << 19
	// mostBarriers is how many are noted. Loads that only a later one orders are remembered as if it did not.
	mostBarriers = 1 << 16
)

// A loadList holds the deferred loads of a buffer.
type loadList struct {
	// key is 0 unless it is open. Then it is the floor of a shared array's block, or else when the launch that it is for began.
	key  stamp
	room []record // the first used of them come after those of full
	used int
	full [][]record
	// barriers is how many of [deferrals.barriers] had passed when it was opened.
	barriers int
}

// A deferredLoad has in its bits the low ones of its thread's id; above them its size, and its offset.
// It is stored as a record, so that a chunk can become a plane.
type deferredLoad record

const (
	deferredIDs   = 1 << 24
	deferredSizes = 1 << 8
	deferredBytes = 1 << 32
)

func newDeferredLoad(r record, offset, size int) record {
	return record{r.stamp, r.bits%deferredIDs + (uint64(size)+uint64(offset)*deferredSizes)*deferredIDs}
}

// who is given the first thread of the block or the launch.
func (l deferredLoad) who(first id) id { return first + (id(l.bits)-first)%deferredIDs }
func (l deferredLoad) size() int       { return int(l.bits / deferredIDs % deferredSizes) }
func (l deferredLoad) offset() int     { return int(l.bits / deferredIDs / deferredSizes) }

// deferrals is what the lists have in common.
type deferrals struct {
	held  int // places for loads, in the lists or spare
	spare [][]record
	// Only the first launch since the last settling defers its loads of global memory. With more, each would end the lists of the last.
	launch *crew
	global []*shadow // those that have had lists since then
	// barriers are those of its blocks, in order. Without them, loads that they order would use up the room of a [crowd].
	barriers []passedBarrier

	// These stand in for the thread and the block of a load that is recorded late.
	loader      thread
	loaderBlock block
}

type passedBarrier struct {
	stamp stamp
	block id // its first thread
}

// noteBarrier follows each barrier of a block.
func (ds *deferrals) noteBarrier(b *block) {
	if b.crew == ds.launch && len(ds.barriers) < mostBarriers {
		ds.barriers = append(ds.barriers, passedBarrier{b.since, b.first})
	}
}

// offer lets a launch that begins be that one.
func (ds *deferrals) offer(w *crew) {
	if ds.launch == nil && w.end-w.first <= deferredIDs {
		ds.launch = w
	}
}

// forget follows a settling.
func (ds *deferrals) forget() {
	for _, s := range ds.global {
		ds.close(&s.deferred)
		ds.held -= len(s.deferred.room)
		s.hasDeferred, s.deferred.room = false, nil
	}
	clear(ds.global)
	ds.launch, ds.global, ds.barriers = nil, ds.global[:0], ds.barriers[:0]
}

// close empties a list.
func (ds *deferrals) close(l *loadList) {
	if l.key, l.used = 0, 0; len(l.full) > 0 {
		ds.spare, l.full = append(ds.spare, l.full...), nil
	}
}

// makeRoom reports whether it could.
func (ds *deferrals) makeRoom(l *loadList) bool {
	var next []record
	if n, size := len(ds.spare), min(max(4*l.used, 8), chunkLoads); n > 0 && (size == chunkLoads || ds.held+size > mostLoads) {
		next, ds.spare = ds.spare[n-1], ds.spare[:n-1]
	} else if ds.held+size <= mostLoads {
		next, ds.held = make([]record, size), ds.held+size
	} else {
		return false
	}
	if l.used == chunkLoads {
		l.full, l.used = append(l.full, l.room), 0
	} else {
		ds.held -= copy(next, l.room)
	}
	l.room = next
	return true
}

// newPlane returns an empty plane for t. It uses up spare chunks, so that a launch which outgrows its lists takes no more memory for having had them.
func (ds *deferrals) newPlane(t *table) []record {
	n := len(ds.spare)
	if n == 0 || t.cells < pageCells {
		return t.newPlane()
	}
	plane := ds.spare[n-1]
	ds.spare, ds.held = ds.spare[:n-1], ds.held-chunkLoads
	clear(plane)
	return plane
}

// mayDefer reports whether a thread of b, with a floor, lists its loads of s.
func (c *Checker) mayDefer(b *block, s *shadow, floor stamp) bool {
	if s.written > floor {
		return false
	}
	if s.space == core.Shared {
		return b.cluster == nil
	}
	return b.crew == c.deferrals.launch && s.bulkLatest <= floor
}

// deferLoad lists a plain load, and reports whether it could.
func (c *Checker) deferLoad(a *access) bool {
	b, s, ds := a.thread.block, a.shadow, &c.deferrals
	if !c.mayDefer(b, s, a.floor) || a.event.Size >= deferredSizes || uint64(s.size) > deferredBytes {
		return false
	}
	l, key := &s.deferred, b.floor
	if s.space != core.Shared {
		if key = b.crew.began; !s.hasDeferred {
			s.hasDeferred, ds.global = true, append(ds.global, s)
		}
	}
	if l.key != key {
		ds.close(l)
		l.key, l.barriers = key, len(ds.barriers)
	}
	if l.used == len(l.room) && !ds.makeRoom(l) {
		c.catchUp(a)
		s.written = a.stamp // so that the rest do not ask
		return false
	}
	l.room[l.used] = newDeferredLoad(a.record, a.event.Offset, a.event.Size)
	l.used++
	return true
}

// catchUp puts the listed loads into the cells, before an access that is not one of them, and closes the list.
func (c *Checker) catchUp(before *access) {
	switch s, b := before.shadow, before.thread.block; {
	case s.deferred.key == 0:
		return
	case s.space != core.Shared:
		w := c.deferrals.launch
		c.rememberLate(s, w, w.first, w.floor, c.deferrals.barriers[s.deferred.barriers:])
	case s.deferred.key == b.floor:
		c.rememberLate(s, b.crew, b.first, b.floor, nil)
	}
	c.deferrals.close(&before.shadow.deferred)
}

// rememberLate records a list's loads, which race with nothing so far. They are of a launch, and of its threads from first on.
func (c *Checker) rememberLate(s *shadow, w *crew, first id, floor stamp, barriers []passedBarrier) {
	list, t, b := &s.deferred, &c.deferrals.loader, &c.deferrals.loaderBlock
	t.block, b.crew, b.first, b.size, b.since = b, w, first, w.blockSize, 0
	a := access{thread: t, shadow: s, floor: floor, class: plainRead}
	since := map[id]stamp{} // by block, its last barrier before the load in hand
	remember := func(loads []record) {
		for _, r := range loads {
			l := deferredLoad(r)
			t.id = l.who(first)
			hasMoved := !b.has(t.id)
			for ; len(barriers) > 0 && barriers[0].stamp < l.stamp; barriers = barriers[1:] {
				since[barriers[0].block], hasMoved = barriers[0].stamp, true
			}
			if hasMoved {
				b.first = w.blockOf(t.id)
				b.since = since[b.first]
			}
			a.record, a.deferred = record{l.stamp, uint64(t.id) | plainLoadBits}, l.stamp
			c.touch(&a, l.offset(), l.offset()+l.size())
		}
	}
	for _, chunk := range list.full {
		remember(chunk)
	}
	remember(list.room[:list.used])
}
