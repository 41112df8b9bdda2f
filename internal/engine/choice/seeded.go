package choice

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// Seeded is the chooser behind a plain seed. The seed picks a style too, so that
// a loop over seeds meets fine and coarse interleavings, long stalls, and fresh and stale memory.
type Seeded struct {
	rng rand.PCG

	turn      int  // the longest turn, in steps
	inOrder   bool // go round the ready actors, as a GPU goes round the lanes of a warp
	eagerHost bool // the host mostly runs until it waits
	stallOdds int  // one preempted actor in this many is stalled; 0 for none
	trapOdds  int  // likewise for one that is about to update memory
	oneStall  bool // only one actor is stalled at a time
	staleness int  // in eighths, how often a read that may be stale is

	// Most weak outcomes are a new value and then an old one. So in some runs that is what the first few readers get.
	contrary bool
	readers  []*Actor
	// It is cheapest to coast through one block at a time, but then blocks hardly ever overlap. So some runs keep the order that a burst has left.
	mixesBlocks bool

	cursor  int    // where in Ready it has got to
	stalled uint64 // the step at which the last stall ends
	anchor  int    // where in a crowd it looks

	idle   uint64 // the Point.Idle that the next two are for
	credit int    // questions until it coasts
	until  uint64 // the step up to which it coasts
}

// A switch costs as much as several steps, and a run that has had thousands gains
// little from more. So after a while it alternates: it coasts, with each actor
// running as far as it can, and then has a burst of short turns.
const (
	firstCredit = 1 << 14
	largeCost   = 1 << 4 // of a question in a large grid or a crowd, while it has its first credit
	burstCredit = 1 << 8
	coastSteps  = 1 << 14 // at least

	// Of more actors than a crowd, it interleaves a party at a time: each thread that has begun needs a goroutine.
	crowd, party = 1 << 10, 1 << 8
)

const contraryReaders = 3

// NewSeeded returns the chooser of a seed.
func NewSeeded(seed uint64) *Seeded {
	s := &Seeded{credit: firstCredit, contrary: seed%3 == 2, mixesBlocks: seed%4 == 3}
	s.rng.Seed(seed, 0x73696d74)
	s.turn = s.oneOf(1, 1, 1, 2, 4, 8, 32, 256)
	s.inOrder = s.below(6) == 0
	s.eagerHost = s.below(2) == 0
	s.stallOdds = s.oneOf(0, 0, 4, 16)
	s.trapOdds = s.oneOf(0, 2, 3, 4, 8)
	s.oneStall = s.below(3) != 0
	s.staleness = s.oneOf(2, 4, 4, 6, 7)
	return s
}

// below is spelled out so that a seed means the same with every release of Go.
func (s *Seeded) below(n int) int {
	hi, _ := bits.Mul64(s.rng.Uint64(), uint64(n))
	return int(hi)
}

func (s *Seeded) oneOf(values ...int) int { return values[s.below(len(values))] }

// CoastsUntil implements [Coaster].
func (s *Seeded) CoastsUntil(p *Point) uint64 {
	if p.Idle != s.idle {
		return 0
	}
	return s.until
}

func (s *Seeded) coasts(p *Point) bool { return p.Step < s.CoastsUntil(p) }

// Next implements [Chooser]. An actor's Note is the step at which its stall ends.
func (s *Seeded) Next(p *Point) (*Actor, int) {
	if s.coasts(p) {
		if s.mixesBlocks {
			return p.Ready[len(p.Ready)-1], math.MaxInt
		}
		return p.Nearest(), math.MaxInt
	}
	s.spend(p)
	if last := p.Last; last != nil {
		if s.eagerHost && last.Role == Host && s.below(8) != 0 {
			return last, 1
		}
		if s.stallOdds != 0 && s.below(s.stallOdds) == 0 {
			s.stall(p, last)
		}
	}
	a := s.candidate(p)
	for try := 0; a.Note > p.Step && try < 16; try++ {
		if other := s.candidate(p); other.Note < a.Note {
			a = other
		}
	}
	return a, 1 + s.below(s.turn)
}

// Stalls reports whether to stall an actor whose next step updates memory. If so, its turn must end.
func (s *Seeded) Stalls(p *Point, a *Actor) bool {
	return s.trapOdds != 0 && !s.coasts(p) && s.below(s.trapOdds) == 0 && s.stall(p, a)
}

// Sleeps is Stalls for an actor that asks to sleep.
func (s *Seeded) Sleeps(p *Point, a *Actor) bool {
	return !s.coasts(p) && s.below(4) != 0 && s.stall(p, a)
}

func (s *Seeded) stall(p *Point, a *Actor) bool {
	if s.oneStall && p.Step < s.stalled {
		return false
	}
	a.Note = p.Step + 2 + uint64(s.below(len(p.Ready)<<(2+s.below(5))))
	s.stalled = a.Note
	return true
}

func (s *Seeded) spend(p *Point) {
	if p.Idle != s.idle {
		s.idle, s.credit, s.until = p.Idle, firstCredit, 0
	}
	if s.credit--; (p.Large || len(p.Ready) > crowd) && s.credit > burstCredit {
		s.credit -= largeCost
	}
	if s.credit == 0 {
		s.credit, s.until = burstCredit, p.Step+coastSteps+uint64(s.below(coastSteps))
	}
}

func (s *Seeded) candidate(p *Point) *Actor {
	n := len(p.Ready)
	switch {
	case n > crowd:
		if s.anchor == 0 || s.below(4*crowd) == 0 {
			s.anchor = 1 + s.below(n)
		}
		return p.Ready[(s.anchor+s.below(party))%n]
	case s.inOrder:
		s.cursor = (s.cursor + 1) % n
		return p.Ready[s.cursor]
	}
	return p.Ready[s.below(n)]
}

// Pick implements [Chooser]. It favours the newest value and the oldest.
func (s *Seeded) Pick(a *Actor, k Kind, n int) int {
	switch {
	case k == Cached:
		return 1
	case k == BlockOrder:
		return s.below(n)
	case k == Stale && s.contrary && slices.Contains(s.readers, a) && s.below(8) != 0:
		return n - 1
	case k == Stale && s.contrary && len(s.readers) < contraryReaders:
		s.readers = append(s.readers, a)
		return 0
	case s.below(8) >= s.staleness:
		return 0
	case s.below(2) == 0:
		return n - 1
	}
	return 1 + s.below(n-1)
}
