package async

import (
	"math"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// Copy is __pipeline_memcpy_async, and PTX's cp.async. It starts to copy n elements from global memory
// to shared memory. They must make 4, 8 or 16 bytes, and both pointers must be aligned to that size.
func Copy[T any](t *grid.Thread, dst, src grid.Buffer[T], n int) {
	start(bridge.Thread(t), op.AsyncCopy, bridge.View(dst), bridge.View(src), n, n)
}

// CopyPadded is [Copy] for the edge of an array: it reads only the first valid of the
// n elements, and stores zeros for the rest. If valid is 0, src may point anywhere.
func CopyPadded[T any](t *grid.Thread, dst, src grid.Buffer[T], n, valid int) {
	start(bridge.Thread(t), op.AsyncCopyPadded, bridge.View(dst), bridge.View(src), n, valid)
}

func start[T any](t *core.Thread, id op.ID, dst, src core.View[T], n, valid int) {
	t.RequireOp(id)
	var c core.AsyncCopy
	size := bytesOf[T](n)
	if err := core.CheckCopySize(false, size, bytesOf[T](valid)); err != nil {
		t.Fail(c.Name(), err)
	}
	if c.To = core.Untype(dst).Span(t, c.Name(), n, size); valid > 0 {
		c.From = core.Untype(src).Span(t, c.Name(), valid, size)
	}
	t.StartCopy(c)
}

// bytesOf returns the size of n elements. A wild n gives a size that is wild too, and never wraps to a good one.
func bytesOf[T any](n int) int {
	size := max(core.SizeOf[T](), 1)
	most := math.MaxInt / size &^ (core.BulkUnit - 1)
	return min(max(n, -most), most) * core.SizeOf[T]()
}

// Commit is __pipeline_commit. It makes a group of the thread's copies that are in none yet. A group may be empty.
func Commit(t *grid.Thread) { order(t, op.AsyncCommit, 0) }

// Wait is __pipeline_wait_prior. It waits for all the groups that the thread has committed, but for the latest pending of them.
// It does not cover copies that are not committed, nor those of other threads.
func Wait(t *grid.Thread, pending int) { order(t, op.AsyncWait, pending) }

// WaitAll is PTX's cp.async.wait_all: [Commit], and then [Wait] with nothing pending.
func WaitAll(t *grid.Thread) {
	bridge.Thread(t).RequireOp(op.AsyncWaitAll)
	order(t, op.AsyncCommit, 0)
	order(t, op.AsyncWait, 0)
}

func order(t *grid.Thread, id op.ID, pending int) {
	c := bridge.Thread(t)
	c.RequireOp(id)
	if pending < 0 {
		c.Fail(id.String(), core.Errorf(core.BadArgument, "the number of groups that may stay pending is negative (%d)", pending))
	}
	c.Exec.OrderCopies(c, id, pending)
}
