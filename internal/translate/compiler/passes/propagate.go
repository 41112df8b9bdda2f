package passes

import (
	"go/types"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// propagate replaces variables by their definitions: constants and copies
// always, and index arithmetic too, so that it is recomputed and not saved.
//
// Before:
//
//	width = 4
//	i = id*width + 1
//	x = in[i]
//	y = x
//	x = x + 1
//	SyncThreads()
//	out[i] = x * y
//
// After:
//
//	width = 4
//	i = id * 4 + 1
//	x = in[id * 4 + 1]
//	y = x
//	x = x + 1
//	SyncThreads()
//	out[id * 4 + 1] = x * y
func (u *unit) propagate() {
	if u.form == ir.OneThread {
		u.markUniform(nil)
	}
	p := u.newPropagator(u.all(), u.form == ir.OneThread)
	p.list(u.Setup)
	p.depth++
	p.list(u.Body)
}

// recompute propagates within statements that nothing follows, as in the program of one thread.
func (u *unit) recompute(list *[]ir.Stmt) {
	u.newPropagator(*list, true).list(*list)
	*list = structured(withoutDead(*list))
}

func (u *unit) newPropagator(list []ir.Stmt, recomputes bool) *propagator {
	return &propagator{
		unit: u, recomputes: recomputes, uses: ir.Uses(list...), known: map[*ir.Var]fact{}, wrote: map[*ir.Var]int{},
	}
}

// Limits on the size of an expression that replaces a variable.
const (
	maxRecomputed = 9  // at each of its uses
	maxInlined    = 24 // at its only use
	maxCondition  = 64 // there, for a bool: an if that shows its condition bounds the indices under it
)

// A propagator walks the statements in order. A fact is good until its variable, or one in its value, may have changed.
type propagator struct {
	*unit
	recomputes bool // index arithmetic is repeated at each use

	uses  map[*ir.Var]int // as the pass began; they only decide what is worth doing
	known map[*ir.Var]fact
	wrote map[*ir.Var]int // when each variable last may have changed
	now   int
	cut   int // when the thread last may have waited
	depth int // of loops

	inVarying bool // the statement reads something of a thread's own
}

// A fact is that a variable was given a value.
type fact struct {
	value       ir.Expr
	time, depth int
}

func (p *propagator) list(list []ir.Stmt) {
	for _, s := range list {
		p.stmt(s)
	}
}

func (p *propagator) stmt(s ir.Stmt) {
	depth := p.depth
	switch s.(type) {
	case *ir.Loop:
		p.forget(s) // a later round sees all that the loop assigns
		p.depth++
	case *ir.Threads, *ir.Machine:
		p.depth++
	}
	p.inVarying = readsAny(s, varies)
	ir.MapReads(s, func(e ir.Expr) ir.Expr { return p.fromTable(ir.Substitute(e, p.lookup)) })
	for _, l := range ir.Lists(s) {
		p.list(*l)
		p.forget(*l...) // the list may not have run, or not to its end
	}
	p.depth = depth
	if len(ir.Lists(s)) == 0 {
		p.forget(s)
	}
	if v, value := wholeAssign(s); v != nil && !ir.AnyVar(value, is(v)) {
		p.known[v] = fact{value, p.now, depth}
		if from, ok := value.(*ir.Var); ok && isTemporary(from) && v.Name != "" {
			from.Name = v.Name
		}
	}
}

// isTemporary reports whether the compiler, and not the user, named v.
func isTemporary(v *ir.Var) bool {
	return slices.Contains([]string{"", "mem", "shared", "view", "old"}, v.Name)
}

// forget drops what is known of the variables that the statements assign.
func (p *propagator) forget(list ...ir.Stmt) {
	p.now++
	for s := range ir.All(list...) {
		for _, v := range ir.Written(s) {
			p.wrote[v] = p.now
		}
		if _, ok := s.(*ir.Wait); ok {
			p.cut = p.now
		}
	}
}

func (p *propagator) lookup(v *ir.Var) ir.Expr {
	f, ok := p.known[v]
	if !ok || p.wrote[v] > f.time || ir.AnyVar(f.value, func(o *ir.Var) bool { return p.wrote[o] > f.time }) {
		return nil
	}
	switch e := f.value.(type) {
	case *ir.Const, *ir.Var:
		return e
	case *ir.Field:
		if p.isArgument(e) && !ir.Is(e.Type(), types.IsNumeric|types.IsBoolean) {
			return e // a Buffer is wanted only to report a fault
		}
	case *ir.Call:
		if (e.Func == ir.Window || e.Func == ir.MatrixOf) && ir.Size(e) < 4*maxInlined {
			return e // most are wanted only to report a fault
		}
	}
	// A value that needs a thread's other variables would keep those alive across a wait, in place of this one.
	stored := ir.AnyVar(f.value, func(o *ir.Var) bool { return !o.Uniform && !p.IsThreadIndex(o) })
	longest := maxInlined
	if ir.Is(v.T, types.IsBoolean) {
		longest = maxCondition
	}
	switch {
	case stored && p.cut > f.time || readsMemory(f.value):
	case v.Uniform && p.inVarying && !ir.Speculable(f.value): // a test before the thread loop can only name it
	case p.uses[v] == 2 && f.depth == p.depth && ir.Size(f.value) <= longest && (v.Name == "" || !v.Uniform):
		return f.value
	case !v.Uniform && !ir.IsUniform(f.value) && p.recomputable(f.value, stored) && p.recomputes:
		return f.value
	}
	return nil
}

// isArgument reports whether e is a field of the kernel.
func (p *propagator) isArgument(e ir.Expr) bool {
	f, ok := e.(*ir.Field)
	return ok && (f.X == p.Receiver || p.isArgument(f.X))
}

// readsMemory reports whether e reads an array that has an element for each thread.
func readsMemory(e ir.Expr) bool {
	return ir.Any(e, func(o ir.Expr) bool {
		x, ok := o.(*ir.Index)
		return ok && ir.IsMem(x.X.Type())
	})
}

// recomputable reports whether e is worth repeating: it is affine, or cheap and made of thread indices.
func (p *propagator) recomputable(e ir.Expr, stored bool) bool {
	if linear, ok := ir.Affine(e, varies); ok && ir.Size(e) <= 3*maxRecomputed {
		return !stored || len(linear.Terms) <= 2
	}
	return !stored && ir.Size(e) <= maxRecomputed && isCheap(e)
}

// fromTable returns the constant that e is, if it is an element of an array's literal. Otherwise it returns e.
func (p *propagator) fromTable(e ir.Expr) ir.Expr {
	element, ok := e.(*ir.Index)
	if !ok {
		return e
	}
	v, _ := element.X.(*ir.Var)
	if table, ok := p.known[v].value.(*ir.Compose); ok && p.wrote[v] <= p.known[v].time {
		if c, ok := ir.NewIndex(table, element.I).(*ir.Const); ok {
			return c
		}
	}
	return e
}
