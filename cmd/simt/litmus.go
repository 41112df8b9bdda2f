package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/simt/simt/internal/teach/litmus"
)

func init() {
	register(command{
		name:    "litmus",
		args:    "[flags] FILE...",
		summary: "run PTX litmus tests on the simulator",
		help: `It prints how often each final state came up, and whether the target did: the
condition of exists and ~exists, or the opposite of that of forall. Either answer
is a success. A file that cannot be read is a failure, and the others still run.`,
		page: "litmus.md",
		setup: func(fs *flag.FlagSet) runFunc {
			c := litmusCommand{runs: litmus.DefaultRuns}
			fs.BoolVar(&c.json, "json", false, "print one JSON object for each file, with file, reached and skipped")
			runsFlag(fs, &c.runs, 1, fmt.Sprintf("sample `N` schedules of each test, then search up to %d times as many", litmus.SearchFactor))
			return c.run
		},
	})
}

type litmusCommand struct {
	json bool
	runs int
}

// A litmusReport is about one file. It is also a line of the output of -json.
type litmusReport struct {
	File    string `json:"file"`
	Reached bool   `json:"reached"`
	Skipped string `json:"skipped"`

	text string
	err  error
}

func (c *litmusCommand) run(call *call) error {
	files := call.args
	if len(files) == 0 {
		return usageError("it needs a file")
	}
	bad := 0
	for i, pending := range c.startAll(files) {
		call.progress.set(fmt.Sprintf("running %s, file %d of %d", files[i], i+1, len(files)))
		r := <-pending
		if r.err != nil {
			bad++
			r.Skipped = r.err.Error()
			fmt.Fprintln(call.stderr, r.err)
		}
		var err error
		if c.json {
			err = json.NewEncoder(call.stdout).Encode(r)
		} else {
			_, err = io.WriteString(call.stdout, r.text)
		}
		if err != nil {
			return err
		}
	}
	if bad > 0 {
		return fmt.Errorf("%d of %d files could not be run", bad, len(files))
	}
	return nil
}

// startAll runs the files on all cores, and returns where each one's report will arrive.
func (c *litmusCommand) startAll(files []string) []chan litmusReport {
	reports := make([]chan litmusReport, len(files))
	for i := range reports {
		reports[i] = make(chan litmusReport, 1)
	}
	go func() {
		var g errgroup.Group
		g.SetLimit(runtime.GOMAXPROCS(0))
		for i, file := range files {
			g.Go(func() error {
				reports[i] <- c.runFile(file)
				return nil
			})
		}
	}()
	return reports
}

func (c *litmusCommand) runFile(file string) litmusReport {
	test, err := readLitmus(file)
	if err != nil {
		return litmusReport{File: file, err: err}
	}
	if test.Skipped != "" {
		return litmusReport{File: file, Skipped: test.Skipped, text: fmt.Sprintf("%s: skipped: %s\n\n", file, test.Skipped)}
	}
	result, err := test.Run(c.runs)
	if err != nil {
		return litmusReport{File: file, err: fmt.Errorf("%s: %w", file, err)}
	}
	return litmusReport{File: file, Reached: result.Reached(), text: fmt.Sprintf("%s: %s\n%s\n", file, test.Claim, litmusHistogram(result))}
}

func readLitmus(file string) (*litmus.Test, error) {
	f, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(f, litmus.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return litmus.Parse(file, string(text))
}

func litmusHistogram(r *litmus.Result) string {
	var b strings.Builder
	for _, o := range r.Outcomes {
		fmt.Fprintf(&b, "%8d  %s", o.Runs, cmp.Or(o.State, "ended"))
		if o.Target {
			b.WriteString("  <- target")
		}
		if o.Runs == 0 {
			b.WriteString("  (found by the exhaustive search)")
		}
		b.WriteString("\n")
	}
	if r.Unfinished > 0 {
		fmt.Fprintf(&b, "%8d  did not end\n", r.Unfinished)
	}
	verdict, search := "not reached", "did not finish"
	if r.Reached() {
		verdict = "reached"
	}
	if r.Complete {
		search = "finished"
	}
	fmt.Fprintf(&b, "Target %s. Exhaustive search %s (schedules: %d).\n", verdict, search, r.Searched)
	return b.String()
}
