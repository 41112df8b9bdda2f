//go:build !race

package core

// RaceEnabled reports whether Go's race detector is compiled in.
const RaceEnabled = false
