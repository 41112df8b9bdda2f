package sim

import (
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/coroutine"
)

// For most of a long run the chooser has no opinion, and threads run in the order that costs least.

// nearest is [choice.Point.Nearest]: the last of Ready, unless that would leave a block in which other lanes can go on.
// To run one block at a time keeps its threads' stacks in the CPU's cache.
func (w *world) nearest() *choice.Actor {
	last := w.point.Ready[len(w.point.Ready)-1]
	if w.previous == nil || w.previous.Role != choice.Lane {
		return last
	}
	b := w.previous.thread.block
	if t := actorOf(last).thread; b.launch.liveThreads <= fewThreads || (t != nil && t.block == b) {
		return last
	}
	for _, p := range b.warps {
		for lane := range core.Lanes(p.awake) {
			if a := &p.lanes[lane].actor; a.Index >= 0 {
				return &a.Actor
			}
		}
	}
	return last
}

func (w *world) coasts() bool { return w.point.Step < w.coastEnd }

// coast is halt and then wait, but for the swap, for the most common switch of a long run: from the last lane of Ready
// to the one before it in the same block, with a chooser that has no opinion. It returns that thread. In any other case it does nothing, and returns nil.
func (t *thread) coast(s state) *thread {
	w, p := t.world, t.warp
	ready, step := w.point.Ready, w.point.Step
	last := len(ready) - 1
	if step >= w.coastEnd || last < 2 || t.actor.Index != last || p.gathering != 0 || w.alarm.Load() != calm {
		return nil
	}
	a := actorOf(ready[last-1])
	if a.thread == nil || threadAround(a).block != t.block {
		return nil
	}
	t.state, t.prepaid, t.spin.trust, t.actor.Index = s, true, trustedLoads, -1
	t.actor.used += int(step - w.began)
	p.awake &^= t.bit
	w.point.Ready = w.point.Ready[:last]

	// This is beginTurn, for a whole quota.
	if a.round != w.round {
		a.round, a.used = w.round, 0
	}
	w.current, w.began, w.left, w.unasked, w.point.Step = a, step, max(turnsPerRound-1-a.used, 0), false, step+1
	return threadAround(a)
}

// handOver returns the swap to the thread that coast has returned.
func (k *worker) handOver(next *thread) coroutine.Swap {
	w := next.world
	if next.worker == nil {
		w.employ(next)
	}
	var later *worker
	if a := actorOf(w.point.Ready[len(w.point.Ready)-2]); a.thread != nil {
		later = threadAround(a).worker
	}
	k.Warm(&next.worker.Coroutine, coroutineOf(later))
	return k.SwapWith(&next.worker.Coroutine)
}
