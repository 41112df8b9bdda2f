package passes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/irtest"
)

const fullMask = "uint32(4294967295)"

// Each of these was once compiled wrongly. want gives each thread's element of out.
func TestRightValues(t *testing.T) {
	for name, c := range map[string]struct {
		src  string
		want func(id int) int
	}{
		"an accumulator is carried through nested constant loops": {`
			a = 0; for a < 2 { b = 0; for b < 2 { sum = sum + id + b; b = b + 1 }; a = a + 1 }`,
			func(id int) int { return 4*id + 2 }},
		"and through those that index an array": {`
			w = [2]int{id, 1}
			a = 0; for a < 2 { b = 0; for b < 2 { sum = sum + w[a]*w[b]; b = b + 1 }; a = a + 1 }`,
			func(id int) int { return (id + 1) * (id + 1) }},
		"threads that take a lock in turn read different values from one address": {`
			taken = atomicOr(totals[0], 1)
			if taken != 0 { return }
			fence.Device()
			ticket = totals[1]
			totals[1] = ticket + 1
			fence.Device()
			atomicAnd(totals[0], 0)
			SyncThreads()
			sum = ticket`,
			func(id int) int { return id }},
	} {
		t.Run(name, func(t *testing.T) {
			r, err := irtest.Run(compiled(t, "sum = 0"+c.src+"\nout[id] = sum"), launch(0, 0, 1, 16))
			require.NoError(t, err)
			for id := range 16 {
				assert.Equal(t, c.want(id), r.Out[id])
			}
		})
	}
}

func TestACounterThatStepsOverItsEndIsChecked(t *testing.T) {
	k := compiled(t, `sum = 0; j = n + 2*id
		for j != 0 { check(within(j, size)); x = in[j]; sum = sum + x; j = j - 2 }
		out[id] = sum`)
	r, err := irtest.Run(k, launch(5, 0, 1, 16))
	require.NoError(t, err)
	assert.Equal(t, "block 0, thread 0, line 2", r.Fault)
}

func TestAThreadThatPollsLetsOthersRun(t *testing.T) {
	const set = "if id == threads-1 { atomicAdd(totals[blockX], 1) }\n"
	for _, wait := range []string{
		"x = 0; for x == 0 { x = volatile(totals[blockX]) }",
		"l: for true { x = atomicOr(totals[blockX], 0); if x != 0 { break l } }",
		"seen = false; l: for true { if seen { break l }; x = volatile(totals[blockX]); if x != 0 { seen = true } }",
		"for true { x = volatile(totals[blockX]); if x != 0 { out[id] = 1; return } }",
		"b: { for true { x = volatile(totals[blockX]); if x != 0 { break b } } }",
		"c = 0; for c == 0 { x = volatile(totals[blockX]); c = SyncThreadsCount(uint32(x)) }",
	} {
		r, err := irtest.Run(compiled(t, set+wait+"\nout[id] = 1"), launch(0, 0, 2, 40))
		require.NoError(t, err, wait)
		assert.Equal(t, 1, r.Out[0], wait)
	}
}

func TestALoopThatMayRunForLongCanBeCancelled(t *testing.T) {
	for loop, want := range map[string]string{
		"i < 256 { i = i + 1":                           "",
		"i < n { check(within(i, 100)); i = i + 1":      "",
		"i < 257 { i = i + 1":                           "polls as it starts",
		"i < size { i = i + 3":                          "polls as it starts",
		"i < n { check(within(i, size)); i = i + 1":     "polls as it starts",
		"i < n { i = i + 1":                             "polls",
		"i < n/2 { i = i + 1":                           "polls",
		"i < 100000000000 { i = i + 1":                  "polls",
		"i < 9 { i = i + m":                             "polls",
		"i < 9 { i = i + m&1":                           "polls",
		"i < 9 { i = i * 2":                             "polls",
		"i != 9 { i = i + 2":                            "polls",
		"i < n { check(within(i*m, 100)); i = i + 1":    "polls",
		"i < size { for m > 0 { i = i + 0 }; i = i + 1": "polls",
	} {
		u := newUnit(irtest.Parse("i = 0; for " + loop + " }"))
		u.markWaitingLoops()
		header, _, _ := strings.Cut(ir.Print(u.Body[1]), "\n")
		_, got, _ := strings.Cut(header, "// ")
		assert.Equal(t, want, got, loop)
	}
}

func TestAtomicsAreNotPutOffWhereAnotherBlockCouldTell(t *testing.T) {
	const add = "; atomicAdd(totals[0], 1)"
	assert.Contains(t, compiled(t, "out[id] = 1"+add).String(), "Combine")
	for _, src := range []string{
		"fence.Device()",
		"coop.SyncGrid()",
		"old = atomicAdd(out[0], 1); out[old] = 1",
		"x = 0; for x == 0 { x = volatile(in[0]) }",
	} {
		assert.NotContains(t, compiled(t, src+add).String(), "Combine", src)
	}
}

func TestEveryOperationIsHandled(t *testing.T) {
	const word = "uint32(x & 3)"
	calls := map[op.Class]string{
		op.Barrier:         "%v()",
		op.CountingBarrier: "r = %v(uint32(x & 1)); x = r",
		op.LaneSync:        "%v(" + fullMask + ")",
		op.LaneQuery:       "r = %v(); x = int(r)",
		op.Shuffle:         "x = %v(" + fullMask + ", x, 3, 16)",
		op.Tensor:          "x = %v(" + fullMask + ", x)",
		op.Vote:            "r = %v(" + fullMask + ", uint32(x & 1)); x = int(r)",
		op.Match:           "r = %v(" + fullMask + ", " + word + "); x = int(r)",
		op.Reduction:       "r = %v(" + fullMask + ", " + word + "); x = int(r)",
	}
	for id := range op.All() {
		t.Run(id.String(), func(t *testing.T) {
			info := id.Info()
			if info.Meets == op.Alone {
				// The passes do not look into it. Each thread must make the call, unless it only computes or may fault.
				text := compiled(t, fmt.Sprintf("x = %v(); SyncThreads(); out[id] = x", id)).String()
				assert.Equal(t, 1, strings.Count(text, id.String()+"("), text)
				_, inLoops, _ := strings.Cut(text, "threadLoop")
				if info.Effect.Has(op.Writes | op.Polls | op.Prints) {
					assert.Contains(t, inLoops, id.String()+"(")
				}
				return
			}
			require.Contains(t, calls, info.Class)
			// All the threads reach it, or those of one warp, or only some lanes.
			needsMachine := map[string]bool{"n == 0": false, "id < 32": info.Meets > op.Lanes, "id%3 == 0": true}
			for cond, isMachine := range needsMachine {
				// Those that pass it by wait again, or else finish early.
				call := fmt.Sprintf("if %s { "+calls[info.Class]+" }", cond, id)
				again := "x = in[id]; i = 0; for i < 2 { " + call + "; i = i + 1 }; out[id] = x"
				last := "x = in[id]; " + call + "; out[id] = x"
				for src, want := range map[string]bool{again: isMachine, last: false} {
					assert.Equal(t, want, ir.Has[*ir.Machine](compiled(t, src).Body...), src)
					assert.Equal(t, 2, keepsMeaning(t, src, launch(0, 0, 2, 64), launch(0, 0, 1, 45)))
				}
			}
		})
	}
}

func TestAPassThatBreaksTheIRIsStopped(t *testing.T) {
	u := newUnit(irtest.Parse("x = id; out[id] = x"))
	assert.PanicsWithError(t, `after forgetful: at "out[id] = x": x may be read before it is assigned`, func() {
		u.apply(pass{name: "forgetful", run: func(u *unit) { u.Body = u.Body[1:] }})
	})
}

func TestOnlyTheRankItselfIsTakenForIt(t *testing.T) {
	for value, dims := range map[string]int{
		"ty*dimX + tx":                 1,
		"n + tx + dimX*ty + dimX*dimY": 1,
		"(tz*dimY+ty)*dimX + tx":       1,
		"tz*dimX + ty*dimX + tx":       3,
		"ty*dimY + tx":                 2,
		"ty*dimX + 2*tx":               2,
		"(ty*dimX + tx) ^ ty":          2,
	} {
		src := "out[blockX*threads+id] = " + value
		assert.Equal(t, dims, compiled(t, src).Dims, value)
		assert.Positive(t, keepsMeaning(t, src, launch(5, 0, 2, 4, 3), launch(5, 0, 2, 4, 3, 2)), value)
	}
}

func TestBlocksRunAsOneOnlyAlongRows(t *testing.T) {
	for index, want := range map[string]bool{"ty*n + x": true, "ty*n + min(2*x, 9)": true, "x*n + ty": false, "ty*n + tx": false} {
		src := fmt.Sprintf("x = blockX*dimX + tx; j = %s; check(within(j, size)); v = in[j]; if x > 0 && x < m { out[ty*64+x] = v }", index)
		assert.Equal(t, want, strings.Contains(compiled(t, src).String(), "OfferedBlocks"), index)
		assert.Equal(t, 3, keepsMeaning(t, src, launch(5, 30, 9, 4, 3), launch(110, 99, 9, 7, 3), launch(-3, 9, 5, 8, 2)), index)
	}
}
