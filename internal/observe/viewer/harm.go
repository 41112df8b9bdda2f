package viewer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/core"
)

// A race is reported at its first example, which as a rule does no harm. These moments show one that does.

// staleMoment returns a read that got the wrong value, by missing a store or by coming
// before the first. It prefers one that a data race has caused.
func (b *builder) staleMoment(findings []sighting, isAmiss bool) (m momentDoc) {
	for i := range b.Events {
		e, d := ref(i+1), &b.Events[i]
		store := d.Missed
		if d.Garbage && store == 0 {
			store = cmp.Or(b.cells[b.record(e).place].writes...)
		}
		if store == 0 || store == e || (store > e && b.event(store).Stored == d.Loaded) {
			continue
		}
		if f := b.raceOf(findings, store, e); f != nil && (d.Stale || b.isUnordered(e, store)) {
			return b.blame(b.describeStale(store, e), f)
		}
		if r := b.record(e); m.At == 0 && d.Stale && (r.scope == 0 || r.writes()) { // a poll may well be late
			m = b.describeStale(store, e)
		}
	}
	if m.At == 0 && isAmiss {
		return b.unrepeatedStaleMoment()
	}
	return m
}

// unrepeatedStaleMoment returns the last stale load that was no poll: its thread went on with that value, and never looked again.
func (b *builder) unrepeatedStaleMoment() momentDoc {
	type look struct {
		*thread
		place
	}
	later := map[look]bool{}
	for i, r := range slices.Backward(b.records) {
		l, missed := look{r.thread, r.place}, b.Events[i].Missed
		if missed != 0 && !later[l] {
			return b.describeStale(missed, ref(i+1))
		}
		later[l] = true
	}
	return momentDoc{}
}

// isUnordered reports whether it is certain that nothing orders an event before a later one of the same launch:
// in between, its thread has made only plain accesses, and no threads have met.
func (b *builder) isUnordered(earlier, later ref) bool {
	const lookAhead = 1 << 12
	first, second := b.record(earlier).thread, b.record(later).thread
	if first.distance(second) == apart || later < earlier || later-earlier > lookAhead {
		return false
	}
	for e := earlier + 1; e < later; e++ {
		if r := b.record(e); r.kind == kindMeet || (r.thread == first && (r.scope != 0 || !r.isElement())) {
			return false
		}
	}
	return true
}

// raceOf returns the error of which two events are an example, if nothing orders them; or nil.
func (b *builder) raceOf(findings []sighting, x, y ref) *sighting {
	p, q := b.record(x), b.record(y)
	losesStore := q.writes() && b.event(y).Stale
	if p.thread == q.thread || (b.morallyStrong(x, y) && !losesStore) {
		return nil
	}
	for i := range findings {
		f := &findings[i]
		if f.Kind != grid.DataRace || f.Severity != grid.Error || f.foreign || f.Buffer != p.buffer.name || len(f.Sites) < 2 {
			continue
		}
		one, other := &f.Sites[0], &f.Sites[1]
		if ((p.isAt(one) && q.isAt(other)) || (p.isAt(other) && q.isAt(one))) && p.thread.distance(q.thread) == b.spread(f) {
			return f
		}
	}
	return nil
}

// blame makes m the harm done by a race between its first two events, and those the example of its report.
func (b *builder) blame(m momentDoc, f *sighting) momentDoc {
	shown, read := f.Finding, b.record(m.Events[0])
	if !read.isElement() {
		read = b.record(m.Events[1])
	}
	shown.Index = read.offset / int(read.buffer.elem.Size())
	shown.Field, _ = core.PartOf(read.buffer.elem, read.offset, read.size)
	var parts []part
	for _, e := range slices.Sorted(slices.Values(m.Events[:2])) {
		r := b.record(e)
		parts = append(parts, part{r.op, b.fullName(r.thread, f.Kernel), r.route()})
	}
	m.Level, m.Missing, m.Fix, m.Report = levelError, missing(f), f.Fix, b.report(shown, parts)
	m.Sentence += fmt.Sprintf(" It is a data race: %s.", f.Message)
	return m
}

func (b *builder) describeStale(store, e ref) momentDoc {
	r, from := b.record(e), b.event(e).From
	m := momentDoc{Level: levelNote, At: e, Events: []ref{store, e}}
	switch {
	case store > e:
		m.Title, m.Sentence = "Early read of ", sentence("%s, and only later %s.", b.clause(e), b.clause(store))
	case r.writes():
		m.Title = "Lost store to "
		m.Sentence = sentence("%s, and that is lost: %s that had already read the old value.", b.clause(store), b.clause(e))
	case from != 0 && b.record(from).thread.group.task != nil && b.record(from).thread != r.thread && !b.event(e).Partly:
		m.Title, m.Events = "Stale read of ", append(m.Events, from)
		m.Sentence = sentence("%s, but afterwards %s, which %s stored earlier.", b.clause(store), b.clause(e), b.who(from))
	default:
		m.Title, m.Sentence = "Stale read of ", sentence("%s, but afterwards %s.", b.clause(store), b.clause(e))
	}
	m.Title += r.buffer.name
	return m
}
