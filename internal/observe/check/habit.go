package check

import (
	"runtime"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/memory"
	"github.com/simt/simt/internal/op"
)

// A habit is what the threads at one stack have been seen to do. It tells a harmless race from others; see benign.go.
type habit struct {
	// Of a plain load.
	repeats bool // a thread has made it twice in a row, on one place
	fate    *core.Fate
	fateOf  int // how many lines had written when that was traced

	// Of a barrier.
	inStep bool  // its threads cannot come to it in different rounds
	parts  *bool // they surely do, if that has been asked

	// Of a write.
	links  []*link
	made   bool
	agrees bool // two threads, with no order, have stored one value in one place
	varies bool // it has written two values in one launch, with no barrier between
	value  uint64
	last   stamp // when it wrote that
}

// has reports whether a link leads to the write, under any callers.
func (h *habit) has(l *link) bool {
	return slices.ContainsFunc(h.links, func(own *link) bool { return lineOf(own.write) == lineOf(l.write) })
}

// A link is a plain load, and a write that a thread has gone on to make to the same place.
type link struct {
	load, write *event.Stack
	op          op.ID
	atomic      bool
	far         bool // many other loads have always come between
	guesses     bool // it is a CAS, and has compared with the loaded bits
	abandoned   bool // it has found them wrong, and its thread has not tried again

	route route // see tail
}

// habits holds them by the slots of their stacks.
type habits struct {
	bySlot  []*habit
	links   []*link
	written map[line]bool // the lines that have led to a write
	added   map[line]bool // those that have made an atomic sum or difference
}

func (hs *habits) noteWritten(s *event.Stack, write op.ID) {
	if hs.written == nil {
		hs.written, hs.added = map[line]bool{}, map[line]bool{}
	}
	if sums(write) {
		hs.added[lineOf(s)] = true
	}
	for _, l := range routeOf(s) {
		hs.written[l] = true
	}
}

func (hs *habits) hasWritten(file string, number int) bool { return hs.written[line{file, number}] }

// find returns the habit at a stack's slot, or nil.
func (hs *habits) find(stackSlot int) *habit {
	if uint(stackSlot) < uint(len(hs.bySlot)) {
		return hs.bySlot[stackSlot]
	}
	return nil
}

// noteValue follows a write that has not varied so far. Its launch's last barrier was at since.
func (h *habit) noteValue(value uint64, now, since stamp) {
	h.varies = value != h.value && h.last > since
	h.value, h.last = value, now
}

func (c *Checker) habit(stackSlot int) *habit {
	if h := c.habits.find(stackSlot); h != nil {
		return h
	}
	h := new(habit)
	*slot(&c.habits.bySlot, stackSlot) = h
	return h
}

// A failedGuess is a thread's CAS that found its guess wrong, until the thread tries again.
type failedGuess struct {
	*link
	address uint64
}

// settleGuess ends the wait for a thread's second try.
func (t *thread) settleGuess(triedAgain bool) {
	t.failed.abandoned = t.failed.abandoned || !triedAgain
	t.failed = failedGuess{}
}

// followStrong looks at what a strong access does with the thread's recent plain loads of its place.
func (c *Checker) followStrong(a *access) {
	t, e := a.thread, a.event
	if e.Op == op.CAS && t.failed.link != nil {
		t.settleGuess(t.failed.address == a.address())
	}
	if a.writes() {
		c.followWrite(a)
	}
	// From here on the thread has a better value than the loads', so a later write says nothing of them.
	if a.shadow.read > t.block.since {
		t.forgetLoadsOf(a.address())
	}
}

// followWrite adds a write to the habit of its stack. It comes before the write is in shadow memory.
func (c *Checker) followWrite(a *access) {
	t, e := a.thread, a.event
	if e.Thread.Block == nil || a.stackSlot() == 0 {
		return
	}
	h := c.habit(a.stackSlot())
	if !h.made {
		h.made = true
		c.habits.noteWritten(e.Stack, e.Op)
	}
	if !h.varies && (!a.updates() || !e.Silent) {
		h.noteValue(memory.Word(e.Stored), a.stamp, max(a.began(), endOf(t.block.time)))
	}
	if h.varies && a.mode() != core.Strong || a.shadow.read <= t.block.since {
		return
	}

	for load := range t.loadsOf(a.address()) {
		l := c.link(h, load.stackSlot(), a)
		if l.far = false; e.Op == op.CAS && load.value == fold(e.Compare.Lo) {
			if l.guesses = true; memory.Word(e.Loaded) != e.Compare.Lo {
				t.failed, t.block.cluttered = failedGuess{l, a.address()}, true
			}
		}
	}
	if len(h.links) == 0 {
		if load := c.ownLoad(a); load != 0 {
			c.link(h, load, a)
		}
	}
}

func (c *Checker) link(write *habit, loadSlot int, a *access) *link {
	for _, l := range write.links {
		if l.load.Slot == loadSlot {
			return l
		}
	}
	l := &link{load: event.StackAt(loadSlot), write: a.event.Stack, op: a.op(), atomic: a.mode() == core.Strong, far: true}
	write.links, c.habits.links = append(write.links, l), append(c.habits.links, l)
	return l
}

// ownLoad returns the stack's slot of a plain load that a's thread has made of the same cell since its last barrier, or 0.
func (c *Checker) ownLoad(a *access) int {
	c.catchUp(a)
	cell := a.event.Offset >> a.shadow.fine.shift
	p := a.shadow.fine.find(cell)
	if p == nil || p.groups[plainRead] == nil {
		return 0
	}
	g, i, since := p.groups[plainRead], cell%pageCells, max(a.began(), endOf(a.thread.block.time))
	isOwn := func(r record) bool { return r.stamp > since && r.who() == a.thread.id }
	for _, plane := range g.planes {
		if plane != nil && isOwn(plane[i]) {
			return plane[i].stackSlot()
		}
	}
	left := core.WarpSize
	for r := range c.crowds.of[a.shadow.crowdKind(plainRead)].list(g, i) {
		if isOwn(r) {
			return r.stackSlot()
		}
		if left--; left == 0 {
			break
		}
	}
	return 0
}

// fork returns the index of the last frame that leads to both the load and the write.
func (l *link) fork() (n int) {
	toLoad, toWrite := routeOf(l.load), routeOf(l.write)
	for n < min(len(toLoad), len(toWrite))-1 && toLoad[n] == toWrite[n] {
		n++
	}
	return n
}

// tail returns the route to the load from that frame.
func (l *link) tail() route {
	if l.route == nil {
		l.route = routeOf(l.load)[l.fork():]
	}
	return l.route
}

// linksFrom returns the links of the plain load at a stack's slot. Those of its function hold for
// all the function's callers, and for all the copies of an unrolled loop.
func (c *Checker) linksFrom(slot int) (links []*link) {
	to := routeOf(event.StackAt(slot))
	for _, l := range c.habits.links {
		tail := l.tail()
		if n := len(to) - len(tail); len(tail) > 0 && n >= 0 && slices.Equal(to[n:], tail) {
			links = append(links, l)
		}
	}
	return links
}

// fate returns what the code does with the value of the plain load at a stack's slot.
func (c *Checker) fate(slot int) core.Fate {
	h := c.habit(slot)
	if h.fate == nil || h.fateOf != len(c.habits.written) {
		s := event.StackAt(slot)
		h.fateOf = len(c.habits.written)
		if in := s.Instruction(); in != nil {
			h.fate = new(in.Fate(c.habits.hasWritten))
		} else {
			h.fate = new(c.source.Fate(kernelFrames(s), c.habits.hasWritten))
		}
	}
	return *h.fate
}

// kernelFrames returns the frames of [routeOf].
func kernelFrames(s *event.Stack) (frames []runtime.Frame) {
	for _, f := range slices.Backward(s.Frames()) {
		if event.IsKernelFrame(f) {
			frames = append(frames, f)
		}
	}
	return frames
}
