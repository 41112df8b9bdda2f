package check

import (
	"fmt"
	"math/bits"
	"runtime"
	"slices"
	"strings"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// An activeGroup is the lanes that one ActiveMask gave, on a card with independent lanes.
//
// Any such set will do to aggregate atomics: one lane updates memory for all. A group
// that makes no update is taken to expect certain lanes, if it votes or shuffles with
// the mask, or if other lanes of its warp came to the same call without it.
type activeGroup struct {
	call
	at      event.At
	members int // that have neither returned nor called ActiveMask again
	split   bool
	updated bool
	use     *event.Stack
	useOp   op.ID
}

// An aggregation says whether the groups of one call have ever updated memory: those without lane 0, and those with it.
type aggregation [2]bool

// takesAnyLanes reports whether f is the call whose very purpose is a group of whichever lanes arrive.
func takesAnyLanes(f runtime.Frame) bool {
	return f.Function == core.Module+"/grid/coop.CoalescedThreads" || (core.IsToolkitFrame(f) && strings.Contains(f.Function, "cooperative_groups::"))
}

func (c *Checker) beginGroup(b *block, w *warp, m *event.Meeting) {
	e := m.Threads[0]
	if b.crew.stream.device.Arch.Lockstep || len(b.lanes(e.Warp())) == 1 || slices.ContainsFunc(e.Stack.Frames(), takesAnyLanes) {
		return
	}
	g := &activeGroup{call: call{stack: e.Stack, lanes: m.Lanes}, at: m.At, members: len(m.Threads)}
	g.split = w.active.stack == e.Stack && w.active.lanes&m.Lanes == 0
	w.active, b.cluttered = g.call, true
	for _, e := range m.Threads {
		t := &b.threads[e.Rank]
		if t.active != nil {
			c.leaveGroup(t)
		}
		t.active = g
	}
}

func (c *Checker) leaveGroup(t *thread) {
	g := t.active
	t.active = nil
	if g.members--; g.members > 0 {
		return
	}
	if c.aggregations == nil {
		c.aggregations = map[*event.Stack]*aggregation{}
	}
	seen := c.aggregations[g.stack]
	if seen == nil {
		seen = new(aggregation)
		c.aggregations[g.stack] = seen
	}
	updates := &seen[g.lanes&1]
	if *updates = *updates || g.updated; *updates || (g.use == nil && !g.split) {
		return
	}
	n := c.note(topic{kind: core.AssumedConvergence, severity: core.Warning, first: g.stack.Slot}, &g.at, t.block.crew, nil)
	if !n.isNew() && (n.void == nil || !n.void()) {
		return
	}
	n.void = func() bool { return *updates }
	lowest := warpOf(t.id, t.block.first) + id(bits.TrailingZeros32(g.lanes))
	lang := t.block.crew.lang
	site := func(operation op.ID, s *event.Stack) core.Site {
		return c.site(newRecord(&event.At{Stack: s}, lowest, op.Load, core.Plain), lang.Name(operation))
	}
	f := core.Finding{
		Index: core.NoIndex, Message: lang.Choose("ActiveMask", lang.Name(op.WarpActiveMask)) + " may leave out lanes that are on their way", Sites: []core.Site{site(op.WarpActiveMask, g.stack)},
		Detail: "From Volta on, lanes need not meet again after a branch or a loop, so the mask may be any set that holds the caller.",
		Fix: fmt.Sprintf("in place of the mask from %v, use %s, or the result of a %s before the branch.",
			lineOf(g.stack), lang.Term(core.TermFullMask), lang.Name(op.WarpBallot)),
	}
	if g.use != nil {
		f.Sites = append(f.Sites, site(g.useOp, g.use))
	}
	c.describe(n, &g.at, f)
}
