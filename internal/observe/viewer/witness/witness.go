// Package witness checks a trace viewer's page against its own reading of the run. It is for tests, and for runs that a page holds whole.
//
// It shares no code with the viewer. It keeps every event and a copy of memory, and works from the definitions, however slowly.
package witness

import (
	"bytes"
	"slices"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/setup"
)

// A Witness listens to one device, and its peers.
type Witness struct {
	event.Deaf
	log      []*fact
	agents   map[agentID]*agent
	memories map[int]*memory // by slot
	jobs     map[*event.Task]*job
	streams  []*event.Stream
	latest   map[*event.Stream]*job
	launches int
	phases   map[*event.Barrier][]*fact // the calls on each that do not test it
	hung     []*agent                   // the kernel threads that had not returned at a hang
}

// A fact is an event.
type fact struct {
	seq   event.Seq
	kind  string // as a page would have it, or "" if none shows it
	agent *agent
	line  int
	op    string  // a stream's, which a page need not show
	after []*fact // what it is directly ordered after, but for releases
	job   *job

	access   *event.Access
	memory   *memory
	newest   []byte // before an access
	source   *fact  // the last write that it reads
	link     *fact  // likewise, if every update counts as a write, as it does in a chain of atomics
	scope    op.Scope
	order    core.Order
	meets    op.Group // an arrival's, until they have met
	mask     uint32
	endPhase bool
}

type agentID struct {
	id     uint64
	stream *event.Stream
}

// An agent is a kernel thread, a host thread or a stream.
type agent struct {
	job         *job // a kernel thread's
	stream      *event.Stream
	block, rank int
	last        *fact
	returned    bool
}

type job struct {
	*event.Task
	number                int
	enqueued, began, over *fact
	previous              *job
	threads               []*agent
	placed                map[int]bool
	transfers             []*fact
}

type memory struct {
	mem    core.Mem
	bytes  []byte
	writes []*fact
	links  []*fact // those, and the other updates
}

// New returns a witness, and the option that makes a device report to it.
func New() (*Witness, grid.Option) {
	w := &Witness{
		agents: map[agentID]*agent{}, memories: map[int]*memory{}, jobs: map[*event.Task]*job{},
		latest: map[*event.Stream]*job{}, phases: map[*event.Barrier][]*fact{},
	}
	return w, bridge.Option(func(s *setup.Settings) { s.Simulate(w) })
}

func (w *Witness) agent(id agentID) *agent {
	if w.agents[id] == nil {
		w.agents[id] = &agent{stream: id.stream}
	}
	return w.agents[id]
}

func (w *Witness) agentOf(t *event.Thread) *agent {
	if t.Stream != nil {
		return w.agent(agentID{stream: t.Stream})
	}
	a := w.agent(agentID{id: t.ID})
	a.rank = t.Rank
	return a
}

func (w *Witness) addFor(a *agent, seq event.Seq, stack *event.Stack, kind string, after ...*fact) *fact {
	f := &fact{seq: seq, kind: kind, agent: a, after: after}
	_, f.line = stack.Line()
	if a != nil {
		f.after, a.last = append(f.after, a.last), f
	}
	w.log = append(w.log, f)
	return f
}

func (w *Witness) add(at *event.At, kind string, after ...*fact) *fact {
	f := w.addFor(w.agentOf(at.Thread), at.Seq, at.Stack, kind, after...)
	if s := at.Thread.Stream; s != nil {
		for f.job = w.latest[s]; f.job.began == nil; {
			f.job = f.job.previous
		}
		f.after, f.job.transfers = append(f.after, f.job.began), append(f.job.transfers, f)
	}
	return f
}

// aside adds what a thread's copy does, which is no step of the thread's.
func (w *Witness) aside(at *event.At, kind string) *fact {
	a := w.agentOf(at.Thread)
	last := a.last
	f := w.add(at, kind)
	a.last = last
	return f
}

// Alloc implements [event.Listener].
func (w *Witness) Alloc(at *event.At, b *event.Buffer) {
	m := &memory{mem: core.Mem{Name: b.Name, Elem: b.Elem, Defined: b.Defined}, bytes: slices.Clone(b.Data)}
	w.memories[b.Slot] = m
	switch {
	case b.Block != nil:
	case b.Defined:
		f := w.add(at, "store")
		f.memory, f.access = m, &event.Access{Size: len(b.Data), Op: op.Store, Mode: core.Copy, Stored: slices.Clone(b.Data)}
		m.writes = append(m.writes, f)
	default:
		w.add(at, "call")
	}
}

// Free implements [event.Listener].
func (w *Witness) Free(at *event.At, _ *event.Buffer) { w.add(at, "call") }

// Access implements [event.Listener].
func (w *Witness) Access(e *event.Access) {
	var f *fact
	switch {
	case e.Copy != nil && e.Op != op.Store:
		return
	case e.Copy != nil:
		f = w.aside(&e.At, "store")
	case e.Op == op.Load:
		f = w.add(&e.At, "load")
	case e.Op == op.Store:
		f = w.add(&e.At, "store")
	default:
		f = w.add(&e.At, "atomic")
	}
	a, m := *e, w.memories[e.Buffer.Slot]
	a.Loaded, a.Stored = slices.Clone(e.Loaded), slices.Clone(e.Stored)
	f.access, f.memory, f.scope, f.order = &a, m, e.Scope, e.Order
	f.newest = slices.Clone(m.bytes[e.Offset:][:e.Size])
	f.source, f.link = f.readAmong(m.writes), f.readAmong(m.links)
	if e.Writes() {
		m.links = append(m.links, f)
	}
	if f.writes() {
		copy(m.bytes[e.Offset:], a.Stored)
		m.writes = append(m.writes, f)
	}
}

func (f *fact) readAmong(writes []*fact) *fact {
	for _, write := range slices.Backward(writes) {
		if f.access.Reads() && write.seq <= f.access.AsOf && write.overlaps(f) {
			return write
		}
	}
	return nil
}

// writes counts an atomic that leaves the newest value as it found it as a read.
func (f *fact) writes() bool {
	return f.kind == "store" || (f.kind == "atomic" && (f.isStale() || !bytes.Equal(f.access.Loaded, f.access.Stored)))
}

func (f *fact) isStale() bool {
	return f.access != nil && f.access.Reads() && !bytes.Equal(f.access.Loaded, f.newest)
}

func (f *fact) overlaps(g *fact) bool {
	a, b := f.access, g.access
	return f.memory == g.memory && a.Offset < b.Offset+b.Size && b.Offset < a.Offset+a.Size
}

// Fence implements [event.Listener].
func (w *Witness) Fence(e *event.Fence) {
	f := w.add(&e.At, "fence")
	f.scope, f.order = e.Scope, e.Order
}

// Retry implements [event.Listener].
func (w *Witness) Retry(e *event.Retry) { w.add(&e.At, "retry") }

// Arrive implements [event.Listener].
func (w *Witness) Arrive(at *event.At) {
	f := w.add(at, "arrive")
	f.meets, f.mask = at.Thread.Awaited.Info().Meets, at.Thread.Call.Mask
}

// Meet implements [event.Listener].
func (w *Witness) Meet(m *event.Meeting) {
	meeting := w.addFor(nil, m.Seq, m.Threads[0].Stack, "meet")
	for _, t := range m.Threads {
		a := w.agentOf(t)
		meeting.after, a.last.meets = append(meeting.after, a.last), op.Alone
		if m.Orders() {
			a.last = meeting
		}
	}
}

// Signal implements [event.Listener].
func (w *Witness) Signal(at *event.At, id op.ID) {
	f := w.add(at, "order")
	if id == op.SyncGridDependency {
		before := f.agent.job.previous
		for before.Kind != event.Kernel {
			before = before.previous
		}
		f.after = append(f.after, before.over)
	}
}

// StartCopy implements [event.Listener].
func (w *Witness) StartCopy(c *event.AsyncCopy) { w.add(&c.At, "copy") }

// OrderCopies implements [event.Listener].
func (w *Witness) OrderCopies(at *event.At, _ event.CopyOrder) { w.add(at, "order") }

// UseBarrier implements [event.Listener].
func (w *Witness) UseBarrier(u *event.BarrierUse) {
	var f *fact
	switch {
	case u.Landed && !u.Ends:
		return
	case u.Landed:
		f = w.aside(&u.At, "order")
	default:
		f = w.add(&u.At, "order")
	}
	calls := w.phases[u.Barrier]
	if !u.Action.Tests() {
		f.endPhase, w.phases[u.Barrier] = u.Ends, append(calls, f)
	}
	for i, call := range slices.Backward(calls) {
		if u.Passed && call.endPhase {
			f.after = append(f.after, calls[:i+1]...)
			break
		}
	}
}

// Enqueue implements [event.Listener].
func (w *Witness) Enqueue(at *event.At, t *event.Task) {
	if !slices.Contains(w.streams, t.Stream) {
		w.streams = append(w.streams, t.Stream)
	}
	j := &job{Task: t, enqueued: w.add(at, "call"), previous: w.latest[t.Stream], placed: map[int]bool{}}
	if t.Kind == event.Kernel {
		w.launches++
		j.number = w.launches
	}
	w.jobs[t], w.latest[t.Stream] = j, j
}

// BeginTask implements [event.Listener].
func (w *Witness) BeginTask(at *event.At, t *event.Task) {
	j := w.jobs[t]
	j.began = w.addFor(nil, at.Seq, nil, "", j.enqueued)
	for _, before := range []*job{j.previous, w.jobs[t.Awaits]} {
		if before != nil {
			j.began.after = append(j.began.after, before.over)
		}
	}
}

// inStream adds an event of a task, which is not ordered after the stream's last: a dependent launch is not.
func (w *Witness) inStream(at *event.At, j *job, name string, after ...*fact) *fact {
	f := w.addFor(nil, at.Seq, j.Stack, "call", after...)
	f.agent, f.op = w.agent(agentID{stream: j.Stream}), name
	return f
}

// EndTask implements [event.Listener]. Nothing is ordered after a launch whose threads have not all returned.
func (w *Witness) EndTask(at *event.At, t *event.Task) {
	j := w.jobs[t]
	after := append(slices.Clone(j.transfers), j.began)
	for _, a := range j.threads {
		if after = append(after, a.last); !a.returned {
			return
		}
	}
	if t.Kind != event.Kernel || len(j.placed) == t.Launch.Grid.Count() {
		j.over = w.inStream(at, j, map[event.TaskKind]string{event.Kernel: "end", event.Record: "record", event.Wait: "wait for event"}[t.Kind], after...)
	}
	if j.over != nil && j.over.op == "" {
		j.over.kind = ""
	}
}

// Await implements [event.Listener].
func (w *Witness) Await(at *event.At, t *event.Task) {
	w.add(at, "call", w.jobs[t].over).job = w.jobs[t]
}

// BeginBlock implements [event.Listener].
func (w *Witness) BeginBlock(at *event.At, b *event.Block) {
	j := w.jobs[b.Task]
	if len(j.threads) == 0 {
		j.began = w.inStream(at, j, "begin", j.began)
	}
	j.placed[b.Rank] = true
	j.threads = slices.DeleteFunc(j.threads, func(a *agent) bool { return a.block == b.Rank }) // it was taken back before it began
	for rank := range b.Threads {
		a := w.agent(agentID{id: b.FirstID + uint64(rank)})
		*a = agent{job: j, block: b.Rank, rank: rank, last: j.began}
		j.threads = append(j.threads, a)
	}
}

// EndThread implements [event.Listener].
func (w *Witness) EndThread(at *event.At) { w.agentOf(at.Thread).returned = true }

// Fork implements [event.Listener].
func (w *Witness) Fork(at *event.At, child *event.Thread) {
	w.addFor(w.agentOf(child), at.Seq, at.Stack, "call", w.add(at, "call"))
}

// Join implements [event.Listener].
func (w *Witness) Join(at *event.At, child *event.Thread) { w.add(at, "call", w.agentOf(child).last) }

// Fault implements [event.Listener].
func (w *Witness) Fault(_ *event.At, f *core.Finding) {
	if f.Kind != core.NoProgress || f.Severity != core.Error || w.hung != nil {
		return
	}
	for _, j := range w.jobs {
		for _, a := range j.threads {
			if !a.returned {
				w.hung = append(w.hung, a)
			}
		}
	}
}
