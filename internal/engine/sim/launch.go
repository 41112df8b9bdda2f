package sim

import (
	"math"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/memory"
)

// A grid of up to smallGrid threads is resident at once, if the card can hold it.
// A larger one passes through a window, which widens only when its threads seem to wait for the rest.
const (
	smallGrid     = 1 << 13
	windowThreads = 1 << 9
)

// smCapacity is a whole SM, in the units in which blocks share it.
const smCapacity = 1 << 40

// An sm is a streaming multiprocessor.
type sm struct {
	load  uint64
	cache memory.Cache
}

// A launch is a kernel task that has begun.
type launch struct {
	*task
	world    *world
	horizon  memory.Horizon
	lockstep bool
	began    uint64 // the step at which its first thread did

	blocks, started int
	order           blockOrder
	static          int    // the most bytes of static shared memory that a block has declared
	share           uint64 // of an SM, for each block
	awaited         uint64 // the share with which it is in the backlog
	sm              int    // the next to try
	narrow, window  int    // how many blocks to hold, at first and now

	resident    []*block
	liveThreads int
	barrier     // of the grid

	signalled int       // blocks that have let its dependent start
	early     []*thread // wait for its prerequisite
}

// A block is a resident block.
type block struct {
	event.Block
	launch *launch
	index  int    // in launch.resident
	name   uint64 // the same in every run
	core   core.Block
	memory memory.Block
	locks  *lockTable

	threads []*thread
	warps   []*warp
	live    int

	cluster   *cluster // nil while it is alone, and has not used the cluster's barrier
	signalled bool

	barrier
	seen          memory.Meeting
	votes         int // so far
	count, voters int // of the last barrier
}

// start begins a kernel task. It sees all that happened up to a time.
func (d *device) start(t *task, since event.Seq) {
	t.Launch.Starting()
	w, threads := d.world, t.Launch.Block.Count()
	l := &launch{task: t, world: w, horizon: memory.NewHorizon(since), lockstep: d.Arch.Lockstep, blocks: t.Launch.Grid.Count(), order: ascending, began: math.MaxUint64}
	l.share = l.shareOfSM()
	l.narrow = max(2, windowThreads/threads)
	if l.blocks <= smallGrid/threads || t.Launch.Cooperative {
		l.narrow = l.blocks
	}
	l.window = l.narrow
	w.point.Large = w.point.Large || l.narrow < l.blocks
	if !d.Hardware && l.blocks > min(l.window, l.capacity()) {
		l.order = newBlockOrder(w.decide(choice.BlockOrder, 3), uint64(l.clusters()))
	}
	if d.launches.len() > 0 {
		l.sm = d.launches.last().sm
	}
	for _, s := range d.sms {
		s.cache.Invalidate()
	}
	t.launch = l
	d.launches.add(l)
	l.admit()
}

// place makes b resident on an SM, as the block of a rank.
func (l *launch) place(b *block, rank, on int) {
	w, d, n := l.world, l.stream.device, len(b.threads)
	l.started++
	b.Task, b.Rank, b.SM, b.FirstID, b.Threads = &l.Task, rank, on, w.serials.thread, n
	b.Members = partiesOf(b.threads)
	b.launch, b.index, b.name, b.live, b.phase = l, len(l.resident), hash(blockObject, uint64(l.ID), uint64(rank)), n, 0
	b.core.Reset(l.Launch.Grid.At(rank))
	var cache *memory.Cache
	if d.caches() {
		cache = &d.sms[on].cache
	}
	b.memory = memory.NewBlock(b.FirstID, n, memory.Side(1+d.Slot), d.Arch.Lockstep, cache)
	w.serials.thread += uint64(n)
	d.sms[on].load += l.share
	l.resident, l.liveThreads = append(l.resident, b), l.liveThreads+n
	tell(w, nil, event.Listener.BeginBlock, &b.Block)

	if b.threads[0].core.Launch != l.Launch {
		for _, t := range b.threads {
			t.core.Bind(l.Launch, &b.core)
			t.core.ThreadIdx = t.core.BlockDim.At(t.Rank)
		}
	}
	for i, p := range b.warps {
		first := i * core.WarpSize
		p.lanes = b.threads[first:min(first+core.WarpSize, n)]
		p.lockstep = l.lockstep && len(p.lanes) > 1
		p.live = 1<<len(p.lanes) - 1
		p.awake, p.drowsy = p.live, 0
		p.actor.reset(choice.ID{Role: choice.Warp, Task: l.ID, Block: rank, Thread: first})
		for _, t := range p.lanes {
			t.ID, t.meetings, t.clusterPhase = b.FirstID+uint64(t.Rank), 0, 0
			t.actor.reset(choice.ID{Role: choice.Lane, Task: l.ID, Block: rank, Thread: t.Rank})
			if p.lockstep {
				t.position.Reset()
			}
		}
	}
	l.releaseAll(b.threads)
}

// newBlock returns a block with n threads, a used one if there is one.
func (d *device) newBlock(n int) *block {
	w := d.world
	var b *block
	if last := len(d.spare) - 1; last >= 0 {
		b, d.spare = d.spare[last], d.spare[:last]
	} else {
		b = &block{Block: event.Block{Slot: next(&w.serials.block)}, locks: newLockTable(&d.Arch)}
	}
	b.cluster, b.Cluster, b.core.Cluster, b.signalled = nil, nil, nil, false
	b.threads, b.warps = b.threads[:cap(b.threads)], b.warps[:cap(b.warps)]
	fresh := make([]thread, max(n-len(b.threads), 0))
	b.threads = slices.Grow(b.threads, len(fresh))
	for i := range fresh {
		t, rank := &fresh[i], len(b.threads)
		if rank%core.WarpSize == 0 {
			p := &warp{world: w}
			p.actor.warp, p.actor.Slot, b.warps = p, next(&w.serials.actor), append(b.warps, p)
		}
		t.world, t.block, t.warp, t.bit = w, b, b.warps[rank/core.WarpSize], 1<<(rank%core.WarpSize)
		t.Thread = event.Thread{Slot: next(&w.serials.threadSlot), Block: &b.Block, Rank: rank, Call: &t.core.Call}
		t.actor.thread, t.actor.Slot = t, next(&w.serials.actor)
		t.core.Exec, b.threads = t, append(b.threads, t)
	}
	b.threads, b.warps = slices.Clip(b.threads)[:n], slices.Clip(b.warps)[:core.RoundUp(n, core.WarpSize)/core.WarpSize]
	return b
}

// end retires a block whose threads have all returned.
func (b *block) end() {
	l := b.launch
	w, d := l.world, l.stream.device
	b.evict()
	l.window, w.stuck = l.narrow, 0
	if b.signal(); len(l.resident) == 0 && l.started == l.blocks {
		l.finish()
	}
	// One of its actors is still in its step. A plain seed need not hear of that, so the next block can have b, which the CPU has cached.
	if w.direct && w.seeded != nil {
		w.current, w.direct, w.coastEnd, d.spare = nil, false, 0, append(d.spare, b)
		d.admit()
	} else {
		d.admit()
		d.spare = append(d.spare, b)
	}
}

func (b *block) evict() {
	b.endCopies()
	l := b.launch
	last := len(l.resident) - 1
	l.resident[b.index], l.resident[last].index = l.resident[last], b.index
	l.resident = l.resident[:last]
	l.stream.device.sms[b.SM].load -= l.share
	tell(l.world, nil, event.Listener.EndBlock, &b.Block)
}

// stop ends a launch's threads where they stand. Its blocks are not used again.
func (l *launch) stop() {
	w := l.world
	for len(l.resident) > 0 {
		b := l.resident[len(l.resident)-1]
		b.dropActors()
		for _, t := range b.threads {
			t.stopped, t.core.Key = true, core.Stopped
			if t.worker != nil {
				w.doom(t.worker)
			}
		}
		b.evict()
	}
}

func (b *block) dropActors() {
	w := b.launch.world
	for _, p := range b.warps {
		w.drop(&p.actor)
	}
	for _, t := range b.threads {
		w.drop(&t.actor)
	}
}

// drop takes an actor out for good.
func (w *world) drop(a *actor) {
	w.remove(a)
	a.asleep = false
	a.naps++
	if a == w.current {
		w.group = 0
	}
}
