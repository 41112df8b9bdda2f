package sim_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/longtest"
)

func TestBlocksOfALongRunCanOverlapAcrossABarrier(t *testing.T) {
	longtest.Only(t)
	const blocks = 8
	losesAnUpdate := func(seed uint64) bool {
		d := grid.NewDevice(grid.Simulate(seed))
		defer d.Close()
		x := grid.Upload(d, "x", []int32{0})
		require.NoError(t, d.LaunchFunc(grid.Cover(blocks*256, 256), func(t *grid.Thread) {
			var v int32
			if t.SyncThreads(); t.Rank() == 0 {
				v = atomics.Add(t, x, 0, 0)
			}
			if t.SyncThreads(); t.Rank() == 0 {
				atomics.Exch(t, x, 0, v+1)
			}
		}))
		return x.Download()[0] < blocks
	}
	for seed := uint64(3); seed < 4000; seed += 4 { // those that mix blocks
		if losesAnUpdate(seed) {
			return
		}
	}
	t.Error("no seed lost an update")
}
