package algo_test

import (
	"fmt"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
)

func ExampleBlockExclusiveSum() {
	d := grid.NewDevice()
	defer d.Close()
	b := grid.Upload(d, "lengths", []int32{3, 1, 4, 1, 5})
	err := d.LaunchFunc(grid.Cover(5, 5), func(t *grid.Thread) {
		offset, _ := algo.BlockExclusiveSum(t, b.Load(t, t.Rank()))
		b.Store(t, t.Rank(), offset)
	})
	fmt.Println(b.Download(), err)
	// Output: [0 3 4 8 9] <nil>
}

func ExampleDeviceSum() {
	d := grid.NewDevice()
	defer d.Close()
	fmt.Println(algo.DeviceSum(d, grid.Upload(d, "in", []float32{0.5, 1, 2})))
	// Output: 3.5 <nil>
}

func ExampleDeviceSelectIf() {
	d := grid.NewDevice()
	defer d.Close()
	in, out := grid.Upload(d, "in", []int32{3, -1, 4, -1, 5}), grid.Alloc[int32](d, "out", 5)
	n, err := algo.DeviceSelectIf(d, in, out, func(v int32) bool { return v > 0 })
	fmt.Println(out.Slice(0, n).Download(), err)
	// Output: [3 4 5] <nil>
}

func ExampleDeviceSortPairs() {
	d := grid.NewDevice()
	defer d.Close()
	keys, letters := grid.Upload(d, "keys", []float32{2.5, -1, 7, 0}), grid.Upload(d, "letters", []byte("msti"))
	err := algo.DeviceSortPairs(d, keys, keys, letters, letters)
	fmt.Println(keys.Download(), string(letters.Download()), err)
	// Output: [-1 0 2.5 7] simt <nil>
}

type span struct{ lo, hi float32 }

func merge(a, b span) span { return span{min(a.lo, b.lo), max(a.hi, b.hi)} }

type merging struct{ algo.Pass[span] }

//simt:kernel
func (k *merging) Run(t *grid.Thread) { k.Apply(t, merge) }

func ExamplePass() {
	d := grid.NewDevice()
	defer d.Close()
	spans := grid.Upload(d, "spans", []span{{2, 3}, {-1, 1}, {5, 8}})
	fmt.Println(algo.DeviceReduceWith[merging](d, spans, span{}))
	err := algo.DeviceInclusiveScanWith[merging](d, spans, spans)
	fmt.Println(spans.Download(), err)
	// Output:
	// {-1 8} <nil>
	// [{2 3} {-1 3} {-1 8}] <nil>
}
