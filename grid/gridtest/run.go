package gridtest

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/sim"
	"github.com/simt/simt/internal/setup"
)

// A script says how to make one simulated run, as often as needed.
type script struct {
	arch     grid.Arch
	seed     uint64
	garbage  uint64        // the device's seed, from which unwritten memory follows
	blamed   []garbageRead // those that are errors; see judgeGarbage
	patience int           // stands in for the simulator's, unless it is 0
	chooser  func() choice.Chooser
	origin   string // where it came from, for people
	flag     string // the flag that selects it, if one does
	seeded   bool   // it is the portfolio's script for seed
	number   int    // its place in the search, from 1

	fatal *grid.Finding // a warning that counts as an error

	// A probe sets one of these, to give undefined values other bits.
	absentLane   filler
	otherGarbage func(*core.Origin, *event.Access) []byte
	fastClock    bool
}

// options returns those of a device that c drives. A chooser may be a listener too.
func (r *run) options(on []grid.Option, c choice.Chooser, more ...event.Listener) []grid.Option {
	drive := bridge.Option(func(s *setup.Settings) {
		s.Simulate(more...)
		if l, ok := c.(event.Listener); ok {
			s.Simulate(l)
		}
		s.Sim.Chooser, s.Sim.MustEnd = c, true
		if r.patience > 0 {
			s.Sim.Patience = min(r.patience, cmp.Or(s.Sim.Patience, r.patience))
		}
		if r.absentLane != nil {
			var place uint64
			s.Sim.AbsentLane = func(out []byte) {
				r.absentLane(out, place)
				place += uint64(len(out))
			}
		}
		s.Sim.OtherGarbage, s.Sim.Clock = r.otherGarbage, r.clock
		s.Check.ExcuseGarbage = r.excuse
	})
	return append(slices.Clip(on), grid.WithArch(r.arch), grid.Simulate(r.garbage), drive)
}

// A run is one call of the body.
type run struct {
	script

	err     error // the body's
	log     string
	printed strings.Builder // by kernels
	skipped bool
	timed   bool   // a kernel has read the clock
	exited  bool   // the body ended its goroutine, and not through its T
	lost    bool   // a thread has been abandoned in a loop, and keeps a core busy
	count   func() // adds its outcome to the histogram

	findings []grid.Finding
	unused   []grid.Finding // allowances, which another run may need
	absences absences
	excused  []garbageRead
	results  *results
	meter    meter
}

// clock returns the time that a kernel sees.
func (r *run) clock(cycles int64) int64 {
	if r.timed = true; r.fastClock {
		return 3 * cycles
	}
	return cycles
}

// failsOn reports whether a finding fails a run of sc.
func (sc *script) failsOn(f grid.Finding) bool {
	return f.Severity == grid.Error || (sc.fatal != nil && f.Same(*sc.fatal))
}

// errors returns the findings that fail the run.
func (r *run) errors() []grid.Finding {
	return slices.DeleteFunc(slices.Clone(r.findings), func(f grid.Finding) bool { return !r.failsOn(f) })
}

func (r *run) failed() bool { return r.err != nil || slices.ContainsFunc(r.findings, r.failsOn) }

// hung reports whether the run ended in a hang.
func (r *run) hung() bool { return slices.ContainsFunc(r.findings, isHang) }

func isHang(f grid.Finding) bool { return f.Kind == grid.NoProgress && f.Severity == grid.Error }

// like returns a test for findings of the same defect as f. Where the threads of a hang are caught is a matter of chance.
func like(f grid.Finding) func(grid.Finding) bool {
	return func(g grid.Finding) bool { return f.Same(g) || (isHang(f) && isHang(g)) }
}

// failsLike reports whether r has the first Error finding of o and its cause, or if o has none, the failure of its body.
func (r *run) failsLike(o *run) bool {
	if errs := o.errors(); len(errs) > 0 {
		has := func(f grid.Finding) bool { return slices.ContainsFunc(r.errors(), like(f)) }
		// A fault that follows from a race has that one's fix. A run that has lost the race would explain it otherwise.
		i := slices.IndexFunc(errs, func(f grid.Finding) bool { return f.Kind == grid.DataRace && f.Fix == errs[0].Fix })
		return has(errs[0]) && (i < 0 || has(errs[i]))
	}
	var got, want *testFailure
	if errors.As(o.err, &want) {
		return errors.As(r.err, &got) && got.at == want.at
	}
	return r.err != nil
}

// public returns a finding of the search's own.
func (s *search) public(f core.Finding) grid.Finding { return bridge.Finding(f.Quoted(s.source)) }

// simulate makes a run of sc under c, which must be new. More are further listeners.
func (s *search) simulate(sc script, c choice.Chooser, more ...event.Listener) *run {
	r := &run{script: sc}
	if s.counting {
		more = append(more, &r.meter)
	} else {
		r.results, r.absences.allowed = newResults(), s.allowedLanes()
		more = append(more, &witness{&r.meter, r.results, &r.absences})
	}
	pooled := bridge.Option(func(settings *setup.Settings) { settings.Sim.Pool = &s.workers })
	d := grid.NewDevice(append([]grid.Option{r.output(), pooled}, r.options(s.on, c, more...)...)...)
	engine := bridge.Device(d).Engine
	root := func() string { return fmt.Sprintf("/gridtest.(*run).mark(%p", r) }
	if f := sim.AwaitHost(engine, s.start(r, d), root); f != nil {
		return &run{script: sc, findings: []grid.Finding{bridge.Finding(*f)}, lost: true, results: newResults()}
	}
	if sim.IsLost(engine) {
		return &run{script: sc, err: r.err, log: r.log, findings: r.findings, lost: true, results: newResults()}
	}
	if s.ballast.add(r.meter.cost()); r.results != nil {
		r.results.finish()
	}
	return r
}

// output keeps the start of what kernels print.
func (r *run) output() grid.Option { return grid.WithOutput(head{&r.printed}) }

type head struct{ *strings.Builder }

const maxPrinted = 64 << 10

func (h head) Write(p []byte) (int, error) {
	h.Builder.Write(p[:min(len(p), maxPrinted-h.Len())])
	return len(p), nil
}

// start calls the body on a goroutine of its own, which FailNow may end, and then closes d.
func (s *search) start(r *run, d *grid.Device) (done <-chan struct{}) {
	ended := make(chan struct{})
	go r.call(s.body, d, ended)
	return ended
}

// mark calls the body in a frame by which a dump of the goroutines tells r from other runs.
//
//go:noinline
func (r *run) mark(body func(*grid.Device, *run), d *grid.Device) {
	body(d, r)
	runtime.KeepAlive(r) // a dump shows only the arguments that are still in use
}

func (r *run) call(body func(*grid.Device, *run), d *grid.Device, ended chan<- struct{}) {
	defer close(ended)
	returned := false
	defer func() {
		if p := recover(); p != nil {
			r.err = errors.Join(r.err, panicError(p))
		}
		r.exited = !returned && r.err == nil && !r.skipped
		r.close(d)
	}()
	r.mark(body, d)
	returned = true
}

// close closes a device and the peers that have had work, and takes their findings.
func (r *run) close(d *grid.Device) {
	err := d.Close()
	r.findings = d.Findings()
	for _, peer := range r.meter.peers {
		if !peer.Closed.Swap(true) {
			err = errors.Join(err, bridge.Error(peer.Engine.Close()))
		}
		for _, f := range peer.Engine.Findings() {
			r.findings = append(r.findings, bridge.Finding(f))
		}
	}
	for _, f := range r.findings {
		if isUnused(f) {
			r.unused = append(r.unused, f)
		}
	}
	r.findings = slices.DeleteFunc(r.findings, isUnused)
	if r.skipped || errors.As(r.err, new(*testFailure)) {
		// A kernel that has called FailNow has said why.
		r.findings = slices.DeleteFunc(r.findings, func(f grid.Finding) bool {
			return f.Kind == grid.Panic && len(f.Sites) > 0 && f.Sites[0].Op == "Goexit"
		})
	} else if !r.failed() {
		r.err = err
	}
}

// panicError must be called while the panic is under way.
func panicError(p any) error {
	if f, ok := p.(grid.Finding); ok {
		file, line := core.UserLine(core.Callers())
		return fmt.Errorf("%s: the body panicked: %w", position(file, line), f)
	}
	_, stack, _ := strings.Cut(string(debug.Stack()), "\npanic(")
	if err, ok := p.(error); ok {
		return fmt.Errorf("the body panicked: %w\npanic(%s", err, stack)
	}
	return fmt.Errorf("the body panicked: %v\npanic(%s", p, stack)
}
