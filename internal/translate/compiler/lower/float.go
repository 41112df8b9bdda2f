package lower

import (
	"go/ast"
	"go/types"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/fusion"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/front"
)

// Lowering sees further than Go's compiler does: through every call, into closures, and past branches on
// arguments. This file records where Go's view of a float may end, which package fusion must know.

// A passage is how a value gets from one place to another in Go's compiler.
type passage int

const (
	open     passage = iota // Go still knows what computed it
	doubtful                // it may
	stored                  // it may, or it may load the value from memory
	closed                  // it does not: there is a real call between
)

// pass marks the floats in v.
func pass(how passage, v value) value {
	switch v := v.(type) {
	case ir.Expr:
		if how != open && fusion.IsFloat(v.Type()) {
			mark := [...]ir.Func{doubtful: ir.Doubtful, stored: ir.Stored, closed: ir.Passed}[how]
			return ir.NewCall(mark, v.Type(), v)
		}
	case record:
		v.parts = passAll(how, v.parts)
		return v
	case pack:
		return pack(passAll(max(how, stored), v))
	case boxed:
		v.v = pass(max(how, stored), v.v)
		return v
	}
	return v
}

func passAll(how passage, values []value) []value {
	out := make([]value, len(values))
	for i, v := range values {
		out[i] = pass(how, v)
	}
	return out
}

// passageInto says whether Go inlines a call of a declared function.
func (l *lowerer) passageInto(at ast.Node, src *front.Func) passage {
	budget := goBudget
	if l.floats.Big {
		budget = bigBudget
	}
	switch c := l.goCost(src); {
	case c.least == tooCostly:
		return closed
	case c.most <= budget && l.namesCallee(at) && !slices.Contains(l.calls, ast.Node(src.Decl.Body)):
		return open
	}
	return doubtful
}

// namesCallee reports whether a call says which function it calls, without a variable, an interface or a dictionary.
func (l *lowerer) namesCallee(at ast.Node) bool {
	call, ok := at.(*ast.CallExpr)
	if !ok || call == l.deferred {
		return false
	}
	target, ok := front.Resolve(l.info, nil, call.Fun)
	if !ok || len(l.subst) > 0 && len(target.TypeArgs) > 0 {
		return false
	}
	recv := target.Func.Signature().Recv()
	return recv == nil || target.Recv != nil && !types.IsInterface(recv.Type())
}

// noteOpaque records whether Go may inline a declared function that is called as it is.
func (l *lowerer) noteOpaque(at ast.Node, call *ir.Op, f function, sig *types.Signature) {
	fn := f.target.Func
	recv := fn.Signature().Recv()
	if !exchangesFloats(sig) && (recv == nil || !fusion.HoldsFloats(f.target.Subst().Type(recv.Type()))) {
		return
	}
	src := l.prog.Source(fn)
	switch {
	case recv != nil && types.IsInterface(recv.Type()):
		l.floats.Ops[call] = fusion.RealCall
	case slices.Contains([]string{"cmp", "fmt", "slices", "sort", "strconv"}, fn.Pkg().Path()):
		// These do no arithmetic, so floats only pass through them, as through memory.
	case fn.FullName() == front.Module+"/grid.ViewLocal": // its two calls are too costly to inline, and it computes no float
		l.floats.Ops[call] = fusion.RealCall
	case src != nil && l.sources.Check(fn) == nil && l.passageInto(at, src) == closed:
		l.floats.Ops[call] = fusion.RealCall
		l.dependOn(src)
	case isPure(fn) && fn.Name() != "Modf":
		l.floats.Ops[call] = fusion.RealCall
	default:
		l.floats.Ops[call] = fusion.UnseenCode
	}
}

func exchangesFloats(sig *types.Signature) bool {
	return fusion.HoldsFloats(sig.Params()) || fusion.HoldsFloats(sig.Results())
}

// isCaptured reports whether the code being lowered is a closure that has v from outside.
func (l *lowerer) isCaptured(v *types.Var) bool {
	return l.closure != nil && (v.Pos() < l.closure.Pos() || v.Pos() >= l.closure.End())
}

// noteStorage records whether Go may keep a variable in memory. reached says that other code can reach it.
func (l *lowerer) noteStorage(p *place, reached bool) {
	if reached || !fusion.InRegisters(p.T) {
		p.eachVariable(func(v *ir.Var) { l.floats.Doubtful[v] = true })
	}
}

// fieldOf returns a field of a struct, which Go may keep in memory because of its type.
func fieldOf(r record, n int) value {
	if fusion.InRegisters(r.T) {
		return r.parts[n]
	}
	return pass(stored, r.parts[n])
}

func (p *place) eachVariable(f func(*ir.Var)) {
	if v, ok := p.expr.(*ir.Var); ok {
		f(v)
	}
	for _, part := range p.parts {
		part.eachVariable(f)
	}
}

// settleFusion decides each sum of floats, and makes the kernel run uncompiled in the builds where it cannot.
func (l *lowerer) settleFusion() []fusion.Doubt {
	for v, owner := range l.owners {
		if owner.foresaw {
			l.floats.Doubtful[v] = true
		}
	}
	return fusion.Settle(l.k, l.floats)
}
