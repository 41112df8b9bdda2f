package ptx_test

import (
	"context"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/grid/profile"
	"github.com/simt/simt/grid/ptx"
	"github.com/simt/simt/grid/trace"
	"github.com/simt/simt/internal/longtest"
)

func TestARaceIsAtItsLinesWithItsCallers(t *testing.T) {
	eachBuild(t, "bugs", func(t *testing.T, m *ptx.Module) {
		recorder := trace.New()
		d := device(t, grid.Simulate(1), recorder.Option())
		f := finding(t, launch(m, d, block(64), "reverse", zeros[int32](d, "data", 64)), grid.DataRace)
		assert.Equal(t, "reverse<64>", f.Kernel)
		assert.Equal(t, "tile", f.Buffer)
		assert.ElementsMatch(t, []string{"racy store", "racy load"}, comments(f))
		for _, s := range f.Sites {
			assert.Equal(t, "bugs.cu", path.Base(s.File))
			if s.Op == "store" {
				assert.Equal(t, s.Thread.X, f.Index, "it counts ints")
				require.Len(t, s.Callers, 1)
				assert.Equal(t, 11, s.Callers[0].Line)
			}
		}
		var page strings.Builder
		require.NoError(t, recorder.WriteHTML(&page))
		assert.Contains(t, page.String(), "racy load")
	})
}

func TestADebugBuildsInlinedFunctionsHaveTheirCallers(t *testing.T) {
	d, config := device(t, grid.Simulate(1)), block(64)
	config.SharedBytes = 256
	f := finding(t, launch(load(t, "inlined.ptx"), d, config, "reverse", zeros[int32](d, "out", 64)), grid.DataRace)
	lines := map[string][]int{}
	for _, s := range f.Sites {
		lines[s.Op] = []int{s.Line}
		for _, caller := range s.Callers {
			lines[s.Op] = append(lines[s.Op], caller.Line)
		}
	}
	assert.Equal(t, map[string][]int{"store": {5, 15, 19, 25}, "load": {26}}, lines)
	assert.Equal(t, "tile", f.Buffer, "an extern array has its own name")
	assert.Contains(t, f.Fix, "between inlined.cu:25 and inlined.cu:26")
}

func TestALoadThatTheOptimiserHoistedRacesOnlyIfItIsUsed(t *testing.T) {
	m := load(t, "hoisted.O.ptx")
	for name, want := range map[string][]int32{"selected": {16, 1, 2}, "global": {5, 7, 7}, "joined": {1, 0, 0}, "looped": {15, 0, 0}, "skipped": {5, 6, 7}} {
		run := func(reader int32) ([]int32, error) {
			d := device(t, grid.Simulate(1))
			out := zeros[int32](d, "out", 3)
			err := launch(m, d, block(3), name, out, reader, int32(3))
			return out.Download(), err
		}
		got, err := run(0)
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
		_, err = run(1)
		_ = finding(t, err, grid.DataRace)
	}
}

func TestWhereMallocPutsThingsIsNoResult(t *testing.T) {
	m := load(t, "language.O.ptx")
	report := gridtest.Explore(func(d *grid.Device) error {
		return launch(m, d, block(8), "heap", zeros[int32](d, "out", 8), int32(3), int32(4))
	}, gridtest.Runs(4))
	require.NoError(t, report.Err())
	assert.Empty(t, report.Findings)
}

func TestOneBarrierByTwoCallsDiverges(t *testing.T) {
	eachBuild(t, "bugs", func(t *testing.T, m *ptx.Module) {
		d := device(t, grid.Simulate(1))
		f := finding(t, launch(m, d, block(64), "diverge", zeros[int32](d, "out", 64)), grid.BarrierDivergence)
		assert.Contains(t, f.Error(), "bugs.cu:21")
		assert.Contains(t, f.Error(), "bugs.cu:25")
	})
}

func TestBadAddressesAreFaults(t *testing.T) {
	own := func(d *grid.Device) any { return zeros[int32](d, "global", 8) }
	pointer := func(p ptx.Pointer) func(*grid.Device) any { return func(*grid.Device) any { return p } }
	cases := []struct {
		global          func(*grid.Device) any
		where           int32
		index           int64
		kind            grid.Kind
		comment, report string
	}{
		{own, 0, 8, grid.OutOfBounds, "global", `"global"[8]`},
		{own, 0, -1, grid.OutOfBounds, "global", `"global"[-1]`},
		{own, 0, 1 << 32, grid.OutOfBounds, "global", `on "global"`},
		{own, 0, 1 << 50, grid.OutOfBounds, "global", "in no allocation"},
		{pointer(0), 0, 3, grid.OutOfBounds, "global", "NULL"},
		{pointer(0x7f12_3456_7000), 0, 0, grid.OutOfBounds, "global", "in no allocation"},
		{own, 1, 8, grid.OutOfBounds, "shared", `"common"[8]`},
		{own, 1, -1, grid.OutOfBounds, "shared", `"common"[-1]`},
		{own, 1, 1 << 27, grid.OutOfBounds, "shared", `"common"[134217728]`},
		{own, 2, 4, grid.OutOfBounds, "local", "local variables"},
		{own, 2, -1, grid.OutOfBounds, "local", "local variables"},
		{own, 3, 3, grid.Misaligned, "wide", `"global"[3]`},
	}
	eachBuild(t, "bugs", func(t *testing.T, m *ptx.Module) {
		for _, c := range cases {
			eachEngine(t, func(t *testing.T, d *grid.Device) {
				f := finding(t, launch(m, d, block(1), "stray", c.global(d), c.where, c.index), c.kind)
				assert.Equal(t, []string{c.comment}, comments(f))
				assert.Contains(t, f.Error(), c.report)
			})
		}
	})
}

func TestAnEndlessLoopIsAHang(t *testing.T) {
	longtest.Only(t)
	eachBuild(t, "bugs", func(t *testing.T, m *ptx.Module) {
		d := device(t, grid.Simulate(1))
		f := finding(t, launch(m, d, block(2), "spin", zeros[int32](d, "flag", 1)), grid.NoProgress)
		assert.Contains(t, []string{"while (*flag == 0) // spin", `asm volatile("");`}, f.Sites[0].Source)

		d = device(t)
		k, err := m.Kernel("spin", zeros[int32](d, "flag", 1))
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(context.Background(), time.Millisecond)
		defer cancel()
		assert.NotContains(t, finding(t, d.LaunchContext(ctx, block(2), k), grid.Canceled).Message, "abandoned")
	})
}

func TestCountingPollsHidesNoHang(t *testing.T) {
	longtest.Only(t)
	m, err := loadText(kernelText("", "L: add.u32 %r2, %r2, 1; ld.volatile.u32 %r1, [%rd0]; setp.eq.u32 %p1, %r1, 0; @%p1 bra L; st.u32 [%rd0], %r2;"))
	require.NoError(t, err)
	d := device(t, grid.Simulate(1))
	assert.NotContains(t, finding(t, launch(m, d, block(1), "k", zeros[int32](d, "flag", 1)), grid.NoProgress).Message, "probably")
}

func TestALongLoopOfRegistersEnds(t *testing.T) {
	const rounds = 100_000
	want := uint32(1)
	for range rounds {
		want = want*1664525 + 1013904223
	}
	everywhere(t, "bugs", func(t *testing.T, m *ptx.Module, d *grid.Device) {
		out := zeros[uint32](d, "out", 1)
		require.NoError(t, launch(m, d, block(1), "churn", out, int32(rounds)))
		assert.Equal(t, []uint32{want}, out.Download())
	})
}

func TestLockstepCards(t *testing.T) {
	longtest.Only(t)
	eachBuild(t, "bugs", func(t *testing.T, m *ptx.Module) {
		d := device(t, grid.Simulate(1), grid.WithArch(grid.Pascal))
		data := grid.Alloc[int32](d, "data", 32)
		require.NoError(t, data.Fill(1))
		require.NoError(t, launch(m, d, block(32), "warpSum", data))
		assert.EqualValues(t, 32, data.Download()[0])
		require.NoError(t, launch(m, d, block(32), "takeTurns", data))
		assert.EqualValues(t, 323210, data.Download()[0])

		f := finding(t, launch(m, d, block(2), "warpLock", zeros[int32](d, "lock", 1)), grid.NoProgress)
		assert.Contains(t, f.Message, "lockstep")
		assert.Equal(t, "lock", comments(f)[0])
		d = device(t, grid.Simulate(1))
		assert.NoError(t, launch(m, d, block(32), "warpLock", zeros[int32](d, "lock", 1)))
	})
}

func TestGarbageIsFollowedToItsUse(t *testing.T) {
	eachBuild(t, "bugs", func(t *testing.T, m *ptx.Module) {
		run := func(mode int32) []grid.Finding {
			d := device(t, grid.Simulate(1))
			_ = launch(m, d, block(32), "garbage", zeros[int32](d, "out", 64), mode)
			return d.Findings()
		}
		assert.Empty(t, run(0))
		found := run(1)
		require.NotEmpty(t, found)
		assert.Equal(t, grid.UninitialisedRead, found[0].Kind)
		assert.Contains(t, comments(found[0]), "garbage load")
	})
}

func TestTheProfilerGroupsLanesByRound(t *testing.T) {
	eachBuild(t, "bugs", func(t *testing.T, m *ptx.Module) {
		p := profile.New()
		d := device(t, grid.Simulate(1), p.Option())
		require.NoError(t, launch(m, d, block(32), "columns", nil))
		lines := p.Report().Lines
		require.Len(t, lines, 1)
		assert.Equal(t, "bugs.cu", path.Base(lines[0].File))
		assert.Equal(t, 2, lines[0].SharedRequests)
		assert.Equal(t, 2*15, lines[0].BankConflicts)
		assert.False(t, lines[0].Approximate)
	})
}
