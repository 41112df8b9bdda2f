package viewer

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/simt/simt/grid"
)

// A part is one thread's in a report.
type part struct {
	op, who string
	route   []grid.Caller // its line, and then its callers'
}

func routeOf(s *grid.Site) []grid.Caller {
	return append([]grid.Caller{{File: s.File, Line: s.Line, Source: s.Source}}, s.Callers...)
}

// partsOf returns those of a finding's sites, given their events.
func (b *builder) partsOf(f *sighting, events []ref) (parts []part) {
	for i, e := range events {
		s := &f.Sites[i]
		t := b.standIn(f, s)
		if e != 0 {
			t = b.record(e).thread
		}
		parts = append(parts, part{s.Op, b.fullName(t, f.Kernel), routeOf(s)})
	}
	return parts
}

// fullName adds to a thread's name its kernel, unless the report has named that, and where it runs.
func (b *builder) fullName(t *thread, kernel string) string {
	name, launch := b.threadName(t), t.group.task
	if launch == nil {
		return name
	}
	if launch.kernel != kernel {
		name += " of " + launch.kernel
	}
	return joined(" ", name, b.whereabouts(launch.stream))
}

// report is f.Error with other sites, and with the names that the page has for their threads.
func (b *builder) report(f grid.Finding, parts []part) string {
	var lines []string
	for _, p := range parts {
		lead := fmt.Sprintf("  %s by %s", p.op, p.who)
		for _, at := range p.route {
			if at.File != "" {
				lead += fmt.Sprintf(" at %s:%d", path.Base(at.File), at.Line)
			}
			lines = append(lines, lead)
			if text := cmp.Or(at.Source, b.source.Line(at.File, at.Line)); text != "" {
				lines = append(lines, "      "+text)
			}
			lead = "    called"
		}
	}
	f.Sites, f.Detail = nil, joined("\n", strings.Join(lines, "\n"), f.Detail)
	return f.Error()
}
