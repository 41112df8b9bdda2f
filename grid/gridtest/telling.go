package gridtest

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/simt/simt/grid"
)

// A story that has more than storyLines acts shows those that matter most.
const (
	storyLines = 36
	maxTwists  = 10 // preemptions and stale reads, from the end
	maxContext = 6  // acts of the same turn on each side
	maxRivals  = 4  // others' stores to what a preempted thread touches next
)

// cast marks the acts that findings name. A site may match many, so it
// takes the earliest moment by which all have a match, and the latest match of each.
func (s *story) cast(findings []grid.Finding) {
	const maxFindings, maxSites = 2, 4
	for _, f := range findings[:min(len(findings), maxFindings)] {
		if f.Kind == grid.Assertion || f.Kind == grid.Panic {
			continue // the story has an act for each
		}
		sites := f.Sites[:min(len(f.Sites), maxSites)]
		matches := slices.Repeat([]int{-1}, len(sites))
		for i := 0; i < len(s.acts) && slices.Contains(matches, -1); i++ {
			for n := range sites {
				if s.acts[i].is(&f, &sites[n]) {
					matches[n] = i
				}
			}
		}
		for _, i := range matches {
			if i >= 0 {
				s.acts[i].key = true
			}
		}
	}
}

func (a *act) is(f *grid.Finding, site *grid.Site) bool {
	if file, line := a.stack.Line(); line != site.Line || file != site.File || (a.who.task == nil) != (site.Kernel == "") {
		return false
	}
	if t := a.who.task; t != nil && (grid.Dim3(t.Launch.Grid.At(a.who.block)) != site.Block || grid.Dim3(t.Launch.Block.At(a.who.rank)) != site.Thread) {
		return false
	}
	if a.access != nil && (site.Op == "load" && a.access.writes || site.Op == "store" && !a.access.writes) {
		return false
	}
	if a.access == nil || f.Buffer == "" || f.Index < 0 {
		return true
	}
	first, last := a.access.index()
	return a.access.name == f.Buffer && first <= f.Index && f.Index <= last
}

// choose says which acts to show.
func (s *story) choose() []bool {
	shown, count := make([]bool, len(s.acts)), 0
	var anchors []int
	show := func(i int) {
		if !shown[i] {
			shown[i], count = true, count+1
		}
	}
	anchor := func(i int) {
		show(i)
		anchors = append(anchors, i)
	}
	if len(s.acts) <= storyLines {
		return slices.Repeat([]bool{true}, len(s.acts))
	}

	end := -1
	for i, a := range s.acts {
		if a.key {
			end = i
			anchor(i)
		}
	}
	if end < 0 && s.dropped > 0 {
		return shown // the failure is beyond what was kept, so the last acts have no bearing on it
	}
	if end < 0 {
		end = len(s.acts) - 1
		anchor(end)
	}
	for i, twists := end, 0; i >= 0 && twists < maxTwists; i-- {
		a := &s.acts[i]
		if a.preempted || a.access != nil && a.access.stale {
			twists++
			anchor(i)
		}
		if !a.preempted {
			continue
		}
		if n := slices.IndexFunc(s.acts[i+1:end+1], func(b act) bool { return b.who == a.who }); n >= 0 {
			anchor(i + 1 + n)
			for _, rival := range s.rivals(i, i+1+n) {
				show(rival)
			}
		}
	}
	for reach := 1; reach <= maxContext; reach++ {
		for _, i := range anchors {
			for _, j := range [...]int{i - reach, i + reach} {
				if count < storyLines && j >= 0 && j <= end && s.oneTurn(min(i, j), max(i, j)) {
					show(j)
				}
			}
		}
	}
	return shown
}

func (s *story) oneTurn(first, last int) bool {
	return !slices.ContainsFunc(s.acts[first:last], func(a act) bool { return a.who != s.acts[last].who })
}

// rivals returns the last stores, between two acts of a thread, to what the second touches.
func (s *story) rivals(paused, resumed int) (found []int) {
	mine := s.acts[resumed].access
	for i := resumed - 1; mine != nil && i > paused && len(found) < maxRivals; i-- {
		if a := s.acts[i].access; a != nil && a.writes && a.buffer == mine.buffer && a.offset == mine.offset {
			found = append(found, i)
		}
	}
	return found
}

var trailingSpace = regexp.MustCompile(`(?m) +$`)

// String returns the story as a table with a line for each act, or for each gap between those shown.
func (s *story) String() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	shown := s.choose()
	for i := 0; i < len(s.acts); i++ {
		if a := &s.acts[i]; shown[i] {
			what := a.what
			if a.access != nil {
				what = a.access.String()
			}
			fmt.Fprintf(w, "\t%d\t%v\t%s\t%s\t%s\n", i+1, a.who, a.place(), what, a.remark())
			continue
		}
		first, threads := i, map[who]bool{s.acts[i].who: true}
		for i+1 < len(s.acts) && !shown[i+1] {
			i++
			threads[s.acts[i].who] = true
		}
		by := plural(len(threads), "thread")
		if len(threads) == 1 {
			by = s.acts[i].who.String()
		}
		fmt.Fprintf(w, "\t...\t%s\t\t%s\t\n", by, plural(i+1-first, "step"))
	}
	if s.dropped > 0 {
		fmt.Fprintf(w, "\t...\t\t\t%s, too many to keep\t\n", plural(s.dropped, "more step"))
	}
	if s.hung {
		fmt.Fprint(w, "\t...\t\t\tnothing changes again\t\n")
	}
	_ = w.Flush() // a strings.Builder never fails
	return trailingSpace.ReplaceAllString(b.String(), "")
}

func (a *act) remark() string {
	var remarks []string
	if a.access != nil && a.access.stale {
		remarks = append(remarks, "stale: the newest is "+cmp.Or(a.access.format(a.access.newest), "lost"))
	}
	if a.key && (a.access != nil || a.stack != nil) {
		remarks = append(remarks, "reported")
	}
	if a.preempted {
		remarks = append(remarks, "preempted after this")
	}
	if remarks == nil {
		return ""
	}
	return "<- " + strings.Join(remarks, "; ")
}
