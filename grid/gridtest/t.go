package gridtest

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// T is the [testing.TB] of one run. Its failures, logs and cleanups belong to
// that run alone: the test shows only the output of the run that it reports.
// Name, TempDir, Setenv and the rest are the test's own.
//
// A kernel may call its methods too. There FailNow ends the launch as a fault does.
type T struct {
	testing.TB

	ctx    context.Context
	cancel context.CancelFunc

	mu       sync.Mutex
	log      bytes.Buffer
	failed   bool
	failedAt string // file:line of the first failure
	skipped  bool
	helpers  map[uintptr]bool // return addresses of the calls of Helper
	cleanups []func()
}

func newT(tb testing.TB) *T {
	t := &T{TB: tb}
	t.ctx, t.cancel = context.WithCancel(tb.Context())
	return t
}

// Context returns a context that is cancelled just before the run's cleanups.
func (t *T) Context() context.Context { return t.ctx }

// Cleanup registers f to be called when this run ends, before its device is closed.
func (t *T) Cleanup(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cleanups = append(t.cleanups, f)
}

// Helper marks the calling function as one whose lines are not reported.
func (t *T) Helper() {
	var pc [1]uintptr
	runtime.Callers(2, pc[:])
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.helpers == nil {
		t.helpers = map[uintptr]bool{}
	}
	t.helpers[pc[0]] = true
}

// Log adds to the run's output.
func (t *T) Log(args ...any) { t.record(false, fmt.Sprintln(args...)) }

// Logf is Log with a format.
func (t *T) Logf(format string, args ...any) { t.record(false, fmt.Sprintf(format, args...)) }

// Output returns a writer that adds to the run's output.
func (t *T) Output() io.Writer { return output{t} }

// Fail marks the run as failed.
func (t *T) Fail() { t.record(true, "") }

// FailNow marks the run as failed, and ends it.
func (t *T) FailNow() {
	t.record(true, "")
	runtime.Goexit()
}

// Failed reports whether this run has failed.
func (t *T) Failed() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.failed
}

// Error is Log and Fail.
func (t *T) Error(args ...any) { t.record(true, fmt.Sprintln(args...)) }

// Errorf is Logf and Fail.
func (t *T) Errorf(format string, args ...any) { t.record(true, fmt.Sprintf(format, args...)) }

// Fatal is Log and FailNow.
func (t *T) Fatal(args ...any) {
	t.record(true, fmt.Sprintln(args...))
	runtime.Goexit()
}

// Fatalf is Logf and FailNow.
func (t *T) Fatalf(format string, args ...any) {
	t.record(true, fmt.Sprintf(format, args...))
	runtime.Goexit()
}

// Skip is Log and SkipNow.
func (t *T) Skip(args ...any) {
	t.record(false, fmt.Sprintln(args...))
	t.SkipNow()
}

// Skipf is Logf and SkipNow.
func (t *T) Skipf(format string, args ...any) {
	t.record(false, fmt.Sprintf(format, args...))
	t.SkipNow()
}

// SkipNow ends this run. The test is skipped if all its simulated runs are.
func (t *T) SkipNow() {
	t.mu.Lock()
	t.skipped = true
	t.mu.Unlock()
	runtime.Goexit()
}

// Skipped reports whether this run was skipped.
func (t *T) Skipped() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.skipped
}

// record must be called directly by the method that the user called.
func (t *T) record(fail bool, text string) {
	var pcs [32]uintptr
	n := runtime.Callers(3, pcs[:])
	t.mu.Lock()
	defer t.mu.Unlock()
	at := t.line(pcs[:n])
	if fail && !t.failed {
		t.failed, t.failedAt = true, at
	}
	if text != "" {
		fmt.Fprintf(&t.log, "%s: %s\n", at, strings.TrimSuffix(text, "\n"))
	}
}

// line returns the innermost line of a stack that is not in a helper.
func (t *T) line(pcs []uintptr) string {
	var helpers []string
	for pc := range t.helpers {
		f, _ := runtime.CallersFrames([]uintptr{pc}).Next()
		helpers = append(helpers, f.Function)
	}
	frames := runtime.CallersFrames(pcs)
	f, more := frames.Next()
	for more && slices.Contains(helpers, f.Function) {
		f, more = frames.Next()
	}
	return fmt.Sprintf("%s:%d", filepath.Base(f.File), f.Line)
}

// finish runs the cleanups, the last first, even if some of them end the goroutine.
func (t *T) finish() {
	t.cancel()
	t.mu.Lock()
	last := len(t.cleanups) - 1
	if last < 0 {
		t.mu.Unlock()
		return
	}
	f := t.cleanups[last]
	t.cleanups = t.cleanups[:last]
	t.mu.Unlock()
	defer t.finish()
	f()
}

// report tells r how the body did.
func (t *T) report(r *run) {
	t.mu.Lock()
	defer t.mu.Unlock()
	r.log, r.skipped = strings.TrimSuffix(t.log.String(), "\n"), t.skipped && !t.failed
	if t.failed {
		r.err = &testFailure{at: t.failedAt, log: r.log}
	}
}

type output struct{ t *T }

func (o output) Write(p []byte) (int, error) {
	o.t.mu.Lock()
	defer o.t.mu.Unlock()
	return o.t.log.Write(p)
}

// A testFailure is the error of a body that failed its T.
type testFailure struct{ at, log string }

func (f *testFailure) Error() string {
	if f.log == "" {
		return f.at + ": the body failed"
	}
	return f.log
}
