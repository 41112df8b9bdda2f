// Gridsync sums an array in one cooperative launch, with a barrier across the
// whole grid between the blocks' sums and the sum of those.
package main

//go:generate go run github.com/simt/simt/cmd/simt gen

import (
	"fmt"
	"log"
	"math/rand/v2"

	"github.com/simt/simt/grid"
)

func main() {
	d := grid.NewDevice()
	values := randomValues(1 << 18)
	total, err := sum(d, values, d.Arch().SMs)
	d.Close()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the sum of %d values is %d; plain Go finds %d\n", len(values), total, plainSum(values))
}

// sum fails if the card cannot hold all the blocks at once; Device.ResidentBlocks gives the limit.
func sum(d *grid.Device, values []int64, blocks int) (int64, error) {
	k := &reduce{
		in:    grid.Upload(d, "in", values),
		parts: grid.Alloc[int64](d, "parts", blocks),
		total: grid.Alloc[int64](d, "total", 1),
	}
	if err := d.Launch(grid.Config{Grid: grid.Dim(blocks), Block: grid.Dim(blockSize), Cooperative: true}, k); err != nil {
		return 0, err
	}
	return k.total.Download()[0], nil
}

func plainSum(values []int64) (sum int64) {
	for _, v := range values {
		sum += v
	}
	return sum
}

func randomValues(n int) []int64 {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]int64, n)
	for i := range values {
		values[i] = r.Int64N(1 << 40)
	}
	return values
}
