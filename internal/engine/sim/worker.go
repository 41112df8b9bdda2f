package sim

import (
	"runtime"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/coroutine"
	"github.com/simt/simt/internal/engine/event"
)

// A worker is a coroutine that runs kernel threads. It runs one after another as
// plain calls, and stays with a thread only while that one is suspended.
type worker struct {
	coroutine.Coroutine
	thread *thread        // nil while it is idle
	relay  *worker        // when woken, it only switches to this one
	home   coroutine.Seat // the one that it was born in
	doomed bool
	_      [48]byte // up to two lines of the CPU's cache, so that a switch needs only the first
}

// maxIdleWorkers is how many are kept from launch to launch.
const maxIdleWorkers = smallGrid

// growStack takes a goroutine's stack to the 4 KiB that any kernel needs, while there is little to move.
//
//go:noinline
func growStack(i uint8) byte {
	var frame [1280]byte
	return frame[i]
}

// Stacks begin at one place in a page, so those of a block would crowd into a fifth of the sets of the CPU's caches.
// Workers therefore begin at these depths in turn, unless there are so many that memory matters more.
var depths = [...]func(work func()){
	below[[0]byte], below[[320]byte], below[[640]byte], below[[960]byte], below[[1280]byte],
	below[[1600]byte], below[[1920]byte], below[[2240]byte], below[[2560]byte], below[[2880]byte],
}

const maxDeepWorkers = 1 << 11

func below[Padding any](work func()) {
	var padding Padding
	work()
	runtime.KeepAlive(&padding)
}

// work is the body of a worker. While it is idle it holds on to no world.
func (k *worker) work() {
	growStack(0)
	defer func() {
		p := recover()
		if t := k.thread; t != nil && !t.stopped {
			t.Fault(nil, t.core.Panicked(p))
		}
	}()
	for k.thread != nil {
		t := k.thread
		w, launch := t.world, t.block.Task.Launch
		var next *thread
		for {
			t.begin()
			event.Root(launch, &t.core)
			next = t.end()
			if t.worker = nil; next == nil || next.worker != nil {
				break
			}
			t, k.thread, next.worker = next, next, k
		}
		k.thread, w.idle = nil, append(w.idle, k)
		if next == nil {
			w.swapTo(k, w.pick())()
		} else {
			k.handOver(next)()
		}
		if k.relay != nil {
			k.passOn()
		}
	}
}

// passOn returns once the worker has been woken for its own sake.
func (k *worker) passOn() {
	for k.relay != nil {
		to := k.relay
		k.relay = nil
		k.SwapWith(&to.Coroutine)()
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
	w.borrowWorkers()
	if n := len(w.idle); n > 0 {
		if n > 2 { // the next thread to begin will want the next of these
			w.driver.Warm(coroutineOf(w.idle[n-2]), coroutineOf(w.idle[n-3]))
		}
		t.worker = w.idle[n-1]
		w.idle = w.idle[:n-1]
	} else {
		k, at := new(worker), depths[0]
		if n := len(w.workers); n < maxDeepWorkers {
			at = depths[n%len(depths)]
		}
		k.Start(func() { at(k.work) })
		k.home, t.worker, w.workers = k.Seat(), k, append(w.workers, k)
	}
	t.worker.thread = t
}

// swapTo returns the swap that lets a thread take the step that it has been picked for.
func (w *world) swapTo(from *worker, next *thread) coroutine.Swap {
	if next.block == nil || len(w.doomed) > 0 {
		w.next = next
		return from.SwapWith(&w.driver)
	}
	if to := w.workerOf(next); to != from {
		from.Warm(&to.Coroutine, nil) // or the misses would come one after another
		return from.SwapWith(&to.Coroutine)
	}
	return coroutine.Stay
}

// drive is the goroutine that lends itself to the workers, until a host thread is next.
func (w *world) drive(next *thread) {
	for next.host == nil {
		w.driver.SwapWith(&w.workerOf(next).Coroutine)()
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
	t.yield()()
	t.resume()
}

// yield returns the swap that ends when it is the kernel thread's turn again.
func (t *thread) yield() coroutine.Swap { return t.world.swapTo(t.worker, t.world.pick()) }

// resume follows each swap of a kernel thread.
func (t *thread) resume() {
	if t.core.Key == core.Stopped {
		t.worker.passOn()
		if t.stopped {
			runtime.Goexit() // a kernel could recover from a panic
		}
	}
}

// doom marks a worker that is idle, or whose thread is stopped, to be ended.
func (w *world) doom(k *worker) { k.doomed, w.doomed, w.coastEnd = true, append(w.doomed, k), 0 }

// dismiss ends the idle workers, but for some.
func (w *world) dismiss(keep int) {
	if len(w.idle) > keep {
		for _, k := range w.idle[keep:] {
			w.doom(k)
		}
		w.idle = slices.Delete(w.idle, keep, len(w.idle))
	}
	w.reap()
}

// reap ends the doomed workers. The caller is no worker.
func (w *world) reap() {
	if len(w.doomed) == 0 {
		return
	}
	sitters := make(map[coroutine.Seat]*worker, len(w.workers))
	for _, k := range w.workers {
		if sitters[k.Seat()] = k; k.thread != nil {
			k.thread.core.Key = core.Stopped // so that it looks up, even from SyncThreads
		}
	}
	for len(w.doomed) > 0 {
		done := make(chan struct{})
		go func() {
			defer close(done)
			w.undertake(sitters)
		}()
		<-done
	}
	w.doomed, w.workers = nil, slices.DeleteFunc(w.workers, func(k *worker) bool { return k.doomed })
	for _, k := range w.workers {
		if t := k.thread; t != nil {
			t.core.Key = t.core.Launch.Device.Key
		}
	}
}

// undertake wakes doomed workers, which then return or call runtime.Goexit. One that
// ends wakes the sitter in its home, and may pass its Goexit on. So the caller, a goroutine
// of no value, moves in first, and the sitter moves to the seat of the one that ends.
func (w *world) undertake(sitters map[coroutine.Seat]*worker) {
	var self coroutine.Coroutine
	for len(w.doomed) > 0 {
		k := w.doomed[0]
		w.doomed = w.doomed[1:]
		sitter := sitters[k.home]
		if sitter != k {
			sitter.relay, sitters[k.Seat()] = k, sitter
		}
		self.SwapWith(&sitter.Coroutine)()
	}
}
