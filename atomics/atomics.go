// Package atomics has CUDA's atomic functions, with an H100's results bit for bit.
//
// Each works on element i of a buffer, and an update returns the old value. They
// are relaxed and device-scoped unless an [Option] says otherwise: like atomicAdd
// and atomicCAS, they order no other memory, so a lock or a flag needs
// [Acquire] and [Release], or package fence. Only the operation itself is
// indivisible, and not the loads that computed its arguments.
//
// Values have 4 or 8 bytes. Add and Sub also take the types of package half; CAS
// takes 2 and 16 bytes; Load and Store take 1, 2 and 16. Any other size is a
// fault, and so is an operation that the device's card lacks.
package atomics

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// Integer is any integer type.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64
}

// Number is any integer or floating-point type, those of package half included.
type Number interface{ Integer | ~float32 | ~float64 }

// Add is atomicAdd. A float32 sum flushes subnormals to zero, except in shared memory.
func Add[T Number](t *grid.Thread, b grid.Buffer[T], i int, v T, opts ...Option) T {
	return do(t, b, i, op.Add, core.NumericOf[T](), v, opts)
}

// Sub is atomicSub, and for floats [Add] of -v.
func Sub[T Number](t *grid.Thread, b grid.Buffer[T], i int, v T, opts ...Option) T {
	return do(t, b, i, op.Sub, core.NumericOf[T](), v, opts)
}

// Exch is atomicExch.
func Exch[T Number](t *grid.Thread, b grid.Buffer[T], i int, v T, opts ...Option) T {
	return do(t, b, i, op.Exch, core.Unsigned, v, opts)
}

// Min is atomicMin. For floats it is a CAS loop around fmin: a NaN loses to a number.
func Min[T Number](t *grid.Thread, b grid.Buffer[T], i int, v T, opts ...Option) T {
	return do(t, b, i, op.Min, core.NumericOf[T](), v, opts)
}

// Max is atomicMax. For floats it is a CAS loop around fmax: a NaN loses to a number.
func Max[T Number](t *grid.Thread, b grid.Buffer[T], i int, v T, opts ...Option) T {
	return do(t, b, i, op.Max, core.NumericOf[T](), v, opts)
}

// And is atomicAnd.
func And[T Integer](t *grid.Thread, b grid.Buffer[T], i int, v T, opts ...Option) T {
	return do(t, b, i, op.And, core.Unsigned, v, opts)
}

// Or is atomicOr.
func Or[T Integer](t *grid.Thread, b grid.Buffer[T], i int, v T, opts ...Option) T {
	return do(t, b, i, op.Or, core.Unsigned, v, opts)
}

// Xor is atomicXor.
func Xor[T Integer](t *grid.Thread, b grid.Buffer[T], i int, v T, opts ...Option) T {
	return do(t, b, i, op.Xor, core.Unsigned, v, opts)
}

// Inc is atomicInc: it stores 0 if the old value is at least limit, and otherwise adds 1.
func Inc[T ~uint32](t *grid.Thread, b grid.Buffer[T], i int, limit T, opts ...Option) T {
	return do(t, b, i, op.Inc, core.Unsigned, limit, opts)
}

// Dec is atomicDec: it stores limit if the old value is 0 or above limit, and otherwise subtracts 1.
func Dec[T ~uint32](t *grid.Thread, b grid.Buffer[T], i int, limit T, opts ...Option) T {
	return do(t, b, i, op.Dec, core.Unsigned, limit, opts)
}

// CAS is atomicCAS: it stores v if the element has the bits of compare. So a NaN
// can match, and 0 does not match -0; test the result by its bits too.
func CAS[T comparable](t *grid.Thread, b grid.Buffer[T], i int, compare, v T, opts ...Option) T {
	bridge.Thread(t).Atomic.Compare = core.ToBits(compare)
	return do(t, b, i, op.CAS, core.Unsigned, v, opts)
}

// Load is cuda::atomic_ref::load.
func Load[T any](t *grid.Thread, b grid.Buffer[T], i int, opts ...Option) T {
	var none T
	return do(t, b, i, op.Load, core.Unsigned, none, opts)
}

// Store is cuda::atomic_ref::store.
func Store[T any](t *grid.Thread, b grid.Buffer[T], i int, v T, opts ...Option) {
	do(t, b, i, op.Store, core.Unsigned, v, opts)
}

func do[T any](t *grid.Thread, b grid.Buffer[T], i int, id op.ID, n core.Numeric, v T, opts []Option) T {
	c := bridge.Thread(t)
	a := &c.Atomic
	a.Access = core.At(bridge.View(b), c, "atomic", i)
	a.Mode, a.Op, a.Numeric, a.Value = core.Strong, id, n, core.ToBits(v)
	a.Scope, a.Order = op.DeviceScope, core.Relaxed
	if len(opts) > 0 {
		applyOptions(c, opts)
	}
	return core.FromBits[T](c.DoAtomic())
}

func applyOptions(t *core.Thread, opts []Option) {
	a := &t.Atomic
	scope, order, err := core.ParseOptions(opts, core.Relaxed)
	if err != nil {
		t.Fail(a.Op.String(), err)
	}
	if a.Order = order; scope != 0 {
		a.Scope = scope
	}
}
