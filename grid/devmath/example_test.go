package devmath_test

import (
	"fmt"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/devmath"
)

func Example() {
	d := grid.NewDevice()
	defer d.Close()
	b := grid.Upload(d, "b", []float32{-2, 0, 2})
	err := d.LaunchFunc(grid.Cover(3, 3), func(t *grid.Thread) {
		i := t.GlobalX()
		b.Store(t, i, 1/(1+devmath.Exp(-b.Load(t, i))))
	})
	fmt.Printf("%.4f %v\n", b.Download(), err)
	// Output: [0.1192 0.5000 0.8808] <nil>
}

func ExampleMax() {
	fmt.Println(devmath.Max(devmath.NaN(), 1), max(devmath.NaN(), 1))
	// Output: 1 NaN
}

func ExampleRounding() {
	fmt.Println(devmath.Down.Div(1, 3), devmath.Up.Div(1, 3))
	// Output: 0.3333333 0.33333334
}

// Each thread throws darts at a square, and counts those that hit a quarter circle.
func ExamplePhilox() {
	const threads, darts = 100, 500
	d := grid.NewDevice()
	defer d.Close()
	hits := grid.Upload(d, "hits", []int32{0})
	err := d.LaunchFunc(grid.Cover(threads, 50), func(t *grid.Thread) {
		r := devmath.NewPhilox(1, uint64(t.GlobalX()), 0)
		for range darts {
			if devmath.Hypot(r.Uniform(), r.Uniform()) < 1 {
				atomics.Add(t, hits, 0, 1)
			}
		}
	})
	fmt.Printf("π is about %.1f %v\n", 4*float64(hits.Download()[0])/(threads*darts), err)
	// Output: π is about 3.1 <nil>
}
