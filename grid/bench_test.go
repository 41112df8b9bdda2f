package grid_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/sharedmem"
)

type saxpy struct{ x, y grid.Buffer[float32] }

func (k *saxpy) Run(t *grid.Thread) {
	if i := t.GlobalX(); i < k.x.Len() {
		k.y.Store(t, i, 2*k.x.Load(t, i)+k.y.Load(t, i))
	}
}

type reduce struct{ in, sum grid.Buffer[int32] }

func (k *reduce) Run(t *grid.Thread) {
	s := sharedmem.Array[int32](t, "s", 256)
	id, v := t.ThreadIdx.X, int32(0)
	if i := t.GlobalX(); i < k.in.Len() {
		v = k.in.Load(t, i)
	}
	s.Store(t, id, v)
	t.SyncThreads()
	for d := 128; d > 0; d /= 2 {
		if id < d {
			s.Store(t, id, s.Load(t, id)+s.Load(t, id+d))
		}
		t.SyncThreads()
	}
	if id == 0 {
		atomics.Add(t, k.sum, 0, s.Load(t, 0))
	}
}

type warpSum struct{ in, sum grid.Buffer[int32] }

func (k *warpSum) Run(t *grid.Thread) {
	v := k.in.Load(t, t.GlobalX())
	for d := 16; d > 0; d /= 2 {
		v += warp.ShuffleDown(t, warp.Full, v, d)
	}
	if t.Lane() == 0 {
		atomics.Add(t, k.sum, 0, v)
	}
}

// BenchmarkUncompiled times the engine's own paths. The comparisons with other runtimes are in bench/.
func BenchmarkUncompiled(b *testing.B) {
	const n = 1 << 18
	d := grid.NewDevice()
	defer d.Close()
	x, in := grid.Alloc[float32](d, "x", 2*n), grid.Alloc[int32](d, "in", n+1)
	for _, c := range []struct {
		name    string
		threads int
		kernel  grid.Kernel
	}{
		{"empty", 1, &saxpy{}},
		{"saxpy", n, &saxpy{x.Slice(0, n), x.Slice(n, 2*n)}},
		{"reduce", n, &reduce{in.Slice(0, n), in.Slice(n, n+1)}},
		{"warpSum", n, &warpSum{in.Slice(0, n), in.Slice(n, n+1)}},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := d.Launch(grid.Cover(c.threads, min(c.threads, 256)), c.kernel); err != nil {
					require.NoError(b, err)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*c.threads), "ns/thread")
		})
	}
}
