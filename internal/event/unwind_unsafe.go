//go:build amd64 || arm64

package event

import (
	"hash/maphash"
	"unsafe"

	"github.com/simt/simt/internal/core"
)

// A frame is what a frame pointer points to. Following these, as the runtime's
// own tracer does, is twenty times faster than runtime.Callers.
type frame struct {
	caller *frame
	pc     uintptr
}

// framePointer returns its caller's frame.
func framePointer() *frame

// maxFrame is beyond the size of any Go frame. A longer link leaves the
// goroutine's stack, as it does under a callback from C.
const maxFrame = 64 << 20

//go:norace
func (u *Unwinder) outermost(f *frame) bool {
	return f.pc == u.root || uintptr(unsafe.Pointer(f.caller))-uintptr(unsafe.Pointer(f)) > maxFrame
}

// Root runs a kernel thread. Stacks that are captured within it end here. It must have only one caller.
//
//go:noinline
//go:norace
func (u *Unwinder) Root(run func(*core.Thread), t *core.Thread) {
	u.root = framePointer().pc
	run(t)
}

// Capture returns the stack of its caller's caller.
//
//go:noinline
//go:norace
func (u *Unwinder) Capture() *Stack {
	var hash uintptr
	n := 0
	for f := framePointer().caller; n < MaxDepth && !u.outermost(f); f = f.caller {
		u.pcs[n], hash = f.pc, mix(hash, f.pc)
		n++
	}
	return u.lookUp(hash, u.pcs[:n])
}

var localsSeed = maphash.MakeSeed()

// Locals returns a digest of the kernel's frames in s, which its caller has just
// captured. They hold all its variables but those on the heap. Equal digests mean
// equal variables, but not the reverse: a stack can move, and holds dead values too.
// It returns 0 where it cannot tell.
//
//go:noinline
//go:norace
//go:nocheckptr
func (u *Unwinder) Locals(s *Stack) uint64 {
	s.once.Do(s.resolve)
	first := framePointer().caller
	for range min(s.inner, len(s.pcs)) {
		first = first.caller
	}
	last := first
	for !u.outermost(last) {
		last = last.caller
	}
	size := uintptr(unsafe.Pointer(last)) - uintptr(unsafe.Pointer(first))
	return maphash.Bytes(localsSeed, unsafe.Slice((*byte)(unsafe.Pointer(first)), size)) | 1
}
