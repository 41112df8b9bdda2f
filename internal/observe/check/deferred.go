package check

import "github.com/simt/simt/internal/core"

// Most loads never meet a write. A shared tile is only read between two barriers, and an input only read until the host has
// waited for the launch; after that the loads are moot. So while nothing has written a buffer since the floor, its loads are
// only listed, with no look at their cells. They go to the cells if any other access to the buffer comes, or if there is no more room.

const (
	// A list grows to chunkLoads, and then by chunks of that size, which all the lists share.
	chunkLoads = pageCells
	mostChunks = 1 << 10
)

// A loadList holds the deferred loads of a buffer.
type loadList struct {
	// key is 0 unless it is open. Then it is the floor of a shared array's block, or else when the launch that it is for began.
	key  stamp
	room []record // the first used of them come after those of full
	used int
	full [][]record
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
	chunks int // in the lists, or spare
	spare  [][]record
	// Only the first launch since the last settling defers its loads of global memory. With more, each would end the lists of the last.
	launch *crew
	global []*shadow // those that have had lists since then

	loader thread // stands in for that of a load that is recorded late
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
		s.hasDeferred = false
	}
	clear(ds.global)
	ds.launch, ds.global = nil, ds.global[:0]
}

// close empties a list.
func (ds *deferrals) close(l *loadList) {
	if l.key, l.used = 0, 0; len(l.full) > 0 {
		ds.spare, l.full = append(ds.spare, l.full...), nil
	}
}

// makeRoom reports whether it could.
func (ds *deferrals) makeRoom(l *loadList) bool {
	switch n := len(ds.spare); {
	case l.used < chunkLoads:
		l.room = append(l.room, make([]record, max(3*l.used, 8))...)
	case n > 0:
		l.full, l.room, l.used, ds.spare = append(l.full, l.room), ds.spare[n-1], 0, ds.spare[:n-1]
	case ds.chunks < mostChunks:
		l.full, l.room, l.used = append(l.full, l.room), make([]record, chunkLoads), 0
		ds.chunks++
	default:
		return false
	}
	return true
}

// newPlane returns an empty plane for t. It uses up spare chunks, so that a launch which outgrows its lists takes no more memory for having had them.
func (ds *deferrals) newPlane(t *table) []record {
	n := len(ds.spare)
	if n == 0 || t.cells < pageCells {
		return t.newPlane()
	}
	plane := ds.spare[n-1]
	ds.spare, ds.chunks = ds.spare[:n-1], ds.chunks-1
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
		l.key = key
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
		c.rememberLate(s, &block{crew: w, first: w.first, size: w.blockSize}, w.floor)
	case s.deferred.key == b.floor:
		c.rememberLate(s, b, b.floor)
	}
	c.deferrals.close(&before.shadow.deferred)
}

// rememberLate records a list's loads, which race with nothing so far. b is their block, or if they are of many it stands in for each in turn.
func (c *Checker) rememberLate(s *shadow, b *block, floor stamp) {
	t, first := &c.deferrals.loader, b.first
	t.block = b
	a := access{thread: t, shadow: s, floor: floor, class: plainRead, late: true}
	remember := func(loads []record) {
		for _, r := range loads {
			l := deferredLoad(r)
			if t.id = l.who(first); !b.has(t.id) {
				b.first = b.crew.blockOf(t.id)
			}
			a.record = record{l.stamp, uint64(t.id) | plainLoadBits}
			c.touch(&a, l.offset(), l.offset()+l.size())
		}
	}
	for _, chunk := range s.deferred.full {
		remember(chunk)
	}
	remember(s.deferred.room[:s.deferred.used])
}
