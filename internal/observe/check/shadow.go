package check

import (
	"math/bits"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// A distance is the least that two threads share.
type distance uint8

const (
	sameThread distance = iota
	sameWarp
	sameBlock
	sameLaunch
	apart
	distances
)

func (t *thread) distance(who id) distance {
	b := t.block
	switch rank := who - b.first; {
	case rank < b.size:
		if differing := rank ^ (t.id - b.first); differing < core.WarpSize {
			return distance(min(differing, id(sameWarp)))
		}
		return sameBlock
	case b.crew.has(who):
		return sameLaunch
	}
	return apart
}

const (
	pageShift = 9
	pageCells = 1 << pageShift
	// A transfer leaves one record for each 1<<bulkShift bytes that it covers.
	bulkShift   = 12
	vectorShift = 4
)

// A table holds the recent accesses to a buffer, which it cuts into cells of one size.
type table struct {
	shift uint8 // log2 of that size
	cells int
	pages []*page
}

// A page holds those of pageCells cells, by class.
type page struct {
	latest, written, strong stamp // of any access, of a write, and of one that is not plain
	// plain is where the first two groups are, once they are used. So the common access follows one pointer less.
	plain  [2]group
	used   classSet
	groups [classes]*group
}

func (p *page) note(k class, s stamp) {
	if p.latest = max(p.latest, s); k&1 != 0 {
		p.written = max(p.written, s)
	}
	if k > plainWrite {
		p.strong = max(p.strong, s)
	}
}

// newest returns the last access of a class to a cell, if there is one. The page may be nil.
func (p *page) newest(k class, cell int) record {
	if p == nil || p.groups[k] == nil {
		return record{}
	}
	return p.groups[k].planes[0][cell&(pageCells-1)]
}

// A group holds the accesses of one class. Plane 0 has the newest for each cell. When a newer
// one is not ordered after it, it moves to the plane of the distance between their threads.
// Barriers and streams order whole warps, blocks or launches, so whichever of them an
// access lacks, one of these shows it. Every plane is made on first use.
type group struct {
	latest stamp
	moved  stamp // the latest that has left plane 0
	planes [distances][]record

	// For each cell, the last access that went from the planes to a [crowd]; and the latest of them all.
	lists   []uint64
	spilled stamp
}

func (t *table) reset(bytes int, shift uint8) {
	if cells := (bytes + 1<<shift - 1) >> shift; cells != t.cells || shift != t.shift {
		*t = table{shift: shift, cells: cells}
	}
}

func (t *table) isOneCell(offset, size int) bool {
	return size == 1<<(t.shift&63) && offset&(size-1) == 0
}

// find returns the page of a cell, or nil.
func (t *table) find(cell int) *page {
	if i := uint(cell >> pageShift); i < uint(len(t.pages)) {
		return t.pages[i]
	}
	return nil
}

func (t *table) newPage(cell int) *page {
	p := new(page)
	*slot(&t.pages, cell>>pageShift) = p
	return p
}

func (t *table) newPlane() []record { return make([]record, min(t.cells, pageCells)) }

func (p *page) newGroup(k class, newest []record) *group {
	var g *group
	if k <= plainWrite {
		g = &p.plain[k]
	} else {
		g = new(group)
	}
	g.planes[0] = newest
	p.groups[k], p.used = g, p.used|1<<k
	return g
}

// split makes the cells smaller. It keeps the accesses after floor.
func (t *table) split(shift uint8, floor stamp) {
	old, ratio := *t, 1<<(t.shift-shift)
	*t = table{shift: shift, cells: old.cells * ratio}
	for n, p := range old.pages {
		if p == nil {
			continue
		}
		for k, g := range p.groups {
			if g == nil || g.latest <= floor {
				continue
			}
			for d, plane := range g.planes {
				for i, r := range plane {
					for part := 0; part < ratio && r.stamp > floor; part++ {
						t.put((n<<pageShift+i)*ratio+part, class(k), distance(d), r)
					}
				}
			}
			for i, list := range g.lists {
				for part := 0; part < ratio && list != 0; part++ {
					t.putList((n<<pageShift+i)*ratio+part, class(k), list, g.spilled)
				}
			}
		}
	}
}

// group returns that of a class in the page of a cell, and makes what is missing.
func (t *table) group(cell int, k class) (*page, *group) {
	p := t.find(cell)
	if p == nil {
		p = t.newPage(cell)
	}
	if p.groups[k] == nil {
		p.newGroup(k, t.newPlane())
	}
	return p, p.groups[k]
}

func (t *table) putList(cell int, k class, list uint64, spilled stamp) {
	_, g := t.group(cell, k)
	if g.lists == nil {
		g.lists = make([]uint64, len(g.planes[0]))
	}
	g.lists[cell%pageCells], g.spilled = list, max(g.spilled, spilled)
}

func (t *table) put(cell int, k class, d distance, r record) {
	p, g := t.group(cell, k)
	if g.planes[d] == nil {
		g.planes[d] = t.newPlane()
	}
	p.note(k, r.stamp)
	if g.planes[d][cell%pageCells], g.latest = r, max(g.latest, r.stamp); d != 0 {
		g.moved = max(g.moved, r.stamp)
	}
}

// A shadow is the checker's state for a buffer. It does not keep the buffer alive.
type shadow struct {
	address  uint64 // of its first byte; no two buffers ever share one
	place    uint64 // that of a step at that byte, of no size
	space    core.Space
	flights  *flights // nil unless asynchronous copies have touched it lately
	read     stamp    // its last plain load, or a later time
	deferred loadList

	written    stamp // its last write that is in a cell, or a later time
	bulkLatest stamp
	fine, bulk table
	size       int

	hasDeferred  bool // it is among [deferrals.global]
	crossesSides bool // it is mapped, or a peer has made a strong access to it
	strongSizes  int  // a bit for each size of strong access
	flags        map[int]*flag
}

func (s *shadow) newFlag(offset int) *flag {
	if s.flags == nil {
		s.flags = map[int]*flag{}
	}
	f := new(flag)
	s.flags[offset] = f
	return f
}

// Alloc implements [event.Listener]. A shared array takes over the shadow of an earlier block's, which is below its floor.
func (c *Checker) Alloc(_ *event.At, b *event.Buffer) {
	p := slot(&c.shadows, b.Slot)
	if *p == nil {
		*p = &shadow{fine: table{shift: bulkShift}}
	}
	if b.Space != core.Shared {
		c.places.add(b.Device.Device)
	}
	s, size := *p, len(b.Data)
	s.address, s.space, s.strongSizes, s.crossesSides = c.address, b.Space, 0, b.Space == core.Mapped
	s.place = s.address | uint64(s.space)<<spaceShift
	c.address += uint64(core.RoundUp(size+1, 1<<bulkShift))
	// Cells begin wide enough for a vector, and the first narrower access splits them.
	widest := max(bits.TrailingZeros(uint(b.Elem.Size())), vectorShift)
	s.fine.reset(size, min(s.fine.shift, uint8(widest), uint8(bits.TrailingZeros(uint(size)))))
	s.size = size
	c.deferrals.close(&s.deferred)
	s.bulk.reset(size, bulkShift)
	clear(s.flags)
	s.flights = nil
}

// Free implements [event.Listener]. It conflicts with every access.
func (c *Checker) Free(at *event.At, b *event.Buffer) {
	t := c.thread(at.Thread)
	a := &c.access
	*a = access{
		record: newRecord(at, t.id, opFree, core.Copy), thread: t, shadow: c.shadows[b.Slot], floor: endOf(c.settled),
		event: &event.Access{At: *at, Buffer: b, Size: len(b.Data), Op: op.Store}, class: plainWrite,
	}
	c.catchUp(a)
	c.checkRange(a, &a.shadow.fine)
	c.checkRange(a, &a.shadow.bulk)
	if a.shadow.flights != nil {
		c.checkFlights(a)
	}
	*a, c.shadows[b.Slot] = access{}, nil
}
