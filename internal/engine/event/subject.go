package event

import (
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/garbage"
	"github.com/simt/simt/internal/op"
)

// The subjects of events. A Slot is a small number that no two live subjects of
// one type share, so a listener can keep its state in a slice. Kernel threads,
// blocks and shared arrays are reused, with their slots, once their block has
// ended. The other subjects may be kept.

// A Device is one GPU of the simulated host.
type Device struct {
	*core.Device
	Slot int // 0 for the first, then its peers

	Seed     uint64
	Hardware bool // the Hardware memory model, not Strict
}

// A Thread is a kernel thread, a host thread, or a stream as it copies.
type Thread struct {
	Slot int
	// ID is never reused. The threads of a block have consecutive ones.
	ID uint64

	Block  *Block  // a kernel thread's
	Stream *Stream // a copier's
	// Rank is the linear index in the block. For a host thread, it counts from 0 for the first.
	Rank int

	// What a kernel thread does, or did last.
	Stack   *Stack
	Awaited op.ID // a barrier or a warp call
	Call    *core.WarpCall
}

// IsHost reports whether t is a host thread.
func (t *Thread) IsHost() bool { return t.Block == nil && t.Stream == nil }

// Warp returns the index of a kernel thread's warp in its block.
func (t *Thread) Warp() int { return t.Rank / core.WarpSize }

// Lane returns a kernel thread's index in its warp.
func (t *Thread) Lane() int { return t.Rank % core.WarpSize }

// Site describes what t does at a stack.
func (t *Thread) Site(op string, s *Stack) core.Site {
	site := core.Site{Op: op}
	if b := t.Block; b != nil {
		l := b.Task.Launch
		site.Kernel, site.Block, site.Thread = l.Name(), l.Grid.At(b.Rank), l.Block.At(t.Rank)
	} else if t.IsHost() {
		site.Thread.X = t.Rank
	}
	site.Place(s.Frames())
	return site
}

// Language returns that of a kernel thread's kernel. The host's is Go.
func (t *Thread) Language() core.Language {
	if t.Block == nil {
		return core.Go
	}
	return t.Block.Task.Launch.Language
}

// A Block is a resident block.
type Block struct {
	Slot    int
	Task    *Task
	Rank    int // the linear index in the grid
	SM      int
	FirstID uint64 // that of its thread of rank 0
	Threads int
	Members []*Thread // those threads, by rank
	// Cluster holds the blocks of its cluster by rank, or nil if it is alone. They begin in that order with no
	// event between, and end only once the threads of all have.
	Cluster []*Block
}

// A Stream orders tasks. Each host thread has one of its own on each device, for Device.Launch.
type Stream struct {
	Slot     int
	Device   *Device
	Implicit bool // it serves Device.Launch and grid.Copy
	Blocking bool // its tasks are ordered with the default stream
}

// A TaskKind says what a task does.
type TaskKind uint8

// The kinds of task.
const (
	Kernel TaskKind = iota
	Copy            // its stream loads the source and stores the destination, in one step
	Fill
	Free   // its stream frees the memory
	Record // an event
	Wait   // for an event
)

// A Task is one item of work in a stream.
type Task struct {
	ID     int // counts from 0 in the order of enqueueing
	Kind   TaskKind
	Stream *Stream
	Stack  *Stack       // the call that enqueued it
	Launch *core.Launch // a Kernel's
	Awaits *Task        // the Record that a Wait waits for
	// Prerequisite is the kernel that a dependent launch may overlap, until the launch has ended.
	Prerequisite *Task
}

// A Buffer is one allocation. Its Data holds the newest value of every byte.
type Buffer struct {
	*core.Mem
	Slot   int
	Device *Device // where it was allocated
	Block  *Block  // a shared array's
	// Garbage says which bytes of Data hold none of the program's values.
	Garbage garbage.Map
}
