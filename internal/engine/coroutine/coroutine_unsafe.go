// Package coroutine has goroutines that hand control straight to each other, at
// half the cost of going through a scheduler.
//
// An iter.Pull is a seat in which exactly one goroutine is parked: calling its
// next and its yield in turn, from any goroutine, swaps the caller with the
// sitter. So to resume a coroutine, take its seat. None of them may be locked to
// an OS thread, so the user's goroutines never take part.
//
// When a coroutine ends, whoever sits in the seat that it was born in is woken,
// and either sees false from its swap or is ended by runtime.Goexit.
package coroutine

import (
	"iter"
	"unsafe"
)

// A Coroutine is a goroutine that runs only when another one switches to it.
// The zero value stands for the goroutine that first switches from it.
type Coroutine struct {
	wake, then Swap // the two functions of its seat, in the order of their turns

	// Addresses that are only ever prefetched.
	seat   [2]uintptr // what those functions refer to
	record uintptr    // the runtime's record of it
	stack  uintptr    //nolint:unused // the assembly notes where its stack was last
}

// A Swap parks its caller and resumes the sitter. It reports false if the caller was woken because a coroutine ended.
//
// After a switch the CPU mispredicts every return, at about 10 ns each. So
// functions return a Swap for their callers to make, and none wraps one.
type Swap = func() bool

// Start makes c a parked coroutine that will call main. It returns once c has its seat.
func (c *Coroutine) Start(main func()) {
	var yield func(struct{}) bool
	next, _ := iter.Pull(func(y func(struct{}) bool) {
		yield, c.record = y, record()
		yield(struct{}{})
		main()
	})
	next()
	// An argument or a result of size 0 takes no room, so both functions are called as a Swap is.
	c.wake, c.then = *(*Swap)(unsafe.Pointer(&next)), *(*Swap)(unsafe.Pointer(&yield))
	c.seat[0], c.seat[1] = captured(c.wake)
}

// SwapWith gives c, which is running, the seat of the coroutine to resume.
func (c *Coroutine) SwapWith(to *Coroutine) Swap {
	c.wake, c.then, c.seat = to.then, to.wake, to.seat
	return c.then
}

// Stay is the Swap of a coroutine that is to go on.
func Stay() bool { return true }

// A Seat names a seat.
type Seat uintptr

// Seat returns the seat that c is parked in.
func (c *Coroutine) Seat() Seat {
	return min(*(*Seat)(unsafe.Pointer(&c.wake)), *(*Seat)(unsafe.Pointer(&c.then)))
}

// Warm asks the CPU to fetch all that a switch to soon will touch, and the start of later, which may be nil.
// Hundreds of coroutines that take turns do not fit in its fastest cache, and the misses would come one after another.
// It notes the caller's place on the stack as c's.
func (c *Coroutine) Warm(soon, later *Coroutine) { warm(c, soon, later) }
