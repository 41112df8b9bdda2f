package randkernel

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/translate/randkernel/trial"
)

//go:embed shapes/*.tmpl
var shapeFiles embed.FS

// The shapes of real code are templates, in which a seed fills the holes.
var (
	wholeKernels = slices.Concat(parseShapes("kernels.tmpl"), parseShapes("pointers.tmpl"), parseShapes("warps.tmpl"),
		parseShapes("atomics.tmpl"), parseShapes("spellings.tmpl"))
	fragments   = parseShapes("fragments.tmpl")
	goFragments = parseShapes("go.tmpl")
)

func parseShapes(file string) []*template.Template {
	// Go's own syntax has the usual delimiters in it.
	set := template.New(file).Delims("«", "»").Funcs(new(generator).templateFuncs())
	all := template.Must(set.ParseFS(shapeFiles, "shapes/"+file)).Templates()
	slices.SortFunc(all, func(a, b *template.Template) int { return strings.Compare(a.Name(), b.Name()) })
	return where(all, func(t *template.Template) bool { return t.Name() != file })
}

func (g *generator) templateFuncs() template.FuncMap {
	return template.FuncMap{
		"pick":     func(from ...any) any { return pick(g, from...) },
		"one":      g.one,
		"shuffled": func(all ...string) []string { return shuffled(g, all) },
		"first":    func(n int, all []string) []string { return all[:n] },
		"add":      func(a, b int) int { return a + b },
	}
}

// expand fills in a template.
func (g *generator) expand(t *template.Template, s scope) string {
	var text strings.Builder
	n := pick(g, goInt32, goInt32, goFloat32, goFloat32, pick(g, numbers...), pick(g, numbers...))
	if err := template.Must(t.Clone()).Funcs(g.templateFuncs()).Execute(&text, &shape{g, s, n}); err != nil {
		panic(err)
	}
	return text.String()
}

// fragment returns a fragment in a block of its own, so that its names hide nothing from later code.
func (g *generator) fragment(t *template.Template, s scope) string {
	return "{\n" + g.expand(t, s) + "}\n"
}

// fragmentsFor returns the fragments that a kernel may hold.
func fragmentsFor(portable bool) []*template.Template {
	if portable {
		return fragments
	}
	return slices.Concat(fragments, goFragments)
}

// A shape is what a template is executed with. The methods that only choose something return "".
type shape struct {
	g *generator
	s scope
	n *number // the type that it computes with
}

// Type, Floats and Integers choose the type.

func (h *shape) Type(name string) string {
	h.n = numbers[slices.IndexFunc(numbers, func(n *number) bool { return n.name == name })]
	return ""
}

func (h *shape) Floats() string { return h.Type(pick(h.g, "float32", "float32", "float64")) }

func (h *shape) Integers() string { return h.Type(pick(h.g, integers...).name) }

// T is the type, and the rest are the kernel's arguments of that type.

func (h *shape) T() string     { return h.n.name }
func (h *shape) In() string    { return h.n.argument("In") }
func (h *shape) Aux() string   { return h.n.argument("Aux") }
func (h *shape) Out() string   { return h.n.argument("Out") }
func (h *shape) Value() string { return h.n.argument("Value") }
func (h *shape) Table() string { return h.n.argument("Table") }
func (h *shape) Shift() string { return h.n.argument("Shift") }

// Count returns the head of a loop in which i takes each value below n.
func (h *shape) Count(i string, n int) string {
	return fmt.Sprintf(pick(h.g,
		"%[1]s := range %[2]d",
		"%[1]s := range %[2]d",
		"%[1]s := 0; %[1]s < %[2]d; %[1]s++",
		"%[1]s := 0; %[1]s <= %[2]d-1; %[1]s++",
		"%[1]s := %[2]d - 1; %[1]s >= 0; %[1]s--",
	), i, n)
}

// At returns one of the spellings of the pointer p + n.
func (h *shape) At(p, n string) string {
	return fmt.Sprintf(pick(h.g, "%s.Offset(%s)", "%s.Offset(%s)", "from(%s, %s)"), p, n)
}

// Apply returns some operation on x, and perhaps on y.
func (h *shape) Apply(x, y string) string {
	return h.g.operate(h.n, pick(h.g, h.g.operators(h.n)...), func() string { return x }, func() string { return y })
}

// Combine returns a step of a reduction.
func (h *shape) Combine(x, y string) string {
	return fmt.Sprintf(pick(h.g, "(%s + %s)", "(%s + %s)", "(%s - %s)", "max(%s, %s)"), x, y)
}

// The methods from here to Line are for fragments.

// X returns a value of the type.
func (h *shape) X() string {
	if h.g.one(2) {
		return h.g.loadInput(h.s, h.n)
	}
	return h.g.leaf(h.s, h.n)
}

// Below returns an int below n that is not a constant.
func (h *shape) Below(n int) string {
	return fmt.Sprintf("%s%%%d", pick(h.g, "gid", "k.Few", "(id+block)", "int(k.Uint8.In.Load(t, gid))"), n)
}

// Cond returns a condition that calls no barrier.
func (h *shape) Cond() string { return h.g.condition(h.s.diverged(""), 0) }

// Mix and MixInt return a statement that makes the kernel's result depend on x.

func (h *shape) Mix(x string) string    { return h.g.mix(h.n, x) }
func (h *shape) MixInt(x string) string { return h.g.mix(goInt, x) }

// Own returns an index of Out that the thread owns, and that differs from the last few.
func (h *shape) Own() string {
	h.g.names++
	return h.g.owned(fmt.Sprint(h.g.names % trial.Slots))
}

// Label returns a new label.
func (h *shape) Label() string { return h.g.name("label") }

// Wait sometimes returns a barrier, across which the thread's variables must then be kept.
func (h *shape) Wait() string {
	if h.s.together && h.g.one(3) {
		return barrier
	}
	return ""
}

// Line and the rest choose the launches of a whole kernel.

func (h *shape) Line() string   { return h.lines(32, 33, 48, 64, 100, 128, 256) }
func (h *shape) Warps() string  { return h.lines(64, 96, 128) }
func (h *shape) Powers() string { return h.lines(32, 64, 128, 256) }

// WarpRows chooses blocks in which each row is a warp.
func (h *shape) WarpRows() string {
	return h.launches([]grid.Dim3{grid.Dim(2), grid.Dim(3)}, grid.Dim(32, 2), grid.Dim(32, 3), grid.Dim(32, 4))
}

func (h *shape) Cooperative() string {
	h.lines(32, 40, 64)
	for i := range h.g.Configs {
		h.g.Configs[i].Cooperative = true
	}
	return ""
}

func (h *shape) Plane() string {
	return h.launches(planes, grid.Dim(16, 4), grid.Dim(16, 2), grid.Dim(8, 8), grid.Dim(32, 2), grid.Dim(19, 3))
}

func (h *shape) Volume() string {
	grids := []grid.Dim3{grid.Dim(2, 1, 2), grid.Dim(1, 2, 3)}
	return h.launches(grids, grid.Dim(8, 2, 2), grid.Dim(16, 2, 3), grid.Dim(11, 3, 2))
}

// Square returns the side of the blocks.
func (h *shape) Square() int {
	side := pick(h.g, 8, 16)
	h.launches([]grid.Dim3{grid.Dim(1, 2), grid.Dim(2, 1), grid.Dim(2, 2)}, grid.Dim(side, side))
	return side
}

// planes are grids with blocks that touch no edge.
var planes = []grid.Dim3{grid.Dim(3, 3), grid.Dim(3, 4)}

func (h *shape) lines(sizes ...int) string {
	var blocks []grid.Dim3
	for _, n := range sizes {
		blocks = append(blocks, grid.Dim(n))
	}
	return h.launches([]grid.Dim3{grid.Dim(2), grid.Dim(3), grid.Dim(3), grid.Dim(4)}, blocks...)
}

func (h *shape) launches(grids []grid.Dim3, blocks ...grid.Dim3) string {
	const count = 3 // prime to the period of tame and wild inputs
	for range count {
		block := pick(h.g, blocks...)
		config := grid.Config{Grid: pick(h.g, grids...), Block: block, SharedBytes: 8 * block.Count()}
		h.g.Configs = append(h.g.Configs, config)
	}
	return ""
}
