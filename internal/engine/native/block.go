package native

import (
	"github.com/simt/simt/internal/core"
)

// A block schedules the threads of one resident block. Only its worker touches it.
type block struct {
	core.Block
	worker *worker
	index  int // in a launch of clusters, its cluster's

	threads int // 1 for a compiled block
	next    int // the rank of the first thread not yet started
	live    int // threads that have not returned

	ready    []*lane // ready[head:] can go on, in this order
	head     int
	spinning []*lane // threads that gave way, until the next round

	barrier
	member
	warps     []warp
	inWarp    int // lanes that wait in a warp call
	gathering int // those of them that wait in ActiveMask
}

// start makes b a new block. Its first lane decides how it runs.
func (b *block) start(index int) {
	l := b.worker.launch
	if len(b.waiters) < l.threads {
		b.waiters = make([]*lane, l.threads)
	}
	b.Reset(l.Grid.At(index))
	b.cluster, b.Cluster = nil, nil
	b.index, b.threads, b.next, b.live = index, 1, 0, 1
}

// following returns how many blocks along x after b its worker has taken, and can run in b's place with no more ado.
func (b *block) following() int {
	w, l := b.worker, b.worker.launch
	if w.from != b.index+1 || len(w.resident) > 1 || b.cluster != nil || l.Cooperative {
		return 0
	}
	return max(0, min(w.to-w.from, l.Grid.X-1-b.Idx.X))
}

// skip makes b the nth of those.
func (b *block) skip(n int) {
	b.worker.from += n
	b.index += n
	b.Idx.X += n
}

// populate gives the block n threads, none of them started.
func (b *block) populate(n int) {
	b.threads, b.next, b.live = n, 0, n
	if warps := (n + core.WarpSize - 1) / core.WarpSize; len(b.warps) != warps {
		b.warps = append(b.warps[:0], make([]warp, warps)...)
	}
	for i := range b.warps {
		b.warps[i].live = ^uint32(0) >> max(0, (i+1)*core.WarpSize-n)
	}
}

// run resumes threads until all have returned or spin. It reports false if the block was stopped.
func (b *block) run() bool {
	w := b.worker
	b.ready, b.spinning, b.head = b.spinning, b.ready[:0], 0
	if w.current = b.pick(); w.current != nil && !w.SwapWith(&w.current.Coroutine)() {
		return false
	}
	switch {
	case b.live == 0:
		return true
	case w.launch.stopped(b.index):
		return false
	case len(b.spinning) == 0 && len(b.atCluster) == 0:
		w.launch.fail(b.index, core.Deadlock(w.launch.Name(), b.waits()))
		return false
	}
	return true
}

// pick returns the lane to run next, or nil at the end of the block's round.
func (b *block) pick() *lane {
	if b.head+1 < len(b.ready) && b.head < core.MaxBlockThreads {
		b.head++
		return b.ready[b.head-1]
	}
	if b.head > 0 { // warps that take turns would never let the queue drain
		b.ready, b.head = b.ready[:copy(b.ready, b.ready[b.head:])], 0
	}
	if b.live == 0 || b.worker.launch.stopped(b.index) {
		return nil
	}
	if len(b.ready) == 0 && b.gathering > 0 && (b.next == b.threads || b.next%core.WarpSize == 0) {
		b.releaseGathered()
	}
	switch {
	case len(b.ready) > 0:
		b.head = 1
		return b.ready[0]
	case b.next < b.threads:
		ln := b.worker.idleLane()
		ln.block = b
		return ln
	}
	return nil
}

// wake queues threads that can go on.
func (b *block) wake(lanes ...*lane) { b.ready = append(b.ready, lanes...) }

// exit takes the threads from one rank up to another, which have returned, out of their warps and their barrier.
func (b *block) exit(from, to int) {
	b.live -= to - from
	b.worker.exits += to - from
	if b.cluster != nil {
		b.leaveCluster(from, to)
	}
	for from < to && b.live > 0 {
		w, lane := &b.warps[uint(from)/core.WarpSize], uint(from)%core.WarpSize
		n := min(to-from, int(core.WarpSize-lane))
		w.live &^= uint32(uint64(1)<<n-1) << lane
		if w.waiting != 0 {
			b.releaseWaiters(w)
		}
		from += n
	}
	if b.arrived > 0 {
		b.tryBarrier()
	}
}

func (b *block) releaseWaiters(w *warp) {
	for lane := range core.Lanes(w.waiting) {
		if w.waiting>>lane&1 != 0 {
			b.tryWarp(w, w.calls[lane])
		}
	}
}

// waits returns where the threads are, of a block in which every live one is blocked.
func (b *block) waits() (sites []core.Site) {
	for i := range b.warps {
		for lane := range core.Lanes(b.warps[i].waiting) {
			sites = append(sites, b.warps[i].lanes[lane].site())
		}
	}
	for _, ln := range b.waiters {
		if ln != nil {
			sites = append(sites, ln.site())
		}
	}
	for _, ln := range b.atCluster {
		sites = append(sites, ln.site())
	}
	return sites
}
