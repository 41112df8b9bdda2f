package core

import (
	"reflect"
	"runtime"
)

// DynamicName is the name of a block's dynamic shared memory in reports.
const DynamicName = "dynamic shared"

// NamedBarriers is the name of the shared array that stands for PTX's bar.sync and bar.arrive. It counts the warps that have arrived at each.
const NamedBarriers = "named barrier"

// A Block is what the threads of one block share. The zero value is ready for
// Reset. An engine may reuse it for another block, which then allocates nothing
// if it declares the same arrays.
type Block struct {
	Idx Dim3
	// Cluster holds the blocks of its cluster by rank, or nil if it is alone. Their arrays last until all of them have ended.
	Cluster []*Block

	// These three are compiled code's, and last from block to block of one launch.
	Frame any                    // its storage
	Site  func() []runtime.Frame // the user's line that it is at, and the calls that led there
	Flush func()                 // called whenever a worker lays this Block aside

	// Following is how many blocks along x after this one the native engine would run next. Compiled code
	// that never waits may run the first n of them in the same call, and then takes n from this.
	Following int

	// Redeclared, if an engine sets it, hears of each later call for a named array.
	Redeclared func(t *Thread, m *Mem)

	arrays   []*Handle // arrays[:declared] are this block's; the rest are spare
	declared int
	static   int // bytes declared
	end      int // the address after the last array
}

// Reset starts a new block with no arrays.
func (b *Block) Reset(idx Dim3) { b.Idx, b.declared, b.static, b.end = idx, 0, 0, 0 }

// StaticBytes returns the size of the static arrays that the block has asked for so far.
func (b *Block) StaticBytes() int { return b.static }

// Arrays returns the arrays that the block has asked for so far.
func (b *Block) Arrays() []*Handle { return b.arrays[:b.declared] }

// SharedArray returns the block's array of that name, which the first call declares.
func (t *Thread) SharedArray(name string, elem reflect.Type, n int) *Handle {
	b := t.Block
	for _, h := range b.Arrays() {
		if m := h.Mem; m.Name == name {
			if size := int(m.Elem.Size()); m.Elem != elem || uint(n) > MaxStaticShared || len(m.Data) != n*size {
				t.failShared(name, Errorf(BadShared, "declared as [%d]%v, and before as [%d]%v: one name is one array", n, elem, len(m.Data)/size, m.Elem))
			}
			if b.Redeclared != nil {
				b.Redeclared(t, m)
			}
			return h
		}
	}
	return t.declareStatic(name, elem, n)
}

func (t *Thread) declareStatic(name string, elem reflect.Type, n int) *Handle {
	b, l := t.Block, t.Launch
	if b.declared == len(b.arrays) || b.arrays[b.declared].Mem.Elem != elem {
		if err := CheckElem(elem); err != nil {
			t.failShared(name, err)
		}
	}
	size := int(elem.Size())
	switch a := &l.Device.Arch; {
	case n < 0:
		t.failShared(name, Errorf(BadShared, "the length is negative (%d)", n))
	case name == DynamicName:
		t.failShared(name, Errorf(BadShared, "the name is reserved"))
	case n > MaxStaticShared || b.static+n*size > MaxStaticShared:
		t.failShared(name, Errorf(BadShared, "%d elements of %d bytes, after %d bytes in other arrays, pass the limit of %d bytes of static shared memory; sharedmem.Dynamic may go further",
			n, size, b.static, MaxStaticShared))
	case b.static+n*size+l.SharedBytes > a.SharedPerBlock:
		t.failShared(name, Errorf(BadShared, "%d static and %d dynamic bytes pass the %d bytes of shared memory that %s gives a block",
			b.static+n*size, l.SharedBytes, a.SharedPerBlock, a.Name))
	}
	if err := l.checkResident(b.static + n*size); err != nil {
		t.failShared(name, err)
	}
	base := RoundUp(max(b.end, l.SharedBytes), 16)
	b.static, b.end = b.static+n*size, base+n*size
	return t.declare(name, elem, base, n*size, staticArray)
}

// SharedReserved declares an array in the part of a block's shared memory that CUDA keeps for itself.
// It starts as zeros, and counts towards no limit.
func (t *Thread) SharedReserved(name string, elem reflect.Type, n int) *Handle {
	base, bytes := RoundUp(max(t.Block.end, t.Launch.SharedBytes), 16), n*int(elem.Size())
	t.Block.end = base + bytes
	return t.declare(name, elem, base, bytes, reservedArray)
}

// SharedDynamic returns the block's dynamic shared memory, which lies at address 0.
func (t *Thread) SharedDynamic(elem reflect.Type) *Handle {
	for _, h := range t.Block.Arrays() {
		if h.Mem.Name == DynamicName && h.Mem.Elem == elem {
			return h
		}
	}
	if err := CheckElem(elem); err != nil {
		t.failShared(DynamicName, err)
	}
	for _, h := range t.Block.Arrays() {
		if h.Mem.Name == DynamicName {
			return h
		}
	}
	return t.SharedExtern(DynamicName, elem)
}

// SharedExtern declares the block's dynamic shared memory under a name, as CUDA's extern __shared__ does. A block does so once.
func (t *Thread) SharedExtern(name string, elem reflect.Type) *Handle {
	return t.declare(name, elem, 0, t.Launch.SharedBytes, dynamicArray)
}

type arrayKind uint8

const (
	staticArray arrayKind = iota
	dynamicArray
	reservedArray
)

func (t *Thread) declare(name string, elem reflect.Type, base, bytes int, kind arrayKind) *Handle {
	b, d := t.Block, t.Launch.Device
	if b.declared == len(b.arrays) {
		b.arrays = append(b.arrays, newHandle(&Mem{Space: Shared, Block: b}, d))
	}
	h := b.arrays[b.declared]
	b.declared++
	m := h.Mem
	if m.Name != name || m.Elem != elem {
		m.Name, m.Elem = name, elem
		h.cover(m.Data)
	}
	if m.Base = base; len(m.Data) != bytes {
		if cap(m.Data) < bytes {
			m.Data = NewBytes(bytes, CacheLine)
		}
		m.Data = m.Data[:bytes]
		h.cover(m.Data)
	}
	if m.Dynamic, m.Defined = kind == dynamicArray, kind == reservedArray; m.Defined {
		clear(m.Data)
	}
	t.Exec.Declared(t, m)
	return h
}

func (t *Thread) failShared(name string, err error) { t.Fail("declare", OnBuffer(name, err)) }
