package sim

import (
	"math"

	"github.com/simt/simt/internal/engine/choice"
)

// An actor takes steps: for one thread, or for a lockstep warp.
type actor struct {
	choice.Actor
	thread *thread // nil for a warp

	round    uint64 // the one that used counts for
	used     int    // steps
	favoured uint64 // the probe in which it has long turns
	naps     uint64 // tells its watches from those of an earlier sleep
	asleep   bool
	listed   bool // in schedule.sleepers

	warp *warp
}

// turnsPerRound is how many steps an actor may take before all others have had their chance.
const turnsPerRound = 1 << 12

type schedule struct {
	point    choice.Point
	sleepers []*actor // and some that have woken
	spent    []*actor // have become ready after their turn for the round
	round    uint64

	current  *actor // of the step under way
	previous *actor // of the step before a question
	began    uint64 // the step before its turn
	left     int    // steps in its turn
	direct   bool   // those steps need no scheduler, no lockstep and no probe
	unasked  bool   // it was the only one ready
	group    uint32 // the lanes of a lockstep step that have yet to run
	touched  []choice.Touch

	// coastEnd is the step before which the next turn needs neither the chooser nor anything else that pick does. It may be past.
	coastEnd uint64
}

// reset names an actor that is not ready.
func (a *actor) reset(id choice.ID) {
	a.ID, a.Index, a.Note = id, -1, 0
	a.used, a.favoured, a.asleep = 0, 0, false
	a.naps++
}

// add makes an actor ready, unless it is ready or asleep.
func (w *world) add(a *actor) {
	if a.Index >= 0 || a.asleep {
		return
	}
	p := &w.point
	a.Index, p.Ready = len(p.Ready), append(p.Ready, &a.Actor)
	if w.seeded == nil {
		p.Joined = append(p.Joined, &a.Actor)
	}
	if a.round == w.round && a.used >= w.quota(a) {
		w.spend(a)
	} else if w.unasked {
		w.left = 0
	}
}

// spend notes an actor that has become ready after its turn for the round.
func (w *world) spend(a *actor) { w.spent, w.left, w.coastEnd = append(w.spent, a), 0, 0 }

// remove takes an actor out of the ready set.
func (w *world) remove(a *actor) {
	p := &w.point
	i, last := a.Index, len(p.Ready)-1
	if i < 0 {
		return
	}
	if i != last {
		moved := p.Ready[last]
		p.Ready[i], moved.Index = moved, i
	}
	p.Ready, a.Index = p.Ready[:last], -1
	if a == w.current {
		w.left = 0
	}
}

// sleep takes a ready actor out until it is woken, at the latest when the round ends.
func (w *world) sleep(a *actor) {
	w.remove(a)
	a.asleep = true
	if !a.listed {
		a.listed, w.sleepers = true, append(w.sleepers, a)
	}
	if t := a.thread; t != nil && t.warp != nil {
		t.warp.awake &^= t.bit
		t.warp.gather()
	}
}

func (w *world) wake(a *actor) {
	a.asleep = false
	a.naps++
	w.add(a)
	if t := a.thread; t != nil && t.warp != nil {
		t.warp.awake |= t.bit
	}
}

// mayGlide reports whether t's next step needs no scheduler.
func (t *thread) mayGlide() bool {
	w := t.world
	return t.prepaid || (w.left > 0 && w.direct && w.alarm.Load() == calm)
}

// glide takes that step.
func (w *world) glide(t *thread) {
	if t.prepaid {
		t.prepaid = false
		return
	}
	w.left--
	w.point.Step++
}

// step returns when t may carry out its next operation.
func (t *thread) step() {
	switch {
	case t.mayGlide():
		t.world.glide(t)
	case t.block == nil:
		t.pause(nil)
	default:
		t.suspend()
	}
}

// pick ends the step under way, and returns the thread to run.
func (w *world) pick() *thread {
	t := w.nextThread()
	if w.observer != nil {
		w.await(t.awaits)
		t.awaits = t.awaits[:0]
	}
	return t
}

func (w *world) nextThread() *thread {
	for w.group == 0 {
		switch a := w.choose(); {
		case a.thread == nil:
			w.beginGroup(a.warp)
		case a.Role == choice.Copy:
			a.thread.stream.transfer()
		default:
			return a.thread
		}
	}
	return w.nextLane()
}

// tempt lets a plain seed hold up the actor under way. A long stall just before
// an atomic update, or in a sleep, is what exposes the assumptions that it has made.
func (w *world) tempt(stalls func(*choice.Seeded, *choice.Point, *choice.Actor) bool) {
	if w.seeded != nil && len(w.point.Ready) > 1 && stalls(w.seeded, &w.point, &w.current.Actor) {
		w.left = 0
	}
}

func (w *world) beginTurn(a *actor, steps, quota int) {
	if a.round != w.round {
		a.round, a.used = w.round, 0
	}
	w.current, w.began, w.left = a, w.point.Step, max(min(steps, quota-a.used)-1, 0)
	w.point.Step++
}

// choose ends the step under way, and begins the next.
func (w *world) choose() *actor {
	p, a := &w.point, w.current
	if a != nil {
		if a.thread == nil {
			w.endGroup(a.warp)
		}
		if w.observer != nil {
			w.observer.Stepped(&a.Actor, w.touched)
			w.touched = w.touched[:0]
		}
		if w.left > 0 && w.alarm.Load() == calm {
			w.left--
			p.Step++
			return a
		}
		if a.used += int(p.Step - w.began); a.Index >= 0 && a.used >= w.quota(a) {
			w.sleep(a)
			w.toilers++
		}
	} else {
		// What the host did before the first step comes before every step, and is no part of the one that is chosen.
		w.touched = w.touched[:0]
	}
	a, steps := w.ask(a)
	w.beginTurn(a, steps, w.quota(a))
	w.direct = w.observer == nil && a.thread != nil && !w.probing
	if w.direct && w.coaster != nil && len(w.doomed) == 0 && len(w.spent) == 0 {
		w.coastEnd = w.coaster.CoastsUntil(p)
	}
	return a
}

// ask returns the actor that has the next turn, and the turn's length.
func (w *world) ask(last *actor) (*actor, int) {
	w.current, w.unasked, w.direct, w.coastEnd = nil, false, false, 0
	if w.alarm.Load() != calm {
		if a := w.interrupted(); a != nil {
			return a, 1
		}
	}
	w.watchMemory()
	for i := 0; i < len(w.spent); i++ { // sleep may add more
		if a := w.spent[i]; a.Index >= 0 && a.round == w.round {
			w.sleep(a)
		}
	}
	w.spent = w.spent[:0]
	p := &w.point
	for len(p.Ready) == 0 {
		w.newRound()
	}
	if w.unasked = len(p.Ready) == 1; w.unasked {
		p.Joined = append(p.Joined[:0], p.Ready[0])
		return actorOf(p.Ready[0]), math.MaxInt
	}
	if p.Last = nil; last != nil && last.Index >= 0 {
		p.Last = &last.Actor
	}
	w.previous = last
	chosen, steps := w.chooser.Next(p)
	p.Joined = p.Joined[:0]
	return actorOf(chosen), steps
}
