package check

import (
	"math/bits"

	"github.com/simt/simt/internal/event"
)

// A key names what a clock knows of.
type key uint64

func threadKey(who id) key        { return key(who) << 2 }
func warpKey(first id) key        { return key(first)<<2 | 1 }
func blockKey(first id) key       { return key(first)<<2 | 2 }
func streamKey(s *stream) key     { return 1<<62 | key(s.number) }
func observedKey(addr uint64) key { return 2<<62 | key(addr) }

const (
	digitBits = 2
	fanOut    = 1 << digitBits
)

// A clock maps keys to times. It is a Patricia trie that shares its nodes with the
// clocks that it grew from, and nil is the empty one. What a node holds never changes.
//
// A lock that passes among n threads would cost n for each join, even so. So the
// first node to grow from another continues its line, and of two nodes of one
// line the later holds the earlier, which a join sees without looking inside.
type clock struct {
	prefix key       // a leaf's key, or the bits that a branch's keys share
	time   event.Seq // a leaf's; for a branch, its place in its line
	line   *clock    // the first of the line, if that is another
	kids   [fanOut]*clock
	shift  uint8 // how many low bits of the keys below vary; 0 in a leaf
	grown  bool  // the line goes on
}

func (c *clock) spans(k key) bool { return (k^c.prefix)>>c.shift == 0 }
func (c *clock) digit(k key) int  { return int(k>>(c.shift-digitBits)) & (fanOut - 1) }

// get returns the time of k, or 0.
func (c *clock) get(k key) event.Seq {
	for c != nil && c.shift != 0 {
		c = c.kids[c.digit(k)]
	}
	if c == nil || c.prefix != k {
		return 0
	}
	return c.time
}

// raise returns c with k at time or later.
func (c *clock) raise(k key, time event.Seq) *clock {
	if c.get(k) >= time {
		return c
	}
	return c.join(&clock{prefix: k, time: time})
}

// join returns the least clock that holds both. It prefers to grow c.
func (c *clock) join(o *clock) *clock {
	if c == o {
		return c
	}
	sum, _, _ := merge(c, o)
	return sum
}

// merge is join, and reports whether the sum is no more than a, and no more than b.
func merge(a, b *clock) (sum *clock, isA, isB bool) {
	switch {
	case a == b || b == nil:
		return a, true, a == b
	case a == nil:
		return b, false, true
	case a.shift < b.shift:
		sum, isB, isA = merge(b, a)
		return sum, isA, isB
	case !a.spans(b.prefix):
		return fork(a, b), false, false
	case a.shift == 0 || (a.shift == b.shift && a.origin() == b.origin()):
		if a.time < b.time {
			return b, false, true
		}
		return a, true, a.time == b.time
	}

	kids := a.kids
	if a.shift > b.shift {
		kid := &kids[a.digit(b.prefix)]
		*kid, isA, _ = merge(*kid, b)
	} else {
		isA, isB = true, true
		for i := range kids {
			if kids[i] != b.kids[i] {
				var onlyA, onlyB bool
				kids[i], onlyA, onlyB = merge(kids[i], b.kids[i])
				if isA, isB = isA && onlyA, isB && onlyB; onlyA && onlyB {
					b.kids[i] = kids[i] // they are equal, and need not be compared again
				}
			}
		}
	}
	switch {
	case isA:
		return a, true, isB
	case isB:
		return b, false, true
	case a.grown && a.shift == b.shift:
		a = b
	}
	return a.grow(&kids), false, false
}

func (c *clock) origin() *clock {
	if c.line == nil {
		return c
	}
	return c.line
}

// grow returns a branch like c with kids that hold c's.
func (c *clock) grow(kids *[fanOut]*clock) *clock {
	next := &clock{prefix: c.prefix, shift: c.shift, kids: *kids}
	if !c.grown {
		c.grown, next.line, next.time = true, c.origin(), c.time+1
	}
	return next
}

// fork returns the branch over two clocks, neither of which spans the other.
func fork(a, b *clock) *clock {
	differing := uint8(bits.Len64(uint64(a.prefix ^ b.prefix)))
	c := &clock{prefix: a.prefix, shift: (differing + digitBits - 1) / digitBits * digitBits}
	c.kids[c.digit(a.prefix)], c.kids[c.digit(b.prefix)] = a, b
	return c
}
