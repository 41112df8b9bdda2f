// Package simt is the root of a library for writing, running and testing CUDA-style
// kernels without a GPU. Start with package [github.com/simt/simt/grid].
package simt

import "embed"

// Source holds the library's files. The command "simt exercises" copies them, so
// that the module it writes builds against the same version, wherever it lies.
//
//go:embed LICENSE go.mod go.sum atomics constmem fence grid hostmap internal sharedmem
var Source embed.FS
