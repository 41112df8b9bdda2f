package sim

import (
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/memory"
)

// A spin is what a thread has read lately. A thread that only rereads the same
// values dozes until one of them changes. That is a guess, since its variables are
// out of sight, so it only ever delays the thread, and by less each time.
type spin struct {
	seen *[4]sighting // nil until it has noted a read

	trust   int16  // how many more plain loads may go unnoted
	strange uint8  // reads in a row of locations that it had not seen
	used    uint8  // sightings
	next    uint8  // the one to replace
	polls   bool   // it has reread strongly since it last changed memory
	rereads int32  // in a row, weighted
	limit   int32  // of rereads, for now
	changed uint64 // the address of that change
	since   uint64 // the step at which it began, or last changed memory
}

type sighting struct {
	buffer *buffer
	offset int
	value  uint64
	size   uint8
	stale  uint8 // reads in a row that were
	reread bool
	probed bool // it was last read while the detector probed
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
)

func (s *spin) reset(step uint64) {
	s.trust, s.used, s.next, s.polls, s.rereads, s.limit, s.since = trustedLoads, 0, 0, false, 0, firstLimit, step
}

func (s *spin) find(b *buffer, offset int) *sighting {
	for i := range s.used {
		if o := &s.seen[i]; o.offset == offset && o.buffer == b {
			return o
		}
	}
	return nil
}

func (s *spin) sightings() []sighting {
	if s.used == 0 {
		return nil
	}
	return s.seen[:s.used]
}

// polled yields the locations that the thread has found unchanged.
func (s *spin) polled(yield func(*sighting) bool) {
	for i := range s.used {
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
		if s.seen == nil {
			s.seen = new([4]sighting)
		}
		seen = &s.seen[s.next%uint8(len(s.seen))]
		s.next, s.used, s.strange = s.next+1, min(s.used+1, uint8(len(s.seen))), s.strange+1
		seen.buffer, seen.offset, seen.value, seen.stale = b, e.Offset, ^value, 0
		if e.Scope == 0 && t.world.probing {
			t.probe.explores, t.probe.explored = true, b
		}
	} else if s.strange = 0; seen.value != value {
		t.world.changed()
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
		s.polls, t.world.polled = true, true
	}
	seen.probed = t.world.probing
	if seen.stale++; !e.Stale {
		seen.stale = 0
	}
}

// noteChange records that t has changed memory.
func (t *thread) noteChange(b *buffer, offset int) {
	w, s, address := t.world, &t.spin, b.region.Address(offset)
	if s.polls && s.changed == address {
		w.tallying = true
	} else {
		w.changed()
	}
	if w.mustEnd && w.now()-w.lived > w.patience {
		t.noteAdvance(address)
	}
	s.rereads, s.trust, s.polls, s.changed, s.since = 0, trustedLoads, false, address, w.point.Step
}

// stepToRead is step for an operation that may be one more poll.
func (t *thread) stepToRead(b *buffer, offset int) {
	t.dozeIfPolling(b, offset)
	t.step()
}

func (t *thread) dozeIfPolling(b *buffer, offset int) {
	if s := &t.spin; s.rereads >= s.limit && !t.prepaid {
		if seen := s.find(b, offset); seen != nil && seen.reread {
			t.nodOff()
		}
	}
}

// nodOff lets t doze. A lockstep lane does so only with the rest of its warp.
func (t *thread) nodOff() {
	if t.warp != nil && t.warp.lockstep {
		t.warp.drowsy |= t.bit
	} else {
		t.doze(&t.actor)
	}
}

// rouse lets the threads of an actor that slept through a round poll again, and perhaps for longer.
func (a *actor) rouse(longer bool) {
	if a.thread != nil {
		a.thread.spin.relax(longer)
		return
	}
	for lane := range core.Lanes(a.warp.awake) {
		a.warp.lanes[lane].spin.relax(longer)
	}
}

func (s *spin) relax(longer bool) {
	if longer && s.rereads >= s.limit {
		s.limit = min(4*s.limit, lastLimit)
	}
	s.rereads = 0
}
