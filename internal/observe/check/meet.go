package check

import (
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// A pool gathers what threads bring to a meeting, and gives it to them all.
type pool struct {
	*clocks
	// narrowest is the index of the first scope whose fences are news to anyone. A whole block is itself ordered after those of its own scope.
	narrowest int

	clock  clock
	heard  byScope
	shared *byScope // the last that a thread brought, and in the end what all take away
}

func (p *pool) bring(t *thread) {
	p.clock = p.join(p.clock, p.knowledge(t))
	if t.sync == nil && t.heard == p.shared {
		return
	}
	p.clocks.heard(t)
	if t.heard == p.shared {
		t.heard = nil // the pool has it
	} else if t.heard != nil {
		p.shared = t.heard
	}
	for i := p.narrowest; i < len(p.heard); i++ {
		p.heard[i] = p.tell(p.heard[i], t, i)
	}
	if s := t.sync; s != nil {
		s.ordering, s.carried = heads{}, chain{}
	}
}

// close ends the gathering. Then leave gives each thread its share.
func (p *pool) close() {
	switch {
	case p.heard == byScope{}:
		p.shared = nil
	case p.shared == nil || *p.shared != p.heard:
		p.shared = new(p.heard)
	}
}

func (p *pool) leave(t *thread) { t.clock, t.heard, t.block.intricate = p.clock, p.shared, true }

// Meet implements [event.Listener].
func (c *Checker) Meet(m *event.Meeting) {
	switch m.Meets() {
	case op.WholeGrid:
		c.checkSites(m)
		c.syncGrid(m)
	case op.WholeCluster:
		c.passCluster(m)
	case op.WholeBlock:
		b := c.blocks[m.Block.Slot]
		b.converse(m)
		c.checkBarrier(b, m)
		c.syncBlock(b, m)
	case op.Lanes:
		b := c.blocks[m.Block.Slot]
		b.converse(m)
		if m.Op.Info().Class == op.Tensor {
			c.checkTensorCall(b, m)
		} else {
			c.checkWarpCall(b, m)
		}
		if m.Orders() {
			c.syncWarp(b, m)
		}
	default:
		panic(op.Unhandled(m.Op))
	}
}

func (c *Checker) syncGrid(m *event.Meeting) {
	w := c.streams[m.Task.Stream.Slot].crewFor(m.Task)
	p := pool{clocks: &c.clocks, narrowest: wideScopes, clock: w.learned}
	for _, e := range m.Threads {
		p.bring(c.threads[e.Slot])
	}
	p.clock = c.raise(p.clock, w.key, m.Seq)
	p.close()
	for _, e := range m.Threads {
		t := c.threads[e.Slot]
		p.leave(t)
		t.block.pass(m.Seq, false)
	}
}

func (c *Checker) syncBlock(b *block, m *event.Meeting) {
	if b.stirred {
		p := pool{clocks: &c.clocks, narrowest: wideScopes}
		if b.cluster != nil {
			p.narrowest = clusterIndex
		}
		for i := range b.threads {
			p.bring(&b.threads[i])
		}
		p.close()
		for i := range b.threads {
			p.leave(&b.threads[i])
		}
	}
	b.pass(m.Seq, b.leaving)
	c.deferrals.noteBarrier(b)
	b.barrier = m.Threads[0].Stack
	c.journal.addMeeting(m, b.first, 0)
}

// pass takes b through a barrier, which has missed the writes of some threads if left is set.
func (b *block) pass(now event.Seq, left bool) {
	b.time, b.since, b.stirred, b.leaving, b.returned = now, endOf(now), false, false, 0
	if left {
		b.left, b.intricate = true, true
	}
	if !b.left && b.cluster == nil {
		b.floor = endOf(now)
	}
}

// syncWarp orders the lanes of the mask. Those that have returned count too, since the call waited for that.
func (c *Checker) syncWarp(b *block, m *event.Meeting) {
	lanes := b.lanes(m.Threads[0].Warp())
	all := uint32(1<<len(lanes) - 1)
	mask := m.Threads[0].Call.Mask & all
	c.journal.addMeeting(m, lanes[0].id, mask)
	if mask&(mask-1) == 0 {
		return
	}
	if mask == all {
		for i := range lanes {
			lanes[i].warpTime = m.Seq
		}
		if !b.stirred {
			return
		}
	}
	p := pool{clocks: &c.clocks}
	for lane := range core.Lanes(mask) {
		p.bring(&lanes[lane])
	}
	if mask != all {
		for lane := range core.Lanes(mask) {
			p.clock = c.raise(p.clock, threadKey(lanes[lane].id), m.Seq)
		}
		b.stir()
		c.crowds.beSelective()
	}
	p.close()
	for lane := range core.Lanes(mask) {
		p.leave(&lanes[lane])
	}
}

// lanes returns the threads of one of b's warps.
func (b *block) lanes(warp int) []thread {
	return b.threads[warp*core.WarpSize : min((warp+1)*core.WarpSize, len(b.threads))]
}
