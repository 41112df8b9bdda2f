package viewer

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// maxReleases is how many releases of a chain of atomics get an arrow to one acquire.
const maxReleases = 4

// A hand is a thread's part in synchronization so far.
type hand struct {
	fences   [op.Scopes + 1]ref // its last releasing fence of each scope
	observed []ref              // releases that wait for an acquire
	acquired []ref              // the last few that it has acquired
}

// A link is a strong write, with the updates that have found its value and left it as it was.
// They are part of its chain too, which holds only if every scope in it includes every thread.
type link struct {
	releases          []ref // that it passes on
	narrowest, needed op.Scope
}

// A linker follows releases through memory to their acquires.
type linker struct {
	*builder
	hands map[*thread]*hand
	links map[ref]*link
	spins map[place][]*record // that may repeat an update or a store there, which then has no event
	knew  map[ref][]ref       // the releases that the thread of each release had acquired by then
}

// linkReleases adds an arrow from each release to each acquire that synchronizes with it.
func (b *builder) linkReleases() {
	l := linker{b, map[*thread]*hand{}, map[ref]*link{}, map[place][]*record{}, map[ref][]ref{}}
	for i := range b.records {
		r, e := &b.records[i], ref(i+1)
		if r.scope != 0 && r.thread != nil {
			l.synchronize(e)
		}
		if r.silent && r.repeats > 0 {
			l.spins[r.place] = append(l.spins[r.place], r)
		}
	}
}

func (l *linker) synchronize(e ref) {
	r := l.record(e)
	if l.hands[r.thread] == nil {
		l.hands[r.thread] = new(hand)
	}
	h := l.hands[r.thread]
	if r.kind == kindFence || r.order == core.SeqCst { // such an access begins with a fence
		l.fence(h, e)
	}
	if r.kind != kindFence {
		l.access(h, e)
	}
	if r.order.Releases() {
		l.knew[e] = h.acquired
	}
}

func (l *linker) fence(h *hand, e ref) {
	r := l.record(e)
	if r.order.Acquires() {
		l.acquire(h, h.observed, e)
	}
	for s := op.BlockScope; s <= r.scope && r.order.Releases(); s++ {
		h.fences[s] = e
	}
}

func (l *linker) access(h *hand, e ref) {
	r, from := l.record(e), l.event(e).From
	var read []ref
	if k := l.links[from]; k != nil {
		write := l.record(from)
		if write.place == r.place && min(k.narrowest, r.scope) >= max(k.needed, write.thread.scopeWith(r.thread)) {
			read = k.releases
			h.observed = latest(h.observed, read)
		}
		if r.kind == kindUpdate && r.silent {
			k.extend(write, r)
		}
	}
	if r.order.Acquires() {
		l.acquire(h, read, e)
	}
	if !r.writes() {
		return
	}
	own := h.fences[:]
	if r.order.Releases() {
		own = append(slices.Clip(own), e)
	}
	l.links[e] = &link{releases: latest(read, own), narrowest: r.scope}
	l.spins[r.place] = slices.DeleteFunc(l.spins[r.place], func(spin *record) bool { return spin.until < r.seq })
	for _, spin := range l.spins[r.place] {
		l.links[e].extend(r, spin)
	}
}

// extend adds to the link of a write an access that may come after it, and that leaves its value as it was.
func (k *link) extend(write, r *record) {
	k.narrowest, k.needed = min(k.narrowest, r.scope), max(k.needed, write.thread.scopeWith(r.thread))
	if r.kind == kindStore {
		k.releases = nil // a store begins a new chain
	}
}

// latest returns the last few releases of two lists.
func latest(a, b []ref) []ref {
	all := slices.Concat([]ref{0}, a, b)
	slices.Sort(all)
	all = slices.Compact(all)[1:]
	return all[max(0, len(all)-maxReleases):]
}

// acquire links e to the latest of the releases of each other thread that it reaches.
// One that a later of them had itself acquired, as with a lock, needs no arrow of its own.
func (l *linker) acquire(h *hand, releases []ref, e ref) {
	linked, implied := []*thread{l.record(e).thread}, []ref(nil)
	for _, release := range slices.Backward(releases) {
		t := l.record(release).thread
		if slices.Contains(linked, t) || !l.morallyStrong(release, e) {
			continue
		}
		if linked = append(linked, t); !slices.Contains(h.acquired, release) && !slices.Contains(implied, release) {
			l.Arrows = append(l.Arrows, arrowDoc{release, e})
		}
		h.acquired, implied = latest(h.acquired, []ref{release}), append(implied, l.knew[release]...)
	}
}

func (b *builder) morallyStrong(x, y ref) bool {
	p, q := b.record(x), b.record(y)
	return min(p.scope, q.scope) >= p.thread.scopeWith(q.thread)
}
