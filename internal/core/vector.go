package core

// NoVectors, in [Options.Extra], keeps compiled kernels from their vector code.
type NoVectors struct{}
