package memory

import (
	"iter"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/event"
)

// A Cache is what an SM's plain loads of global memory last saw. It writes through,
// and no other SM's store touches it. It keeps to PTX because whatever can order
// another SM's store before a load here also empties it: a kernel's start, a grid
// barrier, or an acquire or fence wider than a block. A strong read drops its own bytes.
//
// The zero value is empty. A nil Cache caches nothing.
type Cache struct {
	lines map[uint64]line
	held  []byte // scratch
}

const (
	lineSize = 16
	maxLines = 4096 // a full cache starts afresh
)

type line struct {
	data  [lineSize]byte
	valid uint16                  // by byte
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
	copy(l.data[p.lo:p.hi], value[p.at:])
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
	if c != nil {
		c.lines = nil
	}
}

// read returns the cached bytes of an access, or nil unless it holds them all.
func (c *Cache) read(r *Region, a *event.Access) (held []byte, since event.Seq) {
	c.held = c.held[:0]
	for p := range pieces(r, a) {
		l := c.lines[p.key]
		if l.valid&p.mask() != p.mask() {
			return nil, 0
		}
		c.held, since = append(c.held, l.data[p.lo:p.hi]...), max(since, l.since[p.lo/4])
	}
	return c.held, since
}

func (c *Cache) fill(r *Region, a *event.Access) {
	if c.lines == nil {
		c.lines = map[uint64]line{}
	} else if len(c.lines) >= maxLines {
		clear(c.lines)
	}
	for p := range pieces(r, a) {
		l := c.lines[p.key]
		l.set(p, a.Loaded, a.Seq)
		l.valid |= p.mask()
		c.lines[p.key] = l
	}
}

func (c *Cache) mayHold(r *Region) bool {
	return c != nil && len(c.lines) > 0 && r.mem.Space == core.Global
}

// update passes a store of this SM through the lines that it holds.
func (c *Cache) update(r *Region, a *event.Access) {
	if !c.mayHold(r) {
		return
	}
	for p := range pieces(r, a) {
		if l, ok := c.lines[p.key]; ok {
			l.set(p, a.Stored, a.Seq)
			c.lines[p.key] = l
		}
	}
}

func (c *Cache) drop(r *Region, a *event.Access) {
	if !c.mayHold(r) {
		return
	}
	for p := range pieces(r, a) {
		if l, ok := c.lines[p.key]; ok {
			l.valid &^= p.mask()
			c.lines[p.key] = l
		}
	}
}
