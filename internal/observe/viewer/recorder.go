package viewer

import (
	"bytes"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/observe/memcost"
	"github.com/simt/simt/internal/op"
)

// A Recorder is a listener that keeps what a page needs of one simulation.
type Recorder struct {
	memcost.Grouper
	window

	devices []*event.Device
	found   []sighting
	faults  []*fault
	waiters []*waiter // of the hang whose fault comes next

	// By slot.
	blocks  []*group
	threads []*thread
	buffers []*buffer

	streams  []*stream // in the order of first use, as findings number them
	streamOf map[*event.Stream]*stream
	tasks    []*task // by ID
	launches int

	phaseEnds map[*event.Barrier]event.Seq // the last of each
	takings   map[place]taking
}

// NewRecorder returns a recorder that keeps up to limit events.
func NewRecorder(limit int) *Recorder {
	r := &Recorder{
		window:   window{limit: limit},
		streamOf: map[*event.Stream]*stream{}, phaseEnds: map[*event.Barrier]event.Seq{}, takings: map[place]taking{},
	}
	r.Issue = r.noteCost
	return r
}

func (r *Recorder) noteDevice(d *event.Device) {
	if !slices.Contains(r.devices, d) {
		r.devices = append(r.devices, d)
	}
}

func (r *Recorder) threadOf(t *event.Thread) *thread {
	if t.Stream != nil {
		return r.streamOf[t.Stream].thread
	}
	s := slot(&r.threads, t.Slot)
	if t.Block == nil && *s == nil {
		*s = &thread{group: &group{rank: t.Rank, sm: -1}}
	} else if t.Block != nil && (*s == nil || (*s).group != r.blocks[t.Block.Slot]) {
		*s = &thread{group: r.blocks[t.Block.Slot], rank: t.Rank}
	}
	return *s
}

// note adds an event of at.Thread, unless it is one more turn of a spin. It returns how often it has been repeated.
func (r *Recorder) note(at *event.At, e *record) (repeats int) {
	t := r.threadOf(at.Thread)
	e.seq, e.thread, e.stack = at.Seq, t, at.Stack
	if s := t.group.stream; s != nil {
		s.queue[0].transfer(e)
	}
	if e.mayBeAPoll() {
		if t.spin == nil {
			t.spin = new(spin)
		}
		if first := t.spin.repeated(e, t.last); first != 0 {
			r.amend(first, func(e *record) { e.repeats, e.until = e.repeats+1, at.Seq })
			return t.spin.streak
		}
	} else if t.spin != nil {
		*t.spin = spin{}
	}
	t.last = at.Seq
	r.add(e)
	return 0
}

// maxTurns is how many turns of a spin are grouped into requests.
const maxTurns = 64

// maxValue is how many bytes are kept of an element or a transfer.
const maxValue = 1024

func clip(b []byte) string { return string(b[:min(len(b), maxValue)]) }

// Alloc implements [event.Listener].
func (r *Recorder) Alloc(at *event.At, b *event.Buffer) {
	r.noteDevice(b.Device)
	kept := &buffer{name: b.Name, space: b.Space, elem: b.Elem, base: b.Base, device: b.Device.Slot, defined: b.Defined, born: at.Seq}
	*slot(&r.buffers, b.Slot) = kept
	if b.Block != nil {
		kept.owner = r.blocks[ownerOf(b).Slot]
		return
	}
	e := record{action: action{kind: kindCall, op: "allocate", place: place{kept, 0, len(b.Data)}, mode: core.Copy}}
	if b.Defined {
		e.kind, e.stored = kindStore, clip(b.Data)
	}
	r.note(at, &e)
}

// ownerOf returns the block of a shared array that is being announced. Another of its cluster may be the first to ask for it.
func ownerOf(b *event.Buffer) *event.Block {
	for _, block := range b.Block.Cluster {
		if block.Task.Launch.Grid.At(block.Rank) == b.Mem.Block.Idx {
			return block
		}
	}
	return b.Block
}

// Free implements [event.Listener].
func (r *Recorder) Free(at *event.At, b *event.Buffer) {
	r.note(at, &record{action: action{kind: kindCall, op: "free", place: place{r.buffers[b.Slot], 0, len(b.Data)}, mode: core.Copy}})
}

var accessKinds = [...]kind{memcost.Load: kindLoad, memcost.Store: kindStore, memcost.Update: kindUpdate}

// Access implements [event.Listener].
func (r *Recorder) Access(a *event.Access) {
	if a.Copy != nil {
		r.land(a)
		return
	}
	class, name := memcost.Describe(a)
	e := record{
		action: action{
			kind: accessKinds[class], op: name, id: a.Op, place: place{r.buffers[a.Buffer.Slot], a.Offset, a.Size},
			mode: a.Mode, scope: a.Scope, order: a.Order, loaded: clip(a.Loaded), stored: clip(a.Stored), stale: a.Stale,
		},
		asOf: a.AsOf, silent: a.Silent && !a.Stale,
	}
	switch {
	case a.Mode == core.Strong:
		e.op = a.Thread.Language().Name(a.Op)
	case a.Mode == core.Copy && a.Writes():
		e.op = "copy to"
	case a.Mode == core.Copy:
		e.op = "copy from"
	}
	// To the simulator a load is also stale if it misses only writes that leave the value as it was, such as a failed CAS.
	if a.Stale && !a.Writes() {
		e.stale = !bytes.Equal(a.Loaded, a.Buffer.Data[a.Offset:][:a.Size])
	}
	if r.note(&a.At, &e) < maxTurns {
		r.Grouper.Access(a)
	}
	r.noteTaking(&e)
}

// Fence implements [event.Listener].
func (r *Recorder) Fence(f *event.Fence) {
	e := record{action: action{kind: kindFence, op: f.Thread.Language().Name(f.Scope.Fence()), scope: f.Scope, order: f.Order}}
	if r.note(&f.At, &e) < maxTurns {
		r.Grouper.Fence(f)
	}
}

// Retry implements [event.Listener].
func (r *Recorder) Retry(e *event.Retry) {
	b := r.buffers[e.Buffer.Slot]
	rec := record{action: action{kind: kindRetry, op: "retry", place: place{b, e.Offset, int(b.elem.Size())}}}
	for range core.Lanes(e.Lanes) {
		rec.losers++
	}
	r.note(&e.At, &rec)
}

// Arrive implements [event.Listener].
func (r *Recorder) Arrive(at *event.At) {
	r.note(at, &record{action: action{kind: kindArrive, op: at.Thread.Language().Name(at.Thread.Awaited)}})
	r.Grouper.Arrive(at)
}

// opClusterArrival is the first half of the cluster's barrier, whether or not the kernel calls the halves apart.
const opClusterArrival = "cluster arrival"

// Signal implements [event.Listener].
func (r *Recorder) Signal(at *event.At, id op.ID) {
	e := record{action: action{kind: kindOrder, op: at.Thread.Language().Name(id)}}
	switch id {
	case op.ArriveCluster:
		e.op = opClusterArrival
	case op.SyncGridDependency:
		e.after = r.blocks[at.Thread.Block.Slot].task.prerequisite.outcome()
	}
	r.note(at, &e)
}

// Meet implements [event.Listener].
func (r *Recorder) Meet(m *event.Meeting) {
	first := m.Threads[0]
	e := record{seq: m.Seq, action: action{kind: kindMeet, op: first.Language().Name(m.Op), stack: first.Stack}}
	if m.Orders() {
		e.scope = max(m.Op.Info().Scope, op.BlockScope) // the page knows no scope of a few lanes
	}
	for _, t := range m.Threads {
		r.amend(r.threadOf(t).last, func(e *record) { e.met = m.Seq })
		if t.Awaited == op.WaitCluster {
			e.subject = "only what the cluster's arrivals released"
		}
	}
	r.add(&e)
	r.Grouper.Meet(m)
}

func (r *Recorder) noteCost(q *memcost.Request) {
	if q.First().Buffer == nil || q.Kind == memcost.Copy {
		return
	}
	c := &cost{Cost: q.Cost(), lanes: q.Active()}
	if c.Wavefronts > 0 {
		for depths := range q.Passes() {
			for bank, n := range depths {
				c.words[bank] += int32(n)
				c.waits[bank] += int32(max(0, n-1))
			}
		}
	}
	for l := range core.Lanes(q.Lanes) {
		r.amend(q.Ops[l].Seq, func(e *record) { e.cost = c })
	}
}
