package check

import (
	"cmp"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// A hop is a hand-over through one flag that would have ordered a race, had it been whole.
// Each operation may be the zero entry, and release and acquire may be the flag's own.
type hop struct {
	prev                          *hop
	release, write, read, acquire entry
	need                          op.Scope
	relays                        op.Scope // the need of the next hop, if the fence that this one lacks would release for that too

	// The racing access belongs to another thread of the block than the write, or the read, with no barrier between.
	writerAside, readerAside bool
}

func (e entry) exists() bool { return e.stamp != 0 }

// narrow returns the operations of h whose scope leaves the other thread out.
func (h *hop) narrow() []entry {
	return slices.DeleteFunc(slices.Compact([]entry{h.release, h.write, h.read, h.acquire}), func(e entry) bool {
		return !e.exists() || e.scope() >= h.need
	})
}

// asideFlaws is what a missing barrier counts as. It is a long shot, which any lack of fences goes before.
const asideFlaws = 3

// fencesElsewhere reports whether the release is another thread's than the flag, which takes a sequentially consistent fence to acquire.
func (h *hop) fencesElsewhere() bool {
	return h.release.exists() && h.release.who() != h.write.who() && h.acquire.exists() && h.acquire.order() != core.SeqCst
}

func (h *hop) ownFlaws() (n int) {
	n = int(core.Truth(!h.release.exists() || h.fencesElsewhere()) + core.Truth(!h.acquire.exists()) + asideFlaws*(core.Truth(h.writerAside)+core.Truth(h.readerAside)))
	for _, e := range [...]*entry{&h.release, &h.write, &h.read, &h.acquire} {
		if e.exists() && e.scope() < h.need {
			return n + 1
		}
	}
	return n
}

// A lead is a thread's best claim to be ordered after the earlier access.
type lead struct {
	hop         *hop // the last; nil on the earlier access's own side
	flaws, hops int
	aside       bool  // see hop.writerAside
	fence       entry // its last release fence since
}

func (l *lead) compare(o *lead) int { return cmp.Or(l.flaws-o.flaws, l.hops-o.hops) }

// better returns the better of two leads, either of which may be nil, and on a tie the second.
func better(a, b *lead) *lead {
	if b == nil || (a != nil && a.compare(b) < 0) {
		return a
	}
	return b
}

// A search follows the earlier access of a race through the journal, as if every flag ordered everything.
type search struct {
	*pair
	threads map[id]*lead
	blocks  map[id]*lead // what a barrier has given all of a block
	best    map[id]*lead // the best of a block's threads
	flags   map[uint64]*lead
}

// handOver looks for flags that were meant to order the race, and says what they lack.
func (p *pair) handOver() (diagnosis, bool) {
	s := search{p, map[id]*lead{}, map[id]*lead{}, map[id]*lead{}, map[uint64]*lead{}}
	start, origin := p.earlier.time(), p.earlier.who()
	if block := s.blockOf(origin); p.distance > sameBlock && p.crews[0].blockSize > 1 {
		// With no barrier to hold it, another thread of the block may signal even before the access.
		s.blocks[block], start = &lead{flaws: asideFlaws, aside: true}, p.c.journal.barrierBefore(block, start)
	}
	if p.c.journal.strong <= start {
		return diagnosis{}, false
	}
	for e := range p.c.journal.since(start) {
		if e.time() > p.earlier.time() && s.threads[origin] == nil {
			s.give(origin, &lead{})
		}
		switch {
		case e.time() >= p.later.time(), e.time() <= p.earlier.time() && (e.who() == origin || e.isMeeting()):
		case e.isMeeting():
			s.meet(e)
		case e.isFence():
			s.fence(e)
		case e.address != p.address:
			s.access(e)
		}
	}

	l := s.lead(p.later.who())
	if mate := s.best[p.block.first]; p.distance > sameBlock && mate != nil && mate.hop != nil && (l == nil || mate.flaws+asideFlaws < l.flaws) {
		h := *mate.hop
		h.readerAside = true
		l = &lead{hop: &h}
	}
	var flawed *hop
	for h := cmp.Or(l, &lead{}).hop; h != nil; h = h.prev {
		if !p.credits(h) {
			return diagnosis{}, false
		}
		if h.ownFlaws() == 0 {
			continue
		}
		if flawed != nil && flawed.prev == h && !flawed.release.exists() && !h.acquire.exists() && h.release.exists() {
			h.relays = flawed.need
		}
		flawed = h
	}
	if flawed == nil {
		return diagnosis{}, false
	}
	return p.explain(flawed), true
}

func (s *search) blockOf(who id) id { return s.c.crewOf(who).blockOf(who) }

func (s *search) lead(who id) *lead { return better(s.blocks[s.blockOf(who)], s.threads[who]) }

func (s *search) give(who id, l *lead) {
	block := s.blockOf(who)
	s.threads[who], s.best[block] = l, better(s.best[block], l)
}

func (s *search) meet(e *entry) {
	share := func(l *lead) *lead {
		if l != nil && l.fence.order() != core.SeqCst {
			l = &lead{hop: l.hop, flaws: l.flaws, hops: l.hops, aside: l.aside}
		}
		return l
	}
	if e.address == 0 {
		s.blocks[e.who()] = better(s.blocks[e.who()], share(s.best[e.who()]))
		return
	}
	var best *lead
	for lane := range core.Lanes(uint32(e.address)) {
		best = better(best, s.threads[e.who()+id(lane)])
	}
	for lane := range core.Lanes(uint32(e.address)) {
		if who := e.who() + id(lane); best != nil && s.threads[who] != best {
			s.give(who, share(best))
		}
	}
}

func (s *search) fence(e *entry) {
	held := s.lead(e.who())
	if held == nil {
		return
	}
	l := *held
	if h := l.hop; h != nil && e.order().Acquires() && e.scope() > h.acquire.scope() && (h.read.who() == e.who() || e.order() == core.SeqCst) {
		mended := *h
		mended.acquire = *e
		l.hop, l.flaws = &mended, l.flaws-h.ownFlaws()+mended.ownFlaws()
	}
	if e.order().Releases() && e.scope() >= l.fence.scope() {
		l.fence = *e
	}
	s.give(e.who(), &l)
}

func (s *search) access(e *entry) {
	held, carried := s.lead(e.who()), s.flags[e.address]
	if e.reads() && carried != nil && carried.hop.write.time() <= e.asOf && carried.hop.write.who() != e.who() {
		h := *carried.hop
		h.read, h.need = *e, s.scopeBetween(h.write.who(), e.who())
		if e.order().Acquires() {
			h.acquire = *e
		}
		l := &lead{hop: &h, flaws: carried.flaws - carried.hop.ownFlaws() + h.ownFlaws(), hops: carried.hops}
		if better(held, l) == l {
			held = l
			s.give(e.who(), l)
		}
	}
	if !e.writes() {
		return
	}
	if !e.reads() && carried != nil && carried.hop.write.who() != e.who() {
		carried = nil
	}
	if held != nil && e.changes() {
		h := &hop{prev: held.hop, release: held.fence, write: *e, writerAside: held.aside}
		if e.order().Releases() && e.scope() >= h.release.scope() {
			h.release = *e
		}
		carried = better(&lead{hop: h, flaws: held.flaws - asideFlaws*int(core.Truth(held.aside)) + h.ownFlaws(), hops: held.hops + 1}, carried)
	}
	s.flags[e.address] = carried
}

func (s *search) scopeBetween(a, b id) op.Scope {
	return neededScope(s.c.crewOf(a), s.c.crewOf(b), a, b)
}

// credits reports whether h looks meant. Two threads that both add to a counter may have nothing to tell each other.
func (p *pair) credits(h *hop) bool {
	switch {
	case h.writerAside || h.readerAside:
		// A thread that takes the lock itself counts on no other to do so for it.
		actsItself := (h.writerAside && p.signals(p.earlier, h.write)) || (h.readerAside && p.signals(p.later, h.write))
		return h.release.exists() && h.acquire.exists() && !actsItself
	case h.release.exists() || h.acquire.exists():
		return true
	case h.write.address-p.buffer.lo < p.buffer.size && p.isData(h.write):
		return false
	case !h.read.combines() || !h.read.changes():
		return true
	}
	return p.distance == sameLaunch && at(p.earlier) != at(p.later) && !p.earlier.isMarked() && !p.later.strong() // a ticket
}

// signals reports whether the thread of one side has changed a flag.
func (p *pair) signals(side record, flag entry) bool {
	for e := range p.c.journal.since(0) {
		if e.who() == side.who() && !e.isMeeting() && e.isSignal() && e.address == flag.address {
			return true
		}
	}
	return false
}

// isData reports whether an atomic in the race's own buffer works on the racing data, and not on a flag beside it.
func (p *pair) isData(atomic entry) bool {
	if p.earlier.mode() == core.Strong || p.later.mode() == core.Strong {
		return true
	}
	meets := func(r record, address uint64) bool {
		racing := r.stackSlot() == p.earlier.stackSlot() || r.stackSlot() == p.later.stackSlot()
		return (racing && address == atomic.address) || (r.stackSlot() == atomic.stackSlot() && address == p.address)
	}
	for _, steps := range [...][]step{p.c.trail.older, p.c.trail.recent()} {
		if slices.ContainsFunc(steps, func(s step) bool { return meets(s.record, s.address()) }) {
			return true
		}
	}
	return false
}
