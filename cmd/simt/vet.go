package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/simt/simt/internal/translate/front"
	"github.com/simt/simt/internal/translate/targets"
	"github.com/simt/simt/internal/translate/vet"
)

func init() {
	if calledByGoVet(os.Args[1:]) {
		unitchecker.Main(vet.Analyzer) // exits
	}
	register(command{
		name: "vet", args: "[flags] [packages]", summary: "report the mistakes in kernels that no run can show",
		help: `It reports kernel code that writes Go memory which all threads share; that uses
channels, mutexes or go; that lets its Thread escape; that loads a whole row or
struct to use one element; that takes a half's bits for its value; that counts on
C's widening of small integers; that gives two shared arrays one name; and
buffers of int, which is 64 bits wide.

A comment //simt:allow silences its line, or the next if it stands alone.
The same checks run under go vet -vettool=$(which simt).`,
		page: "vet.md",
		setup: func(fs *flag.FlagSet) runFunc {
			tags := tagsFlag(fs)
			show := fs.Bool("targets", false, "also say whether each kernel is compiled, has vector code and can be exported, and why not")
			return func(call *call) error {
				c := front.Config{Tests: true, Tags: *tags}
				if *show {
					call.progress.set("trying each kernel on each target")
					if err := showTargets(c, call.args, call.stdout); err != nil {
						return err
					}
				}
				call.progress.set("reading the packages")
				return vetPackages(c, call.args, call.stderr)
			}
		},
	})
}

// calledByGoVet recognises the three command lines that go vet gives its tool.
func calledByGoVet(args []string) bool {
	if len(args) == 0 {
		return false
	}
	isCommand := !strings.HasPrefix(args[0], "-") && len(args) > 1
	return args[0] == "-V=full" || args[0] == "-flags" || !isCommand && strings.HasSuffix(args[len(args)-1], ".cfg")
}

func showTargets(c front.Config, patterns []string, stdout io.Writer) error {
	kernels, err := targets.Check(c, patterns...)
	if err == nil && len(kernels) == 0 {
		fmt.Fprintln(stdout, "no kernel is marked //simt:kernel")
	}
	for _, k := range kernels {
		fmt.Fprintln(stdout, &front.Diagnostic{Pos: k.Run, Message: k.Name})
		for _, v := range k.Verdicts {
			fmt.Fprintf(stdout, "\t%s: %s\n", v.Target, v.Answer)
			for _, reason := range v.Reasons {
				fmt.Fprintf(stdout, "\t\t%v\n", reason)
			}
		}
	}
	return err
}

func vetPackages(c front.Config, patterns []string, stderr io.Writer) error {
	prog, err := front.Load(c, patterns...)
	if err != nil {
		return err
	}
	problems, err := vet.Check(prog)
	for _, d := range problems {
		fmt.Fprintln(stderr, d)
	}
	if len(problems) > 0 {
		return problemsFound(len(problems))
	}
	return err
}
