package check

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/lockstep"
	"github.com/simt/simt/internal/source/srcmap"
)

// A Checker is an [event.Judge] with every check on. It serves one host and its devices.
type Checker struct {
	event.Deaf

	// By the slots of their subjects.
	threads []*thread
	shadows []*shadow
	blocks  []*block
	streams []*stream

	settings  Settings
	shortcuts bool // false only in the test of them

	timeline
	crowds    crowds
	deferrals deferrals
	address   uint64 // the next to give to a buffer
	access    access // the one in hand
	garbage   garbageWatch
	journal   journal
	trail     trail
	source    *srcmap.Reader
	paths     lockstep.Paths
	habits    habits
	places    places
	async     asynchrony

	ledger       ledger
	watchers     []Watcher
	aggregations map[*event.Stack]*aggregation
	stray        core.Finding // the last index that was out of bounds
	failed       bool         // a kernel has had a fault that a bad value could cause
}

// Settings are a checker's.
type Settings struct {
	// ExcuseGarbage is set by a search, which can repeat a run and sees its end. It is asked
	// once for each stack and buffer whether to leave a Go kernel's load of garbage unreported.
	ExcuseGarbage func(core.Finding) bool
}

// New returns a checker that reports to each [Watcher] among the other listeners.
func New(s Settings, source *srcmap.Reader, others []event.Listener) *Checker {
	c := &Checker{settings: s, shortcuts: true, source: source, timeline: timeline{tasks: map[int]clock{}}}
	for _, l := range others {
		if w, ok := l.(Watcher); ok {
			c.watchers = append(c.watchers, w)
		}
	}
	c.paths.Source = source
	c.main = c.newHost(0)
	c.threads = []*thread{c.main}
	return c
}

// slot returns a place in a table, which it lengthens if need be.
func slot[T any](table *[]T, i int) *T {
	if n := len(*table); i >= n {
		*table = slices.Grow(*table, i+1-n)[:i+1]
	}
	return &(*table)[i]
}

// A crew is threads with consecutive ids: those of a launch, a copy, or one host thread.
type crew struct {
	first, end id
	blockSize  id
	stream     *stream // nil for a host thread
	host       int     // a host thread's rank

	// A launch's.
	kernel string
	lang   core.Language
	shape  core.Config
	stack  *event.Stack // the call that enqueued it, or the copy
	key    key          // by which clocks know of all its threads; 0 for a host thread
	serial int          // its task's ID

	began stamp
	// floor is a stamp up to which everything is ordered before its threads.
	floor   stamp
	start   clock
	learned clock // what its threads that have returned knew of others
}

func (w *crew) has(who id) bool { return who-w.first < w.end-w.first }

// blockOf returns the first thread of who's block.
func (w *crew) blockOf(who id) id { return who - (who-w.first)%w.blockSize }

// side returns the slot of the crew's device, counted from 1, or 0 for the host.
func (w *crew) side() int {
	if w.stream == nil {
		return 0
	}
	return 1 + w.stream.device.Slot
}

// A block is the threads of block scope. A host thread or a copy is one by itself.
type block struct {
	// ordinary says that it is a kernel's, and no part of a cluster.
	ordinary bool
	// intricate says that more than its barriers and whole warps' meetings may order the threads of its launch.
	intricate bool
	// stirred says that its threads may have something to tell each other at the next barrier.
	stirred bool
	// cluttered says that the [dealings] of its threads may have changed, even if it is not intricate.
	cluttered bool

	time  event.Seq // of its last barrier
	since stamp     // the end of that time, or else began
	// floor is the stamp up to which nothing in its shared memory can race.
	floor stamp
	began stamp
	// launch repeats its crew's stamps, for the shortcuts.
	launch struct{ floor, began stamp }
	first  id
	size   id
	crew   *crew

	threads []thread
	barrier *event.Stack
	// leaving says that a thread has written and returned since the last barrier, and left that one ever did before one.
	leaving, left bool
	returned      int // threads, since the last barrier

	tracks map[uint64]*track // what its threads have released, by flag and scope
	warps  []warp

	cluster   *clusterBlock // nil while it is alone, and has not used the cluster's barrier
	signalled bool          // it has let a dependent launch start
}

func (b *block) stir() { b.stirred, b.intricate = true, true }

func (b *block) has(who id) bool { return who-b.first < b.size }

// warpOf returns the first thread of who's warp, in the block that begins with first.
func warpOf(who, first id) id { return who - (who-first)%core.WarpSize }

// A thread is what one thread knows. A plain load needs only its first two lines of the cache.
type thread struct {
	loaded   recentLoads
	id       id
	block    *block
	last     stamp     // its last access
	wrote    event.Seq // and write
	warpTime event.Seq // of its last warp.Sync with all lanes
	stored   recentStores

	returned bool
	met      event.Seq // once it has returned, its last barrier
	// Its last strong read that changed nothing, and where.
	polled   stamp
	polledAt uint64 // nowhere if it was stale

	dealings
	rounds rounds
	_      [16]byte // so that the next begins on a line
}

// dealings are the part of a thread that most blocks leave as it began.
type dealings struct {
	active *activeGroup
	failed failedGuess

	clock clock
	sync  *syncState // nil until it releases or may acquire
	heard *byScope   // see fenceorder.go; the threads of a meeting share it
	// The last observation stays out of the clock until another must know of it, since polls repeat it.
	observedKey  key
	observedTime event.Seq

	cluster *clusterThread // nil until it has a part in its cluster
}
