// Package longtest keeps campaigns out of a plain "go test ./...". They run with "-tags long", as in CI.
// A file of tests that is slow even to compile has "//go:build long" itself.
package longtest

import "testing"

// Only skips a test unless the long tests are wanted.
func Only(t testing.TB) {
	t.Helper()
	if !wanted {
		t.Skip("a long test: run it with -tags long")
	}
}

// Pick returns long if the long tests are wanted, and otherwise quick.
func Pick[T any](quick, long T) T {
	if wanted {
		return long
	}
	return quick
}
