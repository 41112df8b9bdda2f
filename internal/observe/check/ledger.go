package check

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/source/srcmap"
)

// A Watcher is a listener that is also told of each finding as it first comes up, and again with each
// better example. Later events may yet change its words, or show that it was no finding.
type Watcher interface {
	Found(seq event.Seq, f core.Finding)
}

// A ledger holds the findings, merged by their lines.
type ledger struct {
	notes   []*note
	fresh   []*note // errors that have come up since a wait last returned them
	byTopic map[topic]*note
	byLines map[heading]*note
}

// A topic is what went wrong at one or two stacks, which it names by slot.
type topic struct {
	kind          core.Kind
	severity      core.Severity
	buffer        string
	first, second int
}

// A heading is a topic by lines, which many stacks can share.
type heading struct {
	kind     core.Kind
	severity core.Severity
	buffer   string
	lines    [2]line
	// placeAllowed keeps the callers whose line is allowed apart from a helper's others.
	placeAllowed bool
}

// A note is one finding.
type note struct {
	heading
	finding core.Finding
	count   int
	counted event.Seq // the last event that was
	allowed bool
	void    func() bool // if set, reports whether later events have cleared it

	devices []*core.Device
	streams []*stream // those whose waits should return it, while it is fresh
	isFresh bool

	// Of a race: its instances between a plain load and a write, and whether it has had any other.
	loads       []loadRace
	beyondLoads bool

	// Of a race's example.
	distance distance
	need     op.Scope
	insight  insight
	cause    cause
	searched int // the count at which the journal was last searched
	// misindexed says that the cause is a wrong index, and strayLoop is the loop whose stride is too small, if that is why.
	misindexed bool
	strayLoop  srcmap.Statement

	earlyVisit bool // it is an access to a block that may not have started
}

func (n *note) isNew() bool { return n.finding.Kind == 0 && !n.allowed }

// note counts an instance of a topic among the threads of one or two crews. If it is new, the caller describes it.
func (c *Checker) note(t topic, at *event.At, crew, other *crew) *note {
	l := &c.ledger
	n := l.byTopic[t]
	if n == nil {
		n = l.open(t, c.isAllowedAtItsPlace(t) || (t.buffer == core.ReservedShared && t.severity == core.Warning))
	}
	if n.counted != at.Seq {
		n.count, n.counted = n.count+1, at.Seq
	}
	n.involve(crew)
	n.involve(other)
	if n.severity == core.Error && !n.isFresh {
		n.isFresh, l.fresh = true, append(l.fresh, n)
	}
	return n
}

func (l *ledger) open(t topic, allowed bool) *note {
	if l.byTopic == nil {
		l.byTopic, l.byLines = map[topic]*note{}, map[heading]*note{}
	}
	h := heading{t.kind, t.severity, t.buffer, [2]line{lineOf(event.StackAt(t.first)), lineOf(event.StackAt(t.second))}, allowed}
	slices.SortFunc(h.lines[:], line.compare)
	n := l.byLines[h]
	if n == nil {
		n = &note{heading: h, allowed: allowed}
		l.byLines[h], l.notes = n, append(l.notes, n)
	}
	l.byTopic[t] = n
	return n
}

func (n *note) involve(w *crew) {
	if w != nil && w.stream != nil && !slices.Contains(n.streams, w.stream) {
		n.streams = append(n.streams, w.stream)
		n.concern(w.stream.device.Device)
	}
}

func (n *note) concern(d *core.Device) {
	if !slices.Contains(n.devices, d) {
		n.devices = append(n.devices, d)
		n.allowed = n.allowed || slices.Contains(d.Allowed, core.Allowance{Kind: n.kind, Buffer: n.buffer})
	}
}

// describe gives n its report, or a better one.
func (c *Checker) describe(n *note, at *event.At, f core.Finding) {
	f.Kind, f.Severity, f.Buffer = n.kind, n.severity, n.buffer
	if first := f.Sites[0].Kernel; first == f.Sites[len(f.Sites)-1].Kernel {
		f.Kernel = first
	}
	f = f.Quoted(c.source)
	if !n.allowed {
		for _, w := range c.watchers {
			w.Found(at.Seq, f)
		}
	}
	n.finding = f
}

// isError reports whether n is an error by all that has been seen so far.
func (c *Checker) isError(n *note) bool { return n.severity == core.Error && !c.isBenign(n) }

// stands reports whether n is a finding of d, and not the echo of another.
func (c *Checker) stands(n *note, d *core.Device) bool {
	if n.allowed || !slices.Contains(n.devices, d) || (n.void != nil && n.void()) {
		return false
	}
	// A load that overtakes its store finds nothing there, and stores that race may happen to agree.
	echoes := n.kind == core.UninitialisedRead || (n.kind == core.DataRace && !c.isError(n))
	return !echoes || c.raceBehind(n) == nil
}

// raceBehind returns a race on n's buffer, at one of its lines, that is an error; or nil.
func (c *Checker) raceBehind(n *note) *note {
	for _, o := range c.ledger.notes {
		if o.kind == core.DataRace && !o.allowed && o.buffer == n.buffer &&
			(slices.Contains(o.lines[:], n.lines[0]) || slices.Contains(o.lines[:], n.lines[1])) && c.isError(o) {
			return o
		}
	}
	return nil
}

func (c *Checker) report(n *note) core.Finding {
	c.trail.conclude()
	c.reconsider(n)
	f := n.finding
	f.More = n.count - 1
	if c.isBenign(n) {
		return c.unlessMisindexed(n, c.asBenign(n, f))
	}
	return c.explained(n, c.asSplitUpdate(n, f))
}

// Findings implements [event.Judge].
func (c *Checker) Findings(d *core.Device) (all core.Findings) {
	for _, n := range c.ledger.notes {
		if c.stands(n, d) {
			all = append(all, c.report(n))
		}
	}
	return append(all, c.unusedAllowances(d)...)
}

// Errors implements [event.Judge]. A wait returns those of its stream, and of the work that the stream has waited for.
func (c *Checker) Errors(d *core.Device, s *event.Stream) (errs core.Findings) {
	l := &c.ledger
	awaited := func(o *stream) bool {
		return o == *slot(&c.streams, s.Slot) || (o.queued == 0 && (o.ended <= c.settled || c.has(c.main.clock, streamKey(o), o.ended)))
	}
	l.fresh = slices.DeleteFunc(l.fresh, func(n *note) bool {
		if !slices.Contains(n.devices, d) || (s != nil && len(n.streams) > 0 && !slices.ContainsFunc(n.streams, awaited)) {
			return false
		}
		if c.stands(n, d) && c.isError(n) {
			errs = append(errs, c.report(n))
		}
		n.isFresh, n.streams = false, nil
		return true
	})
	return errs
}
