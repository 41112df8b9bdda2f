package main

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/simt/simt/internal/translate/compiler"
	"github.com/simt/simt/internal/translate/front"
	"github.com/simt/simt/internal/translate/gpucode"
)

func init() {
	register(command{
		name:    "gen",
		args:    "[flags] [packages]",
		summary: "compile the kernels marked //simt:kernel into loops and vector code",
		help: `It writes files named simt_gen* beside the kernels. Commit them. A kernel that it
cannot compile, or that has changed since, still runs, but more slowly. Run it from
the line

	//go:generate go tool simt gen

With -gpu it also has nvcc compile the kernels that the packages can launch, and
embeds the PTX, for the devices of package grid/gpu. Without -gpu, such code stays
for as long as it is fresh.`,
		page: "compiler.md",
		setup: func(fs *flag.FlagSet) runFunc {
			check := fs.Bool("check", false, "change nothing, and fail if a generated file is out of date")
			verbose := fs.Bool("v", false, "say what was done with each kernel, and what kept it from being faster")
			tags := tagsFlag(fs)
			gpuSettings := gpuFlags(fs)
			return func(call *call) error {
				settings, err := gpuSettings()
				if err != nil {
					return err
				}
				gpu := compiler.GPU{Settings: settings, OnlyCheck: *check && settings != nil}
				options := compiler.Options{GPU: gpu, Progress: call.progress.set}
				r, err := compiler.GenerateWith(front.Config{Tags: *tags}, options, call.args...)
				if err != nil {
					return err
				}
				underGoGenerate := os.Getenv("GOFILE") != ""
				idle := len(r.Reports)+len(r.Operators)+len(r.Changes) == 0 && settings == nil && !*check
				if idle && !underGoGenerate {
					// Silence would pass for success, where the mark or "./..." has been forgotten.
					fmt.Fprintln(call.stderr, "simt gen: no kernel is marked //simt:kernel in", cmp.Or(strings.Join(call.args, " "), "this directory; ./... names those below it"))
				}
				reportKernels(r.Reports, *verbose, call.stdout, call.stderr)
				for _, operator := range r.Operators {
					if *verbose {
						fmt.Fprintln(call.stdout, operator.Where)
					}
				}
				for _, warning := range r.Warnings {
					fmt.Fprintln(call.stderr, warning)
				}
				if *check {
					return checkGenerated(r.Outdated())
				}
				if underGoGenerate {
					r.KeepGoFiles()
				}
				return r.Write()
			}
		},
	})
}

// gpuFlags declares the flags about a GPU. It returns what gives their settings, which are nil without -gpu.
func gpuFlags(fs *flag.FlagSet) func() (*gpucode.Settings, error) {
	const defaultArchs = "sm_75,sm_80,sm_90"
	wanted := fs.Bool("gpu", false, "also make the code for a GPU, with nvcc")
	bounds := fs.Bool("bounds", false, "with -gpu: fault, at the line of Go, on a bad index, slice, view, divisor or shift")
	archs := fs.String("arch", defaultArchs, "with -gpu: nvcc's `target`, or several with commas between; a card runs the latest that it can")
	return func() (*gpucode.Settings, error) {
		if !*wanted {
			if *bounds || *archs != defaultArchs {
				return nil, usageError("-bounds and -arch need -gpu")
			}
			return nil, nil
		}
		s := &gpucode.Settings{Bounds: *bounds}
		for arch := range strings.SplitSeq(*archs, ",") {
			capability, err := strconv.Atoi(strings.TrimPrefix(arch, "sm_"))
			if err != nil || capability < 75 {
				return nil, usageError(fmt.Sprintf("-arch takes architectures such as sm_86, from sm_75 on, and got %q", arch))
			}
			s.Archs = append(s.Archs, capability)
		}
		s.Archs = slices.Compact(slices.Sorted(slices.Values(s.Archs)))
		return s, nil
	}
}

func reportKernels(reports []*compiler.Report, verbose bool, stdout, stderr io.Writer) {
	for _, r := range reports {
		for _, doubt := range r.Doubts {
			fmt.Fprintln(stderr, doubt)
		}
		switch {
		case r.Refusal != nil:
			message := r.Name + " runs uncompiled: " + r.Refusal.Message
			fmt.Fprintln(stderr, &front.Diagnostic{Pos: r.Refusal.Pos, Message: message})
		case !verbose && r.Slow != nil:
			fmt.Fprintln(stderr, r.Slow)
		case verbose:
			fmt.Fprintln(stdout, r.Where)
			if r.Slow != nil {
				fmt.Fprintf(stdout, "\t%v\n", r.Slow)
			}
			for _, note := range r.Notes {
				fmt.Fprintf(stdout, "\t%v\n", note)
			}
		}
	}
}

func checkGenerated(changes map[string][]byte) error {
	if len(changes) == 0 {
		return nil
	}
	paths := slices.Sorted(maps.Keys(changes))
	return fmt.Errorf("these files are out of date; run simt gen:\n\t%s", strings.Join(paths, "\n\t"))
}
