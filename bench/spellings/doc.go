// Package spellings holds the kernels of package kernels as other programmers would write them.
// Their generated code is large, and is not checked in.
package spellings

//go:generate go run github.com/simt/simt/cmd/simt gen
