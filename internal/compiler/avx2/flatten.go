package avx2

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/simt/simt/internal/compiler/ir"
)

// Limits on a struct or an array that a thread holds.
const (
	maxLeaves   = 256
	maxElemSize = 2048 // bytes
)

// A leaf is one number or bool inside a value.
type leaf struct {
	t      types.Type
	offset int64
}

func leavesOf(t types.Type) (leaves []leaf) {
	add := func(t types.Type, offset int64) {
		for _, l := range leavesOf(t) {
			leaves = append(leaves, leaf{l.t, offset + l.offset})
		}
		if len(leaves) > maxLeaves {
			decline("a thread holds a value of more than %d numbers", maxLeaves)
		}
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		fields := slices.Collect(u.Fields())
		for _, f := range fields {
			leavesOf(f.Type()) // declines a type that has no size
		}
		for i, offset := range ir.Sizes.Offsetsof(fields) {
			add(fields[i].Type(), offset)
		}
	case *types.Array:
		if len(leavesOf(u.Elem())) > 0 {
			for i := range u.Len() {
				add(u.Elem(), i*sizeOf(u.Elem()))
			}
		}
	default:
		if !isScalar(t) {
			decline("a thread holds a value of type %s", types.TypeString(t, (*types.Package).Name))
		}
		return []leaf{{t: t}}
	}
	return leaves
}

// A memory is one leaf in each element of a slice. After flatten, the Mem of a
// Load, Store or Update stands for one.
type memory struct {
	slice *ir.Var
	leaf
	size int64 // of an element

	// cells is not 0 if slice is a local variable that is indexed at run time.
	// It then lies in the frame: each of that many leaves, for all lanes in turn.
	cells int64

	// table is not nil if slice stands for an array that all threads share, and that none writes.
	table ir.Expr
}

// A flattener rewrites statements so that every variable is a number or a bool, and no expression reads memory.
type flattener struct {
	*loop
	assigned varSet
	inFrame  varSet
	parts    map[*ir.Var][]*ir.Var
	tableOf  map[*ir.Var]ir.Expr
	known    map[memory]*ir.Var
	out      []ir.Stmt
}

func (l *loop) flatten() {
	f := &flattener{loop: l, assigned: ir.Assigned(l.body...), inFrame: varSet{}, parts: map[*ir.Var][]*ir.Var{}, tableOf: map[*ir.Var]ir.Expr{}, known: map[memory]*ir.Var{}}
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
		f.stmt(s)
	}
	list, f.out = f.out, outer
	return list
}

func (f *flattener) stmt(s ir.Stmt) {
	switch s := s.(type) {
	case *ir.Assign:
		f.assign(s.Dst, f.values(s.Src))
	case *ir.Load:
		if s.Volatile {
			decline("threads may see one another's volatile stores")
		}
		f.assign(s.Dst, f.values(&ir.Index{X: s.Mem, I: s.Index}))
	case *ir.Store:
		f.assign(&ir.Index{X: s.Mem, I: s.Index}, f.values(s.Value))
	case *ir.Update:
		at := f.cells(&ir.Index{X: s.Mem, I: s.Index})[0]
		s.Mem, s.Index, s.Value = at.mem, at.index, f.scalar(s.Value)
		f.emit(s)
		if old := s.Old; old != nil {
			s.Old = &ir.Var{T: old.T}
			f.assign(old, []ir.Expr{s.Old})
		}
	case *ir.Guard:
		if s.Fail.Name == ir.Bail && f.kernel.Dims > 1 { // rows that are done would run again
			decline("threads may hand over to other code")
		}
		reported := &ir.Op{} // all that matters of Fail is which variables it reads
		ir.ReadVars(s.Fail, func(v *ir.Var) {
			if f.assigned[v] {
				for _, e := range f.values(v) {
					reported.Code = append(reported.Code, e)
				}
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
		if s.Name != "" {
			decline("threads call %s", s.Name)
		}
		decline("threads call Go code")
	default:
		decline("threads wait")
	}
}

// A cell is where a leaf lies: in a variable, or in memory.
type cell struct {
	v, mem *ir.Var
	index  ir.Expr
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

// cells returns where each leaf of a variable, an element of a slice, or a part of either lies.
func (f *flattener) cells(e ir.Expr) (cells []cell) {
	leaves := leavesOf(e.Type())
	root, first := f.locate(e)
	n, isConst := ir.IntValue(first)
	switch v, _ := root.(*ir.Var); {
	case f.isTable(root):
		size := cellSize(root.Type())
		for i, l := range leaves {
			mem := f.memoryVar(memory{slice: f.tableVar(root), leaf: leaf{t: l.t}, size: size, table: f.tableOf[f.tableVar(root)]})
			cells = append(cells, cell{mem: mem, index: ir.Add(first, ir.NewInt(int64(i)))})
		}
	case f.inFrame[v]:
		size := cellSize(v.T)
		for i, l := range leaves {
			mem := f.memoryVar(memory{slice: v, leaf: leaf{t: l.t}, size: size, cells: int64(len(leavesOf(v.T)))})
			cells = append(cells, cell{mem: mem, index: ir.Add(ir.Mul(ir.Add(first, ir.NewInt(int64(i))), f.width), f.lane)})
		}
	case v != nil && !f.assigned[v]:
		decline("threads index an array that they share")
	case v != nil:
		if f.parts[v] == nil {
			for _, l := range leavesOf(v.T) {
				f.parts[v] = append(f.parts[v], &ir.Var{T: l.t})
			}
		}
		for _, part := range f.parts[v][n:][:len(leaves)] {
			cells = append(cells, cell{v: part})
		}
	default:
		elem := root.(*ir.Index)
		all, index := leavesOf(elem.Type()), f.scalar(elem.I)
		slice, isVar := elem.X.(*ir.Var)
		switch {
		case !isVar || f.assigned[slice]:
			decline("threads choose their own buffers")
		case !isConst || sizeOf(elem.Type()) > maxElemSize:
			decline("a buffer's elements are too large")
		}
		for _, l := range all[n:][:len(leaves)] {
			cells = append(cells, cell{mem: f.memoryVar(memory{slice: slice, leaf: l, size: sizeOf(elem.Type())}), index: index})
		}
	}
	return cells
}

// cellSize returns the size that all the leaves of a type have.
func cellSize(t types.Type) int64 {
	if array, ok := t.Underlying().(*types.Array); ok {
		return cellSize(array.Elem())
	}
	all := leavesOf(t)
	if len(all) == 0 || slices.ContainsFunc(all, func(l leaf) bool { return sizeOf(l.t) != sizeOf(all[0].t) }) {
		decline("threads index an array of mixed sizes")
	}
	return sizeOf(all[0].t)
}

// isFixed reports whether Go can compute e before the loop.
func (f *flattener) isFixed(e ir.Expr) bool {
	return ir.Speculable(e) && !ir.AnyVar(e, func(v *ir.Var) bool { return f.assigned[v] || f.isIndex(v) })
}

// isTable reports whether e is a fixed array whose address Go can take.
func (f *flattener) isTable(e ir.Expr) bool {
	_, isArray := e.Type().Underlying().(*types.Array)
	return isArray && rootOf(e) != nil && f.isFixed(e)
}

// tableVar returns the variable that stands for a table.
func (f *flattener) tableVar(table ir.Expr) *ir.Var {
	for v, other := range f.tableOf {
		if ir.Equal(table, other) {
			return v
		}
	}
	v := &ir.Var{T: table.Type()}
	f.tableOf[v] = table
	return v
}

// locate returns the variable, the table or the element of a slice that e is part of, and the number of e's first leaf in it.
func (f *flattener) locate(e ir.Expr) (root, first ir.Expr) {
	if f.isTable(e) {
		return e, ir.NewInt(0)
	}
	switch e := e.(type) {
	case *ir.Field:
		root, first = f.locate(e.X)
		for i := range e.N {
			first = ir.Add(first, leafCount(ir.NewField(e.X, i)))
		}
		return root, first
	case *ir.Index:
		if !ir.IsMem(e.X.Type()) {
			root, first = f.locate(e.X)
			return root, ir.Add(first, ir.Mul(ir.NewConvert(f.scalar(e.I), ir.Int), leafCount(e)))
		}
	}
	return e, ir.NewInt(0)
}

func leafCount(e ir.Expr) ir.Expr { return ir.NewInt(int64(len(leavesOf(e.Type())))) }

func (f *flattener) memoryVar(m memory) *ir.Var {
	if f.known[m] == nil {
		f.known[m] = &ir.Var{T: m.t}
		f.memories[f.known[m]] = m
	}
	return f.known[m]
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
		decline("threads compute a value of type %s", types.TypeString(e.Type(), (*types.Package).Name))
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
			if t.Field(i).Name() == "_" {
				decline("a struct has a blank field")
			}
			parts = append(parts, ir.NewField(e, i))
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
		decline("threads use a value of type %s", types.TypeString(e.Type(), (*types.Package).Name))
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
		decline("threads index an array that they share")
	case *ir.Binary:
		if e.Op == token.LAND || e.Op == token.LOR {
			x, before := f.scalar(e.X), len(f.out)
			y := f.scalar(e.Y)
			if len(f.out) == before {
				return ir.NewBinary(e.Op, x, y)
			}
			reads := slices.Clone(f.out[before:]) // they happen only if y is wanted
			f.out = f.out[:before]
			result := f.temp(x)
			f.emit(&ir.If{Cond: map[token.Token]ir.Expr{token.LAND: result, token.LOR: ir.Not(result)}[e.Op], Then: append(reads, &ir.Assign{Dst: result, Src: y})})
			return result
		}
	}
	return ir.WithOperands(e, f.scalar)
}
