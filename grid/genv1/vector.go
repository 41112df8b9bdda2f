package genv1

import (
	"math"
	"runtime"

	"golang.org/x/sys/cpu"

	"github.com/simt/simt/internal/core"
)

// targets says whose vector code may run: the processor has its instructions, and the device's settings allow them.
type targets struct{ avx512, avx2, neon bool }

func targetsOf(d *core.Device) targets {
	return targets{d.Vectors.Allows(core.AVX512), d.Vectors.Allows(core.AVX2), d.Vectors.Allows(core.NEON)}
}

// The next three are constant on other architectures, so that Go's compiler drops the calls that they guard.

// AVX512 reports whether that target's code may run.
func (b *Block) AVX512() bool { return runtime.GOARCH == "amd64" && b.vectors.avx512 }

// AVX2 reports whether that target's code may run.
func (b *Block) AVX2() bool { return runtime.GOARCH == "amd64" && b.vectors.avx2 }

// NEON reports whether that target's code may run.
func (b *Block) NEON() bool { return runtime.GOARCH == "arm64" && b.vectors.neon }

// HasLSE says that an arm64 processor has the atomic instructions of Armv8.1. Package cpuid cannot tell on Windows.
var HasLSE = cpu.ARM64.HasATOMICS

// NeverFuses says that Go's compiler rounds each product before it adds, as vector code
// does on a target that has no fused sums. Otherwise the loops that could tell stay scalar.
const NeverFuses = !fuses

// KnownExp says that math.Exp is the one whose roundings vector code repeats.
var KnownExp = func() bool {
	var sum uint64
	for i := range 64 {
		sum = sum*31 + math.Float64bits(math.Exp(float64(i*i*i%1451-730)*0.97))
	}
	if runtime.GOARCH == "arm64" {
		return sum == 0x6e9eb60fde664f8d
	}
	return sum == 0xdd5c81e7808ff84e
}()

// Between reports whether lo <= x <= hi.
func Between[T Integer](x T, lo, hi int64) bool { return uint64(int64(x)-lo) <= uint64(hi-lo) }

// Aligned reports whether x is a multiple of a power of two, and is neither negative nor huge.
func Aligned(x int, power int64) bool { return int64(x)&^(1<<40-power) == 0 }

// Mask returns a bool as vector code takes it.
func Mask[T ~bool](p T) int64 {
	if p {
		return -1
	}
	return 0
}

// Bits32 returns a float32 as vector code takes it.
func Bits32[T ~float32](x T) int64 { return int64(math.Float32bits(float32(x))) }

// Bits64 returns a float64 as vector code takes it.
func Bits64[T ~float64](x T) int64 { return int64(math.Float64bits(float64(x))) }

// Lanes holds the operands of a function that vector code leaves to Go. The results replace the first.
type Lanes [2][32]float64

// Apply1 applies f to the lanes whose bits are set in active.
func (x *Lanes) Apply1(active uint64, f func(float64) float64) {
	for i := range core.Lanes(uint32(active)) {
		x[0][i] = f(x[0][i])
	}
}

// Apply2 is Apply1 for two operands.
func (x *Lanes) Apply2(active uint64, f func(a, b float64) float64) {
	for i := range core.Lanes(uint32(active)) {
		x[0][i] = f(x[0][i], x[1][i])
	}
}
