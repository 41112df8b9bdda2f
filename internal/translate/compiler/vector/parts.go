package vector

import (
	"go/types"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/front"
)

// A thread that loads a whole block of a quantised matrix, and then indexes its array, wants a few bytes of it.
// Such a variable is never copied: each part is read from the buffer where it is used.

// An original is where the value of a variable lies.
type original struct {
	slice *ir.Var
	start *ir.Var // in bytes
}

// findOriginals finds the variables that are best left in their buffers, and can be.
func (f *flattener) findOriginals(list []ir.Stmt) {
	for i, s := range list {
		for _, inner := range ir.Lists(s) {
			f.findOriginals(*inner)
		}
		load, ok := s.(*ir.Load)
		if !ok || load.Volatile || front.IsGeneric(load.Dst.T) || !f.inFrame[load.Dst] && sizeOf(load.Dst.T) <= maxLeaves {
			continue
		}
		life := lifeOf(load.Dst, list[i+1:])
		if f.assigned[load.Mem] || ir.Assigned(life...)[load.Dst] || isWorthCopying(load.Dst, life) {
			continue
		}
		isConfined := ir.Uses(f.body...)[load.Dst] == 1+ir.Uses(life...)[load.Dst]
		if isConfined && f.ensureUnchanged(load.Mem, life) {
			f.originals[load.Dst] = original{load.Mem, &ir.Var{T: ir.Int}}
		}
	}
}

// lifeOf returns the statements up to the last that uses v.
func lifeOf(v *ir.Var, list []ir.Stmt) []ir.Stmt {
	for len(list) > 0 && ir.Uses(list[len(list)-1])[v] == 0 {
		list = list[:len(list)-1]
	}
	return list
}

// isWorthCopying reports whether a loop goes through v, and the frame can hold it.
func isWorthCopying(v *ir.Var, life []ir.Stmt) bool {
	return sizeOf(v.T) <= maxLeaves && haveOneSize(leavesOf(v.T)) && ir.Contains(life, func(s ir.Stmt) bool {
		_, isLoop := s.(*ir.Loop)
		return isLoop && ir.Uses(s)[v] > 0
	})
}

// ensureUnchanged reports whether all that the statements read of a slice is as it was before them. For that it may
// ask that the slice overlap none that they write.
func (f *flattener) ensureUnchanged(slice *ir.Var, list []ir.Stmt) bool {
	var apart [][2]*ir.Var
	for s := range ir.All(list...) {
		switch s := s.(type) {
		case *ir.Update, *ir.Wait, *ir.Op: // these may tell another thread that it can write
			return false
		case *ir.Store:
			switch {
			case s == list[len(list)-1]: // it reads before it writes
			case s.Mem == slice:
				return false
			case f.isPerThread(s.Mem) || f.isPerThread(slice):
			case f.cautious:
				return false
			default:
				apart = append(apart, [2]*ir.Var{slice, s.Mem})
			}
		}
	}
	f.apart = append(f.apart, apart...)
	f.reordered = f.reordered || apart != nil
	return true
}

// cellsIn returns where the leaves lie of a part of a variable that was left in its buffer.
func (f *flattener) cellsIn(o original, part ir.Expr) (cells []cell) {
	index := ir.Add(o.start, f.byteOffset(part))
	for _, l := range leavesOf(part.Type()) {
		mem := f.memoryVar(memory{slice: o.slice, leaf: l, size: 1, elem: sizeOf(part.Type())})
		cells = append(cells, cell{mem: mem, index: index})
	}
	return cells
}

// byteOffset returns where a part starts in its variable.
func (f *flattener) byteOffset(part ir.Expr) ir.Expr {
	switch part := part.(type) {
	case *ir.Field:
		fields := slices.Collect(part.X.Type().Underlying().(*types.Struct).Fields())
		return ir.Add(f.byteOffset(part.X), ir.NewInt(ir.Sizes.Offsetsof(fields)[part.N]))
	case *ir.Index:
		return ir.Add(f.byteOffset(part.X), ir.Mul(ir.NewConvert(f.scalar(part.I), ir.Int), ir.NewInt(sizeOf(part.Type()))))
	}
	return ir.NewInt(0)
}
