package check

import (
	"cmp"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
)

// maxLaunchIDs is how many ids a launch may have. A grid that has more, and so
// could never finish, shares them among blocks that are that far apart.
const maxLaunchIDs = 1 << 34

// A timeline is the order among tasks and host threads.
type timeline struct {
	clocks

	// settled is a time up to which everything is ordered before everything later.
	// Most programs settle at every launch, and then none of the past is needed.
	settled event.Seq

	main     *thread
	children int       // host threads that no one has joined
	busy     []*stream // may have work that main does not know of
	numbered int       // streams
	// untracked is later than settled if other threads than main and those of busy streams may have acted since.
	untracked event.Seq

	crews []*crew       // in order of id, since the last settling
	tasks map[int]clock // by ID: at its enqueueing, and then at its end

	turns []clock // by device: at the end of the last call in its default stream

	// talker has made every strong write since the last settling, unless crosstalk is set.
	talker    *stream
	crosstalk bool
}

// A stream holds nothing of the simulator's, which would keep its last kernel's buffers alive.
type stream struct {
	device   *event.Device
	implicit bool
	number   int
	last     int   // 1 + the ID of its last task that ended, unless that was a Record
	clock    clock // after its last task
	ended    event.Seq
	queued   int
	isBusy   bool

	crew   *crew // of the task that runs
	copier *thread

	dependents []*crew // the dependent launches that run, oldest first
	passedOn   clock   // what the next of those would begin with
}

func (l *timeline) newCrew(blocks, blockSize int) *crew {
	w := &crew{blockSize: id(blockSize)}
	if n := len(l.crews); n > 0 {
		w.first = l.crews[n-1].end
	}
	w.end = w.first + id(min(int64(blocks), maxLaunchIDs/int64(blockSize)))*w.blockSize
	l.crews = append(l.crews, w)
	return w
}

func (l *timeline) newLaunch(launch *core.Launch) *crew {
	w := l.newCrew(launch.Grid.Count(), launch.Block.Count())
	w.kernel, w.lang, w.shape = launch.Name(), launch.Language, launch.Config
	return w
}

func (w *crew) begin(at *event.At, s *stream, task *event.Task, start clock) {
	w.stream, w.key, w.stack, w.serial, w.start, w.began = s, streamKey(s), task.Stack, task.ID, start, endOf(at.Seq)
}

func (l *timeline) crewOf(who id) *crew {
	i, _ := slices.BinarySearchFunc(l.crews, who, func(w *crew, who id) int { return cmp.Compare(w.end-1, who) })
	return l.crews[i]
}

// loner returns the thread of a crew of one.
func loner(w *crew) *thread {
	b := &block{crew: w, first: w.first, size: 1, threads: make([]thread, 1)}
	b.threads[0].reset(b, 0)
	b.threads[0].resetDealings(b)
	return &b.threads[0]
}

func (l *timeline) newHost(rank int) *thread {
	w := l.newCrew(1, 1)
	w.host = rank
	return loner(w)
}

// thread returns the state of the thread of an event.
func (c *Checker) thread(t *event.Thread) *thread {
	if t.Stream != nil {
		return c.streams[t.Stream.Slot].copier
	}
	return c.threads[t.Slot]
}

// Enqueue implements [event.Listener].
func (c *Checker) Enqueue(at *event.At, task *event.Task) {
	p := slot(&c.streams, task.Stream.Slot)
	if *p == nil {
		c.numbered++
		c.places.add(task.Stream.Device.Device)
		*p = &stream{device: task.Stream.Device, implicit: task.Stream.Implicit, number: c.numbered}
	}
	s := *p
	if s.queued++; !s.isBusy {
		s.isBusy, c.busy = true, append(c.busy, s)
	}
	c.tasks[task.ID] = c.past(c.thread(at.Thread), at.Seq)
}

// BeginTask implements [event.Listener].
func (c *Checker) BeginTask(at *event.At, task *event.Task) {
	s := c.streams[task.Stream.Slot]
	if task.Prerequisite != nil {
		c.beginDependent(at, s, task)
		return
	}
	if s.clock = c.join(s.clock, c.tasks[task.ID]); task.Awaits != nil {
		s.clock = c.join(s.clock, c.tasks[task.Awaits.ID])
	}
	if task.Stream.Blocking {
		s.clock = c.join(s.clock, *slot(&c.turns, s.device.Slot))
	}
	switch task.Kind {
	case event.Kernel:
		s.crew, s.passedOn = c.newLaunch(task.Launch), s.clock
		c.deferrals.offer(s.crew)
	case event.Copy, event.Fill, event.Free:
		s.crew = c.newCrew(1, 1)
	default:
		return
	}
	s.crew.begin(at, s, task, s.clock)
	if s.crew.floor = endOf(c.settled); c.followsEverything(s) {
		s.crew.floor = s.crew.began
	}
	if task.Kind != event.Kernel {
		s.copier = loner(s.crew)
	}
}

// followsEverything reports whether it shows at once that all accesses so far are ordered before the task that a stream begins.
// They are where a program queues its work in one stream, and then that need not be asked for each access.
func (l *timeline) followsEverything(s *stream) bool {
	const fewStreams = 8
	if l.untracked > l.settled || len(l.busy) > fewStreams {
		return false
	}
	knows := func(k key, time event.Seq) bool {
		return time <= l.settled || l.reaches(s.clock, time, glance, k) == yes
	}
	isAhead := func(o *stream) bool {
		return o != s && (o.crew != nil || len(o.dependents) > 0 || !knows(streamKey(o), o.ended))
	}
	return knows(threadKey(l.main.id), l.main.last.time()) && !slices.ContainsFunc(l.busy, isAhead)
}

// EndTask implements [event.Listener].
func (c *Checker) EndTask(at *event.At, task *event.Task) {
	s := c.streams[task.Stream.Slot]
	if task.Prerequisite != nil {
		c.endDependent(at, s)
	} else if w := s.crew; w != nil {
		s.clock = c.join(s.clock, w.learned)
		w.start, w.learned, s.crew, s.copier = clock{}, clock{}, nil, nil
	}
	s.clock, s.ended = c.raise(s.clock, streamKey(s), at.Seq), at.Seq
	s.queued--
	// A lone host thread can wait only for an event, or for a stream's last task.
	if c.children == 0 {
		delete(c.tasks, s.last-1)
	}
	if c.tasks[task.ID], s.last = s.clock, task.ID+1; task.Kind == event.Record {
		s.last = 0
	}
}

// Await implements [event.Listener].
func (c *Checker) Await(at *event.At, task *event.Task) {
	c.learn(c.thread(at.Thread), c.tasks[task.ID])
	c.trySettle(at.Seq)
}

// Fork implements [event.Listener].
func (c *Checker) Fork(at *event.At, child *event.Thread) {
	t := c.newHost(child.Rank)
	t.clock = c.past(c.thread(at.Thread), at.Seq)
	*slot(&c.threads, child.Slot) = t
	c.children, c.untracked = c.children+1, at.Seq
}

// Join implements [event.Listener].
func (c *Checker) Join(at *event.At, child *event.Thread) {
	t := c.thread(child)
	if !t.returned {
		t.clock, t.returned = c.past(t, at.Seq), true
		c.children--
	}
	c.learn(c.thread(at.Thread), t.clock)
	c.trySettle(at.Seq)
}

// trySettle forgets the past if the only host thread knows all of it.
func (c *Checker) trySettle(now event.Seq) {
	if c.children > 0 {
		return
	}
	for n := len(c.busy); n > 0; n-- {
		s := c.busy[n-1]
		if s.queued > 0 || !c.has(c.main.clock, streamKey(s), s.ended) {
			return
		}
		s.isBusy, s.clock, s.passedOn, c.busy, c.untracked = false, clock{}, clock{}, c.busy[:n-1], now
	}
	c.trail.conclude()
	c.settled, c.talker, c.crosstalk = now, nil, false
	c.main.clock = clock{}
	c.forget()
	c.crowds.forget()
	c.deferrals.forget()
	c.crews = slices.Delete(c.crews, 1, len(c.crews))
	clear(c.tasks)
	clear(c.turns)
	c.journal.reset()
}

// noteTalk records a strong write, through which other streams might learn of w's.
func (l *timeline) noteTalk(w *crew) {
	if l.talker != w.stream || w.stream == nil {
		l.talker, l.crosstalk = w.stream, l.crosstalk || l.talker != nil || w.stream == nil
	}
}

// BeginBlock implements [event.Listener].
func (c *Checker) BeginBlock(at *event.At, e *event.Block) {
	p := slot(&c.blocks, e.Slot)
	if *p == nil {
		*p = new(block)
	}
	b, w := *p, c.streams[e.Task.Stream.Slot].crewFor(e.Task)
	isClean := b.crew == w && !b.intricate && !b.cluttered
	clear(b.tracks)
	warps := core.RoundUp(e.Threads, core.WarpSize) / core.WarpSize
	*b = block{
		crew: w, first: w.first + id(e.Rank)%((w.end-w.first)/w.blockSize)*w.blockSize, size: w.blockSize,
		ordinary: c.shortcuts, began: endOf(at.Seq), since: endOf(at.Seq), floor: endOf(at.Seq),
		threads: slices.Grow(b.threads[:0], e.Threads)[:e.Threads], warps: slices.Grow(b.warps[:0], warps)[:warps], tracks: b.tracks,
	}
	clear(b.warps)
	b.launch.floor, b.launch.began = w.floor, w.began
	for i := range b.threads {
		t := &b.threads[i]
		if t.reset(b, i); !isClean {
			t.resetDealings(b)
			*slot(&c.threads, e.Members[i].Slot) = t
		}
	}
	if e.Cluster != nil {
		c.joinCluster(b, e)
	}
}

// reset makes t a new thread of b, but for its dealings. The recent loads and stores that are left of the last one are older than the block.
func (t *thread) reset(b *block, rank int) {
	t.id, t.last, t.wrote, t.warpTime, t.stored.latest = b.first+id(rank), 0, 0, 0, b.began
	t.returned, t.polled = false, 0
}

func (t *thread) resetDealings(b *block) {
	t.block, t.dealings, t.rounds = b, dealings{}, rounds{counts: t.rounds.counts[:0]}
	t.clock = b.crew.start
}

// EndThread implements [event.Listener].
func (c *Checker) EndThread(at *event.At) {
	t := c.threads[at.Thread.Slot]
	b, w := t.block, t.block.crew
	t.returned, t.met = true, b.time
	b.leaving = b.leaving || t.wrote > b.time
	b.returned++
	if c.crosstalk || (c.talker != nil && c.talker != w.stream) {
		w.learned = c.join(w.learned, c.knowledge(t))
	}
	if b.cluttered && t.failed.link != nil {
		t.settleGuess(false)
	}
	if b.cluttered && t.active != nil {
		c.leaveGroup(t)
	}
	if b.cluster != nil {
		c.leaveCluster(t, at)
	}
}
