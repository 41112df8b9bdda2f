package genv1

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// These are the relaxed operations of package atomics, on an element whose index has been checked.

// The operations, for the functions that serve several.
const (
	OfLoad  = Op(op.Load)
	OfStore = Op(op.Store)
	OfExch  = Op(op.Exch)
	OfCAS   = Op(op.CAS)
	OfAdd   = Op(op.Add)
	OfMin   = Op(op.Min)
	OfMax   = Op(op.Max)
	OfAnd   = Op(op.And)
	OfOr    = Op(op.Or)
	OfXor   = Op(op.Xor)
	OfInc   = Op(op.Inc)
	OfDec   = Op(op.Dec)
)

// Add is an atomic *p += v, on 4 or 8 bytes. Like And, Or and Xor, it returns the old value.
func Add[T Integer](p *T, v T) T {
	if unsafe.Sizeof(v) == 4 {
		return T(atomic.AddUint32(In[uint32](p), uint32(v))) - v
	}
	return T(atomic.AddUint64(In[uint64](p), uint64(v))) - v
}

// And is an atomic *p &= v.
func And[T Integer](p *T, v T) T {
	if unsafe.Sizeof(v) == 4 {
		return T(atomic.AndUint32(In[uint32](p), uint32(v)))
	}
	return T(atomic.AndUint64(In[uint64](p), uint64(v)))
}

// Or is an atomic *p |= v.
func Or[T Integer](p *T, v T) T {
	if unsafe.Sizeof(v) == 4 {
		return T(atomic.OrUint32(In[uint32](p), uint32(v)))
	}
	return T(atomic.OrUint64(In[uint64](p), uint64(v)))
}

// Xor is an atomic *p ^= v.
func Xor[T Integer](p *T, v T) T { return update(p, func(old T) T { return old ^ v }) }

func swap[T Integer](p *T, old, v T) bool {
	if unsafe.Sizeof(v) == 4 {
		return atomic.CompareAndSwapUint32(In[uint32](p), uint32(old), uint32(v))
	}
	return atomic.CompareAndSwapUint64(In[uint64](p), uint64(old), uint64(v))
}

// AtomicLoad is atomics.Load.
func AtomicLoad[T Integer](p *T) T {
	if unsafe.Sizeof(*p) == 4 {
		return T(atomic.LoadUint32(In[uint32](p)))
	}
	return T(atomic.LoadUint64(In[uint64](p)))
}

// AtomicStore is atomics.Store.
func AtomicStore[T Integer](p *T, v T) { AtomicExch(p, v) }

// AtomicExch is atomics.Exch.
func AtomicExch[T Integer](p *T, v T) T {
	if unsafe.Sizeof(v) == 4 {
		return T(atomic.SwapUint32(In[uint32](p), uint32(v)))
	}
	return T(atomic.SwapUint64(In[uint64](p), uint64(v)))
}

// update replaces *p by next's result. It skips a write that changes nothing, but
// Go's race detector needs that to see that a fence before it was released.
func update[T Integer](p *T, next func(old T) T) T {
	for {
		old := AtomicLoad(p)
		if v := next(old); v == old && !core.RaceEnabled || swap(p, old, v) {
			return old
		}
	}
}

// AtomicCAS is atomics.CAS.
func AtomicCAS[T Integer](p *T, compare, v T) T {
	if core.RaceEnabled { // see update
		return update(p, func(old T) T { return AfterCAS(old, compare, v) })
	}
	for {
		// A load is far cheaper than a swap that fails, and leaves the line in other cores' caches.
		if old := AtomicLoad(p); old != compare || swap(p, old, v) {
			return old
		}
	}
}

// AtomicMin is atomics.Min.
func AtomicMin[T Integer](p *T, v T) T { return update(p, func(old T) T { return min(old, v) }) }

// AtomicMax is atomics.Max.
func AtomicMax[T Integer](p *T, v T) T { return update(p, func(old T) T { return max(old, v) }) }

// AtomicInc is atomics.Inc.
func AtomicInc[T ~uint32](p *T, limit T) T {
	return update(p, func(old T) T { return AfterInc(old, limit) })
}

// AtomicDec is atomics.Dec.
func AtomicDec[T ~uint32](p *T, limit T) T {
	return update(p, func(old T) T { return AfterDec(old, limit) })
}

// AfterCAS returns what atomics.CAS leaves in an element.
func AfterCAS[T Integer](old, compare, v T) T {
	if old == compare {
		return v
	}
	return old
}

// AfterMin returns what atomics.Min leaves in an element.
func AfterMin[T Integer](old, v T) T { return min(old, v) }

// AfterMax returns what atomics.Max leaves in an element.
func AfterMax[T Integer](old, v T) T { return max(old, v) }

// AfterInc returns what atomics.Inc leaves in an element.
func AfterInc[T ~uint32](old, limit T) T { return (old + 1) * T(core.Truth(old < limit)) }

// AfterDec returns what atomics.Dec leaves in an element.
func AfterDec[T ~uint32](old, limit T) T { return min(old-1, limit) }

var spaces = map[bool]*core.Mem{true: {Space: core.Shared}, false: {Space: core.Global}}

// AddFloat is atomics.Add, in shared memory or else in global.
func AddFloat[T ~float32 | ~float64](p *T, v T, shared bool) T {
	switch v = T(v); { //nolint:unconvert // it keeps a product from being fused
	case shared && !math.IsNaN(float64(*p+v)):
		old := *p
		*p += v
		return old
	case unsafe.Sizeof(v) == 4:
		return As[T](update(In[uint32](p), func(old uint32) uint32 { return core.AddFloat32(old, As[uint32](v), shared) }))
	}
	return As[T](update(In[uint64](p), func(old uint64) uint64 { return As[uint64](exactSum(As[T](old), v, shared)) }))
}

// exactSum is what atomics.Add leaves in an element, with its rules for NaNs and for subnormal numbers.
func exactSum[T ~float32 | ~float64](old, v T, shared bool) T {
	if unsafe.Sizeof(v) == 4 {
		return As[T](core.AddFloat32(As[uint32](old), As[uint32](v), shared))
	}
	if sum := old + v; !math.IsNaN(float64(sum)) {
		return sum
	}
	a := core.Atomic{Access: core.Access{Mem: spaces[shared], Size: 8}, Op: op.Add, Numeric: core.Float, Value: core.ToBits(v)}
	return As[T](a.Apply(core.ToBits(old)).Lo)
}

type halfFloat[T any] interface {
	half.Float16 | half.BFloat16
	Add(T) T
}

// AddHalf is atomics.Add for the types of package half.
func AddHalf[T halfFloat[T]](p *T, v T, shared bool) T {
	if shared {
		old := *p
		*p = old.Add(v)
		return old
	}
	// Go has no atomics of 2 bytes, so it takes the word around them.
	within := uintptr(unsafe.Pointer(p)) & 3
	word, shift := (*uint32)(unsafe.Add(unsafe.Pointer(p), -int(within))), 8*within
	return T(update(word, func(old uint32) uint32 {
		return old&^(math.MaxUint16<<shift) | uint32(T(old>>shift).Add(v))<<shift
	}) >> shift)
}

// AtomicFloat is any other atomic on a float. The last of the operands is its value, and the one before is a CAS's comparand.
func AtomicFloat[T ~float32 | ~float64](p *T, id Op, operands ...T) T {
	a := core.Atomic{Access: core.Access{Size: int(unsafe.Sizeof(*p))}, Op: op.ID(id), Numeric: core.Float}
	a.Compare, a.Value = core.ToBits(operands[0]), core.ToBits(operands[len(operands)-1])
	if a.Size == 4 {
		return As[T](perform(In[uint32](p), &a))
	}
	return As[T](perform(In[uint64](p), &a))
}

func perform[U uint32 | uint64](p *U, a *core.Atomic) U {
	if a.Op == op.Load {
		return AtomicLoad(p)
	}
	return update(p, func(old U) U { return U(a.Apply(core.Bits{Lo: uint64(old)}).Lo) })
}

// Fence orders the worker's accesses before it with those after it, for all other workers. It is for vector code,
// which never runs under the race detector.
func Fence() {
	// On arm64 an update lets later accesses pass its store. The load waits for that, and lets nothing pass.
	var word atomic.Uint32
	word.Add(1)
	word.Load()
}
