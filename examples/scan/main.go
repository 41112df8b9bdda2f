// Scan computes running sums with warp shuffles: within each warp, then across a
// block's warps, and then across the blocks by scanning their totals.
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
	data := grid.Upload(d, "data", values)
	if err := scan(d, data); err != nil {
		return err
	}
	sums := data.Download()
	fmt.Println("values:", values[:8], "...")
	fmt.Println("sums:  ", sums[:8], "...", sums[len(sums)-1])
	fmt.Println("equal to plain Go's:", slices.Equal(sums, plainScan(values)))
	return nil
}

// scan replaces each element by the sum of those up to it.
func scan(d *grid.Device, data grid.Buffer[int32]) error {
	c := grid.Cover(data.Len(), blockSize)
	totals := grid.Alloc[int32](d, "totals", c.Grid.X)
	defer totals.Free()
	if err := d.Launch(c, &scanBlocks{data, totals}); err != nil || totals.Len() <= 1 {
		return err
	}
	if err := scan(d, totals); err != nil {
		return err
	}
	return d.Launch(c, &addTotals{data, totals})
}

func plainScan(values []int32) []int32 {
	sums := slices.Clone(values)
	for i := 1; i < len(sums); i++ {
		sums[i] += sums[i-1]
	}
	return sums
}

func randomValues(n int) []int32 {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]int32, n)
	for i := range values {
		values[i] = r.Int32N(10)
	}
	return values
}
