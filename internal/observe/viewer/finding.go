package viewer

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
)

// A sighting is a finding, and the event at which its example was met.
type sighting struct {
	grid.Finding
	seq   event.Seq
	fault *fault // if it is one
	// foreign says that no device of this run has it, and that the threads at its sites may have done nothing wrong here.
	foreign bool
}

// unseen stands for the event of a finding that the recorder was not told of. It is later than any other.
const unseen = math.MaxUint64 - 1

// Found is called by the checkers, with each example that they take for a finding.
func (r *Recorder) Found(seq event.Seq, f core.Finding) {
	allows := func(d *event.Device) bool {
		return slices.Contains(d.Allowed, core.Allowance{Kind: f.Kind, Buffer: f.Buffer})
	}
	if slices.ContainsFunc(r.devices, allows) {
		return
	}
	r.found = append(r.found, sighting{Finding: bridge.Finding(f), seq: seq})
	r.mark(grid.Severity(f.Severity))
}

// findings returns those of the run and the others given, errors first.
func (b *builder) findings(others []grid.Finding) (all []sighting) {
	add := func(s sighting) {
		if !slices.ContainsFunc(all, func(o sighting) bool { return o.Same(s.Finding) || (o.fault != nil && o.fault.is(&s.Finding)) }) {
			all = append(all, s)
		}
	}
	for _, d := range b.run.devices {
		for _, f := range d.Engine.Findings() {
			add(b.sight(bridge.Finding(f)))
		}
	}
	for _, f := range b.run.faults { // a hang of the host's belongs to no device
		add(b.sight(f.Finding))
	}
	for _, f := range others {
		// These are found by comparing runs, and are about what a thread does in each of them.
		compared := f.Kind == grid.UninitialisedRead || f.Kind == grid.UndefinedLane || f.Kind == grid.ScheduleDependent
		hungHere := f.Kind == grid.NoProgress && slices.ContainsFunc(all, func(s sighting) bool { return s.Kind == grid.NoProgress })
		if !hungHere { // where a hang's threads are caught differs from run to run
			add(sighting{Finding: f, seq: unseen, foreign: !compared})
		}
	}
	slices.SortStableFunc(all, func(a, b sighting) int { return cmp.Or(cmp.Compare(a.Severity, b.Severity), cmp.Compare(a.seq, b.seq)) })
	return all
}

// sight finds when the example of one of the run's findings was met.
func (b *builder) sight(f grid.Finding) sighting {
	s := sighting{Finding: f, seq: unseen}
	if i := slices.IndexFunc(b.run.faults, func(o *fault) bool { return o.is(&f) }); i >= 0 {
		s.fault, s.seq = b.run.faults[i], b.run.faults[i].seq
		return s
	}
	var kept *sighting // an example in the window
	for _, o := range b.run.found {
		if o.Severity = f.Severity; !o.Same(f) { // a race may have turned out harmless
			continue
		}
		if o.Index == f.Index && slices.EqualFunc(o.Sites, f.Sites, sameSite) {
			s.seq = o.seq
		}
		if b.covers(o.seq) {
			kept = &o
		}
	}
	if b.whole || b.covers(s.seq) || kept == nil {
		return s
	}
	// The checker has come to prefer an example that the page lacks. Its words hold only for threads that are as far apart.
	if b.spread(kept) != b.spread(&s) {
		return *kept
	}
	s.seq, s.Sites, s.Index, s.Field = kept.seq, kept.Sites, kept.Index, kept.Field
	return s
}

func sameSite(a, b grid.Site) bool {
	return a.File == b.File && a.Line == b.Line && a.Block == b.Block && a.Thread == b.Thread && a.Stream == b.Stream
}

// spread returns the distance between the first two threads of a finding.
func (b *builder) spread(f *sighting) distance {
	if len(f.Sites) < 2 {
		return sameWarp
	}
	return b.standIn(f, &f.Sites[0]).distance(b.standIn(f, &f.Sites[1]))
}

// standIn returns a thread like that of a site, from the last launch that fits.
func (b *builder) standIn(f *sighting, s *grid.Site) *thread {
	for _, t := range slices.Backward(b.run.tasks) {
		switch {
		case t == nil || t.enqueued > f.seq || !t.fits(s):
		case s.Kernel != "":
			g := &group{device: t.stream.device, task: t, rank: t.shape.Grid.Rank(core.Dim3(s.Block)), sm: -1}
			return &thread{group: g, rank: t.shape.Block.Rank(core.Dim3(s.Thread))}
		case s.Stream != 0:
			return t.stream.thread
		}
	}
	return &thread{group: &group{rank: s.Thread.X, sm: -1}}
}

// cutSites returns a record for each site that came before the window, if its finding lies in it.
func (b *builder) cutSites(findings []sighting) (cut []record) {
	for i := range findings {
		f := &findings[i]
		if b.skipped == 0 || !b.covers(f.seq) {
			continue
		}
		for j, e := range b.locateAll(f) {
			if s := &f.Sites[j]; e == 0 {
				t := adopt(b.standIn(f, s), slices.Concat(cut, b.records))
				cut = append(cut, record{thread: t, line: s, subject: f.Buffer, action: action{kind: kindCut, op: s.Op}})
			}
		}
	}
	return cut
}

// adopt returns the thread among some records that t stands in for; or else t, in its group if they have that.
func adopt(t *thread, records []record) *thread {
	for i := range records {
		o := records[i].thread
		if o != nil && o.group.task == t.group.task && o.group.stream == t.group.stream && o.group.rank == t.group.rank {
			if t.group = o.group; o.rank == t.rank {
				return o
			}
		}
	}
	return t
}

// locateAll returns the event of each of a finding's sites, or 0 where the page has none.
func (b *builder) locateAll(f *sighting) []ref {
	events := make([]ref, len(f.Sites))
	if f.foreign {
		return events
	}
	// The last site is as a rule that of the event at which it was met, which tells the launch and the buffer of the others.
	for i := range slices.Backward(f.Sites) {
		events[i] = b.markOf(f, i)
		// If the page lacks the finding's time, then the events that fit are of another round.
		if events[i] == 0 && (f.seq == unseen || b.covers(f.seq)) {
			events[i] = b.locate(f, &f.Sites[i], events)
		}
	}
	return events
}

// markOf returns the mark of a site at which a fault has stopped a thread, or 0.
func (b *builder) markOf(f *sighting, site int) ref {
	s := &f.Sites[site]
	// A second site at the same line is what the thread did there before.
	if f.fault == nil || slices.ContainsFunc(f.Sites[:site], func(o grid.Site) bool { return sameSite(o, *s) }) {
		return 0
	}
	for e := b.refOf(f.seq); e != 0 && int(e) <= len(b.records) && b.record(e).seq == f.seq; e++ {
		if r := b.record(e); r.thread.is(s) && r.isAt(s) {
			return e
		}
	}
	return 0
}

// locate returns the event that fits a site best, up to when its finding was met, and of several the last.
// Sites do not tell the launches of one kernel apart, nor the rounds of a loop.
func (b *builder) locate(f *sighting, s *grid.Site, located []ref) (best ref) {
	end, _ := search(b.records, f.seq+1)
	other, most := cmp.Or(located...), -1
	for e := ref(end); e > 0; e-- {
		r := b.record(e)
		if r.thread == nil || r.kind == kindFault || !r.thread.is(s) || !r.isAt(s) || !r.concerns(&f.Finding) || slices.Contains(located, e) {
			continue
		}
		if other != 0 && f.Kind == grid.DataRace && !r.mayRace(b.record(other), s) {
			continue
		}
		score := 0
		for _, merit := range []bool{ // the weightiest first
			strings.Contains(r.op, s.Op) || strings.Contains(s.Op, r.op),
			r.seq == f.seq,
			r.until >= f.seq, // an access that is one more turn of a spin has the event of the first
			other != 0 && r.thread.group.task == b.record(other).thread.group.task,
			e < other,
		} {
			score = 2*score + int(core.Truth(merit))
		}
		if score > most {
			best, most = e, score
		}
	}
	return best
}

// mayRace reports whether r, at a site of a race, can be the rival of the other site's event.
func (r *record) mayRace(other *record, s *grid.Site) bool {
	mine, theirs := r.thread.group.task, other.thread.group.task
	if s.Stream == 0 && mine != nil && theirs != nil && mine != theirs {
		return false // the sites of two launches name their streams
	}
	return !r.isElement() || !other.isElement() || (r.thread != other.thread && r.overlaps(other.place))
}

// concerns reports whether r touches the element of a finding, as far as either names one.
func (r *record) concerns(f *grid.Finding) bool {
	if r.buffer == nil || f.Buffer == "" {
		return true
	}
	return r.holds(f) || (r.source != nil && r.source.holds(f))
}

func (p place) holds(f *grid.Finding) bool {
	size := int(p.buffer.elem.Size())
	return p.buffer.name == f.Buffer && (f.Index == core.NoIndex || p.overlaps(place{p.buffer, f.Index * size, size}))
}
