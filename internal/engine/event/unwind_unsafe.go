//go:build amd64 || arm64

package event

import (
	"hash/maphash"
	"runtime"
	"unsafe"

	"github.com/simt/simt/internal/core"
)

// A Frame is what a frame pointer points to. Following these, as the runtime's
// own tracer does, is twenty times faster than runtime.Callers.
type Frame struct {
	caller *Frame
	pc     uintptr
}

// Here returns its caller's frame.
func Here() *Frame

const (
	// maxFrame is beyond the size of any Go frame. A longer link leaves the
	// goroutine's stack, as it does under a callback from C.
	maxFrame = 64 << 20
	// shortStack holds all the frames of most kernels.
	shortStack = 8 << 10
)

func (f *Frame) bytesTo(outer *Frame) uintptr {
	return uintptr(unsafe.Pointer(outer)) - uintptr(unsafe.Pointer(f))
}

//go:norace
func (f *Frame) isOutermost() bool { return f.returnsToRoot() || f.bytesTo(f.caller) > maxFrame }

//go:norace
func (f *Frame) returnsToRoot() bool { return f.pc == roots[0] || f.pc == roots[1] }

// Capture returns the stack of t's instruction if t is interpreted, and otherwise that of the call which made a frame.
// Every operation begins with it, so it must inline, which a literal's larger budget allows.
func (u *Unwinder) Capture(f *Frame, t *core.Thread) *Stack {
	return inline(u, f, t, func(u *Unwinder, f *Frame, t *core.Thread) *Stack {
		if t.Interpreter != nil {
			return interpreted(t.Interpreter)
		}
		hash := f.shortHash()
		if first := &u.setOf(hash)[0]; first.hash == hash {
			return first.stack
		}
		return u.search(f, hash)
	})
}

// CaptureWord is Capture for a frame whose caller is only ever called directly, by Go code, and makes this call in one place.
// So the return addresses from there on tell the stack.
func (u *Unwinder) CaptureWord(f *Frame) *Stack {
	return inline(u, f, nil, func(u *Unwinder, f *Frame, _ *core.Thread) *Stack {
		hash := f.outer().shortHash()
		if first := &u.setOf(hash)[0]; first.hash == hash {
			return first.stack
		}
		return u.search(f, hash)
	})
}

func inline(u *Unwinder, f *Frame, t *core.Thread, body func(*Unwinder, *Frame, *core.Thread) *Stack) *Stack {
	return body(u, f, t)
}

//go:norace
func (f *Frame) outer() *Frame { return f.caller }

// noHash is no stack's hash, nor an empty place's.
const noHash = 1

// shortHash returns the hash of a kernel's short stack, and for any other noHash. A function of Go's has made the call.
//
//go:norace
func (f *Frame) shortHash() uint64 {
	hash := uint64(f.pc)
	for outer := f.caller; outer.pc != roots[0] && outer.pc != roots[1]; {
		hash, outer = mix(hash, outer.pc), outer.caller
		if f.bytesTo(outer) >= shortStack {
			return noHash
		}
	}
	return hash
}

// search is the rest of Capture, for any stack of Go's.
//
//go:norace
func (u *Unwinder) search(f *Frame, hash uint64) *Stack {
	if s := u.find(hash); s != nil {
		return s
	}
	whole, pcs := uint64(0), u.pcs[:0]
	for ; len(pcs) < MaxDepth && !f.isOutermost(); f = f.caller {
		whole, pcs = mix(whole, f.pc), append(pcs, f.pc)
	}
	if hash == noHash || len(pcs) == MaxDepth {
		hash = whole
		if s := u.find(hash); s != nil {
			return s
		}
	}
	set := u.setOf(hash)
	copy(set[1:], set[:])
	set[0] = hashedStack{hash, intern(whole, pcs)}
	return set[0].stack
}

func (u *Unwinder) find(hash uint64) *Stack {
	set := u.setOf(hash)
	for i := range set {
		if set[i].hash == hash {
			return set[i].stack
		}
	}
	return nil
}

// setOf gives each call in 4 KiB of a kernel's code a set of its own, since they are at least 32 bytes apart.
func (u *Unwinder) setOf(hash uint64) *[4]hashedStack { return &u.recent[hash/32%(1<<setBits)] }

var localsSeed = maphash.MakeSeed()

// Locals returns a digest of the kernel's frames in s, which one of its callers has
// just captured. They hold all its variables but those on the heap. Equal digests mean
// equal variables, but not the reverse: a stack can move, and holds dead values too.
// It returns 0 where it cannot tell.
//
//go:noinline
//go:norace
//go:nocheckptr
func (s *Stack) Locals() uint64 {
	if s.once.Do(s.resolve); s.inner >= len(s.pcs) {
		return 0
	}
	first := Here()
	for first.pc != s.pcs[s.inner] && !first.isOutermost() {
		first = first.caller
	}
	last := first
	for !last.isOutermost() {
		last = last.caller
	}
	if first == last {
		return 0
	}
	if runtime.GOARCH == "arm64" {
		// There a function's variables lie above its frame record, and not below it.
		first = first.caller
		if last.returnsToRoot() {
			last = last.caller
		}
	}
	return maphash.Bytes(localsSeed, unsafe.Slice((*byte)(unsafe.Pointer(first)), first.bytesTo(last))) | 1
}
