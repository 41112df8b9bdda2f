package cardtest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/constmem"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gpu"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/grid/vec"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/gpu/standin"
)

// needCard reports whether the code has bounds checks.
func needCard(t *testing.T) (bounds bool) {
	if _, err := gpu.Cards(); err != nil {
		t.Skip(err)
	}
	image, err := core.FormsOf(reflect.TypeFor[twice]()).Image.Get()
	if errors.Is(err, core.ErrNoCode) {
		t.Skip("the kernels have no code for a GPU: see doc.go")
	}
	require.NoError(t, err)
	return image.Tuned == ""
}

// An outcome is all that a program can see of some work.
type outcome struct {
	result any
	lines  []string // that were printed, in order of their text
	err    error
}

// onBoth returns the outcomes on the CPU and on the card.
func onBoth(t *testing.T, work func(d *grid.Device) (any, error)) (onCPU, onCard outcome) {
	on := func(open func(...grid.Option) *grid.Device) (o outcome) {
		var printed strings.Builder
		d := open(grid.WithOutput(&printed))
		o.result, o.err = work(d)
		require.NoError(t, d.Close())
		o.lines = slices.Sorted(strings.Lines(printed.String()))
		return o
	}
	return on(grid.NewDevice), on(gpu.MustOpen)
}

func assertAgrees(t *testing.T, work func(d *grid.Device) (any, error)) {
	needCard(t)
	onCPU, onCard := onBoth(t, work)
	require.NoError(t, errors.Join(onCPU.err, onCard.err))
	assert.Equal(t, onCPU, onCard)
}

func launchFields[T int32 | float64](d *grid.Device) (any, error) {
	numbers := grid.Upload(d, "numbers", []T{1, 2, 3, 4, 5, 6, 7})
	k := &fields[T]{
		small: -3, scaling: &scaling{2, true, [3]int16{10, -20, 30}}, rows: numbers.Offset(1).Matrix(2),
		parts: [2]grid.Buffer[T]{numbers.Slice(2, 3), numbers.Offset(6)}, host: []uint16{100, 200, 300},
		table: constmem.Upload(d, "table", []vec.Int2{{X: 1, Y: 1000}, {X: 2, Y: 2000}, {X: 3, Y: 3000}}).Slice(1, 3),
		out:   grid.Alloc[T](d, "out", 100),
	}
	err := d.Launch(grid.Cover(100, 32), k)
	return k.out.Download(), err
}

func TestEveryKindOfField(t *testing.T) {
	assertAgrees(t, launchFields[int32])
	assertAgrees(t, launchFields[float64])
}

func TestWhatTheTunedCodeMayNotAssume(t *testing.T) {
	assertAgrees(t, func(d *grid.Device) (any, error) {
		a, b := grid.Upload(d, "a", make([]int32, 4)), grid.Upload(d, "b", make([]int32, 4))
		var results [][]int32
		const huge = 3 * (math.MaxInt >> 62) << 31 // or 0, where an int has 32 bits
		for _, k := range []twice{{a, b, 0}, {a, a, 0}, {a, b, huge}, {a, b, -huge}} {
			if err := d.Launch(grid.Cover(4, 4), k); err != nil {
				return nil, err
			}
			results = append(results, a.Download())
		}
		return results, nil
	})
}

func TestACooperativeLaunchWithMuchSharedMemory(t *testing.T) {
	assertAgrees(t, func(d *grid.Device) (any, error) {
		k := &rotate{grid.Upload(d, "values", make([]int32, 8)), grid.Alloc[int32](d, "out", 8)}
		err := d.Launch(grid.Config{Grid: grid.Dim(8), Block: grid.Dim(64), SharedBytes: 60 << 10, Cooperative: true}, k)
		return k.out.Download(), err
	})
}

func TestPrintfIsGos(t *testing.T) {
	assertAgrees(t, func(d *grid.Device) (any, error) {
		return nil, d.Launch(grid.Cover(20_000, 256), &speak{0.1, half.ToFloat16(0.3)})
	})
}

func TestAKernelMayWaitForOneThatHasNeverRun(t *testing.T) {
	assertAgrees(t, func(d *grid.Device) (any, error) {
		flag, out := grid.Upload(d, "flag", []int32{0}), grid.Alloc[int32](d, "out", 1)
		one := grid.Cover(1, 1)
		err := errors.Join(d.NewStream().Launch(one, &consume{flag, out}), d.NewStream().Launch(one, &produce{flag}), d.Synchronize(context.Background()))
		return out.Download(), err
	})
}

func TestRecursionHasItsStack(t *testing.T) {
	assertAgrees(t, func(d *grid.Device) (any, error) {
		k := &recurse{grid.Upload(d, "out", []int32{0, 3})}
		err := d.Launch(grid.Cover(1, 1), k)
		return k.out.Download(), err
	})
}

func TestARecursiveKernelMayStartWhileAnotherWaits(t *testing.T) {
	assertAgrees(t, func(d *grid.Device) (any, error) {
		flag, out, sum := grid.Upload(d, "flag", []int32{0}), grid.Alloc[int32](d, "out", 1), grid.Upload(d, "sum", []int32{0, 3})
		one, s := grid.Cover(1, 1), d.NewStream()
		err := errors.Join(d.NewStream().Launch(one, &consume{flag, out}), s.Launch(one, &recurse{sum}), s.Launch(one, &produce{flag}), d.Synchronize(context.Background()))
		return out.Download(), err
	})
}

func TestConstantMemoryIsNeverStale(t *testing.T) {
	assertAgrees(t, func(d *grid.Device) (any, error) {
		a, b := constmem.Upload(d, "a", []float32{1, 2}), constmem.Upload(d, "b", []float32{3, 4})
		out := grid.Alloc[uint32](d, "out", 2)
		var results [][]uint32
		launch := func(k grid.Kernel) error {
			err := d.Launch(grid.Cover(2, 2), k)
			results = append(results, out.Download())
			return err
		}
		err := errors.Join(launch(lookUp{a, out}), launch(&lookUp{b, out}), launch(lookUp{a, out}),
			grid.Copy(a.Buffer(), grid.Upload(d, "other", []float32{5, 6})), launch(lookUp{a, out}))
		return results, err
	})
}

func TestSyncGridIsRefusedAfterACooperativeLaunchToo(t *testing.T) {
	needCard(t)
	_, onCard := onBoth(t, func(d *grid.Device) (any, error) {
		k := &rotate{grid.Upload(d, "values", make([]int32, 8)), grid.Alloc[int32](d, "out", 8)}
		c := grid.Config{Grid: grid.Dim(8), Block: grid.Dim(64), SharedBytes: 4, Cooperative: true}
		require.NoError(t, d.Launch(c, k))
		c.Cooperative = false
		return nil, d.Launch(c, k)
	})
	assert.ErrorContains(t, onCard.err, "Cooperative")
}

func TestFaultsAreTheCPUs(t *testing.T) {
	bounds := needCard(t)
	for w := asserts; w <= unlocks; w++ {
		t.Run(fmt.Sprint(w), func(t *testing.T) {
			if !bounds && w != asserts && w != panics && w != unlocks {
				t.Skip("the code has no bounds checks")
			}
			t.Parallel()
			standin.Alone(t, func(t *testing.T) {
				onCPU, onCard := onBoth(t, func(d *grid.Device) (any, error) {
					return nil, d.Launch(grid.Cover(4*64, 64), &failing{b: grid.Upload(d, "b", make([]int32, 9)), way: w})
				})
				want, _ := errors.AsType[grid.Finding](onCPU.err)
				got, _ := errors.AsType[grid.Finding](onCard.err)
				require.Len(t, got.Sites, 1, "%v", onCard.err)
				got.Sites[0].Op = want.Sites[0].Op
				if w == unlocks && !bounds { // the assertion is the library's, and nothing tracks the call
					want.Sites[0].File, want.Sites[0].Line, want.Sites[0].Source = "", 0, ""
				}
				assert.Equal(t, want.Sites, got.Sites)
				assert.Equal(t, []any{want.Kind, want.Kernel, onCPU.lines}, []any{got.Kind, got.Kernel, onCard.lines})
				if want.Kind == grid.OutOfBounds || want.Kind == grid.Assertion {
					assert.Equal(t, []any{want.Message, want.Buffer, want.Index, want.Fix}, []any{got.Message, got.Buffer, got.Index, got.Fix})
				}
			})
		})
	}
}

func TestNoWriteToAFieldIsLost(t *testing.T) {
	launch := func(d *grid.Device, which int) (any, error) {
		b := grid.Upload(d, "b", []int32{0, 0})
		if err := d.Launch(grid.Cover(1, 1), &writer{which: which, scalings: &[2]scaling{}, b: b}); err != nil {
			return nil, err
		}
		return b.Download(), nil
	}
	assertAgrees(t, func(d *grid.Device) (any, error) { return launch(d, 0) })
	for i, field := range []string{"count", "scalings", "b"} {
		t.Run(field, func(t *testing.T) {
			standin.Alone(t, func(t *testing.T) {
				_, onCard := onBoth(t, func(d *grid.Device) (any, error) { return launch(d, i+1) })
				assert.ErrorContains(t, onCard.err, "a write to the kernel's field "+field+" would be lost")
			})
		})
	}
}

func TestGridtestEndsOnTheCard(t *testing.T) {
	needCard(t)
	var last *grid.Device
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		k := twice{dst: grid.Alloc[int32](d, "dst", 2), src: grid.Upload(d, "src", []int32{1, 2})}
		require.NoError(t, d.Launch(grid.Cover(2, 2), k))
		assert.Equal(t, []int32{1, 2}, k.dst.Download())
		last = d
	}, gridtest.Runs(2), gridtest.OnGPU())
	cards, err := gpu.Cards()
	require.NoError(t, err)
	assert.Equal(t, cards[0].Arch, last.Arch())
}
