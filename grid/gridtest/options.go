package gridtest

import (
	"fmt"
	"slices"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/setup"
)

// An Option sets up a search. The zero Option does nothing.
type Option struct{ apply func(*config) }

type config struct {
	runs          int // 0 leaves it to the budget
	seed          uint64
	on            []grid.Option
	archs         []grid.Arch
	parallel      bool
	exhaustive    bool
	simulatedOnly bool
	onGPU         bool
	warningsFail  bool
	progress      func(runs int)
	choices       []byte // not nil if a fuzzer decides
	traceDir      string
	err           error

	device setup.Settings // what on amounts to
}

// Runs sets how many schedules to try on each card. The default is as many as take
// about half a second, or three seconds for the first eight, and at most 4000.
// It is counted in steps, so it is the same on every machine.
func Runs(n int) Option {
	return Option{func(c *config) {
		if c.runs = n; n < 1 {
			c.err = fmt.Errorf("gridtest.Runs(%d): there must be at least one run", n)
		}
	}}
}

// Seed sets the seed of the first run, from which the others follow. The default is 0.
func Seed(s uint64) Option { return Option{func(c *config) { c.seed = s }} }

// On adds options to the device of every run. The run's own seed replaces that of [grid.Simulate].
func On(opts ...grid.Option) Option {
	return Option{func(c *config) { c.on = append(c.on, opts...) }}
}

// Archs searches on each of the cards in turn, or on all five if none is given.
// They share the default budget. A body can ask [grid.Device.Arch] which it is on.
func Archs(archs ...grid.Arch) Option {
	if len(archs) == 0 {
		archs = []grid.Arch{grid.Hopper, grid.Turing, grid.Pascal, grid.Maxwell, grid.Kepler}
	}
	return Option{func(c *config) { c.archs = archs }}
}

// Parallel lets runs overlap, one on each core. The body must then be safe to call from
// several goroutines: it may not write what it captures. The report is the same without it.
func Parallel() Option { return Option{func(c *config) { c.parallel = true }} }

// Exhaustive tries every schedule and every stale read, leaving out those that only reorder
// independent steps or spin for longer. It suits kernels in which a few threads contend.
// [Report.Coverage] says whether it finished. It gives up after [Runs] runs. By default it
// gives up after about two seconds' worth of steps, and [Run] and [Explore] then sample as usual.
func Exhaustive() Option { return Option{func(c *config) { c.exhaustive = true }} }

// SimulatedOnly leaves out the native run of [Run].
func SimulatedOnly() Option { return Option{func(c *config) { c.simulatedOnly = true }} }

// FailOnWarnings makes a search that finds no error fail on its first warning, as the flag
// -simt.fail-on-warnings does. What [grid.Allow] silences is no warning.
func FailOnWarnings() Option { return Option{func(c *config) { c.warningsFail = true }} }

// Progress calls f after each schedule, with the number tried so far, on the goroutine that began the search.
func Progress(f func(runs int)) Option { return Option{func(c *config) { c.progress = f }} }

// Choices makes one run on each card, which takes its schedule from data. It is for
// fuzz targets that have inputs of their own; others can call [Fuzz].
func Choices(data []byte) Option {
	data = append([]byte{}, data...)
	return Option{func(c *config) { c.choices = data }}
}

// Trace writes an HTML trace of a failure into dir, as the flag -simt.trace does.
func Trace(dir string) Option { return Option{func(c *config) { c.traceDir = dir }} }

func configure(opts []Option) config {
	var c config
	for _, o := range opts {
		if o.apply != nil {
			o.apply(&c)
		}
	}
	c.device.Arch = core.Arch(grid.Hopper)
	bridge.Apply(&c.device, c.on...)
	if c.archs == nil {
		c.archs = []grid.Arch{grid.Arch(c.device.Arch)}
	}
	c.parallel = c.parallel && !c.listened()
	return c
}

// listened reports whether every run feeds a listener of the user's, such as a profiler.
func (c *config) listened() bool { return len(c.device.Sim.Listeners) > 0 }

func (c *config) allows(k grid.Kind, buffer string) bool {
	return slices.Contains(c.device.Allowed, core.Allowance{Kind: core.Kind(k), Buffer: buffer})
}
