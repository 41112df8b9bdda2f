package sim

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/memory"
	"github.com/simt/simt/internal/op"
)

// A dependent launch begins as soon as each block of the kernel before it has signalled or ended. The chooser
// delays it as it does any task. It ends only after that kernel has.

// maxOverlap is how many launches of a stream run at once. Without a limit a long chain would fill the card with threads that wait.
const maxOverlap = 3

// A dependence is a task's part in that.
type dependence struct {
	prerequisite *task
	finished     bool      // it has no more to do, and ends once those before it have
	passedOn     event.Seq // its dependent sees all up to here, from the start
	done         memory.Horizon
	endsAfter    []uint64 // for an observer: the outcome of its prerequisite
}

// link gives a dependent launch its prerequisite. On a card, an event that is recorded between two kernels does not part them.
func (s *stream) link(t *task) {
	switch last := s.lastKernel; t.Kind {
	case event.Record:
	case event.Kernel:
		if s.lastKernel = t; t.Launch.Dependent && last != nil {
			t.prerequisite, t.Prerequisite, t.done = last, &last.Task, memory.NewHorizon(last.ended)
		}
	default:
		s.lastKernel = nil
	}
}

// predecessor returns for an observer what t's beginning must await of the task before it.
func (t *task) predecessor(last *task) []uint64 {
	if t.prerequisite == nil {
		return last.outcome()
	}
	t.endsAfter = last.outcome()
	return []uint64{hash(signalObject, uint64(t.prerequisite.ID), 0)}
}

// horizon returns the time up to which a kernel that begins now sees everything.
func (t *task) horizon() event.Seq {
	if t.passedOn = t.since; t.prerequisite != nil {
		t.passedOn = max(t.since, t.prerequisite.passedOn)
	}
	return t.passedOn
}

// succeed follows the end of the task before t.
func (t *task) succeed(last *task) {
	if t.prerequisite == nil {
		t.since = last.ended
		return
	}
	t.done = memory.NewHorizon(last.ended)
	if l := t.launch; l != nil {
		for _, waiter := range l.early {
			waiter.release()
		}
		l.early = nil
	}
}

// overlap begins the stream's next launch, if it need not wait for those that run.
func (s *stream) overlap() {
	i := slices.IndexFunc(s.queue, func(t *task) bool { return !t.begun && t.Kind != event.Record })
	if i < 0 || i >= maxOverlap {
		return
	}
	t, d := s.queue[i], s.device
	if t.prerequisite == nil || !t.prerequisite.begun || t.held || t.canceled != nil || d.fault != nil || d.closed {
		return
	}
	if l := t.prerequisite.launch; l == nil || l.signalled == l.blocks {
		t.begun = true
		tell(d.world, nil, event.Listener.BeginTask, &t.Task)
		d.start(t, t.horizon())
	}
}

// stopDependents stops the launches that overlap the stream's first.
func (s *stream) stopDependents() {
	for _, t := range slices.Clone(s.queue[1:min(len(s.queue), maxOverlap)]) {
		if t.launch != nil {
			t.launch.stop()
			t.finish()
		}
	}
}

// signal counts b as one that lets the next launch start.
func (b *block) signal() {
	if b.signalled {
		return
	}
	l := b.launch
	b.signalled = true
	// A launch that has no block left is about to finish, which moves its stream on.
	if l.signalled++; l.signalled == l.blocks && len(l.resident) > 0 {
		l.stream.overlap()
	}
}

// Dependency implements [core.Exec].
func (t *thread) Dependency(_ *core.Thread, id op.ID) {
	t.enter(t.world.unwinder.Capture(event.Here(), &t.core))
	switch id {
	case op.LaunchDependents:
		t.launchDependents()
	case op.SyncGridDependency:
		t.awaitPrerequisite()
	default:
		panic(op.Unhandled(id))
	}
}

func (t *thread) launchDependents() {
	w, b := t.world, t.block
	t.step()
	tell(w, t, event.Listener.Signal, op.LaunchDependents)
	// Only the first call of a block counts, so which that is matters.
	if b.signalled {
		w.touch(choice.Read, signalObject, b.name, 1)
		return
	}
	w.touch(choice.Write, signalObject, b.name, 1)
	w.touch(choice.Signal, signalObject, uint64(b.launch.ID), 0)
	b.signal()
}

func (t *thread) awaitPrerequisite() {
	l := t.block.launch
	before := l.prerequisite
	if before == nil {
		t.step()
		return
	}
	t.outlastPrerequisite()
	t.memory.Reach(l.done)
	l.passedOn = max(l.passedOn, before.ended)
	tell(t.world, t, event.Listener.Signal, op.SyncGridDependency)
}

// delayFault lets the prerequisite end first, if the fault may come of loading too soon. The store that the load
// races with may be yet to come, and that race is the true cause.
func (t *thread) delayFault(kind core.Kind) {
	if before := t.block.launch.prerequisite; before != nil && before.ended == 0 && kind.MayFollowFromData() {
		t.outlastPrerequisite()
	}
}

func (t *thread) outlastPrerequisite() {
	l := t.block.launch
	t.awaits = append(t.awaits, l.endsAfter...)
	if t.halt(atPrerequisite); l.prerequisite.ended == 0 {
		l.early = append(l.early, t)
	} else {
		t.release()
	}
	t.wait()()
	t.resume()
}
