package kernels

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/simt/simt/grid"
)

// A Job is one launch with its data. Its output starts as zeros.
type Job struct {
	Config grid.Config
	// GPUBlocks, unless it is zero, is the grid with which a kernel that strides over its work fills a GPU.
	GPUBlocks grid.Dim3

	// A and B are the inputs, as slices of fixed-size values, for a peer's twin of the kernel.
	A, B any
	// OutBytes is the size of the output.
	OutBytes int

	// Upload copies the data to a device. It returns the kernel, and a call that downloads the output.
	// If the kernel has a method Reset, each launch must follow a call of that.
	Upload func(d *grid.Device) (k grid.Kernel, output func() []byte)
	// Plain does the job in plain parallel Go.
	Plain func()

	// Want is the output of the first call of Plain.
	Want []byte

	tolerance float64 // see Within
}

func newJob[T any](c grid.Config, a, b []T, outLen int, kernel func(a, b, out grid.Buffer[T]) grid.Kernel, plain func(a, out []T)) *Job {
	out := make([]T, outLen)
	plain(a, out)
	return &Job{
		Config: c, A: a, B: b, OutBytes: binary.Size(out), Want: Bytes(out),
		Plain: func() { plain(a, out) },
		Upload: func(d *grid.Device) (grid.Kernel, func() []byte) {
			result := grid.Upload(d, "out", make([]T, outLen))
			return kernel(grid.Upload(d, "a", a), grid.Upload(d, "b", b), result), func() []byte { return Bytes(result.Download()) }
		},
	}
}

// Within lets the output, which is float32s, be off by a part of the largest.
func (j *Job) Within(tolerance float64) *Job {
	j.tolerance = tolerance
	return j
}

// Striding sets GPUBlocks.
func (j *Job) Striding(gpuBlocks grid.Dim3) *Job {
	j.GPUBlocks = gpuBlocks
	return j
}

// Threads returns how many threads the launch has.
func (j *Job) Threads() int { return j.Config.Grid.Count() * j.Config.Block.Count() }

// Check compares the output of one launch with that of plain Go.
func (j *Job) Check(got []byte) error {
	if bytes.Equal(got, j.Want) {
		return nil
	}
	if len(got) != len(j.Want) {
		return fmt.Errorf("the output has %d bytes, not %d", len(got), len(j.Want))
	}
	word := func(b []byte, i int) uint32 { return binary.NativeEndian.Uint32(b[4*i:]) }
	float := func(b []byte, i int) float64 { return float64(math.Float32frombits(word(b, i))) }
	var largest float64
	for i := range len(got) / 4 {
		largest = max(largest, math.Abs(float(j.Want, i)))
	}
	for i := range len(got) / 4 {
		near := j.tolerance > 0 && math.Abs(float(got, i)-float(j.Want, i)) <= j.tolerance*largest
		if !near && word(got, i) != word(j.Want, i) {
			return fmt.Errorf("word %d of the output is %#x, not %#x", i, word(got, i), word(j.Want, i))
		}
	}
	return nil
}

// Bytes returns a slice of fixed-size values as it lies in memory.
func Bytes(slice any) []byte {
	b, err := binary.Append(nil, binary.NativeEndian, slice)
	if err != nil {
		panic(err)
	}
	return b
}
