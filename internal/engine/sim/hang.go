package sim

import (
	"math"
	"slices"
	"time"

	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/source/srcmap"
)

// A hang is found from state and steps. Progress is a change of memory, the start
// or end of a thread, or of a task. After a stretch with none, the detector probes
// the threads that still run, and sorts them by what they might yet do:
//
//   - A thread whose stack comes back to the same bytes, while memory stays the
//     same, will go round for ever, unless its loop may end by a clock or a counter that is kept elsewhere.
//     So will one in a loop whose source shows that it only polls.
//   - Otherwise, one in loops that all count towards a limit will end.
//   - Any other may be counting towards an exit that the source does not show.
//
// The run has hung when every one of them has outlasted the patience for its sort.
// A thread that tallies its polls in memory makes no progress by that, until a thread watches the tally.

const (
	defaultPatience = 1 << 20
	pollerFactor    = 1 << 5 // for a thread whose state changes as it polls
	explorerFactor  = 1 << 8 // for one that also makes plain loads of ever other locations

	// A thread that has made this many operations for each element of a buffer that it explores goes round and round in it.
	laps = 4
	// After this many, a search that tests no counter has seen all that could end it, though it may count its probes and so never repeat its state.
	searchLaps = 32
	// For this many patiences the detector looks for cycles of any length, such as a lap of a large table.
	longCycleFactor = 1 << 4

	// A loop that reads a clock is also given the longest timeout that a test is likely to have.
	longestTimeout       = time.Minute
	longestTimeoutCycles = 1 << 36
	// One that has outlasted that has renewed its deadline, or has none, and is given only this many patiences.
	overdueFactor = 1 << 2
	// One long wait needs fewer operations than this for the clock to skip so far. A series of short ones would never get there.
	skippingOperations = 1 << 16

	// A favoured thread's turn, in patiences. Thousands of threads may poll a bounded
	// number of times; one of each kind gets far enough to show it.
	favourFactor = 8

	// A thread that has shown fewer states than this has had no chance to repeat one.
	fewStates = 8

	// Rounds in which no block has ended, before more become resident: while threads poll, and anyway.
	pollingRounds, workingRounds = 5, 64
)

// A hangDetector's times are counts of operations.
type hangDetector struct {
	loops loopReader

	patience   uint64
	laneSteps  uint64 // the operations of lockstep lanes
	progressed uint64 // when progress was last made
	tallying   bool   // since then, a tally has changed
	stuck      int    // rounds since a block ended

	// Of this round.
	roundBegan uint64
	polled     bool
	toilers    uint64 // actors that have had all their steps
	watches    map[uint64]*queue
	watched    []*buffer

	probing  bool
	probe    uint64 // counts the stretches of probing
	look     uint64 // counts their parts, each twice as long as the last
	lookEnd  uint64
	suspects []*thread

	// At the start of this stretch, and of this look.
	probeBegan                time.Time
	probeSkipped, lookSkipped int64 // cycles
}

func (h *hangDetector) favours(a *actor) bool { return h.probing && a.favoured == h.probe }

func (h *hangDetector) quota(a *actor) int {
	switch {
	case !h.favours(a):
		return turnsPerRound
	case a.warp != nil:
		return int(h.patience) * favourFactor / len(a.warp.lanes)
	}
	return int(h.patience) * favourFactor
}

func (w *world) now() uint64 { return w.point.Step + w.laneSteps }

func (w *world) progress() { w.progressAt(w.now()) }

func (w *world) progressAt(now uint64) {
	if w.progressed, w.tallying = now, false; w.probing {
		w.probing, w.left = false, 0 // a favoured turn ends
	}
}

// A probe looks for a cycle in a thread's states, by Brent's method.
type probe struct {
	look       uint64
	operations int
	states     int
	saved      uint64
	cycles     bool
	loop       *srcmap.Loop // the outermost around all its calls, or nil if there is no such
	explores   bool
	explored   *buffer // the last that it has
	quota      int     // of states
	timed      bool    // it reads the clock, so the same state need not lead to the same end
}

// lookAtLocals makes t a suspect, and looks for a cycle in its states, if the detector is probing.
func (t *thread) lookAtLocals() {
	w, p := t.world, &t.probe
	if !w.probing {
		return
	}
	loop := w.loops.nest(t.Stack).outermost()
	if p.look != w.look {
		*p = probe{look: w.look, loop: loop, quota: 2 * turnsPerRound}
		if w.now()-w.progressed < w.patience*longCycleFactor && !w.loops.verdict(t.Stack).bounded {
			p.quota = math.MaxInt
		}
		w.suspects = append(w.suspects, t)
	} else if p.loop != loop {
		p.loop = nil
	}
	if p.operations++; p.cycles || p.timed || p.states == p.quota {
		return
	}
	p.add(t.locals())
	if p.cycles && t.warp != nil && !t.warp.lockstep && w.favours(&t.actor) && t.repeats() {
		t.actor.favoured, w.left = 0, 0 // it has shown all that it can
	}
}

// locals returns a digest of the thread's variables, or 0 if they are out of sight.
func (t *thread) locals() uint64 {
	if in := t.core.Interpreter; in != nil {
		return in.Digest()
	}
	return t.Stack.Locals()
}

func (p *probe) hasLapped(times int) bool {
	return p.operations/times > len(p.explored.Data)/int(p.explored.Elem.Size())
}

func (p *probe) add(state uint64) {
	p.cycles = state != 0 && state == p.saved
	if p.states++; p.states&(p.states-1) == 0 {
		p.saved = state
	}
}

// newRound is called when no actor is ready.
func (w *world) newRound() {
	w.sleepers = slices.DeleteFunc(w.sleepers, func(a *actor) bool {
		a.listed = a.asleep
		return !a.asleep
	})
	if len(w.sleepers) == 0 {
		if !w.widen() {
			w.suspects = w.suspects[:0]
			w.hang()
		}
		return
	}
	w.round++
	quiet := w.now() - w.progressed
	if w.stuck++; (w.polled && w.stuck >= pollingRounds && !w.owesWakes()) || (w.stuck >= workingRounds && w.stuck%8 == 0) {
		w.widen()
	}
	if quiet >= turnsPerRound || w.stuck%workingRounds == 0 {
		w.memory.Settle(w.seq)
	}
	switch {
	case !w.ranAway && w.isRunningAway():
		w.ranAway = true
		w.beginProbing(0) // one round shows where the threads are
	case !w.probing && (quiet >= w.patience/2 || w.hostWaitsAlone(quiet)):
		w.beginProbing(quiet)
	case w.probing && w.now() >= w.lookEnd:
		w.judge(quiet)
	}
	w.passTime()
	w.wakeAll()
}

// wakeAll begins a round. Those that dozed through the last may poll for longer in it,
// as they may be counting, unless that would be at the cost of others' work.
func (w *world) wakeAll() {
	length := w.now() - w.roundBegan
	cheap := w.progressed <= w.roundBegan && length < w.patience/8 && (w.toilers == 0 || length < 2*w.toilers*turnsPerRound)
	for _, a := range w.sleepers {
		if a.listed = false; a.asleep {
			// A host thread may well sleep between polls.
			a.rouse(cheap && (a.Role != choice.Host || w.tasks == 0))
			w.wake(a)
		}
	}
	w.sleepers, w.polled, w.toilers, w.roundBegan = w.sleepers[:0], false, 0, w.now()
	w.forgetWatches()
}

// hostWaitsAlone reports whether the only host thread polls while nothing runs. It may sleep between polls, so that patience would last hours.
func (w *world) hostWaitsAlone(quiet uint64) bool {
	const enough = 4 * maxStaleReads
	return w.tasks == 0 && len(w.hosts) == 1 && quiet >= enough && w.loops.verdict(w.hosts[0].Stack).onlyPolls
}

func (w *world) beginProbing(quiet uint64) {
	w.probing, w.probeBegan, w.probeSkipped = true, time.Now(), w.clock.skipped
	w.probe++
	w.newLook(quiet)
}

func (w *world) newLook(quiet uint64) {
	w.look++
	w.lookSkipped = w.clock.skipped
	w.lookEnd, w.suspects = w.now()+min(quiet, w.patience*favourFactor), w.suspects[:0]
}

// judge ends a look.
func (w *world) judge(quiet uint64) {
	for _, t := range w.suspects {
		if p := &t.probe; p.explores && (p.cycles || p.hasLapped(laps)) {
			if p.explored.lapped = w.probe; (p.cycles && t.repeats()) || (p.hasLapped(searchLaps) && w.loops.verdict(t.Stack).searches) {
				p.explored.endless = w.probe
			}
		}
	}
	mayEnd := func(t *thread) bool { return t.mayEnd(quiet) }
	if w.ranAway || !slices.ContainsFunc(w.suspects, mayEnd) {
		if !w.widen() && (w.ranAway || !w.splitDoubtful()) {
			w.hang()
		}
		w.live()
		return
	}
	kinds := map[*event.Stack]bool{}
	for _, t := range w.suspects {
		if t.probe.timed {
			continue // a long turn would keep the clock from skipping
		}
		if !kinds[t.Stack] && (t.probe.cycles || t.probe.states >= fewStates) && mayEnd(t) {
			kinds[t.Stack], t.ownActor().favoured = true, w.probe
		}
	}
	w.newLook(quiet)
}

// mayEnd reports whether a suspect is still to be waited for.
func (t *thread) mayEnd(quiet uint64) bool {
	w, p := t.world, &t.probe
	overdue := p.timed && w.clock.skipped-w.probeSkipped >= longestTimeoutCycles
	switch loops := w.loops.verdict(t.Stack); {
	case t.repeats() != loops.bounded:
		return loops.bounded
	case p.timed && !overdue && w.clock.skipped > w.lookSkipped && quiet < w.patience*pollerFactor+uint64(len(w.suspects))*skippingOperations:
		return true
	case loops.realTime && time.Since(w.probeBegan) < longestTimeout/defaultPatience*time.Duration(w.patience):
		return true // such a run follows from no seed anyway
	case p.explores && p.explored.endless == w.probe:
		return quiet < w.patience*favourFactor // to show the same of each would take a lap for each thread
	case p.explores && p.explored.lapped != w.probe:
		return quiet < w.patience*explorerFactor
	case overdue:
		return quiet < w.patience*overdueFactor
	}
	return quiet < w.patience*pollerFactor
}

func (t *thread) ownActor() *actor {
	if t.warp != nil && t.warp.lockstep {
		return &t.warp.actor
	}
	return &t.actor
}

// repeats reports whether t has come back to an earlier state with memory as it was, or as good as that.
func (t *thread) repeats() bool {
	loops := t.world.loops.verdict(t.Stack)
	if loops.onlyPolls && t.probe.loop != nil {
		return true
	}
	return t.probe.cycles && !t.probe.timed && !t.world.tallying && !loops.hiddenExit
}

func (t *thread) isSuspect() bool { return t.world.probing && t.probe.look == t.world.look }
