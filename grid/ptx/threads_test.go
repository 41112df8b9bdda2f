package ptx_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/grid/ptx"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/internal/longtest"
)

func TestWarpInstructionsAreThoseOfGoKernels(t *testing.T) {
	everywhere(t, "threads", func(t *testing.T, m *ptx.Module, d *grid.Device) {
		want, got := zeros[[12]int32](d, "want", 32), zeros[[12]int32](d, "got", 32)
		require.NoError(t, d.LaunchFunc(block(32), func(t *grid.Thread) {
			lane := int32(t.Lane())
			want.Store(t, t.Lane(), [12]int32{
				warp.Shuffle(t, warp.Full, lane, 11, 8), warp.ShuffleUp(t, warp.Full, lane, 3, 16),
				warp.ShuffleDown(t, warp.Full, lane, 3, 16), warp.ShuffleXor(t, warp.Full, lane, 9, 8),
				0x49249249, 1, 0xf << (lane &^ 3), -1, 1, -5, -1, 1009,
			})
		}))
		require.NoError(t, launch(m, d, block(32), "lanes", got))
		assert.Equal(t, want.Download(), got.Download())
	})
}

func search(t *testing.T, body func(t *gridtest.T, d *grid.Device)) {
	gridtest.Run(t, body, gridtest.Runs(6), gridtest.FailOnWarnings())
}

func TestNamedBarriersOrderTheirWarps(t *testing.T) {
	longtest.Only(t)
	eachBuild(t, "threads", func(t *testing.T, m *ptx.Module) {
		search(t, func(t *gridtest.T, d *grid.Device) {
			out := zeros[int32](d, "out", 96)
			require.NoError(t, launch(m, d, block(96), "specialised", out, int32(64), true))
			for i, v := range out.Download()[32:] {
				require.EqualValues(t, 320000+200+200*(i/32)+2*(31-i%32), v, "thread %d", 32+i)
			}
		})

		d := device(t, grid.Simulate(1))
		err := launch(m, d, block(96), "specialised", zeros[int32](d, "out", 96), int32(96), true)
		assert.Contains(t, finding(t, err, grid.NoProgress).Error(), "barrier")

		// To arrive orders what came before, and nothing that comes after.
		d = device(t, grid.Simulate(1))
		_ = launch(m, d, block(96), "specialised", zeros[int32](d, "out", 96), int32(64), false)
		races := func(f grid.Finding) bool { return f.Kind == grid.DataRace && f.Buffer == "slot" }
		assert.True(t, slices.ContainsFunc(d.Findings(), races), "%v", d.Findings())
	})
}

func TestCooperativeGroups(t *testing.T) {
	eachBuild(t, "threads", func(t *testing.T, m *ptx.Module) {
		const n = 3 * 128
		c := grid.Cover(n, 128)
		eachEngine(t, func(t *testing.T, d *grid.Device) {
			f := finding(t, launch(m, d, c, "groups", zeros[int32](d, "partial", n), zeros[int32](d, "out", n)), grid.BadLaunch)
			assert.Contains(t, f.Message, "Config.Cooperative")
			assert.Equal(t, "grid.sync();", f.Sites[0].Source)
		})
		c.Cooperative = true
		search(t, func(t *gridtest.T, d *grid.Device) {
			out := grid.Alloc[int32](d, "out", n)
			require.NoError(t, launch(m, d, c, "groups", grid.Alloc[int32](d, "partial", n), out))
			for i, v := range out.Download() {
				require.EqualValues(t, (i+128)%n^32, v)
			}
		})
	})
}

func TestTilesOfSeveralWarpsRaiseNoAlarm(t *testing.T) {
	m := load(t, "tiles.O.ptx")
	search(t, func(t *gridtest.T, d *grid.Device) {
		out := grid.Alloc[int32](d, "out", 64)
		require.NoError(t, launch(m, d, block(64), "wideTile", out))
		assert.Equal(t, slices.Repeat([]int32{41}, 64), out.Download())
	})
}

func TestOrderedAccessesMakeALock(t *testing.T) {
	eachBuild(t, "threads", func(t *testing.T, m *ptx.Module) {
		gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
			counter := zeros[int32](d, "counter", 1)
			require.NoError(t, launch(m, d, grid.Cover(2, 1), "locked", zeros[int32](d, "lock", 1), counter))
			assert.Equal(t, []int32{2}, counter.Download())
		}, gridtest.Exhaustive(), gridtest.FailOnWarnings())
	})
}
