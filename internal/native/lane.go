package native

import (
	"fmt"
	"iter"
	"runtime"

	"github.com/simt/simt/internal/core"
)

// A lane is a coroutine that runs threads one after another, and stays with any that must wait.
type lane struct {
	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	block  *block
	rank   int

	inWarp  bool           // it last waited in a warp call, and not
	barrier core.BarrierOp // at this barrier
	asked   bool           // it was resumed only to say where it waits
	ending  bool           // the engine, and not the kernel, has called Goexit

	spin spinDetector
	t    core.Thread

	stop   func()
	stack  []uintptr // of its ActiveMask call
	answer core.Site
}

func newLane() *lane {
	ln := new(lane)
	ln.t.Exec = ln
	ln.resume, ln.stop = iter.Pull(ln.main)
	return ln
}

func (ln *lane) main(yield func(struct{}) bool) {
	defer func() {
		if p := recover(); !ln.ending {
			b := ln.block
			b.worker.launch.fail(b.index, ln.t.Panicked(p))
		}
	}()
	ln.yield = yield
	for more := true; more; more = yield(struct{}{}) {
		ln.runBlocks()
		w := ln.block.worker
		w.idle = append(w.idle, ln)
	}
	ln.ending = true
}

// runBlocks starts threads for as long as no other lane is ready. Where no
// thread waits, it goes from block to block without a coroutine switch.
func (ln *lane) runBlocks() {
	b := ln.block
	w := b.worker
	l := w.launch
	for {
		ln.t.Bind(l.Launch, &b.Block)
		ln.runThreads(b, l)
		if b.live > 0 {
			return
		}
		if l.Cooperative {
			l.grid.leave()
		}
		if len(w.resident) > 1 {
			return
		}
		index, ok := w.take()
		if !ok {
			b.index = -1 // it has ended, whatever the limit becomes
			return
		}
		b.start(index)
	}
}

// runThreads is the hot loop of an uncompiled kernel. Its budget is 3 ns a thread.
func (ln *lane) runThreads(b *block, l *launch) {
	for {
		ln.rank, ln.t.ThreadIdx = b.next, b.nextIdx
		ln.spin.polls = 0
		b.next++
		if b.nextIdx.X++; b.nextIdx.X == l.Block.X {
			b.nextIdx = l.Block.At(b.next)
		}
		l.body(&ln.t)
		b.exit(ln.rank)
		b.worker.exits++
		if b.next == l.threads || len(b.ready)|b.gathering != 0 {
			return
		}
	}
}

// park suspends the thread until its block resumes it.
func (ln *lane) park() {
	if !ln.yield(struct{}{}) || ln.asked {
		ln.interrupted()
	}
}

func (ln *lane) interrupted() {
	if ln.asked {
		ln.asked, ln.answer = false, ln.t.Site(ln.waitsAt())
		ln.yield(struct{}{})
	}
	ln.quit()
}

// site asks a blocked thread where it waits. The thread can only be stopped afterwards.
func (ln *lane) site() core.Site {
	ln.asked = true
	ln.resume()
	return ln.answer
}

func (ln *lane) waitsAt() string {
	switch {
	case ln.inWarp:
		return fmt.Sprintf("%v(mask %#08x)", ln.t.Call.Op, ln.t.Call.Mask)
	case ln.barrier == gridOp:
		return "coop.SyncGrid"
	}
	return ln.barrier.String()
}

// quit ends a thread whose launch has been stopped.
func (ln *lane) quit() {
	if !ln.ending {
		ln.block.worker.launch.noteStop(&ln.t)
	}
	ln.ending = true
	runtime.Goexit()
}

func (ln *lane) Fault(_ *core.Thread, f core.Finding) {
	if f.Kind != core.Canceled {
		ln.block.worker.launch.fail(ln.block.index, f)
	}
	ln.quit()
}

// giveWay suspends the thread until its block's next round.
func (ln *lane) giveWay() {
	ln.block.spinning = append(ln.block.spinning, ln)
	ln.park()
}

func (ln *lane) Sleep(*core.Thread, int)          { ln.giveWay() }
func (ln *lane) Converge(*core.Thread)            {}
func (ln *lane) Declared(*core.Thread, *core.Mem) {}

func (ln *lane) Load(_ *core.Thread, a core.Access, dst []byte) {
	ln.polled(a, core.CopyVolatile(dst, a.Bytes()))
}

func (ln *lane) Store(_ *core.Thread, a core.Access, src []byte) { core.CopyVolatile(a.Bytes(), src) }

func (ln *lane) Atomic(t *core.Thread, a *core.Atomic) core.Bits {
	// Go's atomics order everything already. Its race detector must also see an
	// order pair up with a fence, when the flag between them is volatile.
	if core.RaceEnabled && a.Order.Releases() {
		ln.Fence(t, a.Scope, a.Order)
	}
	old := a.Perform()
	if core.RaceEnabled && a.Order.Acquires() {
		ln.Fence(t, a.Scope, a.Order)
	}
	if a.Op != core.OpStore {
		ln.polled(a.Access, old.Lo)
	}
	return old
}

func (ln *lane) Fence(_ *core.Thread, s core.Scope, _ core.Order) {
	if s != core.BlockScope {
		ln.block.worker.launch.engine.fence.Inc()
	}
}

func (ln *lane) polled(a core.Access, value uint64) {
	if ln.spin.spins(poll{a.Mem, a.Offset, value}) {
		ln.giveWay()
	}
}
