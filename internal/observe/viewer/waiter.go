package viewer

import (
	"fmt"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// The obstacles of work that has no thread yet.
const (
	onRoom  = event.OnTurn + 1 + iota // a block needs an SM
	onQueue                           // a stream cannot begin its next task
)

// A waiter is a thread, a block or a stream of a hang, as it was then.
type waiter struct {
	thread *thread
	stack  *event.Stack
	on     event.Obstacle
	weight int // how many it stands for

	place  // that it polls, or its mbarrier
	value  string
	taking taking
	phase  int
	others []place // that its loop polls too

	call    string // its barrier or warp call
	meets   op.Group
	absent  uint32
	arrived bool

	task  *task // that it waits for, or that a stream cannot begin
	child *thread

	// Set by a hang.
	crowd   *crowd
	helpers []*waiter
}

// A taking is a CAS or an exchange of a kernel thread's, which is the last change to its place. It may have taken a lock.
type taking struct {
	thread *thread
	op     string
}

func (r *Recorder) noteTaking(e *record) {
	switch {
	case !e.writes() || e.silent:
	case (e.id == op.CAS || e.id == op.Exch) && e.thread.group.task != nil:
		r.takings[e.place] = taking{e.thread, e.op}
	case e.isElement():
		delete(r.takings, e.place)
	default:
		clear(r.takings) // to find those that a transfer covers is not worth a search
	}
}

// Hang implements [event.HangListener].
func (r *Recorder) Hang(stuck []event.Stuck) {
	var hosts []*waiter
	for i := range stuck {
		if w := r.newWaiter(&stuck[i]); w.thread.group.isHost() {
			hosts = append(hosts, w)
		} else {
			r.waiters = append(r.waiters, w)
		}
	}
	joinNamedBarriers(r.waiters)
	for _, s := range r.streams {
		r.waiters = append(r.waiters, s.waiters()...)
	}
	r.waiters = append(r.waiters, hosts...)
}

// joinNamedBarriers undoes how the interpreter makes PTX's bar.sync: one lane polls a count, and the rest of its warp waits for that lane.
func joinNamedBarriers(waiters []*waiter) {
	for i, poller := range waiters {
		if !poller.isAtNamedBarrier() {
			continue
		}
		for _, w := range waiters[max(0, i-core.WarpSize):min(len(waiters), i+core.WarpSize)] {
			if w.meets == op.Lanes && sameLine(w.stack, poller.stack) && w.thread.distance(poller.thread) == sameWarp {
				*w = waiter{thread: w.thread, stack: poller.stack, on: event.OnMemory, weight: 1, place: poller.place}
			}
		}
	}
}

func sameLine(a, b *event.Stack) bool {
	fileA, lineA := a.Line()
	fileB, lineB := b.Line()
	return fileA == fileB && lineA == lineB
}

func (w *waiter) isAtNamedBarrier() bool {
	return w.on == event.OnMemory && w.buffer.name == core.NamedBarriers
}

func (r *Recorder) newWaiter(s *event.Stuck) *waiter {
	w := &waiter{
		thread: r.threadOf(s.Thread), stack: s.Stack, on: s.On, weight: 1,
		phase: s.Phase, absent: s.Absent, arrived: s.Arrived, task: r.taskOf(s.Task),
	}
	for i, p := range s.Places {
		if at := (place{r.buffers[p.Buffer.Slot], p.Offset, p.Size}); i == 0 {
			w.place, w.value, w.taking = at, clip(p.Buffer.Data[p.Offset:][:p.Size]), r.takings[at]
		} else {
			w.others = append(w.others, at)
		}
	}
	switch s.On {
	case event.OnMeeting:
		w.call, w.meets = s.Thread.Language().Name(s.Thread.Awaited), s.Thread.Awaited.Info().Meets
	case event.OnPrerequisite:
		w.task = w.thread.group.task.prerequisite
	case event.OnHostThread:
		w.child = r.threadOf(s.Child)
	}
	return w
}

// waiters returns the blocks of s that cannot start, and s itself if it has work that cannot.
func (s *stream) waiters() (all []*waiter) {
	for _, t := range s.queue {
		if t.begun && t.kind == event.Kernel {
			all = append(all, t.unplaced()...)
		}
	}
	if i := slices.IndexFunc(s.queue, func(t *task) bool { return !t.begun && t.kind != event.Record }); i >= 0 {
		all = append(all, &waiter{thread: s.thread, stack: s.queue[i].stack, on: onQueue, weight: 1, task: s.queue[i]})
	}
	return all
}

// unplaced returns the first few blocks of a launch that are not resident. The last stands for the rest.
func (t *task) unplaced() (all []*waiter) {
	const shown = 4
	left := t.shape.Grid.Count() - len(t.placed)
	for rank := 0; len(all) < min(left, shown); rank++ {
		if !t.placed[rank] {
			g := &group{device: t.stream.device, task: t, rank: rank, sm: -1, unplaced: true}
			all = append(all, &waiter{thread: &thread{group: g}, stack: t.stack, on: onRoom, weight: 1})
		}
	}
	if left > shown {
		all[shown-1].weight += left - shown
	}
	return all
}

// A wait for a stream is one for its last task, which may only happen to be about an event.
var taskNouns = [...]string{event.Copy: "a copy", event.Fill: "a fill", event.Free: "a free", event.Record: "the work", event.Wait: "the work"}

// describeWait says what w is stuck at, and what would end that.
func (b *builder) describeWait(w *waiter) (stuck, remedy string) {
	var work string
	if w.task != nil {
		work = joined("", b.taskName(w.task), taskNouns[w.task.kind])
	}
	switch w.on {
	case event.OnMemory:
		if w.isAtNamedBarrier() {
			return fmt.Sprint("waiting at named barrier ", w.offset/w.size), "Fewer threads have arrived than its count."
		}
		_, f := describePlace(w.place)
		return fmt.Sprintf("spinning on %s, which stays %s", b.placeName(w.place, w.thread), f.text(w.value)), b.describePolled(w)
	case event.OnLoop:
		return "going round a loop", "It polls no one place."
	case event.OnLockstep:
		return "waiting for its warp to reconverge", "In lockstep, it goes on only once the other lanes have left their loop."
	case event.OnMeeting:
		parties := map[op.Group]string{op.Lanes: "its mask", op.WholeBlock: "its block", op.WholeCluster: "its cluster", op.WholeGrid: "its grid"}
		return "waiting at " + w.call, fmt.Sprintf("Some threads of %s have not arrived.", parties[w.meets])
	case event.OnPhase:
		stuck = fmt.Sprintf("waiting for phase %d of %s", w.phase, b.placeName(w.place, w.thread))
		if len(w.helpers) == 0 {
			return stuck, "Every thread that could end it has returned, or waits for it too."
		}
		return stuck, "It ends once all its arrivals and bytes have come."
	case event.OnPrerequisite, event.OnTask:
		return joined(" ", "waiting for", work, b.whereabouts(w.task.stream)), "That must end first."
	case event.OnHostThread:
		return "waiting for " + w.child.group.name(), "That must end first."
	case event.OnTurn:
		return "waiting for its turn in the default stream", "The earlier work must end first."
	case onRoom:
		return "unable to start, since no SM has room for it", "A resident block must end first."
	case onQueue:
		if w.task.kind == event.Wait {
			return "waiting for an event of " + w.task.awaits.stream.thread.group.name(), "The earlier work must end first."
		}
		return "unable to begin " + work, "The earlier work must end first."
	}
	panic(fmt.Sprint("viewer: unknown obstacle ", w.on))
}

// describePolled says what is known of the places that w spins on.
func (b *builder) describePolled(w *waiter) string {
	var taken, others string
	if t := w.taking.thread; t == w.thread {
		taken = fmt.Sprintf("It made the last change there itself, with %s.", w.taking.op)
	} else if t != nil {
		taken = sentence("%s changed it last, with %s.", b.threadName(t), w.taking.op)
	}
	for _, p := range w.others {
		others = joined(", ", others, b.placeName(p, w.thread))
	}
	if others != "" {
		others = "Its loop also reads " + others + "."
	}
	if len(w.helpers) == 0 {
		return joined(" ", taken, others, "Every thread that has been launched and could store there has returned, or spins there too.")
	}
	return joined(" ", taken, others, "Only another's store can end that.")
}
