package event

import (
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/simt/simt/internal/core"
)

// MaxDepth is the most frames that a Stack holds. It keeps the innermost.
const MaxDepth = 96

// A Stack is a chain of calls. One chain is one *Stack throughout the process.
// It costs a few nanoseconds to capture, and is resolved to lines only on demand.
type Stack struct {
	// Slot is a small number, from 1, that no other Stack has. It differs from
	// process to process, so nothing that a user sees may follow its order.
	Slot int

	instruction *core.Instruction // of an interpreted thread, which has no pcs
	pcs         []uintptr
	once        sync.Once
	// Set by resolve.
	frames []runtime.Frame
	file   string
	line   int
	inner  int // how many of pcs are the library's, before the first of a kernel
}

// Line returns the innermost line of the user's. A nil stack has none.
func (s *Stack) Line() (file string, line int) {
	if s == nil {
		return "", 0
	}
	s.once.Do(s.resolve)
	return s.file, s.line
}

// Frames returns every frame, the library's and inlined ones included, innermost first.
// [core.IsUserFrame] tells them apart. The caller must not change the result.
func (s *Stack) Frames() []runtime.Frame {
	if s == nil {
		return nil
	}
	s.once.Do(s.resolve)
	return s.frames
}

// Truncated reports whether outer frames may be missing.
func (s *Stack) Truncated() bool {
	return len(s.pcs) == MaxDepth || (s.instruction != nil && s.instruction.Truncated)
}

func (s *Stack) resolve() {
	if in := s.instruction; in != nil {
		s.frames = in.Frames
		s.file, s.line = in.Line()
		return
	}
	// The runtime expands the calls inlined at a return address only if another address follows.
	pcs := append(slices.Clip(s.pcs), 0)
	s.file, s.line = core.UserLine(pcs)
	frames := runtime.CallersFrames(pcs)
	for more := true; more; {
		var f runtime.Frame
		if f, more = frames.Next(); f.PC != 0 {
			s.frames = append(s.frames, f)
		}
	}
	for _, f := range s.frames {
		if IsKernelFrame(f) {
			break
		}
		if f.Func != nil { // not inlined
			s.inner++
		}
	}
}

// IsKernelFrame reports whether f is the user's, or in one of the library's packages that are written as kernels are.
func IsKernelFrame(f runtime.Frame) bool {
	return core.IsUserFrame(f) ||
		strings.HasPrefix(f.Function, core.Module+"/grid/algo.") || strings.HasPrefix(f.Function, core.Module+"/grid/coop.")
}

var stacks struct {
	sync.Mutex
	byHash map[uint64][]*Stack
	byID   map[string]*Stack // those of instructions
	all    []*Stack
}

// StackAt returns the stack of a slot, or nil for slot 0.
func StackAt(slot int) *Stack {
	if slot == 0 {
		return nil
	}
	stacks.Lock()
	defer stacks.Unlock()
	return stacks.all[slot-1]
}

func intern(hash uint64, pcs []uintptr) *Stack {
	stacks.Lock()
	defer stacks.Unlock()
	for _, s := range stacks.byHash[hash] {
		if slices.Equal(s.pcs, pcs) {
			return s
		}
	}
	if stacks.byHash == nil {
		stacks.byHash = map[uint64][]*Stack{}
	}
	s := &Stack{Slot: len(stacks.all) + 1, pcs: slices.Clone(pcs)}
	stacks.all = append(stacks.all, s)
	stacks.byHash[hash] = append(stacks.byHash[hash], s)
	return s
}

// An Unwinder captures stacks for one goroutine at a time. The zero value is ready.
type Unwinder struct {
	recent [1 << setBits][4]hashedStack
	pcs    [MaxDepth]uintptr
}

const setBits = 7

type hashedStack struct {
	hash  uint64
	stack *Stack
}

// mix adds a return address to a hash. Among the few thousand stacks of a program, 64 bits do not collide.
func mix(hash uint64, pc uintptr) uint64 { return hash*0x9e3779b97f4a7c15 ^ uint64(pc) }

// Root runs a kernel thread. Stacks that are captured within it end at the kernel.
//
//go:noinline
func Root(l *core.Launch, t *core.Thread) {
	if l.Runner != nil {
		l.Runner.Run(t)
	} else {
		l.Thread(t)
	}
}

// roots holds the two return addresses in Root.
var roots [2]uintptr

type rootFinder struct{ into *uintptr }

//go:noinline
func (f *rootFinder) Run(*core.Thread) { *f.into = returnAddress() }

func returnAddress() uintptr {
	var pc [1]uintptr
	runtime.Callers(3, pc[:])
	return pc[0]
}

func init() {
	Root(&core.Launch{Program: core.Program{Runner: &rootFinder{&roots[0]}}}, nil)
	Root(&core.Launch{Program: core.Program{Thread: func(*core.Thread) { roots[1] = returnAddress() }}}, nil)
}
