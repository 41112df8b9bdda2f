package grid_test

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/internal/core"
)

const noCall = -1

// runs is a run-length coded list of results, with noCall for null.
type runs []int64

func (r *runs) UnmarshalJSON(text []byte) error {
	var pairs [][2]json.RawMessage
	if err := json.Unmarshal(text, &pairs); err != nil {
		return err
	}
	for _, p := range pairs {
		value, repeats := hexBits(math.MaxUint64), 0
		if err := json.Unmarshal(p[0], &value); err != nil {
			return err
		}
		if err := json.Unmarshal(p[1], &repeats); err != nil {
			return err
		}
		*r = append(*r, slices.Repeat([]int64{int64(value)}, repeats)...)
	}
	return nil
}

func orNoCall(values []*int64) (out []int64) {
	for _, v := range values {
		if v == nil {
			v = new(int64(noCall))
		}
		out = append(out, *v)
	}
	return out
}

type warpRow struct {
	Op, Input  string
	Block      triple
	Masks      []hexBits
	Exited     hexBits
	Width, Arg int
	Args       []int
	Out        []*int64
	OutRuns    runs `json:"out_runs"`
}

type h100Warp struct {
	Inputs              map[string][]hexBits
	Shuffle, Collective []warpRow
	Numbering           []struct {
		Block  triple
		LaneID []int64
		Lane0  []int64 `json:"lane0_thread"`
		Active runs    `json:"activemask_runs"`
	}
	Barrier []struct {
		Block           triple
		Returned, Input string
		Count, And, Or  []int64
	}
	AtomicOrder []struct {
		Op       string
		Lanes    hexBits
		Outcomes []struct{ Returned []*int64 }
	} `json:"atomic_order"`
}

// perThread runs one block, and returns each thread's result.
func perThread(t *testing.T, d *grid.Device, block triple, f func(*grid.Thread) int64) []int64 {
	t.Helper()
	out := grid.Alloc[int64](d, "out", block.dim().Count())
	defer out.Free()
	mustLaunch(t, d, grid.Config{Grid: grid.Dim(1), Block: block.dim()}, func(t *grid.Thread) { out.Store(t, t.Rank(), f(t)) })
	return out.Download()
}

func (r warpRow) run(t *testing.T, d *grid.Device, call func(t *grid.Thread, mask uint32) uint32) []int64 {
	t.Helper()
	return perThread(t, d, r.Block, func(t *grid.Thread) int64 {
		for _, mask := range r.Masks {
			if (mask&^r.Exited)>>t.Lane()&1 != 0 {
				return int64(call(t, uint32(mask)))
			}
		}
		return noCall
	})
}

func TestShufflesMatchH100(t *testing.T) {
	shuffles := map[string]func(*grid.Thread, uint32, uint32, int, ...int) uint32{
		"shfl": warp.Shuffle[uint32], "shfl_up": warp.ShuffleUp[uint32], "shfl_down": warp.ShuffleDown[uint32], "shfl_xor": warp.ShuffleXor[uint32],
	}
	rows := readH100[h100Warp](t, "warp").Shuffle
	require.Len(t, rows, 674)
	onBothEngines(t, func(t *testing.T, open opener) {
		d := open()
		for _, r := range rows {
			require.Equal(t, orNoCall(r.Out), r.run(t, d, func(t *grid.Thread, mask uint32) uint32 {
				arg := r.Arg
				if r.Args != nil {
					arg = r.Args[t.Lane()]
				}
				return shuffles[r.Op](t, mask, uint32(100+t.Rank()), arg, r.Width)
			}), "%+v", r)
		}
	})
}

func TestCollectivesMatchH100(t *testing.T) {
	calls := map[string]func(t *grid.Thread, m, v uint32) uint32{
		"ballot":         func(t *grid.Thread, m, v uint32) uint32 { return warp.Ballot(t, m, v != 0) },
		"any":            func(t *grid.Thread, m, v uint32) uint32 { return core.Truth(warp.Any(t, m, v != 0)) },
		"all":            func(t *grid.Thread, m, v uint32) uint32 { return core.Truth(warp.All(t, m, v != 0)) },
		"uni":            func(t *grid.Thread, m, v uint32) uint32 { return core.Truth(warp.Uni(t, m, v != 0)) },
		"match_any_f32":  func(t *grid.Thread, m, v uint32) uint32 { return warp.MatchAny(t, m, math.Float32frombits(v)) },
		"match_all":      func(t *grid.Thread, m, v uint32) uint32 { lanes, _ := warp.MatchAll(t, m, v); return lanes },
		"match_all_pred": func(t *grid.Thread, m, v uint32) uint32 { _, same := warp.MatchAll(t, m, v); return core.Truth(same) },
		"reduce_min_s32": func(t *grid.Thread, m, v uint32) uint32 { return uint32(warp.ReduceMin(t, m, int32(v))) },
		"reduce_max_s32": func(t *grid.Thread, m, v uint32) uint32 { return uint32(warp.ReduceMax(t, m, int32(v))) },
		"match_any":      warp.MatchAny[uint32], "reduce_add": warp.ReduceAdd[uint32],
		"reduce_min_u32": warp.ReduceMin[uint32], "reduce_max_u32": warp.ReduceMax[uint32],
		"reduce_and": warp.ReduceAnd[uint32], "reduce_or": warp.ReduceOr[uint32], "reduce_xor": warp.ReduceXor[uint32],
	}
	h := readH100[h100Warp](t, "warp")
	require.Len(t, h.Collective, 410)
	onBothEngines(t, func(t *testing.T, open opener) {
		d := open()
		for _, r := range h.Collective {
			require.Equal(t, []int64(r.OutRuns), r.run(t, d, func(t *grid.Thread, mask uint32) uint32 {
				return calls[r.Op](t, mask, uint32(h.Inputs[r.Input][t.Rank()]))
			}), "%+v", r)
		}
	})
}

func TestNumberingMatchesH100(t *testing.T) {
	rows := readH100[h100Warp](t, "warp").Numbering
	onBothEngines(t, func(t *testing.T, open opener) {
		d := open()
		for _, r := range rows {
			assert.Equal(t, r.LaneID, perThread(t, d, r.Block, func(t *grid.Thread) int64 { return int64(t.Lane()) }))
			assert.Equal(t, r.Lane0, perThread(t, d, r.Block, func(t *grid.Thread) int64 { return int64(warp.Shuffle(t, warp.Full, t.Rank(), 0)) }))
			assert.Equal(t, []int64(r.Active), perThread(t, d, r.Block, func(t *grid.Thread) int64 { return int64(warp.ActiveMask(t)) }))
		}
	})
}

func TestCountingBarriersMatchH100(t *testing.T) {
	returns := map[string]func(int) bool{
		"none": func(int) bool { return false }, "t%2==0": func(i int) bool { return i%2 == 0 },
		"t<32": func(i int) bool { return i < 32 }, "t>=32": func(i int) bool { return i >= 32 }, "t>=20": func(i int) bool { return i >= 20 },
	}
	h := readH100[h100Warp](t, "warp")
	onBothEngines(t, func(t *testing.T, open opener) {
		d := open()
		for _, r := range h.Barrier {
			check := func(want []int64, barrier func(*grid.Thread, bool) uint32) {
				got := perThread(t, d, r.Block, func(t *grid.Thread) int64 {
					if returns[r.Returned](t.Rank()) {
						return noCall
					}
					return int64(barrier(t, h.Inputs[r.Input][t.Rank()] != 0))
				})
				assert.Equal(t, want, slices.Compact(slices.DeleteFunc(got, func(v int64) bool { return v == noCall })), "%+v", r)
			}
			check(r.Count, func(t *grid.Thread, p bool) uint32 { return uint32(t.SyncThreadsCount(p)) })
			check(r.And, func(t *grid.Thread, p bool) uint32 { return core.Truth(t.SyncThreadsAnd(p)) })
			check(r.Or, func(t *grid.Thread, p bool) uint32 { return core.Truth(t.SyncThreadsOr(p)) })
		}
	})
}

// CUDA promises no order, so the simulator varies it. The native engine keeps the H100's.
func TestNativeAtomicOrderMatchesH100(t *testing.T) {
	d := openerFor(t)()
	for _, r := range readH100[h100Warp](t, "warp").AtomicOrder {
		cell := grid.Upload(d, "cell", []int64{0})
		assert.Equal(t, orNoCall(r.Outcomes[0].Returned), perThread(t, d, triple{32, 1, 1}, func(t *grid.Thread) int64 {
			t.SyncThreads()
			switch mine := int64(t.Lane() + 1); {
			case r.Lanes>>t.Lane()&1 == 0:
				return noCall
			case r.Op == "Add":
				return atomics.Add(t, cell, 0, 1)
			case r.Op == "Exch":
				return atomics.Exch(t, cell, 0, mine)
			default:
				return atomics.CAS(t, cell, 0, 0, mine)
			}
		}), r.Op)
	}
}

func TestActiveMaskFollowsBranchesNatively(t *testing.T) {
	got := perThread(t, openerFor(t)(), triple{40, 1, 1}, func(t *grid.Thread) int64 {
		if t.Lane()%4 == 0 {
			return int64(warp.Ballot(t, warp.ActiveMask(t), true))
		}
		t.Sleep(0)
		return int64(warp.ActiveMask(t))
	})
	assert.Equal(t, []int64{0x11111111, 0xeeeeeeee, 0x11, 0xee}, []int64{got[0], got[31], got[32], got[39]})
}

func TestShuffleMovesStructs(t *testing.T) {
	type big struct {
		A [5]int64
		B bool
	}
	onBothEngines(t, func(t *testing.T, open opener) {
		got := perThread(t, open(), triple{32, 1, 1}, func(t *grid.Thread) int64 {
			return warp.ShuffleXor(t, warp.Full, big{A: [5]int64{4: int64(t.Lane())}}, 1).A[4]
		})
		assert.Equal(t, []int64{1, 0, 3, 2}, got[:4])
	})
}
