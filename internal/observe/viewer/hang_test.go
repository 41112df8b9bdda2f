package viewer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/hostmap"
)

func awaitFlag(t *grid.Thread, flag grid.Buffer[int32]) {
	for atomics.Load(t, flag, 0) == 0 {
	}
}

// waits spells each wait of a hang as "who × how many: on what → who could end it", with "perhaps" before those who are merely left.
func (d *document) waits() (all []string) {
	for _, m := range d.Moments {
		for _, w := range m.Waits {
			e := d.Events[w.First-1]
			var helpers []string
			for _, helper := range e.Helpers {
				helpers = append(helpers, d.who(helper))
			}
			if e.Unsure {
				helpers[0] = "perhaps " + helpers[0]
			}
			all = append(all, strings.TrimSpace(fmt.Sprintf("%s ×%d: %s → %s", d.who(w.First), w.Count, e.Stuck, strings.Join(helpers, ", "))))
		}
	}
	return all
}

func TestAHangShowsWhoWaitsForWhom(t *testing.T) {
	ctx := context.Background()
	oneSM := grid.Hopper
	oneSM.SMs = 1
	for name, c := range map[string]struct {
		arch grid.Arch
		run  func(d *grid.Device, flag grid.Buffer[int32]) error
		want []string // patterns
	}{
		"a block barrier": {run: func(d *grid.Device, flag grid.Buffer[int32]) error {
			return d.LaunchFunc(grid.Cover(80, 40), func(t *grid.Thread) {
				if t.ThreadIdx.X == 35 {
					awaitFlag(t, flag)
				}
				t.SyncThreads()
				atomics.Store(t, flag, 0, 1)
			})
		}, want: []string{
			`block 0 thread 35 ×2: spinning on flag\[0\], which stays 0 → perhaps block 0 thread 0`,
			`block 0 thread 0 ×78: waiting at SyncThreads → block 0 thread 35`,
			`host ×1: waiting for viewer.\S+ → block 0 thread 0, block 0 thread 35`,
		}},
		"a warp call": {run: func(d *grid.Device, _ grid.Buffer[int32]) error {
			return d.LaunchFunc(grid.Cover(32, 32), func(t *grid.Thread) {
				if t.ThreadIdx.X != 7 {
					warp.Sync(t, warp.Full)
				}
				t.SyncThreads()
			})
		}, want: []string{`thread 0 ×31: waiting at warp.Sync → thread 7`, `thread 7 ×1: waiting at SyncThreads → thread 0`, `host ×1: .*`}},
		"lockstep": {arch: grid.Pascal, run: func(d *grid.Device, flag grid.Buffer[int32]) error {
			return d.LaunchFunc(grid.Cover(2, 2), func(t *grid.Thread) {
				for atomics.CAS(t, flag, 0, 0, 1) != 0 {
				}
				atomics.Exch(t, flag, 0, 0)
			})
		}, want: []string{`thread \d ×1: spinning on flag\[0\], which stays 1 → thread \d`, `thread \d ×1: waiting for its warp to reconverge → thread \d`, `host ×1: .*`}},
		"two locks": {run: func(d *grid.Device, _ grid.Buffer[int32]) error {
			locks := zeros(d, "locks", 2)
			return d.LaunchFunc(grid.Config{Grid: grid.Dim(2), Block: grid.Dim(1), Cooperative: true}, func(t *grid.Thread) {
				atomics.CAS(t, locks, t.BlockIdx.X, 0, 1)
				coop.SyncGrid(t)
				for atomics.CAS(t, locks, 1-t.BlockIdx.X, 0, 1) != 0 {
				}
			})
		}, want: []string{`block 0 ×1: spinning on locks\[1\], which stays 1 → block 1`, `block 1 ×1: spinning on locks\[0\], which stays 1 → block 0`, `host ×1: .*`}},
		"a flag for each": {run: func(d *grid.Device, _ grid.Buffer[int32]) error {
			flags := zeros(d, "flags", 9)
			return d.LaunchFunc(grid.Cover(9, 1), func(t *grid.Thread) { awaitFlag(t, flags.Offset(t.BlockIdx.X)) })
		}, want: []string{`block 0 ×1: spinning on flags\[0\].* → perhaps .*`, `block 1 ×1: spinning on flags\[1\].*`, `block 2 ×7: .*`, `host ×1: .*`}},
		"the grid's barrier": {run: func(d *grid.Device, flag grid.Buffer[int32]) error {
			return d.LaunchFunc(grid.Config{Grid: grid.Dim(3), Block: grid.Dim(1), Cooperative: true}, func(t *grid.Thread) {
				if t.BlockIdx.X == 2 {
					awaitFlag(t, flag)
				}
				coop.SyncGrid(t)
			})
		}, want: []string{`block 2 ×1: spinning .* → perhaps block 0`, `block 0 ×2: waiting at coop.SyncGrid → block 2`, `host ×1: .*`}},
		"no room": {arch: oneSM, run: func(d *grid.Device, flag grid.Buffer[int32]) error {
			return d.LaunchFunc(grid.Config{Grid: grid.Dim(42), Block: grid.Dim(1)}, func(t *grid.Thread) { awaitFlag(t, flag) })
		}, want: []string{`block \d+ ×32: spinning .* → perhaps block \d+`, `block \d+ ×10: unable to start, since no SM has room for it → block \d+`, `host ×1: .*`}},
		"no room for a block that would arrive": {arch: oneSM, run: func(d *grid.Device, arrived grid.Buffer[int32]) error {
			return d.LaunchFunc(grid.Cover(33, 1), func(t *grid.Thread) {
				for atomics.Add(t, arrived, 0, 1); atomics.Load(t, arrived, 0) < 33; {
				}
			})
		}, want: []string{`block \d+ ×32: spinning .* → block \d+`, `block \d+ ×1: unable to start.*`, `host ×1: .*`}},
		"a cluster's barrier": {run: func(d *grid.Device, flag grid.Buffer[int32]) error {
			return d.LaunchFunc(grid.Config{Grid: grid.Dim(6), Block: grid.Dim(1), Cluster: grid.Dim(3)}, func(t *grid.Thread) {
				switch t.BlockIdx.X {
				case 4: // it has arrived, so it is not the one that block 3 lacks
					coop.ArriveCluster(t)
					awaitFlag(t, flag)
				case 5:
					awaitFlag(t, flag)
				default:
					coop.SyncCluster(t)
				}
			})
		}, want: []string{`block 4 ×1: spinning .*`, `block 3 ×1: waiting at coop.SyncCluster → block 5`, `block 5 ×1: spinning .*`, `host ×1: .*`}},
		"an mbarrier": {run: func(d *grid.Device, _ grid.Buffer[int32]) error {
			return d.LaunchFunc(grid.Cover(3, 3), func(t *grid.Thread) {
				if full := coop.NewBarrier(t, "full", 3); t.ThreadIdx.X != 1 {
					full.ArriveAndWait()
				}
				t.SyncThreads()
			})
		}, want: []string{`thread 0 ×2: waiting for phase 0 of full\[0\] → perhaps thread 1`, `thread 1 ×1: waiting at SyncThreads → thread 0`, `host ×1: .*`}},
		"a launch behind the one that needs it": {run: func(d *grid.Device, flag grid.Buffer[int32]) error {
			a, b, done := d.NewStream(), d.NewStream(), d.NewEvent()
			_ = a.LaunchFunc(grid.Cover(1, 1), func(t *grid.Thread) { awaitFlag(t, flag) })
			_ = a.Record(done)
			_ = b.Wait(done)
			_ = b.LaunchFunc(grid.Cover(1, 1), func(t *grid.Thread) { atomics.Store(t, flag, 0, 1) })
			return b.Synchronize(ctx)
		}, want: []string{
			`launch 1 block 0 ×1: spinning .* → perhaps stream 2`,
			`stream 2 ×1: waiting for an event of stream 1 → launch 1 block 0`,
			`host ×1: waiting for viewer.\S+ \(launch 2\) in stream 2 → stream 2`,
		}},
		"a dependent launch": {run: func(d *grid.Device, flag grid.Buffer[int32]) error {
			s := d.NewStream()
			_ = s.LaunchFunc(grid.Cover(1, 1), func(t *grid.Thread) { t.LaunchDependents(); awaitFlag(t, flag) })
			_ = s.LaunchFunc(grid.Config{Grid: grid.Dim(1), Block: grid.Dim(1), Dependent: true}, func(t *grid.Thread) { t.SyncGridDependency() })
			return s.Synchronize(ctx)
		}, want: []string{`launch 1 block 0 ×1: spinning .* → perhaps launch 2 block 0`, `launch 2 block 0 ×1: waiting for viewer.\S+ \(launch 1\) in stream 1 → launch 1 block 0`, `host ×1: .*`}},
		"the host's copy": {run: func(d *grid.Device, flag grid.Buffer[int32]) error {
			_ = d.NewStream().LaunchFunc(grid.Cover(1, 1), func(t *grid.Thread) { awaitFlag(t, flag) })
			return flag.CopyFrom([]int32{1})
		}, want: []string{`block 0 ×1: spinning .* → perhaps host`, `host ×1: waiting for its turn in the default stream → block 0`}},
		"host threads": {run: func(d *grid.Device, _ grid.Buffer[int32]) (err error) {
			defer func() { _ = recover() }() // a poll of the host's can only panic
			mapped, _ := hostmap.Alloc[int32](d, "mapped", 1)
			mapped.Store(0, 0)
			d.Go(func() {
				for hostmap.AtomicLoad(mapped, 0) == 0 {
				}
			})()
			return nil
		}, want: []string{`host thread 1 ×1: spinning on mapped\[0\], which stays 0 → perhaps host`, `host ×1: waiting for host thread 1 → host thread 1`}},
	} {
		t.Run(name, func(t *testing.T) {
			if c.arch.Name == "" {
				c.arch = grid.Hopper
			}
			doc := traceOf(t, MaxEvents, func(d *grid.Device) error { return c.run(d, zeros(d, "flag", 1)) }, grid.WithArch(c.arch))
			got := doc.waits()
			require.Len(t, got, len(c.want), strings.Join(got, "\n"))
			for i, want := range c.want {
				assert.Regexp(t, "^"+want+"$", got[i])
			}
			m := doc.Moments[0]
			assert.Equal(t, []any{levelError, "waits", m.Waits[0].First}, []any{m.Level, m.Panel, m.At})
			assert.False(t, slices.ContainsFunc(doc.Events, func(e eventDoc) bool { return doc.Sites[e.Site-1].Op == opAwait }), "nothing has ended")
		})
	}
}

func TestASpinNamesAllThatItPolls(t *testing.T) {
	doc := traceOf(t, MaxEvents, func(d *grid.Device) error {
		a, b, s := zeros(d, "a", 1), zeros(d, "b", 1), d.NewStream()
		_ = s.LaunchFunc(grid.Cover(1, 1), func(t *grid.Thread) {
			for atomics.Load(t, a, 0)+atomics.Load(t, b, 0) == 0 {
			}
		})
		_ = s.Record(d.NewEvent())
		return s.Synchronize(context.Background())
	})
	assert.Equal(t, []string{"block 0 ×1: spinning on a[0], which stays 0 →", "host ×1: waiting for the work in stream 1 → block 0"}, doc.waits())
	assert.Contains(t, doc.Events[doc.Moments[0].At-1].Remedy, "Its loop also reads b[0].")
}

func TestAHangAfterTheKeptPartStillShowsItsWaits(t *testing.T) {
	doc := traceOf(t, 400, func(d *grid.Device) error {
		own, flag, x := zeros(d, "own", 2), zeros(d, "flag", 1), zeros(d, "x", 1)
		return d.LaunchFunc(grid.Config{Grid: grid.Dim(2), Block: grid.Dim(1), Cooperative: true}, func(t *grid.Thread) {
			x.Store(t, 0, int32(1+t.BlockIdx.X))
			coop.SyncGrid(t)
			busy(t, own)
			awaitFlag(t, flag)
		})
	})
	assert.Contains(t, doc.Cut, "and then where its threads stopped")
	assert.Equal(t, "block 0 ×2: spinning on flag[0], which stays 0 →", doc.waits()[0])
}

func TestALargeHangMarksSomeThreadsAndCountsAll(t *testing.T) {
	doc := traceOf(t, 400, func(d *grid.Device) error {
		flag := zeros(d, "flag", 1)
		return d.LaunchFunc(grid.Cover(4*1024, 1024), func(t *grid.Thread) {
			if t.ThreadIdx.X == 1023 {
				awaitFlag(t, flag)
			}
			t.SyncThreads()
		})
	})
	assert.Contains(t, doc.waits(), "block 0 thread 0 ×4092: waiting at SyncThreads → block 0 thread 1023")
	assert.Less(t, len(doc.Events), 400+mostMarks+8)
}
