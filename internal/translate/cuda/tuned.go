package cuda

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/simt/simt/internal/observe/record"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/facts"
	"github.com/simt/simt/internal/translate/front"
)

// A kernel's first entry point is right for every launch. The second is for those that keep some promises, which
// [record.Param] lists and package gpu checks: sizes are small, no field is volatile, and the buffers
// that it only reads overlap no others.
// It is a second translation, of which only the functions that come out differently are kept.

// A tuning is what the second translation knows from the first.
type tuning struct {
	general  map[string][]*instance
	settled  []structField // the fields that only ever hold what a launch gives them
	small    []structField // those of them that the translation counts on
	readOnly func(field *types.Var) bool
}

// tune returns the second entry point, after the functions that only it calls.
func (u *unit) tune() (text, name string, params []record.Param) {
	t := &tuning{general: u.instances, readOnly: u.readOnlyFields()}
	uses := u.fieldUses()
	for _, f := range u.taken {
		if !uses.of(f).Changed && !u.mayConstruct(f.of) {
			t.settled = append(t.settled, f)
		}
	}
	first := u.functions
	u.tuning, u.instances, u.functions = t, map[string][]*instance{}, nil
	name = u.entryName + tunedSuffix
	entry, params := u.entry(name)
	text = joinSome("\n\n", append(u.functions, entry)...)
	u.functions = first
	return text, name, params
}

const tunedSuffix = "_tuned"

// sameAsGeneral returns the name of a function of the first translation that reads as in does.
func (t *tuning) sameAsGeneral(in *instance) (name string, found bool) {
	if t == nil || in.announced {
		return "", false
	}
	for _, general := range t.general[in.key] {
		if strings.Replace(in.text, " "+in.name+"(", " "+general.name+"(", 1) == general.text {
			return general.name, true
		}
	}
	return "", false
}

// isSmall reports whether e is a field that is promised to be small: an int, or a buffer by its length.
func (f *function) isSmall(e ast.Expr) bool {
	field, ok := selected(f.Code, e)
	if f.tuning == nil || !ok || !slices.ContainsFunc(f.tuning.settled, field.is) {
		return false
	}
	if kind, _ := view(f.TypeOf(e)); kind != record.Buffer && !types.Identical(f.TypeOf(e), types.Typ[types.Int]) {
		return false
	}
	if !slices.ContainsFunc(f.tuning.small, field.is) {
		f.tuning.small = append(f.tuning.small, field)
	}
	return true
}

// promise adds to a field's parameter what the second entry point counts on.
func (t *tuning) promise(p *record.Param, field structField) {
	if t == nil {
		return
	}
	p.Constant = front.IsNamed(field.of, "constmem", "Array")
	p.Small = p.Constant || slices.ContainsFunc(t.small, field.is)
	p.ReadOnly = !p.Constant && !front.IsNamed(field.of, "grid", "Member") && t.readOnly(field.variable())
}

// promises returns the comment of the second entry point.
func (e *entryPoint) promises() string {
	lines := []string{
		fmt.Sprintf("// %s is faster. The caller must see to it that:", e.name),
		"//   the grid has fewer than 2^30 threads along each axis",
	}
	if slices.ContainsFunc(e.params, func(p record.Param) bool { return p.Volatile }) {
		lines = append(lines, "//   no buffer needs to be volatile")
	}
	for _, p := range []struct {
		format string
		names  []string
	}{
		{"%s: from 0 to 2^30 - 1", e.small},
		{"%s: nothing writes to their memory during the launch", e.readOnly},
		{"%s: the byte of simt_constants where the array starts, a multiple of 16", e.constant},
	} {
		if len(p.names) > 0 {
			lines = append(lines, "//   "+fmt.Sprintf(p.format, strings.Join(p.names, ", ")))
		}
	}
	return strings.Join(lines, "\n")
}

// readOnlyFields returns a test of whether the kernel only makes plain loads through the buffers of a field.
func (u *unit) readOnlyFields() func(*types.Var) bool {
	// After an acquire, a plain load must see what the host or another launch wrote meanwhile. A load from __restrict__ need not.
	if u.acquires {
		return func(*types.Var) bool { return false }
	}
	graph := newBufferFlow()
	for _, src := range u.sources {
		graph.read(u.prog, src.Code, src.decl)
	}
	for _, use := range u.functionVariables {
		graph.read(u.prog, facts.Code{Info: use.Info}, use.Init)
	}
	return func(field *types.Var) bool {
		graph.reached = map[holder]bool{}
		graph.reach(holderOf(field))
		return carriesBuffer(field.Type()) && !graph.reached[written]
	}
}

// mayAcquire reports whether a call may order the thread's later loads after writes from outside the launch.
func mayAcquire(id op.ID, s site) bool {
	row := id.Info()
	if row.Class == op.Atomic {
		return len(s.args) >= s.sig.Params().Len() // it has options
	}
	return id == op.BufferVolatile || row.Effect.Has(op.Orders) && row.Meets == op.Alone
}

// inPlaceLoad translates x := b.Load(t, i), if x never changes and is better read where it lies. A copy of a
// struct whose array is indexed at run time would be on the stack, and all its bytes be loaded one by one.
func (f *function) inPlaceLoad(lhs, rhs ast.Expr) bool {
	v := f.defined(lhs)
	call, isCall := ast.Unparen(rhs).(*ast.CallExpr)
	if f.tuning == nil || v == nil || !isCall || f.vars.Of(v).Changed || f.jumps {
		return false
	}
	t, ok := f.Resolve(call.Fun)
	if !ok || front.OpOf(t.Func) != op.BufferLoad || t.Recv == nil {
		return false
	}
	// The load's own effect does not count: where it may be volatile, it is made here, into the spare.
	if effect := f.effectOf(t.Recv) | f.effectOf(call.Args[1]); effect&^(facts.ReadsVariables|facts.ReadsMemory) != 0 {
		return false
	}
	elem := f.TypeOf(call)
	if !holds(elem, isA[*types.Array]) || sizes.Sizeof(elem) <= 16 || alignof(elem) >= 8 {
		return false
	}
	s, typ, spare := f.operands(call, &t), f.ctype(elem, lhs.Pos()), f.fresh(v.Name()+"_copy")
	value := method(s.recv.value, "refer", append(f.arguments(s), atom(spare))...)
	f.emit("%s %s;", typ, spare)
	f.emit("const %s& %s = %s;", typ, f.declare(v), value.text)
	return true
}
