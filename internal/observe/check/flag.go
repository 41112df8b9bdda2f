package check

import (
	"cmp"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// A history is the latest values of something, far enough back for the stalest read.
type history[T any] []dated[T]

type dated[T any] struct {
	time  event.Seq
	value T
}

func (h *history[T]) add(now event.Seq, value T) {
	if len(*h) > event.MaxStale {
		*h = slices.Delete(*h, 0, 1)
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

// A cargo is what the writes of a flag carry to one block, one device, or the system.
type cargo struct {
	released clock
	fences   clock // those that they bring word of; see fenceorder.go
}

// A track is the latest cargoes.
type track = history[cargo]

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
	scope op.Scope // 0 if plain
}

// reaches reports whether w is morally strong with an access of t.
func (w flagWrite) reaches(t *thread, scope op.Scope) bool {
	switch both := min(w.scope, scope); {
	case w.block == t.block.first:
		return both >= op.BlockScope
	case t.scopeInLaunch(w.block) == op.ClusterScope:
		return both >= op.ClusterScope
	case w.side == t.block.crew.side():
		return both >= op.DeviceScope
	default:
		return both >= op.SystemScope
	}
}

// track returns what a flag has released to those that share a scope with the thread of an access.
// Unless create is set, it returns nil where that is nothing.
func (f *flag) track(a *access, scope op.Scope, create bool) *track {
	b := a.thread.block
	switch {
	case scope >= op.SystemScope:
		return &f.system
	case scope >= op.DeviceScope:
		return slot(&f.sides, b.crew.side())
	}
	if scope == op.ClusterScope {
		b = b.cluster.blocks[0] // which keeps those of its cluster
	}
	key := a.address()*op.Scopes + uint64(scope)
	tr := b.tracks[key]
	if tr == nil && create {
		if b.tracks == nil {
			b.tracks = map[uint64]*track{}
		}
		tr = new(track)
		b.tracks[key] = tr
	}
	return tr
}

// read returns what a strong read finds released, and the fences that it hears of.
func (c *Checker) read(f *flag, a *access) (released, fences sighting) {
	t, w := a.thread, f.writes.at(a.event.AsOf)
	if w.time <= c.settled || !w.value.reaches(t, a.scope()) {
		return released, fences
	}
	released = sighting{chain: chain{a.address(), w.value.chain}, time: w.time}
	fences = released
	for i := range released.clocks {
		if i == clusterIndex && t.block.cluster == nil {
			continue
		}
		tr := f.track(a, op.Scope(i+1), false)
		if tr == nil {
			continue
		}
		if last := tr.at(w.time); last.time >= w.value.chain {
			released.clocks[i], fences.clocks[i] = last.value.released, last.value.fences
		}
	}
	return released, fences
}

// beginStrong is the part of a strong access that comes before its check for races.
func (c *Checker) beginStrong(a *access) {
	e := a.event
	a.strengthen(e.Scope, e.Order, e.Size)
	a.shadow.strongSizes |= a.size()
	if s := a.thread.block.crew.stream; s != nil && s.device != e.Buffer.Device {
		a.shadow.crossesSides = true
	}
	if e.Silent && a.updates() {
		a.bits |= marked
	}
	if e.Order == core.SeqCst {
		c.fence(a.thread, e.Scope, e.Order, e.Seq)
	}
	if a.writes() {
		c.noteTalk(a.thread.block.crew)
	}
	if g := a.thread.active; g != nil && a.updates() {
		g.updated = true
	}
	c.journal.addAccess(a)
}

// endStrong is the part of a strong access that comes after that check.
func (c *Checker) endStrong(a *access) {
	t := a.thread
	if a.observes {
		a.observes = false
		c.observe(t, a.address(), a.event.AsOf)
	}
	// A counter's relaxed update, by a thread that has never synchronized, has nothing to find or to carry.
	if a.event.Order != core.Relaxed || t.sync != nil || t.heard != nil || len(a.shadow.flags) > 0 {
		c.synchronize(a)
	}
	if t.block.cluster != nil {
		t.passNews(a)
	}
	if len(c.async.pipelines) > 0 {
		c.noteNamedBarrier(a)
	}
}

// synchronize is the part of a strong access, or of any write to a flag, that orders others.
func (c *Checker) synchronize(a *access) {
	t, e := a.thread, a.event
	f := a.shadow.flags[e.Offset]
	var released, fences sighting
	if a.reads() && f != nil {
		released, fences = c.read(f, a)
	}
	if released.clocks != (byScope{}) {
		c.find(t, &released)
	}
	if fences.clocks != (byScope{}) {
		c.hear(t, &fences)
	}
	if a.reads() && e.Order.Acquires() && t.sync != nil {
		c.acquireAt(t, a.address(), e.Scope)
		if e.Order == core.SeqCst { // its fence and its read are one step
			c.followFences(t, e.Scope)
		}
	}
	if !a.writes() {
		return
	}
	if e.Order.Releases() && e.Order != core.SeqCst {
		c.release(t, a.address(), e.Scope, e.Seq)
	}
	if a.strong() && (t.sync != nil || t.heard != nil) {
		f = c.carry(a, f, &released, &fences)
	}
	if f != nil {
		f.writes.add(e.Seq, flagWrite{cmp.Or(released.began, e.Seq), t.block.first, t.block.crew.side(), e.Scope})
	}
}

// carry adds what a strong write releases, and brings word of, to what it found. It returns the flag, which it makes if need be.
func (c *Checker) carry(a *access, f *flag, released, fences *sighting) *flag {
	t, s := a.thread, a.thread.syncing()
	if !fences.supersedes(&s.hearing) {
		c.heard(t)
	}
	if released.began != 0 && released.chain == s.carried {
		return f
	}
	s.carried = released.chain

	mine := s.releasedAt(a.address())
	for i := op.Scopes - 1; i >= 0; i-- {
		if i == clusterIndex && t.block.cluster == nil {
			continue // its block is all of that scope
		}
		if i < clusterIndex && t.block.size == 1 {
			break // a thread that is alone has no one to tell
		}
		found := cargo{released.clocks[i], fences.clocks[i]}
		sum := found
		// Only the cluster reads shared memory, and it has all that is released there. But it can pass on word of a wider fence.
		if i < wideScopes || a.shadow.space != core.Shared {
			sum.released = c.with(found.released, t, mine[i])
		}
		if sum.released != found.released && found.fences == found.released && mine[i] == s.ordering[i] && t.heard == nil {
			sum.fences = sum.released // as wherever __threadfence is all that releases
		} else {
			sum.fences = c.tell(found.fences, t, i)
		}
		if sum == found {
			continue
		}
		if c.crowds.beSelective(); f == nil {
			f = a.shadow.newFlag(a.event.Offset)
		}
		f.track(a, op.Scope(i+1), true).add(a.time(), sum)
	}
	return f
}
