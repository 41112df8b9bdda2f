package coop_test

import (
	"fmt"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/sharedmem"
)

// Each tile of 8 lanes sums its ranks in the block.
func ExampleTiledPartition() {
	d := grid.NewDevice()
	defer d.Close()
	sums := grid.Alloc[int32](d, "sums", 4)
	err := d.LaunchFunc(grid.Cover(32, 32), func(t *grid.Thread) {
		tile := coop.TiledPartition(coop.ThisBlock(t), 8)
		if sum := coop.Reduce(tile, int32(t.Rank()), coop.Plus); tile.Rank() == 0 {
			sums.Store(t, tile.MetaGroupRank(), sum)
		}
	})
	fmt.Println(sums.Download(), err)
	// Output: [28 92 156 220] <nil>
}

// Three blocks reverse an array in place.
func ExampleThisGrid() {
	d := grid.NewDevice()
	defer d.Close()
	b := grid.Upload(d, "b", []int32{1, 2, 3, 4, 5, 6})
	err := d.LaunchFunc(grid.Config{Grid: grid.Dim(3), Block: grid.Dim(2), Cooperative: true}, func(t *grid.Thread) {
		all := coop.ThisGrid(t)
		v := b.Load(t, all.Rank())
		all.Sync()
		b.Store(t, all.Size()-1-all.Rank(), v)
	})
	fmt.Println(b.Download(), err)
	// Output: [6 5 4 3 2 1] <nil>
}

func ExampleBarrier() {
	d := grid.NewDevice()
	defer d.Close()
	out := grid.Alloc[int32](d, "out", 4)
	err := d.LaunchFunc(grid.Cover(4, 4), func(t *grid.Thread) {
		s, barrier := sharedmem.Array[int32](t, "s", 4), coop.NewBarrier(t, "stored", 4)
		s.Store(t, t.Rank(), int32(t.Rank()))
		token := barrier.Arrive()
		own := int32(10 * t.Rank()) // work that needs nobody else
		barrier.Wait(token)
		out.Store(t, t.Rank(), own+s.Load(t, 3-t.Rank()))
	})
	fmt.Println(out.Download(), err)
	// Output: [3 12 21 30] <nil>
}

func ExampleMutex_Do() {
	d := grid.NewDevice()
	defer d.Close()
	m, count := coop.NewMutex(d, "m"), grid.Upload(d, "count", []int32{0})
	err := d.LaunchFunc(grid.Cover(256, 64), func(t *grid.Thread) {
		m.Do(t, func() { count.Store(t, 0, count.Load(t, 0)+1) })
	})
	fmt.Println(count.Download(), err)
	// Output: [256] <nil>
}
