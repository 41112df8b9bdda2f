package check

import (
	"fmt"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// A bulk copy goes through the async proxy. A store of the same launch is ordered before it only if a proxy fence
// lies on the way between the two, in any thread. The other way round needs none: a copy's completion has its own.
// Nor does a load that a copy then overwrites, since its value has arrived by the time its thread says so.

// proxyFences are a thread's last few.
type proxyFences struct {
	recent    []proxyFence
	forgotten event.Seq // the time of the last that is not among them
}

type proxyFence struct {
	record
	past   clock
	spaces int
}

func (c *Checker) fenceProxies(at *event.At, t *thread, w *worker, spaces int) {
	const kept = 4
	fs := &w.fences
	if len(fs.recent) == kept {
		fs.forgotten, fs.recent = fs.recent[0].time(), slices.Delete(fs.recent, 0, 1)
	}
	fs.recent = append(fs.recent, proxyFence{newRecord(at, t.id, op.Load, core.Copy), c.past(t, at.Seq), spaces})
	if spaces&core.FenceGlobal != 0 {
		c.async.globalFence = at.Seq
	}
}

// checkProxies looks for stores that a bulk copy may not see, or that may come after its own.
func (c *Checker) checkProxies(e *event.AsyncCopy, t *thread, f *flight) {
	// libcu++ chooses a bulk copy for memcpy_async unasked, has no fence, and promises order all the same.
	if isWithin(e.Stack, "cuda::", "memcpy_async_barrier") {
		return
	}
	if store, offset, found := c.unfenced(t, e.Source, e.From); found {
		c.lacksProxyFence(e, f, store, e.Source, offset, core.Error)
	}
	if store, offset, found := c.unfenced(t, e.Destination, e.To); found {
		severity := core.Warning // the data is the same either way, unless the store comes last
		if f.reduces {
			severity = core.Error
		}
		c.lacksProxyFence(e, f, store, e.Destination, offset, severity)
	}
}

// unfenced returns a store to some bytes that is ordered before t, and with no proxy fence between.
func (c *Checker) unfenced(t *thread, b *event.Buffer, span core.Access) (store record, offset int, found bool) {
	s, search := c.shadows[b.Slot], fenceSearch{c: c, t: t, space: core.FenceGlobal}
	began := t.block.crew.began
	if b.Block != nil {
		began, search.space = c.blocks[b.Block.Slot].began, core.FenceShared
	}
	step := 1 << min(s.fine.shift, flightShift)
	for offset = span.Offset; offset < span.Offset+span.Size; offset += step {
		if store = s.lastGenericWrite(offset); store.stamp > began && search.lacks(store) {
			return store, offset, true
		}
	}
	return record{}, 0, false
}

// lastGenericWrite returns the last write of a byte, unless that is a bulk copy. For a small copy, it is the wait that has covered it.
func (s *shadow) lastGenericWrite(offset int) (last record) {
	if p := s.fine.find(offset >> s.fine.shift); p != nil {
		for k := plainWrite; k < classes; k += 2 {
			if g := p.groups[k]; g != nil && g.planes[0][offset>>s.fine.shift%pageCells].stamp > last.stamp {
				last = g.planes[0][offset>>s.fine.shift%pageCells]
			}
		}
	}
	if s.flights == nil {
		return last
	}
	switch f := s.flights.writer(offset); {
	case f == nil || f.stamp < last.stamp:
		return last
	case f.bulk || f.batch == nil:
		return record{}
	default:
		return f.batch.done
	}
}

// A fenceSearch looks for the fences between stores and one thread.
type fenceSearch struct {
	c      *Checker
	t      *thread
	space  int
	last   record  // the last store that has passed
	fencer *worker // whose fence it passed by
}

func (s *fenceSearch) lacks(store record) bool {
	if store == s.last || !s.t.block.crew.has(store.who()) {
		return false
	}
	c := s.c
	s.last = store
	if s.isFencedBy(s.fencer, store) || c.knows(s.t, store, thorough) != yes { // a race is reported as such
		return false
	}
	own, first := c.pipelineOf(s.t.block), s.t.block.crew.blockOf(store.who())
	writers := c.async.pipelines[first]
	if writers != nil && s.isFencedBy(writers.workers[store.who()-first], store) {
		return false
	}
	if writers != own && s.space == core.FenceGlobal && c.async.globalFence > store.time() {
		return false // the writer's block may have ended, and its fences with it
	}
	for _, p := range slices.Compact([]*pipeline{own, writers}) {
		for i := 0; p != nil && i < len(p.workers); i++ {
			if s.isFencedBy(p.workers[i], store) {
				s.fencer = p.workers[i]
				return false
			}
		}
	}
	return true
}

func (s *fenceSearch) isFencedBy(w *worker, store record) bool {
	if w == nil {
		return false
	}
	for _, f := range w.fences.recent {
		if f.spaces&s.space == 0 || f.time() < store.time() || s.c.knows(s.t, f.record, thorough) != yes {
			continue
		}
		then := thread{block: s.t.block, dealings: dealings{clock: f.past}}
		if w.id == store.who() || s.c.knowsByClock(&then, s.t.block.crew, store.who(), store.time(), thorough) == yes {
			return true
		}
	}
	return w.fences.forgotten > store.time()
}

func (c *Checker) lacksProxyFence(e *event.AsyncCopy, f *flight, store record, b *event.Buffer, offset int, severity core.Severity) {
	crew := c.thread(e.Thread).block.crew
	n := c.note(topic{core.DataRace, severity, b.Name, store.stackSlot(), f.stackSlot()}, &e.At, crew, nil)
	if !n.isNew() {
		return
	}
	fence := crew.lang.Choose(core.Go.Call(op.FenceAsync), "fence.proxy.async (cuda::ptx::fence_proxy_async())")
	d := diagnosis{
		core.MissingProxyFence, "no proxy fence lies between a store and a bulk copy that reads it",
		"A bulk copy reaches memory by another path than loads and stores. Barriers and other fences do not order the two, so it may copy the old value.",
		fmt.Sprintf("call %s after the store at %s, in each thread that makes it", fence, callOf(store)),
	}
	if b != e.Source {
		d.message = "no proxy fence lies between a store and a bulk copy to the same place"
		d.detail = "A bulk copy reaches memory by another path than loads and stores. Barriers and other fences do not order the two, so the store may come last."
	}
	if store.who() == f.who() {
		d.fix += fmt.Sprintf(", and before any barrier that leads to the copy at %s.", callOf(f.record))
	} else {
		d.fix += fmt.Sprintf(", and before the barrier that leads to the copy at %s.", callOf(f.record))
	}
	n.insight, n.cause = certain, rootCause
	finding := core.Finding{Sites: []core.Site{c.site(store, "store"), c.site(f.record, f.name)}}.At(b.Mem, offset, 1<<flightShift)
	d.writeTo(&finding)
	c.describe(n, &e.At, finding)
}
