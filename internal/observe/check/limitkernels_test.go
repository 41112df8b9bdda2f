package check_test

import (
	"errors"
	"os"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/ptx"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/sharedmem"
)

// The programs of docs/findings/limits.md, which shows them as they stand here.

func untakenPath(d *grid.Device) error {
	lock, waits := zeros(d, "lock", 1), zeros(d, "waits", 1)
	return d.LaunchFunc(shape(3, 1), func(t *grid.Thread) {
		for atomics.CAS(t, lock, 0, 0, 1) != 0 {
			waits.Store(t, 0, int32(1+t.BlockIdx.X)) // a race, once two wait
		}
		atomics.Exch(t, lock, 0, 0)
	})
}

func orderedByLuck(d *grid.Device) error {
	lock, table := coop.NewMutex(d, "lock"), zeros(d, "table", 1)
	return d.LaunchFunc(shape(2, 1), func(t *grid.Thread) {
		if t.BlockIdx.X == 0 {
			table.Store(t, 0, 1) // a race, unless block 0 has the lock first
		}
		lock.Do(t, func() { table.Load(t, 0) })
	})
}

func overwrittenStore(d *grid.Device) error {
	bell := zeros(d, "bell", 1)
	return d.LaunchFunc(shape(3, 1), func(t *grid.Thread) {
		if t.BlockIdx.X < 2 {
			atomics.Store(t, bell, 0, int32(1+t.BlockIdx.X))
		} else if atomics.Load(t, bell, 0) != 0 {
			bell.Store(t, 0, 0) // races with the store that it did not read
		}
	})
}

func narrowBehindWide(d *grid.Device) error {
	x := zeros(d, "x", 1)
	return d.LaunchFunc(shape(2, 2), func(t *grid.Thread) {
		if t.GlobalX() < 3 {
			atomics.Add(t, x, 0, 1)
		} else {
			atomics.Add(t, x, 0, 1, atomics.Block) // races with block 0's
		}
	})
}

func atomicData(d *grid.Device) error {
	total, ticket := zeros(d, "total", 1), zeros(d, "ticket", 1)
	return d.LaunchFunc(shape(2, 1), func(t *grid.Thread) {
		atomics.Add(t, total, 0, 1)
		if atomics.Add(t, ticket, 0, 1) == 1 { // no fence before it, or after
			t.Assert(atomics.Load(t, total, 0) == 2, "stale")
		}
	})
}

func checkThenAct(d *grid.Device) error {
	taken, winners := zeros(d, "taken", 1), zeros(d, "winners", 1)
	return d.LaunchFunc(shape(2, 1), func(t *grid.Thread) {
		if taken.Load(t, 0) == 0 { // should be a CAS
			taken.Store(t, 0, 1)
			t.Assert(atomics.Add(t, winners, 0, 1) == 0, "two have won")
		}
	})
}

func lateReader(d *grid.Device) error {
	x, left := zeros(d, "x", 256+160), zeros(d, "left", 1)
	return d.LaunchFunc(shape(1, 160), func(t *grid.Thread) {
		x.Store(t, 256+t.Rank(), 1)
		for i := range 255 {
			x.Load(t, 1+i)
		}
		if t.SyncThreads(); t.Rank() < 8 {
			x.Load(t, 0)
			warp.Any(t, 0xff, true)
			if t.Rank() != 3 { // thread 3's load is not released
				fence.Block(t)
			}
			if atomics.Add(t, left, 0, 1, atomics.Acquire) == 7 {
				x.Store(t, 0, 1)
			}
		}
	})
}

func roundsByArgument(d *grid.Device) error {
	sweep := func(t *grid.Thread, colour int) {
		if t.Rank()%2 == colour {
			t.SyncThreads()
		}
	}
	return d.LaunchFunc(shape(1, 2), func(t *grid.Thread) {
		for round := range 4 {
			sweep(t, round%2)
		}
	})
}

func capturedVariable(d *grid.Device) error {
	odd := 0
	return d.LaunchFunc(shape(2, 2), func(t *grid.Thread) {
		odd += t.GlobalX() % 2
	})
}

func garbageAsKey(d *grid.Device) error {
	hits := zeros(d, "hits", 1)
	return d.LaunchFunc(shape(1, 1), func(t *grid.Thread) {
		keys := sharedmem.Array[int](t, "keys", 1)
		if keys.Load(t, 0) == (t.Rank()+1001)*1003 {
			hits.Store(t, 0, 1)
		}
	})
}

func garbageInScratch(d *grid.Device) error {
	fresh, part, out := grid.Alloc[int32](d, "fresh", 2), zeros(d, "part", 2), zeros(d, "out", 1)
	return errors.Join(
		d.LaunchFunc(shape(1, 1), func(t *grid.Thread) { part.Store(t, 1, fresh.Load(t, 1)) }),
		d.LaunchFunc(shape(1, 1), func(t *grid.Thread) { out.Store(t, 0, part.Load(t, 0)) }),
	)
}

func waitForLaterBlock(d *grid.Device) error {
	flag := zeros(d, "flag", 1)
	return d.LaunchFunc(shape(2, 1), func(t *grid.Thread) {
		for t.BlockIdx.X == 0 && atomics.Load(t, flag, 0) == 0 {
		}
		atomics.Store(t, flag, 0, 1)
	})
}

func pathCompression(d *grid.Device) error {
	parent := grid.Upload(d, "parent", []int{0, 0, 1, 2})
	return d.LaunchFunc(shape(1, 4), func(t *grid.Thread) {
		v := t.Rank()
		parent.Store(t, v, parent.Load(t, parent.Load(t, v))) // any ancestor will do
	})
}

func lockstepLanes(d *grid.Device) error {
	x := zeros(d, "x", 32)
	return d.LaunchFunc(shape(1, 32), func(t *grid.Thread) {
		x.Store(t, t.Lane(), 1)
		x.Load(t, t.Lane()^1)
	})
}

func byteOfAFlag(d *grid.Device) error {
	data, ready := zeros(d, "data", 1), zeros(d, "ready", 1).Volatile()
	return d.LaunchFunc(shape(2, 1), func(t *grid.Thread) {
		if t.BlockIdx.X == 0 {
			data.Store(t, 0, 1)
			fence.Device(t)
			grid.View[uint8](ready).Store(t, 1, 1)
		} else if ready.Load(t, 0) != 0 {
			fence.Device(t)
			data.Load(t, 0)
		}
	})
}

func fenceInEarlierKernel(d *grid.Device) error {
	data, flag, a, b := zeros(d, "data", 1), zeros(d, "flag", 1), d.NewStream(), d.NewStream()
	return errors.Join(
		a.LaunchFunc(shape(1, 1), func(t *grid.Thread) { data.Store(t, 0, 1); fence.Device(t) }),
		a.LaunchFunc(shape(1, 1), func(t *grid.Thread) { atomics.Store(t, flag, 0, 1) }),
		b.LaunchFunc(shape(1, 1), func(t *grid.Thread) {
			if atomics.Load(t, flag, 0) == 1 {
				fence.Device(t)
				data.Load(t, 0)
			}
		}),
		d.Synchronize(ctx),
	)
}

func oneWarpTakesTurns(d *grid.Device) error {
	return d.LaunchFunc(shape(1, 32), func(t *grid.Thread) {
		for round := range 4 {
			if t.Rank()/32 == round { // the block has one warp
				t.SyncThreads()
			}
		}
	})
}

func anyLanesWillDo(d *grid.Device) error {
	out := zeros(d, "out", 32)
	return d.LaunchFunc(shape(1, 32), func(t *grid.Thread) {
		if warp.Any(t, warp.ActiveMask(t), t.Lane() == 5) && t.Lane() == 5 {
			out.Store(t, 5, 1)
		}
	})
}

func garbageThrownAway(d *grid.Device) error {
	fresh, out := grid.Alloc[int32](d, "fresh", 1), zeros(d, "out", 1)
	return d.LaunchFunc(shape(1, 1), func(t *grid.Thread) {
		out.Store(t, 0, fresh.Load(t, 0)&int32(t.Rank()))
	})
}

func garbageInPadding(d *grid.Device) error {
	x := grid.Alloc[int32](d, "x", 4)
	err := errors.Join(
		x.Slice(0, 3).Fill(1),
		d.LaunchFunc(shape(1, 4), func(t *grid.Thread) { x.Store(t, t.Rank(), 2*x.Load(t, t.Rank())) }),
	)
	x.Slice(0, 3).Download()
	return err
}

// branchOnGarbage is shown by its kernel.
func branchOnGarbage(d *grid.Device) error {
	m, err := ptx.Load(os.DirFS("testdata/cuda"), "garbage.ptx")
	if err != nil {
		return err
	}
	k, err := m.Kernel("clampPadding", zeros(d, "out", 32), int32(20))
	if err != nil {
		return err
	}
	return d.Launch(shape(1, 32), k)
}

func longSearch(d *grid.Device) error {
	table := zeros(d, "table", 1)
	return d.LaunchFunc(shape(1, 1), func(t *grid.Thread) {
		for draw := uint32(1); atomics.Load(t, table, 0) != int32(draw); { // ends, after 2³² draws at most
			draw = draw*1664525 + 1013904223
		}
	})
}
