package native

import (
	"fmt"
	"runtime"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/coroutine"
	"github.com/simt/simt/internal/op"
)

// A lane is a coroutine that runs threads one after another, and stays with any that must wait.
// A lane that ends disturbs the seat of another, so a worker's lanes can only end all together.
type lane struct {
	coroutine.Coroutine
	block  *block
	worker *worker

	// batch is the rank from which the lane has run threads that its block does
	// not know of yet, or -1 once one of them has had to wait.
	batch int
	rank  int // of the thread, once it has waited

	inWarp  bool  // it last waited in a warp call, and not
	barrier op.ID // at this barrier
	ended   bool

	t     core.Thread
	spin  spinDetector
	stack []uintptr // of its ActiveMask call
}

func newLane(w *worker) *lane {
	ln := &lane{worker: w}
	ln.t.Exec = ln
	ln.Start(ln.main)
	return ln
}

func (ln *lane) main() {
	w := ln.worker
	defer func() {
		if p := recover(); !w.ending {
			w.launch.fail(ln.block.index, ln.t.Panicked(p))
		}
		w.ending, ln.ended = true, true
	}()
	for !w.ending {
		b := ln.block
		ln.runBlocks()
		w.idle = append(w.idle, ln)
		if !ln.successor(b)() {
			w.ending = true
		}
	}
}

// runBlocks starts threads for as long as no other lane is ready. Where no
// thread waits, it goes from block to block without a coroutine switch.
func (ln *lane) runBlocks() {
	b, w := ln.block, ln.worker
	l := w.launch
	for {
		ln.t.Bind(l.Launch, &b.Block)
		if !ln.runCompiled(b, l) {
			ln.runThreads(b, l)
		}
		if b.live > 0 {
			return
		}
		if l.Cooperative {
			l.grid.leave()
		}
		if len(w.resident) > 1 || b.cluster != nil { // whose run is in progress, and must see it end
			return
		}
		index, ok := w.take()
		if !ok {
			return
		}
		b.start(index)
	}
}

// runCompiled runs a new block in one call, unless there is no code for that or it declines.
func (ln *lane) runCompiled(b *block, l *launch) bool {
	if b.next > 0 {
		return false
	}
	if l.compiled != nil {
		// To the scheduler, such a block has one thread.
		b.threads, b.next, b.live = 1, 1, 1
		ln.batch, ln.rank = -1, 0
		if ln.runRow(b, l) {
			b.live = 0
			if b.cluster != nil {
				b.leaveCluster(0, 1)
			}
			return true
		}
		if b.Cluster == nil { // or else another block may hold some of its arrays
			b.Reset(b.Idx)
		}
	}
	b.populate(l.threads)
	return false
}

// runRow runs a compiled block, and then those that follow it. It reports false if the code declines, as it does for all
// of a launch's blocks or for none. This is the hot loop of a compiled kernel, whose block may take under 100 ns.
func (ln *lane) runRow(b *block, l *launch) bool {
	w, t := ln.worker, &ln.t
	for offered := b.following(); ; offered-- {
		b.Following, t.ThreadIdx = offered, core.Dim3{}
		if !l.compiled(t) {
			return false
		}
		w.exits++
		b.skip(offered - b.Following)
		// If the block waited, the worker may have started others.
		if offered = b.following(); offered == 0 || l.stopped(w.from) {
			return true
		}
		b.skip(1)
		b.Reset(b.Idx)
		t.BlockIdx.X = b.Idx.X
	}
}

// runThreads runs a batch of threads, which ends with the first that had to wait.
// This is the hot loop of an uncompiled kernel: its budget is one store and one load a thread.
func (ln *lane) runThreads(b *block, l *launch) {
	t, kernel, rank, end := &ln.t, l.Runner, b.next, b.threads
	if b.inWarp > 0 { // finish that warp first, so that its lanes can be used again
		end = min(end, core.RoundUp(rank+1, core.WarpSize))
	}
	ln.batch = rank
	for rank < end {
		t.ThreadIdx = l.Block.At(rank)
		row := min(end-rank, l.Block.X-t.ThreadIdx.X)
		for x, last := t.ThreadIdx.X, t.ThreadIdx.X+row; x < last; x++ {
			t.ThreadIdx.X = x
			if kernel != nil {
				kernel.Run(t)
			} else {
				l.Thread(t)
			}
			if ln.batch < 0 {
				b.exit(ln.rank, ln.rank+1)
				return
			}
		}
		rank += row
	}
	b.next = end
	b.exit(ln.batch, end)
}

// settle tells the block how far the batch has come, before its current thread waits.
func (ln *lane) settle() {
	if ln.batch >= 0 {
		ln.endBatch()
	}
}

func (ln *lane) endBatch() {
	b := ln.block
	ln.rank = min(max(ln.t.Rank(), ln.batch), b.threads-1) // a kernel may have written to ThreadIdx
	b.next = ln.rank + 1
	b.exit(ln.batch, ln.rank)
	ln.batch = -1
}

// successor returns the swap with the next lane of b to run, or else with the worker.
func (ln *lane) successor(b *block) coroutine.Swap {
	w := ln.worker
	if w.ending {
		return func() bool { return false }
	}
	switch w.current = b.pick(); w.current {
	case ln:
		return coroutine.Stay
	case nil:
		return ln.SwapWith(&w.Coroutine)
	}
	return ln.SwapWith(&w.current.Coroutine)
}

// site asks a blocked thread where it waits. The thread can only be stopped afterwards.
func (ln *lane) site() core.Site {
	w := ln.worker
	w.question = new(core.Site)
	ln.interrupt()
	return *w.question
}

// interrupt resumes a parked lane so that it answers the worker's question, or ends.
func (ln *lane) interrupt() {
	core.SetKey(&ln.t.Key, core.Stopped)
	ln.worker.SwapWith(&ln.Coroutine)()
}

func (ln *lane) waitsAt() string {
	if ln.inWarp {
		return fmt.Sprintf("%v(mask %#08x)", ln.t.Call.Op, ln.t.Call.Mask)
	}
	return ln.barrier.String()
}

// quit ends a thread whose launch has been stopped, and with it the worker.
func (ln *lane) quit() {
	ln.worker.launch.noteStop(&ln.t)
	ln.worker.ending = true
	runtime.Goexit()
}

// giveWay suspends the thread until its block's next round.
func (ln *lane) giveWay() {
	ln.settle()
	ln.block.spinning = append(ln.block.spinning, ln)
	ln.t.Woken(ln.successor(ln.block)())
}
