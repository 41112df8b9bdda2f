package corpus

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
)

// args are the fields of every kernel here.
type args struct {
	n       int
	in, out grid.Buffer[int32]
}

const length = 1024

func place(t *grid.Thread) int {
	return (t.BlockIdx.Y*t.GridDim.X+t.BlockIdx.X)*t.BlockDim.Count() + t.Rank()
}

func (a args) own(t *grid.Thread) int32    { return a.in.Load(t, place(t)) }
func (a args) put(t *grid.Thread, v int32) { a.out.Store(t, place(t), v) }

func bitsOf(x float32) int32 { return int32(math.Float32bits(x)) }

func newArgs(d *grid.Device, n int) args {
	r, in := rand.New(rand.NewPCG(1, 2)), make([]int32, length)
	for i := range in {
		in[i] = r.Int32N(4000) - 1000
	}
	return args{n, grid.Upload(d, "in", in), grid.Upload(d, "out", make([]int32, length))}
}

// outcome returns a launch's output, or else its fault.
func outcome(c grid.Config, n int, kernel func(args) grid.Kernel, opts ...grid.Option) ([]int32, error) {
	d := grid.NewDevice(opts...)
	defer d.Close()
	a := newArgs(d, n)
	if err := d.Launch(c, kernel(a)); err != nil {
		return nil, err
	}
	return a.out.Download(), nil
}

func blocks(n int, x int, y ...int) grid.Config {
	return grid.Config{Grid: grid.Dim(n), Block: grid.Dim(x, y...)}
}

func TestCompiledKernelsDoWhatUncompiledOnesDo(t *testing.T) {
	rows := []grid.Config{blocks(3, 64), blocks(2, 45), blocks(1, 1)}
	shapes := append([]grid.Config{blocks(2, 9, 7)}, rows...)
	for _, c := range []struct {
		kernel       func(args) grid.Kernel
		configs      []grid.Config
		fine, faulty []int // values of n; the faulty ones are tried on the first config
	}{
		{func(a args) grid.Kernel { return &cutInExpression{a} }, shapes, []int{0}, nil},
		{func(a args) grid.Kernel { return localArrays{a} }, shapes, []int{0}, nil},
		{func(a args) grid.Kernel { return &localArrays{a} }, shapes, []int{0}, nil},
		{func(a args) grid.Kernel { return &manyForms{a, divideUp} }, shapes, []int{0, 5, 99}, nil},
		{func(a args) grid.Kernel { return &scaled[float32]{a, 1.5} }, shapes, []int{0}, nil},
		{func(a args) grid.Kernel { return &escaping{a} }, shapes, []int{0}, nil},
		{func(a args) grid.Kernel { return &jumping{a} }, shapes, []int{1, 4}, nil},
		{func(a args) grid.Kernel { return &everyAtomic{a} }, shapes, []int{1}, []int{512}},
		{func(a args) grid.Kernel { return &loopThenCall{a} }, rows, []int{0, 9}, []int{1000}},
		{newScaled[int32], shapes, []int{3}, nil},
		{func(a args) grid.Kernel { return &swapped{a} }, shapes, []int{1, 3, 64}, nil},
		{func(a args) grid.Kernel { return &products{a} }, shapes, []int{0}, nil},
		{func(a args) grid.Kernel { return &earlyReturns{a} }, shapes, []int{0, 30, 50, 200}, nil},
		{func(a args) grid.Kernel { return &everyWarpCall{a} }, shapes, []int{1, 17}, nil},
		{func(a args) grid.Kernel { return &byWarps{a} }, rows, []int{0}, nil},
		{func(a args) grid.Kernel { return &divergent{a} }, shapes, []int{0}, nil},
		{func(a args) grid.Kernel { return &agreeing{a} }, rows, []int{0, 90, 128, 200}, []int{2000, 2048}},
		{func(a args) grid.Kernel { return &locked{a} }, shapes, []int{0}, nil},
		{func(a args) grid.Kernel { return &lastFirst{a} }, []grid.Config{blocks(9, 5)}, []int{0}, nil},
		{func(a args) grid.Kernel { return &wholeGrid{a} }, []grid.Config{{Grid: grid.Dim(5), Block: grid.Dim(40), Cooperative: true}}, []int{0}, nil},
		{func(a args) grid.Kernel { return &lastWarp{a} }, rows[:1], []int{0}, nil},
		{func(a args) grid.Kernel { return &neverMeet{a} }, shapes, nil, []int{0}},
		{func(a args) grid.Kernel { return &gridStride{a} }, rows, []int{-1, 100, 192, 1024}, []int{1100, 2200, 2600}},
		{func(a args) grid.Kernel { return &narrowIndex{a} }, []grid.Config{blocks(9, 64), blocks(5, 45)}, []int{0, 150, 512}, []int{-1, 513}},
		{func(a args) grid.Kernel { return &wrappingIndex{a} }, rows, []int{5, -9, 1 << 16}, []int{30, 1 << 15}},
		{func(a args) grid.Kernel { return &everyNth{a} }, rows, []int{-5, 2, 4, 10, 64}, []int{0}},
		{func(a args) grid.Kernel { return &clamped{a} }, []grid.Config{{Grid: grid.Dim(3, 5), Block: grid.Dim(8, 4)}}, []int{1, 17, 24}, []int{25}},
		{func(a args) grid.Kernel { return &asOne{a} }, []grid.Config{{Grid: grid.Dim(90, 2), Block: grid.Dim(3, 2)}}, []int{0, 610, 1000}, []int{1001}},
		{func(a args) grid.Kernel { return &fourWide{a} }, []grid.Config{blocks(300, 4), blocks(300, 3)}, []int{0, 777, 1024}, []int{1025}},
		{func(a args) grid.Kernel { return &failing{a} }, shapes, nil, []int{0, 1, 2, 3, 4, 5, 6, 7, 8}},
	} {
		compare := func(config grid.Config, n int, faults bool) {
			t.Run(fmt.Sprintf("%T/%v/%d", c.kernel(args{}), config.Block, n), func(t *testing.T) {
				want, fault := outcome(config, n, c.kernel, grid.WithoutCompiled())
				require.Equal(t, faults, fault != nil, "uncompiled: %v", fault)
				for _, vectors := range everyTarget() {
					got, err := outcome(config, n, c.kernel, grid.RequireCompiled(), vectors)
					assert.Equal(t, fmt.Sprint(fault), fmt.Sprint(err))
					assert.Equal(t, want, got)
				}
			})
		}
		for _, n := range c.faulty {
			compare(c.configs[0], n, true)
		}
		for _, config := range c.configs {
			for _, n := range c.fine {
				compare(config, n, false)
			}
		}
	}
}

// everyTarget returns an option for each form of compiled code that this processor can run.
func everyTarget() []grid.Option {
	all := []grid.Option{grid.WithoutVectors()}
	for _, v := range []grid.Vectors{grid.AVX512, grid.AVX2, grid.NEON} {
		if v.Available() {
			all = append(all, grid.WithVectors(v))
		}
	}
	return all
}

func divideUp(a, b int32) int32 { return a/(b|1) + 1 }

func newScaled[T int32 | float32](a args) grid.Kernel { return &scaled[T]{a, T(a.n)} }

func TestAContextStopsACompiledKernel(t *testing.T) {
	d := grid.NewDevice(grid.RequireCompiled())
	defer d.Close()
	for n := range 3 {
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Millisecond)
		err := d.LaunchContext(ctx, blocks(3, 32), &spinner{newArgs(d, n)})
		cancel()
		require.ErrorIs(t, err, context.DeadlineExceeded)
		assert.NotContains(t, err.Error(), "abandoned")
	}
	require.NoError(t, d.Launch(blocks(1, 8), &everyNth{newArgs(d, 4)}))
}

func TestFreeStopsACompiledKernelThatWaits(t *testing.T) {
	d := grid.NewDevice(grid.RequireCompiled())
	defer d.Close()
	a, s := newArgs(d, 0), d.NewNonBlockingStream()
	require.NoError(t, s.Launch(blocks(1, 32), &spinner{a}))
	time.Sleep(5 * time.Millisecond) // the fault has another form if the kernel has yet to start
	a.out.Free()
	assert.ErrorContains(t, s.Synchronize(t.Context()), "freed")
}

// overriding has a Run of its own, and embeds a kernel that has generated code.
type overriding struct{ scaled[float32] }

func (k *overriding) Run(t *grid.Thread) { k.put(t, 42) }

func TestGeneratedCodeIsNotInherited(t *testing.T) {
	type everyNth struct{ *overriding }
	for _, kernel := range []func(args) grid.Kernel{
		func(a args) grid.Kernel { return &overriding{scaled[float32]{args: a}} },
		func(a args) grid.Kernel { return everyNth{&overriding{scaled[float32]{args: a}}} },
	} {
		out, err := outcome(blocks(1, 1), 0, kernel)
		require.NoError(t, err)
		assert.Equal(t, int32(42), out[0])
		_, err = outcome(blocks(1, 1), 0, kernel, grid.RequireCompiled())
		assert.ErrorContains(t, err, "no generated code")
	}
}

func TestALaunchThatTheCodeDoesNotServeRunsUncompiled(t *testing.T) {
	for why, c := range map[string]struct {
		config grid.Config
		kernel func(args) grid.Kernel
	}{
		"ThreadIdx": {blocks(1, 8, 2), func(a args) grid.Kernel { return &everyNth{args{4, a.in, a.out}} }},
	} {
		want, err := outcome(c.config, 0, c.kernel, grid.WithoutCompiled())
		require.NoError(t, err)
		got, err := outcome(c.config, 0, c.kernel)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		_, err = outcome(c.config, 0, c.kernel, grid.RequireCompiled())
		assert.ErrorContains(t, err, why)
	}
}
