package fence_test

import (
	"fmt"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
)

// One block hands a value to another. Both sides fence.
func ExampleDevice() {
	dev := grid.NewDevice(grid.Simulate(1))
	defer dev.Close()

	data, ready := grid.Alloc[int32](dev, "data", 1), grid.Upload(dev, "ready", []int32{0})
	err := dev.LaunchFunc(grid.Cover(2, 1), func(t *grid.Thread) {
		if t.BlockIdx.X == 0 {
			data.Store(t, 0, 42)
			fence.Device(t)
			atomics.Store(t, ready, 0, 1)
			return
		}
		for atomics.Load(t, ready, 0) == 0 {
			t.Sleep(100)
		}
		fence.Device(t)
		t.Printf("received %d\n", data.Load(t, 0))
	})
	fmt.Println(err)
	// Output:
	// received 42
	// <nil>
}
