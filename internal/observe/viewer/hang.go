package viewer

import (
	"cmp"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// A hang works out who could free whom. A barrier's absentees are certain. Of a spin or an mbarrier the events
// may show only who is left to store or to arrive, and not whether its code ever would.
type hang struct {
	*fault
	crowds    []*crowd
	byThread  map[*thread]*waiter
	byCluster map[clusterID][]*waiter
}

// A crowd is the waiters of one launch that do the same at one line.
type crowd struct {
	first *waiter
	size  int
}

// A likeness is what the waiters of a crowd have in common.
type likeness struct {
	task  *task
	loner *thread
	on    event.Obstacle
	stack *event.Stack
	name  string // of the buffer that they wait on
	place place
}

func likenessOf(w *waiter) likeness {
	like := likeness{task: w.thread.group.task, on: w.on, stack: w.stack, place: w.place}
	if like.task == nil {
		like.loner = w.thread
	}
	if w.buffer != nil {
		like.name = w.buffer.name
	}
	if w.buffer != nil && w.buffer.space == core.Shared {
		like.place.buffer = nil // each block has its own
	}
	return like
}

type clusterID struct {
	task *task
	rank int
}

func clusterOf(g *group) clusterID { return clusterID{g.task, g.cluster()} }

func newHang(f *fault) *hang {
	// The first few places of a line have a crowd each, as the two sides of a deadlock need. The rest share one.
	const mostPlaces = 2
	h := &hang{fault: f, byThread: map[*thread]*waiter{}, byCluster: map[clusterID][]*waiter{}}
	crowds, places := map[likeness]*crowd{}, map[likeness]int{}
	for _, w := range f.waiters {
		like := likenessOf(w)
		anywhere := like
		anywhere.place = place{}
		if crowds[like] == nil && places[anywhere] >= mostPlaces {
			like = anywhere
		}
		if crowds[like] == nil {
			crowds[like] = &crowd{first: w}
			h.crowds = append(h.crowds, crowds[like])
			places[anywhere]++
		}
		w.crowd, h.byThread[w.thread] = crowds[like], w
		w.crowd.size += w.weight
		if g := w.thread.group; g.task != nil {
			h.byCluster[clusterOf(g)] = append(h.byCluster[clusterOf(g)], w)
		}
	}
	return h
}

// mostMarks is about how many threads of a hang are marked.
const mostMarks = 2048

// marks returns one for each waiter. Of too many, it takes the first, those that stand for others, and their helpers.
func (h *hang) marks() (marks []record) {
	marked := map[*waiter]bool{}
	var pending []*waiter
	for i, w := range h.waiters {
		if i < mostMarks || w == w.crowd.first || w.on == onRoom || h.isInReport(w) {
			pending = append(pending, w)
		}
	}
	for i := 0; i < len(pending); i++ {
		if w := pending[i]; !marked[w] {
			marked[w], w.helpers = true, oneOfEachCrowd(h.helpers(w))
			pending = append(pending, w.helpers...)
		}
	}
	for _, w := range h.waiters {
		if marked[w] {
			mark := record{seq: h.seq, thread: w.thread, waiter: w, action: action{kind: kindFault, op: "stuck", stack: w.stack}}
			if w.on == event.OnMemory {
				mark.place = w.place
			}
			marks = append(marks, mark)
		}
	}
	return marks
}

func (h *hang) isInReport(w *waiter) bool {
	for i := range h.Sites {
		if w.thread.is(&h.Sites[i]) {
			return true
		}
	}
	return false
}

func oneOfEachCrowd(waiters []*waiter) (some []*waiter) {
	for _, w := range waiters {
		if !slices.ContainsFunc(some, func(o *waiter) bool { return o.crowd == w.crowd }) {
			some = append(some, w)
		}
	}
	return some
}

// samples returns those of the waiters that stand for others, and that pass a test.
func (h *hang) samples(test func(o *waiter) bool) (some []*waiter) {
	for _, c := range h.crowds {
		if test(c.first) {
			some = append(some, c.first)
		}
	}
	return some
}

// neighbours returns the other waiters within a distance of w, up to its cluster, that pass a test.
func (h *hang) neighbours(w *waiter, within distance, test func(o *waiter) bool) (some []*waiter) {
	for _, o := range h.byCluster[clusterOf(w.thread.group)] {
		if o != w && test(o) && w.thread.distance(o.thread) <= within {
			some = append(some, o)
		}
	}
	return some
}

// helpers returns who could end w's wait, the likeliest first.
func (h *hang) helpers(w *waiter) []*waiter {
	switch w.on {
	case event.OnMemory:
		return h.storers(w)
	case event.OnLockstep:
		return h.neighbours(w, sameWarp, func(o *waiter) bool { return o.on != event.OnLockstep && o.on != event.OnMeeting })
	case event.OnMeeting:
		return h.absentees(w)
	case event.OnPhase:
		return h.neighbours(w, sameCluster, func(o *waiter) bool { return o.place != w.place })
	case event.OnPrerequisite, event.OnTask:
		return h.holdingUp(w.task)
	case event.OnHostThread:
		return h.samples(func(o *waiter) bool { return o.thread == w.child })
	case event.OnTurn:
		return h.samples(func(o *waiter) bool { return o.isInDefaultOrder() })
	case onRoom:
		return h.samples(func(o *waiter) bool {
			g := o.thread.group
			return g.task != nil && !g.unplaced && g.device == w.thread.group.device
		})
	case onQueue:
		return h.ahead(w)
	}
	return nil // a loop that polls nothing waits for nobody
}

func (h *hang) storers(w *waiter) []*waiter {
	elsewhere := func(o *waiter) bool { return o.place != w.place }
	var likely []*waiter
	if holder := h.byThread[w.taking.thread]; holder != nil && elsewhere(holder) {
		likely = append(likely, holder)
	}
	if w.buffer.space == core.Shared {
		if likely != nil {
			return likely
		}
		return h.neighbours(w, sameCluster, elsewhere)
	}
	likely = append(likely, h.samples(func(o *waiter) bool {
		return o.on == onRoom || o.on == onQueue || (o.thread.group.isHost() && w.buffer.space == core.Mapped && elsewhere(o))
	})...)
	if likely != nil {
		return likely
	}
	// The host reaches global memory only by a copy or a launch, and it waits for its turn if it is about to make one.
	return h.samples(func(o *waiter) bool { return elsewhere(o) && (!o.thread.group.isHost() || o.on == event.OnTurn) })
}

func (h *hang) absentees(w *waiter) []*waiter {
	isAway := func(o *waiter) bool { return o.meets != w.meets }
	switch w.meets {
	case op.Lanes:
		return h.neighbours(w, sameWarp, func(o *waiter) bool { return w.absent>>(o.thread.rank%core.WarpSize)&1 != 0 })
	case op.WholeBlock:
		return h.neighbours(w, sameBlock, isAway)
	case op.WholeCluster:
		return h.neighbours(w, sameCluster, func(o *waiter) bool { return !o.arrived })
	}
	return h.samples(func(o *waiter) bool { return o.thread.group.task == w.thread.group.task && isAway(o) })
}

// work returns the task that w is a part of, or nil if w is a host thread.
func (w *waiter) work() *task {
	if w.on == onQueue {
		return w.task
	}
	return w.thread.group.task
}

func (w *waiter) isInDefaultOrder() bool {
	t := w.work()
	return t != nil && (t.stream.blocking || t.stream.implicit)
}

// holdingUp returns what is stuck in a task's stream, up to that task.
func (h *hang) holdingUp(t *task) []*waiter {
	return h.samples(func(o *waiter) bool { return o.work() != nil && o.work().stream == t.stream && o.work().id <= t.id })
}

// ahead returns what keeps a stream from its next task: its earlier ones, an event, or else the default stream.
func (h *hang) ahead(w *waiter) []*waiter {
	if own := slices.DeleteFunc(h.holdingUp(w.task), func(o *waiter) bool { return o == w }); len(own) > 0 {
		return own
	}
	if awaited := w.task.awaits; awaited != nil {
		if others := h.holdingUp(awaited); len(others) > 0 {
			return others
		}
	}
	return h.samples(func(o *waiter) bool {
		return o.on == event.OnTurn || (o != w && o.isInDefaultOrder() && o.work().stream.implicit)
	})
}

// linkWaits describes the marks of hangs.
func (b *builder) linkWaits() {
	for i := range b.records {
		if w := b.records[i].waiter; w != nil {
			b.waiters[w] = ref(i + 1)
		}
	}
	for w, e := range b.waiters {
		d := b.event(e)
		d.Stuck, d.Remedy = b.describeWait(w)
		helpers := slices.DeleteFunc(slices.Clone(w.helpers), func(o *waiter) bool { return !b.wouldHelp(o, w) })
		if len(helpers) == 0 {
			helpers, d.Unsure = w.helpers, len(w.helpers) > 0
		}
		for _, helper := range helpers {
			d.Helpers = append(d.Helpers, b.waiters[helper])
		}
	}
}

// wouldHelp reports whether the run shows more of a helper of w's than that it is left.
func (b *builder) wouldHelp(helper, w *waiter) bool {
	switch {
	case w.on != event.OnMemory:
		return w.on != event.OnPhase
	case helper.on == onRoom:
		// It would run the same code as the blocks that have started.
		isOfItsLaunch := func(write ref) bool { return b.record(write).thread.group.task == helper.thread.group.task }
		return slices.ContainsFunc(b.cells[w.place].writes, isOfItsLaunch)
	}
	return helper.thread == w.taking.thread
}

// addWaits lists the crowds of a hang in its moment, and puts the first few on the timeline with their helpers.
func (b *builder) addWaits(m *momentDoc, f *fault) {
	const mostShown = 7
	show := func(e ref) {
		if e != 0 && len(m.Events) < mostShown && !slices.Contains(m.Events, e) {
			m.Events = append(m.Events, e)
		}
	}
	for _, w := range f.waiters {
		if w == w.crowd.first {
			m.Waits = append(m.Waits, waitDoc{b.waiters[w], w.crowd.size})
		}
	}
	// The report's first site is the likeliest cause.
	lead := cmp.Or(m.Events...)
	if i := slices.IndexFunc(m.Waits, func(w waitDoc) bool { return w.First == lead }); i > 0 {
		m.Waits = slices.Concat(m.Waits[i:i+1], m.Waits[:i], m.Waits[i+1:])
	}
	for _, w := range m.Waits {
		show(w.First)
		show(cmp.Or(b.event(w.First).Helpers...))
	}
	m.At, m.Panel = m.Events[0], "waits"
}
