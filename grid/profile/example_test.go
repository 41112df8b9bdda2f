package profile_test

import (
	"fmt"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/profile"
	"github.com/simt/simt/sharedmem"
)

type transpose struct{ in, out grid.Matrix[float32] }

func (k *transpose) Run(t *grid.Thread) {
	tile := sharedmem.Array[float32](t, "tile", 32*32).Matrix(32)
	x, y := t.ThreadIdx.X, t.ThreadIdx.Y
	tile.Store(t, y, x, k.in.Load(t, y, x))
	t.SyncThreads()
	k.out.Store(t, y, x, tile.Load(t, x, y))
}

func Example() {
	p := profile.New()
	dev := grid.NewDevice(p.Option())
	defer dev.Close()
	k := &transpose{grid.Upload(dev, "in", make([]float32, 1024)).Matrix(32), grid.Alloc[float32](dev, "out", 1024).Matrix(32)}
	if err := dev.Launch(grid.Config{Grid: grid.Dim(1), Block: grid.Dim(32, 32)}, k); err != nil {
		fmt.Println(err)
	}
	fmt.Print(p.Report())
	fmt.Println(p.Report().Buffer("tile").Loads().Total().BankConflicts, "conflicts in loads of the tile")
	// Output:
	// profile_test.transpose on Hopper: grid 1, block 32x32, 4096 shared bytes
	// occupancy 100% (blocks per SM: 2, limited by threads)
	//                                            lanes   wave-       bank  sectors   excess  barrier
	// line                operation    requests   /req  fronts  conflicts     /req  sectors    waits
	// example_test.go:16  load in            32   32.0       -          -      4.0        0        -
	// example_test.go:16  store tile         32   32.0      32          0        -        -        -
	// example_test.go:17  SyncThreads        32   32.0       -          -        -        -        0
	// example_test.go:18  load tile          32   32.0    1024        992        -        -        -
	// example_test.go:18  store out          32   32.0       -          -      4.0        0        -
	// total                                 160   32.0    1056        992      4.0        0        0
	// 992 conflicts in loads of the tile
}
