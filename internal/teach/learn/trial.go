package learn

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/profile"
	"github.com/simt/simt/grid/trace"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/setup"
)

// patience is ample for kernels as small as the lessons', and finds their hangs at once.
const patience = 1 << 14

// A trial is one run of one version.
type trial struct {
	result
	seed     uint64
	findings []grid.Finding
	profile  profile.Report
	waste    int
}

func (t *trial) shows() bool { return !t.ok || t.waste > 0 }

func (t *trial) hasErrors() bool {
	return t.err != nil || slices.ContainsFunc(t.findings, func(f grid.Finding) bool { return f.Severity == grid.Error })
}

func (t *trial) passes() bool { return !t.shows() && !t.hasErrors() }

func (l *Lesson) try(v *version, arch grid.Arch, seed uint64, opts ...grid.Option) trial {
	opts = append(opts, grid.Simulate(seed), grid.WithArch(arch), grid.WithMemory(l.memory),
		bridge.Option(func(s *setup.Settings) { s.Sim.Patience = patience }))
	for _, source := range sources {
		opts = append(opts, grid.WithSource(source))
	}
	var profiler profile.Profiler
	if l.waste != nil {
		opts = append(opts, profiler.Option())
	}
	d := grid.NewDevice(opts...)
	t := trial{result: v.run(d), seed: seed}
	t.err, t.findings = cmp.Or(t.err, d.Close()), d.Findings()
	if l.waste != nil {
		var unit string
		t.profile = profiler.Report()
		t.waste, unit = l.waste(t.profile.Total())
		t.text += fmt.Sprintf(", with %d %s", t.waste, unit)
	}
	return t
}

// A survey is a version's trials under a lesson's seeds.
type survey struct {
	trial          // the one to tell of: that of the seed asked for, or else the first to go wrong
	tried, shown   int
	flagged        int // how many had an error
	firstShowingIt uint64
}

func (l *Lesson) survey(v *version, arch grid.Arch, seed *uint64) (s survey) {
	for s.tried = 0; s.tried < l.seeds; s.tried++ {
		t := l.try(v, arch, uint64(s.tried))
		if s.tried == 0 || (t.shows() && s.shown == 0) {
			s.trial, s.firstShowingIt = t, t.seed
		}
		s.shown += int(core.Truth(t.shows()))
		s.flagged += int(core.Truth(t.hasErrors()))
	}
	if seed != nil {
		s.trial = l.try(v, arch, *seed)
	}
	return s
}

// record repeats a trial for the trace viewer.
func (l *Lesson) record(v *version, arch grid.Arch, seed uint64, opts ...grid.Option) *trace.Recorder {
	r := trace.New()
	t := l.try(v, arch, seed, append(opts, r.Option())...)
	r.Title, r.Note = fmt.Sprintf("%s: %s", l.Name, v.kernel[0]), "Result: "+t.text+"."
	if v == &l.wrong && l.caveat != "" {
		r.Note += " " + l.caveat
	}
	return r
}
