package explore

import (
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
)

// rivals switches only where threads contend: after an atomic or volatile access, and mostly
// after one that changes something. Each choice then counts, however long the code between
// them. The highest priority runs. At such a point the thread draws a new one, and so do those
// that last touched the same location, much as in partial-order sampling (Yuan et al., 2018).
type rivals struct {
	*memory
	event.Deaf

	afterWrite, afterRead int // one in this many draws anew

	contended bool
	location  location
	wrote     bool
	recent    [16]visit
	visits    int
}

type location struct {
	buffer *event.Buffer
	offset int
}

type visit struct {
	location
	actor *choice.Actor
}

func newRivals(m *memory) *rivals {
	return &rivals{memory: m, afterWrite: m.oneOf(1, 1, 2), afterRead: m.oneOf(1, 2, 4)}
}

func (*rivals) String() string { return "switches at atomics" }

// Access implements event.Listener.
func (s *rivals) Access(a *event.Access) {
	if a.Scope != 0 {
		s.contended, s.location, s.wrote = true, location{a.Buffer, a.Offset}, a.Writes() && !a.Silent
	}
}

func (s *rivals) draw(a *choice.Actor) { a.Note = s.pcg.Uint64() | 1 }

func (s *rivals) Next(p *choice.Point) (*choice.Actor, int) {
	contended := s.contended
	s.contended = false
	if last := p.Last; last != nil {
		odds := s.afterRead
		if s.wrote {
			odds = s.afterWrite
		}
		if contended {
			s.recent[s.visits%len(s.recent)] = visit{s.location, last}
			s.visits++
		}
		if !contended || s.below(odds) != 0 {
			return last, turnScale(p.Step)
		}
		s.draw(last)
	}
	if contended && s.wrote {
		for i, v := range s.recent {
			if v.location == s.location {
				s.draw(v.actor)
				s.recent[i] = visit{}
			}
		}
	}
	const sample = 16
	if !contended && len(p.Ready) > sample && s.skimps(p) {
		return p.Nearest(), turnScale(p.Step)
	}
	best := p.Last
	for i := range min(len(p.Ready), sample) {
		a := p.Ready[i]
		if len(p.Ready) > sample {
			a = p.Ready[s.below(len(p.Ready))]
		}
		if a.Note == 0 {
			s.draw(a)
		}
		if best == nil || a.Note > best.Note {
			best = a
		}
	}
	return best, turnScale(p.Step)
}
