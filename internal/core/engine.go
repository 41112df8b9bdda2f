package core

import (
	"context"
	"time"

	"github.com/simt/simt/internal/op"
)

// An Engine runs one device, and owns its memory. Its methods are the host's side.
// The errors that it returns are a [Finding] or [Findings].
//
// A fault is sticky: the device runs nothing more. The engine remembers whether a call has returned it.
type Engine interface {
	Traits() Traits

	// Alloc gives m size bytes of global memory, and sets m.Data. They are a copy of contents if m.Defined is set.
	Alloc(m *Mem, size int, contents []byte) error
	// Adopt lets kernels reach the host's own memory, wrapped or mapped. Each device that maps a Mem adopts it.
	Adopt(m *Mem) error

	// The calls of this group take a turn in the [DefaultStream].

	// Await does nothing with its turn. It returns no fault.
	Await(ctx context.Context) error
	// Free is called once, on the first device that had m, before m's handles are shut. It returns no fault.
	Free(m *Mem) error
	// Run runs a launch, in the form that suits the engine, and waits for it. If ctx ends first, it stops the launch.
	Run(ctx context.Context, l *Launch) error
	// Read and Write move a.Size bytes.
	Read(a Access, dst []byte) error
	Write(a Access, src []byte) error
	// Copy moves src.Size bytes. The two may overlap, and src may be a peer's.
	Copy(dst, src Access) error
	// Fill repeats pattern over a.
	Fill(a Access, pattern []byte) error
	// Download is Read for a caller that can only panic. It does not fail for a fault
	// that a call has returned, nor after Close, if the engine still has the bytes.
	Download(a Access, dst []byte) error

	// HostLoad, HostStore and HostAtomic are the CPU's accesses to mapped memory. They wait for nothing.
	// The two that read return a fault that no call has, if a Query has said that the work has ended.
	HostLoad(a Access, dst []byte) error
	HostStore(a Access, src []byte) error
	// HostAtomic returns the old value.
	HostAtomic(a *Atomic) (Bits, error)

	// NewStream returns a stream, whose tasks are ordered with the default stream if it is a blocking one.
	NewStream(blocking bool) Stream
	// Synchronize waits for every stream. The end of ctx cancels nothing.
	Synchronize(ctx context.Context) error

	// Go starts a host thread, and returns the call that waits for it.
	Go(f func()) (wait func())
	// Peer makes the engine of a second device on the same host.
	Peer(d *Device) (Engine, error)

	Findings() Findings
	// Err returns the first fault.
	Err() error
	// Close gives the streams a moment, cancels what is left, and ends every goroutine.
	// It returns a fault that no call has returned yet, or else says that it has dropped work.
	Close() error
}

// Traits are all that the packages above an engine may know of it.
type Traits struct {
	// Direct says that the plain accesses of kernels may bypass the engine.
	Direct bool
	// Simulated says that the engine follows every access to its memory, which only its peers can therefore share.
	Simulated bool
	// GPU says that the engine is an [ImageEngine], on a real card.
	GPU bool
	// Room is the most global memory that the engine should be asked for, whatever the card has.
	Room int
}

// A Stream runs its tasks in order.
type Stream interface {
	Launch(l *Launch) error
	// Copy moves src.Size bytes. The two may overlap. If either is wrapped, it waits for the copy.
	Copy(dst, src Access) error
	// Fill repeats pattern over dst.
	Fill(dst Access, pattern []byte) error
	// Free ends m, which is the device's own, and then calls done.
	Free(m *Mem, done func()) error
	// Record returns the point after the tasks so far.
	Record() (Mark, error)
	// Wait holds later tasks until a mark of this device, or of a peer, is reached.
	// It is a fault if the work before the mark did not finish.
	Wait(m Mark) error
	// Query reports whether the tasks so far have ended. If so, they are ordered before its return.
	Query() bool
	// Synchronize waits for the tasks so far. The end of ctx cancels nothing.
	Synchronize(ctx context.Context) error
}

// A Mark is one recording of an event.
type Mark interface {
	Query() bool
	// Synchronize waits for the mark. The end of ctx cancels nothing.
	Synchronize(ctx context.Context) error
	// Since returns the time from another mark, or why the work before either did not finish. Both have been reached.
	Since(start Mark) (time.Duration, error)
}

// A TimedMark knows when it was reached, from an origin of its engine's.
type TimedMark interface {
	Time() (time.Duration, error)
}

// Between is [Mark.Since] for such marks.
func Between(start Mark, end TimedMark) (time.Duration, error) {
	from, ok := start.(TimedMark)
	if !ok {
		return 0, Errorf(WrongDevice, "one event is a GPU's, and the other is not")
	}
	began, err := from.Time()
	if err != nil {
		return 0, err
	}
	ended, err := end.Time()
	if err != nil {
		return 0, err
	}
	return ended - began, nil
}

// An Exec carries out the operations of kernel threads. Any of its methods may
// suspend the thread, or end it with runtime.Goexit.
type Exec interface {
	// Load and Store are plain and volatile accesses.
	Load(t *Thread, a Access, dst []byte)
	Store(t *Thread, a Access, src []byte)
	// LoadWord and StoreWord are the same for a plain value of 1, 2, 4 or 8 bytes, which stays in a register.
	LoadWord(m *Mem, offset, size int) uint64
	StoreWord(m *Mem, offset, size int, word uint64)
	// Atomic returns the old value.
	Atomic(t *Thread, a *Atomic) Bits
	Fence(t *Thread, s op.Scope, o Order)

	// Barrier waits for the block's live threads, and returns how many passed a true p, of how many.
	Barrier(t *Thread, id op.ID, p bool) (count, threads int)
	// Arrive is Barrier for SyncThreads, in two halves. The kernel's own frame calls wait, since each
	// return after a coroutine switch is mispredicted, and passes the result to [Thread.Woken].
	Arrive(t *Thread) (wait func() bool)
	// SyncGrid waits for the live threads of a cooperative launch.
	SyncGrid(t *Thread)
	// ClusterBarrier is an operation on the cluster's barrier: an arrival, a wait, or both. A block that is in no cluster is one by itself.
	ClusterBarrier(t *Thread, id op.ID)
	// Dependency is op.LaunchDependents or op.SyncGridDependency.
	Dependency(t *Thread, id op.ID)
	// Warp waits for the lanes of t.Call, and completes it with [ResolveWarp].
	Warp(t *Thread)

	// StartCopy starts a copy that has been checked.
	StartCopy(t *Thread, c AsyncCopy)
	// OrderCopies is a commit; a wait that leaves n groups pending; or a proxy fence for the spaces in n.
	OrderCopies(t *Thread, id op.ID, n int)
	// UseBarrier returns what an mbarrier held before the call, and for a test whether it passes.
	UseBarrier(t *Thread, c BarrierCall) (old BarrierState, passed bool)

	// Declared announces an array of t.Block that t was the first to ask for. That may be another block of its cluster.
	Declared(t *Thread, m *Mem)
	Sleep(t *Thread, ns int)
	// Clock returns the time, in cycles. A thread that waits for it must let others run.
	Clock(t *Thread) int64
	// Converge marks one iteration of a loop, for lockstep warps. It ends a thread that has been stopped.
	Converge(t *Thread)
	// Round marks one iteration too, but lets no other thread run. Interpreters call it unasked, so it is cheap.
	Round(t *Thread)

	// Fault records f, poisons the device and ends the thread. It does not return.
	Fault(t *Thread, f Finding)
}
