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
	yields bool // it is yield's turn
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

// switchTo parks c, which is running, and resumes to. It reports false if c was woken because a coroutine ended.
func (c *coroutine) switchTo(to *coroutine) bool {
	s := to.seat
	c.seat = s
	if s.yields = !s.yields; !s.yields {
		return s.yield(struct{}{})
	}
	_, ok := s.next()
	return ok
}
