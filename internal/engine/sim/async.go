package sim

import (
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/garbage"
	"github.com/simt/simt/internal/op"
)

// An asynchronous copy lands as late as it can: when a wait needs it. It reads its source then, too.
// So a kernel that does not wait gets the old values in every run, and no choice is involved.

// asynchrony is a world's state for copies and mbarriers. Kernels that use neither never touch it.
type asynchrony struct {
	blocks   []*asyncBlock        // by slot; nil for a block that has used neither
	barriers map[uint64]*mbarrier // by address
	patient  map[*event.Stack]bool
	use      event.BarrierUse // the event in hand
}

type asyncBlock struct {
	threads  []asyncThread
	barriers []*mbarrier // in its memory
}

type asyncThread struct {
	small, bulk copyQueue
	wait        phaseWait
}

// A copyQueue is a thread's copies that belong to groups, and have not landed. The oldest is first.
type copyQueue struct {
	copies    []queuedCopy
	started   int // copies, ever
	committed int // groups, ever
}

type queuedCopy struct {
	*event.AsyncCopy
	group int
}

func (w *world) asyncOf(b *event.Block) *asyncBlock {
	for len(w.async.blocks) <= b.Slot {
		w.async.blocks = append(w.async.blocks, nil)
	}
	if w.async.blocks[b.Slot] == nil {
		w.async.blocks[b.Slot] = &asyncBlock{threads: make([]asyncThread, b.Threads)}
	}
	return w.async.blocks[b.Slot]
}

func (t *thread) async() *asyncThread { return &t.world.asyncOf(t.Block).threads[t.Rank] }

// StartCopy implements [core.Exec].
func (t *thread) StartCopy(_ *core.Thread, request core.AsyncCopy) {
	w := t.world
	t.enter(w.unwinder.Capture(event.Here(), &t.core))
	t.step()
	c, own := &event.AsyncCopy{AsyncCopy: request, Destination: &bufferOf(request.To.Mem).Buffer}, t.async()
	t.checkLive(bufferOf(c.To.Mem), c.Name())
	if c.From.Mem != nil {
		c.Source = &bufferOf(c.From.Mem).Buffer
		t.checkLive(bufferOf(c.From.Mem), c.Name())
	}

	var signalled *mbarrier
	switch {
	case c.Barrier.Mem != nil:
		signalled = t.barrierFor(core.BarrierCall{Access: c.Barrier, Action: core.CompleteBytes})
		c.Signals = &signalled.Barrier
	case c.Bulk:
		own.bulk.add(c)
	default:
		own.small.add(c)
	}
	w.stamp(&c.At, t)
	for _, l := range w.listeners {
		l.StartCopy(c)
	}
	if signalled != nil {
		t.expectSignal(signalled, signal{from: t, stack: t.Stack, copy: c})
	}
}

func (q *copyQueue) add(c *event.AsyncCopy) {
	q.copies = append(q.copies, queuedCopy{c, q.committed})
	q.started++
}

// landGroups lands the copies of all the groups before one.
func (w *world) landGroups(q *copyQueue, end int) {
	for len(q.copies) > 0 && q.copies[0].group < end {
		w.landOldest(q)
	}
}

// landFirst sees that so many of all the copies that a queue has had have landed.
func (w *world) landFirst(q *copyQueue, n int) {
	for q.started-len(q.copies) < n {
		w.landOldest(q)
	}
}

func (w *world) landOldest(q *copyQueue) {
	c := q.copies[0].AsyncCopy
	q.copies = q.copies[1:]
	w.land(c)
}

// OrderCopies implements [core.Exec].
func (t *thread) OrderCopies(_ *core.Thread, id op.ID, n int) {
	w := t.world
	t.enter(w.unwinder.Capture(event.Here(), &t.core))
	t.step()
	switch own := t.async(); id {
	case op.AsyncCommit:
		own.small.committed++
	case op.BulkCommit:
		own.bulk.committed++
	case op.AsyncWait:
		w.landGroups(&own.small, own.small.committed-n)
	case op.BulkWait, op.BulkWaitRead:
		w.landGroups(&own.bulk, own.bulk.committed-n)
	case op.FenceAsync:
	default:
		panic(op.Unhandled(id))
	}
	tell(w, t, event.Listener.OrderCopies, event.CopyOrder{Op: id, N: n})
}

// land moves the bytes of a copy, which every thread then sees.
func (w *world) land(c *event.AsyncCopy) {
	t, to := threadOf(c.Thread), bufferOf(c.To.Mem)
	if to.freed || (c.Source != nil && bufferOf(c.From.Mem).freed) {
		return // the checker has reported the Free
	}
	var spoilt []garbage.Span
	if c.Source != nil {
		from := bufferOf(c.From.Mem)
		e := t.describeLanding(c, from, c.From, op.Load)
		e.Loaded, e.Stored = c.From.Bytes(), nil
		spoilt = t.garbageOf(c, from, e)
		t.publishLanding(from, e)
	}

	c.Perform()
	e := t.describeLanding(c, to, c.To, op.Store)
	e.Loaded, e.Stored = nil, c.To.Bytes()
	to.region.Overwrite(e)
	if c.Reduce.Op != op.None {
		spoilt = append(spoilt, t.garbageOf(c, to, e)...)
	}
	to.Garbage.Write(e.Offset, e.Offset+e.Size)
	for _, s := range spoilt {
		to.Garbage.Spoil(garbage.Span{Lo: e.Offset + s.Lo, Hi: e.Offset + s.Hi, Origin: s.Origin})
		e.StoredGarbage = s.Origin
	}
	w.changed()
	for offset := e.Offset; to.watched && offset < e.Offset+e.Size; offset += 4 {
		t.notify(to, offset)
	}
	t.publishLanding(to, e)
}

func (t *thread) describeLanding(c *event.AsyncCopy, b *buffer, a core.Access, id op.ID) *event.Access {
	a.Mode = core.Copy
	e := t.describe(b, a, id)
	e.Stack, e.Copy = c.Stack, c
	return e
}

// publishLanding is publish for an access that its thread is not making now, and has no registers for.
func (t *thread) publishLanding(b *buffer, e *event.Access) {
	if t.world.observer != nil {
		t.touchMemory(b, e)
	}
	for _, l := range t.world.listeners {
		l.Access(e)
	}
	e.Copy, e.StoredGarbage = nil, nil
}

// garbageOf returns the garbage that a copy reads, counted from the start of its access. The copy is the origin of what was unwritten.
func (t *thread) garbageOf(c *event.AsyncCopy, b *buffer, e *event.Access) (spans []garbage.Span) {
	for s := range b.Garbage.Spans(e.Offset, e.Offset+e.Size) {
		if s.Origin == nil {
			present := t.Stack
			t.Stack = c.Stack
			s.Origin = t.newOrigin(b, e, s)
			t.Stack = present
		}
		spans = append(spans, garbage.Span{Lo: s.Lo - e.Offset, Hi: s.Hi - e.Offset, Origin: s.Origin})
	}
	return spans
}

// endCopies comes before a block's memory goes. Only copies to global memory can still be seen to land.
func (b *block) endCopies() {
	w := b.launch.world
	if b.Slot >= len(w.async.blocks) || w.async.blocks[b.Slot] == nil {
		return
	}
	own := w.async.blocks[b.Slot]
	w.async.blocks[b.Slot] = nil
	for _, m := range own.barriers {
		delete(w.async.barriers, m.address)
	}
	if b.threads[0].stopped {
		return
	}
	for i := range own.threads {
		q := &own.threads[i].bulk
		w.landFirst(q, q.started)
	}
	tell(w, nil, event.Listener.EndCopies, &b.Block)
}
