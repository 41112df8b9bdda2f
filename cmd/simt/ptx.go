package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/simt/simt/internal/ptx/nvcc"
	"github.com/simt/simt/internal/ptx/stamp"
)

func init() {
	register(command{
		name: "ptx", args: "[flags] FILE.cu",
		summary: "compile CUDA to PTX, for package grid/ptx",
		help: `It runs nvcc, which needs no GPU, and lists the kernels. The default keeps every
access to memory, since the optimiser hides races. Check the PTX in beside its
source: tests then need Go alone, and fail when the source has changed.`,
		page:     "ptx.md",
		likeNvcc: true,
		setup: func(fs *flag.FlagSet) runFunc {
			var c ptxCommand
			fs.StringVar(&c.output, "o", "", "write this `file`, or with - the standard output (default the source's name, with .ptx)")
			listFlag(fs, &c.options.Kernels, "k", "instantiate this `kernel`, such as 'reduce<float, 256>'")
			compilerFlags(fs, &c.options)
			return c.run
		},
	})
}

type ptxCommand struct {
	output  string
	options nvcc.Options
}

func isPTX(file string) bool { return strings.EqualFold(filepath.Ext(file), ".ptx") }

func withExtension(file, extension string) string {
	return strings.TrimSuffix(file, filepath.Ext(file)) + extension
}

func (c *ptxCommand) run(call *call) error {
	args, stdout := call.args, call.stdout
	if len(args) != 1 || isPTX(args[0]) {
		return usageError("it takes one .cu file")
	}
	source := args[0]
	beside := withExtension(source, ".ptx")
	output := cmp.Or(c.output, beside)
	if output == "-" {
		output = filepath.Base(beside)
	} else if !isPTX(output) {
		return usageError(fmt.Sprintf("the name of the output, %s, must end in .ptx", output))
	}
	call.progress.set("compiling " + source + " with nvcc")
	text, mangled, err := c.compile(source, output)
	if err != nil {
		return err
	}
	module, err := loadModule(output, text)
	if err != nil {
		return err
	}
	for _, name := range c.options.Kernels {
		if _, err := module.Lookup(cmp.Or(mangled[name], name)); err != nil {
			return err
		}
	}
	if len(module.Kernels()) == 0 {
		return noKernel(source)
	}
	if c.output == "-" {
		_, err = stdout.Write(text)
		return err
	}
	if err := os.WriteFile(output, text, 0o666); err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "wrote %s, with:\n%s\n", output, listKernels(module))
	return err
}

// compile returns the text for the output, and the names in it of the instances that were asked for.
func (c *ptxCommand) compile(source, output string) (text []byte, mangled map[string]string, err error) {
	// A mistyped path must not leave its directory behind.
	if err := nvcc.CheckSource(source); err != nil {
		return nil, nil, err
	}
	dir := filepath.Dir(output)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, nil, err
	}
	compiled, err := nvcc.Compile(source, dir, c.options)
	if err != nil {
		return nil, nil, err
	}
	first := stamp.Stamp{Command: c.command(source, output), Sources: compiled.Sources}.String()
	return slices.Concat([]byte(first), compiled.PTX), compiled.Mangled, nil
}

// command is the one that makes the output again from the output's directory.
func (c *ptxCommand) command(source, output string) string {
	dir, _ := filepath.Abs(filepath.Dir(output)) // they have just served
	from := func(path string) string {
		path, _ = filepath.Abs(path)
		return nvcc.Relative(dir, path)
	}
	o := c.options
	words := []string{"simt", "ptx", "-o", filepath.Base(output)}
	for _, include := range o.Includes {
		words = append(words, "-I", from(include))
	}
	for _, macro := range o.Defines {
		words = append(words, "-D", macro)
	}
	for _, kernel := range o.Kernels {
		words = append(words, "-k", kernel)
	}
	if o.Arch != defaultArch {
		words = append(words, "-arch", o.Arch)
	}
	if o.Optimise {
		words = append(words, "-O")
	}
	if len(o.Flags) > 0 {
		words = append(words, "-nvcc", strings.Join(o.Flags, " "))
	}
	return shellCommand(append(words, from(source)))
}
