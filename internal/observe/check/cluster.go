package check

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// A thread that returns counts as arriving at every later phase of its cluster's barrier, and as releasing there.
// PTX promises only the former, so that can hide a race, and invents none.

// clusterIndex is that of cluster scope in a byScope.
const clusterIndex = int(op.ClusterScope) - 1

// A cluster is the blocks of cluster scope, and their barrier.
type cluster struct {
	blocks []*block
	live   int // threads

	// Of the last phase that a thread has gone on from.
	phases  int // so far
	clock   clock
	heard   *byScope
	barrier *event.Stack

	news map[uint64]*news // by the address of a flag; see visit.go
}

// A clusterBlock is a block's part in one.
type clusterBlock struct {
	*cluster
	rank int
	host
}

// A clusterThread is a thread's.
type clusterThread struct {
	arrivals, waits int
	// What its last arrival has brought.
	released head
	fences   byScope
	relaxed  bool

	halves []half // its last few arrivals and waits
	guest
}

// A half is an arrival at the barrier, or the end of a wait.
type half struct {
	stamp
	op    op.ID
	phase int // from 1
}

// keptHalves is how many of a thread's a report can look back on.
const keptHalves = 6

func (t *thread) inCluster() *clusterThread {
	if t.cluster == nil {
		t.cluster = new(clusterThread)
	}
	return t.cluster
}

func (s *clusterThread) note(h half) {
	if len(s.halves) == keptHalves {
		s.halves = slices.Delete(s.halves, 0, 1)
	}
	s.halves = append(s.halves, h)
}

func (w *crew) shareCluster(x, y id) bool {
	return w.shape.Cluster != core.Dim3{} && w.shape.ShareCluster(int((x-w.first)/w.blockSize), int((y-w.first)/w.blockSize))
}

// scopeInLaunch returns the least scope that includes t and another thread, or device scope if none that is narrower does.
func (t *thread) scopeInLaunch(who id) op.Scope {
	switch b := t.block; {
	case b.has(who):
		return op.BlockScope
	case b.cluster != nil && b.cluster.blockOf(who) != nil:
		return op.ClusterScope
	}
	return op.DeviceScope
}

// blockOf returns nil for a thread that is not the cluster's.
func (k *cluster) blockOf(who id) *block {
	for _, b := range k.blocks {
		if b.has(who) {
			return b
		}
	}
	return nil
}

func (k *cluster) add(b *block) {
	b.cluster, b.ordinary, b.intricate = &clusterBlock{cluster: k, rank: len(k.blocks)}, false, true
	k.blocks, k.live = append(k.blocks, b), k.live+int(b.size)
}

func (c *Checker) joinCluster(b *block, e *event.Block) {
	if first := e.Cluster[0]; e != first {
		c.blocks[first.Slot].cluster.add(b)
		return
	}
	new(cluster).add(b)
	c.crowds.beSelective() // its barrier orders some blocks of a launch, and not others
}

func (c *Checker) arriveAtCluster(t *thread, at *event.At, id op.ID) {
	if t.block.cluster == nil {
		new(cluster).add(t.block)
	}
	s := t.inCluster()
	s.arrivals++
	s.note(half{stampOf(at), id, s.arrivals})
	s.speak(at.Seq)
	s.relaxed, s.released = id == op.ArriveClusterRelaxed, head{}
	if !s.relaxed {
		s.released = c.head(t, at.Seq)
	} else if t.sync != nil {
		s.released = t.sync.fenced[clusterIndex]
	}
	s.fences = c.fencesKnown(t)
}

// fencesKnown returns those that t can bring word of to other blocks.
func (c *Checker) fencesKnown(t *thread) (fences byScope) {
	if t.sync == nil && t.heard == nil {
		return fences
	}
	c.heard(t)
	for i := clusterIndex; i < len(fences); i++ {
		fences[i] = c.tell(clock{}, t, i)
	}
	return fences
}

// passCluster lets some threads go on from their waits.
func (c *Checker) passCluster(m *event.Meeting) {
	first := c.threads[m.Threads[0].Slot]
	k := first.block.cluster.cluster
	if first.cluster.arrivals > k.phases {
		c.endPhase(k, m)
	}
	for _, e := range m.Threads {
		t := c.threads[e.Slot]
		s := t.cluster
		s.waits++
		s.note(half{stampOf(&event.At{Seq: m.Seq, Stack: e.Stack}), op.WaitCluster, s.waits})
		t.block.cluster.hear(&news{waits: s.waits}, m.Seq)
		c.learn(t, k.clock)
		c.hearFences(t, k.heard)
	}
}

func (c *Checker) hearFences(t *thread, fences *byScope) {
	if fences == nil || t.heard == fences {
		return
	}
	if t.block.stir(); t.heard == nil {
		t.heard = fences
		return
	}
	t.heard = new(c.joinScopes(*fences, *t.heard))
}

func (k *clocks) joinScopes(a, b byScope) byScope {
	for i := range a {
		a[i] = k.join(a[i], b[i])
	}
	return a
}

// endPhase works out what the barrier's phase orders, when the first threads go on from it.
func (c *Checker) endPhase(k *cluster, m *event.Meeting) {
	var waiting [core.MaxClusterBlocks]int
	for _, e := range m.Threads {
		waiting[c.threads[e.Slot].block.cluster.rank]++
	}
	k.phases++
	k.barrier = m.Threads[0].Stack
	var fences byScope
	allMeet := true
	for rank, b := range k.blocks {
		live, isWhole := c.bringBlock(b, &fences, m.Seq)
		if !isWhole || waiting[rank] != live {
			allMeet = false
			continue
		}
		// For the block's own threads it is a block barrier too, which is quicker to ask about.
		b.pass(m.Seq, b.leaving)
		b.barrier = k.barrier
		c.journal.add(entry{record: newRecord(&event.At{Seq: m.Seq, Stack: k.barrier}, b.first, m.Op, core.Plain), value: uint64(b.size)})
	}
	if k.heard = nil; fences != (byScope{}) {
		k.heard = new(fences)
	}
	if allMeet {
		for _, b := range k.blocks {
			b.floor = endOf(m.Seq)
		}
	}
}

// bringBlock adds what b's threads have brought to their cluster's phase. It reports whether that is all that they have done.
func (c *Checker) bringBlock(b *block, fences *byScope, now event.Seq) (live int, isWhole bool) {
	k := b.cluster
	hasArrived := func(t *thread) bool { return t.cluster != nil && t.cluster.arrivals == k.phases }
	isWhole = true
	for i := range b.threads {
		t := &b.threads[i]
		live += int(core.Truth(!t.returned))
		isWhole = isWhole && (!hasArrived(t) || (!t.cluster.relaxed && t.last.time() < t.cluster.released.time))
	}

	var last clock
	for i := range b.threads {
		t := &b.threads[i]
		var h head
		var known byScope
		if hasArrived(t) {
			h, known = t.cluster.released, t.cluster.fences
		} else {
			h, known = c.head(t, now), c.fencesKnown(t)
		}
		if known != (byScope{}) {
			*fences = c.joinScopes(*fences, known)
		}
		switch {
		case !isWhole:
			k.clock = c.with(k.clock, t, h)
		case h.clock != last:
			k.clock, last = c.join(k.clock, h.clock), h.clock
		}
	}
	if isWhole {
		k.clock = c.raise(k.clock, blockKey(b.first), now)
	}
	return live, isWhole
}
