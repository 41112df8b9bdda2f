//go:build !amd64 && !arm64

package event

import (
	"runtime"
	"slices"

	"github.com/simt/simt/internal/core"
)

// A Frame stands for a frame pointer, which this architecture lacks.
type Frame struct{}

// Here returns nil.
func Here() *Frame { return nil }

// Capture returns the stack of t's instruction if t is interpreted, and otherwise that of its caller's caller.
func (u *Unwinder) Capture(_ *Frame, t *core.Thread) *Stack {
	if t.Interpreter != nil {
		return interpreted(t.Interpreter)
	}
	return u.unwind()
}

// CaptureWord is Capture for Go code.
func (u *Unwinder) CaptureWord(*Frame) *Stack { return u.unwind() }

func (u *Unwinder) unwind() *Stack {
	pcs := u.pcs[:runtime.Callers(4, u.pcs[:])]
	if i := slices.IndexFunc(pcs, func(pc uintptr) bool { return pc == roots[0] || pc == roots[1] }); i >= 0 {
		pcs = pcs[:i]
	}
	var hash uint64
	for _, pc := range pcs {
		hash = mix(hash, pc)
	}
	return intern(hash, pcs)
}

// Locals returns 0: without frame pointers, a thread's variables are out of sight.
func (s *Stack) Locals() uint64 { return 0 }
