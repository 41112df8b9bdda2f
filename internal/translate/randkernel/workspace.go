package randkernel

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/simt/simt/internal/translate/compiler"
	"github.com/simt/simt/internal/translate/front"
	"github.com/simt/simt/internal/translate/randkernel/trial"
)

// A workspace is a module beside this one, in which kernels are compiled and tried.
type workspace struct {
	dir      string
	emulator []string // the command that runs its programs, if the machine cannot
}

// newWorkspace makes a workspace in dir. The current directory must be in this module.
func newWorkspace(ctx context.Context, dir string) (*workspace, error) {
	env, err := goCommand(ctx, ".", "env", "GOARCH", "GOHOSTARCH", "GOMOD")
	if err != nil {
		return nil, err
	}
	values := strings.SplitN(strings.TrimSpace(env), "\n", 3)
	arch, host, goMod := values[0], values[1], values[2]
	w := &workspace{dir: dir}
	if runtime.GOOS == "linux" && arch == "arm64" && host != arch {
		w.emulator = []string{"qemu-aarch64-static"}
	}
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return nil, err
	}
	const declaration = "module " + kernelModule + "\n\ngo 1.26\n"
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte(declaration), 0o600); err != nil {
		return nil, err
	}
	if err := os.RemoveAll(filepath.Join(dir, "go.work")); err != nil {
		return nil, err
	}
	_, err = goCommand(ctx, dir, "work", "init", ".", filepath.Dir(goMod))
	return w, err
}

func goCommand(ctx context.Context, dir string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out), nil
}

// breaksGen is the problem of a kernel on which the compiler panics, or for which it writes invalid Go.
const breaksGen trial.Problem = "breaks simt gen"

// These match what simt gen says of a kernel.
var (
	ownFault   = regexp.MustCompile(`a fault in simt gen itself|Go rejects`)
	vectorCode = regexp.MustCompile(`[1-9]\d* with vector code`)
)

// try compiles the kernels as one package, and returns the verdict on each. limit is how long a launch may take.
func (w *workspace) try(
	ctx context.Context, pkg string, kernels []kernel, limit time.Duration,
) ([]trial.Verdict, error) {
	dir := filepath.Join(w.dir, pkg)
	if err := writePackage(dir, kernels); err != nil {
		return nil, err
	}
	reports, err := generate(dir)
	if err != nil {
		return nil, err
	}
	program := filepath.Join(dir, "try", "try.exe")
	if _, err := goCommand(ctx, dir, "build", "-buildvcs=false", "-ldflags=-w", "-o", program, "./try"); err != nil {
		return nil, err
	}
	verdicts, err := w.verdicts(ctx, program, len(kernels), limit)
	for i := range verdicts {
		v := &verdicts[i]
		report := reports["kernels."+v.Name]
		if report.Refusal == nil {
			v.Vectorised = vectorCode.MatchString(report.Where.Message)
			continue
		}
		if v.Uncompiled = report.Refusal.Message; ownFault.MatchString(v.Uncompiled) {
			v.Way, v.Problem, v.Detail = trial.Scalar, breaksGen, v.Uncompiled
		}
	}
	return verdicts, err
}

// shrink returns a short source for k that fails in the same way, and in which the simulator still finds no race.
func (w *workspace) shrink(ctx context.Context, k kernel, failure trial.Verdict) (string, error) {
	if failure.Way == trial.Uncompiled || failure.Way == trial.Simulated {
		return k.source, nil // a wrong kernel fails in those ways too, and most cuts make one
	}
	imports, err := newImporter()
	if err != nil {
		return k.source, err
	}
	s := shrinker{imports, func(sources []string) ([]bool, error) {
		kernels := make([]kernel, len(sources))
		for i, source := range sources {
			kernels[i] = kernel{k.Case, source}.renamed(fmt.Sprint(k.Name, "cut", i))
		}
		const limit = 3 * time.Second // some cuts leave a loop without an end
		verdicts, err := w.try(ctx, "shrinking", kernels, limit)
		failed := make([]bool, len(verdicts))
		for i, v := range verdicts {
			failed[i] = v.Way == failure.Way && v.Problem == failure.Problem
		}
		return failed, err
	}}
	return s.shrink(k.source)
}

// generate is simt gen. It returns the report on each kernel, by name.
//
// It runs in this process, so that "go test" measures the compiler's
// coverage, and knows to run again when the compiler changes.
func generate(dir string) (map[string]*compiler.Report, error) {
	r, err := compiler.Generate(front.Config{Dir: dir}, ".")
	if err != nil {
		return nil, err
	}
	for path := range r.Changes {
		if filepath.Base(filepath.Dir(path)) != filepath.Base(dir) { // a test must not change the library
			return nil, fmt.Errorf("%s is out of date; run simt gen", path)
		}
	}
	reports := map[string]*compiler.Report{}
	for _, report := range r.Reports {
		reports[report.Name] = report
	}
	return reports, r.Write()
}

// verdicts runs a program that calls [trial.Main] with n kernels. If one crashes it, another run goes on from the next.
func (w *workspace) verdicts(
	ctx context.Context, program string, n int, limit time.Duration,
) ([]trial.Verdict, error) {
	var all []trial.Verdict
	for len(all) < n {
		more, err := w.run(ctx, program, fmt.Sprint("-skip=", len(all)), fmt.Sprint("-limit=", limit))
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}

// run runs the program once, and returns the verdicts on the kernels that it got to: at least one.
func (w *workspace) run(ctx context.Context, command ...string) ([]trial.Verdict, error) {
	var stderr bytes.Buffer
	command = slices.Concat(w.emulator, command)
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stderr = &stderr
	out, died := cmd.Output()

	var verdicts []trial.Verdict
	for line := range bytes.Lines(out) {
		var v trial.Verdict
		if err := json.Unmarshal(line, &v); err != nil {
			return nil, fmt.Errorf("%s printed %q: %w", command[0], line, err)
		}
		if n := len(verdicts); n > 0 && verdicts[n-1].Name == v.Name {
			verdicts = verdicts[:n-1]
		}
		verdicts = append(verdicts, v)
	}
	if died == nil && len(verdicts) > 0 {
		return verdicts, nil
	}
	if len(verdicts) == 0 || verdicts[len(verdicts)-1].Problem != trial.Crashes {
		return nil, fmt.Errorf("%s ended outside a launch: %w\n%s", command[0], died, &stderr)
	}
	const enough = 1200 // bytes: the reason, and the top of the first stack
	verdicts[len(verdicts)-1].Detail += fmt.Sprintf(": %v\n%.*s", died, enough, &stderr)
	return verdicts, nil
}
