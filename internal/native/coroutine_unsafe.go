package native

import (
	"iter"
	"unsafe"
)

// A coroutine hands its thread of control straight to another, at half the cost
// of going through a scheduler.
//
// An iter.Pull is a seat in which exactly one goroutine is parked: calling its
// next and its yield in turn, from any goroutine, swaps the caller with the
// sitter. So to resume a coroutine, take its seat.
//
// When a coroutine ends, whoever sits in the seat that it was born in is woken,
// and either sees false from its swap or is ended by runtime.Goexit. So
// coroutines that have switched among themselves can only end all together.
type coroutine struct {
	wake, then swap // the two functions of its seat, in the order of their turns
}

// A swap parks its caller and resumes the sitter. It reports false if the caller was woken because a coroutine ended.
//
// After a switch the CPU mispredicts every return, at about 10 ns each. So
// functions return a swap for their callers to make, and none wraps one.
type swap = func() bool

// start makes c a parked coroutine that will call main. It returns once c has its seat.
func (c *coroutine) start(main func()) {
	var yield func(struct{}) bool
	next, _ := iter.Pull(func(y func(struct{}) bool) {
		yield = y
		yield(struct{}{})
		main()
	})
	next()
	// An argument or a result of size 0 takes no room, so both functions are called as a swap is.
	c.wake, c.then = *(*swap)(unsafe.Pointer(&next)), *(*swap)(unsafe.Pointer(&yield))
}

// swapWith gives c, which is running, the seat of the coroutine to resume.
func (c *coroutine) swapWith(to *coroutine) swap {
	c.wake, c.then = to.then, to.wake
	return c.then
}

// stay and leave are the swaps of a coroutine that is to go on, and to end.
func stay() bool  { return true }
func leave() bool { return false }

func (c *coroutine) switchTo(to *coroutine) bool { return c.swapWith(to)() }
