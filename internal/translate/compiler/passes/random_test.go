package passes

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/translate/compiler/irtest"
)

var (
	firstSeed = flag.Int("first", 0, "the seed of the first random program")
	programs  = flag.Int("programs", longtest.Pick(30, 400), "how many random programs each test tries")
)

// A writer makes up a program that has no race, in the form that irtest reads.
type writer struct {
	*rand.Rand
	strings.Builder
	names int

	uniform, varying []string // the ints in scope that an expression may read
	labels           []string
	diverged         bool // only some threads may be here
	inStep           bool // all threads must reach the same barriers, so that they can share the tile
}

func newWriter(seed int) *writer { return &writer{Rand: rand.New(rand.NewPCG(uint64(seed), 0))} }

func (w *writer) pick(choices ...string) string { return choices[w.IntN(len(choices))] }

func (w *writer) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

func (w *writer) name(prefix string) string {
	w.names++
	return fmt.Sprint(prefix, w.names)
}

func (w *writer) constant() string {
	return w.pick("0", "1", "1", "2", "2", "3", "4", "5", "7", "8", "16", "31", "32", "33", "64", "(-1)", "(-3)")
}

func (w *writer) fixed() string {
	if w.IntN(2) == 0 {
		return w.constant()
	}
	return w.pick(w.uniform...)
}

// moving returns a variable that may differ between threads or rounds, most often one of the newest.
func (w *writer) moving() string {
	return w.varying[max(w.IntN(len(w.varying)), w.IntN(len(w.varying)))]
}

// index returns arithmetic of the kind that addresses are made of.
func (w *writer) index(depth int) string {
	if depth == 0 {
		return w.moving()
	}
	form := w.pick(
		"X", "(X + F)", "(X + F)", "(X - F)", "(F - X)", "(X + Y)", "(X + Y)", "(X - Y)",
		"(X * F)", "(X * C + Y)", "(-X)",
		"min(X, F)", "max(X, F)", "min(X, Y)", "max(X, Y)", "(X & F)", "(X & Y)", "(X &^ F)", "(X | F)", "(X ^ F)",
		"(X / P)", "(X % P)", "(X / max(F, 1))", "(X % max(F, 1))", "(X >> S)", "(X << S)", "(X >> (F & 3))",
		"int(T(X) + T(F))", "int(T(X) * T(C) - T(F))", "int(T(X) / T(P))", "int(min(T(X), T(F)) % T(P))")
	return w.fill(form, depth-1)
}

// fill replaces the capitals in a form: X and Y by indices, F by anything fixed, C by a constant,
// P by a positive one, S by a shift count, R by a comparison, and each T by one integer type.
func (w *writer) fill(form string, depth int) string {
	var out strings.Builder
	t := w.pick("int32", "int32", "uint32", "uint32", "uint64", "int64", "uint8", "int8")
	for _, c := range form {
		switch c {
		case 'X':
			out.WriteString(w.index(depth))
		case 'Y':
			out.WriteString(w.index(depth / 2))
		case 'F':
			out.WriteString(w.fixed())
		case 'C':
			out.WriteString(w.constant())
		case 'P':
			out.WriteString(w.pick("2", "3", "4", "8", "10", "32", "64"))
		case 'S':
			out.WriteString(w.pick("1", "2", "4", "5"))
		case 'R':
			out.WriteString(w.pick("<", "<", "<=", ">", ">=", "==", "!="))
		case 'T':
			out.WriteString(t)
		default:
			out.WriteRune(c)
		}
	}
	return out.String()
}

// condition returns one, and whether all threads are sure to agree on it.
func (w *writer) condition() (_ string, uniform bool) {
	if w.IntN(5) == 0 {
		return w.fill("F R F", 0), true
	}
	return w.fill(w.pick(
		"X R F", "X R F", "X R F", "F R X", "X R Y", "X R F && Y R F", "X R F || Y R F",
		"F R F && X R F", "T(X) R T(F)", "min(X, Y) R F", "max(T(X), T(Y)) R T(C)",
		"id R F", "id R F", "gid R F", "id * C + F R F", "F - id R F", "id R 32", "id / 32 R C", "id >> S R C",
		"id &^ C R C", "id & C R C", "(id + F) % P R C", "id & 31 == C",
		"(id + F) & F == C", "id % max(F, 1) == F"), w.IntN(2)), false
}

// nested writes the body of a statement, in a scope of its own.
func (w *writer) nested(uniform bool, body func()) {
	saved := *w
	w.diverged = w.diverged || !uniform
	body()
	w.uniform, w.varying, w.labels, w.diverged = saved.uniform, saved.varying, saved.labels, saved.diverged
}

func (w *writer) branch(body func()) {
	cond, uniform := w.condition()
	if w.IntN(4) == 0 { // as && and || are lowered around a load
		b, x := w.name("b"), w.name("x")
		w.line("if %s {\n%s = in[%s & 1]\n%s = %[2]s > 20", cond, x, w.index(0), b)
		w.line("} else {\n%s = %s\n}", b, w.pick("true", "false"))
		cond, uniform = w.pick(b, "!"+b, b+" && "+cond), false
	}
	w.line("if %s {", cond)
	w.nested(uniform, body)
	if w.IntN(3) == 0 {
		w.line("} else {")
		w.nested(uniform, body)
	}
	w.line("}")
}

// loop writes one that counts, though perhaps not to its end.
func (w *writer) loop(body func()) {
	forms := [][3]string{ // the start, the condition and the step
		{"0", "i < 2", "i + 1"}, {"0", "i < 3", "i + 1"}, {"(-1)", "i <= 1", "i + 1"},
		{"F", "i < F", "i + 1"}, {"F", "i <= F", "i + P"}, {"F", "i + C < F", "i + max(F, 1)"},
		{"F", "i != F", "i + 1"},
		{"F", "i > F", "i - 1"}, {"F", "i - C >= F", "i - P"}, {"F", "i != F", "i - S"}, {"F", "i > 0", "i / 2"},
		{"1", "i < F", "i * 2"}, {"C", "i < F && i < F", "i + F"}, {"0", "Y R F && i < 3", "i + 1"},
		{"X", "i < F", "i + P"}, {"F", "i R X", "i + P"}, {"X", "i >= Y", "i - P"}, {"X", "i < F", "i + 1 + (Y & 3)"},
		{"gid", "i < F", "i + stride"}, {"gid", "i + C <= F * 4", "i + stride"},
		{"id * S + F", "i < F", "i + threads * S"},
	}
	form, i, label := forms[w.IntN(len(forms))], w.name("i"), w.name("loop")
	spell := func(part string) string {
		return w.fill(strings.ReplaceAll(" "+part+" ", " i ", " "+i+" "), w.IntN(2))
	}
	uniform := !strings.ContainsAny(strings.Join(form[:], ""), "XY") && !strings.Contains(form[0], "id")
	w.line("%s =%s", i, spell(form[0]))
	w.line("%s: for%s{", label, spell(form[1]))
	step := spell(form[2])
	w.nested(uniform, func() {
		w.varying = append(slices.Clip(w.varying), i)
		w.labels = append(slices.Clip(w.labels), label)
		body()
	})
	w.line("%s =%s", i, step)
	w.line("}")
	if w.IntN(2) == 0 {
		w.varying = append(slices.Clip(w.varying), i)
	}
}

func (w *writer) block(body func()) {
	label := w.name("block")
	w.line("%s: {", label)
	w.nested(true, func() {
		w.labels = append(slices.Clip(w.labels), label)
		body()
	})
	w.line("}")
}

func (w *writer) jump() {
	cond, uniform := w.condition()
	switch {
	case len(w.labels) == 0 || w.IntN(4) == 0:
		w.line("if %s {\nreturn\n}", cond)
	case !w.inStep || uniform && !w.diverged:
		w.line("if %s {\nbreak %s\n}", cond, w.pick(w.labels...))
	}
}

// define starts the definition of a new variable, whose value may read those before it.
func (w *writer) define(format string, args ...any) string {
	x := w.name("x")
	w.line(x+" = "+format, args...)
	w.varying = append(slices.Clip(w.varying), x)
	return x
}

// start gives the program its first variables. p and q are ints that the compiler knows nothing about.
func (w *writer) start() {
	w.line("gid = blockX*threads + id\nstride = gridX*threads\np = in[0]\nq = in[1]")
	w.uniform, w.varying = []string{"p", "p", "q", "q", "threads", "blockX"}, []string{"gid", "id"}
	if w.IntN(6) == 0 {
		w.line("col = blockX*dimX + tx")
		w.varying = []string{"id", "col", "tx", "ty"}
	}
}

// statements writes code of every kind. All that it computes goes into r, a and the memory.
func (w *writer) statements(depth int) {
	inner := func() { w.statements(depth - 1) }
	for range 1 + w.IntN(2+depth) {
		switch kind := w.IntN(18); {
		case kind < 2 && depth > 0:
			w.branch(inner)
		case kind < 5 && depth > 0:
			w.loop(inner)
		case kind < 6 && depth > 0:
			w.block(inner)
		case kind < 7:
			w.jump()
		case kind < 10:
			w.access()
		case kind < 12:
			w.wait()
		default:
			w.compute()
		}
	}
}

// reassign gives one of the variables that are no loop's counter a new value.
func (w *writer) reassign() {
	if x := w.moving(); strings.HasPrefix(x, "x") {
		w.line("%s = %s", x, w.fill(w.pick("X", "F", x+" + F", x+" + Y"), 1))
	}
}

func (w *writer) compute() {
	w.reassign()
	switch form := w.pick("X", "X", "u", "u = u * 3 + F", "u = F", "r = r * 3 + u", "r = r * 3 + X", "r = r * 3 + X",
		"a[Y & 3] = a[Y & 3] + X", "a[1] = X", "a = [4]int{a[1], a[2], X, a[0]}", "divide"); form {
	case "X", "u":
		w.define("%s", w.fill(form, 2))
	case "divide":
		y := w.fill(w.pick("F", "Y"), 1)
		w.line("if %s != 0 || p == 7 {\ncheck(%[1]s != 0)\nr = r + %s / %[1]s\n}", y, w.fill(w.pick("F", "X"), 1))
	default:
		w.line("%s", w.fill(form, 1))
	}
}

func (w *writer) access() {
	i := w.fill(w.pick("X", "Y", "gid", "F", "(X & 127)", "min(max(X, 0), size - 1)"), 1)
	if w.IntN(2) == 0 {
		w.line("if %s >= 0 && %[1]s %s size {", i, w.pick("<", "<", "<="))
		defer w.line("}")
	}
	w.nested(true, func() {
		w.line("check(within(%s, size))", i)
		switch w.IntN(4) {
		case 0:
			w.line("atomicAdd(totals[%s], %s)", i, w.index(1))
		case 1:
			w.line("out[gid] = %s + r + 1", w.define("out[gid]"))
		default:
			w.line("r = r * 5 + %s", w.define("in[%s]", i))
		}
	})
}

func (w *writer) wait() {
	const all = "uint32(4294967295)"
	switch kind := w.IntN(7); {
	case kind == 6:
		w.line("fence.Block()")
	case w.diverged && (w.inStep || w.IntN(2) == 0):
	case kind == 0:
		w.line("SyncThreads()")
	case kind == 1:
		w.line("u = SyncThreadsCount(uint32(%s & 1))", w.index(1))
	case kind < 4 && w.inStep:
		w.line("tile[id] = %s\nSyncThreads()", w.index(1))
		w.define("tile[%s %% threads]", w.pick("(id + 1)", "(id ^ 5)", "3"))
		w.line("SyncThreads()")
	case kind < 4:
		name, lane := w.pick("Shuffle", "Shuffle", "ShuffleXor", "ShuffleDown"), w.fill(w.pick("F", "Y"), 0)
		w.define("warp.%s(%s, %s, %s, %s)", name, all, w.pick("r", w.index(1)), lane, w.pick("32", "32", "8"))
	case kind == 4 && !w.diverged: // the lanes that are inside the data go on with a mask of their own
		inside, vote, mask, sum := w.fill("gid R F", 0), w.name("v"), w.name("v"), w.name("v")
		w.line("%s = uint32(0)\nif %s {\n%[1]s = uint32(1)\n}\n%[3]s = warp.Ballot(%[4]s, %[1]s)", vote, inside, mask, all)
		w.line("if %s {\n%s = warp.ReduceAdd(%s, uint32(id))\nr = r + int(%[2]s)\n}", inside, sum, mask)
	default:
		mask, vote := w.pick(all, all, "uint32(65535) << (id & 16)"), w.name("v")
		w.line("%s = warp.%s(%s, uint32(%s & 1))", vote, w.pick("Ballot", "ReduceAdd", "MatchAny"), mask, w.index(1))
		w.define("int(%s) & 15", vote)
	}
}

// launch returns one whose p and q are mostly small, and now and then as large as they can be.
func (w *writer) launch(src string) irtest.Launch {
	number := func() int {
		if w.IntN(8) == 0 {
			edges := []int64{math.MinInt64, math.MaxInt64, math.MinInt32, math.MaxInt32, 1 << 32, 1 << 33, 1 << 62}
			return int(edges[w.IntN(len(edges))]) + w.IntN(80) - 40
		}
		return w.IntN([]int{10, 40, 150}[w.IntN(3)]) - 3
	}
	l := launch(number(), number(), 1+w.IntN(3), []int{1, 5, 8, 32, 40, 64}[w.IntN(6)])
	if strings.Contains(src, "ty") {
		l.Block = [3]int{1 + w.IntN(8), 1 + w.IntN(6)}
	}
	l.In = slices.Concat([]int{number(), number()}, input[2:])
	return l
}

func eachSeed(t *testing.T, test func(w *writer) (compared int)) {
	compared := 0
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		func() {
			defer func() {
				if t.Failed() {
					t.Logf("to try this program alone: -first %d -programs 1", seed)
				}
			}()
			compared += test(newWriter(seed))
		}()
	}
	assert.GreaterOrEqual(t, compared, *programs, "most launches take too long to compare")
}

func TestRandomProgramsKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	eachSeed(t, func(w *writer) int {
		w.start()
		w.uniform, w.inStep = append(w.uniform, "n", "n", "m"), w.IntN(2) == 0
		w.line("r = 0\nu = 1\na = [4]int{}")
		w.statements(1 + w.IntN(3))
		w.line("last = out[gid]\nout[gid] = last*7 + r + u + a[0] + 3*a[1] + 5*a[2] + 7*a[3] + %s", w.moving())
		return keepsMeaning(t, w.String(), w.launch(w.String()), w.launch(w.String()), w.launch(w.String()))
	})
}

// These know their threads only by their places in the grid, and never wait, so that most blocks run as one.
func TestRandomMapsKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	eachSeed(t, func(w *writer) int {
		w.line("gid = blockX*threads + id\np = in[0]\nq = in[1]\nr = 0")
		w.uniform, w.varying = []string{"p", "q", "n", "m", "threads"}, []string{"gid"}
		if w.IntN(6) == 0 {
			w.varying = append(w.varying, w.pick("id", "blockX"))
		}
		for range 1 + w.IntN(2) {
			i := w.index(1)
			w.line("if %s {\ncheck(within(%s, size))", w.fill("X R F", w.IntN(2)), i)
			w.nested(false, func() { w.line("r = r*5 + %s", w.define("in[%s]", i)) })
			w.line("}")
		}
		w.line("out[gid] = r")
		l := w.launch("")
		l.Blocks = len(input) / 64
		return keepsMeaning(t, w.String(), l)
	})
}
