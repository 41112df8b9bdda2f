package native

import (
	"time"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// This file has the operations of core.Exec that wait for no other thread.

func (ln *lane) Fault(_ *core.Thread, f core.Finding) {
	if f.Kind != core.Canceled && !ln.worker.ending {
		ln.worker.launch.fail(ln.block.index, f)
	}
	ln.quit()
}

func (ln *lane) Sleep(*core.Thread, int) {
	ln.worker.launch.engine.pulse.polled()
	ln.giveWay()
}

func (ln *lane) Clock(*core.Thread) int64 {
	// The threads of a timed spin must wait together, and not one after another. A thread that takes a few times need not.
	ln.polled(core.Access{}, 0)
	return int64(time.Since(epoch))
}

func (ln *lane) Declared(*core.Thread, *core.Mem) {}

func (ln *lane) Round(*core.Thread) {}

func (ln *lane) Load(_ *core.Thread, a core.Access, dst []byte) {
	ln.polled(a, core.CopyVolatile(dst, a.Bytes()))
}

func (ln *lane) Store(_ *core.Thread, a core.Access, src []byte) { core.CopyVolatile(a.Bytes(), src) }

// Plain accesses bypass this engine, so these two are seldom called.

func (ln *lane) LoadWord(m *core.Mem, offset, size int) uint64 {
	return core.CopyVolatile(ln.t.Scratch(size), m.Data[offset:offset+size])
}

func (ln *lane) StoreWord(m *core.Mem, offset, size int, word uint64) {
	core.CopyVolatile(m.Data[offset:offset+size], core.BytesOf([]uint64{word})[:size])
}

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
	if a.Op != op.Store {
		ln.polled(a.Access, old.Lo)
	}
	return old
}

func (ln *lane) Fence(t *core.Thread, s op.Scope, _ core.Order) {
	if s > op.BlockScope {
		ln.worker.launch.engine.fence.Inc()
	}
	ln.Converge(t)
}

func (ln *lane) polled(a core.Access, value uint64) {
	if who := [2]int{ln.block.index, ln.t.Rank()}; who != ln.spin.thread {
		ln.spin.thread, ln.spin.polls = who, 0
	}
	if ln.spin.spins(poll{a.Mem, a.Offset, value}) {
		ln.Sleep(&ln.t, 0)
	}
}

// Converge does nothing here but end a thread that has been stopped, which first answers its worker's question.
func (ln *lane) Converge(t *core.Thread) {
	w := ln.worker
	if t.Key != core.Stopped && !w.ending {
		return
	}
	if w.question != nil && !w.ending {
		*w.question = t.Site(ln.waitsAt())
		ln.SwapWith(&w.Coroutine)()
	}
	ln.quit()
}
