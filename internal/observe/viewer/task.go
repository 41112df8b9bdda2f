package viewer

import (
	"cmp"
	"slices"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
)

// The host's side of a run: streams, their tasks, and host threads.

// A stream has a row of its own, unless it is an implicit one that only launches.
type stream struct {
	number, device     int
	implicit, blocking bool
	thread             *thread
	queue              []*task // that have not ended
}

func (s *stream) fits(site *grid.Site) bool { return site.Stream == 0 || site.Stream == s.number }

type task struct {
	id     int
	kind   event.TaskKind
	stream *stream
	stack  *event.Stack
	awaits *task

	// A launch's.
	number       int // from 1
	kernel       string
	shape        core.Config
	prerequisite *task
	placed       map[int]bool // the blocks that are or have been resident, until it ends

	begun, ended bool
	// undone counts its threads that have not returned, or is 1 until a transfer has been made. If some is left at its end, it was stopped.
	undone int64

	enqueued    event.Seq
	first, last event.Seq // in its stream's row
}

func (t *task) fits(site *grid.Site) bool { return t.kernel == site.Kernel && t.stream.fits(site) }

func (t *task) completed() bool { return t.ended && t.undone == 0 }

// outcome returns the event that those who wait for t are ordered after, or 0. Nothing is ordered after a task that was stopped.
func (t *task) outcome() event.Seq {
	if t == nil || !t.completed() {
		return 0
	}
	return t.last
}

// show makes e an event of t's in its stream's row. The first follows the host's call.
func (t *task) show(e *record) {
	if t.last = e.seq; t.first == 0 {
		t.first, e.after = e.seq, cmp.Or(e.after, t.enqueued)
	}
}

// transfer notes a part of a copy, a fill or a free.
func (t *task) transfer(e *record) {
	if t.undone = 0; t.kind == event.Fill {
		e.op = "fill"
	}
	t.show(e)
}

func (r *Recorder) taskOf(t *event.Task) *task {
	if t == nil {
		return nil
	}
	return r.tasks[t.ID]
}

var enqueueNames = [...]string{
	event.Kernel: "launch", event.Copy: "CopyAsync", event.Fill: "FillAsync", event.Free: "FreeAsync", event.Record: "Record", event.Wait: "Wait",
}

// Enqueue implements [event.Listener].
func (r *Recorder) Enqueue(at *event.At, e *event.Task) {
	s := r.streamOf[e.Stream]
	if s == nil {
		s = r.newStream(e.Stream)
	}
	t := &task{id: e.ID, kind: e.Kind, stream: s, stack: e.Stack, awaits: r.taskOf(e.Awaits), prerequisite: r.taskOf(e.Prerequisite), enqueued: at.Seq}
	switch e.Kind {
	case event.Kernel:
		r.launches++
		t.number, t.kernel, t.shape = r.launches, e.Launch.Name(), e.Launch.Config
		t.undone = int64(t.shape.Grid.Count()) * int64(t.shape.Block.Count())
	case event.Copy, event.Fill, event.Free:
		t.undone = 1
	}
	*slot(&r.tasks, e.ID), s.queue = t, append(s.queue, t)

	name := enqueueNames[e.Kind]
	if e.Kind == event.Copy && s.implicit {
		name = "Copy"
	}
	r.note(at, &record{action: action{kind: kindCall, op: name}, task: t})
}

func (r *Recorder) newStream(e *event.Stream) *stream {
	r.noteDevice(e.Device)
	s := &stream{number: len(r.streams) + 1, device: e.Device.Slot, implicit: e.Implicit, blocking: e.Blocking}
	s.thread = &thread{group: &group{device: s.device, stream: s, rank: s.number, sm: -1}}
	r.streamOf[e], r.streams = s, append(r.streams, s)
	return s
}

// BeginTask implements [event.Listener].
func (r *Recorder) BeginTask(_ *event.At, t *event.Task) { r.taskOf(t).begun = true }

// noteInStream adds an event to the row of a task's stream.
func (r *Recorder) noteInStream(at *event.At, t *task, op string, after event.Seq) {
	e := record{seq: at.Seq, thread: t.stream.thread, task: t, after: after, action: action{kind: kindCall, op: op, stack: t.stack}}
	t.show(&e)
	r.add(&e)
}

// EndTask implements [event.Listener].
func (r *Recorder) EndTask(at *event.At, e *event.Task) {
	r.Grouper.EndTask(at, e)
	t := r.taskOf(e)
	s := t.stream
	t.ended, t.placed, s.queue = true, nil, s.queue[1:]
	if t.awaits != nil && !t.awaits.completed() {
		t.undone = 1
	}
	switch {
	case !t.completed():
		if len(s.queue) > 0 {
			s.queue[0].undone = max(s.queue[0].undone, 1) // all that is queued behind it is dropped too
		}
	case t.kind == event.Kernel && !s.implicit:
		r.noteInStream(at, t, "end", 0)
	case t.kind == event.Record:
		r.noteInStream(at, t, "record", 0)
	case t.kind == event.Wait:
		r.noteInStream(at, t, "wait for event", t.awaits.outcome())
	}
}

const opAwait = "synchronize"

// Await implements [event.Listener].
func (r *Recorder) Await(at *event.At, e *event.Task) {
	t, op := r.taskOf(e), opAwait
	if !t.completed() {
		op = "interrupted"
	}
	r.note(at, &record{action: action{kind: kindCall, op: op}, task: t, after: t.outcome()})
}

// BeginBlock implements [event.Listener].
func (r *Recorder) BeginBlock(at *event.At, b *event.Block) {
	t := r.taskOf(b.Task)
	if t.placed == nil {
		if t.placed = map[int]bool{}; !t.stream.implicit {
			r.noteInStream(at, t, "begin", 0)
		}
	}
	t.placed[b.Rank] = true
	*slot(&r.blocks, b.Slot) = &group{device: t.stream.device, task: t, rank: b.Rank, sm: b.SM}
	r.Grouper.BeginBlock(at, b)
}

// EndBlock implements [event.Listener].
func (r *Recorder) EndBlock(at *event.At, b *event.Block) {
	if g := r.blocks[b.Slot]; !g.begun {
		delete(g.task.placed, g.rank) // it is to become resident again later
	}
	r.Grouper.EndBlock(at, b)
}

// BeginThread implements [event.Listener].
func (r *Recorder) BeginThread(at *event.At) { r.blocks[at.Thread.Block.Slot].begun = true }

// EndThread implements [event.Listener].
func (r *Recorder) EndThread(at *event.At) {
	r.blocks[at.Thread.Block.Slot].task.undone--
	r.Grouper.EndThread(at)
}

// Fork implements [event.Listener].
func (r *Recorder) Fork(at *event.At, child *event.Thread) {
	r.note(at, &record{action: action{kind: kindCall, op: "Go"}})
	r.add(&record{seq: at.Seq, thread: r.threadOf(child), after: at.Seq, action: action{kind: kindCall, op: "start", stack: at.Stack}})
}

// Join implements [event.Listener].
func (r *Recorder) Join(at *event.At, child *event.Thread) {
	t := r.threadOf(child)
	r.note(at, &record{action: action{kind: kindCall, op: "join"}, subject: t.group.name(), after: t.last})
}

// linkTasks adds the arrows of host threads and streams, and finds the events that each block comes between.
func (b *builder) linkTasks() {
	awaits := map[*stream][]ref{}
	for i := range b.records {
		r, e := &b.records[i], ref(i+1)
		if from := b.refOf(r.after); from != 0 {
			b.Arrows = append(b.Arrows, arrowDoc{from, e})
		}
		if r.op == opAwait && r.task != nil {
			awaits[r.task.stream] = append(awaits[r.task.stream], e)
		}
	}
	for g, at := range b.groups {
		t := g.task
		if t == nil || g.unplaced {
			continue
		}
		d, waits := &b.Groups[at-1], awaits[t.stream]
		d.Launch, d.Await = b.refOf(cmp.Or(t.first, t.enqueued)), b.refOf(t.outcome())
		if t.stream.implicit && t.completed() {
			// Only its own host thread waits for such a stream, so the waits come in the order of the tasks.
			if i, _ := slices.BinarySearchFunc(waits, t.id, func(e ref, id int) int { return b.record(e).task.id - id }); i < len(waits) {
				d.Await = waits[i]
			}
		}
	}
}
