package sim

import (
	"encoding/binary"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/event"
)

// A spin is what a thread has read lately. A thread that only rereads the same
// values dozes until one of them changes. That is a guess, since its variables are
// out of sight, so it only ever delays the thread, and by less each time.
type spin struct {
	next    uint8 // the sighting to replace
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
	s.rereads, s.limit = 0, firstLimit
	for i := range s.seen {
		s.seen[i].offset = -1
	}
}

func (s *spin) find(b *buffer, offset int) *sighting {
	for i := range s.seen {
		if o := &s.seen[i]; o.offset == offset && o.buffer == b {
			return o
		}
	}
	return nil
}

func (s *sighting) hasWaited() bool { return s != nil && s.stale >= maxStaleReads }

// holds reports whether memory still has the value that was seen.
func (s *sighting) holds() bool { return s.value == prefix(s.buffer.Data[s.offset:][:s.size]) }

// prefix returns up to 8 bytes of a value.
func prefix(b []byte) uint64 {
	switch {
	case len(b) >= 8:
		return binary.LittleEndian.Uint64(b)
	case len(b) >= 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case len(b) >= 2:
		return uint64(binary.LittleEndian.Uint16(b))
	}
	return uint64(b[0])
}

// noteRead records a read that changed nothing. seen is its last sighting, if any.
func (t *thread) noteRead(seen *sighting, b *buffer, e *event.Access) {
	s, value := &t.spin, prefix(e.Loaded)
	if seen == nil {
		seen = &s.seen[s.next%uint8(len(s.seen))]
		s.next++
		seen.buffer, seen.offset, seen.value, seen.stale = b, e.Offset, ^value, 0
		t.probe.explores = t.probe.explores || e.Scope == 0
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
	t.spin.rereads = 0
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
	for i := range t.spin.seen {
		if seen := &t.spin.seen[i]; seen.offset >= 0 && seen.reread && !seen.holds() {
			return
		}
	}
	if w.favours(a) {
		return
	}
	if w.watches == nil {
		w.watches = map[uint64][]watch{}
	}
	for _, seen := range t.spin.seen {
		if seen.offset >= 0 && seen.reread {
			address := seen.buffer.region.Address(seen.offset)
			w.watches[address] = append(w.watches[address], watch{a, a.naps, seen})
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
