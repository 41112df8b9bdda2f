package grid

import (
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/setup"
)

// Vectors names a processor's vector instructions, for [WithVectors].
type Vectors string

// The instruction sets for which simt gen writes vector code.
const (
	AVX512 = Vectors(core.AVX512) // amd64, with 16 lanes. Loops that 8 lanes suit better still use AVX2
	AVX2   = Vectors(core.AVX2)   // amd64, with 8 lanes
	NEON   = Vectors(core.NEON)   // arm64, with 4 lanes
)

// Available reports whether this processor and its operating system have the instructions.
func (v Vectors) Available() bool { return core.Vectors(v).Available() }

// WithVectors makes compiled kernels run as they do on a processor whose best
// instructions are v. By default they use the best that there are. Results are the
// same with all. [NewDevice] panics with [BadArgument] unless v is [Vectors.Available].
// The environment variable SIMT_VECTORS, set to avx512, avx2 or neon, does this for every device.
func WithVectors(v Vectors) Option {
	return Option{func(o *setup.Settings) { o.Vectors = core.Vectors(v) }}
}

// WithoutVectors makes compiled kernels run their scalar loops, as they do on a
// processor with none of the [Vectors]. Results are the same either way. The environment
// variable SIMT_VECTORS=off does this for every device, and the build tag purego
// leaves the generated assembly out of the program.
func WithoutVectors() Option { return WithVectors(Vectors(core.NoVectors)) }
