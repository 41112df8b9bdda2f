package sim

import (
	"fmt"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/memory"
	"github.com/simt/simt/internal/op"
)

// A cluster is blocks that become resident together. They stay so until all have ended, so that an access
// to one that has is only for the checkers to report, in the same way under every schedule.
type cluster struct {
	blocks []*block
	rank   int // in the grid
	memory *memory.Cluster

	live, missing int // threads that have not returned, and those of them that have not arrived in this phase
	phase         uint64
	// waiting holds, by the parity of their phase, the threads whose waits have not been announced as over.
	waiting [2]barrier
}

// clusters returns how many the launch has. A block that is alone counts as one.
func (l *launch) clusters() int { return l.blocks / l.Launch.ClusterSize() }

// admitClusters is admit for a launch of clusters.
func (l *launch) admitClusters() (isFull bool) {
	d, size := l.stream.device, l.Launch.ClusterSize()
	room := d.room(l.share)
	for ; room >= size && l.started < l.blocks && len(l.resident) < l.window; room -= size {
		l.placeCluster(l.order.next(l.clusters()))
	}
	return room == 0
}

func (l *launch) placeCluster(rank int) {
	d, size := l.stream.device, l.Launch.ClusterSize()
	blocks, subjects, cores := make([]*block, size), make([]*event.Block, size), make([]*core.Block, size)
	for i := range blocks {
		b := d.newBlock(l.Launch.Block.Count())
		blocks[i], subjects[i], cores[i] = b, &b.Block, &b.core
		b.Cluster, b.core.Cluster = subjects, cores
	}
	for i, b := range blocks {
		l.place(b, l.Launch.Grid.Rank(l.Launch.BlockOfCluster(rank, i)), l.nextSM())
	}
	formCluster(blocks...).rank = rank
}

// nextSM returns the next that has room for a block. One of them must.
func (l *launch) nextSM() int {
	for d := l.stream.device; ; {
		on := l.sm
		l.sm = (on + 1) % d.Arch.SMs
		for on >= len(d.sms) {
			d.sms = append(d.sms, new(sm))
		}
		if d.sms[on].load+l.share <= smCapacity {
			return on
		}
	}
}

func formCluster(blocks ...*block) *cluster {
	c, memories := &cluster{blocks: blocks}, make([]*memory.Block, len(blocks))
	for i, b := range blocks {
		b.cluster, memories[i] = c, &b.memory
		c.live += b.live
	}
	c.missing, c.memory = c.live, memory.NewCluster(memories...)
	return c
}

// recallClusters ends noteStatic for a launch of clusters, whose blocks have been taken off their SMs' loads.
func (l *launch) recallClusters(oldestFirst []*block) {
	sms := l.stream.device.sms
	for _, b := range oldestFirst {
		sms[b.SM].load += l.share
	}
	isCrowded := func(b *block) bool { return sms[b.SM].load > smCapacity }
	for _, b := range slices.Backward(oldestFirst) {
		c := b.cluster
		if b != c.blocks[0] || l.Launch.Cooperative || !slices.ContainsFunc(c.blocks, isCrowded) || slices.ContainsFunc(c.blocks, (*block).hasBegun) {
			continue
		}
		for _, member := range c.blocks {
			member.recall()
		}
		l.order.recalled = slices.Insert(l.order.recalled, 0, c.rank)
	}
	l.admit()
}

// owning returns the block of b's cluster that a shared array belongs to.
func (b *block) owning(m *core.Mem) *block {
	if m.Block == &b.core {
		return b
	}
	return b.cluster.blocks[slices.Index(b.core.Cluster, m.Block)]
}

// object names a phase of the barrier for an observer.
func (c *cluster) object(phase uint64) uint64 { return hash(clusterObject, c.blocks[0].name, phase) }

// ClusterBarrier implements [core.Exec]. As at any meeting, an arrival takes no step.
func (t *thread) ClusterBarrier(_ *core.Thread, id op.ID) {
	t.enter(t.world.unwinder.Capture(event.Here(), &t.core))
	t.core.CheckTurn(id, t.clusterPhase != 0)
	c := t.block.cluster
	if c == nil {
		c = formCluster(t.block)
		t.block.bringReturned()
	}
	switch id {
	case op.SyncCluster:
		c.arrive(t, op.ArriveCluster)
		c.wait(t, id)
	case op.ArriveCluster, op.ArriveClusterRelaxed:
		c.arrive(t, id)
	case op.WaitCluster:
		c.wait(t, id)
	default:
		panic(op.Unhandled(id))
	}
}

// bringReturned makes up for the threads that ended before a lone block was known to use the barrier.
func (b *block) bringReturned() {
	for _, t := range b.threads {
		if t.state == returned {
			b.cluster.memory.Arrive(&t.memory, b.launch.world.seq)
		}
	}
}

func (c *cluster) arrive(t *thread, id op.ID) {
	w := t.world
	tell(w, t, event.Listener.Signal, id)
	if id == op.ArriveClusterRelaxed {
		c.memory.ArriveRelaxed(&t.memory)
	} else {
		c.memory.Arrive(&t.memory, w.seq)
	}
	if w.observer != nil {
		w.touchObject(choice.Signal, c.object(c.phase))
	}
	t.clusterPhase = c.phase + 1
	c.missing--
	c.resolve()
}

// resolve ends the phase if it lacks no arrival.
func (c *cluster) resolve() {
	if c.missing > 0 || c.live == 0 {
		return
	}
	c.memory.EndPhase()
	for _, party := range c.waiting[c.phase%2].waiting {
		threadOf(party).release()
	}
	c.phase, c.missing = c.phase+1, c.live
}

func (c *cluster) wait(t *thread, id op.ID) {
	w, phase := t.world, t.clusterPhase-1
	waiting := &c.waiting[phase%2]
	waiting.add(t)
	if w.observer != nil {
		t.awaits = append(t.awaits, c.object(phase))
	}
	t.arrive(id)
	if t.halt(atCluster); phase < c.phase {
		t.release()
	}
	t.wait()()
	t.resume()

	// The last to arrive has by now come to its wait too, if that follows at once. So one meeting has them all.
	if t.clusterPhase != 0 {
		for _, party := range waiting.open(w, t.block.launch, nil) {
			met := threadOf(party)
			met.clusterPhase = 0
			c.memory.Leave(&met.memory)
		}
	}
}

// drop takes out a thread that has returned, which counts as its arrival from then on. The last retires the blocks.
func (c *cluster) drop(t *thread) {
	c.memory.Arrive(&t.memory, t.world.seq)
	if c.live--; t.clusterPhase <= c.phase {
		c.missing--
	}
	c.resolve()
	if t.block.live > 0 {
		return
	}
	if c.live > 0 {
		t.block.signal()
		return
	}
	d := t.block.launch.stream.device
	for _, b := range c.blocks {
		if b != t.block {
			b.evict()
			d.spare = append(d.spare, b)
		}
	}
	t.block.end()
}

// atCluster returns a thread of the hang that waits at its cluster's barrier, or nil.
func (r *hangReport) atCluster() *thread {
	for _, g := range r.groups {
		if g.first.state == atCluster {
			return g.first
		}
	}
	return nil
}

// lacksArrivals explains a hang in which t waits at its cluster's barrier, and no thread runs.
func (t *thread) lacksArrivals() event.Blame {
	c := t.block.cluster
	return event.Blame{
		Message: "some threads of a cluster wait at its barrier, and the others elsewhere",
		Detail:  fmt.Sprintf("%d of the cluster's %d threads that have not returned have arrived, and it opens only once all have.", c.live-c.missing, c.live),
		Fix: fmt.Sprintf("let every thread of every block in the cluster arrive for the wait at %s, and as often as the others: move that call out of any branch.",
			t.Site("", t.Stack).Position()),
	}
}
