// Rmsnorm is the RMS normalisation of a transformer layer, with 4-wide loads and
// the library's block reduction.
package main

//go:generate go run github.com/simt/simt/cmd/simt gen

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/vec"
)

func main() {
	const rows, cols = 256, 768
	d := grid.NewDevice()
	r := rand.New(rand.NewPCG(1, 2))
	values, weights := randomNormals(r, rows*cols), randomNormals(r, cols)
	got, err := normalise(d, values, weights)
	d.Close()
	if err != nil {
		log.Fatal(err)
	}
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-4 }
	fmt.Printf("%d rows of %d, within 1e-4 of plain Go's: %v\n", rows, cols, slices.EqualFunc(got, plainNormalise(values, weights), near))
}

// normalise takes rows that are as long as weights.
func normalise(d *grid.Device, values, weights []float32) ([]float32, error) {
	cols := len(weights)
	if cols%4 != 0 {
		return nil, fmt.Errorf("a row of %d values cannot be loaded four at a time", cols)
	}
	out := grid.Alloc[float32](d, "out", len(values))
	k := &rmsNorm{
		in:      grid.View[vec.Float4](grid.Upload(d, "in", values)).Matrix(cols / 4),
		out:     grid.View[vec.Float4](out).Matrix(cols / 4),
		weights: grid.View[vec.Float4](grid.Upload(d, "weights", weights)),
	}
	if err := d.Launch(grid.Config{Grid: grid.Dim(k.in.Rows()), Block: grid.Dim(blockSize)}, k); err != nil {
		return nil, err
	}
	return out.Download(), nil
}

func plainNormalise(values, weights []float32) (out []float32) {
	for row := range slices.Chunk(values, len(weights)) {
		var squares float64
		for _, v := range row {
			squares += float64(v) * float64(v)
		}
		rms := math.Sqrt(squares/float64(len(row)) + epsilon)
		for i, v := range row {
			out = append(out, float32(float64(v)/rms)*weights[i])
		}
	}
	return out
}

func randomNormals(r *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(r.NormFloat64())
	}
	return values
}
