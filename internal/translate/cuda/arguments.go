package cuda

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/simt/simt/internal/observe/record"
	"github.com/simt/simt/internal/translate/facts"
	"github.com/simt/simt/internal/translate/front"
)

// The entry point copies its parameters into a kernel value. For a large array that is indexed at run
// time, every thread would then have a copy on its stack. So if no thread can tell, such an argument
// stays in place, in the launch's constant memory, and the kernel value's field only points to it.

const (
	maxArgumentBytes = 32764 // since CUDA 12.1
	leastInPlace     = 64    // bytes; less fits in registers
)

// A structField is a field by its index, since the types that have the same fields share a C++ struct.
type structField struct {
	of    types.Type
	index int
}

func (f structField) is(o structField) bool { return f.index == o.index && sameFields(f.of, o.of) }

func (f structField) variable() *types.Var { return f.of.Underlying().(*types.Struct).Field(f.index) }

func sameFields(a, b types.Type) bool {
	return types.IdenticalIgnoreTags(a.Underlying(), b.Underlying())
}

// isInPlace reports whether field i of the struct t points to an argument.
func (u *unit) isInPlace(t types.Type, i int) bool {
	return u.rehearsal != nil && slices.ContainsFunc(u.rehearsal.inPlace, structField{t, i}.is)
}

// isArgument reports whether e is such a field of a variable that never changes.
func (f *function) isArgument(e ast.Expr) bool {
	field, ok := selected(f.Code, e)
	return ok && f.isFixed(ast.Unparen(e).(*ast.SelectorExpr).X) && f.isInPlace(field.of, field.index)
}

// selected returns the field that e selects, if it does.
func selected(c facts.Code, e ast.Expr) (structField, bool) {
	sel, ok := ast.Unparen(e).(*ast.SelectorExpr)
	if !ok || c.Info.Selections[sel] == nil || c.Info.Selections[sel].Kind() != types.FieldVal {
		return structField{}, false
	}
	path := c.Info.Selections[sel].Index()
	_, owner := facts.Selecting(c.TypeOf(sel.X), path[:len(path)-1])
	return structField{front.Deref(owner), path[len(path)-1]}, true
}

// staysInPlace is isInPlace, which the rehearsal decides once it has read all of the kernel.
func (e *entryPoint) staysInPlace(t types.Type, i int) bool {
	field := t.Underlying().(*types.Struct).Field(i)
	isLarge := isPlain(field.Type()) && holds(field.Type(), isA[*types.Array]) && sizes.Sizeof(field.Type()) > leastInPlace
	if e.rehearsal == nil && isLarge && !e.mayWrite(structField{t, i}) && !e.mayConstruct(t) {
		e.inPlace = append(e.inPlace, structField{t, i})
	}
	return e.isInPlace(t, i)
}

// fieldUses says how the kernel's own code uses fields.
type fieldUses struct {
	vars    *facts.Variables
	changed []structField // those that it names, and may change
}

func (u *unit) fieldUses() fieldUses {
	uses := fieldUses{vars: facts.Scan(nil)}
	for _, src := range u.sources {
		uses.vars.Add(src.Info, src.decl)
	}
	for _, src := range u.sources {
		for n := range ast.Preorder(src.decl) {
			sel, ok := n.(*ast.SelectorExpr)
			if !ok {
				continue
			}
			if field, ok := selected(src.Code, sel); ok && uses.vars.Of(field.variable()).Changed {
				uses.changed = append(uses.changed, field)
			}
		}
	}
	return uses
}

// of returns whether and how a field changes. Types that have the same fields are one here, so a change in any of them counts.
func (uses fieldUses) of(field structField) facts.Use {
	use := uses.vars.Of(field.variable())
	for _, other := range uses.changed {
		if other.is(field) {
			also := uses.vars.Of(other.variable())
			use.Changed = true
			use.Assigned = use.Assigned || also.Assigned
			use.Addressed = use.Addressed || also.Addressed
		}
	}
	return use
}

// mayWrite reports whether the kernel may write to a field, by name or through a reference.
func (u *unit) mayWrite(field structField) bool {
	use := u.fieldUses().of(field)
	return use.Assigned || use.Addressed && u.mayOverwrite(field.variable().Type())
}

// checkNotHosts refuses a write that on the CPU reaches the host's kernel value, or what its fields point to.
// On a GPU each thread has a copy of those, so a program that only changed its device would lose the write.
func (f *function) checkNotHosts(e ast.Expr, p facts.Place) {
	if !f.forEngine || p.Root == nil || p.Root != f.kernelValue || f.vars.Of(p.Root).Replaced {
		return
	}
	fields, _ := facts.Along(f.TypeOf(p.Base), p.Steps)
	for i, step := range slices.Backward(p.Steps) {
		if !step.Indirect() {
			continue
		}
		// The kernel may have pointed its copy of a field at a variable of its own.
		redirected := slices.ContainsFunc(fields[:i], func(v *types.Var) bool { return v != nil && f.vars.Of(v).Replaced })
		if step == facts.Pointer && !redirected {
			f.refuse(e.Pos(), "the host and the other threads would not see this write to %s, since on a GPU each thread has a copy of the kernel's "+
				"fields and of what they point to; use a buffer for a result, and a local variable otherwise", types.ExprString(e))
		}
		return
	}
}

// watch is for such a write through any other pointer, which only the running kernel can tell from a write to a local
// variable: a thread fails if it ends with another value in place than the one given. With no name for that, it keeps a copy.
func (e *entryPoint) watch(t types.Type, p record.Param, place, given string) {
	if !e.forEngine || !e.mayOverwrite(t) {
		return
	}
	if given == "" {
		given = e.local("given")
		e.body = append(e.body, "const auto "+given+" = "+place+";")
	}
	e.include("simt_engine.cuh")
	why := "a write to the kernel's field " + strings.TrimPrefix(p.Path, ".") + " would be lost, since on a GPU each thread has a copy; use a buffer, or a local variable"
	e.afterwards = append(e.afterwards, fmt.Sprintf("if (!(%s)) trap(%s);", e.unchanged(t, place, given), quote(why)))
}

// unchanged compares two values of type t by their bits, but for padding, which a copy need not keep.
func (e *entryPoint) unchanged(t types.Type, now, given string) string {
	if !holds(t, hasPadding) {
		return fmt.Sprintf("unchanged(%s, %s)", now, given)
	}
	if array, ok := under[*types.Array](t); ok {
		i := e.local("i")
		element := e.unchanged(array.Elem(), now+".e["+i+"]", given+".e["+i+"]")
		return fmt.Sprintf("[&] { for (int %[1]s = 0; %[1]s < %[2]d; %[1]s++) if (!(%[3]s)) return false; return true; }()", i, array.Len(), element)
	}
	tests := []string{"true"}
	for i, name := range e.structure(t, token.NoPos).fields {
		if field := (structField{t, i}).variable(); name != "" && field.Name() != "_" {
			tests = append(tests, e.unchanged(field.Type(), now+"."+name, given+"."+name))
		}
	}
	return strings.Join(tests, " && ")
}

// hasPadding reports whether t is a struct with bytes that are in no named field. The header compares buffers itself.
func hasPadding(t types.Type) bool {
	fields, isStruct := under[*types.Struct](t)
	if kind, _ := view(t); !isStruct || kind != "" {
		return false
	}
	spare := sizes.Sizeof(t)
	for field := range fields.Fields() {
		if field.Name() != "_" {
			spare -= sizes.Sizeof(field.Type())
		}
	}
	return spare > 0
}

// mayOverwrite reports whether what the kernel writes through pointers and slices may be all or part of a t.
func (u *unit) mayOverwrite(t types.Type) bool {
	has := func(whole, part types.Type) bool {
		return holds(whole, func(p types.Type) bool { return sameFields(p, part) })
	}
	return slices.ContainsFunc(u.overwrites, func(written types.Type) bool { return has(t, written) || has(written, t) })
}

// mayConstruct reports whether the kernel may make a struct like t other than by copying one.
func (u *unit) mayConstruct(t types.Type) bool {
	return slices.ContainsFunc(u.sources, func(src source) bool {
		names := func(e ast.Expr) bool {
			_, isLiteral := e.(*ast.CompositeLit) // whose type may be left out
			v := src.Variable(e)
			makes := src.Info.Types[e].IsType() || isLiteral || v != nil && facts.IsGlobal(v)
			return makes && holds(front.Deref(src.TypeOf(e)), func(part types.Type) bool { return sameFields(part, t) })
		}
		return contains(src.decl.Body, names) || src.decl.Type.Results != nil && contains(src.decl.Type.Results, names)
	})
}

// takeInPlace adds the parameter for a field that points to it.
func (e *entryPoint) takeInPlace(field *types.Var, p record.Param, place, name string) {
	name = e.local(name)
	typ := e.ctype(field.Type(), field.Pos())
	e.reserve(field.Type())
	e.add(p, field.Type(), []string{name}, "const __grid_constant__ "+typ+" "+name,
		fmt.Sprintf("%s = const_cast<%s*>(&%s);", place, typ, name))
}

// reserve counts the bytes of a parameter of type t.
func (e *entryPoint) reserve(t types.Type) {
	alignment := alignof(t)
	e.bytes = (e.bytes+alignment-1)/alignment*alignment + sizes.Sizeof(t)
}
