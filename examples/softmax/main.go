// Softmax turns each row of a matrix into probabilities, with 4-wide loads and a
// block reduction that takes its operator as an argument.
package main

//go:generate go run github.com/simt/simt/cmd/simt gen

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/simt/simt/grid"
)

func main() {
	const rows, cols = 256, 1000
	d := grid.NewDevice()
	logits := randomLogits(rows * cols)
	got, err := softmaxRows(d, logits, cols)
	d.Close()
	if err != nil {
		log.Fatal(err)
	}
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }
	fmt.Printf("%d rows of %d, within 1e-6 of plain Go's: %v\n", rows, cols, slices.EqualFunc(got, plainSoftmax(logits, cols), near))
}

func softmaxRows(d *grid.Device, logits []float32, cols int) ([]float32, error) {
	if cols%4 != 0 {
		return nil, fmt.Errorf("a row of %d values cannot be loaded four at a time", cols)
	}
	k := &softmax{grid.Upload(d, "in", logits), grid.Alloc[float32](d, "out", len(logits)), cols}
	if err := d.Launch(grid.Config{Grid: grid.Dim(len(logits) / cols), Block: grid.Dim(blockSize)}, k); err != nil {
		return nil, err
	}
	return k.out.Download(), nil
}

func plainSoftmax(logits []float32, cols int) (out []float32) {
	for row := range slices.Chunk(logits, cols) {
		top, sum := slices.Max(row), 0.0
		for _, v := range row {
			sum += math.Exp(float64(v - top))
		}
		for _, v := range row {
			out = append(out, float32(math.Exp(float64(v-top))/sum))
		}
	}
	return out
}

// randomLogits are large enough that their own exponentials would overflow.
func randomLogits(n int) []float32 {
	r, logits := rand.New(rand.NewPCG(1, 2)), make([]float32, n)
	for i := range logits {
		logits[i] = 100 + 10*r.Float32()
	}
	return logits
}
