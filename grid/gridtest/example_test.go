package gridtest_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
)

// A load and a store are not an increment, even if each is atomic.
func ExampleExplore() {
	report := gridtest.Explore(func(d *grid.Device) error {
		n := grid.Upload(d, "n", []int32{0})
		err := d.LaunchFunc(grid.Cover(2, 1), func(t *grid.Thread) {
			atomics.Store(t, n, 0, atomics.Load(t, n, 0)+1)
		})
		if err == nil && n.Download()[0] != 2 {
			return errors.New("an update was lost")
		}
		return err
	})
	fmt.Println(report.Failure.Unwrap()[0])
	fmt.Println("after", report.Failure.Preemptions+report.Failure.StaleReads, "preemption or stale read")
	// Output:
	// an update was lost
	// after 1 preemption or stale read
}

// Each of two blocks sets its flag and reads the other's. Without fences, both may read 0.
func ExampleOutcomes() {
	counts, report := gridtest.Outcomes(func(d *grid.Device) (string, error) {
		flags, seen := grid.Upload(d, "flags", []int32{0, 0}), grid.Alloc[int32](d, "seen", 2)
		err := d.LaunchFunc(grid.Cover(2, 1), func(t *grid.Thread) {
			me := t.BlockIdx.X
			atomics.Store(t, flags, me, 1)
			seen.Store(t, me, atomics.Load(t, flags, 1-me))
		})
		return fmt.Sprint(seen.Download()), err
	}, gridtest.Exhaustive())
	fmt.Println(slices.Sorted(maps.Keys(counts)), report.Coverage.Complete)
	// Output: [[0 0] [0 1] [1 0] [1 1]] true
}
