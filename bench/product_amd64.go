package main

import "github.com/simt/simt/grid"

// microkernels lists the best first.
var microkernels = []microkernel{{grid.AVX512, 8, 32, tileAVX512}, {grid.AVX2, 4, 16, tileAVX2}}

//go:noescape
func tileAVX512(c, a, panel *float32, n int)

//go:noescape
func tileAVX2(c, a, panel *float32, n int)
