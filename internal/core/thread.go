package core

import (
	"reflect"

	"github.com/simt/simt/internal/op"
)

// Stopped is the Key of a thread whose launch is being torn down. It matches no
// handle, so that the thread's next access leaves the fast path and ends it.
const Stopped = ^uint64(0)

// Thread has the layout of grid.Thread.
type Thread struct {
	ThreadIdx, BlockIdx, BlockDim, GridDim Dim3
	State
}

// State is the unexported part of grid.Thread. An engine sets it with [Thread.Bind].
type State struct {
	Key  uint64 // the device's, or Stopped
	Exec Exec
	// Interpreter is nil unless one is running the thread.
	Interpreter Interpreter
	Block       *Block
	// Incoherent is the operation that a load through the texture cache is a part of, and otherwise none.
	Incoherent op.ID
	Garbage    Garbage

	// A simulated access to a word touches nothing from here on.
	Launch *Launch
	small  Bits // the scratch of most values

	// The operation in hand lives here so that passing it to Exec allocates nothing.
	Atomic  Atomic
	Call    WarpCall
	scratch []byte
	// VolatileType is what a volatile access moves. A fifth field would keep every Access out of registers.
	VolatileType reflect.Type

	exchanged reflect.Type // the last type that CheckValue passed
}

// Bind makes t a thread of a block. The engine sets Exec and ThreadIdx.
func (t *Thread) Bind(l *Launch, b *Block) {
	t.BlockIdx, t.BlockDim, t.GridDim = b.Idx, l.Block, l.Grid
	t.Key, t.Launch, t.Block = l.Device.Key, l, b
}

// Rank returns the thread's linear index in its block.
func (t *Thread) Rank() int { return t.BlockDim.Rank(t.ThreadIdx) }

// Woken follows a wait. It ends the thread if the wait failed, or the launch was stopped meanwhile.
func (t *Thread) Woken(ok bool) {
	if !ok || t.Key == Stopped {
		t.Exec.Converge(t)
	}
}

// Fail ends the launch with a fault of this thread, at the user's line. It does not return.
func (t *Thread) Fail(op string, err error) {
	t.Exec.Fault(t, t.Locate(op, AsFinding(err)))
}

// Locate adds to f the thread's kernel and position, and the user's line on the current stack.
func (t *Thread) Locate(op string, f Finding) Finding {
	f.Kernel = t.Launch.Name()
	f.Sites = append(f.Sites, t.Site(op))
	if bad, ok := f.Cause.(badIndex); ok { //nolint:errorlint // nothing wraps it
		return bad.in(t, f)
	}
	return f
}

// Site describes what the thread is doing, at the user's line on the current stack.
func (t *Thread) Site(op string) Site {
	frames := t.userFrames()
	s := Site{Op: op, Kernel: t.Launch.Name(), Block: t.BlockIdx, Thread: t.ThreadIdx}
	s.Place(frames)
	return s
}

// Panicked returns the fault for a thread that panicked with p, or that called
// runtime.Goexit if p is nil. Call it from a deferred function of that thread.
func (t *Thread) Panicked(p any) Finding {
	if p == nil {
		return t.Locate("Goexit", Errorf(Panic, "the kernel called runtime.Goexit (as a test's FailNow, Fatal and require do); use Thread.Assert in kernels"))
	}
	if f, ok := t.Launch.Refused(p); ok {
		return t.Locate("call", f)
	}
	f := Errorf(Panic, "%v", p)
	f.Cause, _ = p.(error)
	return t.Locate("panic", f)
}
