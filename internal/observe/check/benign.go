package check

import (
	"fmt"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// CUDA calls these races, but its own guide and most graph codes have them, and they are right with either value:
//
//	old := x.Load(t, i) // a guess, which a CAS then checks
//	if v < best.Load(t, 0) { atomics.Min(t, best, 0, v) } // a guard
//	if dist.Load(t, w) < 0 { dist.Store(t, w, level+1) } // a load among stores of one value
//	atomics.Min(t, dist, w, dist.Load(t, v)+weight) // a relaxation
//
// So they are warnings. What is judged is a place in the code, by its [habit] in all threads, since
// many threads end at the guard. And it is judged only when findings are asked for, by all that has been seen.

// A loadRace is the instances of a race that are between one plain load and one write, and alike in these ways.
type loadRace struct {
	load, write int // by the slots of their stacks
	op          op.ID
	strong      bool // the write
	// marks says that they are of one launch, that no stores had made the place go back and forth, and that no fence was meant to order them.
	marks bool
	// indifferent says that the load gives the same value whether it comes before the write or after.
	indifferent bool
}

// noteLoad keeps track of whether all the instances of a race are between a plain load and a write.
func (c *Checker) noteLoad(n *note, p *pair, h hazard, a *access) {
	load, write := p.earlier, p.later
	if load.writes() {
		load, write = write, load
	}
	if h != plainRace || load.writes() || load.mode() != core.Plain || write.mode() == core.Copy {
		n.beyondLoads = true
		return
	}
	r := loadRace{load: load.stackSlot(), write: write.stackSlot(), op: write.op(), strong: write.strong()}
	if p.distance < apart {
		r.marks = (write.strong() || write.changesSoFar() < manyChanges) && !a.thread.hasFencedSince(p.earlier.time())
		r.indifferent = (a.writes() && a.event.Silent) || (!a.writes() && a.thread.hasStored(a.address()))
	}
	if !slices.Contains(n.loads, r) {
		n.loads = append(n.loads, r)
	}
}

// isBenign reports whether a note is of nothing but such races.
func (c *Checker) isBenign(n *note) bool {
	isMore := func(r loadRace) bool { return !c.isGuard(r) && !c.isRelaxation(r) && !c.isAmongMarks(r) }
	return len(n.loads) > 0 && !n.beyondLoads && !slices.ContainsFunc(n.loads, isMore)
}

// isGuard reports whether a load only guards or feeds an atomic on its place, and meets others.
func (c *Checker) isGuard(r loadRace) bool {
	if !r.strong || c.waits(r.load) {
		return false
	}
	fate, seen, sound := c.fate(r.load), false, false
	for _, l := range c.linksFrom(r.load) {
		if !l.atomic {
			continue
		}
		seen = true
		switch {
		case c.losesUpdates(l, fate):
			if !l.far {
				return false
			}
		case l.op == op.Store || l.op == op.Exch:
			sound = sound || !combines(r.op) // or it may overwrite another's update
		case l.op == op.CAS:
			sound = sound || l.guesses || !fate.Feeds() && !fate.Kept
		case c.habit(r.write).has(l) && rebuilds(l.op, fate):
			return false
		default:
			sound = sound || !fate.Kept && !c.feedsElsewhere(r.load)
		}
	}
	// In this run, no thread may have passed the guard.
	return sound || (!seen && fate.Guards && fate.OnlyTested())
}

// rebuilds reports whether an update only works out a new value for its place from a loaded one, as Add(v - x) and Max(x + 1) do.
// Two threads that load the same value then count it twice, or make one step of two.
func rebuilds(update op.ID, fate core.Fate) bool {
	return fate.Guards && slices.ContainsFunc(fate.Operands, func(o core.Operand) bool {
		switch {
		case o.Op != update || o.Doubtful:
			return false
		case update == op.Add:
			return o.Relation == core.Negated
		case update == op.Sub:
			return o.Relation == core.Copied || o.Relation == core.Shifted
		}
		return keepsExtreme(update) && o.Relation == core.Shifted
	})
}

func sums(id op.ID) bool { return id == op.Add || id == op.Sub }

func keepsExtreme(id op.ID) bool { return id == op.Min || id == op.Max }

// feedsElsewhere reports whether a load's value is added to another place than its own, which is as good as stored.
func (c *Checker) feedsElsewhere(slot int) bool {
	links := c.linksFrom(slot)
	return slices.ContainsFunc(c.fate(slot).Operands, func(o core.Operand) bool {
		isOwn := func(l *link) bool { return l.op == o.Op }
		return sums(o.Op) && c.habits.added[line{o.File, o.Line}] && !o.Doubtful && !slices.ContainsFunc(links, isOwn)
	})
}

// isRelaxation reports whether a load meets only the minimum or maximum that it feeds, on other elements, as in Bellman-Ford or a
// union-find. Each element then only moves one way, so a stale value is still a bound.
func (c *Checker) isRelaxation(r loadRace) bool {
	if !r.strong || !keepsExtreme(r.op) || c.waits(r.load) {
		return false
	}
	fate, load, write := c.fate(r.load), lineOf(event.StackAt(r.load)), lineOf(event.StackAt(r.write))
	if fate.OnlyTested() {
		// The test of a walk to a root, which for some caller has led to this write.
		return c.movesOn(load) && slices.ContainsFunc(c.habit(r.write).links, func(l *link) bool { return lineOf(l.load) == load })
	}
	isWrite := func(o core.Operand) bool { return line{o.File, o.Line} == write }
	isOther := func(o core.Operand) bool { return o.Op != r.op }
	return !fate.Stored && !rebuilds(r.op, fate) && slices.ContainsFunc(fate.Operands, isWrite) && !slices.ContainsFunc(fate.Operands, isOther)
}

// mustSucceed reports whether a CAS adds to, or multiplies, whatever value its thread has guessed. No value that it finds is then a reason to give up.
func mustSucceed(fate core.Fate) bool {
	adds := func(o core.Operand) bool {
		return o.Op == op.CAS && o.Relation != core.Copied && o.Relation != core.Mixed
	}
	differs := func(o core.Operand) bool { return o.Op == op.CAS && !adds(o) }
	return fate.Traced && !fate.Vetted && slices.ContainsFunc(fate.Operands, adds) && !slices.ContainsFunc(fate.Operands, differs)
}

// losesUpdates reports whether an atomic writes what follows from a loaded value, and nothing makes sure that the value still holds.
func (c *Checker) losesUpdates(l *link, fate core.Fate) bool {
	switch {
	case l.op == op.Store || l.op == op.Exch:
		return fate.Feeds() || fate.Kept || c.habit(l.write.Slot).varies
	case !l.guesses:
		return false
	case fate.OnlyTested() && (!fate.Ranked || !fate.Expected || !c.habit(l.write.Slot).varies):
		return false // it claims a free place, or all write one value; but a better value that is given up is lost
	}
	path, toLoad, toCAS := c.paths.Of(l.write), kernelFrames(l.load), kernelFrames(l.write)
	if !path.Whole() || len(toLoad) == 0 || len(toCAS) == 0 {
		return false // without the source, it is taken for the recipe
	}
	return (l.abandoned && (!path.Retries || mustSucceed(fate))) || c.source.OutlivesRetry(toLoad[l.fork()], toCAS[l.fork()], c.habits.hasWritten)
}

// isAmongMarks reports whether a load meets only writes that set its place to one value, and is right with or without that.
// One store of one thread is no such mark: it hands over data, or a flag, unless its thread has itself looked first.
func (c *Checker) isAmongMarks(r loadRace) bool {
	write := c.habit(r.write)
	if r.indifferent && write.agrees {
		return true
	}
	fate := c.fate(r.load)
	if !r.marks || c.waits(r.load) {
		return false
	}
	isLook := func(l *link) bool { return c.fate(l.load.Slot).OnlyTested() }
	updates := len(c.linksFrom(r.load)) > 0 // its thread goes on to write the place
	switch {
	case !fate.Tested:
		return fate.GoesNowhere() && write.agrees && !r.strong
	case !write.varies && (r.op == op.CAS || (!combines(r.op) && slices.ContainsFunc(write.links, isLook))):
		return fate.GoesNowhere() || !updates // what passes the test may go on, as a level does to make the next
	case !write.varies && keepsExtreme(r.op):
		return fate.GoesNowhere() && !updates
	}
	return fate.GoesNowhere() && write.agrees
}

// waits reports whether a load is in a spin loop of its own, which a compiler may turn into one load.
func (c *Checker) waits(slot int) bool {
	if c.fate(slot).Awaited {
		return true
	}
	path := c.paths.Of(event.StackAt(slot))
	if !c.habit(slot).repeats || !path.Retries {
		return false
	}
	loops, _ := path.Loops()
	return !slices.ContainsFunc(c.linksFrom(slot), func(l *link) bool {
		around, _ := c.paths.Of(l.write).Loops()
		return l.load.Slot != slot || slices.Contains(around, loops[len(loops)-1])
	})
}

// asBenign turns the report of such a note into its warning.
func (c *Checker) asBenign(n *note, f core.Finding) core.Finding {
	r := n.loads[0]
	load, links := event.StackAt(r.load), c.linksFrom(r.load)
	lang := languageAt(load)
	f.Severity, f.Missing = core.Warning, core.MissingAtomic
	f.Fix = fmt.Sprintf("use %s at %v.", lang.Name(op.Load), lineOf(load))
	switch guesses := func(l *link) bool { return l.guesses }; {
	case !c.isGuard(r) && c.isRelaxation(r):
		f.Message = fmt.Sprintf("a plain load feeds %s on another element", lang.Name(r.op))
		f.Detail = "CUDA calls that a race. It is harmless if the work is repeated until nothing changes; if the load must see the final value, a barrier is missing."
	case !c.isGuard(r):
		f.Message = "a plain load among stores of one value"
		f.Detail = "CUDA calls that a race. It is harmless if the old value will do as well as the new; if the load must see the store, a barrier is missing."
		if !r.strong {
			f.Fix = fmt.Sprintf("use %s at %v, and %s at %v.", lang.Name(op.Load), lineOf(load), lang.Name(op.Store), lineOf(event.StackAt(r.write)))
		}
		f.Fix = "if either value will do, " + f.Fix
		if len(links) > 0 {
			f.Fix += fmt.Sprintf(" If only one thread may pass the test, use %s in place of both, and test what it returns.", lang.Name(op.CAS))
		}
	case !c.fate(r.load).OnlyTested() && slices.ContainsFunc(links, guesses):
		f.Message = "a CAS loop starts with a plain load"
		f.Detail = "CUDA calls that a race, but the CAS checks the value, so a stale one only costs another round."
	case c.fate(r.load).Feeds():
		f.Message = "a plain load feeds an atomic"
		f.Detail = "CUDA calls that a race, and the atomic does not check that the value still holds."
		f.Fix = fmt.Sprintf("if the update must follow from the present value, use a loop of %s; if any earlier one will do, %s", lang.Name(op.CAS), f.Fix)
	default:
		f.Message = "a plain load guards an atomic"
		f.Detail = "CUDA calls that a race. It is harmless if a stale value only costs an atomic that changes nothing."
		// An atomic load would silence a check that several threads pass before any of them acts.
		if i := slices.IndexFunc(links, func(l *link) bool { return l.atomic && !keepsExtreme(l.op) }); i >= 0 {
			f.Detail = "CUDA calls that a race. Several threads can pass the test before any of them has changed the value."
			f.Fix = fmt.Sprintf("if it matters how many pass, let what the %s at %v returns decide, or a loop of %s; then %s",
				lang.Name(links[i].op), lineOf(links[i].write), lang.Name(op.CAS), f.Fix)
		}
	}
	return f
}
