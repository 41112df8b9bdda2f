package vector

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/ranges"
	"github.com/simt/simt/internal/translate/compiler/uniformity"
)

type varSet = map[*ir.Var]bool

// maxChunk is the most threads that run at once: a warp. genv1.Lanes has room for that many.
const maxChunk = 32

// A style is a way to compile a loop.
type style struct {
	rows     int64 // of the block, that the body does at once
	cautious bool  // no access moves past one of another slice, which might overlap its own
}

// A loop is a private copy of one thread loop, and what is known of it.
type loop struct {
	target *Target
	kernel *ir.Kernel
	body   []ir.Stmt
	style
	lockstep bool // see warp.go

	// A thread's place among those that run at once, and their number.
	laneVar, widthVar *ir.Var
	mostGroups        int

	inputs   []input
	memories map[*ir.Var]memory
	quads    map[ir.Stmt]quad // by each of their statements
	oneGroup map[ir.Stmt]bool // see walk.go
	queues   []*queue

	// What the code takes for granted.
	unfused       bool         // Go's compiler fuses no product with a sum
	apart         [][2]*ir.Var // slices that do not overlap
	reordered     bool         // some of those only so that accesses could move
	aligned       []ir.Expr    // ints that are multiples of a chunk's width
	startsAligned bool         // so is the first column
	guessed       uint64       // the inputs whose guessed ranges are relied on

	live   *ir.Liveness
	ranges ranges.Table
	shapes *uniformity.Analysis

	// See wanted.go.
	ignored map[*ir.Wait]laneSet
	taken   map[*ir.If]bool

	// These only guide choices between forms that are all right.
	loaded  varSet // the variables that come from memory
	swapped varSet // from an exclusive or
	pitched varSet // and from the start of a thread's own row

	leaps map[ir.Expr]*ir.Var // by index; see prefetch.go
}

// An input is a value that Go computes for the vector code.
type input struct {
	v     *ir.Var
	value ir.Expr
}

// analyse prepares a loop that does one row of the block at a time, or two. A bold one
// guesses more, and so serves fewer launches: it is chosen only if it saves scattered accesses.
func analyse(t *Target, k *ir.Kernel, threads *ir.Threads, how style) *loop {
	bold := newLoop(t, k, threads, how, true)
	if threads.Lockstep { // whole warps are aligned anyway
		return bold
	}
	plain := newLoop(t, k, threads, how, false)
	if bold.serial() < plain.serial() || bold.scattered() < plain.scattered() {
		return bold
	}
	return plain
}

func newLoop(t *Target, k *ir.Kernel, threads *ir.Threads, how style, bold bool) *loop {
	l := &loop{
		target:     t,
		kernel:     k,
		body:       ir.Clone(threads.Body, func(*ir.Var) bool { return false }),
		style:      how,
		lockstep:   threads.Lockstep,
		laneVar:    &ir.Var{T: ir.Int},
		widthVar:   &ir.Var{T: ir.Int},
		mostGroups: maxChunk / t.Lanes(),
		memories:   map[*ir.Var]memory{},
		quads:      map[ir.Stmt]quad{},
		oneGroup:   map[ir.Stmt]bool{},
	}
	if l.lockstep {
		l.takeWholeWarps()
	}

	// These rewrite the body.
	l.spellRank()
	l.keepOrderOfRows()
	if l.rows == 2 {
		l.pairRows()
	}
	if bold {
		l.splitIndices()
	}
	l.flatten()
	l.body = dropRepeatedGuards(l.body, nil)
	l.planReplay()

	l.study(bold)
	if l.walkByGroups() {
		l.study(bold)
	}
	if l.mergeAccesses() {
		l.study(bold)
	}
	l.planQueues()
	return l
}

// study runs the analyses, which only look at the body.
func (l *loop) study(bold bool) {
	l.live = ir.FindLive(l.body)
	l.findRanges(bold)
	l.shapes = uniformity.Find(l.body, uniformity.Rules{
		Seeds:    map[*ir.Var]uniformity.Shape{l.kernel.Thread[0]: {Stride: 1}, l.laneVar: {Stride: 1}},
		Result:   shapeOfCall,
		MayWrap:  l.mayWrap,
		Lockstep: l.live,
	})
	if l.lockstep {
		l.ignored, l.taken = map[*ir.Wait]laneSet{}, map[*ir.If]bool{}
		l.findIgnored(l.body, nil)
	}
	l.loaded = l.derived(func(s ir.Stmt) bool { return ir.MemOfAccess(s) != nil })
	l.pitched = l.derived(func(s ir.Stmt) bool { return slices.ContainsFunc(reads(s), l.hasPitch) })
	l.swapped = l.derived(func(s ir.Stmt) bool { return slices.ContainsFunc(reads(s), hasXor) })
}

// isUniform reports whether e is the same in all the lanes that are active.
func (l *loop) isUniform(e ir.Expr) bool { return !l.shapes.Differs(e) }

// varies reports whether e differs between lanes by more than a stride.
func (l *loop) varies(e ir.Expr) bool { return l.shapes.Of(e).Varies }

// stride returns how much e grows from each lane to the next, or 0 if it varies.
func (l *loop) stride(e ir.Expr) int64 { return l.shapes.Of(e).Stride }

// spellRank computes Rank from the thread's indices.
func (l *loop) spellRank() {
	k := l.kernel
	if k.Dims == 1 {
		return
	}
	var rank ir.Expr = k.Thread[k.Dims-1]
	for d := k.Dims - 2; d >= 0; d-- {
		rank = ir.Add(ir.Mul(rank, k.BlockDim[d]), k.Thread[d])
	}
	for s := range ir.All(l.body...) {
		ir.MapReads(s, func(e ir.Expr) ir.Expr {
			return ir.Substitute(e, func(v *ir.Var) ir.Expr { return map[*ir.Var]ir.Expr{k.Rank: rank}[v] })
		})
	}
}

func (l *loop) isIndex(v *ir.Var) bool { return v == l.laneVar || l.kernel.IsThreadIndex(v) }

// derived returns the variables that the chosen statements assign, and those that are computed from them.
func (l *loop) derived(chosen func(ir.Stmt) bool) varSet {
	set := varSet{}
	for size := -1; size != len(set); {
		size = len(set)
		for s := range ir.All(l.body...) {
			for _, v := range ir.Written(s) {
				if chosen(s) || mentions(reads(s)[0], set) {
					set[v] = true
				}
			}
		}
	}
	return set
}

func mentions(e ir.Expr, set varSet) bool {
	return ir.AnyVar(e, func(v *ir.Var) bool { return set[v] })
}

func hasXor(e ir.Expr) bool {
	return ir.Any(e, func(e ir.Expr) bool {
		b, ok := e.(*ir.Binary)
		return ok && b.Op == token.XOR
	})
}

// input returns the variable that holds a value which is the same for the whole loop.
func (l *loop) input(value ir.Expr) *ir.Var {
	i := slices.IndexFunc(l.inputs, func(in input) bool { return ir.Equal(in.value, value) })
	if i >= 0 {
		return l.inputs[i].v
	}
	v := &ir.Var{T: value.Type()}
	l.inputs = append(l.inputs, input{v, value})
	return v
}

// reads returns the expressions that a statement itself evaluates, an index first.
func reads(s ir.Stmt) []ir.Expr {
	switch s := s.(type) {
	case *ir.Assign:
		return []ir.Expr{s.Src}
	case *ir.Load:
		return []ir.Expr{s.Index}
	case *ir.Store:
		return []ir.Expr{s.Index, s.Value}
	case *ir.Update:
		if s.Compare != nil {
			return []ir.Expr{s.Index, s.Value, s.Compare}
		}
		return []ir.Expr{s.Index, s.Value}
	case *ir.Guard:
		return []ir.Expr{s.Cond}
	case *ir.If:
		return []ir.Expr{s.Cond}
	case *ir.Loop:
		return []ir.Expr{s.Cond}
	case *ir.Wait:
		if s.Value != nil {
			return []ir.Expr{s.Value}
		}
	}
	return nil
}

// eachExpr calls visit for every expression that s itself evaluates, at any depth.
func eachExpr(s ir.Stmt, visit func(ir.Expr)) {
	for _, e := range reads(s) {
		ir.Any(e, func(e ir.Expr) bool {
			visit(e)
			return false
		})
	}
}

func addVars(set varSet, exprs ...ir.Expr) {
	for _, e := range exprs {
		ir.AnyVar(e, func(v *ir.Var) bool {
			set[v] = true
			return false
		})
	}
}

func isScalar(t types.Type) bool   { return ir.Is(t, types.IsInteger|types.IsFloat|types.IsBoolean) }
func isInteger(t types.Type) bool  { return ir.Is(t, types.IsInteger) }
func isUnsigned(t types.Type) bool { return ir.Is(t, types.IsUnsigned) }
func isSigned(t types.Type) bool   { return isInteger(t) && !isUnsigned(t) }
func isFloat(t types.Type) bool    { return ir.Is(t, types.IsFloat) }
func isBool(t types.Type) bool     { return ir.Is(t, types.IsBoolean) }
func sizeOf(t types.Type) int64    { return ir.Sizes.Sizeof(types.Default(t)) }
