package main

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/grid/trace"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/ptx/argument"
	"github.com/simt/simt/internal/ptx/nvcc"
	"github.com/simt/simt/internal/setup"
)

func init() {
	register(command{
		name: "check", args: "[flags] -grid BLOCKS -block THREADS FILE.cu|FILE.ptx ARGUMENT...",
		summary: "find races and other bugs in a CUDA kernel, with no GPU",
		help: `It launches one kernel under many schedules, with every checker on. Host code
never runs: the flags give the launch, and an ARGUMENT gives each parameter.

` + argument.Syntax + `

  simt check -k reduce -grid 4 -block 256 reduce.cu 'f32[1000]=rand' 'f32[1]=0' 1000`,
		page:     "ptx.md",
		likeNvcc: true,
		setup: func(fs *flag.FlagSet) runFunc {
			c := &checkCommand{}
			fs.StringVar(&c.kernel, "k", "", "the `kernel`, if there are several; a template is instantiated: 'reduce<float, 256>'")
			fs.Func("grid", "the `blocks` of the grid: X, X,Y or X,Y,Z", func(text string) error { return parseShape(&c.config.Grid, text) })
			fs.Func("block", "the `threads` of a block: X, X,Y or X,Y,Z", func(text string) error { return parseShape(&c.config.Block, text) })
			fs.IntVar(&c.config.SharedBytes, "shared", 0, "the `bytes` of dynamic shared memory")
			fs.BoolVar(&c.config.Cooperative, "cooperative", false, "launch as cudaLaunchCooperativeKernel does")
			fs.Func("cluster", "the `blocks` of a cluster, unless the kernel has __cluster_dims__", func(text string) error { return parseShape(&c.config.Cluster, text) })
			listFlag(fs, &c.after, "after", "make the kernel a programmatic dependent of this `launch`, as in 'fill<<<4, 256>>>(x, 1000)', where x is one of its own parameters")
			listFlag(fs, &c.variables, "set", "set a __device__ or __constant__ variable: `NAME=ARGUMENT`, as in 'taps=f32[5]=rand'")
			runsFlag(fs, &c.runs, 1, "try `N` schedules (default about half a second's worth, the same on every machine)")
			seedFlag(fs, "start with the schedule of this `seed`", func(seed uint64) { c.seed = seed })
			cardFlag(fs, "hopper", func(card grid.Arch) { c.device = append(c.device, grid.WithArch(card)) })
			fs.Func("allow", "silence the races at a line, `FILE:LINE=REASON`; or KIND:BUFFER, as in ScheduleDependent:out, with * for every argument's; may be repeated", c.allow)
			fs.BoolVar(&c.warningsFail, "fail-on-warnings", false, "exit with 1 on a warning too")
			listFlag(fs, &c.printed, "print", "print the `buffer` of this parameter after the launch")
			fs.StringVar(&c.trace, "trace", "", "write to this `file` an HTML page that steps through the failing run, or else the first")
			fs.BoolVar(&c.json, "json", false, "print the verdict as one JSON object")
			compilerFlags(fs, &c.compiler)
			return func(call *call) error {
				c.flags = flagsBut(fs, call.flags, "seed", "runs", "json", "trace")
				return c.run(call)
			}
		},
	})
}

type checkCommand struct {
	kernel             string
	config             grid.Config
	variables, printed []string
	after              []string
	compiler           nvcc.Options
	device             []grid.Option
	allowedOnAll       []grid.Kind // of the arguments' buffers
	runs               int
	seed               uint64
	warningsFail, json bool
	trace              string

	flags       []string // those that say what to check, for the command that repeats a finding
	callsPrintf bool
}

func parseShape(shape *grid.Dim3, text string) error {
	sizes := [3]int{1, 1, 1}
	for i, field := range strings.Split(strings.ReplaceAll(text, "x", ","), ",") {
		n, err := strconv.Atoi(strings.TrimSpace(field))
		if err != nil || n < 1 || i >= len(sizes) {
			return errors.New("a shape is up to three sizes from 1, such as 256 or 16,16")
		}
		sizes[i] = n
	}
	*shape = grid.Dim(sizes[0], sizes[1:]...)
	return nil
}

// allowedKinds are those that -allow can silence, by their names in package grid.
var allowedKinds = map[string]grid.Kind{
	"DataRace": grid.DataRace, "BarrierDivergence": grid.BarrierDivergence, "UninitialisedRead": grid.UninitialisedRead, "BadMask": grid.BadMask,
	"IncoherentRead": grid.IncoherentRead, "UndefinedLane": grid.UndefinedLane, "AssumedConvergence": grid.AssumedConvergence, "ScheduleDependent": grid.ScheduleDependent,
}

func (c *checkCommand) allow(text string) (err error) {
	var option grid.Option
	name, buffer, _ := strings.Cut(text, ":")
	kind, isKind := allowedKinds[name]
	switch last := strings.LastIndex(text, "="); {
	case last >= 0:
		option = grid.AllowAt(grid.DataRace, text[:last], text[last+1:])
	case isKind && buffer == "*":
		c.allowedOnAll = append(c.allowedOnAll, kind)
		return nil
	case isKind:
		option = grid.Allow(kind, buffer)
	default:
		return fmt.Errorf("it is FILE:LINE=REASON, or KIND:BUFFER with a kind of %s", strings.Join(slices.Sorted(maps.Keys(allowedKinds)), ", "))
	}
	// An invalid option panics when it is applied.
	defer func() {
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	bridge.Apply(new(setup.Settings), option)
	c.device = append(c.device, option)
	return nil
}

func (c *checkCommand) run(call *call) error {
	v, err := c.check(call.args, call.progress)
	if err != nil {
		v = &verdict{Verdict: notChecked, Error: err.Error()}
	}
	var printErr error
	if c.json {
		printErr = v.writeJSON(call.stdout)
	} else if err == nil {
		printErr = v.writeText(call.stdout)
	}
	if err := errors.Join(err, printErr); err != nil {
		return exitError{exitNoVerdict, err}
	}
	if v.Verdict == failed {
		return exitError{code: exitFailure}
	}
	return nil
}

func (c *checkCommand) check(args []string, progress *progress) (*verdict, error) {
	if len(args) == 0 {
		return nil, usageError("it needs a .cu or .ptx file")
	}
	progress.set("loading " + args[0])
	l, err := c.prepare(args[0], args[1:])
	if err != nil {
		return nil, err
	}
	if err := makeRoomForTrace(c.trace); err != nil {
		return nil, err
	}
	options := []gridtest.Option{
		gridtest.On(c.device...), gridtest.Seed(c.seed), gridtest.Parallel(),
		gridtest.Progress(func(runs int) { progress.set(counted(runs, "schedule") + " tried") }),
	}
	if c.runs > 0 {
		options = append(options, gridtest.Runs(c.runs))
	}
	if c.warningsFail {
		options = append(options, gridtest.FailOnWarnings())
	}
	progress.set("running the first schedule")
	report := gridtest.Explore(l.Run, options...)
	if err := report.Err(); err != nil && (report.Failure == nil || !isAboutTheKernel(report)) {
		return nil, refusal(report)
	}
	v := c.judge(l, report, args)
	return v, c.show(l, report.Failure, v)
}

// isAboutTheKernel says whether a failed search found a bug, and not that the launch cannot be made.
func isAboutTheKernel(report gridtest.Report) bool {
	var f grid.Finding
	if !errors.As(report.Failure, &f) {
		return false
	}
	byHost := len(f.Sites) == 0 && (f.Kind == grid.BadArgument || f.Kind == grid.OutOfMemory)
	return !byHost && f.Kind != grid.BadLaunch && f.Kind != grid.Unsupported
}

// refusal is the cause of a failure, without the story of its schedule.
func refusal(report gridtest.Report) error {
	if report.Failure == nil {
		return report.Err()
	}
	cause := report.Failure.Unwrap()[0].Error()
	return errors.New(strings.NewReplacer("set Config.Cooperative", "give -cooperative", "set Config.Cluster", "give -cluster").Replace(cause))
}

// show repeats the failing run, or else the first, for what only one run has: its page, its buffers and what it prints.
func (c *checkCommand) show(l *argument.Launch, failure *gridtest.Failure, v *verdict) error {
	if c.trace == "" && c.printed == nil && !c.callsPrintf {
		return nil
	}
	output := new(strings.Builder)
	options := []grid.Option{grid.WithOutput(output)}
	recorder := &trace.Recorder{Title: l.Kernel.Name}
	if c.trace != "" {
		options = append(options, recorder.Option())
	}
	var d *grid.Device
	if failure != nil {
		d = failure.Device(options...)
	} else {
		// The search has shown that the values of any unwritten memory that is read do not matter.
		excuse := bridge.Option(func(s *setup.Settings) { s.Check.ExcuseGarbage = func(core.Finding) bool { return true } })
		d = grid.NewDevice(slices.Concat(c.device, options, []grid.Option{grid.Simulate(c.seed), excuse})...)
	}
	defer d.Close()
	for i, numbers := range l.Results(d, c.printed) {
		v.Buffers = append(v.Buffers, printedBuffer{c.printed[i], numbers})
	}
	v.Output = output.String()
	if c.trace == "" {
		return nil
	}
	recorder.Add(v.Findings...)
	v.Trace = c.trace
	return recorder.WriteFile(c.trace)
}
