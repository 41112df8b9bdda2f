package memory

import (
	"encoding/binary"
	"math/bits"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/event"
)

// ringSize is how many stores are remembered. Older ones are visible to all.
const ringSize = 1 << 14

// A slot is a place in the ring. Slot 0 is never used.
type slot uint16

// A store is what one store did to one cell of a region.
type store struct {
	address uint64
	time    event.Seq
	writer  uint64
	old     uint64 // the value that it replaced
	heads   heads
	marks   []span // who has observed it, and first when
	prev    slot
	side    Side
	scope   core.Scope // 0 if weak
}

const maxMarks = 8

// A Region is the history of one buffer. It is cut into cells of the largest size,
// up to 8 bytes, that no access has split, so views of it alias as its bytes do.
type Region struct {
	mem    *core.Mem
	base   uint64    // its address, which no other region ever has
	shift  uint8     // log2 of the size of a cell
	newest []slot    // by cell; empty until the first store
	latest event.Seq // the time of the last store
}

// Place gives r a new address, and no history.
func (m *Model) Place(r *Region, mem *core.Mem) {
	m.end += 16
	*r = Region{mem: mem, base: m.end, shift: 3, newest: r.newest[:0]}
	m.end += uint64(core.RoundUp(len(mem.Data), 16))
}

// Address returns a number that names one byte of r, and is at least 16.
func (r *Region) Address(offset int) uint64 { return r.base + uint64(offset) }

// fit makes the cells of r small enough for an access. That forgets the past, but at most three times.
func (m *Model) fit(r *Region, a *event.Access) {
	if shift := uint8(bits.TrailingZeros(uint(a.Offset | a.Size))); shift < r.shift {
		m.settled = max(m.settled, r.latest)
		r.shift, r.newest = shift, r.newest[:0]
	}
}

// newest returns the last store to a cell, unless everyone sees it.
func (m *Model) newest(r *Region, offset int) *store {
	if len(r.newest) == 0 {
		return nil
	}
	if s := &m.ring[r.newest[offset>>r.shift]]; s.address == r.Address(offset) && s.time > m.settled {
		return s
	}
	return nil
}

// before returns the store that s replaced, unless everyone sees it.
func (m *Model) before(s *store) *store {
	if p := &m.ring[s.prev]; p.address == s.address && p.time < s.time && p.time > m.settled {
		return p
	}
	return nil
}

// record remembers a store that is about to change r's bytes.
func (m *Model) record(t *Thread, r *Region, a *event.Access, scope core.Scope, hs heads) {
	if len(r.newest) == 0 {
		r.newest = append(r.newest, make([]slot, len(r.mem.Data)>>r.shift)...)
	}
	r.latest = a.Seq
	size := 1 << r.shift
	for offset := a.Offset; offset < a.Offset+a.Size; offset += size {
		s, newest := m.nextSlot(), &r.newest[offset>>r.shift]
		s.address, s.time, s.writer, s.old = r.Address(offset), a.Seq, t.id, word(r.mem.Data[offset:offset+size])
		s.heads, s.marks, s.prev, s.side, s.scope = hs, s.marks[:0], *newest, t.block.side, scope
		*newest = m.last
	}
}

func (m *Model) nextSlot() *store {
	if m.last++; m.last == ringSize {
		m.last = 1
	}
	if int(m.last) == len(m.ring) {
		m.ring = append(m.ring, store{})
	}
	s := &m.ring[m.last]
	m.settled = max(m.settled, s.time)
	return s
}

// Overwrite is a bulk store, which every thread sees at once.
func (m *Model) Overwrite(r *Region, a *event.Access) {
	if len(r.newest) > 0 {
		if (a.Offset|a.Size)&(1<<r.shift-1) == 0 {
			clear(r.newest[a.Offset>>r.shift : (a.Offset+a.Size)>>r.shift])
		} else {
			m.fit(r, a)
		}
	}
	copy(r.mem.Data[a.Offset:], a.Stored)
}

// mark notes that a thread has observed s.
func (s *store) mark(id uint64, now event.Seq) {
	mark := span{id, id + 1, now}
	if len(s.marks) < maxMarks {
		s.marks = append(s.marks, mark)
		return
	}
	last := &s.marks[maxMarks-1]
	last.lo, last.hi = min(last.lo, mark.lo), max(last.hi, mark.hi)
}

// word reads a cell.
func word(b []byte) uint64 {
	switch len(b) {
	case 8:
		return binary.LittleEndian.Uint64(b)
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	}
	return uint64(b[0])
}

func putWord(b []byte, v uint64) {
	for i := range b {
		b[i] = byte(v >> (8 * i))
	}
}
