//go:build long

package sim

import (
	"testing"
	"time"
)

// LookOften makes threads that are stuck cheap to find, for the length of a test.
func LookOften(tb testing.TB) {
	tb.Helper()
	usual := lookEvery
	lookEvery = time.Millisecond
	tb.Cleanup(func() { lookEvery = usual })
}
