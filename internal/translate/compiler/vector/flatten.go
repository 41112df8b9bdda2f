package vector

import (
	"fmt"
	"go/token"
	"go/types"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// A flattener rewrites statements so that every variable is a number or a bool, and no expression reads memory.
type flattener struct {
	*loop
	assigned varSet
	inFrame  varSet
	parts    map[*ir.Var][]*ir.Var
	tableOf  map[*ir.Var]ir.Expr
	known    map[memory]*ir.Var
	out      []ir.Stmt

	originals map[*ir.Var]original
	volatile  *ir.Var // the slice that the current statement accesses as volatile, if any
}

func (l *loop) flatten() {
	f := &flattener{
		loop:     l,
		assigned: ir.Private(l.body...),
		inFrame:  varSet{},
		parts:    map[*ir.Var][]*ir.Var{},
		tableOf:  map[*ir.Var]ir.Expr{},
		known:    map[memory]*ir.Var{},

		originals: map[*ir.Var]original{},
	}
	// A variable that is indexed at run time must lie in the frame from its first use on.
	find := func(e ir.Expr) ir.Expr {
		ir.Any(e, func(e ir.Expr) bool {
			if x, ok := e.(*ir.Index); ok && !ir.Speculable(&ir.Index{X: ir.Zero(x.X.Type()), I: x.I}) {
				if v := rootOf(x); f.assigned[v] {
					f.inFrame[v] = true
				}
			}
			return false
		})
		return e
	}
	for s := range ir.All(l.body...) {
		ir.MapReads(s, find)
		if a, ok := s.(*ir.Assign); ok {
			find(a.Dst)
		}
	}
	l.refuseWarpSynchronous()
	f.findOriginals(l.body)
	l.body = f.list(l.body)
}

// rootOf returns the variable at the start of a chain of Field and Index, or nil.
func rootOf(e ir.Expr) *ir.Var {
	switch e := e.(type) {
	case *ir.Field:
		return rootOf(e.X)
	case *ir.Index:
		return rootOf(e.X)
	}
	v, _ := e.(*ir.Var)
	return v
}

func (f *flattener) emit(s ir.Stmt) { f.out = append(f.out, s) }

func (f *flattener) list(list []ir.Stmt) []ir.Stmt {
	outer := f.out
	f.out = nil
	for _, s := range list {
		start := len(f.out)
		f.stmt(s)
		for _, part := range f.out[start:] {
			ir.Locate(part, ir.SiteOf(s))
		}
	}
	list, f.out = f.out, outer
	return list
}

func (f *flattener) stmt(s ir.Stmt) {
	defer blame(s)
	switch s := s.(type) {
	case *ir.Assign:
		f.assign(s.Dst, f.values(s.Src))
	case *ir.Load:
		defer f.allowFor(s.Mem, s.Volatile)()
		if o, ok := f.originals[s.Dst]; ok {
			size, _ := ir.IndexBytes(o.slice.T)
			f.emit(&ir.Assign{Dst: o.start, Src: ir.Mul(f.scalar(s.Index), ir.NewInt(size))})
			break
		}
		f.assign(s.Dst, f.values(&ir.Index{X: s.Mem, I: s.Index}))
	case *ir.Store:
		defer f.allowFor(s.Mem, s.Volatile)()
		f.assign(&ir.Index{X: s.Mem, I: s.Index}, f.values(s.Value))
	case *ir.Update:
		f.update(s)
	case *ir.Guard:
		if s.Fail.Routine == ir.Bail && f.kernel.Dims > 1 { // rows that are done would run again
			decline("in a block of several rows, this loop may leave its threads to other code; to avoid that, use a flat block")
		}
		reported := &ir.Op{} // all that matters of Fail is which variables it reads
		ir.ReadVars(s.Fail, func(v *ir.Var) {
			if f.assigned[v] {
				reported.Args = append(reported.Args, f.values(v)...)
			}
		})
		f.emit(&ir.Guard{Cond: f.scalar(s.Cond), Fail: reported})
	case *ir.If:
		f.emit(&ir.If{Cond: f.scalar(s.Cond), Then: f.list(s.Then), Else: f.list(s.Else)})
	case *ir.Loop:
		test := f.list([]ir.Stmt{&ir.If{Cond: ir.Not(s.Cond), Then: []ir.Stmt{&ir.Break{Label: s.Label}}}})
		if len(test) == 1 {
			s.Cond, s.Body = f.scalar(s.Cond), f.list(s.Body)
		} else {
			s.Cond, s.Body = ir.NewBool(true), append(test, f.list(s.Body)...)
		}
		f.emit(s)
	case *ir.Block:
		s.Body = f.list(s.Body)
		f.emit(s)
	case *ir.Break:
		f.emit(s)
	case *ir.Op:
		f.fence(s)
	case *ir.Wait:
		f.warpCall(s)
	default:
		panic(fmt.Sprintf("a thread loop holds a %T", s))
	}
}

func (f *flattener) assign(dst ir.Expr, values []ir.Expr) {
	cells := f.cells(dst)
	if len(values) > 1 { // a later value may read an earlier cell
		for i, value := range values {
			if _, isConst := value.(*ir.Const); !isConst {
				values[i] = f.temp(value)
			}
		}
	}
	for i, c := range cells {
		if c.v != nil {
			f.emit(&ir.Assign{Dst: c.v, Src: values[i]})
		} else {
			f.emit(&ir.Store{Mem: c.mem, Index: c.index, Value: values[i]})
		}
	}
}

func (f *flattener) temp(e ir.Expr) *ir.Var {
	v := &ir.Var{T: e.Type()}
	f.emit(&ir.Assign{Dst: v, Src: e})
	return v
}

// values returns an expression for each leaf of e.
func (f *flattener) values(e ir.Expr) (values []ir.Expr) {
	compose, isCompose := e.(*ir.Compose)
	switch root := rootOf(e); {
	case root != nil && !f.isIndex(root) && !f.isFixed(e):
		for i, c := range f.cells(e) {
			if c.v == nil {
				c.v = &ir.Var{T: leavesOf(e.Type())[i].t}
				f.emit(&ir.Load{Dst: c.v, Mem: c.mem, Index: c.index})
			}
			values = append(values, c.v)
		}
	case isCompose:
		for _, elem := range compose.Elems {
			values = append(values, f.values(elem)...)
		}
	case isScalar(e.Type()):
		return []ir.Expr{f.operation(e)}
	case !f.isFixed(e):
		decline("%s", whyNoLanesFor(e.Type()))
	case len(leavesOf(e.Type())) > 0:
		for _, part := range partsOf(e) {
			values = append(values, f.values(part)...)
		}
	}
	return values
}

// partsOf returns the fields of a struct, or the elements of an array.
func partsOf(e ir.Expr) (parts []ir.Expr) {
	switch t := e.Type().Underlying().(type) {
	case *types.Struct:
		for i := range t.NumFields() {
			if field := t.Field(i); field.Name() == "_" { // which Go cannot read, and lowering takes for zero too
				parts = append(parts, ir.Zero(field.Type()))
			} else {
				parts = append(parts, ir.NewField(e, i))
			}
		}
	case *types.Array:
		for i := range t.Len() {
			parts = append(parts, ir.NewIndex(e, ir.NewInt(i)))
		}
	}
	return parts
}

func (f *flattener) scalar(e ir.Expr) ir.Expr {
	if !isScalar(e.Type()) {
		decline("%s", whyNoLanesFor(e.Type()))
	}
	return f.values(e)[0]
}

// operation flattens the operands of a scalar expression. What is the same for the whole loop becomes an input.
func (f *flattener) operation(e ir.Expr) ir.Expr {
	if _, isConst := e.(*ir.Const); isConst {
		return e
	}
	if f.isFixed(e) {
		return f.input(e)
	}
	switch e := e.(type) {
	case *ir.Field, *ir.Index:
		decline(arrayWithoutAddress)
	case *ir.Binary:
		if isDivision(e) { // its operands are used several times, on several paths
			return ir.WithOperands(e, func(o ir.Expr) ir.Expr {
				if o = f.scalar(o); ir.Any(o, func(e ir.Expr) bool { return isDivision(e) || isFloat(e.Type()) }) {
					return f.temp(o)
				}
				return o
			})
		}
		if e.Op == token.LAND || e.Op == token.LOR {
			return f.shortCircuit(e)
		}
	case *ir.Call:
		if e.Func.MayFuse() && f.opFor(e) == nil {
			f.unfused = true
			return f.operation(e.Unfused())
		}
	}
	return ir.WithOperands(e, f.scalar)
}

// shortCircuit flattens x && y or x || y. If y reads memory, it does so only when it is wanted.
func (f *flattener) shortCircuit(e *ir.Binary) ir.Expr {
	x := f.scalar(e.X)
	before := len(f.out)
	y := f.scalar(e.Y)
	if len(f.out) == before {
		return ir.NewBinary(e.Op, x, y)
	}
	reads := slices.Clone(f.out[before:])
	f.out = f.out[:before]
	result := f.temp(x)
	var wanted ir.Expr = result
	if e.Op == token.LOR {
		wanted = ir.Not(result)
	}
	f.emit(&ir.If{Cond: wanted, Then: append(reads, &ir.Assign{Dst: result, Src: y})})
	return result
}

func isDivision(e ir.Expr) bool {
	b, ok := e.(*ir.Binary)
	return ok && isInteger(b.Type()) && (b.Op == token.QUO || b.Op == token.REM)
}
