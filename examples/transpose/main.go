// Transpose turns a matrix in three ways: directly, through a tile in shared
// memory, and through a padded tile that has no bank conflicts.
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

	const rows, cols = 600, 450
	in := randomMatrix(rows, cols)
	for _, v := range variants {
		out, err := v.transpose(d, in, rows, cols)
		if err != nil {
			return err
		}
		fmt.Printf("%-6s %d × %d, equal to plain Go's: %v\n", v.name, rows, cols, slices.Equal(out, plainTranspose(in, rows, cols)))
	}
	return nil
}

type variant struct {
	name   string
	kernel func(matrices) grid.Kernel
}

var variants = []variant{
	{"naive", func(m matrices) grid.Kernel { return &naive{m} }},
	{"tiled", func(m matrices) grid.Kernel { return &tiled{m} }},
	{"padded", func(m matrices) grid.Kernel { return &padded{m} }},
}

func (v variant) transpose(d *grid.Device, host []float32, rows, cols int) ([]float32, error) {
	in, out := grid.Upload(d, "in", host), grid.Alloc[float32](d, "out", rows*cols)
	defer in.Free()
	defer out.Free()
	c := grid.Config{
		Grid:  grid.Dim((cols+tileSize-1)/tileSize, (rows+tileSize-1)/tileSize),
		Block: grid.Dim(tileSize, blockRows),
	}
	if err := d.Launch(c, v.kernel(matrices{in.Matrix(cols), out.Matrix(rows)})); err != nil {
		return nil, err
	}
	return out.Download(), nil
}

func plainTranspose(in []float32, rows, cols int) []float32 {
	out := make([]float32, len(in))
	for i, v := range in {
		out[i%cols*rows+i/cols] = v
	}
	return out
}

func randomMatrix(rows, cols int) []float32 {
	r, m := rand.New(rand.NewPCG(1, 2)), make([]float32, rows*cols)
	for i := range m {
		m[i] = r.Float32()
	}
	return m
}
