package sim

import (
	"fmt"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// language returns that of the hang's report, which is CUDA if any of its kernels is.
func (r *hangReport) language() (lang core.Language) {
	for _, g := range r.groups {
		lang = max(lang, g.first.Language())
	}
	return lang
}

// diagnosis says why the threads hang. known is false if it can only say that they do.
func (r *hangReport) diagnosis() (b event.Blame, known bool) {
	blame := func(message, fix string) event.Blame { return event.Blame{Message: message, Fix: fix} }
	runs, lang := r.has(spinning) || r.has(looping), r.language()
	switch first := r.groups[0].first; {
	case r.has(starved):
		return blame(fmt.Sprintf("the lanes of a warp run in lockstep on %s, so those that have left a loop wait for those still in it", first.core.Launch.Device.Arch.Name),
			"do inside the loop whatever the other lanes wait for (for a lock, the critical section and the unlock), or let only one lane of a warp take part."), true
	case first.world.ranAway && (!runs || len(r.unplaced) == 0):
		return blame("no thread has ended for so long that this is probably a hang, although memory still changes",
			"make sure that the loop's exit can be reached; if it can, search a smaller problem."), false
	case !runs && r.has(calling) && first.Call.Joint != nil:
		return blame("some lanes of a warp never come to a call of the tensor cores, which needs all 32", core.WholeWarpFix), true
	case !runs && r.has(calling):
		return blame("a warp call's mask names a lane that never makes that call", first.rejoinLane()), true
	case !runs && r.atCluster() != nil:
		return r.atCluster().lacksArrivals(), true
	case !runs:
		return blame("all threads wait for each other", "every thread must reach the same barriers, in the same order."), true
	case r.has(spinning) && first.polled().isNaN():
		return blame("a loop never ends", "NaN is unequal to itself: end a CAS loop by comparing bits, as the CAS does."), true
	}
	if b, ok := r.search(); ok {
		return b, true
	}
	// Blocks that have not begun cannot arrive at a barrier, but nor could they give back a lock.
	if b, ok := r.history(); ok && (len(r.unplaced) == 0 || !b.AwaitsArrivals) {
		return b, true
	}
	switch {
	case len(r.unplaced) > 0:
		return r.unplaced[0].lacksRoom(lang), true
	case !r.has(spinning) && !slices.ContainsFunc(r.groups, func(g *hangGroup) bool { return g.doing == looping && !g.first.repeats() }):
		return blame("a loop has no exit", "give the loop a condition that it changes, or that another thread does: it rereads no memory."), false
	case !slices.ContainsFunc(r.groups, func(g *hangGroup) bool { return g.doing <= looping && (g.first.spin.polls || !g.first.repeats()) }):
		// Plain loads alone are as likely a search that is stuck, such as a bisection that keeps its midpoint.
		return blame("a loop has no exit, and no thread can change what it rereads",
			"if it is a search, make every round move on or end it; if it waits, poll with an atomic, and make sure that some thread stores the awaited value."), false
	case slices.ContainsFunc(r.groups, func(g *hangGroup) bool { return g.doing <= looping && !g.first.repeats() }):
		return blame("nothing that the threads read has changed for so long that this is probably a hang",
			"make sure that some thread stores the awaited value; if the loop does end by itself, write it as a counting for loop."), false
	}
	return blame("no thread can change what the others wait for", "make sure that some thread that can still run stores the awaited value."), false
}

// rejoinLane returns the fix of a thread that waits at a warp call for a lane that waits elsewhere.
func (t *thread) rejoinLane() string {
	// Once a barrier has met the wrong one, lanes are out of step for good.
	for _, j := range t.world.judges {
		for _, f := range j.Findings(t.core.Launch.Device) {
			if f.Kind == core.BarrierDivergence && f.Severity == core.Error && f.Kernel == t.core.Launch.Name() {
				return f.Fix
			}
		}
	}
	other := t.warp.lanes[t.awaitedLane()]
	if other.state == atWarpCall {
		return "every lane that a mask names must make the same warp call with that mask, unless it has returned."
	}
	call, barrier := t.Site("", t.Stack), other.Site("", other.Stack)
	return fmt.Sprintf("if only some lanes come to the call at %s, pass their mask, from a %s before the branch; if only some come to the barrier, move the one at %s out of its branch.",
		call.Position(), t.Language().Name(op.WarpBallot), barrier.Position())
}

func (l *launch) lacksRoom(lang core.Language) event.Blame {
	static := ""
	if l.static > 0 && lang == core.Go { // CUDA counts them by itself
		static = fmt.Sprintf(" (with %d bytes of static arrays added to its Config.SharedBytes)", l.static)
	}
	return event.Blame{
		Message: fmt.Sprintf("%d of the %d blocks of %s cannot start until others end (%s holds %d of them resident)",
			l.blocks-l.started, l.blocks, l.Launch.Name(), l.stream.device.Arch.Name, l.capacity()),
		Fix: fmt.Sprintf("blocks that wait for each other must all be resident: launch at most %s of them%s, or use a cooperative launch and %s.",
			lang.Term(core.TermResident), static, lang.Choose(op.SyncGrid.String(), lang.Call(op.SyncGrid))),
	}
}

// history asks the checkers what has become of the places that threads poll.
func (r *hangReport) history() (event.Blame, bool) {
	var polls []event.Poll
	for _, g := range r.groups[:min(len(r.groups), maxHangSites)] {
		if g.doing == spinning {
			s := g.first.polled()
			polls = append(polls, event.Poll{Thread: &g.first.Thread, Buffer: &s.buffer.Buffer, Offset: s.offset})
		}
	}
	for _, j := range r.groups[0].first.world.judges {
		if h, ok := j.(event.Historian); ok {
			return h.Blame(polls)
		}
	}
	return event.Blame{}, false
}

// search explains a thread that goes through one element after another, and waits for none.
func (r *hangReport) search() (event.Blame, bool) {
	for _, g := range r.groups {
		t := g.first
		table := t.searched()
		if g.doing > looping || table == nil {
			continue
		}
		b := event.Blame{
			Message: "a search has no exit",
			Detail:  fmt.Sprintf("It goes from element to element of %q, and none ends the loop, as when a table is full or lacks the key.", table.Name),
			Fix:     "count the loop's probes, end it once it has tried every slot, and treat that as not found or as full.",
		}
		if !t.repeats() {
			b.Message = "a search probably has no exit"
		}
		if !t.probe.explores && t.spin.polls { // or it waits for any of several flags
			b.Fix += " If it waits for a store to one of them, make sure that some thread makes that."
		}
		return b, true
	}
	return event.Blame{}, false
}

// searched returns the buffer in which t reads ever other elements, or nil.
func (t *thread) searched() *buffer {
	if p := &t.probe; p.explores && p.explored.lapped == t.world.probe && t.polled() == nil {
		return p.explored
	}
	// A thread that polls two flags rereads both, as one does that searches a tiny table.
	fewestRereads := 2 + int(core.Truth(t.spin.polls))
	seen := t.spin.sightings()
	for _, s := range seen {
		places := 0
		for _, o := range seen {
			places += int(core.Truth(o.buffer == s.buffer && o.reread == s.reread))
		}
		if (places > 1 && t.polled() == nil) || (s.reread && places >= fewestRereads) {
			return s.buffer
		}
	}
	return nil
}
