package memory

import (
	"math/bits"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// How many stores are remembered. Older ones are visible to all. Shared memory has a
// ring of its own, so that its traffic does not crowd out stores that cross blocks.
const (
	globalHistory = 1 << 13
	sharedHistory = 1 << 10
)

// A ring is the latest stores.
type ring struct {
	stores  []store
	last    slot
	size    slot
	settled event.Seq // every thread sees the stores up to this time
}

// A slot is a place in a ring. Slot 0 is never used.
type slot uint16

func newRing(size slot) ring { return ring{stores: make([]store, 16), size: size} }

// A store is what one store did to one cell of a region.
type store struct {
	address uint64
	time    event.Seq
	writer  uint64
	old     uint64 // the value that it replaced
	trail   *trail // nil while it would be empty
	prev    slot
	side    Side
	scope   op.Scope // 0 if weak
}

// A trail is the synchronization that has passed through a strong store.
type trail struct {
	heads heads
	marks []span // who has observed it, and first when
}

const maxMarks = 8

// A Region is the history of one buffer. It is cut into cells of the largest size,
// up to 8 bytes, that no access has split, so views of it alias as its bytes do.
type Region struct {
	data   []byte
	latest event.Seq // the time of the last store
	space  core.Space
	shift  uint8 // log2 of the size of a cell
	// hasHeads says that some store to it has carried a release.
	hasHeads bool
	base     uint64 // its address, which no other region ever has
	cells    cells
	ring     *ring
}

// Place gives r a new address, and no history.
func (m *Model) Place(r *Region, mem *core.Mem) {
	m.end += 16
	r.cells.reset()
	*r = Region{data: mem.Data, space: mem.Space, base: m.end, shift: 3, cells: r.cells, ring: &m.global}
	if mem.Space == core.Shared {
		r.ring = &m.shared
	}
	m.end += uint64(core.RoundUp(len(mem.Data), 16))
}

// Address returns a number that names one byte of r, and is at least 16.
func (r *Region) Address(offset int) uint64 { return r.base + uint64(offset) }

// cellSize masks the shift so that the compiler need not check it.
func (r *Region) cellSize() int { return 1 << (r.shift & 3) }

func (r *Region) isCell(offset, size int) bool { return size == r.cellSize() && offset&(size-1) == 0 }

// fit makes the cells of r small enough for an access. That forgets the past, but at most three times.
func (r *Region) fit(a *event.Access) {
	if (a.Offset|a.Size)&(r.cellSize()-1) != 0 {
		r.ring.settled = max(r.ring.settled, r.latest)
		r.shift = uint8(bits.TrailingZeros(uint(a.Offset | a.Size)))
		r.cells.reset()
	}
}

// newest returns the last store to a cell, unless everyone sees it.
func (r *Region) newest(offset int) *store {
	if s := &r.ring.stores[r.cells.get(offset>>(r.shift&3))]; r.isRecent(s, offset) {
		return s
	}
	return nil
}

// isRecent reports whether a cell's slot still holds a store to it that some thread may miss.
func (r *Region) isRecent(s *store, offset int) bool {
	return s.address == r.Address(offset) && s.time > r.ring.settled
}

// before returns the store that s replaced, unless everyone sees it.
func (r *Region) before(s *store) *store {
	if p := &r.ring.stores[s.prev]; p.address == s.address && p.time < s.time && p.time > r.ring.settled {
		return p
	}
	return nil
}

// record remembers a store that is about to change r's bytes.
func (r *Region) record(t *Thread, a *event.Access, scope op.Scope, hs heads) {
	r.fit(a)
	r.latest, r.hasHeads = a.Seq, r.hasHeads || hs != nil
	size := r.cellSize()
	for offset := a.Offset; offset < a.Offset+a.Size; offset += size {
		s, cell := r.ring.next(), r.cells.at(offset>>(r.shift&3), len(r.data)>>r.shift, a.Seq, r.ring.settled)
		s.address, s.time, s.writer, s.old = r.Address(offset), a.Seq, t.id, Word(r.data[offset:offset+size])
		s.prev, s.side, s.scope, *cell = *cell, t.side, scope, r.ring.last
		if s.trail != nil || hs != nil {
			s.ownTrail().reset(hs)
		}
	}
}

// next returns the place of the oldest store, which all threads see from now on.
func (g *ring) next() *store {
	if g.last++; int(g.last) == len(g.stores) {
		g.growOrWrap()
	}
	s := &g.stores[g.last]
	g.settled = max(g.settled, s.time)
	return s
}

func (g *ring) growOrWrap() {
	if g.last == g.size {
		g.last = 1
		return
	}
	old := g.stores
	g.stores = make([]store, min(8*len(old), int(g.size)))
	copy(g.stores, old)
}

// Overwrite is a bulk store, which every thread sees at once.
func (r *Region) Overwrite(a *event.Access) {
	if !r.cells.isEmpty() {
		r.fit(a)
	}
	if !r.cells.isEmpty() {
		r.cells.clear(a.Offset>>r.shift, (a.Offset+a.Size)>>r.shift)
	}
	copy(r.data[a.Offset:], a.Stored)
}

func (s *store) ownTrail() *trail {
	if s.trail == nil {
		s.trail = new(trail)
	}
	return s.trail
}

func (l *trail) reset(hs heads) { l.heads, l.marks = hs, l.marks[:0] }

func (l *trail) isEmpty() bool { return l.heads == nil && len(l.marks) == 0 }

// mark notes that a thread has observed a store.
func (l *trail) mark(id uint64, now event.Seq) {
	mark := span{id, id + 1, now}
	if len(l.marks) < maxMarks {
		l.marks = append(l.marks, mark)
		return
	}
	last := &l.marks[maxMarks-1]
	last.lo, last.hi = min(last.lo, mark.lo), max(last.hi, mark.hi)
}
