// Package corpus tests the compiler on kernels that each use some part of the
// language or of the library. They are all in its test files.
package corpus

//go:generate go run github.com/simt/simt/cmd/simt gen
