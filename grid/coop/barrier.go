package coop

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/sharedmem"
)

// A Barrier is cuda::barrier<cuda::thread_scope_block>, and PTX's mbarrier. Unlike SyncThreads, it can
// involve part of a block, a thread can work between arriving and waiting, and it can wait for copies.
//
// A phase ends when the expected arrivals and bytes have come, and the next then
// begins. What a thread did before it arrived is ordered before what any thread
// does after waiting for that phase. A thread that returns does not drop out by
// itself: see [Barrier.ArriveAndDrop]. A Barrier value belongs to the thread that made it.
type Barrier struct {
	t     *grid.Thread
	state grid.Buffer[uint64]
}

// A Token is arrival_token: the phase that a thread arrived in. It is good until the next phase ends too.
type Token uint32

// NewBarrier declares a __shared__ barrier that expects so many arrivals a phase, initialises
// it, and calls SyncThreads. So every thread of the block must call it, once for each name.
func NewBarrier(t *grid.Thread, name string, expected int) Barrier {
	return NewBarriers(t, name, 1, expected).At(0)
}

// Barriers is an array of barriers, such as one for each stage of a ring. It belongs to the thread that made it.
type Barriers struct {
	t      *grid.Thread
	states grid.Buffer[uint64]
}

// NewBarriers is [NewBarrier] for n of them.
func NewBarriers(t *grid.Thread, name string, n, expected int) Barriers {
	all := Barriers{t, sharedmem.Array[uint64](t, name, n)}
	if t.Rank() == 0 {
		for i := range n {
			all.At(i).Init(expected)
		}
	}
	t.SyncThreads()
	return all
}

// At returns one of them.
func (bs Barriers) At(i int) Barrier { return BarrierAt(bs.t, bs.states, i) }

// BarrierAt returns the barrier in states[i], in shared memory. One thread must call [Barrier.Init], and
// then all SyncThreads, before any other use. On another block's barrier a thread may only arrive, and expect bytes.
func BarrierAt(t *grid.Thread, states grid.Buffer[uint64], i int) Barrier {
	return Barrier{t, states.Slice(i, i+1)}
}

// Handle is barrier_native_handle: the barrier's memory, which a bulk copy takes.
func (b Barrier) Handle() grid.Buffer[uint64] { return b.state }

// Init is init. Each phase will expect so many arrivals, from 1 to 2²⁰-1.
func (b Barrier) Init(expected int) { b.use(op.BarrierInit, core.InitBarrier, expected) }

// Arrive is arrive. It does not wait. The thread must not arrive again before the phase has ended.
func (b Barrier) Arrive() Token { return b.ArriveN(1) }

// ArriveN is arrive(n), which counts as n arrivals.
func (b Barrier) ArriveN(n int) Token {
	old, _ := b.use(op.BarrierArrive, core.Arrive, n)
	return Token(old.Phase())
}

// ArriveAndDrop is arrive_and_drop: it arrives, and later phases expect one arrival fewer.
func (b Barrier) ArriveAndDrop() { b.use(op.BarrierDrop, core.ArriveAndDrop, 1) }

// ExpectBytes is barrier_expect_tx: the phase also waits for so many more bytes of bulk copies.
// Call it before the thread's arrival, which could end the phase. It needs compute capability 9.0.
func (b Barrier) ExpectBytes(bytes int) { b.use(op.BarrierExpect, core.ExpectBytes, bytes) }

// ArriveExpecting is barrier_arrive_tx: [Barrier.ExpectBytes], and then [Barrier.Arrive].
func (b Barrier) ArriveExpecting(bytes int) Token {
	b.ExpectBytes(bytes)
	return b.Arrive()
}

// TrackCopies is __pipeline_arrive_on: the phase also waits for all that the thread has started with
// async.Copy so far. It is no arrival, and comes before the thread's. It needs compute capability 8.0.
func (b Barrier) TrackCopies() { b.use(op.BarrierTrack, core.TrackCopies, 0) }

// ArriveAfterCopies is PTX's cp.async.mbarrier.arrive.noinc: one arrival, which is made when those
// copies have landed. It orders nothing else that the thread has done. It needs compute capability 8.0.
func (b Barrier) ArriveAfterCopies() { b.use(op.BarrierArriveAfter, core.ArriveAfterCopies, 0) }

// Wait is wait: it returns when the token's phase has ended.
func (b Barrier) Wait(token Token) {
	for !b.TryWait(token) {
		b.t.Sleep(backoff)
	}
}

// WaitParity is wait_parity, for a thread that has no token. It returns when the latest phase of a parity, 0 or 1, has ended.
// Phases count from 0, and a new barrier is as if phase -1 had just ended: so a wait for parity 1 returns at once.
func (b Barrier) WaitParity(parity int) {
	for !b.TryWaitParity(parity) {
		b.t.Sleep(backoff)
	}
}

// TryWait is try_wait_for with no time to spare: it reports whether the token's
// phase has ended, and if so, orders memory as [Barrier.Wait] does.
func (b Barrier) TryWait(token Token) bool {
	_, ended := b.use(op.BarrierTest, core.TestPhase, int(token%core.BarrierPhases))
	return ended
}

// TryWaitParity is to [Barrier.WaitParity] as [Barrier.TryWait] is to [Barrier.Wait].
func (b Barrier) TryWaitParity(parity int) bool {
	_, ended := b.use(op.BarrierTestParity, core.TestParity, parity)
	return ended
}

// ArriveAndWait is arrive_and_wait.
func (b Barrier) ArriveAndWait() { b.Wait(b.Arrive()) }

func (b Barrier) use(id op.ID, action core.BarrierAction, n int) (core.BarrierState, bool) {
	t := bridge.Thread(b.t)
	t.RequireOp(id)
	return t.UseBarrier(core.BarrierCall{Access: core.At(bridge.View(b.state), t, "barrier", 0), Action: action, N: n})
}
