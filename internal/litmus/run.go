package litmus

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/sim"
)

// DefaultRuns is enough to reach any target that the simulator can.
const DefaultRuns = 1000

// A run is given up after longLoops backward jumps in all. Once a test has shown
// by enoughHangs such runs that it can hang, the others are given up after shortLoops.
const longLoops, shortLoops, enoughHangs = 1 << 16, 1 << 7, 3

// A Result is the histogram of a test's final states.
type Result struct {
	Outcomes []Outcome // in the order of their values
	// Unfinished counts the runs in which a thread did not end. They have no outcome.
	Unfinished int
}

// An Outcome is one final state, as far as the condition looks at it.
type Outcome struct {
	State  string // such as "P1:r0=1 x=2"
	Runs   int
	Target bool // it meets the condition of exists or ~exists, or breaks that of forall

	values []int64
}

// Reached returns how many runs ended in the target state.
func (r Result) Reached() (runs int) {
	for _, o := range r.Outcomes {
		if o.Target {
			runs += o.Runs
		}
	}
	return runs
}

// machine is PTX's: its system-scope atomics are atomic across devices. Tests race on purpose, so it has no checkers.
func machine() gridtest.Option {
	arch := grid.Hopper
	arch.HostAtomics = true
	return gridtest.On(grid.WithArch(arch), bridge.Option(func(o *core.Options) { o.Extra = append(o.Extra, sim.Unchecked{}) }))
}

// Run runs a test that is not skipped, under the schedules that opts ask for.
func (t *Test) Run(opts ...gridtest.Option) (Result, error) {
	var result Result
	var failure error
	devices, states := t.blocks(), map[string][]int64{}
	counts, report := gridtest.Outcomes(func(d *grid.Device) (string, error) {
		e := execution{Test: t, devices: devices, loops: longLoops}
		if result.Unfinished >= enoughHangs {
			e.loops = shortLoops
		}
		values, err := e.run(d)
		switch {
		case errors.Is(err, errUnfinished):
			result.Unfinished++
		case err != nil:
			failure = err
		}
		key := t.state(values)
		if err == nil {
			states[key] = values
		}
		return key, err
	}, append(opts, machine())...)
	if report.Runs == 0 || failure == nil && result.Unfinished == 0 {
		failure = report.Err()
	}
	if failure != nil {
		return Result{}, fmt.Errorf("running %s: %w", t.Name, failure)
	}

	for state, runs := range counts {
		values := states[state]
		result.Outcomes = append(result.Outcomes, Outcome{state, runs, t.target(values), values})
	}
	slices.SortFunc(result.Outcomes, func(a, b Outcome) int { return slices.Compare(a.values, b.values) })
	return result, nil
}

func (t *Test) state(values []int64) string {
	parts := make([]string, len(values))
	for i, v := range values {
		parts[i] = t.cellName(t.observed[i]) + "=" + strconv.FormatInt(v, 10)
	}
	return strings.Join(parts, " ")
}
