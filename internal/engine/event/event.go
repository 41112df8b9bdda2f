// Package event is the one stream that a simulation emits. Checkers, counters
// and traces listen to it, and cannot change the run.
//
// Events arrive one at a time, in the order in which they take effect, from all
// the devices of one host. They arrive on many goroutines, never on two at once.
// An event and its slices are the simulator's: copy what must outlive the call.
// Most calls run on the small stack of a kernel thread, of which there may be
// 270,000, so the common path of a listener should have small frames.
package event

import (
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// A Listener hears a simulation. Embed [Deaf] to hear only part of it.
type Listener interface {
	// Alloc announces global or mapped memory, or a block's shared array, with its first contents in place.
	Alloc(at *At, b *Buffer)
	// Free announces the end of global or mapped memory. Shared arrays end with their block.
	Free(at *At, b *Buffer)
	Access(a *Access)
	Fence(f *Fence)
	// Retry announces lanes that lost a shared-memory lock, and will try again.
	Retry(r *Retry)

	// UseGarbage announces that garbage matters to a kernel that follows it through its registers.
	UseGarbage(at *At, u GarbageUse)

	// Converge announces a call of Thread.Converge.
	Converge(at *At)

	// Meet announces that all the threads of a barrier or a warp call have arrived.
	Meet(m *Meeting)

	// Signal announces an arrival at the cluster's barrier, op.LaunchDependents, or the return of an op.SyncGridDependency
	// that has a prerequisite. A wait at the cluster's barrier is a meeting, of those that have begun it when the first goes on.
	Signal(at *At, id op.ID)

	AsyncListener

	// Enqueue orders what the host thread has done so far before the task.
	Enqueue(at *At, t *Task)
	// BeginTask follows the end of the stream's previous task, and of t.Awaits; or only the signals of t.Prerequisite.
	// The tasks of a stream end in order.
	BeginTask(at *At, t *Task)
	// EndTask follows all that the task did. A task that was stopped ends too.
	EndTask(at *At, t *Task)
	// Await orders an ended task before what the host thread does next: a wait has returned, or a query said yes.
	Await(at *At, t *Task)

	// BeginTurn and EndTurn bracket a call in a device's default stream, once there has been a second host thread.
	// An EndTurn is ordered before the next BeginTurn, and before each later BeginTask of a blocking stream.
	BeginTurn(at *At, d *Device)
	EndTurn(at *At, d *Device)

	// BeginBlock announces that a block has become resident.
	BeginBlock(at *At, b *Block)
	// EndBlock follows the end of its threads, unless its task was stopped, or
	// none of them has begun and the block is to become resident again later.
	EndBlock(at *At, b *Block)
	// EndThread announces that a kernel thread has returned. One that was stopped has no end.
	EndThread(at *At)

	// Fork orders what at.Thread has done so far before a new host thread. The first host thread has no Fork.
	Fork(at *At, child *Thread)
	// Join orders an ended host thread before what at.Thread does next.
	Join(at *At, child *Thread)

	// Fault announces a finding of the simulator's own, such as a bad index or a hang.
	Fault(at *At, f *core.Finding)
}

// An ArrivalListener also hears of each thread that comes to a meeting. There are many, and most listeners need none.
type ArrivalListener interface {
	// Arrive announces that a thread begins to wait, at at.Thread.Awaited.
	Arrive(at *At)
}

// A StartListener also hears of each kernel thread that begins, which most listeners need not either.
type StartListener interface {
	BeginThread(at *At)
}

// A WordListener can hear a kernel's plain access to 1, 2, 4 or 8 bytes without an event, which costs as much as to check it.
// The access is at t.Stack, is not stale, and has nothing to do with garbage. A method that returns false has done nothing,
// and Access follows. Only the first listener is asked, and not about every such access.
type WordListener interface {
	LoadWord(t *Thread, b *Buffer, now Seq, offset, size int, word uint64) (heard bool)
	StoreWord(t *Thread, b *Buffer, now Seq, offset, size int, word uint64, silent bool) (heard bool)
}

// A Judge is a listener whose findings the device returns as its own.
type Judge interface {
	Listener
	// Findings returns all that it has found on d.
	Findings(d *core.Device) core.Findings
	// Errors returns the errors that a wait for s should return, and that no wait has
	// returned yet. A nil s stands for all of d.
	Errors(d *core.Device, s *Stream) core.Findings
}

// A Historian is a judge that remembers enough to say why some polls will never end.
type Historian interface {
	Blame(polls []Poll) (b Blame, known bool)
}

// A Poll is a thread of a hang, and the place that it keeps reading.
type Poll struct {
	Thread *Thread
	Buffer *Buffer
	Offset int
}

// A Blame is the words of a hang's report, and the operation that led to it.
type Blame struct {
	Message, Detail, Fix string
	Site                 core.Site
	// AwaitsArrivals says that the polls might yet end if more threads came.
	AwaitsArrivals bool
}

// A Seq is the position of an event in the stream, from 1.
type Seq uint64

// At says when and where an event happened.
type At struct {
	Seq Seq
	// Step counts the scheduler's steps. The lanes of a lockstep warp share one for each instruction.
	Step uint64
	// Thread and Stack are nil where no thread acts: at the ends of tasks and blocks, and at meetings.
	// A thread's own ends have no Stack, and a copy has that of the call that enqueued it.
	Thread *Thread
	Stack  *Stack
}

// MaxStale is the most stores to one location that a strong read can miss.
const MaxStale = 8

// An Access is a load, a store or an atomic, by a kernel thread, a host thread or a copy.
type Access struct {
	At
	Buffer       *Buffer
	Offset, Size int // in bytes
	// Whole is the volatile vector or struct that this is a word of, and otherwise zero.
	Whole Span
	Mode  core.Mode
	// Op is OpLoad or OpStore, unless Mode is Strong. Every other operation reads and
	// then writes, even a failed CAS. A SeqCst atomic is a SeqCst fence too, with no event of its own.
	Op    op.ID
	Scope op.Scope // 0 if plain or a copy; SystemScope if volatile
	Order core.Order
	// Incoherent is as in core.State.
	Incoherent op.ID

	Loaded, Stored []byte    // nil if it does not
	Compare        core.Bits // what a CAS expects; it means nothing in any other access

	// The garbage that a kernel has loaded, and where that comes from which it has stored.
	LoadedGarbage core.Garbage
	StoredGarbage *core.Origin

	// AsOf names the store that a read returns: the last to its bytes with a Seq of at most AsOf.
	AsOf Seq
	// Stale says that there were later ones. An update that is stale has destroyed them.
	Stale bool
	// Silent says that a write leaves the newest bytes as they were. A bulk copy never says so.
	Silent bool
	// Copy is set if the access is an asynchronous copy that lands. It has the thread and the stack that started that.
	Copy *AsyncCopy
}

// A GarbageUse is a way in which a value matters, and the load that gave it garbage.
type GarbageUse struct {
	Origin *core.Origin
	Use    core.Use
}

// A Span is some bytes of a buffer.
type Span struct{ Offset, Size int }

// Reads reports whether the access loads.
func (a *Access) Reads() bool { return a.Op != op.Store }

// Writes reports whether the access stores.
func (a *Access) Writes() bool { return a.Op != op.Load }

// A Fence is a fence of a kernel thread.
type Fence struct {
	At
	Scope op.Scope
	Order core.Order
}

// A Retry is one more turn of a warp around its lock, load, store, unlock loop, for one lock.
type Retry struct {
	At     // of the lowest of the lanes
	Buffer *Buffer
	Offset int // of the lowest of the lanes
	Lock   int
	Lanes  uint32 // those that lost
}

// A Meeting is a completed barrier or warp call. Threads that have returned take no part.
type Meeting struct {
	At
	Op      op.ID // that of its first thread. The others may be at another that meets the same threads.
	Task    *Task
	Block   *Block    // nil if a cluster or the whole grid meets
	Threads []*Thread // each with the Stack at which it waited; for a warp call, in lane order and with results
	Lanes   uint32    // for a warp call, those that took part
	Live    uint32    // for a warp call, those of the warp that have not returned
	Uniform bool      // all of Threads have one Stack
}

// Meets returns who has met.
func (m *Meeting) Meets() op.Group { return m.Op.Info().Meets }

// Orders reports whether the meeting orders its threads' accesses.
func (m *Meeting) Orders() bool { return m.Op.Info().Effect.Has(op.Orders) }

// Deaf is a [Listener] that ignores everything.
type Deaf struct{}

func (Deaf) Alloc(*At, *Buffer)         {}
func (Deaf) Free(*At, *Buffer)          {}
func (Deaf) Access(*Access)             {}
func (Deaf) Fence(*Fence)               {}
func (Deaf) Retry(*Retry)               {}
func (Deaf) UseGarbage(*At, GarbageUse) {}
func (Deaf) Converge(*At)               {}
func (Deaf) Meet(*Meeting)              {}
func (Deaf) Signal(*At, op.ID)          {}
func (Deaf) Enqueue(*At, *Task)         {}
func (Deaf) BeginTask(*At, *Task)       {}
func (Deaf) EndTask(*At, *Task)         {}
func (Deaf) Await(*At, *Task)           {}
func (Deaf) BeginTurn(*At, *Device)     {}
func (Deaf) EndTurn(*At, *Device)       {}
func (Deaf) BeginBlock(*At, *Block)     {}
func (Deaf) EndBlock(*At, *Block)       {}
func (Deaf) EndThread(*At)              {}
func (Deaf) Fork(*At, *Thread)          {}
func (Deaf) Join(*At, *Thread)          {}
func (Deaf) Fault(*At, *core.Finding)   {}
