package sim

import (
	"regexp"
	"runtime"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/memory"
)

// An mbarrier is what the simulator knows of one, beyond its word.
type mbarrier struct {
	event.Barrier
	buffer  *buffer
	address uint64
	valid   bool
	ended   *event.Stack // the call that has invalidated it, if any

	signals  []signal // of copies in flight, oldest first
	arrivals int      // how many of those are arrivals
	// The bytes that this phase has been told to expect.
	expected int
	// forced says that the last was ended for a call that came too soon, and that no arrival has followed yet.
	forced bool

	horizon memory.Horizon // at the end of the last phase
	blocked []*thread
	dozing  []dozer
	passes  map[warpAt]*[core.WarpSize]int
}

// A signal is the bytes of a bulk copy; or else an arrival, once so many of a thread's small copies have landed.
type signal struct {
	from   *thread
	stack  *event.Stack
	copy   *event.AsyncCopy
	copies int
}

type dozer struct {
	actor *actor
	nap   uint64
}

// A warpAt is the lanes of one warp at one call.
type warpAt struct {
	warp  *warp
	stack *event.Stack
}

// A phaseWait is a thread's attempts at a barrier since it last got past one.
type phaseWait struct {
	barrier *mbarrier // nil if it has made none
	call    core.BarrierCall
	stack   *event.Stack
	misses  int
	at      uint64 // the time of the last
	state   uint64 // a digest of the thread's then, or 0
	granted bool   // the end of a phase has let it go
}

// UseBarrier implements [core.Exec].
func (t *thread) UseBarrier(_ *core.Thread, c core.BarrierCall) (old core.BarrierState, passed bool) {
	idled := t.idleAt != nil && t.idleAt == t.Stack
	t.idleAt = nil
	t.enter(t.world.unwinder.Capture(event.Here(), &t.core))
	t.step()
	if c.Action == core.InitBarrier {
		t.initBarrier(c)
		return 0, false
	}
	m := t.barrierFor(c)
	if old = m.State; c.Action.Tests() {
		return old, t.test(m, c, idled)
	}

	if old.Pending() == 0 && (c.Action == core.Arrive || c.Action == core.ArriveAndDrop || c.Action == core.ExpectBytes) {
		// On a card that is a matter of luck. To go on shows what else has gone wrong, which is often the cause.
		t.landPhase(m)
		old, m.forced = m.State, m.State.Phase() != old.Phase()
	}
	if c.Action == core.Arrive || c.Action == core.ArriveAndDrop {
		t.world.async.use.TooSoon, m.forced = m.forced, false
	}
	t.change(m, c, t, t.Stack, false)
	switch c.Action {
	case core.InvalidateBarrier:
		m.valid, m.ended = false, t.Stack
		m.retry()
	case core.TrackCopies, core.ArriveAfterCopies:
		t.expectSignal(m, signal{from: t, stack: t.Stack, copies: t.async().small.started})
	default:
		t.serveWaiters(m)
	}
	return old, false
}

// placeOfBarrier returns the state of some shared memory as a barrier, which may not be valid.
func (w *world) placeOfBarrier(a core.Access) *mbarrier {
	b := bufferOf(a.Mem)
	if m := w.async.barriers[b.region.Address(a.Offset)]; m != nil {
		return m
	}
	m := &mbarrier{Barrier: event.Barrier{Buffer: &b.Buffer, Offset: a.Offset}, buffer: b, address: b.region.Address(a.Offset)}
	w.addBarrier(m)
	return m
}

func (w *world) addBarrier(m *mbarrier) {
	if w.async.barriers == nil {
		w.async.barriers = map[uint64]*mbarrier{}
	}
	owner := w.asyncOf(m.Buffer.Block)
	if old := w.async.barriers[m.address]; old != nil {
		owner.barriers[slices.Index(owner.barriers, old)] = m
	} else {
		owner.barriers = append(owner.barriers, m)
	}
	w.async.barriers[m.address] = m
}

func (t *thread) initBarrier(c core.BarrierCall) {
	w := t.world
	old := w.placeOfBarrier(c.Access)
	m := &mbarrier{Barrier: event.Barrier{Buffer: old.Buffer, Offset: old.Offset}, buffer: old.buffer, address: old.address, valid: true}
	m.horizon = memory.NewHorizon(0)
	w.addBarrier(m)
	m.Buffer.Garbage.Write(c.Offset, c.Offset+c.Size)
	w.async.use.Replaces = &old.Barrier
	t.change(m, c, t, t.Stack, false)
	old.retry()
}

// barrierFor returns the barrier of a call, once it is valid. To wait for that lets a report name the initialisation that came too late.
func (t *thread) barrierFor(c core.BarrierCall) *mbarrier {
	w, wait := t.world, &t.async().wait
	m := w.placeOfBarrier(c.Access)
	for ; !m.valid; m = w.placeOfBarrier(c.Access) {
		*wait = phaseWait{barrier: m, call: c, stack: t.Stack}
		t.blockAt(m)
		*wait = phaseWait{}
	}
	if *c.Word() != m.State {
		f := c.Errorf(core.BadShared, "something else has been stored over the barrier")
		f.Fix = "give the barrier 8 bytes of its own, which no array or stage overlaps; to use them again as a barrier, initialise it again."
		t.core.Fail(c.Action.Name(t.Language()), f)
	}
	return m
}

func (t *thread) blockAt(m *mbarrier) {
	m.blocked = append(m.blocked, t)
	if t.world.observer != nil {
		t.touchBarrier(m, choice.Read)
	}
	t.halt(atPhase)
	t.wait()()
	t.resume()
}

// retry lets the threads that wait for m look again at what is in its place.
func (m *mbarrier) retry() {
	for _, t := range m.blocked {
		t.release()
	}
	m.blocked = nil
}

func (t *thread) touchBarrier(m *mbarrier, e choice.Effect) {
	w := t.world
	w.touched = append(w.touched, choice.Touch{Object: m.buffer.name, Lo: m.Offset, Hi: m.Offset + core.BarrierBytes, Effect: e})
}

// change carries out a call that is no test, in a step of t's. It is for another thread if that one's copy has landed.
func (t *thread) change(m *mbarrier, c core.BarrierCall, by *thread, at *event.Stack, landed bool) {
	w, lang := t.world, t.Language()
	next, err := c.Apply(m.State, lang)
	if err != nil {
		f := core.AsFinding(err)
		f.Kernel, f.Sites = t.core.Launch.Name(), []core.Site{by.Site(c.Action.Name(lang), at)}
		t.Fault(nil, f)
	}
	ends := c.Action != core.InvalidateBarrier && next.Phase() != m.State.Phase()
	m.State, *c.Word() = next, next
	if c.Action == core.ExpectBytes {
		m.expected += c.N
	}
	t.noteChange(m.buffer, m.Offset)
	if w.observer != nil {
		t.touchBarrier(m, choice.Write)
		w.touch(choice.Signal, phaseObject, m.buffer.name+uint64(m.Offset), uint64(m.Phase))
	}
	if ends {
		m.Phase, m.expected, m.horizon = m.Phase+1, 0, memory.NewHorizon(w.seq)
	}
	w.async.use.Landed, w.async.use.Ends = landed, ends
	by.announceUse(m, c, at)
	if ends {
		w.endPhase(m)
	}
}

// announceUse completes the event in hand, and then clears it.
func (t *thread) announceUse(m *mbarrier, c core.BarrierCall, at *event.Stack) {
	w, u := t.world, &t.world.async.use
	w.stamp(&u.At, t)
	u.Stack, u.Barrier, u.Action, u.N, u.Relaxed = at, &m.Barrier, c.Action, c.N, c.Relaxed
	for _, l := range w.listeners {
		l.UseBarrier(u)
	}
	*u = event.BarrierUse{}
}

// endPhase lets those go that wait. A blocked thread has its answer at once, however long it is until its next step.
func (w *world) endPhase(m *mbarrier) {
	for _, t := range m.blocked {
		wait := &t.async().wait
		t.pass(m, wait.call)
		wait.granted = true
		if w.observer != nil {
			t.awaits = append(t.awaits, hash(phaseObject, m.buffer.name+uint64(m.Offset), uint64(m.Phase-1)))
		}
		t.release()
	}
	for _, d := range m.dozing {
		if d.actor.naps == d.nap {
			w.wake(d.actor)
		}
	}
	m.blocked, m.dozing = m.blocked[:0], m.dozing[:0]
}

func (t *thread) expectSignal(m *mbarrier, s signal) {
	m.signals = append(m.signals, s)
	m.arrivals += int(core.Truth(s.copy == nil))
	if t.world.observer != nil {
		t.touchBarrier(m, choice.Write)
	}
	t.serveWaiters(m)
}

func (t *thread) serveWaiters(m *mbarrier) {
	if len(m.blocked) > 0 || len(m.dozing) > 0 {
		t.landPhase(m)
	}
}

// landPhase lands copies until the phase ends, unless it lacks an arrival that they do not bring.
func (t *thread) landPhase(m *mbarrier) {
	w := t.world
	for phase := m.Phase; m.Phase == phase && len(m.signals) > 0 && m.State.Pending() <= m.arrivals; {
		s, c := m.signals[0], core.BarrierCall{Access: core.Access{Mem: m.Buffer.Mem, Offset: m.Offset, Size: core.BarrierBytes}}
		m.signals = m.signals[1:]
		if s.copy != nil {
			w.land(s.copy)
			c.Action, c.N = core.CompleteBytes, s.copy.To.Size
		} else {
			w.landFirst(&s.from.async().small, s.copies)
			c.Action, c.N = core.Arrive, 1
			m.arrivals--
		}
		t.change(m, c, s.from, s.stack, true)
	}
}

// test reports whether a phase has ended. A first try lands nothing, so that a thread which does not try again is found out.
// idled says that the thread has done nothing since its last try.
func (t *thread) test(m *mbarrier, c core.BarrierCall, idled bool) bool {
	w, wait := t.world, &t.async().wait
	patient := w.isPatient(t.Stack)
	if !c.Passes(m.State) && (patient || wait.misses > 0) {
		t.landPhase(m)
	}
	if w.observer != nil {
		t.touchBarrier(m, choice.Read)
	}
	behind := !c.Passes(m.State) && t.isBehindItsWarp(m, c)
	if c.Passes(m.State) || (behind && wait.misses > 2 && w.progressed <= wait.at) {
		t.pass(m, c)
		return true
	}

	last := *wait
	*wait, t.idleAt = phaseWait{barrier: m, call: c, stack: t.Stack, misses: last.misses + 1, at: w.now()}, t.Stack
	if in := t.core.Interpreter; in != nil && idled && last.stack == t.Stack {
		// An interpreter shows all of a thread's state. If that is as it was, the loop does nothing but wait.
		wait.state = in.Digest()
		patient = patient || wait.state == last.state
	}
	if wait.misses == 1 {
		t.announceUse(m, c, t.Stack)
	}
	switch {
	case t.warp.lockstep:
		t.nodOff()
	case patient && !behind:
		t.blockAt(m)
		granted := wait.granted
		*wait = phaseWait{}
		return granted
	case wait.misses > 1 && !w.favours(&t.actor):
		w.sleep(&t.actor)
		if len(m.dozing) > 2*core.MaxBlockThreads {
			m.dozing = slices.DeleteFunc(m.dozing, func(d dozer) bool { return d.actor.naps != d.nap })
		}
		m.dozing = append(m.dozing, dozer{&t.actor, t.actor.naps})
	}
	return false
}

// pass follows a test that has found its phase ended. To show the thread all that happened before that loses only outcomes that are races.
func (t *thread) pass(m *mbarrier, c core.BarrierCall) {
	t.memory.Reach(m.horizon)
	t.async().wait = phaseWait{}
	if c.Action == core.TestParity {
		t.passesAt(m)[t.Lane()]++
	}
	t.world.async.use.Passed = true
	t.announceUse(m, c, t.Stack)
}

// isBehindItsWarp reports whether another lane has got past a wait more often than t has.
//
// Where a whole warp waits and one lane then acts, the others could in theory fall two phases behind, and wait for ever.
// On a card they go through the wait together, and much code counts on that. So such a lane passes once nothing else can happen.
func (t *thread) isBehindItsWarp(m *mbarrier, c core.BarrierCall) bool {
	if c.Action != core.TestParity {
		return false
	}
	passes := t.passesAt(m)
	return passes[t.Lane()] < slices.Max(passes[:])
}

func (t *thread) passesAt(m *mbarrier) *[core.WarpSize]int {
	key := warpAt{t.warp, t.Stack}
	passes := m.passes[key]
	if passes == nil {
		if m.passes == nil {
			m.passes = map[warpAt]*[core.WarpSize]int{}
		}
		passes = new([core.WarpSize]int)
		m.passes[key] = passes
	}
	return passes
}

// endlessWait matches the functions of package coop and of libcu++ that test a barrier until it opens, and do nothing else.
var endlessWait = regexp.MustCompile(`/grid/coop\.Barrier\.Wait(Parity)?$|^(cuda|nvcuda)::.*barrier.*::wait(_parity)?(\(|$)`)

// isPatient reports whether a test is in such a function. Then its thread may as well be blocked, and a hang is certain at once.
func (w *world) isPatient(s *event.Stack) bool {
	patient, known := w.async.patient[s]
	if !known {
		patient = slices.ContainsFunc(s.Frames(), func(f runtime.Frame) bool { return endlessWait.MatchString(f.Function) })
		if w.async.patient == nil {
			w.async.patient = map[*event.Stack]bool{}
		}
		w.async.patient[s] = patient
	}
	return patient
}
