package sharedmem_test

import (
	"fmt"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

// Each block reverses its four elements.
func ExampleArray() {
	dev := grid.NewDevice()
	defer dev.Close()

	data := grid.Upload(dev, "data", []int32{1, 2, 3, 4, 5, 6, 7, 8})
	err := dev.LaunchFunc(grid.Cover(8, 4), func(t *grid.Thread) {
		s := sharedmem.Array[int32](t, "s", 4)
		s.Store(t, t.ThreadIdx.X, data.Load(t, t.GlobalX()))
		t.SyncThreads()
		data.Store(t, t.GlobalX(), s.Load(t, 3-t.ThreadIdx.X))
	})
	fmt.Println(data.Download(), err)
	// Output: [4 3 2 1 8 7 6 5] <nil>
}

// The launch decides the size.
func ExampleDynamic() {
	dev := grid.NewDevice()
	defer dev.Close()

	err := dev.LaunchFunc(grid.Config{Grid: grid.Dim(1), Block: grid.Dim(1), SharedBytes: 64}, func(t *grid.Thread) {
		t.Printf("%d floats or %d doubles\n", sharedmem.Dynamic[float32](t).Len(), sharedmem.Dynamic[float64](t).Len())
	})
	fmt.Println(err)
	// Output:
	// 16 floats or 8 doubles
	// <nil>
}
