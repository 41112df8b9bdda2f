package main

import "github.com/simt/simt/grid"

func bestMicrokernel() microkernel {
	switch {
	case grid.AVX512.Available():
		return microkernel{8, 32, tileAVX512}
	case grid.AVX2.Available():
		return microkernel{4, 16, tileAVX2}
	}
	return microkernel{}
}

//go:noescape
func tileAVX512(c, a, panel *float32, n int)

//go:noescape
func tileAVX2(c, a, panel *float32, n int)
