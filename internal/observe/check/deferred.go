package check

import (
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
)

// Between two barriers a shared tile is most often only read, and the second barrier makes those loads moot.
// So while nothing has written an array since its block's floor, its loads are only listed.
// They go to the cells if a write does come.

// mostDeferred is how many loads all the lists together have room for.
const mostDeferred = 1 << 17

type deferredLoads struct {
	floor stamp          // that of the block, while the list is open; otherwise 0
	room  []deferredLoad // the first used of them are the list
	used  int
}

type deferredLoad struct {
	stamp
	place uint64 // the low 16 bits of its thread's id, which are enough within a block; above them its size, and its offset
}

// spanBits is the width of that size, and of that offset.
const spanBits = 24

func (l deferredLoad) rank(b *block) int { return int(uint16(l.place) - uint16(b.first)) }
func (l deferredLoad) size() int         { return int(l.place >> 16 & (1<<spanBits - 1)) }
func (l deferredLoad) offset() int       { return int(l.place >> (16 + spanBits)) }

func newDeferredLoad(r record, e *event.Access) deferredLoad {
	return deferredLoad{r.stamp, uint64(uint16(r.bits)) | uint64(e.Size)<<16 | uint64(e.Offset)<<(16+spanBits)}
}

func (d *deferredLoads) close() { d.floor, d.used = 0, 0 }

// deferLoad lists a plain load of shared memory, and reports whether it could.
func (c *Checker) deferLoad(a *access) bool {
	s, d := a.shadow, &a.shadow.deferred
	if s.written > a.floor || a.thread.block.cluster != nil || s.size >= 1<<spanBits {
		return false
	}
	if d.floor != a.floor {
		d.floor, d.used = a.floor, 0
	}
	if d.used == len(d.room) {
		more := max(d.used, core.WarpSize)
		if c.deferrals+more > mostDeferred {
			s.written = a.stamp // so that the rest do not ask
			return false
		}
		c.deferrals += more
		d.room = append(d.room, make([]deferredLoad, more)...)
	}
	d.room[d.used] = newDeferredLoad(a.record, a.event)
	d.used++
	return true
}

// catchUp puts the listed loads into the cells, before an access that is not one of them, and closes the list.
func (c *Checker) catchUp(before *access) {
	s, b := before.shadow, before.thread.block
	loads, isCurrent := s.deferred.room[:s.deferred.used], s.deferred.floor == before.floor
	if s.deferred.close(); !isCurrent {
		return
	}
	// Nothing has written since the floor, so they race with nothing so far.
	a := access{shadow: s, floor: before.floor, class: plainRead, late: true}
	for _, l := range loads {
		a.thread = &b.threads[l.rank(b)]
		a.record = record{l.stamp, uint64(a.thread.id) | plainLoadBits}
		c.touch(&a, l.offset(), l.offset()+l.size())
	}
}
