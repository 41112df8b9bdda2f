package choice

import (
	"math"
	"math/bits"
	"math/rand/v2"
)

// Seeded is the chooser behind a plain seed. The seed picks a style too, so that
// a loop over seeds meets fine and coarse interleavings, long stalls, and fresh and stale memory.
type Seeded struct {
	rng rand.PCG

	turn      int  // the longest turn, in steps
	inOrder   bool // go round the ready actors, as a GPU goes round the lanes of a warp
	eagerHost bool // the host mostly runs until it waits
	stallOdds int  // one preempted actor in this many is stalled; 0 for none
	staleness int  // in eighths, how often a read that may be stale is

	cursor int
}

// longRun is the number of steps after which turns grow, because switches cost more than they find.
const longRun = 1 << 16

// NewSeeded returns the chooser of a seed.
func NewSeeded(seed uint64) *Seeded {
	s := &Seeded{}
	s.rng.Seed(seed, 0x73696d74)
	s.turn = s.oneOf(1, 1, 1, 2, 4, 8, 32, 256)
	s.inOrder = s.below(6) == 0
	s.eagerHost = s.below(2) == 0
	s.stallOdds = s.oneOf(0, 0, 4, 16)
	s.staleness = s.oneOf(2, 4, 4, 6, 7)
	return s
}

// below is spelled out so that a seed means the same with every release of Go.
func (s *Seeded) below(n int) int {
	hi, _ := bits.Mul64(s.rng.Uint64(), uint64(n))
	return int(hi)
}

func (s *Seeded) oneOf(values ...int) int { return values[s.below(len(values))] }

// Next implements [Chooser]. An actor's Note is the step at which its stall ends.
func (s *Seeded) Next(p *Point) (*Actor, int) {
	if p.Step-p.Idle > longRun && s.below(64) != 0 {
		return p.Ready[len(p.Ready)-1], math.MaxInt
	}
	if last := p.Last; last != nil {
		if s.eagerHost && last.Role == Host && s.below(8) != 0 {
			return last, 1
		}
		if s.stallOdds != 0 && s.below(s.stallOdds) == 0 {
			last.Note = p.Step + uint64(s.below(8<<s.below(8)))
		}
	}
	a := s.candidate(p)
	for try := 0; a.Note > p.Step && try < 16; try++ {
		a = s.candidate(p)
	}
	return a, 1 + s.below(s.turn)
}

func (s *Seeded) candidate(p *Point) *Actor {
	if s.inOrder {
		s.cursor = (s.cursor + 1) % len(p.Ready)
		return p.Ready[s.cursor]
	}
	return p.Ready[s.below(len(p.Ready))]
}

// Pick implements [Chooser]. It favours the newest value and the oldest.
func (s *Seeded) Pick(_ *Actor, k Kind, n int) int {
	switch {
	case k == Cached:
		return 1
	case k == BlockOrder:
		return s.below(n)
	case s.below(8) >= s.staleness:
		return 0
	case s.below(2) == 0:
		return n - 1
	}
	return 1 + s.below(n-1)
}
