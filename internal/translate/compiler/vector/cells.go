package vector

import (
	"go/types"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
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
			decline("a thread holds a value of more than %d numbers; to avoid that, load its parts through grid.Field", maxLeaves)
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
			decline("%s", whyNoLanesFor(t))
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
	size int64 // the bytes from one index to the next
	elem int64 // the bytes of an element, if slice is a slice

	// cells is not 0 if slice is a local variable that is indexed at run time.
	// It then lies in the frame: each of that many leaves, for all lanes in turn.
	cells int64

	// table is not nil if slice stands for an array that all threads share, and that none writes.
	table ir.Expr

	// volatile says that other threads may see each access, which must then be made once, and in its place.
	volatile bool
}

func (m memory) isSlice() bool { return m.cells == 0 && m.table == nil }

// pitch returns how far apart the indices are of leaves that touch, or 0 if none do.
func (m memory) pitch() int64 {
	if sizeOf(m.t)%m.size != 0 {
		return 0
	}
	return sizeOf(m.t) / m.size
}

// A cell is where a leaf lies: in a variable, or in memory.
type cell struct {
	v, mem *ir.Var
	index  ir.Expr
}

// cells returns where each leaf of a variable, an element of a slice, or a part of either lies.
func (f *flattener) cells(e ir.Expr) (cells []cell) {
	if o, ok := f.originals[rootOf(e)]; ok {
		return f.cellsIn(o, e)
	}
	leaves := leavesOf(e.Type())
	root, first := f.locate(e)
	n, isConst := ir.IntValue(first)
	switch v, _ := root.(*ir.Var); {
	case f.isTable(root):
		size := cellSize(root.Type())
		table := f.tableVar(root)
		for _, l := range leaves {
			mem := f.memoryVar(memory{slice: table, leaf: leaf{t: l.t}, size: size, table: f.tableOf[table]})
			cells = append(cells, cell{mem: mem, index: ir.Add(first, ir.NewInt(l.offset/size))})
		}
	case f.inFrame[v]:
		size := cellSize(v.T)
		for i, l := range leaves {
			mem := f.memoryVar(memory{slice: v, leaf: leaf{t: l.t}, size: size, cells: leafCount(v.T)})
			row := ir.Mul(ir.Add(first, ir.NewInt(int64(i))), f.widthVar)
			cells = append(cells, cell{mem: mem, index: ir.Add(row, f.laneVar)})
		}
	case v != nil && !f.assigned[v]:
		decline(arrayWithoutAddress)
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
			decline(chosenBuffer)
		case !isConst && f.isPerThread(slice):
			decline("threads index a local array that lives across a barrier or a warp call, and that is also used whole; " +
				"to avoid that, copy it an element at a time, and keep it out of any struct")
		case !isConst:
			decline("threads index an array inside a buffer's element; to avoid that, View its grid.Field as a buffer of numbers")
		case sizeOf(elem.Type()) > maxElemSize:
			decline("a buffer's elements have more than %d bytes; to avoid that, View it as a buffer of smaller ones", maxElemSize)
		}
		if len(leaves) > 1 && ir.Any(index, isDivision) { // which each leaf would do again
			index = f.temp(index)
		}
		size, _ := ir.IndexBytes(slice.T)
		for _, l := range all[n:][:len(leaves)] {
			mem := f.memoryVar(memory{slice: slice, leaf: l, size: size, elem: sizeOf(elem.Type()), volatile: slice == f.volatile})
			cells = append(cells, cell{mem: mem, index: index})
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
	if !haveOneSize(all) {
		decline("threads index a variable that holds numbers of several sizes; to avoid that, make each array a variable of its own")
	}
	return sizeOf(all[0].t)
}

func haveOneSize(all []leaf) bool {
	return len(all) > 0 && !slices.ContainsFunc(all, func(l leaf) bool { return sizeOf(l.t) != sizeOf(all[0].t) })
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

// locate returns the variable, the table or the element of a slice that e is part of, and where e starts in it.
// That is a count of leaves. A table lies as Go laid it out, so its count includes padding.
func (f *flattener) locate(e ir.Expr) (root, first ir.Expr) {
	if f.isTable(e) {
		return e, ir.NewInt(0)
	}
	switch e := e.(type) {
	case *ir.Field:
		root, first = f.locate(e.X)
		fields := slices.Collect(e.X.Type().Underlying().(*types.Struct).Fields())
		if f.isTable(root) {
			return root, ir.Add(first, ir.NewInt(ir.Sizes.Offsetsof(fields)[e.N]/cellSize(root.Type())))
		}
		for _, field := range fields[:e.N] {
			first = ir.Add(first, ir.NewInt(leafCount(field.Type())))
		}
		return root, first
	case *ir.Index:
		if ir.IsMem(e.X.Type()) {
			break
		}
		root, first = f.locate(e.X)
		step := leafCount(e.Type())
		if f.isTable(root) {
			step = sizeOf(e.Type()) / cellSize(root.Type())
		}
		return root, ir.Add(first, ir.Mul(ir.NewConvert(f.scalar(e.I), ir.Int), ir.NewInt(step)))
	}
	return e, ir.NewInt(0)
}

func leafCount(t types.Type) int64 { return int64(len(leavesOf(t))) }

func (f *flattener) memoryVar(m memory) *ir.Var {
	if f.known[m] == nil {
		f.known[m] = &ir.Var{T: m.t}
		f.memories[f.known[m]] = m
	}
	return f.known[m]
}
