package sim

import (
	"runtime"
	"slices"
	"time"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/lockstep"
	"github.com/simt/simt/internal/engine/memory"
)

// A thread is a kernel thread, a host thread, or a stream as it copies. It is a kernel thread's [core.Exec].
// What every step needs comes first, in few lines of the CPU's cache: the threads of a block take turns in that.
type thread struct {
	event.Thread
	world  *world
	worker *worker
	block  *block
	warp   *warp
	bit    uint32 // its lane's

	// prepaid says that it was picked to start or to leave a meeting, which is one step with its next operation.
	prepaid bool
	stopped bool // its launch is over, and it must end
	state   state

	spin   spin
	memory memory.Thread

	meetings uint64 // the warp calls that it has left
	// clusterPhase is 1 more than the phase of the cluster's barrier in which it has arrived, until its wait; and otherwise 0.
	clusterPhase uint64
	actor        actor
	awaits       []uint64 // for an observer: what it has just waited for

	core core.Thread

	lock     lockWish
	position lockstep.Position
	probe    probe

	clockWait clockWait
	// idleAt is its Stack for as long as it has done nothing but idle since a test of an mbarrier failed.
	idleAt *event.Stack

	host   *host
	stream *stream // a copier's

	_ [80]byte // up to an odd number of the CPU's cache lines, so that threads start on one, and use all its sets
}

// A state says what a thread is blocked at, if anything.
type state uint8

const (
	running state = iota
	atBarrier
	atCluster
	atGrid
	atPhase // of an mbarrier
	atPrerequisite
	atWarpCall
	onHost // a host thread waits for a task or for another
	returned
)

// enter begins each operation of a kernel thread, at a stack.
func (t *thread) enter(s *event.Stack) {
	if t.Stack = s; !t.isDirect() {
		t.enterSlowly()
	}
}

// isDirect reports whether enter has nothing to do but to note the stack.
func (t *thread) isDirect() bool { return t.world.direct && !t.stopped }

// enterIdly is enter for an operation that neither reads nor changes anything.
func (t *thread) enterIdly(s *event.Stack) {
	if t.idleAt != nil && t.idleAt == t.Stack {
		t.idleAt = s
	} else {
		t.idleAt = nil
	}
	t.enter(s)
}

func (t *thread) enterSlowly() {
	if t.stopped {
		runtime.Goexit() // from a deferred call
	}
	t.lookAtLocals()
	if t.warp.lockstep {
		t.advance()
	}
}

func (t *thread) begin() {
	w, b := t.world, t.block
	l, step := b.launch, w.point.Step
	t.core.BlockIdx = b.core.Idx
	t.memory.Start(&b.memory, t.Rank, l.horizon)
	t.prepaid = !t.warp.lockstep
	t.spin.reset(step)
	w.live()
	if step < l.began {
		l.began = step
	}
	w.seq++
	if w.observer != nil || len(w.starters) > 0 || w.isMemoryCheckDue() {
		t.announceStart()
	}
}

func (t *thread) announceStart() {
	w := t.world
	if w.observer != nil {
		w.await(t.block.launch.after)
	}
	w.at = event.At{Seq: w.seq, Step: w.point.Step, Thread: &t.Thread}
	for _, l := range w.starters {
		l.BeginThread(&w.at)
	}
	if f := w.memoryShortage(); f != nil { // threads that never wait may never meet the scheduler
		t.Fault(nil, *f)
	}
}

// end returns the thread of its block that has the next turn, or nil if that is yet to be picked.
func (t *thread) end() *thread {
	w := t.world
	w.seq++
	w.at.Seq, w.at.Step = w.seq, w.point.Step
	w.at.Thread, w.at.Stack, t.Stack = &t.Thread, nil, nil
	w.audience.EndThread(&w.at)
	w.live()
	if w.observer != nil {
		t.signalEnd()
	}
	b, p := t.block, t.warp
	l := b.launch
	p.live &^= t.bit
	b.live--
	l.liveThreads--
	if p.calling == 0 && len(b.waiting) < b.live && len(l.waiting) == 0 && b.cluster == nil { // nobody waits for t alone
		if next := t.coast(returned); next != nil {
			return next
		}
	}
	t.depart()
	return nil
}

// depart lets those go on who waited for t, which has returned.
func (t *thread) depart() {
	b := t.block
	t.halt(returned)
	if t.warp.calling != 0 {
		t.warp.resolveAll()
	}
	b.resolveBarrier()
	b.launch.resolveGrid()
	if b.cluster != nil {
		b.cluster.drop(t)
	} else if b.live == 0 {
		b.end()
	}
}

// halt marks a kernel thread as unable to go on.
func (t *thread) halt(s state) {
	p := t.warp
	t.state = s
	p.awake &^= t.bit
	if !p.lockstep {
		t.world.remove(&t.actor)
		p.gather()
	} else if p.awake == 0 {
		t.world.remove(&p.actor)
	}
}

// release is the inverse of halt.
func (t *thread) release() {
	p := t.warp
	t.state = running
	p.awake |= t.bit
	if p.lockstep {
		t.world.add(&p.actor)
	} else {
		t.world.add(&t.actor)
	}
}

// releaseAll is release for each of some threads of l, which the caller has marked awake in their warps.
func (l *launch) releaseAll(threads []*thread) {
	w := l.world
	if l.lockstep || w.probing {
		for _, t := range threads {
			t.release()
		}
		return
	}
	before := len(w.point.Ready)
	ready, n := slices.Grow(w.point.Ready, len(threads)), before
	ready = ready[:cap(ready)]
	for _, t := range threads {
		t.state = running
		if a := &t.actor; a.Index < 0 && !a.asleep {
			a.Index, ready[n] = n, &a.Actor
			n++
			if a.used >= turnsPerRound && a.round == w.round {
				w.spend(a)
			}
		}
	}
	ready = ready[:n]
	if w.point.Ready = ready; w.seeded == nil {
		w.point.Joined = append(w.point.Joined, ready[before:]...)
	}
	if w.unasked && len(ready) > before {
		w.left = 0
	}
}

// longestSleep is __nanosleep's limit.
const longestSleep = time.Millisecond

// Sleep implements [core.Exec]. Like __nanosleep, it promises nothing.
func (t *thread) Sleep(_ *core.Thread, ns int) {
	t.enterIdly(t.world.unwinder.Capture(event.Here(), &t.core))
	t.step()
	t.world.slept += min(max(time.Duration(ns), 0), longestSleep)
	t.world.tempt((*choice.Seeded).Sleeps)
}

// Converge implements [core.Exec]. It is also how a thread looks up from SyncThreads.
func (t *thread) Converge(*core.Thread) {
	if t.core.Key == core.Stopped {
		t.resume()
		return
	}
	t.enterIdly(t.world.unwinder.Capture(event.Here(), &t.core))
	t.step()
	t.announceRound()
}

// Round implements [core.Exec].
func (t *thread) Round(*core.Thread) {
	t.enterIdly(t.world.unwinder.Capture(event.Here(), &t.core))
	if t.warp.lockstep {
		t.step() // or lanes that reach one instruction in different rounds would pass for having come the same way
	}
	t.announceRound()
}

func (t *thread) announceRound() {
	w := t.world
	at := w.stamp(&w.at, t)
	for _, l := range w.listeners {
		l.Converge(at)
	}
}

// Fault implements [core.Exec].
func (t *thread) Fault(_ *core.Thread, f core.Finding) {
	if !t.stopped {
		t.Stack = t.world.unwinder.Capture(event.Here(), &t.core)
		t.delayFault(f.Kind)
		t.block.launch.stream.device.poison(t, f)
		t.suspend()
	}
	runtime.Goexit()
}
