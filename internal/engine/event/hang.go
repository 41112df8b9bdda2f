package event

// A HangListener is a listener that is also told who takes part in a hang, just before its Fault.
type HangListener interface {
	// Hang lists the kernel threads that have not returned, by launch, block and rank, and then the host threads that wait.
	Hang(stuck []Stuck)
}

// An Obstacle is what a thread of a hang does not get past.
type Obstacle uint8

// The obstacles.
const (
	OnMemory       Obstacle = iota + 1 // it polls places that stay as they are
	OnLoop                             // it goes round, and polls no one place
	OnLockstep                         // other lanes of its warp do not leave their loop
	OnMeeting                          // a barrier or a warp call: Thread.Awaited
	OnPhase                            // of an mbarrier
	OnPrerequisite                     // of its dependent launch
	OnTask                             // a host thread waits for it
	OnHostThread                       // likewise
	OnTurn                             // a host thread's, in the default stream
)

// A Place is some bytes of a buffer.
type Place struct {
	Buffer *Buffer
	Span
}

// A Stuck is a thread of a hang.
type Stuck struct {
	Thread *Thread
	Stack  *Stack
	On     Obstacle

	Places []Place // some that it polls, or the mbarrier
	Phase  int

	Absent uint32  // the lanes that its warp call lacks
	Task   *Task   // that it waits for
	Child  *Thread // likewise
	// Arrived says that it has arrived at its cluster's barrier in this phase, wherever it is now.
	Arrived bool
}
