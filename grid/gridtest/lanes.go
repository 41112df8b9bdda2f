package gridtest

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/source/srcmap"
)

// Shuffling from a lane that takes no part is legal; using the value is not. Go does not
// show whether a value is used, so a run is repeated with other values from such lanes.

// absences counts the shuffles from absent lanes.
type absences struct {
	allowed func(*event.Stack) bool

	count  int
	first  core.Site
	source int // the lane that the first one read
}

func (a *absences) note(m *event.Meeting) {
	if m.Op.Info().Class != op.Shuffle {
		return
	}
	for _, t := range m.Threads {
		if t.Call.Absent && !a.allowed(t.Stack) {
			if a.count++; a.count == 1 {
				a.first, a.source = t.Site(t.Language().Name(t.Call.Op), t.Stack), t.Call.Source
			}
		}
	}
}

// allowedLanes returns a test, for one run, of whether grid.AllowAt names a line of a shuffle's stack.
func (c *config) allowedLanes() func(*event.Stack) bool {
	source := srcmap.NewReader(c.device.Sources)
	return func(s *event.Stack) bool {
		return slices.ContainsFunc(c.device.Allowed, func(a core.Allowance) bool {
			names := func(f runtime.Frame) bool { return a.Place.Has(f.File, f.Line, source.Line(f.File, f.Line)) }
			return a.Kind == core.UndefinedLane && a.Place.File != "" && slices.ContainsFunc(s.Frames(), names)
		})
	}
}

func (a *absences) finding() core.Finding {
	return core.Finding{
		Kind: core.UndefinedLane, Kernel: a.first.Kernel, Index: core.NoIndex, Sites: []core.Site{a.first},
		Message: fmt.Sprintf("a shuffle reads lane %d, which takes no part", a.source),
		Fix:     "use the value only where the source lane exists and is in the mask.",
	}
}

// absenceHint returns a warning for a run that has failed for another reason.
func (s *search) absenceHint(r *run) []grid.Finding {
	if r.absences.count == 0 {
		return nil
	}
	f := r.absences.finding()
	f.Severity, f.Detail = core.Warning, "That is harmless unless the value is used."
	return []grid.Finding{s.public(f)}
}

// probeLanes repeats r with other values from absent lanes, and reports whether that changed anything.
func (s *search) probeLanes(r *run) bool {
	for _, value := range affordable(fillers(nil), r) {
		sc := r.script
		sc.absentLane = value
		other := s.simulate(sc, sc.chooser())
		if other.failed() {
			s.fail(other)
			return true
		}
		d, differs := s.difference(grid.UndefinedLane, r, other, nil)
		if !differs {
			continue
		}
		if writer, ok := s.repeats(r, d); ok {
			f := r.absences.finding()
			f.Buffer, f.Index, f.More, f.Sites = d.id.name, d.index, d.more, slices.Concat(f.Sites, writer.site)
			f.Detail = fmt.Sprintf("The value is used: the result is %s with one value from that lane, and %s with another.", d.values[0], d.values[1])
			s.addFindings(r, s.public(f))
			failure := newFailure(r, s.public(f))
			s.publish(failure, r, s.keep(failure, nil))
		}
		return true
	}
	return false
}
