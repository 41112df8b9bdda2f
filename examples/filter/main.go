// Filter keeps an array's positive elements with warp-aggregated atomics: one
// lane reserves room for all of its warp's.
package main

//go:generate go run github.com/simt/simt/cmd/simt gen

import (
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/simt/simt/grid"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	d := grid.NewDevice()
	defer d.Close()

	values := randomValues(100_000)
	for _, v := range variants {
		kept, err := v.filter(d, values)
		if err != nil {
			return err
		}
		slices.Sort(kept)
		fmt.Printf("%-8s kept %d of %d, the same as plain Go: %v\n", v.name, len(kept), len(values), slices.Equal(kept, plainFilter(values)))
	}
	return nil
}

type variant struct {
	name   string
	kernel func(lists) grid.Kernel
}

var variants = []variant{
	{"byBallot", func(l lists) grid.Kernel { return &byBallot{l} }},
	{"byGroup", func(l lists) grid.Kernel { return &byGroup{l} }},
}

// filter returns the positive values, in no particular order.
func (v variant) filter(d *grid.Device, values []int32) ([]int32, error) {
	l := lists{
		in:    grid.Upload(d, "in", values),
		out:   grid.Alloc[int32](d, "out", len(values)),
		count: grid.Upload(d, "count", []int32{0}),
	}
	if err := d.Launch(grid.Cover(len(values), blockSize), v.kernel(l)); err != nil {
		return nil, err
	}
	return l.out.Slice(0, int(l.count.Download()[0])).Download(), nil
}

// plainFilter returns the positive values, sorted.
func plainFilter(values []int32) []int32 {
	kept := slices.DeleteFunc(slices.Clone(values), func(v int32) bool { return v <= 0 })
	slices.Sort(kept)
	return kept
}

func randomValues(n int) []int32 {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]int32, n)
	for i := range values {
		values[i] = r.Int32N(2001) - 1000
	}
	return values
}
