package main

import (
	"context"
	"flag"
	"fmt"
	"go/token"
	"os"
	"os/signal"
	"strings"

	"github.com/simt/simt/internal/ptx/nvcc"
	"github.com/simt/simt/internal/translate/port/job"
)

func init() {
	register(command{
		name: "port", args: "[flags] FILE.cu",
		summary: "turn CUDA kernels into Go, and test them against the originals",
		help: `It writes DIR/FILE.go, with a type for each kernel. It needs clang 19 or later, and
neither the CUDA toolkit nor host code that compiles. A kernel that cannot be ported
is named with the place, the reason and what to do instead; the others are still
written, and the exit code is 1. A file that you have edited is never overwritten.`,
		page:     "port.md",
		likeNvcc: true,
		setup: func(fs *flag.FlagSet) runFunc {
			var c portCommand
			fs.StringVar(&c.Dir, "o", ".", "write to this `directory`")
			fs.StringVar(&c.Package, "pkg", "", "the Go package's `name` (default that of the directory's files, or the directory's)")
			preprocessorFlags(fs, &c.Read.Includes, &c.Read.Defines)
			listFlag(fs, &c.Read.Kernels, "k", "also port this instance of a template `kernel`, such as 'reduce<float, 256>'")
			fs.StringVar(&c.Read.Arch, "arch", defaultArch, "the `target` that decides __CUDA_ARCH__")
			fs.StringVar(&c.Read.Standard, "std", "c++17", stdUsage)
			fs.BoolVar(&c.test, "test", false, "also write a test that compares each port with its original, and with nvcc the PTX for it")
			return c.run
		},
	})
}

type portCommand struct {
	job.Job
	test bool
}

func (c *portCommand) run(call *call) error {
	args, stdout, stderr := call.args, call.stdout, call.stderr
	if len(args) != 1 || isPTX(args[0]) {
		return usageError("it takes one .cu file")
	}
	if c.Package != "" && (!token.IsIdentifier(c.Package) || c.Package == "_") {
		return usageError(fmt.Sprintf("-pkg %q is not a name that a Go package can have", c.Package))
	}
	c.Source = args[0]
	call.progress.set("translating " + c.Source)
	if c.test {
		c.Compile = func(file string) ([]byte, error) {
			call.progress.set("compiling " + c.Source + " with nvcc, for the test")
			return c.compile(file)
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	report, err := c.Run(ctx)
	if err != nil {
		return err
	}
	if len(report.Written) > 0 {
		fmt.Fprintf(stdout, "wrote %s, with:\n", strings.Join(report.Written, ", "))
		for _, k := range report.Kernels {
			fmt.Fprintf(stdout, "  %s, from %s\n", k.Name, k.Func.Instance())
		}
	}
	for _, note := range report.Notes {
		fmt.Fprintf(stderr, "note: %s\n", note)
	}
	for _, problem := range report.Problems {
		fmt.Fprintln(stderr, problem)
	}
	if len(report.Problems) > 0 {
		return problemsFound(len(report.Problems))
	}
	return nil
}

// compile returns the PTX that "simt ptx" would write to a file. Its products are not fused with sums, as Go's are not on most processors.
func (c *portCommand) compile(file string) ([]byte, error) {
	o := c.Read
	p := ptxCommand{options: nvcc.Options{Includes: o.Includes, Defines: o.Defines, Kernels: o.Kernels, Arch: o.Arch, Flags: []string{"-fmad=false", "-std=" + o.Standard}}}
	text, _, err := p.compile(c.Source, file)
	return text, err
}
