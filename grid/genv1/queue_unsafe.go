package genv1

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/simt/simt/grid/half"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// A run is entries that follow one another on one element. It takes effect at once, or is worked out again if another
// worker has been quicker. So it is kept short.
const maxRun = 256

func lanesOf[V any](words []uint64) []V { return elemsOf[V](core.BytesOf(words)) }

func (q *Queue) element(index int32) unsafe.Pointer {
	return unsafe.Add(unsafe.Pointer(q.Start), int(index)*q.Pitch)
}

// carryOut empties the queue. width is as for [Queue.Drain].
func (q *Queue) carryOut(width int) {
	switch addsFloats := q.Op == OfAdd && q.numeric >= core.Float; {
	case addsFloats && q.numeric == core.BFloat:
		addHalves[half.BFloat16](q, width)
	case addsFloats && q.size == 2:
		addHalves[half.Float16](q, width)
	case addsFloats && q.size == 4:
		addFloats[float32, uint32](q, width)
	case addsFloats:
		addFloats[float64, uint64](q, width)
	case q.size == 4:
		updateWords[uint32](q, width)
	default:
		updateWords[uint64](q, width)
	}
	q.n = 0
}

// usualSum is the least size of a sum of which a subnormal operand is too small to change the rounding.
// A NaN is not that large either.
const usualSum = 0x1p-100

// addFloats adds floats of type F, whose bits are a U.
func addFloats[F float32 | float64, U uint32 | uint64](q *Queue, width int) {
	indices, values := byThread[F](q, width)
	values = values[:len(indices)]
	olds, shared := (*[maxPush]F)(unsafe.Pointer(&q.olds)), q.Shared
	mayPair, toNext := unsafe.Sizeof(olds[0]) == 4 && !shared, int32(4/q.Pitch)
	for i := 0; i < len(indices); {
		index := indices[i]
		if index < 0 {
			i++
			continue
		}
		p := q.element(index)
		if mayPair && i+1 < len(indices) && indices[i+1] == index+toNext && uintptr(p)%8 == 0 {
			olds[i%maxPush], olds[(i+1)%maxPush] = addPair((*uint64)(p), values[i], values[i+1])
			i += 2
			continue
		}

		old := AtomicLoad((*U)(p))
		sum, next := As[F](old), i
		for end := min(i+maxRun, len(indices)); next < end && indices[next] == index; next++ {
			before := sum
			olds[uint(next)%maxPush] = before
			if sum += values[next]; !(math.Abs(float64(sum)) >= usualSum) {
				sum = exactSum(before, values[next], shared)
			}
		}
		if shared {
			*(*F)(p) = sum
		} else if now := As[U](sum); now != old && !swap((*U)(p), old, now) {
			continue
		}
		i = next
	}
}

// addPair adds to two neighbouring float32s in global memory with one bus lock, and returns their old values.
func addPair[F float32 | float64](p *uint64, x, y F) (F, F) {
	for {
		old := atomic.LoadUint64(p)
		oldX, oldY := math.Float32frombits(uint32(old)), math.Float32frombits(uint32(old>>32))
		sumX, sumY := oldX+float32(x), oldY+float32(y)
		if usual := math.Abs(float64(sumX)) >= usualSum && math.Abs(float64(sumY)) >= usualSum; !usual {
			sumX, sumY = exactSum(oldX, float32(x), false), exactSum(oldY, float32(y), false)
		}
		now := uint64(math.Float32bits(sumX)) | uint64(math.Float32bits(sumY))<<32
		if now == old || atomic.CompareAndSwapUint64(p, old, now) {
			return F(oldX), F(oldY)
		}
	}
}

func addHalves[T halfFloat[T]](q *Queue, width int) {
	indices, values := byThread[uint32](q, width)
	olds := (*[maxPush]uint32)(unsafe.Pointer(&q.olds))
	for i, index := range indices {
		if index >= 0 {
			olds[i%maxPush] = uint32(AddHalf((*T)(q.element(index)), T(values[i]), q.Shared))
		}
	}
}

// updateWords does any other atomic, on elements whose bits are a U.
func updateWords[U uint32 | uint64](q *Queue, width int) {
	indices, values := byThread[U](q, width)
	values = values[:len(indices)]
	olds, compares := (*[maxPush]U)(unsafe.Pointer(&q.olds)), (*[maxPush]U)(unsafe.Pointer(&q.compares))
	a := core.Atomic{Access: core.Access{Size: q.size}, Op: op.ID(q.Op), Numeric: q.numeric}
	picks, order := q.Op == OfMin || q.Op == OfMax, newRanking[U](q)
	for i := 0; i < len(indices); {
		index := indices[i]
		if index < 0 {
			i++
			continue
		}
		p := (*U)(q.element(index))
		old := AtomicLoad(p)
		now, next := old, i
		for end := min(i+maxRun, len(indices)); next < end && indices[next] == index; next++ {
			v := values[next]
			olds[uint(next)%maxPush] = now
			switch {
			case !picks || order.isNaN(now) || order.isNaN(v):
				a.Value.Lo, a.Compare.Lo = uint64(v), uint64(compares[uint(next)%maxPush])
				now = U(a.Apply(core.Bits{Lo: uint64(now)}).Lo)
			case order.rank(v) < order.rank(now):
				now = v
			}
		}
		if q.Shared {
			*p = now
		} else if now != old && !swap(p, old, now) {
			continue
		}
		i = next
	}
}

// A ranking orders the bits of numbers so that Min, or Max, picks the lowest.
type ranking[U uint32 | uint64] struct {
	magnitude, infinity U // of a float; 0 for an integer
	flip                U
}

func newRanking[U uint32 | uint64](q *Queue) (r ranking[U]) {
	if q.numeric != core.Unsigned {
		r.flip = 1 << (8*q.size - 1)
	}
	if q.numeric == core.Float {
		infinity := math.Float64bits(math.Inf(1))
		if q.size == 4 {
			infinity = uint64(math.Float32bits(float32(math.Inf(1))))
		}
		r.magnitude, r.infinity = ^r.flip, U(infinity)
	}
	if q.Op == OfMax {
		r.flip = ^r.flip
	}
	return r
}

func (r ranking[U]) isNaN(x U) bool { return x&r.magnitude > r.infinity }

func (r ranking[U]) rank(x U) U {
	negative := -(x >> (8*unsafe.Sizeof(x) - 1)) // the larger a negative float's magnitude, the lower it is
	return x ^ negative&r.magnitude ^ r.flip
}
