package passes

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/irtest"
)

func TestALoopEndsAloneOnlyIfItRetries(t *testing.T) {
	const cas = "old = atomics.CAS(totals, 0, assumed, assumed+id); "
	for loop, want := range map[string]bool{
		"true { assumed = old; " + cas + "if old == assumed { break l }":                     true,
		"true { assumed = old; " + cas + "if assumed == old || old > n { return }":           true,
		"old != assumed { assumed = old; " + cas:                                             true,
		"old < n { assumed = old; " + cas + "if old == assumed { break l }":                  true,
		"true { assumed = atomics.Load(totals, 0); " + cas + "if old == assumed { break l }": true,

		// A lock, a semaphore, a probe, a wait for some value, and a retry that reads another element.
		"true { " + cas + "if old == assumed { break l }":                                                       false,
		"true { assumed = atomics.Load(totals, 0); if assumed > 0 { " + cas + "if old == assumed { break l } }": false,
		"true { assumed = old; old = atomics.CAS(totals, old, assumed, 1); if old == assumed { break l }":       false,
		"true { assumed = old; " + cas + "if old == assumed && old == n { break l }":                            false,
		"true { assumed = atomics.Load(totals, 1); " + cas + "if old == assumed { break l }":                    false,
		"true { assumed = old; " + cas + "x = volatile(in[0]); if old == assumed && x > 0 { break l }":          false,
	} {
		k := irtest.Parse("old = id; assumed = n; l: for " + loop + " }")
		assert.Equal(t, want, endsAlone(k.Body[2].(*ir.Loop)), loop)

		loop = strings.NewReplacer("atomics.CAS(totals, 0,", "atomicCAS(totals[0],", "atomics.Load(totals, 0)", "atomicLoad(totals[0], 0)").Replace(loop)
		k = irtest.Parse("old = id; assumed = n; l: for " + loop + " }")
		assert.Equal(t, want, endsAlone(k.Body[2].(*ir.Loop)), loop)
	}
}

func TestWarpsThatGoTheirOwnWaysNeedNoMachine(t *testing.T) {
	const sum = "y = warp.ShuffleXor(ALL, x, 1, 32); x = x + y; "
	for name, src := range map[string]string{
		"barriers":               "r = id/32; for r < n { x = x + r; SyncThreads(); r = r + 2 }; SyncThreads()",
		"ragged barriers":        "r = id/32; for r < n { x = x + r; SyncThreads(); r = r + 3 }",
		"barriers in rows":       "r = ty; for r < n { x = x + r + tx; SyncThreads(); r = r + dimY }; SyncThreads()",
		"shuffles":               "r = gid/32; for r < n { " + sum + "r = r + gridX*threads/32 }; SyncThreads()",
		"shuffles, loaded bound": "r = 0; e = in[id>>5]; for r < e&7 { " + sum + "r = r + 1 }; SyncThreads(); x = x + r",
		"shuffles in rows":       "r = ty; for r < n { x = x + r + tx; " + sum + "r = r + dimY*gridX }; SyncThreads()",
		"matches in rows": "r = ty + tx/32; for r < n { v = warp.MatchAny(ALL, tx&3); x = x + int(v) + r; " +
			"if x%5 == 0 { return }; r = r + 2 }; SyncThreads()",
		"an unsigned warp number": "if uint32(id)/uint32(32) < uint32(n) { " + sum + "}; SyncThreads()",
	} {
		t.Run(name, func(t *testing.T) {
			src := "gid = blockX*threads + id; x = id; " + strings.ReplaceAll(src, "ALL", fullMask) + "; out[gid] = x"
			assert.False(t, ir.Contains(compiled(t, src).Body, func(s ir.Stmt) bool {
				m, ok := s.(*ir.Machine)
				return ok && !m.Spare
			}))
			launches := []irtest.Launch{launch(4, 0, 2, 64), launch(5, 0, 2, 64), launch(5, 0, 1, 45)}
			if strings.Contains(src, "ty") {
				launches = []irtest.Launch{launch(6, 0, 2, 32, 3), launch(5, 0, 2, 64, 2), launch(5, 0, 1, 12, 4)}
			}
			assert.Equal(t, 3, keepsMeaning(t, src, launches...))
		})
	}
}

func TestAFlatTileBecomesVariables(t *testing.T) {
	k := compiled(t, `acc = [16]int{}; r = 0
		for r < n {
			i = 0; for i < 4 { j = 0; for j < 4 { at = 4*i + j; check(within(at, 16)); acc[at] = acc[at] + id*j + i; j = j + 1 }; i = i + 1 }
			SyncThreads(); r = r + 1
		}
		out[id] = acc[5]`)
	assert.NotContains(t, k.String(), ".at(")
}

func TestThreadsKeepNoIndexThatTheyCanComputeAgain(t *testing.T) {
	for name, src := range map[string]string{
		"a clamp": "x = id - 1; if x < n { x = n }; SyncThreads(); out[id] = x",
		"a row":   "r = id; i = 0; for i < m { at = (r>>5)*n; SyncThreads(); out[id] = at; r = r + 64; i = i + 1 }",
	} {
		assert.False(t, ir.Contains(compiled(t, src).Setup, func(s ir.Stmt) bool {
			call, ok := s.(*ir.Op)
			return ok && call.Routine == ir.PerThread
		}), name)
	}
}

func TestALoopRunsOnlyTheWarpThatHasWork(t *testing.T) {
	assert.Contains(t, compiled(t, "if id/32 == 0 { out[id] = 1 }").String(), "min(32, threads)")
}
