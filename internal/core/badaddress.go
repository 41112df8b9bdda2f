package core

import "fmt"

// wrap32 is what a 32-bit number loses when it overflows.
const wrap32 = 1 << 32

// AdviseRange gives the fault of a bad index its Detail and its Fix. The kernel may use the indices from lo up to hi.
//
// To skip the access would hide a wrong index, so only a thread that [Thread.Locate] finds to be spare is simply told to.
func AdviseRange(f Finding, l Language, m *Mem, index, lo, hi int64) Finding {
	return adviseRange(f, l, m, index, lo, hi, 1)
}

// adviseRange is AdviseRange for an index that counts in units, of which one element has perElement.
func adviseRange(f Finding, l Language, m *Mem, index, lo, hi, perElement int64) Finding {
	first, last := lo/perElement, hi/perElement-1
	meant := lo + (index-lo)&(wrap32-1)
	// The number that wrapped may have counted elements or bytes.
	wraps := (meant - index) / wrap32
	switch short := wrap32 - (index-lo)/perElement; {
	case meant < hi && wraps != 0 && (wraps%perElement == 0 || wraps*wraps == 1):
		f.Detail = fmt.Sprintf("But for a 32-bit overflow it would be %d, which is in range: the index has wrapped around.", meant/perElement)
		f.Fix = fmt.Sprintf("compute the index in 64 bits: convert to %s before multiplying or adding, and not after.", l.Choose("int", "size_t"))
	case short > 0 && short <= 1<<16:
		f.Detail = fmt.Sprintf("That is -%d, wrapped around in an unsigned 32-bit number.", short)
		f.Fix = "compute the index as a signed number, and keep it from going below 0."
	case m.Name == DynamicName && len(m.Data) == 0:
		f.Detail = "The launch has no dynamic shared memory."
		f.Fix = fmt.Sprintf("set %s, which counts bytes and not elements.", l.Term(TermSharedBytes))
	case m.Name == DynamicName && index >= hi:
		return badIndex{tooHigh: true, other: fmt.Sprintf("raise %s, which counts bytes and not elements", l.Term(TermSharedBytes))}.advise(f)
	case last < first:
		f.Fix = "give the buffer a length: it has no elements."
	case index/perElement == last+1:
		f.Detail = "That is one past the end."
		return badIndex{tooHigh: true, should: fmt.Sprint("stop it at ", last)}.advise(f)
	case index/perElement < -wrap32/4:
		f.Detail = "So far below 0, it has overflowed 32 bits, or it is garbage."
		f.Fix = "see where the index comes from; if it is a product or a sum, compute it in 64 bits."
	default:
		return badIndex{tooHigh: index >= hi, should: fmt.Sprintf("keep it from %d to %d", first, last)}.advise(f)
	}
	return f
}

// OutOfAllocation is the fault of an access by a raw pointer that strays from m.
func OutOfAllocation(l Language, m *Mem, offset int64, size int) Finding {
	elem := int64(m.Elem.Size())
	index, _ := floorDivide(offset, elem)
	length, space := int64(len(m.Data))/elem, m.Space.String()
	if m.ReadOnly {
		space = "constant"
	}
	f := Errorf(OutOfBounds, "index %d is out of range for length %d in %s memory", index, length, space)
	f.Buffer = m.Name
	if int64(int(index)) == index {
		f.Index = int(index)
	}
	if offset >= 0 && offset < int64(len(m.Data)) {
		f.Message = fmt.Sprintf("%d bytes from index %d run past length %d in %s memory", size, index, length, space)
		f.Fix = "take the last elements one at a time, or round the allocation up to a whole number of wide accesses."
		return f
	}
	return adviseRange(f, l, m, offset, 0, int64(len(m.Data)), elem)
}

// AdviseAlignment gives the fault of an access that must be aligned, at a byte offset, its Detail and its Fix.
func AdviseAlignment(f Finding, offset, align int) Finding {
	past := (offset%align + align) % align
	f.Detail = fmt.Sprintf("It is %d past one. An allocation starts aligned for any access, but a row or another part of it need not.", past)
	f.Fix = fmt.Sprintf("make the wide access only where its address is a multiple of %d, and narrow ones elsewhere; "+
		"or pad what comes before it, such as each row, to a multiple of %[1]d bytes.", align)
	return f
}

// MisalignedAccess is the fault of an access by a raw pointer, at a byte offset that is no multiple of align.
func MisalignedAccess(m *Mem, offset, align int) Finding {
	f := Errorf(Misaligned, "an access of %d bytes starts at byte offset %d, which is not a multiple of %d", align, offset, align)
	return AdviseAlignment(f.At(m, offset, align), offset, align)
}
