// Package choice is the one way in which chance enters a simulation. The same
// answers to the same program give the same run. Only the order of the actors'
// steps matters, not how they are cut into turns.
//
// Any answers are safe. They cannot lead to an outcome that the memory model
// forbids, nor starve a thread: the simulator takes an actor out of Ready while
// it spins on values that do not change, or once it has had a long turn, until
// the others have had theirs.
package choice

// A Chooser decides one run. The simulator does not ask when there is only one answer.
type Chooser interface {
	// Next returns one of p.Ready, and how many steps it may take before the next
	// question: at least 1. Its turn ends sooner if it leaves Ready.
	Next(p *Point) (a *Actor, steps int)
	// Pick returns a number below n. The tamest answer is always 0.
	// a is the actor whose step asks, or nil between steps.
	Pick(a *Actor, k Kind, n int) int
}

// An Observer is a Chooser that learns what every step did, asked for or not.
type Observer interface {
	Chooser
	// Stepped is called after each step. The slice is the simulator's.
	Stepped(a *Actor, touched []Touch)
}

// A Coaster is a Chooser that at times has no opinion, and then need not be asked.
type Coaster interface {
	Chooser
	// CoastsUntil returns the step before which, while p.Idle stays as it is, Next would
	// return p.Nearest() or the last of p.Ready, for as long as it likes, and change nothing.
	CoastsUntil(p *Point) uint64
}

// A Point is a moment between two steps. A step is one operation on memory (an
// access, an atomic or a fence) or one call of the host, with the code after it.
// Starting, arriving at a barrier or warp call, and returning join the step next to them.
// A Point and its slices are the simulator's.
type Point struct {
	// Ready holds the actors that can take a step, in an order that follows from the choices so far.
	Ready []*Actor
	// Joined holds those that have entered Ready since the last question. Some may have left again.
	Joined []*Actor
	// Last is the actor that took the last step, if it is still ready. To pass it over is a preemption.
	Last *Actor
	// Nearest returns the ready actor that is cheapest to run next, for a chooser that does not care.
	Nearest func() *Actor
	// Step counts the steps so far, and Idle those up to when no stream last had work.
	Step, Idle uint64
	// Large says that since then a grid has begun that is too large to be held at once.
	Large bool
}

// An Actor is what takes steps. It is reused once its block has ended.
type Actor struct {
	ID
	// Slot is a small number that no other Actor of the run has. It stays when the actor is reused.
	Slot int
	// Index is its place in Ready, or -1.
	Index int
	// Note is for the chooser, say for a priority. It starts as 0.
	Note uint64
}

// An ID names an actor, in the same way in each run of a program.
type ID struct {
	Role Role
	// Task counts the tasks of all streams from 0, as they are enqueued. For a host thread, it is its rank.
	Task int
	// Block and Thread are linear indices. A warp has that of its first lane.
	Block, Thread int
}

// A Role says what an actor is.
type Role uint8

// The roles.
const (
	Lane Role = iota // a kernel thread
	Warp             // the lanes of a warp in lockstep
	Host             // a host thread
	Copy             // an asynchronous copy or fill, which is one step
)

// A Kind says what a Pick is about. Stored runs hold these numbers, so they never change.
type Kind uint8

// The kinds of pick.
const (
	// Stale is how many stores a load misses.
	Stale Kind = iota
	// Cached is 1 if a plain load takes the outdated value that its SM holds, which real cards nearly always do.
	Cached
	// Lost is how many stores of another side a device's atomic on mapped memory misses, and so destroys.
	Lost
	// BlockOrder is the order in which a large grid starts: ascending, descending or scattered.
	BlockOrder
	// Diverge is 1 if a lane runs ActiveMask without waiting for the rest of its warp.
	Diverge
	// Torn is 1 or 2 if the words of a volatile vector or struct take a step each, the lowest or the highest first.
	Torn
)

// A Touch is one effect of a step. Two steps commute unless they touch overlapping
// ranges of one object, with effects that [Effect.Conflicts].
type Touch struct {
	Object uint64 // a buffer, a barrier, a task, ...: the same number in each run of a program
	Lo, Hi int    // the bytes from Lo up to Hi; 0 and 1 for what is not memory
	Effect Effect
}

// An Effect is what a step does to an object.
type Effect uint8

// The effects.
const (
	Read Effect = iota
	Write
	// Signal is an arrival, an exit or an enqueueing. Signals commute with each other.
	Signal
	// Await says that the whole step comes after each earlier Signal of the object, in every run.
	Await
)

// Conflicts reports whether the order of e and o can matter, and could be the other way round.
func (e Effect) Conflicts(o Effect) bool {
	return e != Await && o != Await && (e != o || e == Write)
}
