package avx2

import (
	"fmt"
	"go/types"
	"slices"

	"github.com/simt/simt/internal/compiler/ir"
)

type varSet = map[*ir.Var]bool

// A loop is a private copy of one thread loop, and what the passes know of it.
type loop struct {
	kernel *ir.Kernel
	body   []ir.Stmt

	// lane is a thread's place among those that run at once, and width is their number.
	lane, width *ir.Var

	inputs   []input
	memories map[*ir.Var]memory
	apart    [][2]*ir.Var // slices that must not overlap

	live
	spans   map[*ir.Var]span
	guessed uint64 // the inputs whose guessed spans are relied on
	shapes  map[*ir.Var]shape
	divergence
}

// An input is a value that Go computes for the assembly.
type input struct {
	v     *ir.Var
	value ir.Expr
}

// A refusal is the panic by which a pass leaves the loop to the scalar code.
type refusal string

func decline(format string, args ...any) { panic(refusal(fmt.Sprintf(format, args...))) }

// analyse runs the passes that do not depend on the number of lanes.
func analyse(k *ir.Kernel, threads *ir.Threads) *loop {
	l := &loop{kernel: k, lane: &ir.Var{T: ir.Int}, width: &ir.Var{T: ir.Int}, memories: map[*ir.Var]memory{}}
	l.body = ir.Clone(threads.Body, func(*ir.Var) bool { return false })
	l.spellRank()
	l.flatten()
	l.body = dropRepeatedGuards(l.body, nil)
	l.planReplay()
	l.findLive()
	l.findSpans()
	l.findShapes()
	return l
}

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

func (l *loop) isIndex(v *ir.Var) bool { return l.kernel.IsThreadIndex(v) }

// input returns the variable that holds a value which is the same for the whole loop.
func (l *loop) input(value ir.Expr) *ir.Var {
	i := slices.IndexFunc(l.inputs, func(in input) bool { return ir.Equal(in.value, value) })
	if i < 0 {
		i, l.inputs = len(l.inputs), append(l.inputs, input{&ir.Var{T: value.Type()}, value})
	}
	return l.inputs[i].v
}

// reads returns the expressions that a flat statement itself evaluates.
func reads(s ir.Stmt) []ir.Expr {
	switch s := s.(type) {
	case *ir.Assign:
		return []ir.Expr{s.Src}
	case *ir.Load:
		return []ir.Expr{s.Index}
	case *ir.Store:
		return []ir.Expr{s.Index, s.Value}
	case *ir.Update:
		return []ir.Expr{s.Index, s.Value}
	case *ir.Guard:
		return []ir.Expr{s.Cond}
	case *ir.If:
		return []ir.Expr{s.Cond}
	case *ir.Loop:
		return []ir.Expr{s.Cond}
	}
	return nil
}

// eachExpr calls visit for every expression that the statements evaluate, at any depth.
func eachExpr(list []ir.Stmt, visit func(ir.Expr)) {
	for s := range ir.All(list...) {
		for _, e := range reads(s) {
			ir.Any(e, func(e ir.Expr) bool {
				visit(e)
				return false
			})
		}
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
func isFloat(t types.Type) bool    { return ir.Is(t, types.IsFloat) }
func isBool(t types.Type) bool     { return ir.Is(t, types.IsBoolean) }
func sizeOf(t types.Type) int64    { return ir.Sizes.Sizeof(types.Default(t)) }
