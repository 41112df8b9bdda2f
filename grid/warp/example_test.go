package warp_test

import (
	"fmt"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
)

// Five shuffles leave a warp's sum in lane 0.
func ExampleShuffleDown() {
	dev := grid.NewDevice()
	defer dev.Close()

	sum := grid.Alloc[int32](dev, "sum", 1)
	err := dev.LaunchFunc(grid.Cover(warp.Size, warp.Size), func(t *grid.Thread) {
		v := int32(t.Lane())
		for d := warp.Size / 2; d > 0; d /= 2 {
			v += warp.ShuffleDown(t, warp.Full, v, d)
		}
		if t.Lane() == 0 {
			sum.Store(t, 0, v)
		}
	})
	fmt.Println(sum.Download(), err)
	// Output: [496] <nil>
}

// A ballot before a branch gives the mask for warp calls inside it.
func ExampleBallot() {
	dev := grid.NewDevice()
	defer dev.Close()

	err := dev.LaunchFunc(grid.Cover(8, 8), func(t *grid.Thread) {
		odd := t.Lane()%2 == 1
		if mask := warp.Ballot(t, warp.Full, odd); odd {
			if sum := warp.ReduceAdd(t, mask, int32(t.Lane())); t.Lane() == 1 {
				t.Printf("lanes %08b add up to %d\n", mask, sum)
			}
		}
	})
	fmt.Println(err)
	// Output:
	// lanes 10101010 add up to 16
	// <nil>
}
