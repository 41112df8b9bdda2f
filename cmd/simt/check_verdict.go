package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/ptx/argument"
)

const (
	passed     = "passed"
	failed     = "failed"
	notChecked = "not checked"
)

// A verdict is the outcome of "simt check", and with -json its output.
type verdict struct {
	Version  int             `json:"version"`
	Verdict  string          `json:"verdict"`
	Error    string          `json:"error,omitempty"` // why it was not checked
	Kernel   string          `json:"kernel,omitempty"`
	Runs     int             `json:"runs"`
	Sparse   bool            `json:"sparse,omitempty"`
	Alone    bool            `json:"alone,omitempty"` // a dependent kernel ran with none before it
	Findings []grid.Finding  `json:"findings"`
	Rerun    string          `json:"rerun,omitempty"`
	Output   string          `json:"output,omitempty"`
	Buffers  []printedBuffer `json:"buffers,omitempty"`
	Trace    string          `json:"trace,omitempty"`

	story  string         // of a failure: its findings, and then its interleaving
	others []grid.Finding // those that the story does not tell
}

type printedBuffer struct {
	name    string
	numbers []string
}

func (b printedBuffer) MarshalJSON() ([]byte, error) {
	values := make([]any, len(b.numbers))
	for i, number := range b.numbers {
		if values[i] = number; json.Valid([]byte(number)) { // NaN and the infinities stay strings
			values[i] = json.Number(number)
		}
	}
	return json.Marshal(map[string]any{"name": b.name, "values": values})
}

// judge puts a report in the terms of the command line.
func (c *checkCommand) judge(l *argument.Launch, report gridtest.Report, args []string) *verdict {
	v := &verdict{Verdict: passed, Kernel: l.Kernel.Name, Runs: report.Runs, Sparse: report.Sparse, Findings: report.Findings}
	v.Alone = l.Kernel.Dependent && len(c.after) == 0
	command := func(seed uint64, runs int) string {
		words := append([]string{"simt", "check"}, c.flags...)
		if seed != 0 {
			words = append(words, "-seed", fmt.Sprint(seed))
		}
		if runs != 0 {
			words = append(words, "-runs", fmt.Sprint(runs))
		}
		return shellCommand(append(words, args...))
	}
	// A warning may take several runs to show, so its command repeats the whole search.
	search := command(c.seed, c.runs)
	v.Rerun = search
	var told []error
	if f := report.Failure; f != nil {
		v.Verdict, told = failed, f.Unwrap()
		if slices.ContainsFunc(v.Findings, isError) {
			v.Rerun = command(f.Seed, 1)
		}
		v.story, _, _ = strings.Cut(f.Error(), "\nRerun: ")
	}
	for i, f := range v.Findings {
		fix := fixWithFlag(f)
		v.story = strings.Replace(v.story, f.Fix, fix, 1)
		f.Fix, f.Rerun = fix, ""
		isThis := func(err error) bool {
			other, ok := errors.AsType[grid.Finding](err)
			return ok && other.Same(f)
		}
		if !slices.ContainsFunc(told, isThis) && !strings.Contains(v.story, f.Error()) {
			v.others = append(v.others, f)
		}
		if f.Rerun = search; isError(f) {
			f.Rerun = v.Rerun
		}
		v.Findings[i] = f
	}
	return v
}

// fixWithFlag returns a finding's fix, with the flag for any advice that a flag carries out.
func fixWithFlag(f grid.Finding) string {
	allow := shellCommand([]string{"-allow", "ScheduleDependent:" + f.Buffer})
	return strings.NewReplacer(
		"allow this kind of finding on the buffer", "give "+allow,
		core.CUDA.Term(core.TermSharedBytes), "-shared",
	).Replace(f.Fix)
}

func isError(f grid.Finding) bool { return f.Severity == grid.Error }

func (v *verdict) writeJSON(w io.Writer) error {
	v.Version = 1
	if v.Findings == nil {
		v.Findings = []grid.Finding{}
	}
	return json.NewEncoder(w).Encode(v)
}

func (v *verdict) writeText(w io.Writer) error {
	var b strings.Builder
	if v.Output != "" && v.story == "" {
		fmt.Fprintln(&b, strings.TrimSuffix(v.Output, "\n"))
	}
	for _, buffer := range v.Buffers {
		fmt.Fprintf(&b, "%s: %s\n", buffer.name, strings.Join(buffer.numbers, " "))
	}
	for _, f := range v.others {
		fmt.Fprintf(&b, "%v\n\n", f)
	}
	if v.story != "" {
		fmt.Fprintln(&b, v.story)
	}
	if v.Trace != "" {
		fmt.Fprintln(&b, "Trace:", v.Trace)
	}
	if v.Verdict == failed {
		fmt.Fprintln(&b, "Rerun:", v.Rerun)
	}
	found, errorCount := "no error", len(v.Findings)-len(slices.DeleteFunc(slices.Clone(v.Findings), isError))
	if errorCount > 0 {
		found = counted(errorCount, "error")
	}
	if warnings := len(v.Findings) - errorCount; warnings > 0 {
		found += " and " + counted(warnings, "warning")
	}
	fmt.Fprintf(&b, "%s %s: %s in %s\n", v.Kernel, v.Verdict, found, counted(v.Runs, "schedule"))
	if v.Sparse && v.Verdict == passed {
		fmt.Fprintln(&b, "That is too few to find what depends on the schedule: launch something smaller, or give -runs.")
	}
	if v.Alone && v.Verdict == passed {
		fmt.Fprintln(&b, "It waits for the kernel before it, and ran with none. To check what it does before that wait, name that kernel with -after.")
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func counted(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
