// Package texel is the texture unit: what a texture or a surface is, and what a kernel's read or write of one does.
// Go kernels and PTX kernels share it. It reaches memory as they do, so the checkers see each texel that counts.
//
// CUDA's guide gives the formulas, but not where the hardware rounds. That was measured on a Hopper card.
package texel

import (
	"reflect"

	"github.com/simt/simt/internal/core"
)

// A Geometry says which coordinates an image has.
type Geometry uint8

// The geometries. Those from Line on are of arrays, whose layout a GPU keeps to itself.
const (
	Linear  Geometry = iota // elements of a buffer, by their index
	Pitched                 // rows in a buffer
	Line
	Plane
	Volume
	LayeredLine
	LayeredPlane
)

func (g Geometry) String() string {
	return [...]string{
		Linear: "linear memory", Pitched: "pitched memory", Line: "a 1D array", Plane: "a 2D array",
		Volume: "a 3D array", LayeredLine: "a layered 1D array", LayeredPlane: "a layered 2D array",
	}[g]
}

// The limits are those of every card from Pascal on, but for the length of linear memory, which is Hopper's.
var mostTexels = [...][3]int{
	Linear: {1 << 30, 1, 1}, Pitched: {131072, 65000, 1}, Line: {131072, 1, 1}, Plane: {131072, 65536, 1},
	Volume: {16384, 16384, 16384}, LayeredLine: {32768, 1, 2048}, LayeredPlane: {32768, 32768, 2048},
}

const (
	// StartAlignment is cudaDeviceProp.textureAlignment.
	StartAlignment = 512
	// PitchAlignment is cudaDeviceProp.texturePitchAlignment.
	PitchAlignment = 32

	mostPitch        = 2097120
	mostSurfaceWidth = 32768 // of a Line
)

// An Image is texels in memory, row after row and then slice after slice.
type Image struct {
	Format
	Geometry Geometry
	Size     [3]int // at least 1 each; the last counts any layers
	Pitch    int    // from one row to the next, in bytes
	Memory   core.View[byte]

	// Array is an array's twin in the [Hardware], if the device has that.
	Array uintptr
}

// Hardware is an engine that has texture units of its own. Its arrays' true contents are in their twins.
type Hardware interface {
	NewArray(im *Image) (uintptr, error)
	// WriteArray and ReadArray copy between im.Memory and im.Array, in the default stream.
	WriteArray(im *Image) error
	ReadArray(im *Image) error
	FreeArray(im *Image) error

	NewTexture(im *Image, s Sampling) (uint64, error)
	NewSurface(im *Image) (uint64, error)
	DestroyTexture(handle uint64) error
	DestroySurface(handle uint64) error
}

// Describe returns an image that has no memory yet, with its rows packed.
func Describe(elem reflect.Type, g Geometry, size [3]int) (*Image, error) {
	format, err := FormatOf(elem)
	if err != nil {
		return nil, err
	}
	for axis, n := range size {
		if most := mostTexels[g][axis]; n < 1 || n > most {
			name := [...]string{"width", "height", "depth"}[axis]
			return nil, core.Errorf(core.BadArgument, "the %s is %d, and that of %v must be from 1 to %d", name, n, g, most)
		}
	}
	return &Image{Format: format, Geometry: g, Size: size, Pitch: size[0] * format.Bytes()}, nil
}

// Extent mirrors texture.Extent.
type Extent struct{ Width, Height, Depth, Layers int }

// Describe is the function of that name, for an array.
func (e Extent) Describe(elem reflect.Type) (*Image, error) {
	switch {
	case e.Depth != 0 && e.Layers != 0:
		return nil, core.Errorf(core.BadArgument, "an array has a Depth or Layers, and not both")
	case e.Depth != 0:
		return Describe(elem, Volume, [3]int{e.Width, e.Height, e.Depth})
	case e.Layers != 0 && e.Height != 0:
		return Describe(elem, LayeredPlane, [3]int{e.Width, e.Height, e.Layers})
	case e.Layers != 0:
		return Describe(elem, LayeredLine, [3]int{e.Width, 1, e.Layers})
	case e.Height != 0:
		return Describe(elem, Plane, [3]int{e.Width, e.Height, 1})
	}
	return Describe(elem, Line, [3]int{e.Width, 1, 1})
}

// Count returns the number of texels.
func (im *Image) Count() int64 { return int64(im.Size[0]) * int64(im.Size[1]) * int64(im.Size[2]) }

// Cover gives an image that is no array its part of a buffer.
func (im *Image) Cover(memory core.View[byte], pitch int) error {
	if err := memory.H.CheckHost(); err != nil {
		return err
	}
	row := im.Pitch
	switch {
	case memory.Pos < 0:
		return core.Untype(memory).RangeError(0)
	case memory.H.Mem.Wrapped:
		return core.Errorf(core.BadArgument, "a wrapped slice may lie anywhere, and a texture must start on a multiple of %d bytes; use grid.Upload", StartAlignment)
	case memory.Position()%StartAlignment != 0:
		f := core.Errorf(core.Misaligned, "the texture starts at byte offset %d, which is not a multiple of %d", memory.Position(), StartAlignment)
		f.Fix = "make the texture from the start of the buffer, and add the offset to its coordinates."
		return f
	case im.Geometry == Pitched && (pitch < row || pitch > mostPitch || pitch%PitchAlignment != 0):
		return core.Errorf(core.BadArgument, "rows are %d bytes apart, which must be a multiple of %d, from the %d of a row to %d", pitch, PitchAlignment, row, mostPitch)
	}
	if need := int64(im.Size[1]-1)*int64(pitch) + int64(row); need > int64(memory.Len()) {
		return core.Errorf(core.OutOfBounds, "the texture takes %d bytes, and the buffer has %d", need, memory.Len())
	}
	im.Memory, im.Pitch = memory, pitch
	return nil
}

// offset returns where a row starts in the image's memory.
func (im *Image) offset(y, z int) int { return (z*im.Size[1] + y) * im.Pitch }
