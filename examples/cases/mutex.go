package cases

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

// Guarded is a count, and the lock that guards it. Each mutex kernel adds 1 for every thread.
type Guarded struct{ Lock, Count grid.Buffer[int32] }

// NewGuarded returns a count of 0, and a free lock.
func NewGuarded(d *grid.Device) Guarded {
	return Guarded{grid.Upload(d, "lock", []int32{0}), grid.Upload(d, "count", []int32{0})}
}

// MutexUnfenced lets one thread in at a time, and still loses updates: relaxed
// atomics order nothing, so the load may return what its SM cached for an earlier block.
//
//simt:kernel
type MutexUnfenced Guarded

// Run implements [grid.Kernel].
func (k *MutexUnfenced) Run(t *grid.Thread) {
	for atomics.CAS(t, k.Lock, 0, 0, 1) != 0 {
	}
	k.Count.Store(t, 0, k.Count.Load(t, 0)+1)
	atomics.Exch(t, k.Lock, 0, 0)
}

// MutexFenceAfterLock acquires, but never releases. That is enough on today's cards, and not by the rules.
//
//simt:kernel
type MutexFenceAfterLock Guarded

// Run implements [grid.Kernel].
func (k *MutexFenceAfterLock) Run(t *grid.Thread) {
	for atomics.CAS(t, k.Lock, 0, 0, 1) != 0 {
	}
	fence.Device(t)
	k.Count.Store(t, 0, k.Count.Load(t, 0)+1)
	atomics.Exch(t, k.Lock, 0, 0)
}

// MutexFenceBeforeUnlock releases, but never acquires. That, too, is enough only on today's cards.
//
//simt:kernel
type MutexFenceBeforeUnlock Guarded

// Run implements [grid.Kernel].
func (k *MutexFenceBeforeUnlock) Run(t *grid.Thread) {
	for atomics.CAS(t, k.Lock, 0, 0, 1) != 0 {
	}
	k.Count.Store(t, 0, k.Count.Load(t, 0)+1)
	fence.Device(t)
	atomics.Exch(t, k.Lock, 0, 0)
}

// MutexFenced is right for one thread of each warp. With more it hangs before
// Volta: the lane that wins waits at the end of the loop for those that wait for it.
//
//simt:kernel
type MutexFenced Guarded

// Run implements [grid.Kernel].
func (k *MutexFenced) Run(t *grid.Thread) {
	for atomics.CAS(t, k.Lock, 0, 0, 1) != 0 {
	}
	fence.Device(t)
	k.Count.Store(t, 0, k.Count.Load(t, 0)+1)
	fence.Device(t)
	atomics.Exch(t, k.Lock, 0, 0)
}

// MutexInLoop unlocks inside the retry loop, so all the lanes of a lockstep warp may take the lock.
//
//simt:kernel
type MutexInLoop Guarded

// Run implements [grid.Kernel].
func (k *MutexInLoop) Run(t *grid.Thread) {
	for done := false; !done; {
		if atomics.CAS(t, k.Lock, 0, 0, 1) == 0 {
			fence.Device(t)
			k.Count.Store(t, 0, k.Count.Load(t, 0)+1)
			fence.Device(t)
			atomics.Exch(t, k.Lock, 0, 0)
			done = true
		}
	}
}

// MutexPerBlock is the better form: a block sums in shared memory, and one thread
// takes the lock for all. A block has a power of two threads, at most 256.
//
//simt:kernel
type MutexPerBlock Guarded

// Run implements [grid.Kernel].
func (k *MutexPerBlock) Run(t *grid.Thread) {
	part, id := sharedmem.Array[int32](t, "part", 256), t.ThreadIdx.X
	part.Store(t, id, 1)
	t.SyncThreads()
	for d := t.BlockDim.X / 2; d > 0; d /= 2 {
		if id < d {
			part.Store(t, id, part.Load(t, id)+part.Load(t, id+d))
		}
		t.SyncThreads()
	}
	if id != 0 {
		return
	}
	for atomics.CAS(t, k.Lock, 0, 0, 1) != 0 {
	}
	fence.Device(t)
	k.Count.Store(t, 0, k.Count.Load(t, 0)+part.Load(t, 0))
	fence.Device(t)
	atomics.Exch(t, k.Lock, 0, 0)
}
