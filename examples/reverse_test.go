package examples_test

import (
	"fmt"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

// The README shows this kernel.

type reverse struct{ data grid.Buffer[int32] }

//simt:kernel
func (k *reverse) Run(t *grid.Thread) {
	tile, id := sharedmem.Array[int32](t, "tile", 64), t.ThreadIdx.X
	tile.Store(t, id, k.data.Load(t, id))
	t.SyncThreads()
	k.data.Store(t, id, tile.Load(t, 63-id))
}

func Example_reverse() {
	d := grid.NewDevice(grid.Simulate(0))
	defer d.Close()
	k := &reverse{grid.Upload(d, "data", append(make([]int32, 61), 1, 2, 3))}
	err := d.Launch(grid.Cover(64, 64), k)
	fmt.Println(k.data.Download()[:4], err)
	// Output: [3 2 1 0] <nil>
}
