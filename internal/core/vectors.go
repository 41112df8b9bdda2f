package core

import (
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

// Vectors names the widest instruction set whose vector code compiled kernels may run.
type Vectors string

// The choices. Their texts are the values of SIMT_VECTORS.
const (
	BestVectors Vectors = ""
	NoVectors   Vectors = "off"
	AVX2        Vectors = "avx2"
	AVX512      Vectors = "avx512"
	NEON        Vectors = "neon"
)

// Package cpuid reports an extension only if the operating system saves its registers.
var (
	hasAVX2   = cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3, cpuid.BMI1, cpuid.BMI2, cpuid.LZCNT, cpuid.F16C)
	hasAVX512 = hasAVX2 && cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512BW, cpuid.AVX512CD, cpuid.AVX512DQ, cpuid.AVX512VL)

	// available says of each choice whether this processor can run it.
	available = map[Vectors]bool{
		BestVectors: true,
		NoVectors:   true,
		AVX2:        runtime.GOARCH == "amd64" && hasAVX2,
		AVX512:      runtime.GOARCH == "amd64" && hasAVX512,
		NEON:        runtime.GOARCH == "arm64",
	}
)

// Available reports whether the choice is one that this processor can run.
func (v Vectors) Available() bool { return available[v] }

// Validate says why a device cannot have this choice, which came from the named setting.
func (v Vectors) Validate(setting string) error {
	switch can, known := available[v]; {
	case !known:
		return Errorf(BadArgument, "%s is %q, and must be avx512, avx2, neon, off, or empty for the best", setting, v)
	case !can:
		return Errorf(BadArgument, "%s is %q, and this processor (%s, %s) or its operating system lacks those instructions",
			setting, v, runtime.GOARCH, cpuid.CPU.BrandName)
	}
	return nil
}

// Allows reports whether a target's code may run. AVX-512's leaves to AVX2's what eight lanes do better.
func (v Vectors) Allows(target Vectors) bool {
	return target.Available() && (v == BestVectors || v == target || v == AVX512 && target == AVX2)
}
