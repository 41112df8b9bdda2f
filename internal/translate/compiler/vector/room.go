package vector

import (
	"fmt"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// Where a masked access is slow or missing, a whole vector is read instead, if it lies inside the slice.

// An extent is how many indices of a slice a group's contiguous access covers, from its first on.
type extent struct {
	slice   *ir.Var
	size    int64 // as of a memory
	indices int64
}

func (e *emitter) extentOf(m memory) extent {
	return extent{m.slice, m.size, (m.offset + int64(e.lanes)*sizeOf(m.t) + m.size - 1) / m.size}
}

// findRoom has Go say at how many indices the group of an access can start, if that may help.
func (e *emitter) findRoom(s ir.Stmt, m memory) {
	helps := m.slice.Shared && !e.target.hasCheapMasks()
	if load, ok := s.(*ir.Load); ok {
		stride := max(e.stride(load.Index), -e.stride(load.Index))
		helps = m.isSlice() && stride != 0 && stride == m.pitch() && !e.target.has(isa.LoadMasked, sizeOf(m.t))
	}
	if x := e.extentOf(m); helps && e.shapes.UnderMask(s) && e.room[x] == 0 {
		size, _ := ir.IndexBytes(m.slice.T)
		indices := ir.Mul(ir.Len(m.slice), ir.NewInt(size/m.size))
		room := ir.Max(ir.Sub(indices, ir.NewInt(x.indices-1)), ir.NewInt(0))
		e.room[x] = e.readParam(fmt.Sprint("room", len(e.room)), "int64", room)
	}
}

// hasRoom reports whether a contiguous access has a mask, and findRoom has found its room.
func (e *emitter) hasRoom(a access) bool { return a.mask != 0 && e.room[e.extentOf(a.memory)] != 0 }

// ifInside runs whole if the elements of all lanes, active or not, are in the slice, and otherwise part.
func (e *emitter) ifInside(a access, whole, part func() Vec) Vec {
	nearEnd := func(slow regalloc.Label) {
		e.jumpIf(slow, isa.IfGreaterEqualUnsigned, 0, e.register(a.first), e.room[e.extentOf(a.memory)])
	}
	return e.Either(nearEnd, whole, part)
}
