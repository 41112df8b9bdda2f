package sim

import (
	"runtime"

	"github.com/simt/simt/internal/event"
)

// A worker is a coroutine that runs kernel threads. It runs one after another as
// plain calls, and stays with a thread only while that one is suspended.
type worker struct {
	coro
	thread *thread // nil while it is idle
}

// maxIdleWorkers is how many are kept from launch to launch.
const maxIdleWorkers = 2048

// work is the body of a worker.
func (w *world) work(k *worker) {
	defer func() {
		p := recover()
		if t := k.thread; t != nil && !t.stopped {
			t.Fault(nil, t.core.Panicked(p))
		}
	}()
	for k.thread != nil {
		t := k.thread
		t.begin()
		event.Root(t.core.Launch, &t.core)
		t.end()
		k.thread, t.worker = nil, nil
		w.idle = append(w.idle, k)
		if to := w.successor(); to != &k.coro {
			k.switchTo(to)
		}
	}
}

// workerOf returns the worker of a kernel thread, and finds it one if it has not begun.
func (w *world) workerOf(t *thread) *worker {
	if t.worker == nil {
		w.employ(t)
	}
	return t.worker
}

func (w *world) employ(t *thread) {
	if n := len(w.idle); n > 0 {
		t.worker, w.idle = w.idle[n-1], w.idle[:n-1]
	} else {
		k := new(worker)
		k.spawn(func() { w.work(k) })
		t.worker = k
	}
	t.worker.thread = t
}

// successor ends a worker's step, and returns the coro that is to run next.
func (w *world) successor() *coro {
	next := w.pick()
	if next.block != nil && len(w.doomed) == 0 {
		return &w.workerOf(next).coro
	}
	w.next = next
	return &w.driver
}

// drive is the goroutine that lends itself to the workers, until a host thread is next.
func (w *world) drive(next *thread) {
	for next.host == nil {
		w.driver.switchTo(&w.workerOf(next).coro)
		next = w.next
		w.reap()
	}
	if w.tasks == 0 {
		w.dismiss(maxIdleWorkers)
	}
	next.host.wake <- struct{}{}
}

// suspend lets others run until it is the kernel thread's turn.
func (t *thread) suspend() {
	if b := t.yield(); b != nil {
		b.swap()
	}
	t.resume()
}

// yield is the first half of suspend. It returns the berth to swap with, or nil if t goes on.
func (t *thread) yield() *berth {
	from := &t.worker.coro
	if to := t.world.successor(); to != from {
		return from.displace(to)
	}
	return nil
}

// resume is the second half.
func (t *thread) resume() {
	if t.worker.relay != nil || t.stopped {
		t.resumeSlowly()
	}
}

func (t *thread) resumeSlowly() {
	c := &t.worker.coro
	to := c.relay
	c.relay = nil
	if c.switchTo(to); t.stopped {
		runtime.Goexit() // a kernel could recover from a panic
	}
}

// reap ends the workers of stopped threads. The caller is no worker.
func (w *world) reap() {
	finish(w.doomed)
	w.doomed = nil
}

// dismiss ends the idle workers, but for some.
func (w *world) dismiss(keep int) {
	for len(w.idle) > keep {
		last := len(w.idle) - 1
		w.doomed = append(w.doomed, &w.idle[last].coro)
		w.idle[last], w.idle = nil, w.idle[:last]
	}
	w.reap()
}
