package sim

import (
	"context"
	"runtime"
	"slices"

	"go.uber.org/atomic"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/memory"
)

// A host is what only a host thread has. It is a goroutine of the user's kind, so
// control reaches it through a channel. It is a block by itself, on the host's side.
type host struct {
	wake        chan struct{}
	memory      memory.Block
	streams     map[*device]*stream // for Device.Launch
	interrupted atomic.Bool         // its context has ended
	failure     *core.Finding       // a hang that its call must return
	advice      *core.Advice        // set during a wait that the program has not asked for by name
	awaited     *task               // while it is blocked for one
	querying    bool                // its last query said no

	gone    chan struct{} // closed when its goroutine ends
	joiners []*thread
	panic   any
}

var errOverlap = core.Errorf(core.BadArgument,
	"two calls overlap on a simulated device, which would make its run depend on timing: start host threads with Device.Go, and make no host calls in kernels")

// newAgent returns a thread that belongs to no block.
func (w *world) newAgent() *thread {
	t := &thread{world: w, Thread: event.Thread{Slot: next(&w.serials.threadSlot), ID: w.serials.thread}}
	w.serials.thread++
	t.actor.thread, t.actor.Slot = t, next(&w.serials.actor)
	t.spin.reset(w.point.Step)
	return t
}

func (w *world) newHost() *thread {
	t := w.newAgent()
	t.Rank = next(&w.serials.host)
	t.host = &host{wake: make(chan struct{}, 1), memory: memory.NewBlock(t.ID, 1, memory.HostSide, false, nil), streams: map[*device]*stream{}}
	t.memory.Start(&t.host.memory, 0, memory.NewHorizon(w.seq))
	t.actor.reset(choice.ID{Role: choice.Host, Task: t.Rank})
	w.hosts = append(w.hosts, t)
	w.add(&t.actor)
	return t
}

// call begins a call of the host, and returns its thread. Unless it fails, leave must end it.
//
//go:noinline
func (w *world) call() (*thread, error) {
	switch {
	case w.isLost():
		return nil, w.errLost()
	case !w.acquire():
		return nil, errOverlap
	}
	h := w.host
	if h.stopped {
		h.leave()
		runtime.Goexit()
	}
	h.Stack = w.unwinder.Capture(event.Here(), &h.core)
	h.lookAtLocals()
	return h, nil
}

// mustCall is call for those that have no error result. It returns nil if the world is lost.
func (w *world) mustCall() *thread {
	h, err := w.call()
	if err != nil && !w.isLost() {
		panic(w.public(err))
	}
	return h
}

func (t *thread) leave() {
	w := t.world
	if !w.isLost() {
		w.reap()
		w.watchIdle()
		w.busy.Store(false)
	}
}

// pause lets others run until it is the host thread's turn, or done is closed.
func (t *thread) pause(done <-chan struct{}) {
	w := t.world
	if next := w.pick(); next != t {
		w.handOver(next)
		if !t.receive(done) {
			return
		}
	}
	w.host = t
	if t.stopped {
		runtime.Goexit()
	}
}

// handOver gives control from a host thread to another thread.
func (w *world) handOver(next *thread) {
	w.reap()
	if next.host != nil {
		next.host.wake <- struct{}{}
	} else {
		go w.drive(next)
	}
}

// blockUntil blocks a host thread until it is unblocked, or done is closed.
func (t *thread) blockUntil(done <-chan struct{}) {
	t.state = onHost
	t.world.remove(&t.actor)
	t.pause(done)
}

func (t *thread) unblock() {
	if t.state == onHost {
		t.state = running
		t.world.add(&t.actor)
	}
}

// takeFailure returns the hang that was found while the host thread waited or polled.
func (t *thread) takeFailure() *core.Finding {
	f := t.host.failure
	t.host.failure = nil
	return f
}

// waitFor is outlast, and then orders the task before what the host thread does next.
func (t *thread) waitFor(ctx context.Context, awaited *task) *core.Finding {
	f := t.outlast(ctx, awaited)
	if f == nil {
		t.follow(awaited)
	}
	return f
}

// outlast returns nil once a task has ended, and otherwise why it waits no longer.
func (t *thread) outlast(ctx context.Context, awaited *task) *core.Finding {
	w := t.world
	for awaited.ended == 0 {
		if err := ctx.Err(); err != nil {
			return new(core.Interrupted(err))
		}
		awaited.hosts = append(awaited.hosts, t)
		t.host.awaited = awaited
		t.blockUntil(ctx.Done())
		if w.isLost() {
			f := w.errLost()
			if f.Cause = ctx.Err(); awaited.Launch != nil {
				f.Kernel = awaited.Launch.Name()
			}
			return &f
		}
		t.host.awaited = nil
	}
	if w.observer != nil {
		w.await(awaited.outcome())
	}
	return nil
}

// query is a host call that reports whether a task, if there is one, has ended.
// A thread that keeps asking dozes until some task ends.
func (d *device) query(which func() *task) bool {
	w := d.world
	h := w.mustCall()
	if h == nil {
		return true
	}
	defer h.leave()
	if t := which(); h.spin.rereads >= h.spin.limit && t != nil && t.ended == 0 && !w.favours(&h.actor) {
		w.sleep(&h.actor)
	}
	if h.step(); w.isLost() {
		return true
	}
	t := which()
	if d.fault != nil && (t == nil || t.ended != 0) {
		d.glossed = true
	}
	if t == nil {
		return true
	}
	if w.observer != nil {
		for _, object := range t.outcome() {
			w.touchObject(choice.Read, object)
		}
	}
	if t.ended == 0 {
		h.host.querying = true
		h.spin.rereads += pollWeight
		return false
	}
	h.host.querying, h.spin.rereads, h.spin.limit = false, 0, firstLimit
	h.follow(t)
	return true
}

// Go implements [core.Engine]. A panic in f reappears in wait.
func (d *device) Go(f func()) (wait func()) {
	w := d.world
	h := w.mustCall()
	if h == nil {
		return func() {}
	}
	defer h.leave()
	child := w.newHost()
	child.host.gone = make(chan struct{})
	w.touch(choice.Signal, forkObject, uint64(child.Rank), 0)
	tell(w, h, event.Listener.Fork, &child.Thread)
	w.live()
	go child.runHost(f)
	return child.join
}

func (t *thread) runHost(f func()) {
	w := t.world
	defer close(t.host.gone)
	if !t.receive(nil) || t.stopped {
		return
	}
	defer func() {
		t.host.panic = recover()
		t.endHost()
	}()
	w.host = t
	w.touch(choice.Await, forkObject, uint64(t.Rank), 0)
	t.leave()
	f()
}

func (t *thread) endHost() {
	w := t.world
	for !w.isLost() && !t.stopped && !w.acquire() {
		runtime.Gosched() // a goroutine that is no host thread has slipped a call in
	}
	if w.isLost() || t.stopped {
		return
	}
	t.retireHost()
	w.touch(choice.Signal, hostObject, uint64(t.Rank), 0)
	w.handOver(w.pick())
}

func (t *thread) retireHost() {
	w := t.world
	t.state = returned
	w.drop(&t.actor)
	w.hosts = slices.DeleteFunc(w.hosts, func(h *thread) bool { return h == t })
	w.live()
	for _, h := range t.host.joiners {
		h.unblock()
	}
}

func (t *thread) join() {
	w := t.world
	h := w.mustCall()
	if h == nil {
		return
	}
	defer h.leave()
	for t.state != returned {
		t.host.joiners = append(t.host.joiners, h)
		if h.blockUntil(nil); w.isLost() {
			return
		}
		if f := h.takeFailure(); f != nil {
			panic(w.public(*f))
		}
	}
	w.touch(choice.Await, hostObject, uint64(t.Rank), 0)
	h.memory.Reach(memory.NewHorizon(w.seq))
	tell(w, h, event.Listener.Join, &t.Thread)
	if p := t.host.panic; p != nil {
		panic(p)
	}
}

// stopHosts ends the host threads that the first one, which is the caller, has not waited for.
func (w *world) stopHosts() {
	for len(w.hosts) > 1 {
		t := w.hosts[1]
		t.stopped = true
		t.retireHost()
		t.host.wake <- struct{}{}
		<-t.host.gone
		w.busy.Store(true)
	}
	w.host = w.hosts[0]
}
