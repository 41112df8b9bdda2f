package core

import (
	"errors"
	"os"
	"slices"
)

// Compile returns the generated function that runs a whole block of a launch's
// kernel, or says why there is none. It is nil unless the program has generated code.
var Compile func(*Launch) (func(*Thread) bool, error)

// A CompileMode, in [Options.Extra], says what a device does with generated code.
type CompileMode uint8

// The modes.
const (
	PreferCompiled CompileMode = iota
	NeverCompiled
	RequireCompiled
)

// NotCompiled is the fault of a launch that must run compiled, and cannot.
func NotCompiled(why error) Finding {
	return Errorf(Unsupported, "the launch must run compiled, but %v", why)
}

// CompileMode returns the last mode among the options, or else the environment's.
func (o *Options) CompileMode() CompileMode {
	mode := environmentMode
	for _, extra := range o.Extra {
		if m, ok := extra.(CompileMode); ok {
			mode = m
		}
	}
	return mode
}

var environmentMode = map[string]CompileMode{"off": NeverCompiled, "require": RequireCompiled}[os.Getenv("SIMT_COMPILED")]

// ErrNoCode says that simt gen has written nothing for a kernel.
var ErrNoCode = errors.New(`it has no generated code: mark it //simt:kernel, and run "simt gen"`)

// Deadlock is the fault of a block whose threads all wait, at the given sites. It keeps the first of each kind.
func Deadlock(kernel string, sites []Site) Finding {
	const most = 8
	f := Errorf(NoProgress, "the threads of a block wait at calls that can never meet")
	f.Kernel = kernel
	f.Fix = "every lane that a mask names must make the same warp call with that mask, and every thread the same barrier, unless it has returned."
	for _, s := range sites {
		if len(f.Sites) < most && !slices.ContainsFunc(f.Sites, func(o Site) bool { return o.Op == s.Op && o.File == s.File && o.Line == s.Line }) {
			f.Sites = append(f.Sites, s)
		}
	}
	return f
}
