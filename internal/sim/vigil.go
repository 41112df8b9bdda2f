package sim

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/event"
)

// A hang is found from state and steps. Progress is a change of memory, the start
// or end of a thread, or of a task. After a stretch with none, the vigil probes
// the threads that still run, and sorts them by what they might yet do:
//
//   - A thread whose stack comes back to the same bytes, while memory stays the
//     same, will go round for ever, unless it counts in a variable on the heap.
//   - Otherwise, one in loops that all count towards a limit will end.
//   - Any other may be counting towards an exit that the source does not show.
//
// The run has hung when every one of them has outlasted the patience for its sort.

// Patience, among a device's extra options, is how many steps without progress make
// a hang of threads whose state repeats. The patience with others is a multiple of it.
type Patience int

const (
	defaultPatience = 1 << 20
	pollerFactor    = 1 << 5 // for a thread whose state changes as it polls
	explorerFactor  = 1 << 8 // for one that also makes plain loads of ever other locations

	// A favoured thread's turn, in patiences. Thousands of threads may poll a bounded
	// number of times; one of each kind gets far enough to show it.
	favourFactor = 8

	// Rounds in which no block has ended, before more become resident: while threads poll, and anyway.
	pollingRounds, workingRounds = 5, 64
)

type vigil struct {
	patience   uint64
	progressed uint64 // the last step that made progress
	stuck      int    // rounds since a block ended
	polled     bool   // in this round
	watches    map[uint64][]watch
	watched    []*buffer // those that have had watches in this round

	probing  bool
	probe    uint64 // counts the stretches of probing
	look     uint64 // counts their parts, each twice as long as the last
	lookEnd  uint64 // a step
	suspects []*thread
}

func (v *vigil) favours(a *actor) bool { return v.probing && a.favoured == v.probe }

func (v *vigil) quota(a *actor) int {
	if v.favours(a) {
		return int(v.patience) * favourFactor
	}
	return turnsPerRound
}

func (w *world) progress() {
	if w.progressed = w.point.Step; w.probing {
		w.probing, w.left = false, 0 // a favoured turn ends
	}
}

// A probe looks for a cycle in a thread's states, by Brent's method.
type probe struct {
	look     uint64
	states   int
	saved    uint64
	cycles   bool
	explores bool
}

// lookAtLocals makes t a suspect, and looks for a cycle in its states, if the vigil is probing.
func (t *thread) lookAtLocals() {
	w, p := t.world, &t.probe
	if !w.probing {
		return
	}
	if p.look != w.look {
		*p = probe{look: w.look}
		w.suspects = append(w.suspects, t)
	}
	if !p.cycles && p.states < 2*turnsPerRound {
		p.add(t.Stack.Locals())
	}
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
	quiet := w.point.Step - w.progressed
	if w.stuck++; (w.polled && w.stuck >= pollingRounds) || w.stuck >= workingRounds {
		w.widen()
	}
	if quiet >= turnsPerRound || w.stuck%workingRounds == 0 {
		w.memory.Settle(w.seq)
	}
	switch {
	case !w.probing && quiet >= w.patience/2:
		w.probing = true
		w.probe++
		w.newLook(quiet)
	case w.probing && w.point.Step >= w.lookEnd:
		w.judge(quiet)
	}
	for _, a := range w.sleepers {
		if a.listed = false; a.asleep {
			a.rouse()
			w.wake(a)
		}
	}
	w.sleepers, w.polled = w.sleepers[:0], false
	clear(w.watches)
	for _, b := range w.watched {
		b.watched = false
	}
	w.watched = w.watched[:0]
}

func (w *world) newLook(quiet uint64) {
	w.look++
	w.lookEnd, w.suspects = w.point.Step+min(quiet, w.patience*favourFactor), w.suspects[:0]
}

// judge ends a look.
func (w *world) judge(quiet uint64) {
	mayEnd := func(t *thread) bool {
		switch bounded := w.source.Path(t.Stack).Bounded(); {
		case t.probe.cycles != bounded:
			return bounded
		case t.probe.explores:
			return quiet < w.patience*explorerFactor
		}
		return quiet < w.patience*pollerFactor
	}
	if !slices.ContainsFunc(w.suspects, mayEnd) {
		if !w.widen() && !w.splitDoubtful() {
			w.hang()
		}
		w.progress()
		return
	}
	kinds := map[*event.Stack]bool{}
	for _, t := range w.suspects {
		if !kinds[t.Stack] {
			kinds[t.Stack], t.ownActor().favoured = true, w.probe
		}
	}
	w.newLook(quiet)
}

func (t *thread) ownActor() *actor {
	if t.warp != nil && t.warp.lockstep {
		return &t.warp.actor
	}
	return &t.actor
}

func (t *thread) isSuspect() bool { return t.world.probing && t.probe.look == t.world.look }

// splitDoubtful lets the lanes of a warp run independently where it is not sure that lockstep would starve one.
func (w *world) splitDoubtful() (split bool) {
	for _, t := range w.suspects {
		if t.warp == nil || !t.warp.lockstep {
			continue
		}
		for lane := range core.Lanes(t.warp.awake) {
			if o := t.warp.lanes[lane]; !o.isSuspect() && !t.position.Starves(&o.position) {
				t.warp.split()
				split = true
				break
			}
		}
	}
	return split
}
