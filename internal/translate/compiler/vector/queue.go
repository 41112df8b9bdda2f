package vector

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// Most atomics have no instruction. Vector code writes their operands in a genv1.Queue, and Go carries them out:
//
//   - at once, if a thread uses the result, or may look at that memory later;
//   - as the chunk ends, thread by thread, if each may add several floats, whose order shows in the sum;
//   - and otherwise once the queue is full, or the function has returned.

// A queue takes the atomics of one kind on one memory.
type queue struct {
	mem     *ir.Var
	updates []*ir.Update

	atOnce   bool
	rivals   []*ir.Var // the slices that it must not overlap, or else it is atOnce too
	masked   bool
	byThread bool
}

// Where the fields of a genv1.Queue lie.
const (
	queueLength = 8 * iota
	queueLimit
	queueIndices
	queueValues
	queueCompares

	queueOlds = queueCompares + 8*maxChunk
)

// isQueued reports whether package isa has no operation for an atomic.
func isQueued(s *ir.Update) bool {
	_, hasOne := updaters[s.Op]
	return !hasOne || s.AddsFloats() || s.Old != nil && s.Op != op.Add
}

func addsFloats(s ir.Stmt) bool {
	update, ok := s.(*ir.Update)
	return ok && update.AddsFloats()
}

// addsByRows reports whether the loop must finish each row of the block before it starts the next.
func (l *loop) addsByRows() bool { return l.kernel.Dims > 1 && ir.Contains(l.body, addsFloats) }

// keepOrderOfRows makes chunks so narrow that most rows are a whole number of them.
func (l *loop) keepOrderOfRows() {
	const usualWidth = 8
	switch {
	case l.lockstep || !l.addsByRows():
	case l.rows > 1:
		decline("rows add floats in turn")
	default:
		l.mostGroups = max(usualWidth/l.target.Lanes(), 1)
	}
}

// planQueues gives a queue to each atomic that needs one.
func (l *loop) planQueues() {
	for s := range ir.All(l.body...) {
		update, ok := s.(*ir.Update)
		if !ok || !isQueued(update) || l.addsInLanes(update) {
			continue
		}
		l.refuseRetry(update)
		i := slices.IndexFunc(l.queues, func(q *queue) bool { return q.mem == update.Mem && q.updates[0].Op == update.Op })
		if i < 0 {
			i = len(l.queues)
			l.queues = append(l.queues, &queue{mem: update.Mem})
		}
		l.queues[i].updates = append(l.queues[i].updates, update)
	}
	for _, q := range l.queues {
		l.planWaiting(q)
	}
}

// planWaiting decides how long a queue's atomics may wait.
func (l *loop) planWaiting(q *queue) {
	first, own := q.updates[0], l.memories[q.mem].slice
	for _, s := range q.updates {
		q.atOnce = q.atOnce || s.Old != nil || s.Compare != nil
		q.masked = q.masked || l.shapes.UnderMask(s)
	}
	for _, s := range mayFollow(l.body, first) {
		update, _ := s.(*ir.Update)
		m, isAccess := l.memories[ir.MemOfAccess(s)]
		_, isFence := s.(*ir.Op)
		_, isLoop := s.(*ir.Loop)
		switch {
		case slices.Contains(q.updates, update):
			// Across a warp call, the uncompiled threads do not run one after another either.
			q.byThread = first.AddsFloats() && !l.lockstep
		case isFence, m.slice == own, isLoop && ir.Leaves([]ir.Stmt{s}):
			q.atOnce = true
		case !isAccess || !m.isSlice() || l.isPerThread(m.slice) || slices.Contains(q.rivals, m.slice):
		default:
			q.rivals = append(q.rivals, m.slice)
		}
	}
}

// refuseRetry keeps scalar a loop that repeats a CAS until it succeeds. Of the lanes that meet at an element, only
// one would succeed in each round.
func (l *loop) refuseRetry(s *ir.Update) {
	if s.Op != op.CAS || s.Old == nil || !slices.Contains(mayFollow(l.body, s), ir.Stmt(s)) {
		return
	}
	if mentions(s.Compare, l.derived(func(t ir.Stmt) bool { return t == s || l.memories[ir.MemOfAccess(t)].slice == l.memories[s.Mem].slice })) {
		declineAt(s, "threads retry a CAS, which in vector code would make one another fail; "+
			"to avoid that, use atomics.Add, Min or Max, which take floats too")
	}
}

// addsInLanes reports whether an addition of floats needs no queue: the lanes have neighbouring elements that no other
// core can see, and no other addition has to come between two of theirs.
func (l *loop) addsInLanes(s *ir.Update) bool {
	m := l.memories[s.Mem]
	if !s.AddsFloats() || !m.slice.Shared || !isFloat(m.t) || l.stride(s.Index) == 0 || l.stride(s.Index) != m.pitch() {
		return false
	}
	meets := func(t ir.Stmt) bool { return addsFloats(t) && l.memories[ir.MemOfAccess(t)].slice == m.slice }
	isOnly := !ir.Contains(l.body, func(t ir.Stmt) bool { return meets(t) && slices.ContainsFunc(mayFollow(l.body, t), meets) })
	return isOnly || l.lockstep
}

// findQueues finds where each queue lies.
func (e *emitter) findQueues() {
	e.heads = map[*queue]regalloc.Mem{}
	for i, q := range e.queues {
		e.heads[q] = regalloc.Mem{Base: e.readParam(fmt.Sprint("queue", i), "*"+runtimeImport+".Queue", nil)}
		e.params[len(e.params)-1].queue = q
	}
}

// queue spells the argument that is a queue.
func (w *entryWriter) queue(q *queue) string {
	m := w.memories[q.mem]
	slice := w.g.Expr(m.slice)
	fields := fmt.Sprintf("Op: %[1]s.Of%[2]s, Start: %[1]s.Start(%[3]s), Pitch: %[4]d", w.runtime, q.updates[0].Op.Name(), slice, m.size)
	set := func(name string, holds bool) {
		if holds {
			fields += ", " + name + ": true"
		}
	}
	set("Shared", m.slice.Shared)
	set("Masked", q.masked)
	set("ByThread", q.byThread)
	set("AtOnce", q.atOnce)
	if !q.atOnce && q.rivals != nil {
		var overlaps []string
		for _, rival := range q.rivals {
			overlaps = append(overlaps, fmt.Sprintf("!%s.Apart(%s, %s)", w.runtime, slice, w.g.Expr(rival)))
		}
		fields += ", AtOnce: " + strings.Join(overlaps, " || ")
	}
	return fmt.Sprintf("%[1]s.QueueOf[%[2]s](%[3]s, %[4]d, %[1]s.Atomics{%[5]s})",
		w.runtime, w.g.Type(m.t), w.g.Handle(ir.TheBlock), slices.Index(w.queues, q), fields)
}

// queued writes an atomic that isQueued.
func (e *emitter) queued(s *ir.Update) {
	i := slices.IndexFunc(e.queues, func(q *queue) bool { return slices.Contains(q.updates, s) })
	if i < 0 {
		e.addInLanes(s)
		return
	}
	q, m := e.queues[i], e.memories[s.Mem]
	head, size := e.heads[q], laneSize(m.t)
	field := func(at int64) regalloc.Reg { return e.read(isa.ScalarLoadUnsigned, 8, head.Plus(at)) }

	e.limitLength(m)
	indices, values, count := e.entries(s)
	length := of(field(queueLength))
	e.storeAll(e.asAddress(of(field(queueIndices)).plus(length.times(4))), indices)
	e.storeAll(e.asAddress(of(field(queueValues)).plus(length.times(size))), values)
	if s.Compare != nil {
		e.storeAll(head.Plus(queueCompares), e.natural(s.Compare))
	}
	longer, hasRoom := e.register(length.at(count)), e.f.NewLabel()
	e.act(isa.ScalarStore, 8, longer, head.Plus(queueLength))
	if !q.atOnce {
		e.jumpIf(hasRoom, isa.IfLess, 0, longer, field(queueLimit))
	}
	e.drain(q, 0)
	e.f.Mark(hasRoom)

	if s.Old != nil {
		var old Vec
		for g := range e.groups {
			old = append(old, e.loadAll(e.nthVector(head.Plus(queueOlds), g*int(size/4)), size)...)
		}
		e.set(s, old)
	}
}

// entries returns what an atomic adds to its queue. Only the first count of the lanes matter.
func (e *emitter) entries(s *ir.Update) (indices, values Vec, count int64) {
	indices, values = e.low(s.Index), e.natural(s.Value)
	if pick, identity := picker(s); pick != nil && s.Old == nil && e.isUniform(s.Index) { // one entry does for all lanes
		if e.mask() != nil {
			values = e.Blend(4, e.mask(), values, e.Splat(4, identity))
		}
		return indices[:1], Vec{e.acrossLanes(values, 4, func(x, y Vec) Vec { return e.Op(pick, 0, x, y) })}, 1
	}
	if e.isAlone() {
		return indices[:1], e.group(values, 0), 1
	}
	if e.mask() != nil {
		indices = e.Blend(4, e.mask(), indices, e.Splat(4, -1))
	}
	return indices, values, e.width()
}

// picker returns the operation on lanes of a Min or a Max of 32-bit integers, and the value that changes nothing.
func picker(s *ir.Update) (pick *isa.Op, identity int64) {
	switch t := s.Value.Type(); {
	case !isInteger(t) || sizeOf(t) != 4:
	case s.Op == op.Min && isSigned(t):
		return isa.Min32, math.MaxInt32
	case s.Op == op.Min:
		return isa.Min32Unsigned, math.MaxUint32
	case s.Op == op.Max && isSigned(t):
		return isa.Max32, math.MinInt32
	case s.Op == op.Max:
		return isa.Max32Unsigned, 0
	}
	return nil, 0
}

// drain calls the queue's Drain.
func (e *emitter) drain(q *queue, width int64) {
	function := e.helper("Drain", fmt.Sprintf("(q *%s.Queue, width uint64) { q.Drain(width) }", runtimeImport))
	e.f.Open() // a jump may pass over it
	e.act(isa.CallGo, 0, function, e.heads[q], e.register(linear{offset: width}))
	e.f.Close()
}

// drainByThread ends a chunk.
func (e *emitter) drainByThread() {
	for _, q := range e.queues {
		if q.byThread && !q.atOnce {
			empty := e.f.NewLabel()
			e.jumpIf(empty, isa.IfZero, 8, e.read(isa.ScalarLoadUnsigned, 8, e.heads[q].Plus(queueLength)))
			e.drain(q, e.width())
			e.f.Mark(empty)
		}
	}
}

// addInLanes writes an atomic that addsInLanes.
func (e *emitter) addInLanes(s *ir.Update) {
	const nan = 0x7fffffff // the one that atomics.Add gives for a float32
	values, size := e.natural(s.Value), sizeOf(s.Value.Type())
	var old Vec
	for g, a := range e.accesses(s.Mem, s.Index) {
		before := e.loadContiguous(a)
		sum := e.Op(isa.FloatAdd, size, before, e.group(values, g))
		if size == 4 {
			sum = e.Blend(4, e.Op(isa.FloatNotEqual, 4, sum, sum), e.Splat(4, nan)[:1], sum)
		}
		e.storeContiguous(a, sum)
		old = append(old, before...)
	}
	if s.Old != nil {
		e.set(s, old)
	}
}
