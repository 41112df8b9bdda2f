package explore

import (
	"math"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
)

// A grain is how many threads of a block share a priority.
type grain int

const (
	byThread grain = 1
	byWarp   grain = core.WarpSize
	byBlock  grain = core.MaxBlockThreads
)

// priorities is probabilistic concurrency testing (Burckhardt et al., 2010). Each
// unit has a random priority, the highest ready one runs, and at a few random steps
// the running one drops below all others. The length of the run is not known, so the
// gap to the next such step grows with the steps so far: every scale gets its share.
type priorities struct {
	*memory
	queue queue

	grain  grain
	salt   uint64
	mingle bool // the threads of a unit take turns, and do not each run until they wait

	demoted   map[choice.ID]uint64 // by unit, its place among the demotions
	drops     uint64
	standings []standing // by slot
	clock     uint32

	gapDivisor int // 0 for no drops
	dropOdds   int // one planned drop in this many happens
	dropAt     uint64
}

// A standing is the parts of an actor's rank.
type standing struct {
	behind uint32 // where threads mingle, how far it has fallen behind in its unit

	// rank is the rest, which holds for one ID until the next drop.
	rank  uint64
	id    choice.ID
	drops uint64 // 1 more than there had been; 0 if nothing is known
}

func newPriorities(m *memory, g grain) *priorities {
	s := &priorities{memory: m, grain: g, salt: m.pcg.Uint64(), demoted: map[choice.ID]uint64{}}
	s.queue.rank = s.rank
	s.mingle = g != byThread && s.below(2) == 0
	switch style := s.below(6); style {
	case 0: // the priorities alone decide
	case 1, 2:
		s.gapDivisor, s.dropOdds = 2, 4*style
	default:
		s.gapDivisor, s.dropOdds = s.oneOf(1, 4, 16), 1
	}
	s.planDrop(0)
	return s
}

func (s *priorities) String() string {
	return "priorities by " + map[grain]string{byThread: "thread", byWarp: "warp", byBlock: "block"}[s.grain]
}

func (s *priorities) planDrop(now uint64) {
	if s.gapDivisor == 0 {
		s.dropAt = math.MaxUint64
		return
	}
	s.dropAt = now + 1 + uint64(s.below(3+2*int(min(now, 1<<30))/s.gapDivisor))
}

func (s *priorities) unit(a *choice.Actor) choice.ID {
	id := a.ID
	id.Thread /= int(s.grain)
	return id
}

func (s *priorities) hash(id choice.ID) uint64 {
	return Scramble(Scramble(s.salt+uint64(id.Task)<<2+uint64(id.Role)) + uint64(id.Block)*core.MaxBlockThreads + uint64(id.Thread))
}

// rank has the unit's priority in its upper half, and the thread's within the unit in its lower.
func (s *priorities) rank(a *choice.Actor) uint64 {
	const firstDemoted = 1 << 31
	known := bySlot(&s.standings, a.Slot)
	if known.drops != s.drops+1 || known.id != a.ID {
		unit := s.unit(a)
		upper := s.hash(unit) >> 33
		if n, ok := s.demoted[unit]; ok {
			upper = firstDemoted + n
		}
		known.rank, known.id, known.drops = upper<<32+s.hash(a.ID)&0xff, a.ID, s.drops+1
	}
	return known.rank + uint64(known.behind)
}

func (s *priorities) Next(p *choice.Point) (*choice.Actor, int) {
	s.queue.admit(p)
	if last := p.Last; last != nil {
		if p.Step >= s.dropAt {
			if s.below(s.dropOdds) == 0 {
				s.drops++
				s.demoted[s.unit(last)] = s.drops
			}
			s.planDrop(p.Step)
		}
		if s.mingle {
			s.clock += 16
			bySlot(&s.standings, last.Slot).behind = s.clock
		}
	}
	return s.queue.first(), turnScale(p.Step)
}
