package corpus

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/hostmap"
	"github.com/simt/simt/sharedmem"
)

// floatSums has the additions whose order a block could change: in a grid-stride loop, to neighbours, and after a warp's sum.
type floatSums struct{ args }

//simt:kernel
func (k *floatSums) Run(t *grid.Thread) {
	sums := grid.View[float32](k.out)
	for i := t.GlobalX(); i < k.n; i += t.GridDim.X * t.BlockDim.X {
		v := k.in.Load(t, i)
		atomics.Add(t, sums, int(v&3), float32(v)/7)
		atomics.Sub(t, sums, int(v&3)+1, float32(v)/3)
	}
	t.SyncThreads()
	x := float32(k.own(t)) / 9
	if x += warp.ShuffleUp(t, warp.Full, x, 1); t.Lane() == 1 {
		atomics.Add(t, sums, 8, x)
		atomics.Sub(t, grid.View[half.BFloat16](k.out), 19, half.ToBFloat16(x))
	}
}

// rowSums adds in a block of several rows.
type rowSums struct{ args }

//simt:kernel
func (k *rowSums) Run(t *grid.Thread) {
	x, y := t.ThreadIdx.X, t.ThreadIdx.Y
	atomics.Add(t, grid.View[float32](k.out), k.n*y, float32(k.in.Load(t, 32*y+x))/7)
}

// inSharedMemory has the atomics that are plain accesses there.
type inSharedMemory struct{ args }

//simt:kernel
func (k *inSharedMemory) Run(t *grid.Thread) {
	s, id, v := sharedmem.Array[uint32](t, "s", 64), t.ThreadIdx.X, uint32(k.own(t))
	atomics.Store(t, s, id, v&7)
	sum := atomics.Inc(t, s, id, 5) + 2*atomics.Dec(t, s, id, 3) + 3*atomics.Inc(t, s, id, 1<<32-1) + 5*atomics.Dec(t, s, id, 1<<32-1)
	sum += 7*atomics.CAS(t, s, id, 3, v) + 11*atomics.Min(t, s, id, 2) + 13*atomics.Max(t, s, id, v>>4) + 17*atomics.Exch(t, s, id, v)
	k.put(t, int32(sum+atomics.Load(t, s, id)))
}

func TestAtomicsComeInTheOrderOfTheThreads(t *testing.T) {
	for _, c := range []struct {
		kernel func(args) grid.Kernel
		config grid.Config
		n      int
	}{
		{func(a args) grid.Kernel { return &floatSums{a} }, blocks(1, 96), 1000},
		{func(a args) grid.Kernel { return &floatSums{a} }, blocks(1, 45), 100},
		{func(a args) grid.Kernel { return &rowSums{a} }, blocks(1, 24, 5), 0},
		{func(a args) grid.Kernel { return &rowSums{a} }, blocks(1, 19, 5), 0},
		{func(a args) grid.Kernel { return &inSharedMemory{a} }, blocks(2, 45), 0},
	} {
		want, err := outcome(c.config, c.n, c.kernel, grid.WithoutCompiled())
		require.NoError(t, err)
		for _, vectors := range []grid.Option{{}, grid.WithoutVectors()} {
			got, err := outcome(c.config, c.n, c.kernel, grid.RequireCompiled(), vectors)
			require.NoError(t, err)
			assert.Equal(t, want[:128], got[:128], "%T, %v", c.kernel(args{}), c.config.Block)
		}
	}
}

// In these two, each thread waits for the one above it, and the last for the host. Only the host knows that flags is volatile.
type (
	waitsPlainly  struct{ flags grid.Buffer[int32] }
	waitsCounting struct{ flags grid.Buffer[int32] }
)

//simt:kernel
func (k *waitsPlainly) Run(t *grid.Thread) {
	for k.flags.Load(t, t.GlobalX()+1) == 0 {
	}
	k.flags.Store(t, t.GlobalX(), k.flags.Load(t, t.GlobalX()+1)+1)
}

//simt:kernel
func (k *waitsCounting) Run(t *grid.Thread) {
	var above int32
	for tries := 0; above == 0 && tries < 1<<50; tries++ {
		above = k.flags.Load(t, t.GlobalX()+1)
	}
	k.flags.Store(t, t.GlobalX(), above+1)
}

func TestAKernelPollsAVolatileField(t *testing.T) {
	const threads = 9 * 5
	for _, kernel := range []func(grid.Buffer[int32]) grid.Kernel{
		func(flags grid.Buffer[int32]) grid.Kernel { return &waitsPlainly{flags} },
		func(flags grid.Buffer[int32]) grid.Kernel { return &waitsCounting{flags} },
	} {
		d := grid.NewDevice(grid.RequireCompiled())
		flags, err := hostmap.Alloc[int32](d, "flags", threads+1)
		require.NoError(t, err)
		require.NoError(t, flags.Device().Fill(0))
		s := d.NewNonBlockingStream()
		require.NoError(t, s.Launch(blocks(9, 5), kernel(flags.Device().Volatile())))
		time.Sleep(time.Millisecond)
		hostmap.AtomicStore(flags, threads, 1)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		require.NoError(t, s.Synchronize(ctx))
		cancel()
		assert.Equal(t, int32(threads+1), flags.Load(0))
		require.NoError(t, d.Close())
	}
}

func TestAVolatileFieldRunsCompiled(t *testing.T) {
	kernel := func(a args) grid.Kernel { return &swapped{args{9, a.in.Volatile(), a.out.Volatile()}} }
	want, err := outcome(blocks(2, 32), 0, kernel, grid.WithoutCompiled())
	require.NoError(t, err)
	got, err := outcome(blocks(2, 32), 0, kernel, grid.RequireCompiled())
	require.NoError(t, err)
	assert.Equal(t, want, got)
}
