package memory

import (
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// A Cluster is the threads of cluster scope, whose IDs are consecutive, and their barrier.
type Cluster struct {
	// span has the threads, and the time of the last arrival that released. The barrier shows all that
	// any of them did until then, which is more than it must.
	span
	fenced  *view // that of its last sequentially consistent fence
	brought *view // to the barrier, in all its phases
	passed  *view // the same, when the last phase ended
}

// NewCluster returns that of some blocks, in the order of their IDs.
func NewCluster(blocks ...*Block) *Cluster {
	c := &Cluster{span: span{lo: blocks[0].lo, hi: blocks[len(blocks)-1].hi}, fenced: emptyView, brought: emptyView, passed: emptyView}
	for _, b := range blocks {
		b.cluster = c
	}
	return c
}

// Arrive is an arrival that releases all that t has seen.
func (c *Cluster) Arrive(t *Thread, now event.Seq) {
	c.brought, c.time = c.brought.join(t.view), now
}

// ArriveRelaxed is one that releases only what t's fences have.
func (c *Cluster) ArriveRelaxed(t *Thread) {
	for _, h := range t.ledgers().released.anywhere {
		if h.scope >= op.ClusterScope {
			c.brought = c.brought.join(h.view)
		}
	}
}

// EndPhase follows the last arrival of a phase.
func (c *Cluster) EndPhase() {
	c.passed = c.brought.clone()
	c.passed.add(c.span)
	c.brought = c.passed
}

// Leave lets t go from its wait. No later phase can have ended, since that needs t's arrival.
func (c *Cluster) Leave(t *Thread) { t.Reach(Horizon{c.passed}) }
