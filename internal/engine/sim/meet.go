package sim

import (
	"math/bits"
	"reflect"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/coroutine"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/garbage"
	"github.com/simt/simt/internal/engine/lockstep"
	"github.com/simt/simt/internal/engine/memory"
	"github.com/simt/simt/internal/op"
)

// Arriving at a meeting commutes with all that other threads do, so it takes no step of its own.

// arrive announces that t has come to a meeting. It has yet to halt.
func (t *thread) arrive(id op.ID) {
	t.Awaited = id
	t.world.seq++
	if t.world.greeters != nil {
		t.greet()
	}
}

func (t *thread) greet() {
	w := t.world
	w.at = event.At{Seq: w.seq, Step: w.point.Step, Thread: &t.Thread, Stack: t.Stack}
	for _, l := range w.greeters {
		l.Arrive(&w.at)
	}
}

// wait returns the swap that ends when t, which has halted, has been released and picked.
func (t *thread) wait() coroutine.Swap {
	t.prepaid, t.spin.trust = !t.warp.lockstep, trustedLoads
	return t.yield()
}

// A barrier is the threads that wait at a block's or a grid's barrier.
type barrier struct {
	waiting []*event.Thread
	stack   *event.Stack // the first one's
	mixed   bool         // they have several stacks
	phase   uint64
}

func (b *barrier) add(t *thread) {
	if len(b.waiting) == 0 {
		b.stack, b.mixed = t.Stack, false
	} else if t.Stack != b.stack {
		b.mixed = true
	}
	b.waiting = append(b.waiting, &t.Thread)
}

// open announces the meeting, and returns its threads. They are valid until one of them runs.
func (b *barrier) open(w *world, l *launch, in *event.Block) []*event.Thread {
	threads := b.waiting
	w.announce(event.Meeting{Op: threads[0].Awaited, Task: &l.Task, Block: in, Threads: threads, Uniform: !b.mixed})
	b.waiting = b.waiting[:0]
	b.phase++
	return threads
}

func (w *world) announce(m event.Meeting) {
	w.meeting = m
	w.stamp(&w.meeting.At, nil)
	for _, l := range w.listeners {
		l.Meet(&w.meeting)
	}
}

// Barrier implements [core.Exec].
func (t *thread) Barrier(_ *core.Thread, id op.ID, p bool) (count, threads int) {
	t.enter(t.world.unwinder.Capture(event.Here(), &t.core))
	if id.Info().Meets != op.WholeBlock {
		panic(op.Unhandled(id))
	}
	b := t.block
	b.votes += int(core.Truth(p))
	t.joinBarrier(id)()
	t.resume()
	return b.count, b.voters // no later barrier can open before t has arrived at it
}

// Arrive implements [core.Exec].
func (t *thread) Arrive(*core.Thread) coroutine.Swap {
	frame := event.Here()
	w, b := t.world, t.block
	stack := w.unwinder.Capture(frame, &t.core)
	t.Stack = stack
	// All but the first and the last to come have nothing to do but to stand in line.
	if n := len(b.waiting); n > 0 && n+1 < b.live && n < cap(b.waiting) && stack == b.stack && w.direct && !t.stopped && !b.seen.Lacks(&t.memory) {
		b.waiting = b.waiting[:n+1]
		b.waiting[n], t.Awaited = &t.Thread, op.SyncThreads
		if w.seq++; w.greeters != nil {
			t.greet()
		}
		if next := t.coast(atBarrier); next != nil {
			return t.worker.handOver(next)
		}
		t.halt(atBarrier)
		return t.wait()
	}
	t.enter(stack)
	return t.joinBarrier(op.SyncThreads)
}

func (t *thread) joinBarrier(id op.ID) coroutine.Swap {
	b := t.block
	b.seen.Bring(&t.memory)
	b.add(t)
	if t.world.observer != nil {
		t.meetAt(barrierObject, b.name, b.phase)
	}
	if t.arrive(id); len(b.waiting) < b.live {
		if next := t.coast(atBarrier); next != nil {
			return t.worker.handOver(next)
		}
	}
	t.halt(atBarrier)
	b.resolveBarrier()
	return t.wait()
}

func (b *block) resolveBarrier() {
	if len(b.waiting) >= b.live {
		b.passBarrier()
	}
}

func (b *block) passBarrier() {
	if b.live == 0 {
		return
	}
	w := b.launch.world
	threads := threadsOf(b.open(w, b.launch, &b.Block))
	for _, t := range threads {
		w.memory.LeaveBarrier(&t.memory, &b.seen, w.seq)
	}
	for _, p := range b.warps {
		p.awake = p.live
	}
	b.launch.releaseAll(threads)
	b.count, b.voters, b.votes, b.seen = b.votes, b.live, 0, memory.Meeting{}
	for _, p := range b.warps {
		p.align(p.live)
	}
}

// SyncGrid implements [core.Exec].
func (t *thread) SyncGrid(*core.Thread) {
	t.enter(t.world.unwinder.Capture(event.Here(), &t.core))
	l := t.block.launch
	l.add(t)
	if t.world.observer != nil {
		t.meetAt(gridObject, uint64(l.ID), l.phase)
	}
	t.arrive(op.SyncGrid)
	t.halt(atGrid)
	l.resolveGrid()
	t.wait()()
	t.resume()
}

// resolveGrid counts on a cooperative launch being wholly resident.
func (l *launch) resolveGrid() {
	if len(l.waiting) >= l.liveThreads {
		l.passBarrier()
	}
}

func (l *launch) passBarrier() {
	if l.liveThreads == 0 {
		return
	}
	threads := l.open(l.world, l, nil)
	horizon := memory.NewHorizon(l.world.seq)
	for _, party := range threads {
		t := threadOf(party)
		t.memory.Reach(horizon)
		t.release()
	}
}

// Warp implements [core.Exec].
func (t *thread) Warp(*core.Thread) {
	t.enter(t.world.unwinder.Capture(event.Here(), &t.core))
	w, p, c := t.world, t.warp, &t.core.Call
	gathers := false
	if c.Op.Info().Class == op.LaneQuery {
		c.Mask = t.activeMask()
		gathers = c.Mask == 0
	}
	if w.observer != nil {
		w.touchObject(choice.Signal, t.laneObject())
	}
	t.arrive(c.Op)
	if gathers {
		p.gathering |= t.bit
	} else if p.calling |= t.bit; c.Mask&p.live&^p.calling != 0 {
		if next := t.coast(atWarpCall); next != nil {
			t.worker.handOver(next)()
			t.resume()
			return
		}
	}
	if t.halt(atWarpCall); !gathers {
		p.resolve(c)
	}
	t.wait()()
	t.resume()
}

// activeMask returns the lanes that run ActiveMask with t, or 0 if t must wait to see which do.
// Lanes that have just started or met are together. Later, only real hardware is sure to reconverge.
func (t *thread) activeMask() uint32 {
	w, p := t.world, t.warp
	if p.lockstep {
		t.step()
		if p.lockstep {
			return p.group
		}
	}
	t.touchWarp(choice.Write)
	if !t.prepaid && !w.memory.Hardware && p.live != t.bit && w.decide(choice.Diverge, 2) == 1 {
		return t.bit
	}
	return 0
}

// gather completes ActiveMask for the earliest lanes at it, once no other lane is on its way.
func (p *warp) gather() {
	if p.gathering != 0 && p.awake == 0 {
		p.complete(p.earliestGathering())
	}
}

func (p *warp) earliestGathering() (lanes uint32) {
	var earliest *lockstep.Position
	for rest := p.gathering; rest != 0; {
		stack, same := p.lanes[bits.TrailingZeros32(rest)].Stack, uint32(0)
		for lane := range core.Lanes(rest) {
			same |= core.Truth(p.lanes[lane].Stack == stack) << lane
		}
		if same == p.gathering {
			return same
		}
		at := new(lockstep.Position)
		if at.Advance(p.world.paths.Of(stack)); earliest == nil || lockstep.Compare(at, earliest) < 0 {
			earliest, lanes = at, same
		}
		rest &^= same
	}
	return lanes
}

// resolve completes a call if all the live lanes of its mask have made it.
func (p *warp) resolve(c *core.WarpCall) {
	lanes := c.Mask & p.live
	if lanes&^p.calling != 0 {
		return
	}
	for lane := range core.Lanes(lanes) {
		if !c.Meets(&p.lanes[lane].core.Call) {
			return
		}
	}
	p.complete(lanes)
}

// resolveAll completes the calls that waited only for a lane that has returned.
func (p *warp) resolveAll() {
	for lane := range core.Lanes(p.calling) {
		if p.calling>>lane&1 != 0 {
			p.resolve(&p.lanes[lane].core.Call)
		}
	}
}

func (p *warp) complete(lanes uint32) {
	w, first := p.world, p.lanes[bits.TrailingZeros32(lanes)]
	id, parties, uniform := first.core.Call.Op, w.lanes[:0], true
	orders := id.Info().Effect.Has(op.Orders)
	var seen memory.Meeting
	for lane := range core.Lanes(lanes) {
		t := p.lanes[lane]
		w.calls[lane], parties, uniform = &t.core.Call, append(parties, &t.Thread), uniform && t.Stack == first.Stack
		if orders {
			seen.Bring(&t.memory)
		}
	}
	core.ResolveWarp(&w.calls, lanes)
	if w.observer != nil {
		p.awaitLanes(lanes, lanes|first.core.Call.Mask)
	}
	for lane := range core.Lanes(lanes) {
		t := p.lanes[lane]
		switch c := &t.core.Call; {
		case orders:
			w.memory.LeaveWarpSync(&t.memory, &seen, w.seq)
		case !c.Absent:
		case w.absentLane != nil:
			w.absentLane(c.Out)
		default:
			garbage.Fill(c.Out, reflect.TypeFor[uint32](), w.seed, t.laneObject())
		}
		t.meetings++
	}
	p.awake |= lanes
	first.block.launch.releaseAll(threadsOf(parties))
	p.calling, p.gathering = p.calling&^lanes, p.gathering&^lanes
	p.align(lanes)
	w.announce(event.Meeting{
		Op: id, Task: first.Block.Task, Block: first.Block, Threads: parties, Lanes: lanes, Live: p.live, Uniform: uniform,
	})
}
