package check

import (
	"iter"
	"slices"

	"github.com/simt/simt/internal/core"
)

// A group's planes keep enough of a cell's unordered accesses for barriers and for two streams, which order them wholesale.
// Flags, a warp.Sync of some lanes, and waits for some of many streams can order all but one of a thousand readers.
// So what the planes cannot hold goes to a crowd: a list for each cell.
//
// Most kernels have no use for that, and which do is known only at their first release.
// Until then a crowd takes its first few accesses, and no more. Deferred loads come out of turn, so they have a share of their own.

const (
	crowdChunk = 1 << 8
	maxChunks  = 1 << 12 // beyond it, the oldest is forgotten
	// crowdVisits is how often, on average, an access is looked at before lists are dropped once they have been checked.
	crowdVisits = 16
)

// A crowd holds the lists of many cells. A member's number never changes, and is never 0.
type crowd struct {
	chunks  []*[crowdChunk]member
	spare   []*[crowdChunk]member
	dropped uint64 // the members before the first chunk
	last    uint64
	visits  int // that are still to spare
}

type member struct {
	record
	next uint64
}

// A crowdKind keeps apart what would crowd each other out: polls, the loads of shared tiles, and the rest.
type crowdKind uint8

const (
	globalCrowd crowdKind = iota
	sharedCrowd
	strongCrowd
)

// earlyChunks is how many a share may fill while nothing is selective.
var earlyChunks = [...]int{globalCrowd: 128, sharedCrowd: 32, strongCrowd: 32}

func (k crowdKind) bit() uint8 { return 1 << (k & 7) }

func (s *shadow) crowdKind(k class) crowdKind {
	switch {
	case k > plainWrite:
		return strongCrowd
	case s.space == core.Shared:
		return sharedCrowd
	}
	return globalCrowd
}

type crowds struct {
	of [len(earlyChunks)]crowd
	// selective says that something has ordered some accesses of a warp, a block or a launch, and not others; or that some have raced.
	selective bool
	closed    uint8 // a bit for each that has had its early share
	shares    [len(earlyChunks)]shares
}

// shares count what a crowd has taken while nothing is selective.
type shares struct {
	prompt, late int
	// lateEnd is the earliest deferred load that has overrun their share, or 0. Another list may yet bring loads from before it.
	lateEnd stamp
}

// takes reports whether a crowd keeps what is about to leave the plane of a distance.
func (cs *crowds) takes(kind crowdKind, d distance) bool {
	return d == apart || cs.closed&kind.bit() == 0
}

// admits is takes for an access that is about to be added, and charges it to a share. deferred is the stamp of the load that displaces it, if that is late, or else 0.
func (cs *crowds) admits(kind crowdKind, d distance, deferred stamp) bool {
	s, share := &cs.shares[kind], earlyChunks[kind]*crowdChunk
	switch {
	case cs.selective:
	case deferred == 0:
		if !cs.takes(kind, d) {
			return false
		}
		if s.prompt++; s.prompt > share {
			cs.closed |= kind.bit()
		}
	case s.lateEnd != 0 && deferred > s.lateEnd:
		return d == apart
	default:
		if s.late++; s.late > share {
			s.late, s.lateEnd = 0, deferred
		}
	}
	return true
}

func (cs *crowds) beSelective() { cs.selective, cs.closed = true, 0 }

func (cs *crowds) forget() {
	for i := range cs.of {
		c := &cs.of[i]
		if len(c.chunks) == 0 {
			continue
		}
		// Those that any launch may fill are kept for the next.
		spare := slices.Concat(c.spare, c.chunks)
		c.chunks, c.spare, c.dropped = nil, slices.Clone(spare[:min(len(spare), earlyChunks[i]+1)]), c.last
	}
	cs.selective, cs.closed = false, 0
	clear(cs.shares[:])
}

func (c *crowd) newChunk() *[crowdChunk]member {
	if len(c.spare) == 0 {
		return new([crowdChunk]member)
	}
	chunk := c.spare[0]
	c.spare = c.spare[1:]
	return chunk
}

func (c *crowd) member(n uint64) *member {
	i := n - 1 - c.dropped
	return &c.chunks[i/crowdChunk][i%crowdChunk]
}

// list yields the accesses to a cell, the last to have come first.
func (c *crowd) list(g *group, i int) iter.Seq[record] {
	return func(yield func(record) bool) {
		if g.lists == nil {
			return
		}
		for n := g.lists[i]; n > c.dropped; {
			m := c.member(n)
			if n = m.next; !yield(m.record) {
				return
			}
		}
	}
}

// add keeps an access to a cell, which is about to lose its place in the planes.
func (cs *crowds) add(kind crowdKind, g *group, i int, r record) {
	c := &cs.of[kind]
	switch full := c.last-c.dropped == uint64(len(c.chunks))*crowdChunk; {
	case full && len(c.chunks) == maxChunks:
		c.chunks, c.dropped = append(c.chunks[1:], c.chunks[0]), c.dropped+crowdChunk
	case full:
		c.chunks = append(c.chunks, c.newChunk())
	}
	if g.lists == nil {
		g.lists = make([]uint64, len(g.planes[0]))
	}
	c.last, c.visits = c.last+1, c.visits+crowdVisits
	*c.member(c.last) = member{r, g.lists[i]}
	g.lists[i], g.spilled = c.last, max(g.spilled, r.stamp)
}

// checkCrowd looks for races with the accesses of a class that a cell's planes could not hold.
func (c *Checker) checkCrowd(a *access, g *group, k class, i, offset int, covers bool) {
	// Among strong accesses the planes show what is wrong, which is no matter of order.
	if (a.strong() && k > plainWrite) || (!c.crowds.selective && g.planes[apart] == nil) {
		return
	}
	crowd, raced := &c.crowds.of[a.shadow.crowdKind(k)], false
	for r := range crowd.list(g, i) {
		if crowd.visits--; r.stamp > a.floor && c.compare(a, r, offset, false) == racing {
			raced = true
		}
	}
	if covers && (a.class == plainWrite || raced || crowd.visits < 0) {
		g.lists[i] = 0
	}
}
