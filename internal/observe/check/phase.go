package check

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// A wait that passes learns what the arrivals of the phases that have ended released, and that those phases have ended.
// The scopes of the calls are left aside: much right code arrives at another block's barrier with the default one.

// An mbarrier is the checker's state for one.
type mbarrier struct {
	subject *event.Barrier
	address uint64
	place   core.Finding // names it
	owner   *pipeline
	init    record
	count   int

	// What the arrivals so far have released: their own threads, and what those knew. Threads that have met know the same, so lastBrought spares joins.
	arrivals, brought, lastBrought clock
	// released is both, as they were when the last phase ended. The last thread to take it knew taker, and then knew taken.
	released, taker, taken clock

	awaited []*signal // oldest first
	counted []*signal // have come in this phase

	// The rest is for reports.
	roles   []*role
	phase   int
	arrived int // in this phase, or promised for it
	passed  int // the latest phase that a wait has found ended
	// The bytes that calls have expected, in all, and those of the copies that have been started.
	expected, landing int
	expectations      int
	expectation       record // the last
	signals           int    // ever
}

// A role is what one thread has done with one barrier.
type role struct {
	worker  *worker
	barrier *mbarrier
	last    record

	arrival  record // the last
	arrivals int    // calls
	arrived  int    // the phase of the last
	// The arrivals that it has made in its last round, and in any.
	weight, most int

	wait      record // the last that has passed
	passed    int
	waitedMet event.Seq // its block's last barrier then
	movedOn   bool      // it has arrived somewhere since
	lapped    bool      // some wait has passed on a later phase than it can have been for
}

func (w *worker) role(m *mbarrier) *role {
	if w == nil {
		return nil
	}
	for _, r := range w.roles {
		if r.barrier == m {
			return r
		}
	}
	return nil
}

func (r *role) arrives() bool { return r != nil && r.arrivals > 0 }
func (r *role) waits() bool   { return r != nil && r.wait.stamp != 0 }

// UseBarrier implements [event.Listener].
func (c *Checker) UseBarrier(u *event.BarrierUse) {
	t, m := c.thread(u.Thread), c.async.barriers[u.Barrier]
	switch {
	case u.Action == core.InitBarrier:
		c.initBarrier(u, t)
		return
	case u.Landed:
		s := m.awaited[0]
		s.phase, m.awaited, m.counted = m.phase, m.awaited[1:], append(m.counted, s)
	default:
		c.callBarrier(u, t, m)
	}
	if u.Ends {
		c.completePhase(m, u.Seq)
	}
}

func (c *Checker) initBarrier(u *event.BarrierUse, t *thread) {
	b := u.Barrier.Buffer
	m := &mbarrier{
		subject: u.Barrier, address: c.shadows[b.Slot].address + uint64(u.Barrier.Offset), owner: c.pipelineOf(c.blocks[b.Block.Slot]),
		place: core.Finding{}.At(b.Mem, u.Barrier.Offset, core.BarrierBytes), init: newRecord(&u.At, t.id, op.Store, core.Copy), count: u.N, passed: -1,
	}
	if old := c.async.barriers[u.Replaces]; old != nil {
		c.checkUnused(u, t, old)
		delete(c.async.barriers, u.Replaces)
		m.owner.barriers = slices.DeleteFunc(m.owner.barriers, func(o *mbarrier) bool { return o == old })
		for _, r := range old.roles {
			r.worker.roles = slices.DeleteFunc(r.worker.roles, func(o *role) bool { return o == r })
		}
	}
	c.async.barriers[u.Barrier], m.owner.barriers = m, append(m.owner.barriers, m)
}

func (c *Checker) callBarrier(u *event.BarrierUse, t *thread, m *mbarrier) {
	w, call := c.worker(t), newRecord(&u.At, t.id, op.Load, core.Copy)
	r := w.role(m)
	if r == nil {
		c.checkInitialised(&u.At, t, m, u.Action.Name(t.block.crew.lang))
		r = &role{worker: w, barrier: m, arrived: -1, passed: -1}
		w.roles, m.roles = append(w.roles, r), append(m.roles, r)
	}
	if r.last = call; t.block.cluster != nil {
		c.tellCluster(u, t, m)
	}

	switch u.Action {
	case core.Arrive, core.ArriveAndDrop:
		if u.TooSoon {
			c.arrivesTooSoon(u, t, r)
		}
		c.releaseTo(m, t, u)
		r.arrive(u, call, u.N)
	case core.ArriveAfterCopies:
		w.track(m, call)
		r.arrive(u, call, 1)
	case core.TrackCopies:
		w.track(m, call)
	case core.ExpectBytes:
		m.expected, m.expectation = m.expected+u.N, call
		m.expectations++
	case core.CompleteBytes:
		m.landing += u.N
	case core.TestPhase, core.TestParity:
		c.test(u, t, r)
	case core.InvalidateBarrier, core.InitBarrier:
	}
}

// tellCluster follows the word that a call brings of which blocks have started, and which have done with another's memory.
func (c *Checker) tellCluster(u *event.BarrierUse, t *thread, m *mbarrier) {
	if u.Action.Tests() {
		if u.Passed {
			t.hearAt(m.address, u.Seq)
		}
		return
	}
	b := u.Barrier.Buffer
	c.visit(t, &u.At, newRecord(&u.At, t.id, op.Store, core.Plain), core.Access{Mem: b.Mem, Offset: u.Barrier.Offset, Size: core.BarrierBytes}, b.Block)
	t.signalAt(m.address, u.Seq)
}

func (r *role) arrive(u *event.BarrierUse, call record, n int) {
	m := r.barrier
	if !r.arrives() || !r.isSameRound(call) {
		r.weight = 0
	}
	r.arrival, r.weight, r.arrived = call, r.weight+n, m.phase
	r.most = max(r.most, r.weight)
	r.arrivals++
	m.arrived += n
	for _, o := range r.worker.roles {
		o.movedOn = true
	}
	r.worker.note(&u.At, deed{kind: arriving, barrier: m, phase: m.phase})
}

// isSameRound reports whether an arrival is further down the code than the last, and its thread has waited for nothing in between.
func (r *role) isSameRound(next record) bool {
	w, since := r.worker, r.arrival.time()
	if next.stackSlot() == r.arrival.stackSlot() || w.pipeline.block.time > since {
		return false
	}
	return w.after(since).first((*deed).passes) == nil && order(r.arrival.stack(), next.stack()) < 0
}

// track makes a barrier wait for all the small copies that a thread has started.
func (w *worker) track(m *mbarrier, call record) {
	s := w.signal
	if s == nil {
		s = new(signal)
	}
	s.next = new(signal)
	w.signal = s.next
	m.expect(s, call)
}

func (m *mbarrier) expect(s *signal, call record) {
	s.call, s.barrier, s.phase = call, m, m.phase
	m.awaited = append(m.awaited, s)
	m.signals++
}

// releaseTo adds an arrival to what the phase will release.
func (c *Checker) releaseTo(m *mbarrier, t *thread, u *event.BarrierUse) {
	var h head
	switch {
	case !u.Relaxed:
		h = c.head(t, u.Seq)
	case t.sync != nil:
		h = t.sync.fenced[0]
	}
	if h.clock != m.lastBrought && h.clock != m.released {
		m.brought, m.lastBrought = c.join(h.clock, m.brought), h.clock
	}
	h.clock = clock{}
	m.arrivals = c.with(m.arrivals, t, h)
	c.crowds.beSelective()
}

func (c *Checker) completePhase(m *mbarrier, now event.Seq) {
	m.arrivals = c.raise(m.arrivals, observedKey(m.address), now)
	m.released = c.join(m.arrivals, m.brought)
	m.taker, m.taken = clock{}, m.released
	for _, s := range m.counted {
		s.ended = now
	}
	m.phase, m.arrived, m.counted = m.phase+1, 0, m.counted[:0]
}

func (c *Checker) test(u *event.BarrierUse, t *thread, r *role) {
	m, w := r.barrier, r.worker
	if !u.Passed {
		w.note(&u.At, deed{kind: missing, barrier: m, phase: m.phase})
		return
	}
	c.acquireFrom(m, t, u.Relaxed)

	// A look that a wait then repeats is no mistake. The same wait again, or one after other business, may well be.
	phase := m.phase - 1
	again := phase == r.passed && (phase < 0 || r.movedOn || r.waitedMet != t.block.time || at(r.wait) == lineOf(u.Stack))
	w.note(&u.At, deed{kind: passing, barrier: m, phase: phase, stale: again})
	r.lapped = r.lapped || phase-r.passed > 2
	r.wait, r.passed, r.waitedMet, r.movedOn = r.last, phase, t.block.time, false
	m.passed = phase
	if age := (m.phase - u.N) % core.BarrierPhases; u.Action == core.TestPhase && age != 1 && m.phase > 1 {
		c.staleToken(u, t, r)
	}
}

func (c *Checker) acquireFrom(m *mbarrier, t *thread, relaxed bool) {
	switch {
	case m.released.isEmpty():
	case relaxed:
		found := t.syncing().earlier[0].at(m.address)
		*found = c.join(m.released, *found)
	default:
		if t.clock != m.taker && t.clock != m.taken {
			m.taker, m.taken = t.clock, c.join(m.released, t.clock)
		}
		t.clock = m.taken
		t.block.stir()
	}
}

// knowsPhase reports whether t is ordered after a wait for the phase that a signal has counted in.
func (c *Checker) knowsPhase(t *thread, s *signal) bool {
	if t.clock == s.knownTo && !t.clock.isEmpty() {
		return true
	}
	key := observedKey(s.barrier.address)
	if c.has(t.clock, key, s.ended) {
		s.knownTo = t.clock
		return true
	}
	return c.threadReaches(t, s.ended, thorough, key) == yes
}
