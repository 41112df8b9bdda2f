package native

import (
	"github.com/simt/simt/internal/core"
)

// A block schedules the threads of one resident block. Only its worker touches it.
type block struct {
	core.Block
	worker *worker
	index  int

	next    int       // the rank of the first thread not yet started
	nextIdx core.Dim3 // and its index
	live    int       // threads that have not returned

	ready    []*lane // ready[head:] can go on, in this order
	head     int
	spinning []*lane // threads that gave way, until the next round

	barrier
	warps     []warp
	inWarp    int // lanes that wait in a warp call
	gathering int // those of them that wait in ActiveMask
}

func (b *block) start(index int) {
	l := b.worker.launch
	b.Reset(l.Grid.At(index))
	b.index, b.next, b.nextIdx, b.live = index, 0, core.Dim3{}, l.threads
	if n := (l.threads + core.WarpSize - 1) / core.WarpSize; len(b.warps) != n {
		b.warps = append(b.warps[:0], make([]warp, n)...)
	}
	for i := range b.warps {
		b.warps[i].live = ^uint32(0) >> max(0, (i+1)*core.WarpSize-l.threads)
	}
}

// run resumes threads until all have returned or spin. It reports false if the block was stopped.
func (b *block) run() bool {
	w := b.worker
	l := w.launch
	b.ready, b.spinning, b.head = b.spinning, b.ready[:0], 0
	for !l.stopped(b.index) {
		var ln *lane
		switch {
		case b.head < len(b.ready):
			ln = b.ready[b.head]
			if b.head++; b.head == len(b.ready) {
				b.ready, b.head = b.ready[:0], 0
			}
		case b.gathering > 0 && (b.next == l.threads || b.next%core.WarpSize == 0):
			b.releaseGathered()
			continue
		case b.next < l.threads:
			ln = w.idleLane()
			ln.block = b
		case b.live == 0 || len(b.spinning) > 0:
			return true
		default:
			l.fail(b.index, b.deadlock())
			return false
		}
		w.current = ln
		if _, alive := ln.resume(); !alive {
			return false
		}
	}
	return false
}

// wake queues threads that can go on.
func (b *block) wake(lanes ...*lane) {
	if b.head >= core.MaxBlockThreads { // two warps that take turns never let the queue drain
		b.ready, b.head = b.ready[:copy(b.ready, b.ready[b.head:])], 0
	}
	b.ready = append(b.ready, lanes...)
}

// exit takes a thread that has returned out of its warp and its barrier.
func (b *block) exit(rank int) {
	b.live--
	w := &b.warps[uint(rank)/core.WarpSize]
	w.live &^= 1 << (uint(rank) % core.WarpSize)
	if b.inWarp|b.arrived != 0 {
		b.releaseWaiters(w)
	}
}

func (b *block) releaseWaiters(w *warp) {
	for lane := range core.Lanes(w.waiting) {
		if w.waiting>>lane&1 != 0 {
			b.tryWarp(w, w.calls[lane])
		}
	}
	b.tryBarrier()
}

// deadlock describes a block in which every live thread is blocked.
func (b *block) deadlock() core.Finding {
	f := core.Errorf(core.NoProgress, "the threads of a block wait at calls that can never meet")
	f.Kernel = b.worker.launch.Name()
	f.Fix = "every lane that a mask names must make the same warp call with that mask, and every thread the same barrier, unless it has returned."
	add := func(ln *lane) {
		const most = 8
		s := ln.site()
		for _, o := range f.Sites {
			if o.Op == s.Op && o.File == s.File && o.Line == s.Line {
				return
			}
		}
		if len(f.Sites) < most {
			f.Sites = append(f.Sites, s)
		}
	}
	for i := range b.warps {
		for lane := range core.Lanes(b.warps[i].waiting) {
			add(b.warps[i].lanes[lane])
		}
	}
	for _, ln := range b.waiters {
		if ln != nil {
			add(ln)
		}
	}
	return f
}
