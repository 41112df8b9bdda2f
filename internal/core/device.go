package core

import (
	"fmt"
	"io"
	"io/fs"
	"sync"

	"go.uber.org/atomic"

	"github.com/simt/simt/internal/memo"
)

// Options are the settings that every engine is given. Package setup has the rest.
type Options struct {
	Arch        Arch
	MemoryLimit int // bytes; 0 asks for the default
	Output      io.Writer

	Compiled CompileMode
	Vectors  Vectors

	Sources []fs.FS     // hold the source of kernels, where it is not on the disk
	Allowed []Allowance // findings that are not reported
}

// A Device is the part of a device that does not depend on its engine.
type Device struct {
	Options
	Engine Engine
	Traits             // the engine's
	Key    uint64      // matches the Key of its threads and of its live handles
	Host   *Device     // the first device of its family of peers
	Closed atomic.Bool // set once Engine.Close is called

	// Public gives an error the form that users see, for an engine that must panic with it.
	Public func(error) error

	// Linked holds what each [Linker] keeps on the device, under keys of its own types.
	Linked memo.Table
	// Textures is the table of package texel, in the Host. Each fetch reads it.
	Textures atomic.Value

	mu   sync.Mutex // guards used and Output
	used int        // bytes of global memory

	peers atomic.Pointer[[]*Device] // whose global memory its kernels may reach

	wrapped []*Mem // see Wrap
}

var lastKey atomic.Uint64

// Init prepares a device for its engine.
func (d *Device) Init(o Options) error {
	if o.MemoryLimit < 0 {
		return Errorf(BadArgument, "the memory limit is negative (%d)", o.MemoryLimit)
	}
	if err := o.Vectors.Validate("the argument of WithVectors"); err != nil {
		return err
	}
	d.Options, d.Key, d.Host = o, lastKey.Inc(), d
	return o.Arch.Validate()
}

// Start gives a device its engine.
func (d *Device) Start(e Engine) {
	d.Engine, d.Traits = e, e.Traits()
	if d.MemoryLimit == 0 {
		d.MemoryLimit = min(d.Arch.Memory, d.Room)
	}
}

// Open returns an error if the device is nil or closed.
func (d *Device) Open() error {
	switch {
	case d == nil || d.Engine == nil:
		return Errorf(BadArgument, "the device is nil or zero: make one with grid.NewDevice")
	case d.Closed.Load():
		return Errorf(BadArgument, "the device is closed")
	}
	return nil
}

// Printf writes one message of a kernel, whole.
func (d *Device) Printf(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	d.Host.mu.Lock()
	defer d.Host.mu.Unlock()
	_, _ = io.WriteString(d.Output, text) // as in CUDA, a kernel does not learn of lost output
}
