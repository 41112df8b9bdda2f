package explore

import (
	"bytes"
	"math"
	"slices"

	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
)

// stalls takes random turns, and now and then stops a thread for long, as a
// context switch or a page fault does. It listens to the run for two reasons.
// A line that has seldom run is a likelier place to stop than one in a hot loop.
// And the worst moment to resume is when a location that the thread has read has
// changed and changed back.
type stalls struct {
	*memory
	event.Deaf

	turn    int  // the longest turn
	most    int  // how many may be stalled at once
	rarity  int  // the n-th visit to a line stalls once in rarity + n/ease times
	ease    int  //
	maxBits int  // a stall lasts up to 2^maxBits steps
	ambush  bool // resume when a value returns

	stalled []stall
	visits  []int         // by the slot of a stack
	last    *event.Thread // the thread of the last access, if it is to stall
	reads   []reads       // by thread slot
}

// reads holds the last locations that a thread has read.
type reads struct {
	thread uint64
	at     [3]watch
	next   int // the oldest of those
}

type watch struct {
	buffer  *event.Buffer
	offset  int
	value   [16]byte
	size    int
	changed bool
}

type stall struct {
	actor   *choice.Actor
	until   uint64
	watched [3]watch
	sprung  bool
}

func newStalls(m *memory) *stalls {
	return &stalls{
		memory: m,
		turn:   m.oneOf(1, 2, 4, 16, 64), most: m.oneOf(1, 2, 4, 8), rarity: m.oneOf(2, 4, 16), ease: m.oneOf(1, 4, 32),
		maxBits: m.oneOf(6, 10, 14, 20), ambush: m.below(4) != 0,
	}
}

func (*stalls) String() string { return "long stalls" }

// Access implements event.Listener.
func (s *stalls) Access(a *event.Access) {
	if a.Writes() && s.ambush {
		for i := range s.stalled {
			s.notice(&s.stalled[i], a)
		}
	}
	if a.Thread == nil || a.Thread.Stream != nil {
		return
	}
	if a.Reads() && s.ambush {
		s.remember(a)
	}
	visits := bySlot(&s.visits, a.Stack.Slot)
	n := *visits
	*visits++
	if s.last = nil; len(s.stalled) < s.most && s.below(s.rarity+n/s.ease) == 0 {
		s.last = a.Thread
	}
}

func (s *stalls) remember(a *event.Access) {
	if a.Size > len(watch{}.value) {
		return
	}
	r := bySlot(&s.reads, a.Thread.Slot)
	if r.thread != a.Thread.ID {
		*r = reads{thread: a.Thread.ID}
	}
	w := &r.at[r.next]
	w.buffer, w.offset, w.size = a.Buffer, a.Offset, a.Size
	copy(w.value[:], a.Loaded)
	if r.next++; r.next == len(r.at) {
		r.next = 0
	}
}

// notice springs a stall, half the time, if a puts back a value that its thread has read.
func (s *stalls) notice(st *stall, a *event.Access) {
	for i := range st.watched {
		w := &st.watched[i]
		if w.buffer != a.Buffer || w.offset != a.Offset {
			continue
		}
		same := bytes.Equal(w.value[:w.size], a.Stored)
		if same && w.changed && s.below(2) == 0 {
			st.sprung = true
		}
		w.changed = !same
	}
}

func (s *stalls) Next(p *choice.Point) (*choice.Actor, int) {
	if t := s.last; t != nil && p.Last != nil && !s.isStalled(p.Last) {
		st := stall{actor: p.Last, until: p.Step + uint64(s.scaleFree(s.maxBits))}
		if t.Slot < len(s.reads) && s.reads[t.Slot].thread == t.ID {
			st.watched = s.reads[t.Slot].at
		}
		s.stalled = append(s.stalled, st)
	}
	s.last = nil

	for i, st := range s.stalled {
		if st.sprung || st.until <= p.Step || st.actor.Index < 0 || len(s.stalled) >= len(p.Ready) {
			s.stalled = slices.Delete(s.stalled, i, i+1)
			if st.actor.Index >= 0 {
				return st.actor, s.scaleFree(4)
			}
			return s.Next(p)
		}
	}
	if s.skimps(p) {
		if a := p.Nearest(); !s.isStalled(a) {
			return a, math.MaxInt
		}
	}
	if p.Last != nil && s.below(s.turn) != 0 && !s.isStalled(p.Last) {
		return p.Last, 1
	}
	i := s.below(len(p.Ready))
	for s.isStalled(p.Ready[i]) {
		i = (i + 1) % len(p.Ready)
	}
	return p.Ready[i], 1
}

func (s *stalls) isStalled(a *choice.Actor) bool {
	for i := range s.stalled {
		if s.stalled[i].actor == a {
			return true
		}
	}
	return false
}
