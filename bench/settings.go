package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simt/simt/grid"
)

// A setting is a way to run a peer that may make it faster.
type setting struct {
	environment []string
	options     []string  // for its compiler
	block       grid.Dim3 // unless it is zero, in place of the job's
	only        string    // the kernel that allows it, or else all do
}

// compilerVariable sets a variable that changes the code. The macro keeps PoCL's cache from giving it another's.
func compilerVariable(name, value string) setting {
	return setting{environment: []string{name + "=" + value}, options: []string{"-DWITH_" + name + "_" + value}}
}

// poCLSettings are tried in turn, each on top of those that have helped. None changes a kernel's results.
var poCLSettings = []setting{
	{environment: []string{"POCL_AFFINITY=1"}},
	{block: grid.Dim(4096), only: "saxpy"}, // these two have no barrier, so any work-group will do
	{block: grid.Dim(2048, 2), only: "stencil"},
	{options: []string{"-DWANT_UNROLL"}},
	compilerVariable("POCL_WORK_GROUP_METHOD", "cbs"),
	compilerVariable("POCL_FORCE_PARALLEL_OUTER_LOOP", "1"),
	compilerVariable("POCL_VECTORIZER_PREFER_VECTOR_WIDTH", "512"),
	compilerVariable("POCL_VECTORIZER_FORCE_VECTOR_WIDTH", "16"),
}

func (s setting) and(more setting) setting {
	s.environment = slices.Concat(s.environment, more.environment)
	s.options = slices.Concat(s.options, more.options)
	if more.block != (grid.Dim3{}) {
		s.block = more.block
	}
	return s
}

// shape returns a launch of the same threads in the setting's blocks, if they fit.
func (s setting) shape(c grid.Config) grid.Config {
	x, y := c.Grid.X*c.Block.X, c.Grid.Y*c.Block.Y
	if s.block == (grid.Dim3{}) || x%s.block.X != 0 || y%s.block.Y != 0 {
		return c
	}
	return grid.Config{Grid: grid.Dim(x/s.block.X, y/s.block.Y), Block: s.block}
}

func (s setting) String() string {
	words := slices.Clone(s.environment)
	if slices.Contains(s.options, "-DWANT_UNROLL") {
		words = append(words, "unrolled")
	}
	if s.block != (grid.Dim3{}) {
		words = append(words, fmt.Sprintf("work-groups of %d by %d", s.block.X, s.block.Y))
	}
	if words == nil {
		return "its defaults"
	}
	return strings.Join(words, ", ")
}

// bestSetting returns the sum of those settings that each saved time. One that fails, or gives a wrong result, saves none.
func bestSetting(kernel string, settings []setting, time func(setting) (float64, error)) (best setting) {
	if settings == nil {
		return best
	}
	least, _ := time(best) // if the defaults fail, that shows when they are timed in earnest
	for _, more := range settings {
		if more.only != "" && more.only != kernel {
			continue
		}
		if ns, err := time(best.and(more)); err == nil && ns < least {
			best, least = best.and(more), ns
		}
	}
	return best
}
