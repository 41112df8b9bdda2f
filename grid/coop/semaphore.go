package coop

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
)

// backoff is how many nanoseconds a waiting thread sleeps between polls.
const backoff = 32

// A Semaphore is cuda::counting_semaphore<cuda::thread_scope_device>. What a
// thread did before a Release is ordered before what one does after a later
// Acquire. It is not fair. Copies of it refer to the same semaphore, so pass it
// to a kernel in a field.
type Semaphore struct{ permits grid.Buffer[int32] }

// NewSemaphore allocates a semaphore in global memory. It panics with a
// [grid.Finding] where [grid.Upload] does.
func NewSemaphore(d *grid.Device, name string, permits int32) Semaphore {
	return Semaphore{grid.Upload(d, name, []int32{permits})}
}

// SemaphoreAt returns the semaphore whose free permits are counted in b[i], in global or shared memory.
func SemaphoreAt(b grid.Buffer[int32], i int) Semaphore { return Semaphore{b.Slice(i, i+1)} }

// TryAcquire is try_acquire: it takes a permit and reports true, unless it sees none free.
func (s Semaphore) TryAcquire(t *grid.Thread) bool {
	for free := atomics.Load(t, s.permits, 0); free > 0; {
		seen := atomics.CAS(t, s.permits, 0, free, free-1, atomics.Acquire)
		if seen == free {
			return true
		}
		free = seen
	}
	return false
}

// Acquire is acquire: it waits for a permit, and takes it. Before Volta, a lane
// that waits here keeps the rest of its warp from going on: see [Semaphore.Do].
func (s Semaphore) Acquire(t *grid.Thread) {
	for !s.TryAcquire(t) {
		t.Sleep(backoff)
	}
}

// Release is release: it adds one permit.
func (s Semaphore) Release(t *grid.Thread) { atomics.Add(t, s.permits, 0, 1, atomics.Release) }

// Do calls f while it holds a permit. It releases inside its retry loop, so lanes
// of one warp may compete on any card.
func (s Semaphore) Do(t *grid.Thread, f func()) {
	for done := false; !done; {
		if done = s.TryAcquire(t); done {
			f()
			s.Release(t)
		} else {
			t.Sleep(backoff)
		}
	}
}
