package viewer

import (
	"fmt"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// opLanding is the store that a copy makes, at a time of its own.
const opLanding = "copy lands"

// StartCopy implements [event.Listener].
func (r *Recorder) StartCopy(c *event.AsyncCopy) {
	e := record{action: action{kind: kindCopy, op: c.Name(), place: place{r.buffers[c.Destination.Slot], c.To.Offset, c.To.Size}, mode: core.Copy}}
	e.subject = r.nameOf(c.Destination, c.To.Offset, c.To.Size, c.Thread)
	if c.Source != nil {
		e.source = &place{r.buffers[c.Source.Slot], c.From.Offset, c.From.Size}
	}
	r.note(&c.At, &e)
	r.Grouper.StartCopy(c)
}

// nameOf names the elements that hold some bytes, as Go would slice them, and as a thread sees them.
func (r *Recorder) nameOf(b *event.Buffer, offset, size int, t *event.Thread) string {
	elem := max(int(b.Elem.Size()), 1)
	name := fmt.Sprintf("%s[%d]", b.Name, offset/elem)
	if size > elem {
		name = fmt.Sprintf("%s[%d:%d]", b.Name, offset/elem, (offset+size+elem-1)/elem)
	}
	return r.buffers[b.Slot].ownedName(name, r.threadOf(t))
}

// land adds a copy's store. Its thread is elsewhere by now, and may be waiting, so this is not that one's last event.
func (r *Recorder) land(a *event.Access) {
	if a.Op != op.Store {
		return
	}
	r.amend(a.Copy.Seq, func(e *record) { e.landed = a.Seq })
	r.add(&record{
		seq: a.Seq, thread: r.threadOf(a.Thread), subject: r.nameOf(a.Buffer, a.Copy.To.Offset, a.Copy.To.Size, a.Thread),
		action: action{kind: kindStore, op: opLanding, stack: a.Stack, place: place{r.buffers[a.Buffer.Slot], a.Offset, a.Size}, mode: core.Copy, stored: clip(a.Stored)},
	})
}

// OrderCopies implements [event.Listener].
func (r *Recorder) OrderCopies(at *event.At, o event.CopyOrder) {
	e := record{action: action{kind: kindOrder, op: at.Thread.Language().Name(o.Op)}}
	if o.Op == op.AsyncWait || o.Op == op.BulkWait || o.Op == op.BulkWaitRead {
		e.subject = "all its groups"
		if o.N > 0 {
			e.subject += fmt.Sprint(" but the latest ", o.N)
		}
	}
	r.note(at, &e)
	r.Grouper.OrderCopies(at, o)
}

// UseBarrier implements [event.Listener]. A wait gets an arrow from whatever has ended its phase, unless either is relaxed.
func (r *Recorder) UseBarrier(u *event.BarrierUse) {
	b := u.Barrier
	e := record{action: action{kind: kindOrder, op: u.Action.Name(u.Thread.Language())}}
	e.subject = r.nameOf(b.Buffer, b.Offset, 1, u.Thread)
	if u.Ends {
		if r.phaseEnds[b] = u.Seq; u.Relaxed {
			delete(r.phaseEnds, b)
		}
		e.subject += fmt.Sprintf(", ending phase %d", b.Phase-1)
	}
	delete(r.phaseEnds, u.Replaces)

	switch {
	case u.Landed && u.Ends:
		e.seq, e.thread, e.stack, e.op = u.Seq, r.threadOf(u.Thread), u.Stack, "copy signals"
		r.add(&e)
		return
	case u.Landed:
		return
	case u.Passed && !u.Relaxed:
		e.after = r.phaseEnds[b]
	case !u.Passed && u.Action.Tests():
		e.subject += fmt.Sprintf(", where phase %d has not ended", b.Phase)
	}
	r.note(&u.At, &e)
	r.Grouper.UseBarrier(u)
}
