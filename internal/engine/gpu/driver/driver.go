// Package driver calls the CUDA driver API, with no cgo. It has only what the engine needs, under CUDA's own
// rules: each function is that of the driver's documents, and adds nothing but the context.
//
// The driver keeps its current context for each thread of the system, and goroutines move between those. So every
// method of [Context] holds its thread, pushes the context, makes the call, and pops the context again.
package driver

import (
	"fmt"
	"sync"
)

// A function is one that the library exports.
type function struct {
	name    string
	address uintptr
}

var functions []*function

// declare takes the symbol that CUDA 12's header gives a name, with any suffix. Later drivers keep those.
func declare(name string) *function {
	f := &function{name: name}
	functions = append(functions, f)
	return f
}

// Load opens the driver's library, once. All else needs it to have succeeded.
var Load = sync.OnceValue(func() error {
	lookUp, err := openLibrary()
	if err != nil {
		return err
	}
	for _, f := range functions {
		if f.address, err = lookUp(f.name); err != nil {
			return fmt.Errorf("the NVIDIA driver is too old: it lacks %s; install one for CUDA 12.1 or later", f.name)
		}
	}
	return nil
})

// A Result is a CUresult. As an error, it is any but success.
type Result uint32

// The results that the engine tells apart.
const (
	success Result = 0

	InvalidValue          Result = 1
	OutOfMemory           Result = 2
	StubLibrary           Result = 34
	NoDevice              Result = 100
	NoBinaryForGPU        Result = 209
	ECCUncorrectable      Result = 214
	NVLinkUncorrectable   Result = 220
	JITCompilerNotFound   Result = 221
	UnsupportedPTXVersion Result = 222
	NotFound              Result = 500
	notReady              Result = 600
	IllegalAddress        Result = 700
	LaunchOutOfResources  Result = 701
	LaunchTimeout         Result = 702
	Assert                Result = 710
	HardwareStackError    Result = 714
	IllegalInstruction    Result = 715
	MisalignedAddress     Result = 716
	InvalidAddressSpace   Result = 717
	InvalidPC             Result = 718
	LaunchFailed          Result = 719
	CooperativeTooLarge   Result = 720
	InvalidClusterSize    Result = 912
)

var (
	cuGetErrorName   = declare("cuGetErrorName")
	cuGetErrorString = declare("cuGetErrorString")
)

func (r Result) Error() string {
	name := r.text(cuGetErrorName)
	if name == "" {
		return fmt.Sprintf("CUDA error %d", uint32(r))
	}
	return fmt.Sprintf("%s (%s)", r.text(cuGetErrorString), name)
}

// An Error is the failure of one call.
type Error struct {
	Call   string
	Result Result
	Log    string // of the compiler, if it was loading PTX
}

func (e *Error) Error() string { return e.Call + ": " + e.Result.Error() }

func (e *Error) Unwrap() error { return e.Result }

func (f *function) check(r Result) error {
	if r == success {
		return nil
	}
	return &Error{Call: f.name, Result: r}
}

// ended takes the result of a query.
func (f *function) ended(r Result) (bool, error) {
	if r == notReady {
		return false, nil
	}
	return r == success, f.check(r)
}
