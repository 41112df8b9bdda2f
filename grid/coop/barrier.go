package coop

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/sharedmem"
)

// A Barrier is cuda::barrier<cuda::thread_scope_block>. Unlike SyncThreads, it
// can involve part of a block, and a thread can work between arriving and waiting.
//
// A phase ends when the expected number of arrivals have come, and the next then
// begins. What a thread did before it arrived is ordered before what any thread
// does after waiting for that phase. A thread that returns does not drop out by
// itself: see [Barrier.ArriveAndDrop]. A Barrier value belongs to the thread that made it.
type Barrier struct {
	t     *grid.Thread
	state grid.Buffer[uint32]
}

// The state is one word: the phase, the arrivals that each phase expects, and those that this one still lacks.
const (
	countBits    = 11
	countMask    = 1<<countBits - 1
	expectedUnit = 1 << countBits
	phaseUnit    = 1 << (2 * countBits)
	maxExpected  = 1024
)

// A Token is arrival_token: the phase that a thread arrived in.
type Token uint32

// NewBarrier declares a __shared__ barrier that expects from 1 to 1024 arrivals
// a phase, initialises it, and calls SyncThreads. So every thread of the block
// must call it, once for each name.
func NewBarrier(t *grid.Thread, name string, expected int) Barrier {
	t.Assert(expected >= 1 && expected <= maxExpected, "a barrier must expect from 1 to 1024 arrivals")
	b := Barrier{t, sharedmem.Array[uint32](t, name, 1)}
	if t.Rank() == 0 {
		b.state.Store(t, 0, uint32(expected)*(expectedUnit+1))
	}
	t.SyncThreads()
	return b
}

// Arrive is arrive. It does not wait. The thread must not arrive again before the phase has ended.
func (b Barrier) Arrive() Token { return b.arrive(1) }

// ArriveAndDrop is arrive_and_drop: it arrives, and later phases expect one arrival fewer.
func (b Barrier) ArriveAndDrop() { b.arrive(expectedUnit + 1) }

func (b Barrier) arrive(less uint32) Token {
	fence.Block(b.t, atomics.Release)
	state := atomics.Sub(b.t, b.state, 0, less) - less
	b.t.Assert(state&countMask != countMask, "more threads arrived at the barrier than its phase expects")
	if state&countMask == 0 {
		atomics.Add(b.t, b.state, 0, phaseUnit+state/expectedUnit&countMask)
	}
	return Token(state / phaseUnit)
}

// Wait is wait: it returns when the token's phase has ended.
func (b Barrier) Wait(token Token) {
	for !b.TryWait(token) {
		b.t.Sleep(backoff)
	}
}

// TryWait is try_wait_for with no time to spare: it reports whether the token's
// phase has ended, and if so, orders memory as [Barrier.Wait] does.
func (b Barrier) TryWait(token Token) bool {
	ended := Token(atomics.Load(b.t, b.state, 0)/phaseUnit) != token
	if ended {
		fence.Block(b.t, atomics.Acquire)
	}
	return ended
}

// ArriveAndWait is arrive_and_wait.
func (b Barrier) ArriveAndWait() { b.Wait(b.Arrive()) }
