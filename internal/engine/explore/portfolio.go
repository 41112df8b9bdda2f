package explore

import "github.com/simt/simt/internal/engine/choice"

// A Strategy is a chooser of the portfolio. Some are event.Listeners too, and need attaching as such.
type Strategy interface {
	choice.Chooser
	// String says how it schedules.
	String() string
}

// ForSeed returns the strategy of a seed. Any eight consecutive seeds hold all the strategies.
func ForSeed(seed uint64) Strategy {
	m := newMemory(seed)
	switch seed % 8 {
	case 0, 5:
		return random{m.Seeded}
	case 1:
		return newPriorities(m, byWarp)
	case 3:
		return newPriorities(m, byBlock)
	case 6:
		return newPriorities(m, byThread)
	case 4:
		return newRivals(m)
	default:
		return newStalls(m)
	}
}

type random struct{ *choice.Seeded }

func (random) String() string { return "random turns" }

// memory answers the picks of a strategy. Some runs have no stale reads, because a
// bug of ordering often needs a compare-and-swap to succeed.
type memory struct {
	*choice.Seeded
	dice
	fresh bool
}

func newMemory(seed uint64) *memory {
	m := &memory{Seeded: choice.NewSeeded(seed), dice: newDice(seed)}
	m.fresh = m.below(3) == 0
	return m
}

func (m *memory) Pick(a *choice.Actor, k choice.Kind, n int) int {
	if m.fresh && k == choice.Stale {
		return 0
	}
	return m.Seeded.Pick(a, k, n)
}

// turnScale is the factor by which turns grow as a run goes on, when switches cost more than they find.
func turnScale(step uint64) int { return 1 + int(min(step>>14, 1<<20)) }

// skimps reports whether to leave a choice to [choice.Point.Nearest], as a long run does ever more often.
func (m *memory) skimps(p *choice.Point) bool {
	const shortRun = 4
	scale := turnScale(p.Step)
	return scale > shortRun && m.below(scale) >= shortRun
}
