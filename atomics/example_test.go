package atomics_test

import (
	"fmt"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
)

func ExampleAdd() {
	dev := grid.NewDevice()
	defer dev.Close()

	count := grid.Upload(dev, "count", []int32{0})
	err := dev.LaunchFunc(grid.Cover(1024, 256), func(t *grid.Thread) { atomics.Add(t, count, 0, 1) })
	fmt.Println(count.Download(), err)
	// Output: [1024] <nil>
}

// A lock must acquire and release: a relaxed CAS orders nothing but the lock word.
func ExampleCAS() {
	dev := grid.NewDevice(grid.Simulate(1))
	defer dev.Close()

	lock, total := grid.Upload(dev, "lock", []int32{0}), grid.Upload(dev, "total", []int32{0})
	err := dev.LaunchFunc(grid.Cover(50, 1), func(t *grid.Thread) {
		for atomics.CAS(t, lock, 0, 0, 1, atomics.Acquire) != 0 {
			t.Sleep(100)
		}
		total.Store(t, 0, total.Load(t, 0)+2)
		atomics.Store(t, lock, 0, 0, atomics.Release)
	})
	fmt.Println(total.Download(), err)
	// Output: [100] <nil>
}
