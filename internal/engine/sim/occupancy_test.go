package sim_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/sharedmem"
)

// withTile launches blocks of which a card holds few, because of two static arrays.
func withTile(d *grid.Device, blocks, threads int, body func(*grid.Thread)) error {
	return d.LaunchFunc(shape(blocks, threads), func(t *grid.Thread) {
		sharedmem.Array[byte](t, "first", 16<<10)
		sharedmem.Array[byte](t, "second", 32<<10)
		body(t)
	})
}

func shrunk(card grid.Arch) grid.Arch {
	card.SMs = 2
	return card
}

func TestStaticSharedMemoryLimitsTheResidentBlocks(t *testing.T) {
	longtest.Only(t)
	meet := func(d *grid.Device, threads, extra int) error {
		n := d.ResidentBlocks(grid.Config{Block: grid.Dim(threads), SharedBytes: 48 << 10}) + extra
		arrived := grid.Upload(d, "arrived", []int32{0})
		return withTile(d, n, threads, func(t *grid.Thread) {
			if t.Rank() == 0 {
				atomics.Add(t, arrived, 0, 1)
				for int(atomics.Load(t, arrived, 0)) < n {
					continue
				}
			}
			t.SyncThreads()
		})
	}
	for _, c := range []struct {
		card    grid.Arch
		threads int
	}{{shrunk(grid.Hopper), 32}, {shrunk(grid.Kepler), 32}, {grid.Turing, 1}, {grid.Kepler, 1024}} {
		for seed := range uint64(3) {
			d := newDevice(t, seed, grid.WithArch(c.card))
			require.NoError(t, meet(d, c.threads, 0))
			err := meet(d, c.threads, 1)
			require.ErrorIs(t, err, grid.NoProgress, "%v, %d threads, seed %d", c.card, c.threads, seed)
			require.ErrorContains(t, err, "49152 bytes of static arrays")
		}
	}
}

func TestRecalledBlocksRunOnce(t *testing.T) {
	body := func(t *gridtest.T, d *grid.Device) {
		runs := grid.Upload(d, "runs", make([]int32, 11))
		for range 2 {
			require.NoError(t, withTile(d, runs.Len(), 2, func(t *grid.Thread) { atomics.Add(t, runs, t.BlockIdx.X, 1) }))
		}
		require.Equal(t, slices.Repeat([]int32{4}, runs.Len()), runs.Download())
	}
	cards := gridtest.Archs(shrunk(grid.Hopper), shrunk(grid.Kepler))
	gridtest.Run(t, body, cards, gridtest.Runs(16))
	gridtest.Run(t, body, cards, gridtest.Runs(16), gridtest.Exhaustive())
}

func TestRecallKeepsTheHardwaresOrder(t *testing.T) {
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		turn := grid.Upload(d, "turn", []int32{0})
		require.NoError(t, withTile(d, 9, 1, func(t *grid.Thread) {
			for int(atomics.Load(t, turn, 0)) < t.BlockIdx.X {
				continue
			}
			atomics.Add(t, turn, 0, 1)
		}))
	}, gridtest.Archs(shrunk(grid.Kepler)), gridtest.On(grid.WithMemory(grid.Hardware)), gridtest.Runs(24))
}
