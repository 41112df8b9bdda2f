package check

import (
	"fmt"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// A dependent launch begins with what its prerequisite began with, even if that has ended in this run. Each thread learns the
// rest at its wait. The stream's key stands for all that its tasks did up to a time, which would take in a launch
// that overlaps the one that has ended. So a dependent launch has a key of its own.

func (c *Checker) beginDependent(at *event.At, s *stream, task *event.Task) {
	s.passedOn = c.join(s.passedOn, c.tasks[task.ID])
	if task.Stream.Blocking {
		s.passedOn = c.join(s.passedOn, *slot(&c.turns, s.device.Slot))
	}
	w := c.newLaunch(task.Launch)
	w.begin(at, s, task, s.passedOn)
	w.floor = endOf(c.settled)
	w.key, s.dependents = launchKey(w.first), append(s.dependents, w)
}

func (c *Checker) endDependent(at *event.At, s *stream) {
	w := s.dependents[0]
	s.clock = c.raise(c.join(c.join(s.clock, w.start), w.learned), w.key, at.Seq)
	w.start, w.learned, s.dependents = clock{}, clock{}, slices.Delete(s.dependents, 0, 1)
}

// crewFor returns that of a launch that runs.
func (s *stream) crewFor(task *event.Task) *crew {
	if task.Prerequisite == nil {
		return s.crew
	}
	return s.dependents[slices.IndexFunc(s.dependents, func(w *crew) bool { return w.serial == task.ID })]
}

// Signal implements [event.Listener].
func (c *Checker) Signal(at *event.At, id op.ID) {
	switch t := c.threads[at.Thread.Slot]; id {
	case op.ArriveCluster, op.ArriveClusterRelaxed:
		c.arriveAtCluster(t, at, id)
	case op.LaunchDependents:
		t.block.signalled = true
	case op.SyncGridDependency:
		s := t.block.crew.stream
		c.learn(t, s.clock)
		if !t.block.signalled { // so the next launch cannot begin before this wait has ended
			s.passedOn = c.join(s.clock, s.passedOn)
		}
	default:
		panic(op.Unhandled(id))
	}
}

// missingDependencySync explains a race between two tasks of one stream, of which the later is a dependent launch.
func (q *inquiry) missingDependencySync() diagnosis {
	access, dependent, before := q.later, q.crews[1], q.crews[0]
	if dependent.serial < before.serial {
		access, dependent, before = q.earlier, before, dependent
	}
	wait, where, name := q.lang().Call(op.SyncGridDependency), callOf(access), access.name(q.lang())
	if access.mode() == core.Copy {
		name = "copy"
	}
	return diagnosis{
		core.MissingDependencySync, "a dependent launch does not wait for the kernel before it",
		fmt.Sprintf("%s may start before the work of %s is complete, and only %s orders a thread after that. Data that the earlier kernel leaves alone may be used before it.",
			dependent.kernel, before.kernel, wait),
		fmt.Sprintf("call %s before %v, in every thread that comes there; if the kernel has that call further on, move the %s after it.", wait, where, name),
	}
}
