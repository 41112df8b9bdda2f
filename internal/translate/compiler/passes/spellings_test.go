package passes

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

var variable = regexp.MustCompile(`\b[a-z](_\d+)?\b`)

func TestSpellingsBecomeOneProgram(t *testing.T) {
	const (
		place = "i = blockX*threads + id\n"
		work  = "check(within(i, size)); x = in[i]; out[i] = x"
		step  = "a = tile[id]; b = tile[id+d]; tile[id] = a + b"
		plane = "x = blockX*dimX + tx; y = blockY*dimY + ty\n"
	)
	for name, spellings := range map[string][]string{
		"a guard": {
			place + "if i < n { " + work + " }",
			place + "if i >= n { return }; " + work,
			place + "if !(i < n) { } else { " + work + " }",
			place + "ok = i < n; if ok { if i < n { " + work + " } }",
			place + "if i < n { ok = true } else { ok = false }; if ok { " + work + " }",
		},
		"two guards": {
			plane + "if x < n && y < n { out[y*n+x] = 1 }",
			plane + "if x >= n || y >= n { return }; out[y*n+x] = 1",
			plane + "if max(x, y) < n { out[y*n+x] = 1 }",
		},
		"all but the last": {
			place + "if i < n { if i < n-1 { " + work + " } }",
			place + "if i >= n { return }; if i == n-1 { return }; " + work,
		},
		"a tree": {
			"d = 128; for d > 0 { if id < d { " + step + " }; SyncThreads(); d = d >> 1 }",
			"d = 128; for d > 0 { if id < d { " + step + " }; SyncThreads(); d = d / 2 }",
			"d = 128; for d > 0 { l: { if id >= d { break l }; " + step + " }; SyncThreads(); d = d / 2 }",
		},
		"the first lane": {
			"if id&31 == 0 { out[id] = 1 }",
			"if id%32 != 0 { return }; out[id] = 1",
			"if id-id/32*32 == 0 { out[id] = 1 }",
		},
	} {
		program := func(src string) string { return variable.ReplaceAllString(ir.Print(compiled(t, src).Body...), "v") }
		for _, src := range spellings[1:] {
			assert.Equal(t, program(spellings[0]), program(src), "%s: %s", name, src)
		}
	}
}
