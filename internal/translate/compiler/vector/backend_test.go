package vector_test

import (
	"go/build/constraint"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/irtest"
	"github.com/simt/simt/internal/translate/compiler/vector"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// scope spells as much Go as these tests read.
type scope struct{ ir.GoScope }

func (scope) Expr(e ir.Expr) string    { return ir.PrintExpr(e) }
func (scope) Type(t types.Type) string { return t.String() }
func (scope) Handle(ir.Handle) string  { return "b" }
func (scope) Import(string) string     { return "genv1" }

type compiled struct {
	entry, why string
	files      map[string][]byte
}

// compile offers the back end one thread loop, whose body is written as package irtest reads it.
func compile(t *testing.T, body string, targets ...*vector.Target) compiled {
	return compileKernel(t, irtest.Parse(body), targets...)
}

func compileKernel(t *testing.T, k *ir.Kernel, targets ...*vector.Target) (c compiled) {
	if k.Dims == 0 {
		k.Dims = 2
	}
	threads := &ir.Threads{Lo: [3]ir.Expr{ir.NewInt(0), ir.NewInt(0)}, Hi: [3]ir.Expr{k.Size, k.Size}, Body: k.Body}
	backend := vector.New("p", "simt", targets)
	entry, why := backend.Threads(k, threads, [3]string{"x0", "y0"}, [3]string{"x1", "y1"}, scope{})
	c.entry, c.why = entry, why.Text
	var err error
	c.files, err = backend.Files()
	require.NoError(t, err)
	return c
}

// operations returns the names of those that an interpreted target was given.
func (c compiled) operations(target *vector.Target) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^(\w+) \d`).FindAllSubmatch(c.files[target.Arch+".go"], -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// busy is enough work for vectors to pay, whatever the accesses.
const busy = "; i = 0; for i < 9 { v = v*v + v ^ i; i = i + 1 }; "

func TestAccessesUseWhatTheTargetHas(t *testing.T) {
	for _, c := range []struct{ body, ifWide, ifNarrow string }{
		{"v = in[id]; if v > 0 { v = in[id+1] }" + busy + "out[id] = v", "LoadMasked", "ScalarLoadUnsigned"},
		{"v = in[id]" + busy + "if v > 0 { out[id] = v }", "StoreMasked", "Copy"},
		{"v = in[id]; v = in[v]" + busy + "out[id] = v", "Gather", "ScalarLoadUnsigned"},
		{"v = in[id]; w = v" + busy + "out[w] = v", "Scatter", "Copy"},
		{"v = in[3*id]" + busy + "out[id] = v", "Select", "Pick"},
		{"v = in[id]" + busy + "if v > 0 { tile[id] = v }", "StoreMasked", "Blend"},
	} {
		assert.Contains(t, compile(t, c.body, wide).operations(wide), c.ifWide, c.body)
		assert.Contains(t, compile(t, c.body, narrow).operations(narrow), c.ifNarrow, c.body)
	}
}

func TestNeighbouringAccessesMerge(t *testing.T) {
	const pairs = "a = in[4*id]; out[4*id] = a; b = in[4*id+1]; out[4*id+1] = b"
	words := func(body string) compiled {
		k := irtest.Parse(body)
		for s := range ir.All(k.Body...) { // the interpreter's ints are too wide to merge
			ir.Mentions(s, func(v *ir.Var) {
				if ir.IsMem(v.T) {
					v.T = ir.MemOf(types.Typ[types.Int32])
				} else if len(v.Name) == 1 && v.Name < "e" {
					v.T = types.Typ[types.Int32]
				}
			})
		}
		// Whole vectors and permutations would serve the words singly too, and hide whether they merged.
		byBlocks := *wide
		byBlocks.Templates = maps.Clone(wide.Templates)
		delete(byBlocks.Templates, isa.PermuteTwo)
		return compileKernel(t, k, &byBlocks)
	}
	quad := words("v = id" + busy + "tile[id] = int32(v); " + pairs + "; c = in[4*id+3]; out[4*id+3] = c; d = in[2+id*4]; out[2+id*4] = d")
	assert.Subset(t, quad.operations(wide), []string{"LoadBlock", "StoreBlock"})
	assert.Regexp(t, `(?s)^if [^\n]*Apart\(in, out\).*\nif useWide`, quad.entry, "other code runs if they overlap")

	for _, between := range []string{"out[id] = a", "in[id] = a", "in[4*id+3] = a", "check(within(int(b), n))", "atomicAdd(totals[0], a)"} {
		body := "a = in[4*id]; b = in[4*id+1]; " + between + "; c = in[4*id+2]; d = in[4*id+3]; tile[id] = a*b*c*d*a*b*c*d"
		operations := words("v = id" + busy + "out[id] = int32(v); " + body).operations(wide)
		assert.Equal(t, between == "out[id] = a", slices.Contains(operations, "LoadBlock"), between)
	}
}

func TestOnlyTheOuterOfNeighbouringGuardsStay(t *testing.T) {
	guards := func(between string) int {
		body := "v = in[id]; check(within(v, n)); check(within(v+1, n)); " + between + "; check(within(v+2, n)); out[id] = v"
		all := compile(t, body, narrow).operations(narrow)
		return len(slices.DeleteFunc(all, func(name string) bool { return name != "IfAnyMissing" }))
	}
	assert.Equal(t, 3*guards("w = v*v"), 2*guards("v = v*v"))
}

func TestOnlySharedMemoryGoesWithoutAtomics(t *testing.T) {
	updates := []string{"atomicAdd(M[v], v)", "atomicXor(M[0], v)", "v = atomicAdd(M[v], 1)", "atomicOr(M[id], v)"}
	for _, update := range updates {
		operations := func(mem string) string {
			body := "v = in[id]" + busy + strings.ReplaceAll(update, "M", mem) + "; out[id] = v"
			return strings.Join(compile(t, body, narrow).operations(narrow), " ")
		}
		assert.Contains(t, operations("totals"), "Atomic", update)
		assert.NotContains(t, operations("totals"), "Private", update)
		assert.NotContains(t, operations("tile"), "Atomic", update)
	}

	// Writing back the other lanes' elements would undo another block's stores.
	assert.NotContains(t, compile(t, "v = in[id]; if v > 0 { out[id] = v }", narrow).operations(narrow), "Blend")
}

func TestAGuardIsDroppedOnlyWhileItsConditionStillHolds(t *testing.T) {
	guards := func(body string) int {
		all := compile(t, "v = in[id]; check(v > 0); "+body+"; out[id] = v", narrow).operations(narrow)
		return len(slices.DeleteFunc(all, func(name string) bool { return name != "IfAnyMissing" }))
	}
	one := guards("v = v + 1")
	assert.Equal(t, one, guards("check(v > 0)"))
	assert.Equal(t, 2*one, guards("v = v - 1; check(v > 0)"))
	assert.Equal(t, 2*one, guards("i = 0; for i < n { check(v > 0); v = v - 1; i = i + 1 }"))
}

func TestEntryChecksWhatTheCodeTakesForGranted(t *testing.T) {
	for body, check := range map[string]string{
		"out[id] = 1":                                  "if useWide && x1-x0 >= 9 {",
		"out[ty*64+tx] = 1":                            "y0 < y1",
		"if id < n { out[id] = 1 }":                    "genv1.Between(n, -536870912, 536870912)",
		"out[id] = id / n":                             "genv1.Between(n, 0, 536870912)",
		"v = in[id]; v = in[v]" + busy + "out[id] = v": "len(in) <= 2147483639",

		// A chunk has one quotient only if it starts at a multiple of its width.
		"v = in[(id+n)/32]; out[id] = v":    "x0%32 == 0 && genv1.Aligned(n, 32)",
		"v = in[(id+16)/32]; out[id] = v":   "x0%16 == 0 {",
		"v = in[(ty*n+tx)/16]; out[tx] = v": "genv1.Aligned(n, 16)",

		// The scalar loop repeats a fault only if the store did not change what the check reads.
		"v = in[id]; out[id] = 0; check(v > 0)":       "genv1.Apart(in, out)",
		"v = in[tx]; check(v > 0); out[ty*64+tx] = 0": "genv1.Apart(in, out)",

		// Two rows run at once, since they share a load.
		"i = 0; v = 0; for i < n { a = in[i*64+tx]; v = v + a*ty; i = i + 1 }; out[ty*64+tx] = v": "(y1-y0)%2 == 0",
	} {
		assert.Contains(t, compile(t, body, wide).entry, check, body)
	}
	assert.NotContains(t, compile(t, "v = in[id]; check(v > 0); out[id] = 0", wide).entry, "Apart")
	assert.NotContains(t, compile(t, "v = in[id]; out[id] = v + n", wide).entry, "Between")
}

// Where Go fuses a sum with a product, a target that cannot must leave the loop alone.
func TestFusedSumsNeedTheirInstruction(t *testing.T) {
	k := irtest.Parse("x = float32(id); y = x; out[id] = int(y)")
	sum := k.Body[1].(*ir.Assign)
	sum.Src = ir.NewCall(ir.MulAdd, sum.Src.Type(), sum.Src, sum.Src, sum.Src)
	assert.Contains(t, compileKernel(t, k, narrow).entry, "genv1.NeverFuses")
	assert.NotContains(t, compileKernel(t, k, wide).entry, "genv1.NeverFuses")
	assert.NotContains(t, compile(t, "x = float32(id); out[id] = int(x*x + x)", narrow).entry, "genv1.NeverFuses")
}

func TestSaysWhyALoopIsScalar(t *testing.T) {
	const overwritten = "a check depends on memory that the same threads write"
	for body, why := range map[string]string{
		"v = 0; i = 0; for i < 3 { v = atomicCAS(totals[0], v, id); i = i+1 }": "retry a CAS",
		"out[id] = int(uint64(float32(id)))":                                   "convert a float to a uint64",
		"v = in[id]; v = in[v]; v = in[v]; out[v] = 1":                         "scattered accesses",
		"v = out[id]; out[id] = 0; check(v > 0)":                               overwritten,
		"v = out[id]; out[id] = 0; if v > 0 { check(id > 3) }":                 overwritten,
		"v = atomicAdd(totals[0], 1); check(v < n)":                            overwritten,
		"i = 0; for i < n { v = out[id]; check(v > 0); out[id] = i; i = i+1 }": overwritten,
		"v = out[id]; out[id] = 0; l: { if v > 0 { break l }; check(id > 3) }": overwritten,
		"v = out[id]; a = [4]int{}; a[id&3] = v; out[id] = 0; check(a[n] > 0)": overwritten,
	} {
		c := compile(t, body, narrow)
		assert.Empty(t, c.entry, body)
		assert.Empty(t, c.files, body)
		assert.Contains(t, c.why, why, body)
	}
}

func TestTargetsRunInOrder(t *testing.T) {
	c := compile(t, "out[id] = 1", wide, narrow)
	assert.Regexp(t, `(?s)^if .*useWide.*\nx0 = simt.*\nif .*useNarrow.*\nx0 = simt`, c.entry)
	assert.Equal(t, "Wide, 32 threads at a time; Narrow, 16 threads at a time", c.why)

	c = compile(t, "out[id] = int(uint64(float32(id)))", narrow, wide)
	assert.NotContains(t, c.entry, "useNarrow")
	assert.Contains(t, c.entry, "useWide")
}

func TestEveryBuildDeclaresEachFunctionOnce(t *testing.T) {
	on := func(arch string, target vector.Target) *vector.Target {
		target.Arch = arch
		return &target
	}
	c := compile(t, "out[id] = 1", on("amd64", *wide), on("arm64", *narrow))
	called := regexp.MustCompile(`simtVector\w+`).FindAllString(c.entry, -1)
	require.Len(t, called, 2)

	for tags, want := range map[string]struct {
		file string
		real int // the function that is no stand-in
	}{
		"amd64 gc":        {"amd64.go", 0},
		"arm64 gc":        {"arm64.go", 1},
		"386 gc":          {"other.go", -1},
		"amd64 gccgo":     {"other.go", -1},
		"amd64 gc race":   {"other.go", -1},
		"arm64 gc purego": {"other.go", -1},
	} {
		var built []string
		for _, name := range slices.Sorted(maps.Keys(c.files)) {
			condition, err := constraint.Parse(strings.Split(string(c.files[name]), "\n")[2])
			require.NoError(t, err)
			if condition.Eval(func(tag string) bool { return slices.Contains(strings.Fields(tags), tag) }) {
				built = append(built, name)
			}
		}
		require.Equal(t, []string{want.file}, built, tags)
		for n, name := range called {
			found := regexp.MustCompile(`(?s)func `+name+`\(.*?return (\w+)`).FindAllSubmatch(c.files[want.file], -1)
			require.Len(t, found, 1, tags)
			assert.Equal(t, n != want.real, string(found[0][1]) == "lo0", tags)
		}
	}
}

func TestLanesDoNotPassValuesThroughVolatileSharedMemory(t *testing.T) {
	for body, isScalar := range map[string]bool{
		"out[id] = id; v = out[id+1]; in[id] = v": true,
		"out[id] = id; v = out[id]; in[id] = v":   false,
		"v = out[id+1]; out[id] = v":              false,
	} {
		k := irtest.Parse(body)
		for s := range ir.All(k.Body...) {
			switch s := s.(type) {
			case *ir.Load:
				s.Volatile, s.Mem.Shared = true, true
			case *ir.Store:
				s.Volatile, s.Mem.Shared = true, true
			}
		}
		assert.Equal(t, isScalar, compileKernel(t, k, narrow).entry == "", body)
	}
}

func TestAWideTargetLeavesToItsFallbackWhatThatDoesBetter(t *testing.T) {
	wider := *wide
	wider.Fallback, wider.Costs = narrow, narrow.Costs
	entry := func(body string) string { return compile(t, body, &wider, narrow).entry }
	assert.Contains(t, entry("v = in[id]"+busy+"out[id] = v"), "useWide && x1-x0 >= 3 && x1-x0 != 4")
	for _, body := range []string{
		"v = in[id/8*n+id%8]" + busy + "out[id] = v",
		"i = 0; v = 0; for i < n { a = in[id*n+i]; v = v*v + a*a ^ v*i; i = i + 1 }; out[id] = v",
	} {
		assert.NotContains(t, entry(body), "useWide", body)
		assert.Contains(t, entry(body), "useNarrow", body)
	}
}
