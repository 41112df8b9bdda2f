package native

import "github.com/simt/simt/internal/core"

// gridOp stands for coop.SyncGrid among the block barriers.
const gridOp = core.BarrierOr + 1

// A barrier is the state of a block's __syncthreads.
type barrier struct {
	waiters []*lane // by rank, so that threads go on in that order
	arrived int
	atGrid  int // those of them that are in SyncGrid
	votes   int

	count, voters int // the results of the last one
}

func (ln *lane) Barrier(_ *core.Thread, op core.BarrierOp, p bool) (count, threads int) {
	ln.settle()
	b := ln.block
	if len(b.waiters) < b.threads {
		b.waiters = append(b.waiters, make([]*lane, b.threads-len(b.waiters))...)
	}
	b.waiters[ln.rank], ln.barrier = ln, op
	b.arrived++
	if p {
		b.votes++
	}
	if b.arrived == b.live {
		b.tryBarrier()
	}
	ln.inWarp = false
	ln.woken(ln.successor(ln.block).swap())
	return b.count, b.voters
}

func (b *block) tryBarrier() {
	if b.arrived != b.live || b.arrived == 0 || (b.atGrid != 0 && b.atGrid != b.arrived) {
		return
	}
	b.count, b.voters = b.votes, b.arrived
	waiters := b.waiters[:b.threads]
	if b.arrived == len(waiters) {
		b.wake(waiters...)
	} else {
		for _, ln := range waiters {
			if ln != nil {
				b.wake(ln)
			}
		}
	}
	clear(waiters)
	b.arrived, b.atGrid, b.votes = 0, 0, 0
}

// SyncGrid gathers the block, lets its first thread wait for the other blocks, and gathers it again.
func (ln *lane) SyncGrid(t *core.Thread) {
	ln.settle()
	b := ln.block
	b.atGrid++
	ln.Barrier(t, gridOp, false)
	if b.arrived == 0 && len(b.spinning) == 0 {
		g := &b.worker.launch.grid
		for phase := g.arrive(); g.phase.Load() == phase; {
			ln.giveWay()
		}
	}
	ln.Barrier(t, core.BarrierSync, false)
}
