package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/internal/litmus"
)

func init() {
	register(command{
		name:    "litmus",
		args:    "[-json] [-runs N] FILE...",
		summary: "run PTX litmus tests on the simulator",
		help: `It prints how often each final state came up, and whether the target did: the
condition of exists and ~exists, or the opposite of that of forall. Either answer
is a success. A file that cannot be read is a failure, and the others still run.`,
		setup: func(fs *flag.FlagSet) runFunc {
			var c litmusCommand
			fs.BoolVar(&c.json, "json", false, "print one JSON object for each file, with file, reached and skipped")
			fs.IntVar(&c.runs, "runs", litmus.DefaultRuns, "run each test under `N` schedules")
			return c.run
		},
	})
}

type litmusCommand struct {
	json bool
	runs int
}

// A litmusVerdict is a line of the output of -json.
type litmusVerdict struct {
	File    string `json:"file"`
	Reached bool   `json:"reached"`
	Skipped string `json:"skipped"`
}

func (c *litmusCommand) run(files []string, stdout, stderr io.Writer) error {
	switch {
	case len(files) == 0:
		return usageError("it needs a file")
	case c.runs < 1:
		return usageError(fmt.Sprintf("-runs is %d, and must be at least 1", c.runs))
	}
	bad := 0
	for _, file := range files {
		verdict, text, err := c.runFile(file)
		if err != nil {
			bad++
			verdict.Skipped = err.Error()
			fmt.Fprintln(stderr, err)
		}
		if c.json {
			err = json.NewEncoder(stdout).Encode(verdict)
		} else {
			_, err = io.WriteString(stdout, text)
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

func (c *litmusCommand) runFile(file string) (verdict litmusVerdict, text string, err error) {
	verdict.File = file
	test, err := readLitmus(file)
	if err != nil {
		return verdict, "", err
	}
	if verdict.Skipped = test.Skipped; test.Skipped != "" {
		return verdict, fmt.Sprintf("%s: skipped: %s\n\n", file, test.Skipped), nil
	}
	result, err := test.Run(gridtest.Runs(c.runs))
	if err != nil {
		return verdict, "", fmt.Errorf("%s: %w", file, err)
	}
	verdict.Reached = result.Reached() > 0
	return verdict, fmt.Sprintf("%s: %s\n%s\n", file, test.Claim, c.histogram(result)), nil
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

func (c *litmusCommand) histogram(r litmus.Result) string {
	var b strings.Builder
	for _, o := range r.Outcomes {
		fmt.Fprintf(&b, "%8d  %s", o.Runs, cmp.Or(o.State, "ended"))
		if o.Target {
			b.WriteString("  <- target")
		}
		b.WriteString("\n")
	}
	if r.Unfinished > 0 {
		fmt.Fprintf(&b, "%8d  did not end\n", r.Unfinished)
	}
	fmt.Fprintf(&b, "The target was reached in %d of %d runs.\n", r.Reached(), c.runs)
	return b.String()
}
