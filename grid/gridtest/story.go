package gridtest

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/explore"
)

// maxActs is the most acts that a story holds: the first of the run.
const maxActs = 1 << 18

// A story is the chooser and a listener of a run, and keeps what its threads do.
type story struct {
	*explore.Recorder
	event.Deaf
	inner choice.Chooser

	acts        []act
	dropped     int
	changed     int // how many acts there were at the last change of memory
	hung        bool
	preemptions int
	staleReads  int
}

// An act is one line of a story.
type act struct {
	who       who
	stack     *event.Stack
	what      string // all of it, unless it is an access
	access    *access
	preempted bool
	key       bool // a finding names it
}

// who is a thread. The simulator's own values are reused.
type who struct {
	task        *event.Task // nil on the host
	block, rank int
	stream      bool
}

type access struct {
	buffer                 *core.Mem
	name                   string
	elem                   reflect.Type
	offset, size           int
	op                     string
	loaded, stored, newest []byte
	writes, stale          bool
}

func newStory(c choice.Chooser) *story { return &story{Recorder: explore.Record(c), inner: c} }

// listeners returns the listening half of a chooser that another has wrapped.
func listeners(c choice.Chooser) []event.Listener {
	if l, ok := c.(event.Listener); ok {
		return []event.Listener{struct{ event.Listener }{l}}
	}
	return nil
}

func (s *story) Next(p *choice.Point) (*choice.Actor, int) {
	a, steps := s.Recorder.Next(p)
	if p.Last != nil && p.Last != a {
		if s.preemptions++; len(s.acts) > 0 && s.dropped == 0 {
			s.acts[len(s.acts)-1].preempted = true
		}
	}
	return a, steps
}

func (s *story) full() bool {
	if len(s.acts) == maxActs {
		s.dropped++
	}
	return s.dropped > 0 || s.hung
}

func (s *story) add(at *event.At, what string, a *access) {
	if at.Thread == nil || s.full() {
		return
	}
	w := who{rank: at.Thread.Rank, stream: at.Thread.Stream != nil}
	if b := at.Thread.Block; b != nil {
		w.task, w.block = b.Task, b.Rank
	}
	s.acts = append(s.acts, act{who: w, stack: at.Stack, what: what, access: a})
}

func (s *story) Access(a *event.Access) {
	if a.Stale {
		s.staleReads++
	}
	if s.full() {
		return
	}
	b := a.Buffer
	kept := &access{buffer: b.Mem, name: b.Name, elem: b.Elem, offset: a.Offset, size: a.Size, op: opName(a), writes: a.Writes(), stale: a.Stale}
	if a.Size <= max(maxValueBytes, int(b.Elem.Size())) {
		kept.loaded, kept.stored = bytes.Clone(a.Loaded), bytes.Clone(a.Stored)
		if a.Stale && !a.Writes() {
			kept.newest = bytes.Clone(b.Data[a.Offset:][:a.Size])
		}
	}
	if s.add(&a.At, "", kept); a.Writes() && !a.Silent {
		s.changed = len(s.acts)
	}
}

func opName(a *event.Access) string {
	switch {
	case a.Mode == core.Strong:
		return a.Thread.Language().Name(a.Op)
	case a.Writes():
		return "store"
	}
	return "load"
}

func (s *story) Fence(f *event.Fence) { s.add(&f.At, fmt.Sprintf("fence at %v scope", f.Scope), nil) }

func (s *story) Arrive(at *event.At) { s.add(at, at.Thread.Language().Name(at.Thread.Awaited), nil) }

func (s *story) Enqueue(at *event.At, t *event.Task) {
	if t.Kind == event.Kernel {
		s.add(at, "launch "+t.Launch.Name(), nil)
	}
}

func (s *story) Free(at *event.At, b *event.Buffer) { s.add(at, fmt.Sprintf("free %q", b.Name), nil) }

func (s *story) Fault(at *event.At, f *core.Finding) {
	if f.Kind == core.NoProgress && f.Severity == core.Error {
		s.endAtHang()
		return
	}
	before := len(s.acts)
	if s.add(at, f.Kind.String(), nil); len(s.acts) > before {
		s.acts[before].key = true
	}
}

// endAtHang leaves out what threads repeat after the last change.
func (s *story) endAtHang() {
	seen := map[act]bool{}
	endless := slices.DeleteFunc(s.acts[s.changed:], func(a act) bool {
		at := act{who: a.who, stack: a.stack}
		again := seen[at]
		seen[at] = true
		return again
	})
	s.acts, s.dropped, s.hung = s.acts[:s.changed+len(endless)], 0, true
}

func (w who) String() string {
	switch {
	case w.task != nil:
		l := w.task.Launch
		return fmt.Sprintf("block %s, thread %s", l.Grid.At(w.block).PositionIn(l.Grid), l.Block.At(w.rank).PositionIn(l.Block))
	case w.stream:
		return "a stream"
	case w.rank > 0:
		return fmt.Sprintf("host thread %d", w.rank)
	}
	return "host"
}

func (a *access) index() (first, last int) {
	size := int(a.elem.Size())
	return a.offset / size, (a.offset + a.size - 1) / size
}

func (a *access) format(value []byte) string { return core.FormatValue(a.elem, a.offset, value) }

func (a *access) String() string {
	var b strings.Builder
	if first, last := a.index(); first == last {
		field, _ := core.PartOf(a.elem, a.offset, a.size)
		fmt.Fprintf(&b, "%s %q[%d]%s", a.op, a.name, first, field)
	} else {
		fmt.Fprintf(&b, "%s %q[%d:%d]", a.op, a.name, first, last+1)
	}
	switch loaded, stored := a.format(a.loaded), a.format(a.stored); {
	case loaded != "" && loaded == stored:
		fmt.Fprintf(&b, " stays %s", loaded)
	case loaded != "" && stored != "":
		fmt.Fprintf(&b, " %s -> %s", loaded, stored)
	case loaded+stored != "":
		fmt.Fprintf(&b, " = %s", loaded+stored)
	}
	return b.String()
}
