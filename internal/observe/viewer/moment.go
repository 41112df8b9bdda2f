package viewer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/core"
)

// chooseMoments lists the harm that a race has done, the errors, the run's failure, the warnings, and then what else is worth a look.
func (b *builder) chooseMoments(findings []sighting, failure error) {
	// Right code, such as a lock, also acts on old values of atomics. So those count only if something has gone wrong.
	isAmiss := failure != nil || len(findings) > 0
	var notes []momentDoc
	for _, m := range []momentDoc{
		b.abaMoment(), b.staleMoment(findings, isAmiss), b.outdatedMoment(findings, isAmiss), b.retryMoment(), b.conflictMoment(), b.sectorMoment(),
	} {
		if m.Level == levelNote {
			notes = append(notes, m)
		} else if m.Level == levelError && len(b.Moments) == 0 {
			b.Moments = append(b.Moments, m)
		}
	}
	var warnings []momentDoc
	for i := range findings {
		if m := b.findingMoment(&findings[i]); m.Level == levelError {
			b.Moments = append(b.Moments, m)
		} else {
			warnings = append(warnings, m)
		}
	}
	repeats := func(f sighting) bool { return f.Severity == grid.Error && strings.Contains(failure.Error(), f.Message) }
	if failure != nil && !slices.ContainsFunc(findings, repeats) {
		b.Moments = append(b.Moments, b.failureMoment(failure))
	}
	b.Moments = append(b.Moments, warnings...)
	b.tellApart()
	if b.Moments = append(b.Moments, notes...); len(b.Moments) == 0 {
		b.Moments = append(b.Moments, b.cleanMoment())
	}
}

func (b *builder) cleanMoment() momentDoc {
	m := momentDoc{Title: "No findings", Level: levelNote, Sentence: "The checkers found nothing in this run."}
	if len(b.Arrows) > 0 {
		a := b.Arrows[0]
		m.Events, m.At = []ref{a.From, a.To}, a.To
		m.Sentence += fmt.Sprintf(" Here %s synchronizes with %s, and so sees all that it did before.", b.who(a.To), b.who(a.From))
	} else if i := slices.IndexFunc(b.records, func(r record) bool { return r.thread != nil && r.thread.group.task != nil }); i >= 0 {
		m.At = ref(i + 1)
	}
	return m
}

// failureMoment stands at the end of the run, since nothing says which event is to blame.
func (b *builder) failureMoment(failure error) momentDoc {
	return momentDoc{
		Title: "Failure", Level: levelError, At: ref(len(b.records)),
		Sentence: "The run failed: " + gist(failure.Error()), Report: failure.Error(),
	}
}

// chatter matches the parts of a failure's text that say least: testify's list of calls and its diff, and a panic's stack.
var chatter = regexp.MustCompile(`(?s)Error Trace:.*?Error:|\n\s*(Diff:|Test:|panic\().*`)

// gist shortens a text to what a banner can hold. The report has the rest.
func gist(text string) string {
	const mostRunes = 400
	runes := []rune(strings.Join(strings.Fields(chatter.ReplaceAllString(text, "")), " "))
	if len(runes) > mostRunes {
		return string(runes[:mostRunes]) + "…"
	}
	return string(runes)
}

// tellApart adds its lines to each title that is not unique.
func (b *builder) tellApart() {
	uses := map[string]int{}
	for _, m := range b.Moments {
		uses[m.Title]++
	}
	for i := range b.Moments {
		if m := &b.Moments[i]; uses[m.Title] > 1 {
			m.Title = joined(", ", m.Title, b.linesOf(m.Events))
		}
	}
}

// linesOf names those of a finding's first two events.
func (b *builder) linesOf(events []ref) string {
	if len(events) == 0 {
		return ""
	}
	_, first := b.record(events[0]).position()
	_, second := b.record(events[min(1, len(events)-1)]).position()
	if first == second {
		return fmt.Sprint("line ", first)
	}
	return fmt.Sprintf("lines %d and %d", first, second)
}

func (b *builder) who(e ref) string {
	if name := b.threadName(b.record(e).thread); name != "host" {
		return name
	}
	return "the host"
}

func (b *builder) where(e ref) string {
	if r := b.record(e); r.isElement() {
		return b.placeName(r.place, r.thread)
	}
	return cmp.Or(b.event(e).Subject, "it")
}

// placeName names a place as a thread sees it.
func (b *builder) placeName(p place, t *thread) string {
	name, _ := describePlace(p)
	return p.buffer.ownedName(name, t)
}

// ownedName says whose shared memory a name is in, unless that is a thread's own block's.
func (m *buffer) ownedName(name string, t *thread) string {
	if m.owner == nil || m.owner == t.group {
		return name
	}
	return fmt.Sprintf("%s's %s", m.owner.name(), name)
}

// clause says what a thread does in an event.
func (b *builder) clause(e ref) string {
	switch r, d, who, where := b.record(e), b.event(e), b.who(e), b.where(e); {
	case r.kind == kindCopy:
		return fmt.Sprintf("%s starts a copy to %s", who, where)
	case r.op == opLanding:
		return fmt.Sprintf("the copy of %s lands in %s", who, where)
	case r.mode == core.Copy && r.reads():
		return fmt.Sprintf("%s copies from %s", who, where)
	case r.mode == core.Copy && r.writes():
		return fmt.Sprintf("%s writes to %s", who, where)
	case d.Cell == 0:
		return fmt.Sprintf("%s accesses %s (%s)", who, where, r.op)
	case r.kind == kindStore:
		return fmt.Sprintf("%s stores %s in %s", who, d.Stored, where)
	case r.writes():
		return fmt.Sprintf("%s changes %s from %s to %s with an atomic", who, where, d.Loaded, d.Stored)
	case r.kind == kindUpdate:
		return fmt.Sprintf("%s finds %s in %s with an atomic", who, d.Loaded, where)
	case d.Garbage:
		return fmt.Sprintf("%s loads garbage from %s", who, where)
	default:
		return fmt.Sprintf("%s loads %s from %s", who, d.Loaded, where)
	}
}

func sentence(format string, args ...any) string {
	s := fmt.Sprintf(format, args...)
	return strings.ToUpper(s[:1]) + s[1:]
}

func (b *builder) findingMoment(f *sighting) momentDoc {
	events := b.locateAll(f)
	m := momentDoc{Title: sentence("%v", f.Kind), Level: levelError, Fix: f.Fix, Report: b.report(f.Finding, b.partsOf(f, events))}
	if f.Severity == grid.Warning {
		m.Level = levelWarning
	}
	if f.Buffer != "" {
		m.Title += " on " + f.Buffer
	}
	m.Sentence = fmt.Sprintf("%s: %s.", m.Title, strings.TrimSuffix(gist(f.Message), "."))
	m.Events = slices.DeleteFunc(events, func(e ref) bool { return e == 0 })
	for _, e := range m.Events {
		m.At = max(m.At, e)
	}
	switch {
	case f.fault != nil && len(f.fault.waiters) > 0:
		b.addWaits(&m, f.fault)
	case f.Kind == grid.DataRace && len(m.Events) >= 2:
		slices.Sort(m.Events[:2])
		m.Missing = missing(f)
		m.Sentence = sentence("%s, and then %s. It is a data race: %s.", b.clause(m.Events[0]), b.clause(m.Events[1]), f.Message)
	case m.At == 0 && f.foreign && len(f.Sites) > 0:
		m.Sentence += " The events of this page do not show it."
	case m.At == 0 && !b.whole && len(f.Sites) > 0:
		m.Sentence += " It lies outside the part of the run that this page keeps."
	}
	return m
}

func missing(f *sighting) string {
	if f.Missing == 0 {
		return "order"
	}
	return f.Missing.String()
}
