package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/ptx"
	"github.com/simt/simt/internal/ptx/argument"
	"github.com/simt/simt/internal/ptx/nvcc"
	"github.com/simt/simt/internal/ptx/stamp"
)

// prepare turns the command line into a launch, or says what it lacks.
func (c *checkCommand) prepare(file string, args []string) (*argument.Launch, error) {
	earlier, err := parseEarlier(c.after, c.config)
	if err != nil {
		return nil, err
	}
	compiled, dir, err := c.compile(file, earlier)
	if err != nil {
		return nil, err
	}
	c.callsPrintf = bytes.Contains(compiled.PTX, []byte("vprintf"))
	l := &argument.Launch{Config: c.config}
	if l.Module, err = loadModule(filepath.Join(dir, withExtension(filepath.Base(file), ".ptx")), compiled.PTX); err != nil {
		return nil, err
	}
	if l.Kernel, err = chooseKernel(l.Module, file, cmp.Or(compiled.Mangled[c.kernel], c.kernel)); err != nil {
		return nil, err
	}
	if l.Kernel.Err != nil {
		return nil, l.Kernel.Err
	}
	source := readSources(dir, compiled.Sources)
	params := argument.Parameters(source, l.Kernel)
	var declarations []string
	for _, p := range params {
		declarations = append(declarations, p.Declaration)
	}
	advice := fmt.Sprintf("Host code never runs, so give the shape with -grid and -block, and after the file an argument for each parameter of\n  %s(%s)",
		l.Kernel.Name, strings.Join(declarations, ", "))
	switch {
	case c.config.Grid == grid.Dim3{} || c.config.Block == grid.Dim3{}:
		return nil, usageError("the launch has no shape. " + advice)
	case len(args) != len(params):
		return nil, usageError(fmt.Sprintf("the kernel takes %s, not %d. %s", counted(len(params), "argument"), len(args), advice))
	}
	if err := c.parseArguments(l, params, args); err != nil {
		return nil, err
	}
	for _, e := range earlier {
		if err := e.addTo(l, cmp.Or(compiled.Mangled[e.kernel], e.kernel), source); err != nil {
			return nil, usageError(fmt.Sprintf("-after %s: %v", e.text, err))
		}
	}
	return l, nil
}

// compile returns the PTX of a file, and the directory from which its paths start.
func (c *checkCommand) compile(file string, earlier []earlierLaunch) (compiled *nvcc.Result, dir string, err error) {
	o := c.compiler
	if !isPTX(file) {
		o.Kernels = []string{c.kernel}
		for _, e := range earlier {
			o.Kernels = append(o.Kernels, e.kernel)
		}
		compiled, err = nvcc.Compile(file, ".", o)
		return compiled, ".", err
	}
	if o.Includes != nil || o.Defines != nil || o.Flags != nil || o.Optimise || o.Arch != defaultArch {
		return nil, "", usageError(fmt.Sprintf("%s is compiled already, so -I, -D, -O, -arch, -std and -nvcc would do nothing", file))
	}
	text, err := os.ReadFile(file)
	sources := stamp.Read(text).Sources
	if sources == nil { // it was made in another way, most likely from the .cu beside it
		sources = []stamp.Source{{Path: withExtension(filepath.Base(file), ".cu")}}
	}
	return &nvcc.Result{PTX: text, Sources: sources}, filepath.Dir(file), err
}

func chooseKernel(m *ptx.Module, file, name string) (ptx.KernelInfo, error) {
	switch kernels := m.Kernels(); {
	case len(kernels) == 0:
		return ptx.KernelInfo{}, noKernel(file)
	case name != "":
		return m.Lookup(name)
	case len(kernels) > 1:
		return ptx.KernelInfo{}, usageError(fmt.Sprintf("%s has %d kernels; choose one with -k:\n%s", file, len(kernels), listKernels(m)))
	default:
		return kernels[0], nil
	}
}

// readSources joins those that are at hand.
func readSources(dir string, sources []stamp.Source) string {
	var all strings.Builder
	for _, s := range sources {
		text, _ := os.ReadFile(filepath.Join(dir, s.Path))
		all.Write(append(text, '\n'))
	}
	return all.String()
}

func (c *checkCommand) parseArguments(l *argument.Launch, params []argument.Parameter, args []string) error {
	var buffers []string
	for i, p := range params {
		a, err := argument.ParseFor(p.Refine(l.Kernel.Params[i]), args[i], uint64(1+i))
		if err != nil {
			return usageError(fmt.Sprintf("argument %d, %s, for %s: %v", i+1, args[i], p.Declaration, err))
		}
		l.Arguments, buffers = append(l.Arguments, argument.Named{Name: p.Name, Argument: a}), append(buffers, a.BufferNames(p.Name)...)
	}
	for i, setting := range c.variables {
		name, text, _ := strings.Cut(setting, "=")
		a, err := argument.Parse(text, uint64(1+len(args)+i))
		if err != nil {
			return usageError(fmt.Sprintf("-set %s: %v", setting, err))
		}
		l.Variables = append(l.Variables, argument.Named{Name: name, Argument: a})
	}
	for _, kind := range c.allowedOnAll {
		for _, name := range buffers {
			c.device = append(c.device, grid.Allow(kind, name))
		}
	}
	for _, name := range c.printed {
		if !slices.Contains(buffers, name) {
			return usageError(fmt.Sprintf("there is no buffer %q to print: the buffers are %q", name, buffers))
		}
	}
	return nil
}
