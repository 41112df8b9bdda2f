package kernels

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
)

// Ordering lists kernels in which a block is ordered after all the blocks before
// it, so that plain vector clocks would take quadratic time. Their n counts blocks.
var Ordering = []Case{
	{"last block", lastBlockJob, Sizes{Simulated: 1000, Tiny: 4}},
	{"contended lock", lockJob, Sizes{Simulated: 1000, Tiny: 4}},
}

// A function is a kernel that is never compiled.
type function func(*grid.Thread)

func (f function) Run(t *grid.Thread) { f(t) }

// lastBlockJob has each block publish its sum and draw a ticket. The one that draws the last adds up the sums.
func lastBlockJob(n int) *Job {
	const threads = 32
	return newJob(grid.Cover(n*threads, threads), Random[int32](1, n*threads, 256), make([]int32, n+1), 1, func(in, scratch, sum ints) grid.Kernel {
		parts, tickets := scratch.Slice(1, n+1), grid.View[uint32](scratch)
		return function(func(t *grid.Thread) {
			atomics.Add(t, parts, t.BlockIdx.X, in.Load(t, t.GlobalX()))
			t.SyncThreads()
			if t.SyncThreadsOr(t.ThreadIdx.X == 0 && int(atomics.Inc(t, tickets, 0, uint32(n-1), atomics.AcqRel)) == n-1) {
				for i := t.ThreadIdx.X; i < n; i += threads {
					atomics.Add(t, sum, 0, parts.Load(t, i))
				}
			}
		})
	}, PlainSum)
}

// lockJob has one thread of each block add its element under one lock.
func lockJob(n int) *Job {
	return newJob(grid.Cover(n, 1), Random[int32](1, n, 256), []int32{0}, 1, func(in, lock, sum ints) grid.Kernel {
		return function(func(t *grid.Thread) {
			coop.MutexAt(lock, 0).Do(t, func() { sum.Store(t, 0, sum.Load(t, 0)+in.Load(t, t.GlobalX())) })
		})
	}, PlainSum)
}
