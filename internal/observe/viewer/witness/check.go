package witness

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// A page is what the script is given. References count from 1.
type page struct {
	Sites []struct {
		Line            int
		Kind, Op, Scope string
	}
	Groups  []struct{ Launch, Await int }
	Threads []struct {
		Group int
		Name  string
	}
	Cells []struct {
		Name   string
		Values []string
		Writes []int
	}
	Events []struct {
		Site, Thread, Cell, From, Missed, Repeats, Until int
		Loaded, Stored, Stuck                            string
		Stale, Garbage                                   bool
		Helpers                                          []int
	}
	Arrows  []struct{ From, To int }
	Moments []struct {
		Sentence, Report, Missing string
		Events                    []int
		Waits                     []struct{ First, Count int }
	}
}

// A hearing compares one page with the run.
type hearing struct {
	*Witness
	page
	facts  map[int]*fact // by event; marks have none
	shown  map[*fact]int
	errors []error
}

var embedded = regexp.MustCompile(`(?s)<script type="application/json" id="trace">(.*?)</script>`)

// Check returns what a page says that the run does not bear out, and what it leaves out.
func (w *Witness) Check(html []byte) error {
	h := &hearing{Witness: w, facts: map[int]*fact{}, shown: map[*fact]int{}}
	if err := json.Unmarshal(embedded.FindSubmatch(html)[1], &h.page); err != nil {
		return err
	}
	if h.align(); len(h.errors) == 0 {
		h.checkReads()
		h.checkArrows()
		h.checkRaces()
		h.checkHang()
	}
	return errors.Join(h.errors[:min(len(h.errors), 10)]...)
}

func (h *hearing) expect(holds bool, e int, format string, args ...any) {
	if !holds {
		h.errors = append(h.errors, fmt.Errorf("event %d (%s): %s", e, h.summary(e), fmt.Sprintf(format, args...)))
	}
}

func spell(shape core.Dim3, rank int) string {
	coordinates := []string{fmt.Sprint(rank % shape.X), fmt.Sprint(rank / shape.X % shape.Y), fmt.Sprint(rank / shape.X / shape.Y)}
	switch {
	case shape.Z > 1:
		return "(" + strings.Join(coordinates, ",") + ")"
	case shape.Y > 1:
		return "(" + strings.Join(coordinates[:2], ",") + ")"
	}
	return coordinates[0]
}

// blockName leaves out the launch if it is the only one.
func (w *Witness) blockName(j *job, block int) string {
	name := "block " + spell(j.Launch.Grid, block)
	if w.launches > 1 {
		return fmt.Sprintf("launch %d %s", j.number, name)
	}
	return name
}

func (w *Witness) name(a *agent) string {
	switch {
	case a == nil:
		return ""
	case a.stream != nil:
		return fmt.Sprint("stream ", slices.Index(w.streams, a.stream)+1)
	case a.job == nil && a.rank > 0:
		return fmt.Sprint("host thread ", a.rank)
	case a.job == nil:
		return "host"
	}
	l, name := a.job.Launch, w.blockName(a.job, a.block)
	if l.Block.Count() == 1 {
		return name
	}
	if l.Grid.Count() == 1 {
		name = strings.TrimSuffix(name, "block 0")
	}
	return strings.TrimSpace(strings.TrimSpace(name) + " thread " + spell(l.Block, a.rank))
}

// isInt reports whether f is an access to one int32 or uint32, the only types that a witness can spell.
func (f *fact) isInt() bool {
	return f.access != nil && f.access.Mode != core.Copy && f.access.Copy == nil && f.access.Size == 4 &&
		(f.memory.mem.Elem == reflect.TypeFor[int32]() || f.memory.mem.Elem == reflect.TypeFor[uint32]())
}

func (f *fact) element() string { return fmt.Sprintf("%s[%d]", f.memory.mem.Name, f.access.Offset/4) }

func (f *fact) number(b []byte) string {
	switch {
	case b == nil:
		return ""
	case f.memory.mem.Elem.Kind() == reflect.Uint32:
		return fmt.Sprint(binary.LittleEndian.Uint32(b))
	}
	return fmt.Sprint(int32(binary.LittleEndian.Uint32(b)))
}

func (h *hearing) threadName(e int) string {
	if t := h.Events[e-1].Thread; t != 0 {
		return h.Threads[t-1].Name
	}
	return ""
}

func (h *hearing) kind(e int) string { return h.Sites[h.Events[e-1].Site-1].Kind }

func (h *hearing) summary(e int) string {
	if e < 1 || e > len(h.Events) {
		return "none"
	}
	return fmt.Sprintf("%s, %v, %+v", h.threadName(e), h.Sites[h.Events[e-1].Site-1], h.Events[e-1])
}

// says reports whether an event of the page has the thread, the kind, the line, the values and the stale mark of a fact.
func (h *hearing) says(e int, f *fact) bool {
	d := h.Events[e-1]
	site := h.Sites[d.Site-1]
	if h.threadName(e) != h.name(f.agent) || site.Kind != f.kind || site.Line != f.line || (f.op != "" && site.Op != f.op) {
		return false
	}
	if f.scope != 0 && site.Scope != f.scope.String() {
		return false
	}
	if !f.isInt() {
		return d.Stale == f.isStale()
	}
	stored := ""
	if f.writes() {
		stored = f.number(f.access.Stored)
	}
	return d.Cell != 0 && h.Cells[d.Cell-1].Name == f.element() && d.Loaded == f.number(f.access.Loaded) && d.Stored == stored && d.Stale == f.isStale()
}

// align pairs the page's events with facts, in order. Any other fact must be one of the repeats that the page counts.
func (h *hearing) align() {
	next, repeats, own := 1, map[int]int{}, map[*agent][]int{}
	skipMarks := func() {
		for next <= len(h.Events) && h.kind(next) == "fault" {
			next++
		}
	}
	for _, f := range h.log {
		if skipMarks(); next <= len(h.Events) && h.says(next, f) {
			h.facts[next], h.shown[f], own[f.agent] = f, next, append(own[f.agent], next)
			next++
			continue
		}
		if f.kind == "" || f.op != "" {
			continue
		}
		repeated := 0
		for _, e := range slices.Backward(own[f.agent]) {
			if repeats[e] < h.Events[e-1].Repeats && h.says(e, f) {
				repeated = e
				break
			}
		}
		if h.expect(repeated != 0, next, "the run has a %s of %s at line %d here, with %+v", f.kind, h.name(f.agent), f.line, f.access); repeated == 0 {
			return
		}
		if repeats[repeated]++; repeats[repeated] == h.Events[repeated-1].Repeats {
			until := h.Events[repeated-1].Until
			h.expect(until == next-1 || h.kind(next-1) == "fault", repeated, "its last repeat follows event %d", next-1)
		}
	}
	skipMarks()
	h.expect(next > len(h.Events), next, "the run has no such event")
	for e := range h.facts {
		h.expect(repeats[e] == h.Events[e-1].Repeats, e, "it is repeated %d times", repeats[e])
	}
}

func (h *hearing) checkReads() {
	for e, f := range h.facts {
		d := h.Events[e-1]
		if d.Cell == 0 || f.access == nil || !f.access.Reads() {
			continue
		}
		// A store that a spin repeats has no event of its own.
		if from := h.shown[f.source]; from != 0 || f.source == nil {
			h.expect(d.From == from, e, "it reads event %d", from)
		}
		h.expect(d.Garbage == (f.source == nil && !f.memory.mem.Defined), e, "the mark of garbage is wrong")
		if missed := h.facts[d.Missed]; d.Stale {
			h.expect(missed != nil && missed.writes() && missed.overlaps(f) && d.From < d.Missed && d.Missed < e, e, "it misses no such store")
		} else {
			h.expect(missed == nil, e, "it misses no store")
		}
		if cell := h.Cells[d.Cell-1]; f.isInt() {
			writes, _ := slices.BinarySearch(cell.Writes, e)
			newest := cell.Values[writes]
			h.expect(newest == f.number(f.newest) || newest == "?" || newest == "unset", e, "the newest value is %s, and not %s", f.number(f.newest), newest)
		}
	}
}

func (h *hearing) checkArrows() {
	for _, a := range h.Arrows {
		from, to := h.facts[a.From], h.facts[a.To]
		if h.expect(from != nil && to != nil, a.To, "an arrow from event %d touches a stopped thread", a.From); from == nil || to == nil {
			continue
		}
		if to.scope != 0 {
			h.expect(slices.Contains(h.releasesFor(to), from), a.To, "it does not acquire event %d", a.From)
		} else {
			h.expect(h.happensBefore(from, to), a.To, "it is not ordered after event %d", a.From)
		}
	}
	ends := map[int][2]int{} // the first and last event of each thread
	for e := 1; e <= len(h.Events); e++ {
		f, d := h.facts[e], h.Events[e-1]
		if f == nil || f.agent == nil {
			continue
		}
		if ends[d.Thread][0] == 0 {
			ends[d.Thread] = [2]int{e, e}
		} else if f.access == nil || f.access.Copy == nil {
			ends[d.Thread] = [2]int{ends[d.Thread][0], e}
		}
		if f.job != nil && f.job.Kind == event.Kernel && f.agent.stream == nil {
			h.expect((h.Sites[d.Site-1].Op == "synchronize") == (f.job.over != nil), e, "whether its kernel has finished is wrong")
		}
		if store := h.shown[f.source]; store != 0 && f.source.kind == "store" && f.source.agent != f.agent && !f.isInDoubt() && slices.Contains(h.releasesFor(f), f.source) {
			h.expect(h.leads(store, e), e, "no arrows lead here from its release, event %d", store)
		}
	}
	for thread, own := range ends {
		g, j := h.Groups[h.Threads[thread-1].Group-1], h.facts[own[0]].agent.job
		if j == nil {
			continue
		}
		h.expect(h.facts[g.Launch] == j.began || h.facts[g.Launch] == j.enqueued, own[0], "event %d is not its launch", g.Launch)
		h.expect(g.Await == 0 || (j.over != nil && (h.facts[g.Await] == j.over || h.happensBefore(j.over, h.facts[g.Await]))), own[1], "event %d does not wait for it", g.Await)
	}
}

// isInDoubt reports whether the place of a read ever has an access that changes nothing, and might break its chain. A page need not draw its arrow then.
func (f *fact) isInDoubt() bool {
	return slices.ContainsFunc(f.memory.links, func(g *fact) bool {
		isIdle := g != f && g.access.Silent && g.overlaps(f)
		return isIdle && (g.kind == "store" || g.scope < op.DeviceScope || !morallyStrong(g, f) || !morallyStrong(g, f.source))
	})
}

// leads reports whether the page's arrows and rows lead from one event to another.
func (h *hearing) leads(from, to int) bool {
	since := map[int]int{h.Events[from-1].Thread: from}
	for e := from + 1; e <= to; e++ {
		for _, a := range h.Arrows {
			if first := since[h.Events[a.From-1].Thread]; a.To == e && first != 0 && first <= a.From && since[h.Events[e-1].Thread] == 0 {
				since[h.Events[e-1].Thread] = e
			}
		}
	}
	return since[h.Events[to-1].Thread] != 0
}

// checkRaces checks that the two events on screen do race, and are those of the sentence and of the report.
func (h *hearing) checkRaces() {
	for _, m := range h.Moments {
		if m.Missing == "" {
			h.expect(!strings.HasPrefix(m.Report, "data race"), 0, "a race has no arrow: %s", m.Report)
			continue
		}
		first, second := min(m.Events[0], m.Events[1]), max(m.Events[0], m.Events[1])
		for _, e := range []int{first, second} {
			name, f := h.threadName(e), h.facts[e]
			h.expect(strings.Contains(strings.ToLower(m.Sentence), name+" "), e, "the sentence is of another thread: %s", m.Sentence)
			site := regexp.MustCompile(fmt.Sprintf(`(?m) by %s( of .*| in .*| on .*)? at \S+:%d$`, regexp.QuoteMeta(name), f.line))
			h.expect(site.MatchString(m.Report), e, "the report is of another thread or line: %s", m.Report)
			if f.isInt() {
				h.expect(strings.Contains(m.Report, fmt.Sprintf("%q[%d]", f.memory.mem.Name, f.access.Offset/4)), e, "the report is of another element: %s", m.Report)
			}
		}
		f, g := h.facts[first], h.facts[second]
		if f.access == nil || g.access == nil || f.access.Copy != nil || g.access.Copy != nil {
			continue // a copy in flight, or a free
		}
		h.expect(f.agent != g.agent && f.overlaps(g) && (f.access.Writes() || g.access.Writes()), second, "it is in no conflict with %s", h.summary(first))
		h.expect(h.Events[first-1].Repeats+h.Events[second-1].Repeats > 0 || !h.happensBefore(f, g), second, "it is ordered after %s: %s", h.summary(first), m.Report)
	}
}
