// Package compiler is simt gen. It compiles each marked kernel in four steps:
// package lower turns its Go into the program of one thread, passes makes that
// the program of a block, emit spells it, and vector adds vector code to its loops.
//
// This package decides which files that makes, and records in them what the code
// depends on, so that package genv1 can refuse to run it once it is stale:
//
//	builds.go      loads the packages, under each set of build settings that matters
//	kernel.go      compiles one kernel
//	operator.go    finds the functions that package algo may be given
//	report.go      says what became of it
//	uses.go        finds the declarations that it depends on
//	text.go        says which of those the program can embed, and sums them
//	names.go       finds the names that must stay undeclared
//	witness.go     has Go's compiler vouch for those whose source the program will lack
//	unit.go        writes the kernels' files, with entry.go for each kernel
//	gpu.go         does all that for the code of a GPU, with gpuentry.go
//	needs.go       gathers what the kernels of a module need of each package
//	source.go      writes the files that provide that
//	validate.go    builds it all, before files.go changes anything
package compiler

import (
	"errors"
	gobuild "go/build"
	"go/types"
	"os"
	"path/filepath"
	"slices"

	"github.com/simt/simt/internal/translate/front"
)

// A Result is what simt gen has to do and to say.
type Result struct {
	// Changes holds, by path, each file that is not as it should be. Nil contents ask for its removal.
	Changes  map[string][]byte
	Reports  []*Report
	Warnings []error

	Operators []*OperatorReport
}

type generator struct {
	gpu         GPU
	progress    func(doing string)
	builds      []*build // the first has the settings that were asked for
	directories map[string]*directory
	warnings    []error
}

// Generate compiles the kernels of the packages that the patterns name. It changes no file.
func Generate(c front.Config, patterns ...string) (*Result, error) {
	return GenerateWith(c, Options{Progress: func(string) {}}, patterns...)
}

// Options are what the command adds to [Generate].
type Options struct {
	GPU      GPU
	Progress func(doing string) // is called as each long step begins
}

// GenerateWith is Generate with options.
func GenerateWith(c front.Config, o Options, patterns ...string) (*Result, error) {
	c.Tests = true
	if sizes := types.SizesFor("gc", gobuild.Default.GOARCH); sizes != nil && sizes.Sizeof(types.Typ[types.Int]) < 8 {
		c.Platform = gobuild.Default.GOOS + "/amd64" // generated code is for 64 bits, wherever gen runs
	}
	patterns, err := wholePackages(patterns)
	if err != nil {
		return nil, err
	}
	for {
		r, err := generate(c, o, patterns)
		outdated, ok := errors.AsType[outdatedPackages](err)
		if !ok {
			return r, err
		}
		patterns = append(patterns, outdated...)
	}
}

// wholePackages replaces files by their directories, since the generated files are the whole package's.
func wholePackages(patterns []string) ([]string, error) {
	if len(patterns) == 0 {
		return []string{"."}, nil
	}
	patterns = slices.Clone(patterns)
	for i, p := range patterns {
		if info, err := os.Stat(p); err == nil && !info.IsDir() {
			if patterns[i], err = filepath.Abs(filepath.Dir(p)); err != nil {
				return nil, err
			}
		}
	}
	return patterns, nil
}

func generate(c front.Config, o Options, patterns []string) (*Result, error) {
	g := &generator{gpu: o.GPU, progress: o.Progress, directories: map[string]*directory{}}
	first, err := g.load(c, patterns...)
	if err != nil {
		return nil, err
	}
	g.builds = []*build{first}
	g.loadOtherBuilds()
	// Each round that fails drops a kernel or a build, so this ends.
	for {
		p, err := g.plan()
		if err == nil {
			g.progress("building the generated code")
			err = g.validate(p)
		}
		if err == nil {
			return &Result{Changes: p.changes, Reports: g.reports(), Warnings: g.warnings, Operators: g.operatorReports()}, nil
		}
		if !errors.Is(err, errReplan) {
			return nil, err
		}
	}
}

// errReplan says that a kernel or a build has turned out to be refused, so that the files will differ.
var errReplan = errors.New("the plan has changed")

// reports returns one for each kernel's Run: that of the first build to have it.
func (g *generator) reports() []*Report {
	var reports []*Report
	for _, b := range g.builds {
		for _, k := range b.kernels {
			same := func(r *Report) bool { return r.Name == k.Report.Name && r.Declared == k.Declared }
			if !slices.ContainsFunc(reports, same) {
				reports = append(reports, k.Report)
			}
		}
	}
	return reports
}
