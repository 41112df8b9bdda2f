package core

import (
	"fmt"

	"github.com/simt/simt/internal/op"
)

// BulkUnit divides the size of a bulk copy, and both its addresses.
const BulkUnit = 16

// An AsyncCopy is a copy that a thread starts, and does not wait for.
type AsyncCopy struct {
	// From may be the shorter, or have no Mem. The rest of To gets zeros.
	To, From Access
	// Value is the source of PTX's st.async and red.async. The engine may keep it.
	Value []byte
	// Bulk says that it goes through the async proxy, and has groups of its own.
	Bulk bool
	// Barrier counts its bytes. If that has no Mem, the copy belongs to its thread's next group.
	Barrier Access
	Reduce  Reduction
}

// A Reduction combines each element of a copy with the one that it would replace. The zero value is none.
type Reduction struct {
	Op      op.ID
	Numeric Numeric
	Size    uint8 // of an element
}

// The spaces that a proxy fence covers, as the operand of [Exec.OrderCopies].
const (
	FenceShared = 1 << iota
	FenceGlobal
)

// Name says what the copy is, for a report.
func (c *AsyncCopy) Name() string {
	switch {
	case c.Reduce.Op != op.None:
		return "async reduction"
	case c.Bulk:
		return "bulk copy"
	}
	return "async copy"
}

// CheckCopySize says why no asynchronous copy has a size, or takes so much of it from its source.
func CheckCopySize(bulk bool, size, valid int) error {
	switch {
	case bulk && (size < 0 || size%BulkUnit != 0):
		f := Errorf(BadArgument, "a bulk copy of %d bytes: its size must be a multiple of %d", size, BulkUnit)
		f.Fix = fmt.Sprintf("round the size, and the buffers, up to a multiple of %d bytes; or copy the last bytes with ordinary loads and stores.", BulkUnit)
		return f
	case !bulk && size != 4 && size != 8 && size != 16:
		f := Errorf(BadArgument, "an asynchronous copy of %d bytes: it must be of 4, 8 or 16", size)
		f.Fix = "copy as many elements at a time as make one of those sizes."
		return f
	case valid < 0 || valid > size:
		f := Errorf(BadArgument, "a copy of %d bytes cannot take %d from its source", size, valid)
		f.Fix = "keep the size of the source from 0 to that of the copy."
		return f
	}
	return nil
}

// StartCopy checks the spaces of a copy, and starts it. The caller has checked its size, its bounds and its alignment.
func (t *Thread) StartCopy(c AsyncCopy) {
	refuse := func(a Access, rule string) {
		t.Fail(c.Name(), OnBuffer(a.Mem.Name, Errorf(BadArgument, "%s, and this is in %v memory", rule, a.Mem.Space)))
	}
	switch toGlobal := c.Bulk && c.Barrier.Mem == nil; {
	case toGlobal && c.To.Mem.Space == Shared:
		refuse(c.To, "a bulk copy that no barrier counts must be to global memory")
	case toGlobal && c.From.Mem.Space != Shared:
		refuse(c.From, "a bulk copy to global memory must be from shared memory")
	case !toGlobal && c.To.Mem.Space != Shared:
		refuse(c.To, "the copy must be to shared memory")
	case !c.Bulk && c.From.Mem != nil && c.From.Mem.Space == Shared:
		refuse(c.From, "the copy must be from global memory")
	case c.Barrier.Mem != nil && c.Barrier.Mem.Space != Shared:
		refuse(c.Barrier, "a barrier must be in shared memory")
	case t.Block.Cluster == nil:
	case c.Barrier.Mem != nil && c.Barrier.Mem.Block != c.To.Mem.Block:
		f := Errorf(BadArgument, "the barrier of a copy must be in the block that it goes to")
		f.Fix = "map the barrier to the same rank as the destination."
		t.Fail(c.Name(), OnBuffer(c.Barrier.Mem.Name, f))
	case c.From.Mem != nil && c.From.Mem.Space == Shared && c.From.Mem.Block != t.Block, !c.Bulk && c.Value == nil && c.To.Mem.Block != t.Block:
		t.Fail(c.Name(), Errorf(BadArgument, "only the destination of a bulk copy can be in another block's shared memory"))
	}
	t.CheckWritable(c.Name(), c.To)
	t.Exec.StartCopy(t, c)
}

// Source returns the bytes that the copy reads.
func (c *AsyncCopy) Source() []byte {
	if c.From.Mem == nil {
		return c.Value
	}
	return c.From.Bytes()
}

// Perform moves the bytes. A reduction is atomic against other goroutines, element by element.
func (c *AsyncCopy) Perform() {
	from, to := c.Source(), c.To.Bytes()
	if c.Reduce.Op == op.None {
		clear(to[copy(to, from):])
		return
	}
	size := int(c.Reduce.Size)
	a := Atomic{Access: Access{Mem: c.To.Mem, Size: size}, Op: c.Reduce.Op, Numeric: c.Reduce.Numeric}
	for at := 0; at < len(from); at += size {
		var value [1]Bits
		copy(BytesOf(value[:]), from[at:at+size])
		a.Offset, a.Value = c.To.Offset+at, value[0]
		if a.Numeric == Float && size == 4 {
			addExactly(a)
		} else {
			a.Perform()
		}
	}
}

// addExactly adds a float32 as an H200's bulk reduction does. Unlike its atomics, and whatever PTX says, that keeps subnormal numbers.
func addExactly(a Atomic) {
	addend := uint32(a.Value.Lo)
	for a.Op = op.CAS; ; {
		a.Value.Lo = uint64(AddFloat32(uint32(a.Compare.Lo), addend, true))
		old := a.Perform()
		if old == a.Compare {
			return
		}
		a.Compare = old
	}
}

// Exists reports whether a card can make the reduction in a space.
func (r Reduction) Exists(in Space) bool {
	integer, global := r.Numeric < Float, in != Shared
	switch r.Op {
	case op.Add:
		return (integer && r.Size >= 4) || (!integer && global)
	case op.Min, op.Max:
		return (integer && r.Size == 4) || (global && integer && r.Size == 8) || (global && !integer && r.Size == 2)
	case op.And, op.Or, op.Xor:
		return integer && (r.Size == 4 || (global && r.Size == 8))
	case op.Inc, op.Dec:
		return r.Numeric == Unsigned && r.Size == 4
	default:
		return false
	}
}
