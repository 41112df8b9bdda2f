package viewer

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/observe/memcost"
	"github.com/simt/simt/internal/op"
)

// A kind is a class of event. The page draws each with a shape of its own.
type kind string

const (
	kindLoad   kind = "load"
	kindStore  kind = "store"
	kindUpdate kind = "atomic"
	kindFence  kind = "fence"
	kindCopy   kind = "copy"  // the start of an asynchronous one
	kindOrder  kind = "order" // another call that orders: of such copies, on an mbarrier, or between blocks or launches
	kindArrive kind = "arrive"
	kindMeet   kind = "meet"
	kindRetry  kind = "retry"
	kindCall   kind = "call"    // of the host, or a stream's task
	kindFault  kind = "fault"   // the mark of a thread that a fault or a hang has stopped
	kindCut    kind = "earlier" // a finding's site from before the window
)

// A record is one event.
type record struct {
	seq    event.Seq
	thread *thread // nil for a meeting
	action

	// A spin loop has done the same so many more times, up to an event.
	repeats int
	until   event.Seq

	asOf   event.Seq
	silent bool

	line   *grid.Site // in place of the stack
	task   *task
	after  event.Seq // the event that it is ordered after, unless that follows from releases and acquires
	met    event.Seq // an arrival's
	cost   *cost
	losers int     // a retry's
	waiter *waiter // of a hang's mark

	subject string // what it is about, unless that is its place or its task
	source  *place // a copy's, if it has one
	landed  event.Seq
}

// An action is what a thread did. Two polls of one unchanged location have equal ones.
type action struct {
	kind  kind
	op    string
	stack *event.Stack
	place
	id    op.ID // an access's
	mode  core.Mode
	scope op.Scope
	order core.Order
	// stale says of a load that the newest value is another, and of an update that it may be.
	stale          bool
	loaded, stored string
}

// A place is some bytes of a buffer.
type place struct {
	buffer       *buffer
	offset, size int
}

func (p place) overlaps(o place) bool {
	return p.buffer == o.buffer && p.offset < o.offset+o.size && o.offset < p.offset+p.size
}

func (p place) contains(o place) bool {
	return p.buffer == o.buffer && p.offset <= o.offset && o.offset+o.size <= p.offset+p.size
}

func (r *record) reads() bool  { return r.kind == kindLoad || r.kind == kindUpdate }
func (r *record) writes() bool { return r.kind == kindStore || (r.kind == kindUpdate && !r.silent) }

// isElement reports whether r is about one element, and no bulk transfer.
func (r *record) isElement() bool { return r.buffer != nil && r.mode != core.Copy }

func (r *record) position() (file string, line int) {
	if r.line != nil {
		return r.line.File, r.line.Line
	}
	return r.stack.Line()
}

func (r *record) isAt(s *grid.Site) bool {
	file, line := r.position()
	return file == s.File && line == s.Line
}

// route returns the line of r, and then those of the calls that led there from its kernel.
func (r *record) route() (route []grid.Caller) {
	if r.line != nil {
		return routeOf(r.line)
	}
	var s core.Site
	if r.isInKernel() {
		s.Kernel = "any" // only a kernel's site gets callers
	}
	s.Place(r.stack.Frames())
	route = append(route, grid.Caller{File: s.File, Line: s.Line})
	for _, c := range s.Callers {
		route = append(route, grid.Caller(c))
	}
	return route
}

func (r *record) isInKernel() bool {
	return r.thread == nil || (r.thread.group.task != nil && !r.thread.group.unplaced)
}

// A cost is that of a warp's request. The records of its lanes share it.
type cost struct {
	memcost.Cost
	lanes        int
	words, waits [memcost.Banks]int32
}
