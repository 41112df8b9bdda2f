package cuda

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/simt/simt/internal/observe/record"
	"github.com/simt/simt/internal/translate/front"
)

// An entryPoint is the __global__ function, which rebuilds the kernel value from its parameters and calls Run.
type entryPoint struct {
	*unit
	name             string
	params           []record.Param
	decls, doc, body []string
	locals           map[string]bool
	pointees         []types.Type // those being taken apart
	bytes            int64        // that the parameters take
	afterwards       []string     // see watch

	small, readOnly, constant []string // the parameters of each promise
}

// entries returns the entry points, the name of the tuned one, and their parameters.
func (u *unit) entries(o Options) (text, tuned string, params []record.Param) {
	text, params = u.entry(u.entryName)
	// Where the engine counts on every block of a grid being resident, it needs the first one's launch bounds.
	if !o.Tuned || o.Check || u.syncsGrid() {
		return text, "", params
	}
	second, tuned, params := u.tune()
	return text + "\n\n" + second, tuned, params
}

func (u *unit) entry(entryName string) (string, []record.Param) {
	pos := u.typ.Obj().Pos()
	obj, _, _ := types.LookupFieldOrMethod(u.typ, true, u.home, "Run")
	run, _ := front.Method(u.typ, obj)
	typ := u.ctype(u.typ, pos)
	run = onGPU(run)
	u.says = u.stated(u.prog.Source(run.Func))
	name := u.instance(run, nil, pos).name

	e := &entryPoint{unit: u, name: entryName, locals: map[string]bool{}}
	k := e.local("k")
	e.body = []string{typ + " " + k + "{};"}
	e.take(u.typ, record.Param{}, k, "value", pos)
	if isA[*types.Pointer](run.Func.Signature().Recv().Type()) {
		k = "&" + k
	}
	if e.bytes > maxArgumentBytes {
		u.refuse(pos, "its fields take %d bytes as arguments, and CUDA allows %d; pass the large ones in buffers", e.bytes, maxArgumentBytes)
	}
	if u.pooled() {
		e.body = append(e.body, "sharedPool.open();")
	}
	e.body = append(append(e.body, name+"("+k+");"), e.afterwards...)
	doc := []string{u.doc(u.typ.Obj())}
	if len(e.doc) > 0 {
		doc = append(doc, "// Parameters, in the order of the Go fields:\n"+strings.Join(e.doc, "\n"))
	}
	bounds := "SIMT_BOUNDS"
	if u.syncsGrid() {
		e.body = append(e.body, "gridBarrier.leave();")
		doc = append(doc, "// It needs cudaLaunchCooperativeKernel.")
		bounds = "SIMT_RESIDENT_BOUNDS"
	}
	if exact, open := u.staticShared(); u.dynamic && exact+open > 0 {
		doc = append(doc, fmt.Sprintf("// Past %d bytes of dynamic shared memory, opt in with cudaFuncSetAttribute.", maxStaticShared-exact-open))
	}
	if u.recursive {
		doc = append(doc, "// It is recursive, so it may need more stack than CUDA gives: see cudaLimitStackSize.")
	}
	if u.tuning != nil {
		doc = []string{e.promises()}
	}
	if u.tuning != nil && u.forEngine {
		bounds = "" // it takes the other entry point if the block is too large for this one's registers, as a C++ host would not
	}
	clusters, needsClusters := u.clusterDims()
	if needsClusters != "" {
		doc = append(doc, needsClusters)
	}
	head := joinSome(" ", `extern "C"`, cmp.Or(u.says.launchBounds(), bounds), "__global__ void", clusters, entryName) + "("
	if list := strings.Join(e.decls, ", "); len(head+list) <= 116 {
		head += list
	} else {
		head += "\n    " + strings.Join(e.decls, ",\n    ")
	}
	return joinSome("\n", joinSome("\n//\n", doc...), head+") "+braces(e.body)), e.params
}

func (e *entryPoint) local(name string) string {
	name = unique(name, func(s string) bool { return e.locals[s] || e.names[s] && s != e.entryName })
	e.locals[name] = true
	return name
}

// take adds the parameters that fill place, which has type t.
func (e *entryPoint) take(t types.Type, p record.Param, place, name string, pos token.Pos) {
	kind, elem := view(t)
	if s, ok := under[*types.Slice](t); ok && isPlain(s.Elem()) {
		kind, elem = record.Slice, s.Elem()
	}
	fields, isStruct := under[*types.Struct](t)
	array, isArray := under[*types.Array](t)
	pointer, isPointer := under[*types.Pointer](t)
	switch {
	case kind != "":
		e.takeView(kind, elem, p, place, name, pos)
		e.watch(t, p, place, "")
	case isPlain(t) && (p.Path != "" || !isStruct):
		name = e.local(name)
		e.reserve(t)
		e.watch(t, p, place, name)
		if p.Small {
			e.small = append(e.small, name)
			e.add(p, t, []string{name}, "int64_t "+name, place+" = promisedSmall("+name+");")
			return
		}
		e.add(p, t, []string{name}, e.hostType(t, pos)+" "+name, place+" = "+name+";")
	case isStruct:
		e.takeFields(t, fields, p, place, name)
	case isArray:
		for i := range array.Len() {
			index := fmt.Sprintf("[%d]", i)
			e.take(array.Elem(), record.Param{Path: p.Path + index, Volatile: p.Volatile, ReadOnly: p.ReadOnly, Constant: p.Constant}, place+index, name+index, pos)
		}
	case isPointer && !front.IsThread(t) && !slices.ContainsFunc(e.pointees, func(o types.Type) bool { return types.Identical(o, t) }):
		value := e.local(name + "_value")
		e.body = append(e.body, e.ctype(pointer.Elem(), pos)+" "+value+"{};", place+" = &"+value+";")
		e.watch(t, p, place, "&"+value)
		e.pointees = append(e.pointees, t)
		e.take(pointer.Elem(), p, value, name, pos)
		e.pointees = e.pointees[:len(e.pointees)-1]
	case isA[*types.Signature](t) && e.usedFields[pos]:
		e.refuse(pos, "a function in the field %s is known only at run time; call a named function, or a method of a type parameter", name)
	case e.usedFields[pos]:
		e.refuse(pos, "the field %s has type %s, which cannot be passed to a GPU", name, shorten(t.String()))
	}
}

func (e *entryPoint) takeFields(t types.Type, fields *types.Struct, p record.Param, place, name string) {
	for i, cname := range e.structure(t, token.NoPos).fields {
		f := fields.Field(i)
		if cname == "" || f.Name() == "_" {
			continue
		}
		inner := f.Name()
		if p.Path != "" && !f.Exported() && f.Pkg().Path() != e.home.Path() && fields.NumFields() == 1 {
			inner = name // a wrapper, such as constmem.Array
		} else if p.Path != "" && name != "" {
			inner = name + "_" + inner
		}
		if f.Embedded() && p.Path == "" && isA[*types.Struct](f.Type()) && !isPlain(f.Type()) && front.BufferElem(f.Type()) == nil {
			inner = ""
		}
		part := record.Param{Path: p.Path + "." + f.Name(), Volatile: e.volatility.mayBeVolatile(f)}
		if front.IsNamed(t, "grid", "Member") && i == 0 {
			part.Volatile = p.Volatile // it is followed whole, as a buffer is
		}
		e.taken = append(e.taken, structField{t, i})
		e.tuning.promise(&part, structField{t, i})
		if e.staysInPlace(t, i) {
			e.takeInPlace(f, part, place+"."+cname, inner)
		} else {
			e.take(f.Type(), part, place+"."+cname, inner, f.Pos())
		}
	}
}

func (e *entryPoint) takeView(kind record.Kind, elem types.Type, p record.Param, place, name string, pos token.Pos) {
	p.Kind = kind
	names := []string{e.local(name), e.local(name + "_len")}
	decl, value := e.pointer(p, e.hostType(elem, pos), names[0], names[1])
	if p.Volatile = p.Volatile && kind != record.Slice; p.Volatile && e.tuning == nil {
		value += ".asVolatile()"
		e.volatile = true
	}
	switch kind {
	case record.Matrix:
		names = append(names, e.local(name+"_cols"))
		decl += ", int64_t " + names[2]
		value += ".matrix(" + names[2] + ")"
	case record.Slice:
		value, p.ReadOnly = "sliceOf("+value+")", !e.mayOverwrite(elem)
	}
	for range names {
		e.reserve(types.Typ[types.Int64])
	}
	e.add(p, types.NewSlice(elem), names, decl, place+" = "+value+";")
}

// pointer returns the declarations of a pointer and a length, and the buffer that they make.
func (e *entryPoint) pointer(p record.Param, elem, name, length string) (decl, buffer string) {
	decl = "int64_t " + length
	if p.Small {
		e.small, length = append(e.small, length), "promisedSmall("+length+")"
	}
	switch {
	case p.Constant:
		e.include("simt_constant.cuh")
		e.constant = append(e.constant, name)
		return "int64_t " + name + ", " + decl, fmt.Sprintf("readOnlyBufferOf(constantAt<%s>(%s), %s)", elem, name, length)
	case p.ReadOnly:
		e.readOnly = append(e.readOnly, name)
		return fmt.Sprintf("const %s* __restrict__ %s, %s", elem, name, decl), fmt.Sprintf("readOnlyBufferOf(%s, %s)", name, length)
	}
	return fmt.Sprintf("%s* %s, %s", elem, name, decl), fmt.Sprintf("bufferOf(%s, %s)", name, length)
}

func (e *entryPoint) add(p record.Param, t types.Type, names []string, decl, assignment string) {
	what := shorten(front.ReflectName(t))
	if s, ok := t.(*types.Slice); ok {
		what = "a device pointer to " + shorten(front.ReflectName(s.Elem())) + ", and the number of elements"
		if len(names) == 3 {
			what += " in all and in a row"
		}
		if p.Volatile {
			what += "; it is volatile"
		}
	}
	e.params, e.decls, e.body = append(e.params, p), append(e.decls, decl), append(e.body, assignment)
	e.doc = append(e.doc, fmt.Sprintf("//   %s: %s", strings.Join(names, ", "), what))
}

// hostType returns the type of a parameter. Integers are C's own, so that callers need no header of ours.
func (e *entryPoint) hostType(t types.Type, pos token.Pos) string {
	if is(t, types.IsInteger) {
		return e.ctype(t.Underlying(), pos) + "_t"
	}
	return e.ctype(t, pos)
}
