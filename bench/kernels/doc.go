// Package kernels holds the benchmark's kernels, written as a CUDA programmer
// would write them, each with its inputs and with the same job in plain parallel Go.
package kernels

//go:generate go run github.com/simt/simt/cmd/simt gen
