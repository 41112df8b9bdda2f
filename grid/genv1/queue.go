package genv1

import (
	"slices"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/internal/core"
)

// No processor has vector instructions for most atomics. So vector code writes their operands in a queue, and Go
// carries them out. It sees many at once, and so needs only one bus lock for all that follow one another on an element.

// A Queue holds atomics of one kind, on one buffer, that have yet to be carried out.
type Queue struct {
	// Vector code knows where these lie. It adds up to maxPush entries at a time, and calls Drain once n reaches the limit.
	n, limit       int
	indices        Pointer // to int32s; a lane that is not active leaves -1
	values         Pointer // to lanes of 4 or 8 bytes
	compares, olds [maxPush]uint64

	Atomics
	size    int // of an element
	numeric core.Numeric

	entries, sorted entries
}

// Atomics says what a [Queue] holds.
type Atomics struct {
	Op     Op
	Start  Pointer
	Pitch  int // the bytes from one index to the next
	Shared bool

	// AtOnce says that they cannot wait, since a thread may look at what they do. Only then are there results.
	AtOnce bool
	// Masked says that some lanes may not be active.
	Masked bool
	// ByThread says that a thread may have several, and that all of those come before the next thread's.
	ByThread bool
}

type entries struct {
	indices []int32
	values  []uint64 // used as twice as many words, for lanes of 4 bytes
}

const (
	maxPush = 32

	// A queue that is ByThread grows rather than lose the order, until it holds 4,096 atomics for each thread.
	leastLimit, greatestLimit = 512, 4096 * maxPush
)

func (e *entries) reserve(n int) {
	if more := n - len(e.indices); more > 0 {
		e.indices, e.values = slices.Grow(e.indices, more)[:n], slices.Grow(e.values, more)[:n]
	}
}

// QueueOf returns the worker's nth queue, which is empty, for atomics on elements of type T.
func QueueOf[T atomics.Number](b *Block, n int, a Atomics) *Queue {
	if n == len(b.queues) {
		b.queues = append(b.queues, new(Queue))
	}
	q := b.queues[n]
	q.Atomics, q.size, q.numeric = a, SizeOf[T](), core.NumericOf[T]()
	q.setLimit(leastLimit)
	if a.AtOnce {
		q.limit = 0
	}
	return q
}

func (q *Queue) setLimit(limit int) {
	q.entries.reserve(limit + maxPush)
	q.limit, q.indices, q.values = limit, Start(q.entries.indices), Start(q.entries.values)
}

// Drain is called by vector code. If width is 0, the queue has reached its limit. Otherwise that many threads have
// run to their end, and each of them has every width-th entry.
func (q *Queue) Drain(width uint64) {
	if width == 0 && q.ByThread && !q.AtOnce && q.limit < greatestLimit {
		q.setLimit(4*q.limit + 1) // so that the last one leaves room to spare
		return
	}
	q.carryOut(int(width))
}

// Flush empties the queues, once vector code has returned.
func (b *Block) Flush() {
	for _, q := range b.queues {
		if q.n > 0 {
			q.carryOut(0)
		}
	}
}

// byThread returns the entries of the active lanes: first all those of one thread, if width is not 0.
func byThread[V any](q *Queue, width int) ([]int32, []V) {
	indices, values := q.entries.indices[:q.n], lanesOf[V](q.entries.values)[:q.n]
	if q.AtOnce || width == 0 && !q.Masked {
		return indices, values
	}
	q.sorted.reserve(q.n)
	toIndices, toValues := q.sorted.indices, lanesOf[V](q.sorted.values)
	n := 0
	for lane := range max(width, 1) {
		for i := lane; i < len(indices); i += max(width, 1) {
			toIndices[n], toValues[n] = indices[i], values[i]
			n += int(core.Truth(indices[i] >= 0)) // a branch would be mispredicted
		}
	}
	return toIndices[:n], toValues[:n]
}
