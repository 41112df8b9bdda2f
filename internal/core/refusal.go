package core

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
)

// Refusal says why a thread of d cannot access element i.
func (p Untyped) Refusal(d *Device, i int) Finding {
	var f Finding
	switch h := p.H; {
	case h != nil && !d.Reaches(h):
		f = d.Foreign(h)
	case h != nil && h.unmapped != nil:
		f = *h.unmapped
	case h != nil && h.Key == 0:
		f = AsFinding(h.Mem.CheckLive())
	case !p.has(i):
		return p.RangeError(i)
	default: // only the thread's key is off
		f = Errorf(Canceled, "the launch was stopped")
	}
	f.Buffer, f.Index = p.H.Name(), p.allocatedIndex(i)
	return f
}

// RangeError is the fault for an index outside the window. Its Index, like that of every finding, counts
// the elements of the allocation that it names; the message has the kernel's own index too.
func (p Untyped) RangeError(i int) Finding {
	h, size := p.H, p.Size()
	if h == nil {
		return Errorf(OutOfBounds, "index %d of the zero Buffer (NULL), which has length 0: is a field of the kernel unset?", p.Pos+i)
	}
	f := Errorf(OutOfBounds, "index %d is out of range for length %d in %s memory", i, p.N, h.Mem.Space)
	f.Buffer, f.Index = h.Name(), p.allocatedIndex(i)
	if p.Pos != 0 && p.N > 0 {
		f.Message = fmt.Sprintf("index %d is out of range for a pointer that reaches indices %d to %d in %s memory",
			i, -p.Pos, p.N-p.Pos-1, h.Mem.Space)
	}
	switch {
	case int(h.Mem.Elem.Size()) != size || p.Start%size != 0:
		f.Message += fmt.Sprintf("; it counts values of %v from byte %d of the allocation's %d", p.Elem, p.Start+p.Pos*size, len(h.Bytes))
	case f.Index != i:
		f.Message += fmt.Sprintf("; it counts from element %d of the allocation's %d", f.Index-i, len(h.Bytes)/size)
	}
	return AdviseRange(f, Go, h.Mem, int64(i), -int64(p.Pos), int64(p.N)-int64(p.Pos))
}

// allocatedIndex returns the index of element i's first byte in the allocation, and in the allocation's own elements.
func (p Untyped) allocatedIndex(i int) int {
	// Dividing before multiplying keeps a wild index from wrapping to a harmless one.
	size, allocated := p.Size(), int(p.H.Mem.Elem.Size())
	whole, rest := floorDivide(p.Pos+i, allocated)
	if whole*size/size != whole {
		return p.Pos + i
	}
	return whole*size + (p.Start+rest*size)/allocated
}

// ColumnError is the fault for a column outside a matrix. h may be nil.
func (h *Handle) ColumnError(row, col, cols int) Finding {
	f := Errorf(OutOfBounds, "column %d of row %d is out of range for %d columns", col, row, cols)
	f.Buffer = h.Name()
	return badIndex{tooHigh: col >= cols, should: fmt.Sprint("keep the column from 0 to ", cols-1)}.advise(f)
}

// Name returns the name of h's memory. h may be nil.
func (h *Handle) Name() string {
	if h == nil {
		return ""
	}
	return cmp.Or(h.name, h.Mem.Name)
}

// Describe returns the name of h's memory in quotes, or NULL if h is nil.
func (h *Handle) Describe() string {
	if h == nil {
		return "NULL"
	}
	return strconv.Quote(h.Name())
}

// CheckHost says why the host cannot use h.
func (h *Handle) CheckHost() error {
	switch {
	case h.Mem.Space == Shared:
		return OnBuffer(h.Mem.Name, Errorf(BadArgument, "shared memory belongs to its block, and the host cannot use it"))
	case h.Key == 0:
		return h.Mem.CheckLive()
	}
	return nil
}

// CheckWritable faults if a is in constant memory.
func (t *Thread) CheckWritable(op string, a Access) {
	if a.Mem.ReadOnly {
		t.Fail(op, OnBuffer(a.Mem.Name, Errorf(BadArgument, "kernels cannot write constant memory")))
	}
}

// Deadlock is the fault of a block whose threads all wait, at the given sites. It keeps the first of each kind.
func Deadlock(kernel string, sites []Site) Finding {
	const most = 8
	f := Errorf(NoProgress, "the threads of a block wait at calls that can never meet")
	f.Kernel = kernel
	f.Fix = "every lane that a mask names must make the same warp call with that mask, and every thread the same barrier, unless it has returned."
	if waitsForWholeWarp(sites) {
		f.Fix = WholeWarpFix
	}
	for _, s := range sites {
		if len(f.Sites) < most && !slices.ContainsFunc(f.Sites, func(o Site) bool { return o.Op == s.Op && o.File == s.File && o.Line == s.Line }) {
			f.Sites = append(f.Sites, s)
		}
	}
	return f
}
