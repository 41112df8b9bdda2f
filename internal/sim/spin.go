package sim

import (
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/event"
	"github.com/simt/simt/internal/memory"
)

// A spin is what a thread has read lately. A thread that only rereads the same
// values dozes until one of them changes. That is a guess, since its variables are
// out of sight, so it only ever delays the thread, and by less each time.
type spin struct {
	trust   int16 // how many more plain loads may go unnoted
	strange uint8 // reads in a row of locations that it had not seen
	used    uint8 // sightings
	next    uint8 // the one to replace
	rereads int32 // in a row, weighted
	limit   int32 // of rereads, for now
	seen    [4]sighting
}

type sighting struct {
	buffer *buffer
	offset int
	value  uint64
	size   uint8
	stale  uint8 // reads in a row that were
	reread bool
}

const (
	// Most threads never spin, so a thread's plain loads are noted only after so many
	// since it began, met others or changed memory, and only until a few in a row are new.
	trustedLoads, strangeLoads = 64, 8
	// pollWeight is how many plain rereads say as much as a strong one.
	pollWeight = 4
	// A thread first dozes after three polls, and then after four times as many each round.
	firstLimit, lastLimit = 3 * pollWeight, 1024 * pollWeight
	// After this many stale reads of a location, a thread is given the newest value.
	maxStaleReads = 3
	// A change wakes only a few of its watchers, and each of their reads a few
	// more while it lasts. So passing on a contended lock takes constant time.
	wakesPerAccess = 4
)

func (s *spin) reset() {
	s.trust, s.used, s.next, s.rereads, s.limit = trustedLoads, 0, 0, 0, firstLimit
}

func (s *spin) find(b *buffer, offset int) *sighting {
	for i := range s.seen[:s.used] {
		if o := &s.seen[i]; o.offset == offset && o.buffer == b {
			return o
		}
	}
	return nil
}

// polled yields the locations that the thread has found unchanged.
func (s *spin) polled(yield func(*sighting) bool) {
	for i := range s.seen[:s.used] {
		if o := &s.seen[i]; o.reread && !yield(o) {
			return
		}
	}
}

func (s *sighting) hasWaited() bool { return s != nil && s.stale >= maxStaleReads }

// holds reports whether memory still has the value that was seen.
func (s *sighting) holds() bool { return s.value == memory.Word(s.buffer.Data[s.offset:][:s.size]) }

// noteRead records a read that changed nothing. seen is its last sighting, if any.
func (t *thread) noteRead(seen *sighting, b *buffer, e *event.Access) {
	s, value := &t.spin, memory.Word(e.Loaded)
	if seen == nil {
		seen = &s.seen[s.next%uint8(len(s.seen))]
		s.next, s.used, s.strange = s.next+1, min(s.used+1, uint8(len(s.seen))), s.strange+1
		seen.buffer, seen.offset, seen.value, seen.stale = b, e.Offset, ^value, 0
		t.probe.explores = t.probe.explores || e.Scope == 0
	} else {
		s.strange = 0
	}
	if s.trust = 0; s.strange >= strangeLoads {
		s.trust, s.strange = 4*trustedLoads, 0
	}
	switch seen.reread = seen.value == value; {
	case !seen.reread:
		seen.value, seen.size, s.rereads, s.limit = value, uint8(min(e.Size, 8)), 0, firstLimit
	case e.Scope == 0:
		s.rereads++
	default:
		s.rereads += pollWeight
		t.world.polled = true
	}
	if seen.stale++; !e.Stale {
		seen.stale = 0
	}
}

// noteChange records that t has changed memory.
func (t *thread) noteChange() {
	t.spin.rereads, t.spin.trust = 0, trustedLoads
	t.world.progress()
}

// stepToRead is step for an operation that may be one more poll.
func (t *thread) stepToRead(b *buffer, offset int) {
	if s := &t.spin; s.rereads >= s.limit && !t.prepaid {
		if seen := s.find(b, offset); seen != nil && seen.reread {
			if t.warp != nil && t.warp.lockstep {
				t.warp.drowsy |= t.bit
			} else {
				t.doze(&t.actor)
			}
		}
	}
	t.step()
}

// A watch is a sleeper's interest in a location.
type watch struct {
	actor *actor
	nap   uint64
	seen  sighting
}

// doze puts t's actor to sleep until one of the values that t rereads has changed, unless one has.
func (t *thread) doze(a *actor) {
	w := t.world
	for seen := range t.spin.polled {
		if !seen.holds() {
			return
		}
	}
	if w.favours(a) {
		return
	}
	if w.watches == nil {
		w.watches = map[uint64][]watch{}
	}
	for seen := range t.spin.polled {
		b := seen.buffer
		address := b.region.Address(seen.offset)
		w.watches[address] = append(w.watches[address], watch{a, a.naps, *seen})
		if !b.watched {
			b.watched, w.watched = true, append(w.watched, b)
		}
	}
	w.polled = true
	w.sleep(a)
}

// notify wakes some of those that wait for a location to change, if it has.
func (w *world) notify(b *buffer, offset int) {
	address := b.region.Address(offset)
	watches, ok := w.watches[address]
	if !ok {
		return
	}
	for woken := 0; len(watches) > 0; watches = watches[1:] {
		if first := &watches[0]; first.nap == first.actor.naps {
			if first.seen.holds() || woken == wakesPerAccess {
				w.watches[address] = watches
				return
			}
			w.wake(first.actor)
			woken++
		}
	}
	delete(w.watches, address)
}

// rouse gives the threads of an actor that slept through a round more polls before they doze again.
func (a *actor) rouse() {
	if a.thread != nil {
		a.thread.spin.relax()
		return
	}
	for lane := range core.Lanes(a.warp.awake) {
		a.warp.lanes[lane].spin.relax()
	}
}

func (s *spin) relax() {
	if s.rereads >= s.limit {
		s.limit = min(4*s.limit, lastLimit)
	}
	s.rereads = 0
}
