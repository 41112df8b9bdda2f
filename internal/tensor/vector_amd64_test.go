//go:build long && !purego

package tensor

import "testing"

// UsePortableTwins turns the vector code off for one test.
func UsePortableTwins(t testing.TB) {
	had := hasVectors
	hasVectors = false
	t.Cleanup(func() { hasVectors = had })
}

func BenchmarkPortable(b *testing.B) {
	UsePortableTwins(b)
	BenchmarkProduct(b)
}
