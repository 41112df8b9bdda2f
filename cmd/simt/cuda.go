package main

import (
	"errors"
	"flag"
	"fmt"
	"path/filepath"

	"github.com/simt/simt/internal/translate/cuda"
	"github.com/simt/simt/internal/translate/front"
)

func init() {
	register(command{
		name: "cuda", args: "[flags] -o DIR [packages]", summary: "export kernels as CUDA C++",
		help: `It writes DIR/PACKAGE_KERNEL.cu for each type marked //simt:kernel, and for each
instantiation of a generic one, beside the headers that they include. A file
holds an extern "C" __global__ function that is right for every launch, and a
faster one, NAME_tuned, for those that keep the promises in its comment.

A kernel that cannot be exported is reported with its line and the reason. The
others are still written.`,
		page: "cuda.md",
		setup: func(fs *flag.FlagSet) runFunc {
			o := cuda.Options{Tuned: true}
			dir := fs.String("o", "", "the `directory` to write to")
			tests := fs.Bool("tests", true, "include the kernels and instantiations in _test.go files")
			tags := tagsFlag(fs)
			fs.BoolVar(&o.Check, "bounds", false, "trap where Go would panic: on a bad index, slice, view, divisor or shift")
			alias(fs, "check", "bounds")
			return func(call *call) error {
				if *dir == "" {
					return usageError("it needs -o DIR")
				}
				return exportCUDA(call, *dir, front.Config{Tests: *tests, Tags: *tags}, o)
			}
		},
	})
}

func exportCUDA(call *call, dir string, c front.Config, o cuda.Options) error {
	call.progress.set("loading the packages")
	prog, hosts, err := cuda.Load(c, call.args...)
	if err != nil {
		return err
	}
	kernels, err := cuda.Kernels(prog, false, hosts...)
	if err == nil && len(kernels) == 0 {
		return errors.New("no type in these packages is marked //simt:kernel")
	}
	errs := []error{err}
	var files []*cuda.File
	for i, k := range kernels {
		call.progress.set(fmt.Sprintf("exporting kernel %d of %d", i+1, len(kernels)))
		file, err := k.Export(o)
		if errs = append(errs, err); err == nil {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return errors.Join(errs...)
	}
	if err := cuda.Write(dir, files); err != nil {
		return err
	}
	for _, f := range files {
		fmt.Fprintln(call.stdout, filepath.Join(dir, f.Name))
	}
	return errors.Join(errs...)
}
