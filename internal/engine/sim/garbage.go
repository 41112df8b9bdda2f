package sim

import (
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/garbage"
	"github.com/simt/simt/internal/op"
)

// The simulator keeps track of garbage in memory, by the byte. A kernel that follows garbage through its registers
// says what it stores. Of a Go kernel only its atomics are known, so all else that it stores counts as a value.

// maskBytes is how many bytes a [core.Garbage] tells apart.
const maskBytes = 32

// maskOf returns the bits for the bytes of a value from lo up to hi.
func maskOf(lo, hi int) uint32 {
	return uint32(uint64(1)<<min(hi, maskBytes) - uint64(1)<<min(lo, maskBytes-1))
}

// mayMeetGarbage reports whether any access to b may have to do with garbage. It inlines.
func (t *thread) mayMeetGarbage(b *buffer) bool { return t.core.Garbage.Bytes != 0 || b.Garbage.Any() }

// meetsGarbage reports whether one access may.
func (t *thread) meetsGarbage(b *buffer, offset, size int) bool {
	return t.core.Garbage.Bytes != 0 || b.Garbage.Has(offset, offset+size)
}

// followGarbage completes the event of an access, and brings the buffer's map up to date.
func (t *thread) followGarbage(b *buffer, e *event.Access) {
	if t.block == nil {
		if e.Writes() && t.stream == nil { // a stream's copy brings its source's map
			b.Garbage.Write(e.Offset, e.Offset+e.Size)
		}
		return
	}

	// A word of a volatile vector has its own part of the thread's mask.
	first, whole := 0, e.Size
	if e.Whole.Size > 0 {
		first, whole = e.Offset-e.Whole.Offset, e.Whole.Size
	}
	held, own := &t.core.Garbage, maskOf(first, first+e.Size)
	operand := core.Garbage{Bytes: (held.Bytes & own) >> min(first, maskBytes-1), Origin: held.Origin}

	if e.Reads() {
		e.LoadedGarbage = t.loadGarbage(b, e)
		if t.core.Launch.FollowsGarbage {
			held.Bytes = held.Bytes&maskOf(0, whole)&^own | e.LoadedGarbage.Bytes<<first
			held.Settled = held.Settled&(1<<(8*first)-1) | e.LoadedGarbage.Settled<<(8*first)
			if e.LoadedGarbage.Origin != nil || held.Bytes == 0 {
				held.Origin = e.LoadedGarbage.Origin
			}
		}
	}
	if e.Writes() {
		left := t.world.garbageLeft(e, operand)
		b.Garbage.Write(e.Offset, e.Offset+e.Size)
		for i := 0; left.Bytes != 0 && i < e.Size; i++ {
			if left.Bytes&maskOf(i, i+1) != 0 {
				b.Garbage.Spoil(garbage.Span{Lo: e.Offset + i, Hi: e.Offset + i + 1, Origin: left.Origin})
				e.StoredGarbage = left.Origin
				if bits := byte(left.Settled >> (8 * i)); bits != 0 {
					b.Garbage.Settle(e.Offset+i, bits)
				}
			}
		}
	}
}

// loadGarbage returns the garbage in what a kernel has read.
func (t *thread) loadGarbage(b *buffer, e *event.Access) (g core.Garbage) {
	var other []byte
	for s := range b.Garbage.Spans(e.Offset, e.Offset+e.Size) {
		if g.Origin == nil {
			if g.Origin = s.Origin; s.Origin == nil {
				g.Origin = t.newOrigin(b, e, s)
			}
			if substitute := t.world.otherGarbage; substitute != nil {
				other = substitute(g.Origin, e)
			}
		}
		lo, hi := s.Lo-e.Offset, s.Hi-e.Offset
		g.Bytes |= maskOf(lo, hi)
		for i := lo; i < hi; i++ {
			settled := b.Garbage.Settled(e.Offset + i)
			if g.Settled |= uint64(settled) << (8 * i); i < len(other) {
				e.Loaded[i] = e.Loaded[i]&settled | other[i]&^settled
			}
		}
	}
	return g
}

func (t *thread) newOrigin(b *buffer, e *event.Access, unwritten garbage.Span) *core.Origin {
	// The thread and its block are used again, and few origins are ever reported.
	block, rank, stack, mem := t.block.Block, t.Rank, t.Stack, b.Mem
	name := "load"
	if e.Mode == core.Strong {
		name = t.Language().Name(e.Op)
	}
	return &core.Origin{Buffer: b.Name, Stack: stack.Slot, Space: b.Space, Op: e.Op, Where: func() core.Finding {
		who := event.Thread{Block: &block, Rank: rank}
		return core.Finding{Sites: []core.Site{who.Site(name, stack)}}.At(mem, unwritten.Lo, unwritten.Hi-unwritten.Lo)
	}}
}

// UnsetOperand returns the origin of a variable that has no value yet, and is an operand of the thread's present call.
func (t *thread) UnsetOperand(id op.ID) *core.Origin {
	block, rank, stack, name := t.block.Block, t.Rank, t.world.unwinder.Capture(event.Here(), &t.core), t.Language().Name(id)
	return &core.Origin{Stack: stack.Slot, Op: id, Where: func() core.Finding {
		who := event.Thread{Block: &block, Rank: rank}
		return core.Finding{Index: core.NoIndex, Sites: []core.Site{who.Site(name, stack)}}
	}}
}

// garbageLeft returns the garbage that a store or an update leaves in memory.
func (w *world) garbageLeft(e *event.Access, operand core.Garbage) core.Garbage {
	left := e.LoadedGarbage
	switch {
	case e.Op == op.Store || e.Op == op.Exch:
		return operand
	case e.Op == op.CAS && e.Silent:
		return left
	case left.Origin == nil:
		left.Origin = operand.Origin
	}
	if e.Op != op.And && e.Op != op.Or {
		if left.Bytes|operand.Bytes != 0 {
			left.Bytes, left.Settled = maskOf(0, e.Size), 0
		}
		return left
	}
	// The zeros of an And settle those bits of the result, as do the ones of an Or.
	for i, mask := range core.BytesOf(w.operand[:])[:e.Size] {
		if e.Op == op.And {
			mask = ^mask
		}
		switch left.Settled |= uint64(mask) << (8 * i); {
		case operand.Bytes&maskOf(i, i+1) != 0:
			left.Settled &^= 0xff << (8 * i)
		case byte(left.Settled>>(8*i)) == 0xff:
			left.Bytes &^= maskOf(i, i+1)
		}
	}
	left.Bytes |= operand.Bytes
	return left
}

// copyGarbage brings the maps up to date for a stream's copy, or for its fill if src has no memory.
func copyGarbage(dst, src core.Access) {
	switch to := &bufferOf(dst.Mem).Garbage; {
	case src.Mem == nil || dst.Mem.Wrapped: // what the host does with its slice is out of sight
		to.Write(dst.Offset, dst.Offset+dst.Size)
	default:
		to.Copy(dst.Offset, &bufferOf(src.Mem).Garbage, src.Offset, src.Size)
	}
}

// GarbageUsed implements [core.GarbageWatcher].
func (t *thread) GarbageUsed(_ *core.Thread, o *core.Origin, u core.Use) {
	if !t.stopped {
		t.Stack = t.world.unwinder.Capture(event.Here(), &t.core)
		tell(t.world, t, event.Listener.UseGarbage, event.GarbageUse{Origin: o, Use: u})
	}
}
