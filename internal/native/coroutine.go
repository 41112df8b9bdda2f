package native

import "iter"

// A coroutine hands its thread of control straight to another, at half the cost
// of going through a scheduler.
//
// An iter.Pull is a seat in which exactly one goroutine is parked: calling its
// next and its yield in turn, from any goroutine, swaps the caller with the
// sitter. So to resume a coroutine, take its seat.
//
// When a coroutine ends, whoever sits in the seat that it was born in is woken,
// and either sees false from switchTo or is ended by runtime.Goexit. So
// coroutines that have switched among themselves can only end all together.
type coroutine struct{ seat *seat }

type seat struct {
	next   func() (struct{}, bool)
	yield  func(struct{}) bool
	yields bool // the sitter is parked in next, and the turn is yield's
}

// start makes c a parked coroutine that will call main.
func (c *coroutine) start(main func()) {
	s := new(seat)
	s.next, _ = iter.Pull(func(yield func(struct{}) bool) {
		s.yield = yield
		main()
	})
	c.seat = s
}

// seatOf gives c, which is running, the seat of the coroutine to resume. Call swap on it next.
func (c *coroutine) seatOf(to *coroutine) *seat {
	c.seat = to.seat
	c.seat.yields = !c.seat.yields
	return c.seat
}

// swap parks the caller and resumes the sitter. It reports false if the caller was woken because a coroutine ended.
//
// After a switch the CPU mispredicts every return, at about 10 ns each. So swap
// must inline, which it does only if it calls next and yield as parameters.
func (s *seat) swap() bool { return either(s.yields, s.next, s.yield) }

func either(first bool, next func() (struct{}, bool), yield func(struct{}) bool) bool {
	if !first {
		return yield(struct{}{})
	}
	_, ok := next()
	return ok
}

// ownSeat is for a coroutine that is to go on: swapping does nothing.
var ownSeat = &seat{yield: func(struct{}) bool { return true }}

func (c *coroutine) switchTo(to *coroutine) bool { return c.seatOf(to).swap() }
