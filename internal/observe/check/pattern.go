package check

import (
	"cmp"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// byScope holds a clock for each scope, at index scope-1: what was released to the
// thread's block, to its device, and so on.
type byScope [op.Scopes]clock

// wideScopes is the first index of a byScope that reaches the whole device.
const wideScopes = int(op.DeviceScope) - 1

// A syncState is a thread's unfinished release and acquire patterns.
type syncState struct {
	fenced heads // its last release fence of each scope or wider
	// releases holds, by address, its atomics that have released since. None is wider than releaseScope.
	releases     map[uint64]heads
	releaseScope op.Scope

	// What its strong reads have found, and it has yet to acquire: the last of them, and for each scope the rest.
	found   sighting
	earlier [op.Scopes]sightings
	// acquired is known to the thread, but not in its clock yet, since the next poll may replace it.
	acquired sighting

	// See fenceorder.go.
	ordering heads    // its last sequentially consistent fence of each scope or wider, since it met others
	hearing  sighting // is heard, but not in thread.heard yet, since the next poll may replace it

	// carried is the chain of atomics that already has all that the thread could add to it.
	carried chain
}

// heads holds a head for each scope.
type heads [op.Scopes]head

// A chain is an unbroken run of atomic updates of one flag. What it carries only grows.
type chain struct {
	address uint64
	began   event.Seq // 0 if there is none
}

// A sighting is what a strong read found.
type sighting struct {
	chain
	time   event.Seq // of the write that it read; 0 if it holds more than that
	clocks byScope
}

// supersedes reports whether s holds all that an earlier sighting does. So a poll needs no join.
func (s *sighting) supersedes(earlier *sighting) bool {
	return s.chain == earlier.chain && s.began != 0 && s.time >= earlier.time
}

// sightings holds a clock for each of some flags.
type sightings struct {
	clocks    []clock
	byAddress map[uint64]int
}

func (s *sightings) at(address uint64) *clock {
	i, ok := s.byAddress[address]
	if !ok {
		if s.byAddress == nil {
			s.byAddress = map[uint64]int{}
		}
		i, s.clocks = len(s.clocks), append(s.clocks, clock{})
		s.byAddress[address] = i
	}
	return &s.clocks[i]
}

func (t *thread) syncing() *syncState {
	if t.sync == nil {
		t.sync = new(syncState)
	}
	t.block.stir()
	return t.sync
}

// hasFencedSince reports whether t has made a fence, or has acquired a later write, since a time and since its last barrier.
func (t *thread) hasFencedSince(time event.Seq) bool {
	s := t.sync
	return s != nil && max(s.fenced[0].time, s.acquired.time) > max(time, t.block.time)
}

// find notes what a strong read has found released.
func (k *clocks) find(t *thread, found *sighting) {
	s := t.syncing()
	if !found.supersedes(&s.found) {
		for i, c := range s.found.clocks {
			if !c.isEmpty() {
				held := s.earlier[i].at(s.found.address)
				*held = k.join(c, *held)
			}
		}
	}
	s.found = *found
}

// acquire moves into t's clock what a scope reaches of found.
func (k *clocks) acquire(t *thread, found *byScope, scope op.Scope) {
	// The widest as a rule holds the others. So it is merged first, and searched first.
	var news clock
	for i := int(scope) - 1; i >= 0; i-- {
		news, found[i] = k.join(news, found[i]), clock{}
	}
	k.learn(t, news)
}

// acquireAt ends the acquire patterns of an atomic: those that began with a read of its own flag.
func (k *clocks) acquireAt(t *thread, address uint64, scope op.Scope) {
	s := t.sync
	for i := range scope {
		if n, ok := s.earlier[i].byAddress[address]; ok {
			k.learn(t, s.earlier[i].clocks[n])
			s.earlier[i].clocks[n] = clock{}
		}
	}
	found, held := &s.found, &s.acquired
	if found.address != address {
		return
	}
	if !found.supersedes(held) {
		k.acquire(t, &held.clocks, op.SystemScope)
	}
	held.chain, held.time = found.chain, found.time
	t.block.stir()
	for i := range scope {
		held.clocks[i], found.clocks[i] = cmp.Or(found.clocks[i], held.clocks[i]), clock{}
	}
}

// Fence implements [event.Listener].
func (c *Checker) Fence(f *event.Fence) {
	t := c.threads[f.Thread.Slot]
	r := newRecord(&f.At, t.id, f.Scope.Fence(), core.Strong)
	r.strengthen(f.Scope, f.Order, 0)
	c.journal.add(entry{record: r})
	c.fence(t, f.Scope, f.Order, f.Seq)
}

func (k *clocks) fence(t *thread, scope op.Scope, order core.Order, now event.Seq) {
	s := t.syncing()
	if order == core.SeqCst {
		k.followFences(t, scope)
	}
	if order.Acquires() {
		for i := range scope {
			for _, c := range s.earlier[i].clocks {
				k.learn(t, c)
			}
			s.earlier[i] = sightings{}
		}
		k.acquire(t, &s.found.clocks, scope)
	}
	if !order.Releases() {
		return
	}
	h := k.head(t, now)
	for i := range scope {
		s.fenced[i] = h
	}
	if order == core.SeqCst {
		t.beginOrdering(h, scope)
	}
	if s.carried = (chain{}); scope >= s.releaseScope {
		s.releases, s.releaseScope = nil, 0
	}
}

// release begins the release pattern of an atomic.
func (k *clocks) release(t *thread, address uint64, scope op.Scope, now event.Seq) {
	s := t.syncing()
	if s.releases == nil {
		s.releases = map[uint64]heads{}
	}
	mine, h := s.releases[address], k.head(t, now)
	for i := range scope {
		mine[i] = h
	}
	s.releases[address], s.releaseScope, s.carried = mine, max(s.releaseScope, scope), chain{}
}

// releasedAt returns what a strong write to an address releases.
func (s *syncState) releasedAt(address uint64) heads {
	all := s.fenced
	for i, h := range s.releases[address] {
		if h.time > all[i].time {
			all[i] = h
		}
	}
	return all
}
