package examples_test

import (
	"fmt"
	"slices"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/sharedmem"
)

type dot struct{ x, y, sum grid.Buffer[float32] }

//simt:kernel
func (k *dot) Run(t *grid.Thread) {
	s := sharedmem.Array[float32](t, "s", 256)
	id := t.ThreadIdx.X
	var v float32
	for i := t.GlobalX(); i < k.x.Len(); i += t.GridDim.X * t.BlockDim.X {
		v += k.x.Load(t, i) * k.y.Load(t, i)
	}
	s.Store(t, id, v)
	t.SyncThreads()
	for d := 128; d >= 32; d /= 2 {
		if id < d {
			s.Store(t, id, s.Load(t, id)+s.Load(t, id+d))
		}
		t.SyncThreads()
	}
	if id < 32 {
		v = s.Load(t, id)
		for d := 16; d > 0; d /= 2 {
			v += warp.ShuffleDown(t, warp.Full, v, d)
		}
		if id == 0 {
			atomics.Add(t, k.sum, 0, v)
		}
	}
}

// This is the kernel that the porting guide shows.
func Example() {
	hostX, hostY := slices.Repeat([]float32{1, 2}, 1000), slices.Repeat([]float32{3, 4}, 1000)
	d := grid.NewDevice()
	defer d.Close()
	k := &dot{
		x:   grid.Upload(d, "x", hostX),
		y:   grid.Upload(d, "y", hostY),
		sum: grid.Upload(d, "sum", []float32{0}),
	}
	err := d.Launch(grid.Config{Grid: grid.Dim(4), Block: grid.Dim(256)}, k)
	result := k.sum.Download()[0]
	fmt.Println(result, err)
	// Output: 11000 <nil>
}
