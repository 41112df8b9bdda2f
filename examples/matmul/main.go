// Matmul multiplies matrices of any shape, a tile at a time in shared memory.
package main

//go:generate go run github.com/simt/simt/cmd/simt gen

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"

	"github.com/simt/simt/grid"
)

func main() {
	d := grid.NewDevice()
	r := rand.New(rand.NewPCG(1, 2))
	a, b := randomMatrix(r, 150, 200), randomMatrix(r, 200, 100)
	c, err := multiply(d, a, b)
	d.Close()
	if err != nil {
		log.Fatal(err)
	}
	var worst float64
	for i, want := range plainMultiply(a, b).data {
		worst = max(worst, math.Abs(float64(c.data[i]-want)))
	}
	fmt.Printf("%d × %d times %d × %d, within 0.001 of plain Go's: %v\n", a.rows, a.cols, b.rows, b.cols, worst < 0.001)
}

// A matrix is the host's, row after row.
type matrix struct {
	rows, cols int
	data       []float32
}

func multiply(d *grid.Device, a, b matrix) (matrix, error) {
	k := &matmul{
		a: grid.Upload(d, "a", a.data).Matrix(a.cols),
		b: grid.Upload(d, "b", b.data).Matrix(b.cols),
		c: grid.Alloc[float32](d, "c", a.rows*b.cols).Matrix(b.cols),
	}
	c := grid.Config{
		Grid:  grid.Dim((b.cols+tileSize-1)/tileSize, (a.rows+tileSize-1)/tileSize),
		Block: grid.Dim(tileSize, tileSize),
	}
	if err := d.Launch(c, k); err != nil {
		return matrix{}, err
	}
	return matrix{a.rows, b.cols, k.c.Buffer().Download()}, nil
}

func plainMultiply(a, b matrix) matrix {
	c := matrix{a.rows, b.cols, make([]float32, a.rows*b.cols)}
	for row := range c.rows {
		for i := range a.cols {
			for col := range c.cols {
				c.data[row*c.cols+col] += a.data[row*a.cols+i] * b.data[i*b.cols+col]
			}
		}
	}
	return c
}

func randomMatrix(r *rand.Rand, rows, cols int) matrix {
	m := matrix{rows, cols, make([]float32, rows*cols)}
	for i := range m.data {
		m.data[i] = 2*r.Float32() - 1
	}
	return m
}
