package vec_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/vec"
)

func Example() {
	d := grid.NewDevice()
	defer d.Close()
	b := grid.Upload(d, "b", []float32{1, 2, 3, 4, 5, 6, 7, 8})
	err := d.LaunchFunc(grid.Cover(2, 2), func(t *grid.Thread) {
		b4, i := grid.View[vec.Float4](b), t.GlobalX()
		b4.Store(t, i, b4.Load(t, i).Scale(10))
	})
	fmt.Println(b.Download(), err)
	// Output: [10 20 30 40 50 60 70 80] <nil>
}

func TestOperators(t *testing.T) {
	a2, b2 := vec.Make2(1.0, 2), vec.Make2(10.0, 30)
	assert.Equal(t, []vec.Double2{{11, 32}, {9, 28}, {10, 60}, {70, 140}}, []vec.Double2{a2.Add(b2), b2.Sub(a2), a2.Mul(b2), a2.Scale(a2.Dot(b2))})
	a4, b4 := vec.Make4[int32](1, 2, 3, 4), vec.Make4[int32](10, 30, 70, 1)
	assert.Equal(t, []vec.Int4{{11, 32, 73, 5}, {9, 28, 67, -3}, {10, 60, 210, 4}, {284, 568, 852, 1136}},
		[]vec.Int4{a4.Add(b4), b4.Sub(a4), a4.Mul(b4), a4.Scale(a4.Dot(b4))})
	a3, b3 := vec.Make3[int32](1, 2, 3), b4.XYZ()
	assert.Equal(t, []vec.Int3{{11, 32, 73}, {9, 28, 67}, {10, 60, 210}, {280, 560, 840}, {50, -40, 10}},
		[]vec.Int3{a3.Add(b3), b3.Sub(a3), a3.Mul(b3), a3.Scale(a3.Dot(b3)), a3.Cross(b3)})
}

// alignment returns the least offset in bytes at which a kernel can view a V, natively and simulated.
func alignment[V any](t *testing.T) (least [2]int) {
	for i, way := range []grid.Option{{}, grid.Simulate(1)} {
		for least[i] = 1; least[i] < 64; least[i] *= 2 {
			d := grid.NewDevice(way)
			b := grid.Upload(d, "b", make([]byte, 128)).Slice(least[i], 128)
			err := d.LaunchFunc(grid.Cover(1, 1), func(t *grid.Thread) { grid.View[V](b).Load(t, 0) })
			assert.NoError(t, d.Close())
			if err == nil {
				break
			}
			assert.ErrorIs(t, err, grid.Misaligned)
		}
	}
	return least
}

func TestViewsAreAlignedAsOnAGPU(t *testing.T) {
	assert.Equal(t, [][2]int{{8, 8}, {4, 4}, {16, 16}, {16, 16}, {4, 4}, {8, 8}}, [][2]int{
		alignment[vec.Float2](t), alignment[vec.Float3](t), alignment[vec.Float4](t),
		alignment[vec.Double4](t), alignment[vec.Uchar4](t), alignment[vec.Vec4[int16]](t),
	})
}
