// Reduction sums an array by each of the classic steps, from a naive tree in
// shared memory to shuffles and a library call.
package main

//go:generate go run github.com/simt/simt/cmd/simt gen

import (
	"fmt"
	"log"
	"math/rand/v2"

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
	fmt.Printf("%-12s %d\n", "plain Go", plainSum(values))
	for _, s := range steps {
		total, err := s.sum(d, values)
		if err != nil {
			return err
		}
		fmt.Printf("%-12s %d\n", s.name, total)
	}
	return nil
}

// A step is one way to sum.
type step struct {
	name      string
	perThread int // elements
	kernel    func(sums) grid.Kernel
}

var steps = []step{
	{"interleaved", 1, func(s sums) grid.Kernel { return &interleaved{s} }},
	{"strided", 1, func(s sums) grid.Kernel { return &strided{s} }},
	{"sequential", 1, func(s sums) grid.Kernel { return &sequential{s} }},
	{"addOnLoad", 2, func(s sums) grid.Kernel { return &addOnLoad{s} }},
	{"lastWarp", 2, func(s sums) grid.Kernel { return &lastWarp{s} }},
	{"shuffled", 2, func(s sums) grid.Kernel { return &shuffled{s} }},
	{"gridStride", 8, func(s sums) grid.Kernel { return &gridStride{s} }},
	{"library", 8, func(s sums) grid.Kernel { return &library{s} }},
}

// sum launches the step's kernel on its own results until one is left.
func (s step) sum(d *grid.Device, values []int32) (int32, error) {
	if len(values) == 0 {
		return 0, nil
	}
	in := grid.Upload(d, "in", values)
	defer func() { in.Free() }()
	for in.Len() > 1 {
		c := grid.Cover((in.Len()+s.perThread-1)/s.perThread, blockSize)
		out := grid.Alloc[int32](d, "out", c.Grid.X)
		err := d.Launch(c, s.kernel(sums{in, out}))
		in.Free()
		if in = out; err != nil {
			return 0, err
		}
	}
	return in.Download()[0], nil
}

func plainSum(values []int32) (sum int32) {
	for _, v := range values {
		sum += v
	}
	return sum
}

func randomValues(n int) []int32 {
	r, values := rand.New(rand.NewPCG(1, 2)), make([]int32, n)
	for i := range values {
		values[i] = r.Int32N(1000)
	}
	return values
}
