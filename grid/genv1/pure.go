package genv1

import (
	"cmp"
	"math/bits"
	"strings"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
)

// Integer is any integer type.
type Integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Unreachable is the value of the panic that follows a call that must fault.
const Unreachable = "simt: generated code expected a fault; please report this"

// BadLoad makes a load that must fault.
//
//go:noinline
func BadLoad[T any](t *grid.Thread, buffer grid.Buffer[T], i int) any {
	core.At(bridge.View(buffer), bridge.Thread(t), "load", i)
	return Unreachable
}

// BadStore makes a store that must fault.
//
//go:noinline
func BadStore[T any](t *grid.Thread, buffer grid.Buffer[T], i int) any {
	core.At(bridge.View(buffer), bridge.Thread(t), "store", i)
	return Unreachable
}

// Dynamic returns x, which Go's compiler then does not take for a constant.
func Dynamic[T any](x T) T { return x }

// New returns the address of a copy of x.
func New[T any](x T) *T { return &x }

// Matrix is buffer.Matrix, but gives the zero Matrix where that would fault.
func Matrix[T any](buffer grid.Buffer[T], cols int) grid.Matrix[T] {
	if cols < 1 {
		return grid.Matrix[T]{}
	}
	return buffer.Matrix(cols)
}

// Names reports whether a mask holds the lane of a rank.
func Names(mask uint32, rank int) bool { return mask>>(rank&(core.WarpSize-1))&1 != 0 }

// Bias returns the bit whose flipping turns T's order into unsigned order.
func Bias[T ~int32 | ~uint32]() uint32 { return core.Truth(^T(0) < 0) << 31 }

// Below returns the first i from lo at which base+step*i is not below bound, or else hi. The sum must not wrap.
func Below(base, step, bound, lo, hi int) int {
	switch {
	case step < 1 || bound <= base+step*lo:
		return lo
	case bound > base+step*hi:
		return hi
	}
	return min(max(Quotient(bound-base+step-1, step), lo), hi)
}

// Min is the built-in min.
func Min[T cmp.Ordered](x, y T) T { return min(x, y) }

// Max is the built-in max.
func Max[T cmp.Ordered](x, y T) T { return max(x, y) }

// Small reports whether x has at most 34 bits, its sign included.
func Small(x int) bool { return uint64(int64(x)+1<<33) < 1<<34 }

// Quotient returns x/y, or 0 unless y is positive.
func Quotient(x, y int) int {
	if y < 1 {
		return 0
	}
	return x / y
}

// Until returns how much must be added to x for its remainder by a positive step to be rest.
func Until(x, step, rest int) int {
	if step&(step-1) == 0 {
		return (rest - x) & (step - 1)
	}
	return ((rest-x)%step + step) % step
}

// Agree reports whether counters that start anywhere from first to last all take
// equally many steps to reach a bound. A step of 0 asks only whether they start below it.
func Agree(first, last, step, bound int) bool {
	switch {
	case !Small(first) || !Small(last):
		return false
	case first >= bound || step == 0:
		return first < bound == (last < bound)
	}
	return last < bound && step > 0 && Small(step) && Small(bound) && (bound-1-first)/step == (bound-1-last)/step
}

// Ones returns x with all the bits below its highest set.
func Ones(x int) int { return 1<<bits.Len(uint(x)) - 1 }

// Index panics as indexing n elements with i does.
func Index[I Integer](i I, n int) { _ = make([]struct{}, n)[i] }

// Slice panics as slicing n elements does: those of an array, or the capacity of a slice.
func Slice(lo, hi, n int, ofArray bool) {
	if ofArray { // a string's panic has an array's words
		_ = strings.Repeat(" ", n)[lo:hi]
	}
	_ = make([]struct{}, n)[lo:hi]
}

// RangeEnded panics as an iterator does that goes on after its loop has ended.
func RangeEnded() {
	for range func(yield func() bool) {
		yield()
		yield()
	} {
		break
	}
}
