// Lastblock sums floats in a single launch: the last block to finish adds up the
// others' results. Unlike an atomic add of floats, that gives the same bits in
// every run. It needs a fence on each side; remove one and run the test.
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
	total, err := sum(d, values, 128)
	d.Close()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("the sum of %d values is %.0f; plain Go finds %.0f\n", len(values), total, plainSum(values))
}

func sum(d *grid.Device, values []float32, blocks int) (float32, error) {
	k := &reduce{
		in:      grid.Upload(d, "in", values),
		parts:   grid.Alloc[float32](d, "parts", blocks),
		total:   grid.Alloc[float32](d, "total", 1),
		tickets: grid.Upload(d, "tickets", []uint32{0}),
	}
	if err := d.Launch(grid.Config{Grid: grid.Dim(blocks), Block: grid.Dim(blockSize)}, k); err != nil {
		return 0, err
	}
	return k.total.Download()[0], nil
}

func plainSum(values []float32) (sum float64) {
	for _, v := range values {
		sum += float64(v)
	}
	return sum
}

func randomValues(n int) []float32 {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range values {
		values[i] = r.Float32()
	}
	return values
}
