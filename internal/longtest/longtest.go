// Package longtest keeps campaigns out of a plain "go test ./...". They run when SIMT_LONG is set, as in CI.
package longtest

import (
	"os"
	"testing"
)

func wanted() bool { return os.Getenv("SIMT_LONG") != "" }

// Only skips a test unless the long tests are wanted.
func Only(t testing.TB) {
	t.Helper()
	if !wanted() {
		t.Skip("a long test: set SIMT_LONG=1 to run it")
	}
}

// Pick returns long if the long tests are wanted, and otherwise quick.
func Pick[T any](quick, long T) T {
	if wanted() {
		return long
	}
	return quick
}
