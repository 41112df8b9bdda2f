package sim

import "iter"

// A coro is a goroutine that runs only when another one switches to it.
//
// iter.Pull makes a place that holds one parked goroutine; both next and yield
// swap their caller with it. Any coro may wait in any such berth, so a switch
// goes straight from one kernel thread to the next, at half the cost of going by
// way of a scheduler. None of them may be locked to an OS thread, so user
// goroutines never take part.
type coro struct {
	berth *berth // where it is parked
	home  *berth // the one made with it, which ends with it
	relay *coro  // when woken, it only switches to this one
}

type berth struct {
	next     func() (struct{}, bool)
	yield    func(struct{}) bool
	inNext   bool // the occupant called next, so yield wakes it
	occupant *coro
}

// spawn prepares c to run body when it is first switched to.
func (c *coro) spawn(body func()) {
	b := &berth{occupant: c}
	b.next, _ = iter.Pull(func(yield func(struct{}) bool) {
		b.yield = yield
		body()
	})
	c.berth, c.home = b, b
}

// displace gives c, which is running, the berth of another. The caller must then call swap on it.
func (c *coro) displace(to *coro) *berth {
	b := to.berth
	c.berth, b.occupant, b.inNext = b, c, !b.inNext
	return b
}

// swap parks the caller and wakes the occupant. After that the CPU mispredicts every
// return, so it must inline, which it does only if it calls next and yield as parameters.
func (b *berth) swap() { swapBy(b.inNext, b.next, b.yield) }

func swapBy(useNext bool, next func() (struct{}, bool), yield func(struct{}) bool) {
	if useNext {
		next()
	} else {
		yield(struct{}{})
	}
}

// switchTo parks the caller, which is c, and wakes another, if there is one.
func (c *coro) switchTo(to *coro) {
	for to != nil {
		c.displace(to).swap()
		to, c.relay = c.relay, nil
	}
}

// finish wakes coros that will then return or call runtime.Goexit, and waits for them.
// A goroutine that ends wakes the occupant of its home, and may pass its Goexit on. So a
// goroutine of no value moves in first, and the occupant moves to the berth of the one that ends.
func finish(coros []*coro) {
	for len(coros) > 0 {
		done := make(chan struct{})
		go func() {
			defer close(done)
			var self coro
			for len(coros) > 0 {
				c := coros[0]
				coros = coros[1:]
				occupant := c.home.occupant
				if occupant != c {
					occupant.relay = c
				}
				self.switchTo(occupant)
			}
		}()
		<-done
	}
}
