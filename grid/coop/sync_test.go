package coop_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/sharedmem"
)

func increment(t *grid.Thread, b grid.Buffer[int32], i int) { b.Store(t, i, b.Load(t, i)+1) }

func TestBarrierOrdersEachPhase(t *testing.T) {
	const n, phases = 35, 3
	onCards(t, func(t *gridtest.T, d *grid.Device) {
		b := grid.Alloc[int32](d, "b", n)
		require.NoError(t, d.LaunchFunc(oneBlock(n), func(t *grid.Thread) {
			barrier := coop.NewBarrier(t, "barrier", n)
			b.Store(t, t.Rank(), int32(t.Rank()))
			for range phases {
				barrier.ArriveAndWait()
				v := b.Load(t, (t.Rank()+1)%n)
				barrier.Wait(barrier.Arrive())
				b.Store(t, t.Rank(), v)
			}
		}))
		assert.Equal(t, rotated(n, phases), b.Download())
	})
}

func TestBarrierBetweenAProducerAndAConsumer(t *testing.T) {
	onCards(t, func(t *gridtest.T, d *grid.Device) {
		out := grid.Alloc[int32](d, "out", 4)
		require.NoError(t, d.LaunchFunc(oneBlock(2*warp.Size), func(t *grid.Thread) {
			slot := sharedmem.Array[int32](t, "slot", 1)
			empty, full := coop.NewBarrier(t, "empty", 2), coop.NewBarrier(t, "full", 2)
			for i := range out.Len() {
				switch t.Rank() {
				case 0:
					empty.ArriveAndWait()
					slot.Store(t, 0, int32(i*i))
					full.Arrive()
				case warp.Size:
					empty.Arrive()
					full.ArriveAndWait()
					out.Store(t, i, slot.Load(t, 0))
				}
			}
		}))
		assert.Equal(t, []int32{0, 1, 4, 9}, out.Download())
	})
}

func TestArriveAndDrop(t *testing.T) {
	const n = 5
	onCards(t, func(t *gridtest.T, d *grid.Device) {
		count := grid.Upload(d, "count", []int32{0})
		require.NoError(t, d.LaunchFunc(oneBlock(n*warp.Size), func(t *grid.Thread) {
			barrier := coop.NewBarrier(t, "barrier", n)
			if t.Lane() == 0 { // each takes its turn in a phase of its own, and leaves
				for range t.Rank() / warp.Size {
					barrier.ArriveAndWait()
				}
				increment(t, count, 0)
				barrier.ArriveAndDrop()
			}
		}))
		assert.Equal(t, []int32{n}, count.Download())
	})
}

func TestBarrierPhasesWrapAround(t *testing.T) {
	assert.NoError(t, faultOf(oneBlock(2), func(t *grid.Thread) {
		barrier := coop.NewBarrier(t, "barrier", 2)
		for range 1030 {
			barrier.ArriveAndWait()
		}
	}))
}

func TestBarrierMisuse(t *testing.T) {
	assert.ErrorContains(t, faultOf(oneBlock(1), func(t *grid.Thread) { coop.NewBarrier(t, "b", 0) }), "from 1 to 1024 arrivals")
	assert.ErrorContains(t, faultOf(oneBlock(1), func(t *grid.Thread) {
		barrier := coop.NewBarrier(t, "b", 1)
		barrier.ArriveAndDrop()
		barrier.Arrive()
	}), "more threads arrived")
}

func TestMutexDo(t *testing.T) {
	onCards(t, func(t *gridtest.T, d *grid.Device) {
		m, count := coop.NewMutex(d, "m"), grid.Upload(d, "count", []int32{0})
		require.NoError(t, d.LaunchFunc(grid.Cover(18, 6), func(t *grid.Thread) { m.Do(t, func() { increment(t, count, 0) }) }))
		assert.Equal(t, []int32{18}, count.Download())
	})
}

func TestMutexesInSharedMemory(t *testing.T) {
	onCards(t, func(t *gridtest.T, d *grid.Device) {
		counts := grid.Upload(d, "counts", make([]int32, 3))
		require.NoError(t, d.LaunchFunc(oneBlock(36), func(t *grid.Thread) {
			locks, i := sharedmem.Array[int32](t, "locks", 3), t.Rank()%3
			if t.Rank() < 3 {
				locks.Store(t, i, 0)
			}
			t.SyncThreads()
			coop.MutexAt(locks, i).Do(t, func() { increment(t, counts, i) })
		}))
		assert.Equal(t, []int32{12, 12, 12}, counts.Download())
	})
}

// countLocked has every thread count itself between Lock and Unlock.
func countLocked(d *grid.Device, c grid.Config) (int32, error) {
	m, count := coop.NewMutex(d, "m"), grid.Upload(d, "count", []int32{0})
	err := d.LaunchFunc(c, func(t *grid.Thread) {
		m.Lock(t)
		increment(t, count, 0)
		m.Unlock(t)
	})
	return count.Download()[0], err
}

func TestMutexLock(t *testing.T) {
	onCards(t, func(t *gridtest.T, d *grid.Device) {
		lanes := 6
		if d.Arch().Lockstep {
			lanes = 1
		}
		count, err := countLocked(d, grid.Cover(12, lanes))
		require.NoError(t, err)
		assert.EqualValues(t, 12, count)
	})
}

func TestHangsAreReported(t *testing.T) {
	longtest.Only(t)
	assert.ErrorIs(t, faultOf(oneBlock(2), func(t *grid.Thread) { coop.NewBarrier(t, "b", 3).ArriveAndWait() }, grid.Simulate(1)), grid.NoProgress)

	d := grid.NewDevice(grid.Simulate(1), grid.WithArch(grid.Pascal))
	defer d.Close()
	_, err := countLocked(d, oneBlock(2))
	assert.ErrorIs(t, err, grid.NoProgress, "Lock within a warp, before Volta")
}

func TestUnlockOfAFreeMutexIsAFault(t *testing.T) {
	d := grid.NewDevice()
	defer d.Close()
	assert.ErrorContains(t, d.LaunchFunc(oneBlock(1), coop.NewMutex(d, "m").Unlock), "not locked")
}

func TestSemaphoreLimitsItsHolders(t *testing.T) {
	onCards(t, func(t *gridtest.T, d *grid.Device) {
		permits, inside := grid.Upload(d, "permits", []int32{3}), grid.Upload(d, "inside", []int32{0})
		require.NoError(t, d.LaunchFunc(grid.Cover(15, 5), func(t *grid.Thread) {
			coop.SemaphoreAt(permits, 0).Do(t, func() {
				t.Assert(atomics.Add(t, inside, 0, 1) < 3, "at most three are inside")
				atomics.Sub(t, inside, 0, 1)
			})
		}))
		assert.Equal(t, []int32{3}, permits.Download())
	})
}

func TestSemaphoreHandsDataOver(t *testing.T) {
	onCards(t, func(t *gridtest.T, d *grid.Device) {
		ready, data := coop.NewSemaphore(d, "ready", 0), grid.Alloc[int32](d, "data", 1)
		require.NoError(t, d.LaunchFunc(grid.Cover(2, 1), func(t *grid.Thread) {
			if t.BlockIdx.X == 0 {
				ready.Acquire(t)
				t.Assert(!ready.TryAcquire(t), "there was one permit")
				increment(t, data, 0)
			} else {
				data.Store(t, 0, 41)
				ready.Release(t)
			}
		}))
		assert.Equal(t, []int32{42}, data.Download())
	})
}
