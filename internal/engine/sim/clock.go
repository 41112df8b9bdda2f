package sim

import (
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
)

// The clock counts a cycle for each step of any thread. While threads wait for it and no other
// has anything to do, it skips ahead. So a long wait is cheap, and no timeout ends early for that.

const (
	// A thread waits for the clock if it has read it so often, with nothing new between.
	waitingReads = 8
	// A wait is overshot by at most this part of its length.
	skipShare = 4
	// No skip comes near to taking the clock's low 32 bits round.
	longestSkip = 1 << 28
)

type clock struct {
	skipped int64
	skip    int64             // what this round's waiters allow, or 0 if there are none
	shown   func(int64) int64 // see Settings.Clock
}

// A clockWait is a thread's reads of the clock since it last changed memory, or read a new location.
type clockWait struct {
	reads int
	began int64
	// Of its spin, at that time.
	since uint64
	next  uint8
}

func (w *world) cycles() int64 { return int64(w.point.Step) + w.clock.skipped }

// Clock implements [core.Exec].
func (t *thread) Clock(*core.Thread) int64 {
	w, s, wait := t.world, &t.spin, &t.clockWait
	t.enter(w.unwinder.Capture(event.Here(), &t.core))
	t.probe.timed = true

	// New loads are work that is being timed, unless they have long led to nothing.
	if wait.reads == 0 || wait.since != s.since || (wait.next != s.next && !w.probing) {
		*wait = clockWait{began: w.cycles(), since: s.since, next: s.next}
	}
	s.trust = 0 // so that its next load is noted
	if wait.reads++; wait.reads%waitingReads == 0 {
		skip := min((w.cycles()-wait.began)/skipShare+1, longestSkip)
		if w.clock.skip == 0 || skip < w.clock.skip {
			w.clock.skip = skip
		}
		t.prepaid = false // it may have come straight from a barrier
		t.nodOff()
	}
	t.step()
	if w.clock.shown != nil {
		return w.clock.shown(w.cycles())
	}
	return w.cycles()
}

// passTime ends a round.
func (w *world) passTime() {
	if w.toilers == 0 && w.progressed <= w.roundBegan {
		w.clock.skipped += w.clock.skip
	}
	w.clock.skip = 0
}
