package conform

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/simt/simt/grid/gpu"
	"github.com/simt/simt/internal/core"
)

// RunOptions say how to run and compare.
type RunOptions struct {
	Repeats   int
	Tolerance float64
	Timeout   time.Duration // of one launch
	Sanitize  bool
	Lenient   bool // a kernel that could not be compared is no error

	// Worker is a command that calls [Work], given the flags -repeat and -timeout and then the files.
	Worker []string
}

var sanitizerTools = []string{"memcheck", "racecheck", "synccheck", "initcheck"}

// Run repeats the launches in dir on the GPU, and prints a verdict for each kernel.
// It returns an error if any failed, or was launched and could not be compared.
func Run(dir string, o RunOptions, out io.Writer) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	kernels, err := readManifest(dir)
	if err != nil {
		return err
	}
	if _, err := exec.LookPath("compute-sanitizer"); err != nil && o.Sanitize {
		return err
	}
	g := workers{o.Worker, o.Timeout}
	work, err := os.MkdirTemp("", "simt-conform")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)

	byKernel := make([][]*job, len(kernels))
	var runnable []*job
	for i, k := range kernels {
		for _, file := range k.Launches {
			l, err := readLaunch(dir, file)
			if err != nil {
				return err
			}
			j := &job{Launch: l, file: filepath.Join(work, strconv.Itoa(len(runnable)))}
			if byKernel[i] = append(byKernel[i], j); l.Problem != "" {
				continue
			}
			if err := j.write(dir, k); err != nil {
				return err
			}
			runnable = append(runnable, j)
		}
	}
	cards, err := gpu.Cards()
	if err != nil {
		return fmt.Errorf("%w; the run step can take the directory of -o to another machine", err)
	}
	if err := g.run(runnable, o.Repeats); err != nil {
		return err
	}
	fmt.Fprintf(out, "ran %s, %s each, on %s\n", count(len(runnable), "launch", "launches"), count(o.Repeats, "time", "times"), cards[0].Arch.Name)
	if o.Sanitize {
		correct := slices.DeleteFunc(runnable, func(j *job) bool { return j.failure != "" || len(j.Findings) > 0 })
		sanitizeAll(g, correct)
		fmt.Fprintf(out, "ran the %s with no finding under compute-sanitizer: %s\n", count(len(correct), "launch", "launches"), strings.Join(sanitizerTools, ", "))
	}
	return report(kernels, byKernel, o, out)
}

func sanitizeAll(g workers, jobs []*job) {
	var wg sync.WaitGroup
	reports := make([]map[*job]string, len(sanitizerTools))
	for i, tool := range sanitizerTools {
		reports[i] = map[*job]string{}
		wg.Go(func() {
			for batch := range slices.Chunk(jobs, batchSize) {
				g.sanitize(batch, tool, reports[i])
			}
		})
	}
	wg.Wait()
	for _, byJob := range reports {
		for j, text := range byJob {
			j.reports = append(j.reports, text)
		}
	}
}

func report(kernels []kernel, jobs [][]*job, o RunOptions, out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	var totals [failed + 1]int
	uncompared := 0
	for i, k := range kernels {
		v, notes := judgeKernel(k, jobs[i], o.Tolerance)
		totals[v]++
		if v == varies || v == skipped && len(jobs[i]) > 0 {
			uncompared++
		}
		fmt.Fprintf(w, "%v\t%s\t%s\n", v, k.Name, strings.Join(notes, "; "))
	}
	var parts []string
	for v, n := range totals {
		if n > 0 {
			parts = append(parts, fmt.Sprint(n, " ", verdict(v)))
		}
	}
	fmt.Fprintf(w, "%s: %s\n", count(len(kernels), "kernel", "kernels"), strings.Join(parts, ", "))
	switch err := w.Flush(); {
	case totals[failed] > 0:
		return fmt.Errorf("%s failed", count(totals[failed], "kernel", "kernels"))
	case totals[skipped] == len(kernels):
		return errors.New("no launch could be compared")
	case uncompared > 0 && !o.Lenient:
		return fmt.Errorf("%s not compared in full; launch something smaller, raise -runs and -budget, or accept it with -lenient",
			count(uncompared, "kernel was", "kernels were"))
	default:
		return err
	}
}

// judgeKernel returns the worst verdict on a kernel's launches, and notes on it.
func judgeKernel(k kernel, jobs []*job, tolerance float64) (worst verdict, notes []string) {
	if k.Refusal != "" {
		return failed, []string{k.Refusal}
	}
	if len(jobs) == 0 {
		return skipped, []string{"never launched"}
	}
	fickle := map[string]bool{}
	for _, j := range jobs {
		if j.Problem == "" {
			for i, steady := range (&comparison{Launch: j.Launch, tolerance: tolerance}).steady() {
				fickle[j.Memories[i].Name] = fickle[j.Memories[i].Name] || !steady
			}
		}
	}
	var why string
	var largest float64
	var ran, onGPU, onCPU int
	note := func(text string) {
		if !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	for _, j := range jobs {
		if strings.Contains(j.Problem, core.UnseenVolatile) {
			return failed, []string{j.Problem}
		}
		if j.Problem != "" {
			note("a launch is left out: " + j.Problem)
			continue
		}
		ran++
		weigh := func(v verdict, detail string) {
			if v > worst {
				if worst, why = v, ""; detail != "" {
					why = fmt.Sprintf("grid %s, block %s: %s", j.Config.Grid.Position(), j.Config.Block.Position(), detail)
				}
			}
		}
		c := comparison{Launch: j.Launch, tolerance: tolerance, fickle: fickle, sums: k.Sums}
		for _, o := range j.outcomes {
			weigh(c.judge(o.After))
		}
		if trouble := j.failure + strings.Join(j.reports, "; "); trouble != "" {
			weigh(failed, trouble)
		}
		for _, kind := range j.Findings {
			note("the simulator finds: " + kind)
		}
		largest, onGPU, onCPU = max(largest, c.worst), max(onGPU, len(j.outcomes)), max(onCPU, len(j.Outcomes))
	}
	first := []string{count(ran, "launch", "launches")}
	if largest > 1e-300 {
		first = append(first, fmt.Sprintf("largest error %.1e", largest))
	}
	if worst >= among && max(onGPU, onCPU) > 1 {
		first = append(first, fmt.Sprintf("up to %s on the GPU and %d on the CPU", count(onGPU, "result", "results"), onCPU))
	}
	if why != "" {
		notes = append(notes, why)
	}
	return worst, append(first, notes...)
}
