package async

import (
	"reflect"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// BulkLoad is cuda::device::memcpy_async_tx, and PTX's cp.async.bulk to shared memory. It starts to copy n elements,
// whose bytes a barrier counts as they land. That is the Handle of a coop.Barrier, which must be told to expect them:
//
//	if t.Rank() == 0 {
//		full.ArriveExpecting(4 * n)
//		async.BulkLoad(t, tile, in, n, full.Handle())
//	}
//	full.WaitParity(0)
//
// The size must be a multiple of 16 bytes, and both pointers aligned to 16. The source is global memory; or the block's
// shared memory, if the destination and the barrier are another block's. What threads have stored there needs fence.Async.
func BulkLoad[T any](t *grid.Thread, dst, src grid.Buffer[T], n int, barrier grid.Buffer[uint64]) {
	thread := bridge.Thread(t)
	if c, ok := bulk(thread, op.BulkLoad, dst, src, n); ok {
		c.Barrier = core.At(bridge.View(barrier), thread, c.Name(), 0)
		thread.StartCopy(c)
	}
}

// BulkStore is PTX's cp.async.bulk to global memory. It starts to copy n elements from shared memory, under the rules of
// [BulkLoad] for sizes and fences, and belongs to the thread's next [BulkCommit]. The block must not end before it has read its source.
func BulkStore[T any](t *grid.Thread, dst, src grid.Buffer[T], n int) {
	thread := bridge.Thread(t)
	if c, ok := bulk(thread, op.BulkStore, dst, src, n); ok {
		thread.StartCopy(c)
	}
}

// A Reduction says how [BulkReduce] combines two elements.
type Reduction uint8

// The reductions.
const (
	Add Reduction = iota + 1 // integers of 4 or 8 bytes, and all floating-point types
	Min                      // those integers, and the types of package half
	Max                      // likewise
	And                      // those integers
	Or                       // likewise
	Xor                      // likewise
)

var reductions = map[Reduction]op.ID{Add: op.Add, Min: op.Min, Max: op.Max, And: op.And, Or: op.Or, Xor: op.Xor}

// BulkReduce is PTX's cp.reduce.async.bulk: a [BulkStore] that combines each element with the one in dst, as a relaxed atomic does.
func BulkReduce[T atomics.Number](t *grid.Thread, dst, src grid.Buffer[T], n int, how Reduction) {
	thread := bridge.Thread(t)
	c, ok := bulk(thread, op.BulkReduce, dst, src, n)
	c.Reduce = core.Reduction{Op: reductions[how], Numeric: core.NumericOf[T](), Size: uint8(core.SizeOf[T]())}
	switch {
	case c.Reduce.Op == op.None:
		thread.Fail(c.Name(), core.Errorf(core.BadArgument, "%d is not a reduction of package async", how))
	case !c.Reduce.Exists(core.Global):
		thread.Fail(c.Name(), core.Errorf(core.Unsupported, "CUDA has no bulk %s of %v", c.Reduce.Op.Name(), reflect.TypeFor[T]()))
	case ok:
		thread.StartCopy(c)
	}
}

// bulk checks a copy, and reports whether it has any bytes.
func bulk[T any](t *core.Thread, id op.ID, dst, src grid.Buffer[T], n int) (core.AsyncCopy, bool) {
	t.RequireOp(id)
	c, size := core.AsyncCopy{Bulk: true}, bytesOf[T](n)
	if err := core.CheckCopySize(true, size, size); err != nil {
		t.Fail(c.Name(), err)
	}
	if size > 0 {
		c.To = core.Untype(bridge.View(dst)).Span(t, c.Name(), n, core.BulkUnit)
		c.From = core.Untype(bridge.View(src)).Span(t, c.Name(), n, core.BulkUnit)
	}
	return c, size > 0
}

// BulkCommit is PTX's cp.async.bulk.commit_group: [Commit] for the thread's bulk stores and reductions, whose groups are counted apart.
func BulkCommit(t *grid.Thread) { order(t, op.BulkCommit, 0) }

// BulkWait is PTX's cp.async.bulk.wait_group: [Wait] for those groups.
func BulkWait(t *grid.Thread, pending int) { order(t, op.BulkWait, pending) }

// BulkWaitRead is [BulkWait] for their sources alone, which may then be written again. The destinations may not be touched yet.
func BulkWaitRead(t *grid.Thread, pending int) { order(t, op.BulkWaitRead, pending) }
