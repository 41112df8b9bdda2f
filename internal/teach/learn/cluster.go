package learn

import (
	"github.com/simt/simt/examples/lessons"
	"github.com/simt/simt/grid"
)

var clusterMemory = &Lesson{
	Name: "cluster-memory", Summary: "another block's shared memory is there only between two cluster barriers",
	arch: grid.Hopper, seeds: 20,
	intro: "The blocks of a cluster run at the same time, and can reach each other's shared memory. " +
		"Here each of two blocks fills its own tile, and then loads from the other's.",
	wrong: version{
		kernel: []string{"SwapBlockSynced"},
		needs:  90,
		run:    swap(func(k lessons.SwapBlockSynced) grid.Kernel { return &k }),
		h100:   "not measured, but an H200, which is the same chip, was right in 1,000 of 1,000 launches. So a test on a card is unlikely to find this.",
	},
	why: "SyncThreads waits for the caller's block alone. The other block may not have filled its tile, and may not even have started: " +
		"CUDA promises that the blocks of a cluster get room together, and not that they begin together.",
	caveat: "That barrier is half of the fix: a second, at the end, must keep each block until the other has loaded.",
	tempting: &version{
		kernel: []string{"SwapAndLeave"},
		note:   "The cluster barrier waits for both blocks. But a block's shared memory ends with the block, and nothing keeps it until the other has loaded.",
		needs:  90,
		run:    swap(func(k lessons.SwapBlockSynced) grid.Kernel { return (*lessons.SwapAndLeave)(&k) }),
		h100:   "likewise, right in 1,000 of 1,000 launches on an H200. CUDA does not promise that.",
	},
	right: version{
		kernel: []string{"Swap"},
		note:   "A second cluster barrier keeps each block until the other has done with its tile.",
		needs:  90,
		run:    swap(func(k lessons.SwapBlockSynced) grid.Kernel { return (*lessons.Swap)(&k) }),
		h100:   "right in every launch on an H200.",
	},
}

func swap(kernel func(lessons.SwapBlockSynced) grid.Kernel) func(*grid.Device) result {
	return func(d *grid.Device) result {
		const n = lessons.SwapThreads
		k := lessons.SwapBlockSynced{In: grid.Upload(d, "in", table(2*n, func(i int) int { return 100 + i })), Out: zeros(d, "out", 2*n)}
		c := blocks(2, n)
		c.Cluster = grid.Dim(2)
		return expect(d, c, kernel(k), "out", k.Out, table(2*n, func(i int) int { return 100 + (i+n)%(2*n) })...)
	}
}
