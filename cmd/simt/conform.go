package main

import (
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/simt/simt/grid/gpu"
	"github.com/simt/simt/internal/translate/conform"
)

func init() {
	register(command{
		name: "conform", args: "[flags] [packages]", summary: "check exported kernels against a real GPU",
		help: `It runs the packages' tests and records their launches of //simt:kernel types,
builds the exported kernels with nvcc, repeats each launch on the GPU, and
compares the results with the CPU's.

The steps share the directory of -o, and can run on different machines:

  simt conform -o DIR -steps record ./...    needs Go
  simt conform -o DIR -steps build           needs nvcc; without a GPU, give -arch
  simt conform -o DIR -steps run             needs a GPU`,
		page: "conformance.md",
		setup: func(fs *flag.FlagSet) runFunc {
			c := &conformance{tags: tagsFlag(fs), record: conform.RecordOptions{Seeds: 16}}
			fs.StringVar(&c.dir, "o", "", "the `directory` for sources, recordings and programs (default a temporary one)")
			fs.StringVar(&c.steps, "steps", "record,build,run", "a `list` of the steps to take")
			fs.StringVar(&c.record.Run, "run", "", "record: run only the tests that match this `regexp`")
			fs.BoolVar(&c.record.Main, "main", false, "record: run the packages' programs, not their tests")
			fs.BoolVar(&c.record.Export.Check, "bounds", false, "record: export with bounds checks")
			alias(fs, "check", "bounds")
			fs.IntVar(&c.record.Launches, "launches", 6, "record: at most `N` launches of a kernel, from each package")
			runsFlag(fs, &c.record.Seeds, 0, "record: try `N` schedules of each launch, which show what depends on the schedule")
			alias(fs, "seeds", "runs")
			fs.DurationVar(&c.record.Budget, "budget", 2*time.Second, "record: the most `time` for a launch's simulated runs")
			fs.StringVar(&c.build.Arch, "arch", "native", "build: nvcc's `target`, such as sm_90")
			nvccFlag(fs, &c.build.Flags, "build: further `flags` for nvcc; give those of your own build")
			fs.IntVar(&c.run.Repeats, "repeat", 10, "run: repeat each launch `N` times")
			fs.Float64Var(&c.run.Tolerance, "tolerance", 1e-5, "run: the `error` allowed in a float, relative to it or to a small one in its buffer")
			fs.DurationVar(&c.run.Timeout, "timeout", 10*time.Second, "run: the most `time` for one launch")
			fs.BoolVar(&c.run.Sanitize, "sanitize", false, "run: also run under compute-sanitizer, unless the simulator found an error")
			fs.BoolVar(&c.run.Lenient, "lenient", false, "run: pass a kernel that could not be compared in full")
			fs.BoolVar(&c.isWorker, "worker", false, "") // for the run step, which launches in processes of its own
			return c.do
		},
	})
}

type conformance struct {
	dir, steps string
	tags       *string
	isWorker   bool

	record conform.RecordOptions
	build  conform.BuildOptions
	run    conform.RunOptions
}

func (c *conformance) do(call *call) error {
	patterns, stdout := call.args, call.stdout
	if c.isWorker {
		call.progress.stop() // the parent reads what this process writes
		return conform.Work(patterns, c.run.Repeats, c.run.Timeout)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	c.run.Worker = []string{self, "conform", "-worker"}
	order, asked := []string{"record", "build", "run"}, strings.Split(c.steps, ",")
	for _, step := range asked {
		if !slices.Contains(order, step) {
			return usageError(fmt.Sprintf("there is no step %q: the steps are record, build and run", step))
		}
	}
	switch all := !slices.ContainsFunc(order, func(step string) bool { return !slices.Contains(asked, step) }); {
	case c.dir == "" && !all:
		return usageError("-steps needs -o DIR, to keep what one step leaves for the next")
	case len(patterns) > 0 && !slices.Contains(asked, "record"):
		return usageError("only the record step takes packages")
	case c.record.Launches < 1 || c.run.Repeats < 1 || c.run.Timeout < time.Second:
		return usageError("-launches and -repeat must be at least 1, and -timeout at least 1s")
	case c.run.Tolerance < 0 || c.run.Tolerance >= 1 || math.IsNaN(c.run.Tolerance):
		return usageError("-tolerance must be from 0 to below 1")
	case c.dir == "":
		if c.dir, err = os.MkdirTemp("", "simt-conform"); err != nil {
			return err
		}
		defer os.RemoveAll(c.dir)
	}
	// With no card, nvcc would take "native" for an old one and fail in the headers, and only after all the tests had run.
	if slices.Contains(asked, "build") && c.build.Arch == "native" {
		if _, err := gpu.Cards(); err != nil {
			return fmt.Errorf("%w\nTo run on another machine's card, give -o DIR -steps record,build -arch sm_90 here, and -o DIR -steps run there", err)
		}
	}
	c.record.Tags = *c.tags
	steps := map[string]func() error{
		"record": func() error { return conform.Record(c.dir, patterns, c.record, stdout) },
		"build":  func() error { return conform.Build(c.dir, c.build, stdout) },
		"run":    func() error { return conform.Run(c.dir, c.run, stdout) },
	}
	for _, step := range order {
		if !slices.Contains(asked, step) {
			continue
		}
		call.progress.set("in the " + step + " step")
		if err := steps[step](); err != nil {
			return err
		}
	}
	return nil
}
