package sim

import (
	"cmp"
	"go.uber.org/atomic"
	"io/fs"
	"reflect"
	"time"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/coroutine"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/garbage"
	"github.com/simt/simt/internal/engine/lockstep"
	"github.com/simt/simt/internal/engine/memory"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/source/srcmap"
)

// A world is one host and its devices.
type world struct {
	seed       uint64
	chooser    choice.Chooser
	observer   choice.Observer // the chooser, if it is one
	coaster    choice.Coaster  // likewise
	seeded     *choice.Seeded  // likewise
	listeners  []event.Listener
	audience   audience           // the same, as one
	words      event.WordListener // the first of them, or a stand-in that hears none
	bystanders audience           // the rest, or nil
	greeters   []event.ArrivalListener
	starters   []event.StartListener
	judges     []event.Judge
	memory     *memory.Model
	public     func(error) error // see core.Device.Public
	source     *srcmap.Reader
	sources    []fs.FS
	paths      lockstep.Paths

	absentLane   func(out []byte) // nil for garbage
	otherGarbage func(*core.Origin, *event.Access) []byte

	// The type of the last volatile access, and the size of its words.
	volatileType reflect.Type
	volatileWord int

	schedule
	hangDetector
	runawayDetector
	clock clock
	async asynchrony

	devices []*device
	hosts   []*thread // those that have not ended
	host    *thread   // the one that runs, or ran last
	tasks   int       // how many have not ended

	driver       coroutine.Coroutine
	next         *thread // for the driver
	workers      []*worker
	idle, doomed []*worker // some of those
	sweeper      sweeper
	pool         *Pool

	busy  atomic.Bool  // no host thread is in the user's code
	alarm atomic.Int32 // see interrupt.go
	lost  chan struct{}
	loss  core.Finding // why, once lost is closed

	seq           event.Seq
	memoryChecked uint64 // the step of the last look at the process's memory
	slept         time.Duration
	serials       struct {
		thread                                                    uint64
		threadSlot, actor, block, buffer, stream, task, host, mem int
	}

	// The events in hand.
	at     event.At
	access event.Access
	// Those of the common accesses, whose other fields never change.
	plainLoad, plainStore           event.Access
	wordLoad, wordStore, wordUpdate event.Access
	loaded, stored                  [8]byte // their values
	fence                           event.Fence
	meeting                         event.Meeting
	retry                           event.Retry
	bits                            [2]core.Bits // an atomic's old and new value
	operand                         [1]core.Bits // and its operand
	calls                           [core.WarpSize]*core.WarpCall
	lanes                           [core.WarpSize]*event.Thread

	unwinder event.Unwinder
}

// Settings are those of a simulated host. Its devices share them.
type Settings struct {
	Seed     uint64
	Hardware bool // the Hardware memory model, not Strict

	Chooser   choice.Chooser // nil for the seed's own
	Listeners []event.Listener

	// Patience is how many operations without progress make a hang of threads whose state
	// repeats, or 0 for the default. The patience with others is a multiple of it.
	Patience int
	// MustEnd is for a search. It gives up on runs that may only be long: see runaway.go and stuck.go.
	MustEnd bool
	// AbsentLane, if set, fills in the result of a shuffle from a lane that takes no part.
	AbsentLane func(out []byte)
	// OtherGarbage, if set, is called when a kernel reads garbage. Unless it returns nil, the
	// kernel gets its bytes in place of those that are garbage. Memory stays as it is.
	OtherGarbage func(*core.Origin, *event.Access) []byte
	// Clock, if set, is given the time at each call of Clock64, and returns what the thread sees.
	Clock func(cycles int64) int64
	// Pool, if set, lends the world its workers.
	Pool *Pool
	// Without is a rule that the memory model does without, for tests of the tests.
	Without memory.Rule
}

// New returns the engine of a simulated device on a host of its own.
func New(d *core.Device, s Settings) core.Engine {
	w := &world{
		seed: s.Seed, chooser: s.Chooser, listeners: s.Listeners, absentLane: s.AbsentLane, otherGarbage: s.OtherGarbage,
		source: srcmap.NewReader(d.Sources), public: d.Public, pool: s.Pool, lost: make(chan struct{}),
	}
	w.paths.Source, w.loops.source = w.source, w.source
	w.clock.shown, w.sources, w.mustEnd = s.Clock, d.Sources, s.MustEnd
	w.patience = uint64(cmp.Or(s.Patience, defaultPatience))
	for _, l := range w.listeners {
		if j, ok := l.(event.Judge); ok {
			w.judges = append(w.judges, j)
		}
		if s, ok := l.(event.StartListener); ok {
			w.starters = append(w.starters, s)
		}
		if g, ok := l.(event.ArrivalListener); ok {
			w.greeters = append(w.greeters, g)
		}
	}
	w.audience = audienceOf(w.listeners)
	w.words, w.bystanders = wordListenerOf(w.listeners)
	w.plainLoad.Op, w.plainStore.Op = op.Load, op.Store
	w.wordLoad = event.Access{Op: op.Load, Loaded: w.loaded[:]}
	w.wordStore = event.Access{Op: op.Store, Stored: w.stored[:]}
	w.wordUpdate = event.Access{Mode: core.Strong, Loaded: w.loaded[:], Stored: w.stored[:]}
	if w.chooser == nil {
		w.chooser = choice.NewSeeded(s.Seed)
	}
	w.point.Nearest = w.nearest
	w.observer, _ = w.chooser.(choice.Observer)
	w.coaster, _ = w.chooser.(choice.Coaster)
	w.seeded, _ = w.chooser.(*choice.Seeded)
	w.memory = memory.New(memory.Config{Hardware: s.Hardware, Without: s.Without, Pick: w.decide})
	w.host = w.newHost()
	return w.newDevice(d)
}

// decide returns the chooser's pick of a number below n.
func (w *world) decide(k choice.Kind, n int) int {
	if w.current == nil {
		return w.chooser.Pick(nil, k, n)
	}
	return w.chooser.Pick(&w.current.Actor, k, n)
}

// next returns a counter, and moves it on.
func next(counter *int) int {
	*counter++
	return *counter - 1
}

// stamp begins an event, of a thread if t is not nil.
func (w *world) stamp(at *event.At, t *thread) *event.At {
	w.seq++
	at.Seq, at.Step = w.seq, w.point.Step
	if t != nil {
		at.Thread, at.Stack = &t.Thread, t.Stack
	} else {
		at.Thread, at.Stack = nil, nil
	}
	return at
}

// tell sends each listener an event about one subject.
func tell[S any](w *world, t *thread, method func(event.Listener, *event.At, S), subject S) {
	at := w.stamp(&w.at, t)
	for _, l := range w.listeners {
		method(l, at, subject)
	}
}

// hash mixes numbers into a name for an object, or a seed for garbage.
func hash(kind, a, b uint64) uint64 {
	return garbage.Scramble(garbage.Scramble(garbage.Scramble(kind)^a) ^ b)
}
