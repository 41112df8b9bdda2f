package main

import (
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/teach/learn"
)

func init() {
	register(command{
		name:    "learn",
		args:    "[flags] [LESSON]",
		summary: "list the lessons, or take one",
		help: `A lesson shows a kernel, runs it on the simulator, says what went wrong and why,
and then shows the fix passing. It picks the card and the seed that show it best.`,
		page: "course.md",
		setup: func(fs *flag.FlagSet) runFunc {
			var o learn.Options
			cardFlag(fs, "the one that shows the problem best", func(card grid.Arch) { o.Arch = card })
			alias(fs, "arch", "card")
			seedFlag(fs, "show the schedule of this `seed` (default the first that goes wrong)", func(seed uint64) { o.Seed = &seed })
			fs.StringVar(&o.HTML, "trace", "", "write to this `file` an HTML page that steps through the run")
			alias(fs, "html", "trace")
			fs.BoolVar(&o.Fixed, "fixed", false, "make that page of the fixed kernel")
			return func(call *call) error { return takeLesson(call, o) }
		},
	})
}

func takeLesson(call *call, o learn.Options) error {
	switch {
	case len(call.args) == 0 && len(call.flags) > 0:
		return usageError(`the flags need a lesson; "simt learn" lists them`)
	case len(call.args) == 0:
		return listLessons(call.stdout)
	case len(call.args) > 1:
		return usageError("it takes one lesson at a time")
	case o.Fixed && o.HTML == "":
		return usageError("-fixed needs -trace")
	}
	lesson, err := learn.Find(call.args[0])
	if err != nil {
		return usageError(err.Error())
	}
	if err := makeRoomForTrace(o.HTML); err != nil {
		return err
	}
	call.progress.set("running the lesson's kernels")
	return lesson.Teach(call.stdout, o)
}

func listLessons(stdout io.Writer) error {
	var b strings.Builder
	b.WriteString("The lessons, in order:\n\n")
	for _, l := range learn.All() {
		fmt.Fprintf(&b, "  %-17s %s\n", l.Name, l.Summary)
	}
	b.WriteString("\nRun \"simt learn LESSON\" to take one, and \"simt exercises DIR\" to practise.\n")
	_, err := io.WriteString(stdout, b.String())
	return err
}
