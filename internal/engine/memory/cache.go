package memory

import (
	"iter"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
)

// A Cache is what an SM's plain loads of global memory last saw. It writes through,
// and no other SM's store touches it. It keeps to PTX because whatever can order
// another SM's store before a load here also empties it: a kernel's start, a grid
// barrier, or an acquire or fence wider than a block. A strong read drops its own bytes.
//
// The zero value is empty. A nil Cache caches nothing.
type Cache struct {
	lines []line // a hash table with linear probing, at most half full
	used  int
	epoch uint32 // a line of another one is a free place
}

const (
	lineSize = 16
	minLines = 8
	maxLines = 1 << 10 // a full cache starts afresh
)

type line struct {
	key   uint64
	epoch uint32
	valid uint16 // by byte
	data  [lineSize]byte
	since [lineSize / 4]event.Seq // when each word took its value
}

// A piece is the part of an access that lies in one line.
type piece struct {
	key    uint64
	lo, hi int // in the line
	at     int // in the access
}

func (p piece) mask() uint16 { return uint16(1<<p.hi - 1<<p.lo) }

func (l *line) set(p piece, value []byte, now event.Seq) {
	Read(l.data[p.lo:p.hi], value, p.at)
	for i := p.lo / 4; i*4 < p.hi; i++ {
		l.since[i] = now
	}
}

func pieces(r *Region, a *event.Access) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		for at := 0; at < a.Size; {
			address := r.Address(a.Offset + at)
			lo := int(address % lineSize)
			hi := min(lineSize, lo+a.Size-at)
			if !yield(piece{address / lineSize, lo, hi, at}) {
				return
			}
			at += hi - lo
		}
	}
}

// Invalidate empties the cache.
func (c *Cache) Invalidate() {
	if c == nil || c.used == 0 {
		return
	}
	if c.used, c.epoch = 0, c.epoch+1; c.epoch == 0 {
		c.lines = nil
	}
}

// find returns the line of a key and true, or else the free place for it.
func (c *Cache) find(key uint64) (*line, bool) {
	// The four lines of 64 bytes stay side by side.
	for i := (key/4*0x9e3779b97f4a7c15>>40)*4 + key%4; ; i++ {
		if l := &c.lines[i&uint64(len(c.lines)-1)]; l.epoch != c.epoch || l.key == key {
			return l, l.epoch == c.epoch
		}
	}
}

// makeRoom lets one more line in.
func (c *Cache) makeRoom() {
	if c.used == maxLines {
		c.Invalidate()
	}
	if 2*c.used < len(c.lines) {
		return
	}
	old := c.lines
	c.lines, c.epoch = make([]line, max(2*len(old), minLines)), max(c.epoch, 1)
	for _, l := range old {
		if l.epoch == c.epoch {
			place, _ := c.find(l.key)
			*place = l
		}
	}
}

// outdated reports whether the cache holds all the bytes of a load, and they differ from a.Loaded.
// They were the newest at the time since.
func (c *Cache) outdated(r *Region, a *event.Access) (since event.Seq, differs bool) {
	if c.used == 0 {
		return 0, false
	}
	for p := range pieces(r, a) {
		l, ok := c.find(p.key)
		if !ok || l.valid&p.mask() != p.mask() {
			return 0, false
		}
		since, differs = max(since, l.since[p.lo/4]), differs || !Holds(a.Loaded[p.at:], l.data[p.lo:p.hi])
	}
	return since, differs
}

// serve sets a.Loaded to the bytes that the cache holds.
func (c *Cache) serve(r *Region, a *event.Access) {
	for p := range pieces(r, a) {
		l, _ := c.find(p.key)
		copy(a.Loaded[p.at:], l.data[p.lo:p.hi])
	}
}

// fill keeps the result of a load.
func (c *Cache) fill(r *Region, a *event.Access) {
	for p := range pieces(r, a) {
		c.makeRoom()
		l, ok := c.find(p.key)
		if !ok {
			l.key, l.epoch, l.valid = p.key, c.epoch, 0
			c.used++
		}
		l.set(p, a.Loaded, a.Seq)
		l.valid |= p.mask()
	}
}

func (c *Cache) mayHold(r *Region) bool { return c != nil && c.used > 0 && r.space == core.Global }

// update passes a store of this SM through the lines that it holds.
func (c *Cache) update(r *Region, a *event.Access) {
	for p := range pieces(r, a) {
		if l, ok := c.find(p.key); ok {
			l.set(p, a.Stored, a.Seq)
		}
	}
}

func (c *Cache) drop(r *Region, a *event.Access) {
	for p := range pieces(r, a) {
		if l, ok := c.find(p.key); ok {
			l.valid &^= p.mask()
		}
	}
}
