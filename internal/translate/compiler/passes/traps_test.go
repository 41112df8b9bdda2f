package passes

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/internal/translate/compiler/irtest"
)

// Each of these tempts a pass to take a step that would be wrong.
func TestTrapsKeepTheirMeaning(t *testing.T) {
	var launches []irtest.Launch
	huge := []int64{1 << 32, math.MaxInt64, math.MaxInt64 - 20, math.MinInt64}
	for i, n := range append([]int64{0, 1, 7, 32, 40, 100, 255, 256, 257, 300, -1, -33}, huge...) {
		launches = append(launches, launch(int(n), i%5, 2, 64), launch(int(n), i%3-1, 3, 37))
	}
	for name, src := range traps {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			src := "gid = blockX*threads + id; stride = gridX*threads\n" + strings.ReplaceAll(src, "ALL", fullMask)
			assert.Greater(t, keepsMeaning(t, src, launches...), len(launches)/2)
		})
	}
}

var traps = map[string]string{
	// Sizes in fields, which may or may not be the usual ones.
	"shuffles up to a width": `
		if threads&31 != 0 { return }; x = gid; d = 1; w = n & 63
		for d < w { y = warp.ShuffleXor(ALL, x, d, 32); x = x + y + d; d = d * 2 }
		out[gid] = x + w`,
	"shuffles down from half a width": `
		if threads&31 != 0 { return }; x = gid; d = (n & 63) >> 1
		for d > 0 { y = warp.ShuffleXor(ALL, x, d, 32); x = x + y + d; d = d >> 1 }
		out[gid] = x + d`,
	"rows of a pitch that wraps": `
		j = 0
		for j < m { check(within(j*n+id, size)); atomicAdd(totals[j*n+id], 1); j = j + 1 }`,
	"all but the last": `
		if gid < n { if gid != n-1 { out[gid] = 1 }; if gid == n-1 { out[gid] = 2 }; if gid == n-2 { out[gid] = 3 } }`,

	// Facts that a later assignment ends.
	"a copy of what changes in a loop": `
		x = id; y = x; i = 0
		for i < m { out[gid] = y*100 + x; x = x + 1; i = i + 1 }`,
	"a guard of what changes in a loop": `
		j = in[id]; j = j & 127; check(within(j, size)); i = 0
		for i < 3 { check(within(j, size)); atomicAdd(totals[j], 1); j = j + n; i = i + 1 }`,
	"a guard of what changes after the test": `
		j = gid
		if j < size { j = j + (n & 255); check(within(j, size)); atomicAdd(totals[j], 1) }`,
	"a guard in the branch where the test failed": `
		j = gid + (n & 255)
		if j < size { out[gid] = 1 } else { check(within(j, size)); atomicAdd(totals[j], 1) }`,
	"a guard whose index may be negative": `
		j = gid + n
		if j < size { check(within(j, size)); atomicAdd(totals[j], 1) }`,
	"a counter whose start is changed": `
		s = in[0]; i = gid + s&7; s = in[1]
		for i < n & 511 { atomicAdd(totals[i&255], s); i = i + stride }`,
	"a counter that the body moves too": `
		w = [4]int{1, 2, 3, 4}; i = 0; r = 0
		for i < 4 { r = r*10 + w[i&3]; if id&1 == 0 { i = i + 1 }; i = i + 1 }
		out[gid] = r`,
	"a break from an unrolled loop": `
		w = [3]int{id, n, m}; i = 0
		l: for i < 3 { if w[i] == 1 { break l }; i = i + 1 }
		out[gid] = i`,
	"a loop that starts by leaving another": `
		r = 0
		b: { l: for true { if r > id&3 { break b }; r = r + 1; if r == m { break l } }; r = r + 10 }
		out[gid] = r`,
	"a loaded value that is read twice": `x = in[id]; y = x; if n > 0 { y = y + 1 }; out[gid] = x*3 + y`,

	"loads of one place, with changes between": `
		j = id; x = in[j]; j = j + 1; y = in[j]; y = y * 2; z = in[j]; j = in[j&63]; w = in[j&63]
		a = out[gid]; out[gid] = x + 1; b = out[gid]; c = out[gid]; totals[gid] = a + b*3 + c*5 + y*7 + z*11 + w*13`,

	// Choices that look like a min, a max or a conjunction.
	"clamps of every kind": `
		a = id - 3; if a < n { a = n }; b = id; if m >= b { b = m }; if id > n { c = n } else { c = id }
		if id <= m { d = m } else { d = id }; out[gid] = a + b*3 + c*5 + d*7`,
	"a clamp of a value that has changed": `j = id; x = j + 1; j = in[id]; if j+1 < n { x = n }; out[gid] = x`,
	"a clamp to another bound":            `x = id; if x < n { x = m }; y = id; if y == n { y = n }; out[gid] = x*3 + y`,
	"a conjunction with an effect": `
		r = 1; if id < n { r = m; p = id > r } else { p = false }; if id > m { q = id < 9 } else { q = true }
		if p { r = r + 10 }; if q { r = r + 100 }; out[gid] = r`,
	"tests of a warp's number": `
		if id>>5 == 0 { out[gid] = 1 }; SyncThreads(); if id>>3 != 0 { totals[gid] = 2 }; SyncThreads()
		if id>>4 == 1 { out[gid] = 3 }; SyncThreads(); if id>>2 <= n&15 { totals[gid] = 4 }; SyncThreads()
		if (id-9)>>3 > m&3-2 { x = out[gid]; out[gid] = x + 5 }; SyncThreads(); if (id-9)>>3 == 0 { totals[gid] = 6 }
		SyncThreads(); if id>>4 < n { x = out[gid]; out[gid] = x * 7 }`,
	"an array that is also read whole": `
		a = [3]int{id, n, m}; SyncThreads(); a[id%3] = a[(id+1)%3] + 1; b = a; a[0] = 9; SyncThreads(); c = a; a = b
		SyncThreads(); out[gid] = a[id%3] + c[id&1]*3 + b[a[id&1]&1]*5`,

	// What must not move.
	"a division under its test": `r = 0; if m != 0 { check(m != 0); r = n / m }; out[gid] = r`,
	"a division in a loop of no round": `
		r = 0; i = 0; for i < m { check(m != 0); r = r + n/m + id; i = i + 1 }; out[gid] = r`,
	"a division after a return": `if id >= m { return }; check(m != 0); q = n / m; SyncThreads(); out[gid] = q`,
	"a shift under its test":    `r = 0; if id < m { check(m >= 0); r = id << m }; out[gid] = r`,
	"a uniform load after a return": `
		if id >= m { return }; check(within(n, size)); x = in[n]; SyncThreads(); out[gid] = x`,
	"a uniform guard after another":    "check(within(id + n, 20))\ncheck(n < 5)\nout[gid] = 1",
	"a uniform guard before another":   "check(id != 0 || n != 7)\ncheck(n != 7 && n != 1)\ncheck(id != 3)",
	"a load of what the thread stored": `if id != 0 { return }; out[blockX] = n; x = out[blockX]; out[blockX] = x + 1`,
	"a load before the thread's store": `
		if id != 0 { return }; x = out[blockX]; out[blockX] = 9; SyncThreads(); totals[blockX] = x + 1`,
	"a uniform return after a store": `out[gid] = 1; if n > 5 { return }; totals[gid] = 2`,
	"work with a guard before a call": `
		i = 0; for i < 3 { i = i + 1 + id }
		check(id != n)
		fence.Block()
		check(id != m); out[gid] = i`,

	// Variables that cross barriers.
	"one that only some threads assign": `x = 5; SyncThreads(); if id < n { x = id }; SyncThreads(); out[gid] = x`,
	"one that goes round a loop": `
		x = id; i = 0
		for i < m { out[gid] = x; SyncThreads(); x = x*3 + i; i = i + 1 }`,
	"an array": `
		a = [40]int{}; a[id&31] = id; SyncThreads(); a[(id+m)&31] = a[id&31] + 1; SyncThreads()
		out[gid] = a[id&31] + a[(id+1)&31]`,
	"a uniform one that a thread loop assigns": `
		u = 3; SyncThreads(); check(id != n); i = 0
		for i < m { check(within(i, 3)); u = u*2 + 1; i = i + 1 }
		atomicAdd(totals[u&7], 1); SyncThreads(); out[gid] = u`,
	"a uniform one in a Machine": `
		u = 0; i = 0
		for i < 3 { if id&1 == 0 { SyncThreads() }; u = u + i; i = i + 1 }
		out[gid] = u`,

	"one that only a warp call reads": `x = in[id]; y = warp.ShuffleUp(ALL, x, 1, 32); out[gid] = y`,

	// Where a Machine ends.
	"not at a barrier that an earlier one may meet": `
		c = 0; if id&1 == 0 { c = SyncThreadsCount(uint32(1)) }
		SyncThreads(); out[gid] = c + 1`,
	"not inside a loop that it may leave": `
		x = id; i = 0
		l: for i < 3 {
			if id&1 == 0 { x = warp.ShuffleXor(uint32(1431655765), x, 2, 32) }
			if i == m { break l }
			SyncThreads(); i = i + 1
		}
		out[gid] = x`,
	"inside a loop that holds nothing else": `
		i = 0
		for i < m {
			if id&3 == 1 { warp.Sync(uint32(572662306)); atomicAdd(totals[gid], 1) }
			SyncThreads(); i = i + 1
		}`,

	// Threads that return.
	"all of one warp": `x = id; if id < 32 { if n == 7 { return }; x = warp.ShuffleXor(ALL, x, 1, 32) }; out[gid] = x`,
	"every other one": `if id&1 == m { return }; c = SyncThreadsCount(uint32(1)); out[gid] = c`,
	"the first ones":  `if id < n { return }; c = SyncThreadsCount(uint32(1)); out[gid] = c`,
	"in the last statement of a loop": `
		i = 0
		for i < 3 { i = i + 1; atomicAdd(totals[gid], 1); SyncThreads(); if id == i+m { return } }`,
	"in a warp's turn": `
		x = id
		if id >= 32 { if id&3 == m || n == 7 { return }; x = warp.ShuffleXor(ALL, x, 1, 32); if id < n { return } }
		c = SyncThreadsCount(uint32(1)); out[gid] = x*100 + c`,

	// What the lanes of a warp may not agree on.
	"a test in the middle of a warp": `x = id; if id <= 32 { x = warp.ShuffleDown(ALL, x, 1, 32) }; out[gid] = x`,
	"half a warp's number":           `x = id; if id>>4 == 1 { x = warp.ShuffleXor(ALL, x, 16, 32) }; out[gid] = x`,
	"a quotient by half a warp":      `x = id; if id/16 == 1 { x = warp.ShuffleXor(ALL, x, 16, 32) }; out[gid] = x`,
	"a quotient that is negative":    `x = id; if (id-32)/32 == 0 { x = warp.ShuffleXor(ALL, x, 1, 32) }; out[gid] = x`,
	"an index that is not aligned":   `x = id; if gid/32 == 1 { x = warp.ShuffleXor(ALL, x, 31, 32) }; out[gid] = x`,
	"an index plus less than a warp": `
		x = id; if (id+blockX*32+5)/32 == 1 { x = warp.ShuffleXor(ALL, x, 31, 32) }; out[gid] = x`,
	"a shuffle within segments": `
		x = warp.Shuffle(ALL, id, 0, 16); if x&16 == 0 { x = warp.ShuffleXor(ALL, id, 16, 32) }; out[gid] = x`,
	"a vote by halves": `
		v = warp.Ballot(uint32(65535) << (id&16), uint32(1)); x = id
		if v == uint32(65535) { x = warp.ShuffleXor(ALL, x, 16, 32) }; out[gid] = x`,
	"masks that overlap": `
		if id&1 == 1 { return }
		v = warp.Ballot(uint32(7) << (id&30), uint32(1)); out[gid] = int(v)`,
	"a mask that has two values": `
		mask = uint32(3) << (id&31); if n > 5 { mask = uint32(65535) << (id&16) }
		v = warp.Ballot(mask, uint32(1)); out[gid] = int(v)`,
	"a warp of a block that is not flat": `
		x = tx + ty; if id < 32 { x = warp.ShuffleXor(ALL, x, 1, 32) }
		atomicAdd(totals[gid], x)`,
	"a loop that each warp takes its own way": `
		x = id; i = 0
		for i < id>>5 + 1 { y = warp.ShuffleUp(ALL, x, 1, 32); x = x + y; i = i + 1 }
		out[gid] = x + i`,

	// What the threads of a block may not agree on.
	"a bound":              `c = 0; if gid < n { c = SyncThreadsCount(uint32(1)) }; out[gid] = c`,
	"one index":            `c = 0; if gid == n { c = SyncThreadsCount(uint32(1)) }; out[gid] = c`,
	"a falling index":      `c = 0; if 50 - id < n { c = SyncThreadsCount(uint32(1)) }; out[gid] = c`,
	"a bound that is in":   `c = 0; if gid <= n { c = SyncThreadsCount(uint32(1)) }; out[gid] = c`,
	"a bound from above":   `c = 0; if 2*id + 1 > n && m > 0 { c = SyncThreadsCount(uint32(1)) }; out[gid] = c`,
	"a bound that is read": `c = 0; b = in[blockX]; if id < b { c = SyncThreadsCount(uint32(1)) }; out[gid] = c`,
	"a number of rounds": `
		i = id; r = 0
		for i+1 <= n&511 { c = SyncThreadsCount(uint32(1)); r = r*3 + c + i; i = i + threads }
		out[gid] = r*1000 + i`,

	// Grid-stride loops.
	"that fault part of the way": `
		i = gid; r = 0
		for i < n { check(within(i, size)); x = in[i]; r = r + x; atomicAdd(totals[i], 1); i = i + stride }
		out[gid] = r + i`,
	"that fault after a change": `
		i = gid
		for i <= n&511 { atomicAdd(totals[0], 1); x = in[i&255]; check(x != 299-m); i = i + stride }`,
	"whose inner loop would not fault if it began again": `
		i = gid
		for i < n&511 {
			j = 0
			for j < 2 { x = out[gid]; check(j == 0 || x != 1 || gid != 0); out[gid] = x + 1; j = j + 1 }
			i = i + stride
		}`,
	"that start lower in each thread": `i = 100 - gid; for i < n&511 { atomicAdd(totals[i&255], 1); i = i + stride }`,
	"whose guard looks worse than it is": `
		i = gid; r = 0
		for i < n&511 {
			atomicAdd(totals[i&255], 1); if i*m < size && m > 0 { check(within(i*m, size)); r = r + 1 }
			i = i + stride
		}
		out[gid] = r`,
	"of one block, with a last step that few threads take": `
		i = id + m&7
		for i <= n&255 { check(within(i, size)); if i > 2 { atomicAdd(totals[i], 1) }; i = i + threads }
		out[gid] = i`,
	"whose step does not pass over the block": `
		i = id*3
		for i < n&255 { atomicAdd(totals[i], 1); i = i + 32 }
		out[gid] = i`,
	"of one block, that wrap": `
		i = n + id
		for i < n + 200 { check(within(i-n, 300)); atomicAdd(totals[(i-n)&255], 1); i = i + threads }`,
	"that wrap": `
		i = n + gid; r = 0
		for i < n + 200 { r = r + 1; check(r < 9); i = i + stride }
		out[gid] = r`,

	// Conditions that become the bounds of thread loops.
	"below":               `if id + n < m { out[gid] = 1 }`,
	"below the least int": `if id + m&7 < n { out[gid] = 1 } else { out[gid] = 2 }`,
	"at most":             `if 3*id - m <= n { out[gid] = 1 } else { out[gid] = 2 }`,
	"falling":             `if n - 2*id > m { out[gid] = 1 } else { out[gid] = 2 }`,
	"equal":               `if 2*id == n - m { out[gid] = 1 } else { out[gid] = 2 }`,
	"with any factor":     `if id*n < 100 { out[gid] = 1 }`,
	"with a local in it":  `j = in[id]; if id + 2*j - j - j == blockX { out[gid] = 1 } else { out[gid] = 2 }`,
	"a remainder":         `check(n != 0); if (id + m) % n == 3 { out[gid] = 1 }`,
	"a negative rest":     `if (id + n) % 16 == -m { out[gid] = 1 }`,
	"a mask with holes":   `if (id + m) & n == 0 { out[gid] = 1 }`,
	"a narrow index":      `i = uint32(gid) + uint32(n); if i < uint32(50) { out[gid] = int(i) + 1 }`,
	"a signed one": `
		i = int32(id)*int32(3) + int32(n) + int32(2147483600); if i > int32(0) { out[gid] = int(i) }`,

	// Loops around waits.
	"a bound that the loop stores": `
		out[gid] = 5; j = 0; l: for true { e = out[gid]; if j >= e { break l }; out[gid] = e - 1; j = j + 1 }`,
	"a counter that starts twice": `
		j = 2*id; i = 0; for i < m { SyncThreads(); out[gid] = j; if i == 1 { j = id }; j = j + n; i = i + 1 }`,
	"a counter whose start changes": `
		i = 0; j = id*i + id; for i < m { SyncThreads(); out[gid] = j; j = j + 3; i = i + 1 }`,
	"a warp's counter after its loop": `
		r = blockX*2 + id>>5; for r < m { x = warp.Ballot(ALL, uint32(1)); r = r + 64 }; out[gid] = r`,
	"a warp's step of nothing": `
		r = id>>5 + 5; for r < m { x = warp.Ballot(ALL, uint32(1)); out[gid] = 1; r = r + n }`,
	"a fault on each side of a part in lockstep": `
		check(id != 9); fence.Block(); check(id != m); x = warp.ShuffleXor(ALL, id, 1, 32); out[gid] = x`,
	"an array that is copied from itself": `
		a = [2][3]int{}; a[0][id%3] = id; SyncThreads(); a[a[0][0]&1] = [3]int{a[0][1], a[0][0], 7}; SyncThreads()
		out[gid] = a[0][id%3] + 3*a[1][id%3]`,

	// Spellings that become one.
	"a return from the last loop, with work after it": `
		i = id; for i < 40 { if i == n { return }; i = i + 7 }; out[gid] = i`,
	"a return before a loop that the rest take together": `
		if id&3 == m { return }; i = gid; for i < n&255 { atomicAdd(totals[i], 1); i = i + stride }`,
	"a bool that both arms set, and that is read again": `
		if id < n { x = in[id]; b = x > 0 } else { b = true }
		if b { out[gid] = 1 } else { b = id > 9 }
		if !b { totals[gid] = 2 }`,
	"a bool that settles only part of a condition": `
		if id < n { b = false } else { x = in[id]; b = x > 0 }
		if b || id == m { out[gid] = 1 }`,
	"a bool that leaves a loop": `
		i = 0; l: for true { if i < m { x = in[id+i]; b = x > 0 } else { b = false }; if !b { break l }; i = i + 1 }
		out[gid] = i`,
	"a load again after a store in a branch": `
		x = out[gid]; if id < n { out[gid] = 5; if id > m { y = out[gid]; totals[gid] = x + y } }`,
	"a load again in a branch that has moved the index": `
		j = id; x = in[j]; if id < n { j = j + 1; y = in[j]; out[gid] = x - y }`,
	"a load again in a loop that stores": `
		x = out[gid]; i = 0; for i < m { y = out[gid]; out[gid] = x + y + 1; i = i + 1 }`,
	"a loop's term that it changes": `
		j = id; i = 0; for j < n && i < 3 { j = j + 9; i = i + 1 }; out[gid] = i`,
	"a loop's term that needs the one before": `
		i = 0; for i < m && 9/m > 2 { i = i + 1 }; out[gid] = i`,
	"the counter of a loop that does not start": `
		i = id + 1; for id < n && i < 9 { i = i + 2 }; out[gid] = i`,
	"an unsigned difference under its test": `
		if uint32(id) >= uint32(n) { j = int(uint32(id) - uint32(n)); check(within(j, size)); x = in[j]; out[gid] = x }`,
	"an unsigned difference under another test": `
		if id >= m { j = int(uint32(id) - uint32(n)); check(within(j, size)); x = in[j]; out[gid] = x }`,
	"a test again, after its operand has changed": `
		j = id; if j < n { if j >= n || m == 1 { out[gid] = 1 }; j = j + 9; if j < n { totals[gid] = 2 } }`,
	"a test of floats again": `
		x = float32(n) / float32(m); if !(x < float32(id)) { if x >= float32(id) { out[gid] = 1 } }`,
	"a table that changes": `
		w = [3]int{4, 2, 1}; i = 0; for i < m { x = w[1]; out[gid] = x; SyncThreads(); w[i%3] = id; i = i + 1 }`,
	"a shift that may be negative": `
		if id < n { check(m >= 0); d = 1 << m; if id-d >= 0 { check(within(id-d, 40)); out[gid] = d } }`,
	"the ends of a row": `
		check(within(id*n, (id+1)*n+1)); check(within(m, (id+1)*n-id*n)); out[gid] = 1`,
	"a mask of one bit": `if id&n == 0 { out[gid] = 1 }`,

	// The last threads return.
	"the last threads return, again and again": `
		d = n & 63
		for d > 0 { SyncThreads(); if id > d { out[gid] = d; return }; atomicAdd(totals[id], 1); d = d / 2 }
		SyncThreads(); out[gid] = 99`,
	"the last threads return, and then the first": `
		if gid >= n { return }; SyncThreads(); if id < m { return }; SyncThreads(); out[gid] = 1`,
	"only some of the last threads return": `
		if gid >= n { if id&1 == 0 { return } }; SyncThreads(); out[gid] = 1`,
	"the last threads return at a bound of their own": `
		x = in[id]; if id >= x { return }; SyncThreads(); out[gid] = 1`,
	"threads return at a sum that wraps": `
		if id+n >= m { return }; SyncThreads(); out[gid] = 1`,
	"threads that have returned are not counted": `
		if gid >= n { return }; c = SyncThreadsCount(uint32(1)); out[gid] = c`,
	"a fault on each side of a return": `
		check(id != 9); if id >= n { return }; check(id != m); SyncThreads(); out[gid] = 1`,

	// Masks that are full in most blocks.
	"the mask of those inside the data": `
		v = uint32(0); if gid < n { v = uint32(1) }; mask = warp.Ballot(ALL, v)
		if gid < n { c = warp.ReduceAdd(mask, uint32(1)); out[gid] = int(c) + int(mask) }`,
	"the mask of those outside the data": `
		v = uint32(0); if gid >= n { v = uint32(1) }; mask = warp.Ballot(ALL, v)
		if gid >= n { c = warp.ReduceAdd(mask, uint32(1)); out[gid] = int(c) + int(mask) }`,
	"the mask of those that have not returned": `
		if id&3 == m { return }; mask = warp.Ballot(ALL, uint32(1)); c = warp.ReduceAdd(mask, uint32(1)); out[gid] = int(c) + int(mask)`,
	"the mask of a part of the warp": `
		if id&16 == 0 { mask = warp.Ballot(uint32(65535), uint32(1)); c = warp.ReduceAdd(mask, uint32(1)); out[gid] = int(c) }`,
	"the size of a tile": `
		x = warp.ShuffleXor(ALL, id, 0, 32); out[gid] = x + min(32, threads-id&^31)*100 + min(33, threads-id&^31)*10000`,

	// Blocks that run as one.
	"a place in the grid":       `if gid < n { check(within(gid, size)); out[gid] = gid + threads }`,
	"a place that may be wrong": `j = gid + n; check(within(j, size)); x = in[j]; out[gid] = x`,
	"a place from the data":     `j = in[gid]; j = j + 99 + m; check(within(j, n&511)); out[gid] = j`,
	"a place and the thread":    `out[gid] = id`,
	"a place and the block":     `b = blockX * threads; out[gid] = b`,
	"a place with a constant":   `out[blockX*64+id] = blockX*64 + id`,
	"a place with two":          `out[blockX*64+id] = blockX*37 + id`,
	"a place at half the pace":  `out[gid] = blockX*threads + 2*id`,
	"a stride over the grid":    `i = gid; for i < n&511 { check(within(i, size)); out[i] = i; i = i + stride }`,

	// Stride loops that often take one step.
	"a sum, and its counter": `
		sum = m; i = gid + m&3; for i < n&511 { x = in[i&255]; sum = sum*3 + x; i = i + stride }
		tile[id] = sum + i; SyncThreads(); y = tile[threads-1-id]; out[gid] = y`,
	"a sum up to its bound": `
		sum = 0; i = gid; for i <= stride+m-1 { sum = sum*3 + i; i = i + stride }; out[gid] = sum`,
	"a sum whose start changes": `
		b = blockX * threads; sum = 0; i = b + id; b = 900; for i < n&511 { sum = sum + i + b; i = i + stride }; out[gid] = sum`,
	"a sum that may fault": `
		sum = 0; i = gid; for i < stride { check(within(i, n)); sum = sum + i; i = i + stride }; check(id != 99); out[gid] = sum`,
	"warps that return before a shuffle": `
		tile[id] = gid; SyncThreads(); if id >= 32 { return }
		x = tile[threads-1-id]; y = warp.ShuffleXor(ALL, x, 3, 32); if id > m { return }; out[gid] = y`,
	"a partner that a bit picks": `
		d = n & 63; if id&d == 0 { check(within(id+d, threads)); out[gid] = id + d }`,

	// Numbers.
	"negative remainders": `x = id - 9; out[gid] = x%4 + x/4*100 + (n%8)*10000`,
	"a huge uint64": `
		x = uint64(n) + uint64(id); r = int(min(x, uint64(7))) + int(x%uint64(8))*10 + int(x/uint64(4))
		if x < uint64(9) || x > uint64(id) { r = r + 100 }; out[gid] = r`,
	"two values at once": `x = id + n; if x == 1 && x == 2 || x != 3 && x != 4 { out[gid] = 1 }`,
	"floats": `
		x = float32(n) / float32(m); r = 0
		if !(x < float32(id)) { r = 1 }; if x == x { r = r + 2 }
		if x-x == float32(0) && x*float32(0) == float32(0) { r = r + 4 }
		out[gid] = r`,
	"a mask's own lane": `check(Names(uint32(n) | uint32(1) << (id & 15), id)); out[gid] = 1`,

	// Atomics that must not be put off.
	"one whose result is read":   `old = atomicAdd(totals[gid], 2); old = atomicAdd(totals[gid], 2); out[gid] = old`,
	"one whose memory is loaded": `atomicAdd(totals[gid], 2); x = totals[gid]; out[gid] = x`,
	"one that is no addition":    `atomicAdd(totals[gid], 3); atomicAnd(totals[gid], 1)`,
}
