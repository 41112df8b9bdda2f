// Package core is what the public packages and the engines share: the shapes
// of a launch, memory and its handles, the meaning of each atomic and warp
// operation, and the two interfaces that an engine implements.
//
// Everything that does not depend on scheduling is decided here, once for both
// engines: launch limits, bounds, use after free, foreign buffers, shared
// declarations and operations that a card lacks. An [Engine] and its [Exec]
// see only valid requests.
//
// Values are little-endian, as on every GPU.
package core
