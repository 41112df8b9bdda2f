package garbage

import (
	"iter"
	"maps"
	"slices"

	"github.com/simt/simt/internal/core"
)

// A Map says which bytes of a buffer hold garbage: nothing has written them, or a kernel has stored there
// what it took from such bytes. The padding of the buffer's elements never counts.
type Map struct {
	size    int
	count   int    // of bytes with garbage, padding included
	valued  bitset // the others; it may be empty while count is 0
	padding []bool // of one element

	// Both are empty until a kernel stores garbage, and mean nothing for valued bytes.
	stored  bitset
	origins map[int]*core.Origin // by granule

	settled map[int]byte // of bytes with garbage, the bits that have a value all the same
}

// granule is how many bytes share an origin, that of the last store among them.
const granule = 4

// longestSpan bounds the search for a span's end where two sets decide it. One of them may not change for megabytes.
const longestSpan = 4096

// A Span is some bytes that hold garbage.
type Span struct {
	Lo, Hi int
	// Origin is nil if nothing has written them.
	Origin *core.Origin
}

// Reset makes m the map of new memory.
func (m *Map) Reset(mem *core.Mem) {
	*m = Map{size: len(mem.Data), valued: m.valued[:0], padding: paddingOf(mem.Elem)}
	if !mem.Defined {
		m.count, m.valued = m.size, m.valued.cleared(m.size)
	}
}

// Any reports whether the buffer may hold garbage.
func (m *Map) Any() bool { return m.count > 0 }

// Has reports whether the bytes from lo up to hi may.
func (m *Map) Has(lo, hi int) bool { return m.count > 0 && m.valued.find(lo, hi, false) < hi }

// Write notes that the bytes from lo up to hi have been given a value.
func (m *Map) Write(lo, hi int) {
	if len(m.settled) > 0 {
		m.unsettle(lo, hi)
	}
	if hi-lo == m.size {
		m.count, m.valued = 0, m.valued[:0]
	} else if m.count > 0 {
		m.count -= m.valued.fill(lo, hi, true)
	}
}

// Settle notes that some bits of a byte of garbage have a value, until it is next written.
func (m *Map) Settle(offset int, bits byte) {
	if m.settled == nil {
		m.settled = map[int]byte{}
	}
	m.settled[offset] = bits
}

// Settled returns those bits.
func (m *Map) Settled(offset int) byte { return m.settled[offset] }

func (m *Map) unsettle(lo, hi int) {
	if hi-lo > len(m.settled) {
		maps.DeleteFunc(m.settled, func(offset int, _ byte) bool { return lo <= offset && offset < hi })
		return
	}
	for offset := lo; offset < hi; offset++ {
		delete(m.settled, offset)
	}
}

// Spoil notes that a span holds garbage.
func (m *Map) Spoil(s Span) {
	if len(m.valued) == 0 {
		m.valued = m.valued.cleared(m.size)
		m.valued.fill(0, m.size, true)
	}
	m.count += m.valued.fill(s.Lo, s.Hi, false)
	if s.Origin != nil && m.origins == nil {
		m.stored, m.origins = m.stored.cleared(m.size), map[int]*core.Origin{}
	}
	if m.origins != nil {
		m.stored.fill(s.Lo, s.Hi, s.Origin != nil)
	}
	for i := s.Lo / granule; s.Origin != nil && i*granule < s.Hi; i++ {
		m.origins[i] = s.Origin
	}
}

// Spans yields the garbage among the bytes from lo up to hi, in order.
func (m *Map) Spans(lo, hi int) iter.Seq[Span] {
	return func(yield func(Span) bool) {
		for m.count > 0 {
			if lo = m.valued.find(lo, hi, false); lo == hi {
				return
			}
			s := m.spanAt(lo, hi)
			if !m.isPadding(lo) && !yield(s) {
				return
			}
			lo = s.Hi
		}
	}
}

// spanAt returns the bytes from lo, which holds garbage, for as far as they are alike.
func (m *Map) spanAt(lo, hi int) Span {
	if m.padding != nil {
		end := lo + 1
		for end < hi && m.isPadding(end) == m.isPadding(lo) {
			end++
		}
		hi = end
	}
	s := Span{Lo: lo}
	if m.origins != nil {
		hi = min(hi, lo+longestSpan)
		if next := m.stored.find(lo, hi, true); next > lo {
			hi = next
		} else {
			hi = m.stored.find(lo, min(hi, (lo/granule+1)*granule), false)
			s.Origin = m.origins[lo/granule]
		}
	}
	s.Hi = m.valued.find(lo, hi, true)
	return s
}

func (m *Map) isPadding(offset int) bool { return m.padding != nil && m.padding[offset%len(m.padding)] }

// Copy makes the n bytes at an offset as those of src are at another. The two may overlap.
func (m *Map) Copy(to int, src *Map, from, n int) {
	spans := slices.Collect(src.Spans(from, from+n))
	m.Write(to, to+n)
	for _, s := range spans {
		m.Spoil(Span{s.Lo - from + to, s.Hi - from + to, s.Origin})
	}
}

// Blank takes a copy of the buffer's bytes from an offset, and clears those that mean nothing: the unwritten ones, and padding.
func (m *Map) Blank(data []byte, offset int) {
	for s := range m.Spans(offset, offset+len(data)) {
		if s.Origin == nil {
			clear(data[s.Lo-offset : s.Hi-offset])
		}
	}
	for i := 0; m.padding != nil && i < len(data); i++ {
		if m.isPadding(offset + i) {
			data[i] = 0
		}
	}
}
