package sim

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
)

// tellWaits describes the threads of a hang to the listeners that want them.
func (w *world) tellWaits() {
	for _, l := range w.listeners {
		if h, ok := l.(event.HangListener); ok {
			h.Hang(w.waits())
		}
	}
}

func (w *world) waits() (all []event.Stuck) {
	for _, d := range w.devices {
		for l := range d.launches.all() {
			for t := range l.unreturned {
				all = append(all, t.kernelWait())
			}
		}
	}
	for _, h := range w.hosts {
		if h.state == onHost {
			all = append(all, h.hostWait())
		} else if h.isSuspect() {
			all = append(all, h.busyWait())
		}
	}
	return all
}

// busyWait describes a thread that is not blocked.
func (t *thread) busyWait() event.Stuck {
	s := event.Stuck{Thread: &t.Thread, Stack: t.Stack, On: event.OnLoop}
	for seen := range t.spin.polled {
		if seen.probed { // or else it was an earlier loop that polled it
			s.On = event.OnMemory
			s.Places = append(s.Places, event.Place{Buffer: &seen.buffer.Buffer, Span: event.Span{Offset: seen.offset, Size: int(seen.size)}})
		}
	}
	return s
}

func (t *thread) kernelWait() event.Stuck {
	s := event.Stuck{Thread: &t.Thread, Stack: t.Stack}
	switch wait, doing := t.phaseWait(), t.activity(); {
	case wait != nil:
		m := wait.barrier
		s.On, s.Stack, s.Phase = event.OnPhase, wait.stack, m.Phase
		s.Places = []event.Place{{Buffer: m.Buffer, Span: event.Span{Offset: m.Offset, Size: core.BarrierBytes}}}
	case doing == starved && t.warp.lockstep:
		s.On = event.OnLockstep
	case doing == calling:
		s.On, s.Absent = event.OnMeeting, t.absentLanes()
	case doing != waiting:
		s = t.busyWait()
	case t.state == atPrerequisite:
		s.On = event.OnPrerequisite
	default:
		s.On = event.OnMeeting
	}
	s.Arrived = t.block.cluster != nil && t.clusterPhase > t.block.cluster.phase
	return s
}

func (t *thread) hostWait() event.Stuck {
	s := event.Stuck{Thread: &t.Thread, Stack: t.Stack, On: event.OnTurn}
	for _, h := range t.world.hosts {
		if slices.Contains(h.host.joiners, t) {
			s.On, s.Child = event.OnHostThread, &h.Thread
		}
	}
	if awaited := t.host.awaited; awaited != nil {
		s.On, s.Task = event.OnTask, &awaited.Task
	}
	return s
}
