package gridtest

import (
	"fmt"
	"iter"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/explore"
	"github.com/simt/simt/internal/engine/sim"
	"github.com/simt/simt/internal/source/srcmap"
)

// The default effort.
const (
	searchBudget     = 2 * second / 5
	exhaustiveBudget = 4 * searchBudget
	shrinkBudget     = 2 * searchBudget
	maxRuns          = 4000
	// Without atomic or volatile accesses, one schedule shows the checkers nearly all that another would.
	maxQuietRuns = 200
	// A costly run is still repeated, with each strategy if largeBudget can afford that.
	strategies  = 8
	largeBudget = 3 * second
	// And each strategy several times, if middleBudget can.
	fewRuns      = 8 * strategies
	middleBudget = 2 * second / 3
	// A unit of a lock-heavy run takes about twice as long as others, so such a search has this, and no middleBudget.
	lockHeavyBudget = 4 * searchBudget
	shortFactor     = 5
)

// A search is one call of Run, Explore or Outcomes.
type search struct {
	config
	body     func(*grid.Device, *run)
	counting bool // it is Outcomes
	report   Report

	// Run sets these.
	tb        testing.TB
	flags     flags
	short     bool
	wasFailed bool
	began     time.Time
	deadline  time.Time
	cutShort  bool // by that

	first      *run // the first that was not skipped, or else the last
	skips      int
	warned     bool // a device has had a finding
	exited     bool
	lost       bool // a run has been
	notes      []string
	unused     []grid.Finding // the allowances that no run has needed
	sightings  []sighting
	comparison comparison
	cleared    map[garbageRead]bool // those whose values have been found not to matter
	source     *srcmap.Reader
	workers    sim.Pool
	ballast    ballast
}

func newSearch(opts []Option, body func(*grid.Device, *run)) *search {
	s := &search{config: configure(opts), body: body, flags: flags{shards: 1}}
	s.cleared, s.source = map[garbageRead]bool{}, srcmap.NewReader(s.device.Sources)
	s.report.err = s.err
	for _, a := range s.archs {
		o := s.device
		o.Arch = core.Arch(a)
		if err := new(core.Device).Init(o.Options); err != nil {
			s.report.err = bridge.Error(err)
		}
	}
	return s
}

func (s *search) notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.notes, note) {
		s.notes = append(s.notes, note)
	}
}

// over reports whether there is no point in another run.
func (s *search) over() bool {
	return s.report.err != nil || s.exited || s.lost || s.report.Failure != nil && !s.counting
}

func (s *search) search() {
	defer s.workers.Close()
	defer s.ballast.drop()
	if s.tb != nil && s.flags.seed == nil && s.choices == nil && !s.over() {
		s.replaySaved()
	}
	for _, arch := range s.archs {
		switch s.comparison = (comparison{}); {
		case s.over() || s.flags.replay != "":
		case s.choices != nil:
			// Most changes to the choices keep their length, and so the garbage.
			s.try(script{
				arch: arch, seed: s.seed, garbage: s.seed + uint64(len(s.choices)), origin: "the fuzzer's choices",
				chooser: func() choice.Chooser { return explore.FromBytes(s.choices) },
			})
		case s.flags.seed != nil:
			s.try(seeded(arch, *s.flags.seed))
		case s.exhaustive:
			// What a depth-first search leaves unfinished is a poor sample, so a better one follows.
			if !s.exhaust(arch) && s.runs == 0 && !s.counting && !s.over() {
				s.sample(arch)
			}
		default:
			s.sample(arch)
		}
	}
	s.reportUnused()
	if s.warningsFail {
		s.failOnWarning()
	}
	if s.exited {
		runtime.Goexit() // as the body did, through the FailNow or SkipNow of the test's own T
	}
}

func seeded(arch grid.Arch, seed uint64) script {
	return script{
		arch: arch, seed: seed, garbage: seed, seeded: true, flag: fmt.Sprintf("-%sseed=%d", flagPrefix, seed),
		chooser: func() choice.Chooser { return explore.ForSeed(seed) },
	}
}

func (s *search) try(sc script) { s.accept(s.simulate(sc, sc.chooser())) }

// effort scales a number of runs or a budget for -short.
func (s *search) effort(n int) int {
	if s.short {
		return n/shortFactor + min(n%shortFactor, 1)
	}
	return n
}

// budget returns what a search that has made some runs, like the last, may spend in all.
func budget(runs int, last *meter) int {
	switch {
	case runs < strategies && last.isLockHeavy():
		return lockHeavyBudget
	case runs < strategies:
		return largeBudget
	case runs < fewRuns && !last.isLockHeavy():
		return middleBudget
	}
	return searchBudget
}

// sample runs the portfolio.
func (s *search) sample(arch grid.Arch) {
	total := s.effort(s.runs)
	if s.runs == 0 {
		total = s.effort(max(maxRuns/len(s.archs), strategies)) * s.flags.shards
	}
	scripts := func(yield func(script) bool) {
		for i := s.flags.shard; i < total; i += s.flags.shards {
			// Searches with near seeds share no runs, and the default's seeds are 0, 1, 2...
			seed := s.seed + uint64(i)
			if i > 0 {
				seed += explore.Scramble(s.seed) >> 32 * strategies
			}
			if !yield(seeded(arch, seed)) {
				return
			}
		}
	}
	runs, spent, quiet := 0, 0, true
	for r := range s.runAll(scripts) {
		s.accept(r)
		runs, spent, quiet = runs+1, spent+r.meter.cost(), quiet && !r.meter.strong && !s.counting
		enough := spent >= s.effort(budget(runs, &r.meter)/len(s.archs)) || quiet && runs >= s.effort(maxQuietRuns/len(s.archs))
		if s.over() || runs == total {
			return
		}
		if s.runs == 0 && enough || s.late() {
			s.report.Sparse = s.report.Sparse || runs < strategies
			return
		}
	}
}

// runAll yields the runs of scripts in order. In parallel, it makes some ahead of time.
func (s *search) runAll(scripts iter.Seq[script]) iter.Seq[*run] {
	return func(yield func(*run) bool) {
		var ahead []chan *run
		defer func() {
			for _, c := range ahead {
				<-c
			}
		}()
		take := func() bool {
			c := ahead[0]
			ahead = ahead[1:]
			return yield(<-c)
		}
		window := 1
		for sc := range scripts {
			if !s.parallel {
				if !yield(s.simulate(sc, sc.chooser())) {
					return
				}
				continue
			}
			c := make(chan *run, 1)
			ahead = append(ahead, c)
			go func() { c <- s.simulate(sc, sc.chooser()) }()
			if len(ahead) == window {
				if !take() {
					return
				}
				// It grows by degrees, since a run may be so large that the budget allows few.
				window = min(window+1, 2*runtime.GOMAXPROCS(0))
			}
		}
		for len(ahead) > 0 && take() {
		}
	}
}

// accept adds a run to the report.
func (s *search) accept(r *run) {
	s.report.Runs++
	r.number, s.lost = s.report.Runs, r.lost
	if s.progress != nil {
		s.progress(r.number)
	}
	r = s.judgeGarbage(r, r.failed() && !s.counting)
	if s.first == nil || s.first.skipped {
		s.first, s.unused = r, r.unused
	} else if !r.skipped {
		s.unused = slices.DeleteFunc(s.unused, func(f grid.Finding) bool { return !slices.ContainsFunc(r.unused, f.Same) })
	}
	if r.count != nil {
		r.count()
	}
	s.warned = s.warned || slices.ContainsFunc(r.findings, mayDifferNatively)
	s.addFindings(r, r.findings...)
	switch {
	case r.exited || s.tb != nil && s.tb.Failed() && !s.wasFailed && !r.failed():
		s.failedOutside(r)
	case r.failed():
		s.fail(r)
	case r.skipped:
		s.skips++
	case !s.counting:
		s.compare(r)
	}
}

func (s *search) addFindings(r *run, findings ...grid.Finding) {
	for _, f := range findings {
		if !slices.ContainsFunc(s.report.Findings, like(f)) {
			if f.Rerun = s.rerun(&r.script); needsManyRuns(f) {
				f.Rerun = s.rerun(new(script)) // no one run shows it
			}
			s.report.Findings, s.sightings = append(s.report.Findings, f), append(s.sightings, sighting{f, r.script})
		}
	}
}

// rerun says how to repeat a script.
func (s *search) rerun(sc *script) string {
	switch {
	case s.flags.warningsFail:
		return command(s.tb.Name(), strings.TrimSpace(sc.flag+" -"+flagPrefix+warningsFlag))
	case s.tb != nil:
		return command(s.tb.Name(), sc.flag)
	case sc.seeded:
		return fmt.Sprintf("with gridtest.Seed(%d), gridtest.Runs(1)", sc.seed)
	}
	return ""
}
