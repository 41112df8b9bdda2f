package main

import (
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/simt/simt/internal/teach/exercise"
)

func init() {
	register(command{
		name:    "exercises",
		args:    "[flags] DIR",
		summary: "write a module of exercises to solve with go test",
		help: `The module carries its own copy of the library. No file is ever replaced, so
running the command again only restores those that are missing.`,
		page: "course.md",
		setup: func(fs *flag.FlagSet) runFunc {
			solved := fs.Bool("solutions", false, "write the answers in place of the starters")
			return func(call *call) error { return writeExercises(call.args, *solved, call.stdout) }
		},
	})
}

func writeExercises(args []string, solved bool, stdout io.Writer) error {
	if len(args) != 1 || args[0] == "" {
		return usageError("it needs one directory")
	}
	r, err := exercise.Write(args[0], solved)
	if err != nil {
		return err
	}
	names := exercise.Names()
	text := fmt.Sprintf("Wrote %d of the %d exercises to %q.", r.Written, len(names), filepath.ToSlash(args[0]))
	if r.Written < len(names) {
		text += " Those that were already there are untouched."
	}
	if r.OtherRelease {
		text += "\nIts library or its graders are not those of this simt, so it has got only the kernels that were missing.\n" +
			"For this release's, name a new directory, and copy your kernel.go files there.\n"
		_, err = io.WriteString(stdout, text)
		return err
	}
	text += fmt.Sprintf("\n\n  %s\n\nIn that directory, read %[2]s/kernel.go, and edit it until this passes:\n\n  go test ./%[2]s\n", strings.Join(names, "\n  "), names[0])
	_, err = io.WriteString(stdout, text)
	return err
}
