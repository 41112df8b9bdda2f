package check

import (
	"cmp"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/event"
)

// byScope holds a clock for each scope, at index scope-1: what was released to the
// thread's block, to its device, and to the system.
type byScope [core.SystemScope]*clock

// wideScopes is the first index of a byScope that reaches past the block.
const wideScopes = int(core.DeviceScope) - 1

func (s *byScope) add(o *byScope) {
	for i := range s {
		s[i] = s[i].join(o[i])
	}
}

// A syncState is a thread's unfinished release and acquire patterns.
type syncState struct {
	fenced   [core.SystemScope]head // its last release fence of each scope or wider
	unpooled [core.SystemScope]head // and the last sequentially consistent one since it met others
	releases []release              // its last few atomics that released
	found    sightings
	// acquired is known to the thread, but not in its clock yet, since the next poll may replace it.
	acquired sighting
}

type release struct {
	address uint64
	scope   core.Scope
	head    head
}

// sightings is what a thread's strong reads have found, and it has yet to acquire.
type sightings struct {
	places   []sighting
	anywhere byScope // the overflow, which counts as found at every address
}

type sighting struct {
	address     uint64
	chain, time event.Seq // of the write that it read; 0 if it holds more than that
	clocks      byScope
}

// maxPlaces is how many flags a thread's patterns are told apart for.
const maxPlaces = 8

func (t *thread) syncing() *syncState {
	if t.sync == nil {
		t.sync = new(syncState)
	}
	t.block.stirred = true
	return t.sync
}

func (s *sightings) at(address uint64) *sighting {
	for i := range s.places {
		if s.places[i].address == address {
			return &s.places[i]
		}
	}
	return nil
}

func (s *sightings) add(found *sighting) {
	switch held := s.at(found.address); {
	case held == nil:
		if len(s.places) == maxPlaces {
			s.anywhere.add(&s.places[0].clocks)
			s.places = slices.Delete(s.places, 0, 1)
		}
		s.places = append(s.places, *found)
	case held.chain != found.chain:
		if held.clocks != (byScope{}) {
			held.chain = 0
			held.clocks.add(&found.clocks)
		} else {
			*held = *found
		}
	case held.time < found.time: // a chain only grows, so a poll needs no join
		*held = *found
	}
}

// acquire moves into t's clock what a scope reaches of found, the widest first.
func (t *thread) acquire(found *byScope, scope core.Scope) {
	for i := int(scope) - 1; i >= 0; i-- {
		t.learn(found[i])
		found[i] = nil
	}
}

// acquireLazily is acquire for what an atomic has found.
func (t *thread) acquireLazily(found *sighting, scope core.Scope) {
	held := &t.sync.acquired
	if held.address != found.address || held.chain != found.chain || held.chain == 0 || held.time > found.time {
		t.acquire(&held.clocks, core.SystemScope)
	}
	held.address, held.chain, held.time, t.block.stirred = found.address, found.chain, found.time, true
	for i := range scope {
		held.clocks[i], found.clocks[i] = cmp.Or(found.clocks[i], held.clocks[i]), nil
	}
}

// Fence implements [event.Listener].
func (c *Checker) Fence(f *event.Fence) {
	t := c.threads[f.Thread.Slot]
	r := newRecord(&f.At, t.id, opFence, core.Strong)
	r.strengthen(f.Scope, f.Order, 0)
	c.journal.add(entry{record: r})
	t.fence(f.Scope, f.Order, f.Seq)
}

func (t *thread) fence(scope core.Scope, order core.Order, now event.Seq) {
	s := t.syncing()
	if order.Acquires() {
		t.acquire(&s.found.anywhere, scope)
		for i := range s.found.places {
			t.acquire(&s.found.places[i].clocks, scope)
		}
		s.found.places = slices.DeleteFunc(s.found.places, func(p sighting) bool { return p.clocks == byScope{} })
	}
	if order == core.SeqCst && t.pooled != nil {
		t.acquire(new(t.pooled.found), scope)
	}
	if order.Releases() {
		h := t.head(now)
		for i := range scope {
			if s.fenced[i] = h; order == core.SeqCst {
				s.unpooled[i] = h
			}
		}
	}
}

// noteRelease begins the release pattern of an atomic.
func (t *thread) noteRelease(r release) {
	s := t.syncing()
	s.releases = slices.DeleteFunc(s.releases, func(o release) bool { return o.address == r.address && o.scope <= r.scope })
	if len(s.releases) == maxPlaces {
		for oldest, i := s.releases[0], core.Scope(0); i < oldest.scope; i++ {
			if s.fenced[i].time < oldest.head.time {
				s.fenced[i] = oldest.head
			}
		}
		s.releases = slices.Delete(s.releases, 0, 1)
	}
	s.releases = append(s.releases, r)
}

// heads returns what a strong write of t to an address releases, for each scope.
func (t *thread) heads(address uint64) (heads [core.SystemScope]head) {
	if t.sync == nil {
		return heads
	}
	heads = t.sync.fenced
	for _, r := range t.sync.releases {
		for i := range r.scope {
			if r.address == address && heads[i].time < r.head.time {
				heads[i] = r.head
			}
		}
	}
	return heads
}

// A history is the latest values of something, far enough back for the stalest read.
type history[T any] []dated[T]

type dated[T any] struct {
	time  event.Seq
	value T
}

func (h *history[T]) add(now event.Seq, value T) {
	const keep = event.MaxStale + 1
	if len(*h) == 2*keep {
		*h = slices.Delete(*h, 0, keep)
	}
	*h = append(*h, dated[T]{now, value})
}

// at returns the value at a time, or the zero one.
func (h history[T]) at(time event.Seq) dated[T] {
	for i := len(h) - 1; i >= 0; i-- {
		if h[i].time <= time {
			return h[i]
		}
	}
	return dated[T]{}
}

// A track is what the writes of a flag have released to one block, one device, or the system.
type track = history[*clock]

// A flag is a location that has been written with something to release.
type flag struct {
	writes history[flagWrite]
	system track
	sides  []track
}

type flagWrite struct {
	chain event.Seq // when the unbroken chain of atomics that it ends began
	block id
	side  int
	scope core.Scope // 0 if plain
}

// reaches reports whether w is morally strong with an access of t.
func (w flagWrite) reaches(t *thread, scope core.Scope) bool {
	switch min(w.scope, scope) {
	case core.SystemScope:
		return true
	case core.DeviceScope:
		return w.side == t.block.crew.side()
	case core.BlockScope:
		return w.block == t.block.first
	}
	return false
}

// read returns what a strong read finds.
func (c *Checker) read(f *flag, a *access) (found sighting) {
	t, w := a.thread, f.writes.at(a.event.AsOf)
	if w.time <= c.settled || !w.value.reaches(t, a.scope()) {
		return found
	}
	found = sighting{address: a.address(), chain: w.value.chain, time: w.time}
	tracks := [len(found.clocks)]*track{t.block.tracks[a.address()], slot(&f.sides, t.block.crew.side()), &f.system}
	for i, tr := range tracks {
		if tr == nil {
			continue
		}
		if last := tr.at(w.time); last.time >= w.value.chain {
			found.clocks[i] = last.value
		}
	}
	return found
}

// beginStrong is the part of a strong access that comes before its check for races.
func (c *Checker) beginStrong(a *access) {
	e := a.event
	a.strengthen(e.Scope, e.Order, e.Size)
	a.shadow.strongSizes |= a.size()
	if e.Silent && a.updates() {
		a.bits |= marked
	}
	if e.Order == core.SeqCst {
		a.thread.fence(e.Scope, e.Order, e.Seq)
	}
	if a.writes() {
		c.noteTalk(a.thread.block.crew)
	}
	if g := a.thread.active; g != nil && a.updates() {
		g.updated = true
	}
	c.journal.addAccess(a)
}

// synchronize is the part of a strong access, or of any write to a flag, that orders others.
func (c *Checker) synchronize(a *access) {
	t, e := a.thread, a.event
	f := a.shadow.flags[e.Offset]
	var found sighting
	if a.reads() && f != nil {
		if found = c.read(f, a); found.clocks != (byScope{}) {
			t.syncing().found.add(&found)
		}
	}
	if s := t.sync; a.reads() && e.Order.Acquires() && s != nil {
		t.acquire(&s.found.anywhere, e.Scope)
		if held := s.found.at(a.address()); held != nil {
			t.acquireLazily(held, e.Scope)
		}
	}
	if !a.writes() {
		return
	}
	if e.Order.Releases() && e.Order != core.SeqCst {
		t.noteRelease(release{a.address(), e.Scope, t.head(e.Seq)})
	}
	if a.strong() {
		f = a.carry(f, &found.clocks)
	}
	if f != nil {
		f.writes.add(e.Seq, flagWrite{cmp.Or(found.chain, e.Seq), t.block.first, t.block.crew.side(), e.Scope})
	}
}

// carry adds what a strong write releases to what it found. It returns the flag, which it makes if need be.
func (a *access) carry(f *flag, found *byScope) *flag {
	t, b, address := a.thread, a.thread.block, a.address()
	if t.sync == nil && t.pooled == nil {
		return f
	}
	heads := t.heads(address)
	widest := len(heads) - 1
	if a.shadow.space == core.Shared {
		widest = 0
	}
	narrowest := 0
	if b.size == 1 { // it has no one to tell
		narrowest = wideScopes
	}
	for i := widest; i >= narrowest; i-- {
		sum := found[i].with(t, heads[i])
		if t.pooled != nil {
			sum = sum.join(t.pooled.released[i])
		}
		if sum == found[i] {
			continue
		}
		if f == nil {
			f = a.shadow.newFlag(a.event.Offset)
		}
		switch core.Scope(i + 1) {
		case core.SystemScope:
			f.system.add(a.time(), sum)
		case core.DeviceScope:
			slot(&f.sides, b.crew.side()).add(a.time(), sum)
		default:
			b.track(address).add(a.time(), sum)
		}
	}
	return f
}

func (b *block) track(address uint64) *track {
	if b.tracks == nil {
		b.tracks = map[uint64]*track{}
	}
	tr := b.tracks[address]
	if tr == nil {
		tr = new(track)
		b.tracks[address] = tr
	}
	return tr
}
