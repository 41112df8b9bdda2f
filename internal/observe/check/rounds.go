package check

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
)

// Threads that come to one barrier in different rounds of a loop have the same stack.
// An interpreter announces the rounds, so they are counted. In Go a round that is skipped calls nothing, so the source is read.

// rounds counts those that an interpreted thread has begun since a barrier, of the loops that test a counter.
// In any other, such as a wait, threads go round as often as they need.
type rounds struct {
	since  event.Seq
	counts []roundCount
}

type roundCount struct {
	head *core.Instruction
	n    int
}

// Converge implements [event.Listener].
func (c *Checker) Converge(at *event.At) {
	head := at.Stack.Instruction()
	if head == nil || len(head.Route) < 2 || !head.Route[len(head.Route)-2].Numbered {
		return
	}
	t := c.threads[at.Thread.Slot]
	r := &t.rounds
	t.block.cluttered = true
	if r.since != t.block.time {
		r.since, r.counts = t.block.time, r.counts[:0]
	}
	for i := len(r.counts) - 1; i >= 0; i-- {
		if r.counts[i].head == head {
			r.counts[i].n++
			return
		}
	}
	r.counts = append(r.counts, roundCount{head, 1})
}

// roundsTo returns how many rounds of the loops around a barrier t has begun since its last one.
func (t *thread) roundsTo(barrier *core.Instruction) (n int) {
	if t.rounds.since != t.block.time {
		return 0
	}
	for _, count := range t.rounds.counts {
		loop := count.head.Route[:len(count.head.Route)-1]
		if len(loop) < len(barrier.Route) && slices.Equal(loop, barrier.Route[:len(loop)]) {
			n += count.n
		}
	}
	return n
}

// checkRounds reports threads that come to one barrier in different rounds. That is an error where it is certain.
func (c *Checker) checkRounds(b *block, m *event.Meeting) {
	first := m.Threads[0]
	if len(m.Threads) == 1 || !m.Uniform {
		return
	}
	if barrier := first.Stack.Instruction(); barrier != nil {
		c.compareRounds(b, m, barrier)
		return
	}
	h := c.habit(first.Stack.Slot)
	if h.inStep {
		return
	}
	for _, f := range first.Stack.Frames() {
		if !core.IsUserFrame(f) {
			continue
		}
		number := c.source.TakesTurns(f)
		if number == 0 {
			continue
		}
		condition := line{f.File, number}
		if h.parts == nil {
			h.parts = new(c.partFirstRound(m, f))
		}
		if *h.parts {
			c.reportRounds(b, m, core.Error, m.Threads[:1], func() string {
				return fmt.Sprintf("By the condition at %v, some of the block's threads call it in the first round, and others skip it.", condition)
			})
		} else {
			c.reportRounds(b, m, core.Warning, m.Threads[:1], func() string {
				return fmt.Sprintf("The condition at %v depends on both the thread and the round, so a thread that skips a round is ahead of those that it meets.", condition)
			})
		}
		return
	}
	h.inStep = true
}

// partFirstRound reports whether the source shows that, of the threads of a meeting, some make a frame's call in a loop's first round and some do not.
func (c *Checker) partFirstRound(m *event.Meeting, f runtime.Frame) bool {
	calls, seen, l := c.source.FirstRound(f), map[bool]bool{}, m.Task.Launch
	for _, e := range m.Threads {
		t := core.Thread{ThreadIdx: l.Block.At(e.Rank), BlockIdx: l.Grid.At(e.Block.Rank), BlockDim: l.Block, GridDim: l.Grid}
		if does, known := calls(&t); known {
			if seen[does] = true; seen[!does] {
				return true
			}
		}
	}
	return false
}

func (c *Checker) compareRounds(b *block, m *event.Meeting, barrier *core.Instruction) {
	if !slices.ContainsFunc(barrier.Route, func(s core.Stage) bool { return s.Numbered }) {
		return
	}
	first := m.Threads[0]
	want := b.threads[first.Rank].roundsTo(barrier)
	for _, e := range m.Threads[1:] {
		if got := b.threads[e.Rank].roundsTo(barrier); got != want {
			// A loop that does not count each of its rounds may be two that the optimiser has given one head.
			severity := core.Error
			if slices.ContainsFunc(barrier.Route, func(s core.Stage) bool { return s.Numbered && !s.Counts }) {
				severity = core.Warning
			}
			c.reportRounds(b, m, severity, []*event.Thread{first, e}, func() string {
				return fmt.Sprintf("Since their last barrier, the first has begun %d of the loop's rounds, and the second %d.", want, got)
			})
			return
		}
	}
}

func (c *Checker) reportRounds(b *block, m *event.Meeting, s core.Severity, examples []*event.Thread, evidence func() string) {
	barrier := m.Threads[0].Stack
	n := c.note(topic{kind: core.BarrierDivergence, severity: s, first: barrier.Slot, second: barrier.Slot}, &m.At, b.crew, nil)
	if !n.isNew() {
		return
	}
	f := core.Finding{
		Index: core.NoIndex, Message: "threads come to a barrier in different rounds of a loop",
		Detail: evidence() + " CUDA defines a barrier under a condition only if the whole block agrees on it.",
		Fix:    fmt.Sprintf("let every thread call the barrier at %v in every round, and put only the work under the condition.", lineOf(barrier)),
	}
	for _, e := range examples {
		f.Sites = append(f.Sites, e.Site(b.crew.lang.Name(e.Awaited), barrier))
	}
	c.describe(n, &m.At, f)
}
