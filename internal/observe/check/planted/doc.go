// Package planted measures whether fixes work. Its test plants mistakes in right kernels, applies
// each Fix as it is written, and then wants no finding and the result of the right kernel.
//
//	go test -tags long ./internal/observe/check/planted -v -mutants 0                 # all, in the examples
//	go test -tags long ./internal/observe/check/planted -v -mutants 0 -subjects DIR   # in other kernels
//
// DIR holds Go packages with a kernels.go and a host.go, and CUDA files, which take nvcc. See subject_test.go.
package planted
