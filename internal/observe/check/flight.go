package check

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// A flight is an asynchronous copy.
type flight struct {
	record // its start
	worker *worker
	// A wait for either covers it. One may be nil.
	batch  *batch
	signal *signal

	// shift is the address of its source less that of its destination. Copies with the same one store the same values.
	shift uint64
	// earlier is the signal of the last copy to its destination, if there is such.
	earlier *signal

	name          string
	bulk, reduces bool
	replaces      bool // its destination has held something
	wastes        bool // an earlier copy's data, whose turn to be read is not over

	used event.Seq // when a thread first read its own, or 0
}

// The shifts of copies that have no source in memory.
const fromZeros, fromRegisters = nowhere, nowhere - 1

// A batch is a group of copies.
type batch struct {
	index int // among its thread's groups, empty ones too
	// Its commit, and the first waits that have covered its sources and all of it. Each is zero until then.
	commit, read, done record
}

// batches are a thread's groups of one kind.
type batches struct {
	open      *batch
	waiting   []*batch // committed, and not covered
	committed int
	lastWait  record
	isUsed    bool // the thread has started a copy of this kind
}

// A signal is what a barrier gets when some copies have landed.
type signal struct {
	call    record // that has asked for it
	barrier *mbarrier
	phase   int       // that it counts in, once it has come
	ended   event.Seq // when that did, or 0
	next    *signal   // its thread's next, which covers the same copies too
	knownTo clock     // the last that was found to have it
}

// isIdle reports whether no barrier is to get a signal, which may be nil.
func (s *signal) isIdle() bool { return s == nil || s.barrier == nil }

// flights holds the last copies that have touched each cell of a buffer.
type flights struct {
	pages  []*flightPage
	latest event.Seq
}

// A copy is of whole words.
const flightShift = 2

// A flightPage has the last copy to each cell, and the last two from it. Each plane is made on first use.
type flightPage struct{ planes [3][]*flight }

const (
	writers = iota
	readers
	otherReaders
)

func (fs *flights) plane(cell, kind int) []*flight {
	p := slot(&fs.pages, cell>>pageShift)
	if *p == nil {
		*p = new(flightPage)
	}
	if (*p).planes[kind] == nil {
		(*p).planes[kind] = make([]*flight, pageCells)
	}
	return (*p).planes[kind]
}

// writer returns the last copy to a byte, or nil.
func (fs *flights) writer(offset int) *flight {
	cell := offset >> flightShift
	if i := cell >> pageShift; i < len(fs.pages) && fs.pages[i] != nil && fs.pages[i].planes[writers] != nil {
		return fs.pages[i].planes[writers][cell%pageCells]
	}
	return nil
}

// add records a copy in the cells that it covers wholly.
func (fs *flights) add(f *flight, a core.Access, kind int) {
	fs.latest = f.time()
	for cell := a.Offset >> flightShift; cell < (a.Offset+a.Size)>>flightShift; cell++ {
		last := &fs.plane(cell, kind)[cell%pageCells]
		if kind == readers && *last != nil && (*last).who() != f.who() {
			fs.plane(cell, otherReaders)[cell%pageCells] = *last
		}
		*last = f
	}
}

func (c *Checker) flightsOf(b *event.Buffer) *flights {
	s := c.shadows[b.Slot]
	if s.flights == nil {
		s.flights = new(flights)
	}
	return s.flights
}

// StartCopy implements [event.Listener].
func (c *Checker) StartCopy(e *event.AsyncCopy) {
	t := c.thread(e.Thread)
	f := c.newFlight(e, t)
	if e.Bulk {
		c.checkProxies(e, t, f)
	}

	c.async.starting = f
	if e.Source != nil {
		c.checkStart(e, t, e.Source, e.From, op.Load)
	}
	c.checkStart(e, t, e.Destination, e.To, op.Store)
	c.async.starting = nil

	if e.Source != nil {
		c.flightsOf(e.Source).add(f, e.From, readers)
	}
	c.flightsOf(e.Destination).add(f, e.To, writers)
	if e.Bulk {
		c.watchEnd(e, f)
	}
	if e.Signals != nil && t.block.cluster != nil {
		t.signalAt(f.signal.barrier.address, e.Seq)
	}
}

func (c *Checker) newFlight(e *event.AsyncCopy, t *thread) *flight {
	w := c.worker(t)
	f := &flight{record: newRecord(&e.At, t.id, op.Store, core.Copy), worker: w, name: e.Name(), bulk: e.Bulk, reduces: e.Reduce.Op != op.None}
	switch to := c.shadows[e.Destination.Slot].address + uint64(e.To.Offset); {
	case e.Source != nil:
		f.shift = c.shadows[e.Source.Slot].address + uint64(e.From.Offset) - to
	case e.Value != nil:
		f.shift = fromRegisters
	default:
		f.shift = fromZeros
	}

	f.replaces = !e.Destination.Garbage.Has(e.To.Offset, e.To.Offset+e.To.Size)
	if last := c.flightsOf(e.Destination).writer(e.To.Offset); last != nil && last.time() > c.settled {
		f.replaces, f.wastes, f.earlier = true, last.hasItsTurn(t.block) && last.shift != f.shift, last.signal
	}

	switch {
	case e.Signals != nil:
		f.signal = new(signal)
		m := c.async.barriers[e.Signals]
		c.checkInitialised(&e.At, t, m, f.name)
		m.expect(f.signal, f.record)
		m.landing += e.To.Size
	case e.Bulk:
		f.batch = w.bulk.add()
	default:
		if w.signal == nil {
			w.signal = new(signal)
		}
		f.batch, f.signal = w.small.add(), w.signal
	}
	return f
}

// hasItsTurn reports whether a copy's data is what the threads of a block are to read next, or are reading.
func (f *flight) hasItsTurn(b *block) bool {
	if f.batch == nil || !f.signal.isIdle() {
		return f.used == 0
	}
	isLatest := f.batch.done.stamp == 0 || f.batch.done == f.worker.copies(f.bulk).lastWait
	// With no barrier since its start, a copy is for its own thread, which is done once it has read it.
	return isLatest && (f.used == 0 || (f.used > b.time && b.time > f.time()))
}

func (bs *batches) add() *batch {
	if bs.open == nil {
		bs.open, bs.isUsed = &batch{index: bs.committed}, true
	}
	return bs.open
}

// checkStart checks one end of a copy against the accesses and the copies before it.
func (c *Checker) checkStart(e *event.AsyncCopy, t *thread, b *event.Buffer, span core.Access, how op.ID) {
	a, s := &c.access, c.shadows[b.Slot]
	r := newRecord(&e.At, t.id, how, core.Copy)
	*a = access{
		record: r, thread: t, shadow: s, floor: c.floor(t, s, r),
		event: &event.Access{At: e.At, Buffer: b, Offset: span.Offset, Size: span.Size, Mode: core.Copy, Op: how},
	}
	if c.catchUp(a); b.Space == core.Shared && t.block.cluster != nil {
		c.visit(t, &e.At, a.record, span, b.Block)
	}
	if a.class = a.record.class(); how == op.Store && e.Reduce.Op != op.None {
		a.strengthen(op.DeviceScope, core.Relaxed, int(e.Reduce.Size))
	}
	if s.flights != nil {
		c.checkFlights(a)
	}
	if s.bulkLatest > a.floor {
		c.checkRange(a, &s.bulk)
	}
	fine, end := &s.fine, span.Offset+span.Size
	for cell := span.Offset >> fine.shift; cell<<fine.shift < end; cell++ {
		if p := fine.find(cell); p != nil && a.mayRaceOn(p) {
			// What the copy overwrites is hidden behind it. Any later access must wait for the copy, and need know no more.
			covers := how == op.Store && !a.strong() && cell<<fine.shift >= span.Offset && (cell+1)<<fine.shift <= end
			c.checkCell(a, fine, p, cell, covers)
		}
	}
}

// OrderCopies implements [event.Listener].
func (c *Checker) OrderCopies(at *event.At, o event.CopyOrder) {
	t := c.thread(at.Thread)
	w := c.worker(t)
	if o.Op == op.FenceAsync {
		c.fenceProxies(at, t, w, o.N)
		return
	}
	bs, r := &w.bulk, newRecord(at, t.id, op.Load, core.Copy)
	if o.Op == op.AsyncCommit || o.Op == op.AsyncWait {
		bs = &w.small
	}
	d := deed{bulk: bs == &w.bulk, readOnly: o.Op == op.BulkWaitRead, committed: bs.committed, uncommitted: bs.open != nil, pending: o.N}
	if o.Op == op.AsyncCommit || o.Op == op.BulkCommit {
		d.kind = committing
		bs.commit(r)
	} else {
		d.kind = waitingForGroups
		bs.wait(r, o.N, d.readOnly)
	}
	w.note(at, d)
}

func (bs *batches) commit(r record) {
	if bs.open != nil {
		bs.open.commit = r
		bs.waiting, bs.open = append(bs.waiting, bs.open), nil
	}
	bs.committed++
}

func (bs *batches) wait(r record, pending int, readOnly bool) {
	bs.lastWait = r
	n := len(bs.waiting)
	for n > 0 && bs.waiting[n-1].index >= bs.committed-pending {
		n--
	}
	for i := n - 1; i >= 0 && bs.waiting[i].read.stamp == 0; i-- {
		bs.waiting[i].read = r
	}
	if readOnly {
		return
	}
	for _, b := range bs.waiting[:n] {
		b.done = r
	}
	bs.waiting = bs.waiting[n:]
}

// land follows the garbage that a copy moves. All else was checked at its start.
func (c *Checker) land(a *access) {
	if e := a.event; e.StoredGarbage != nil && e.Buffer.Space != core.Shared {
		c.storesGarbage(a, e.StoredGarbage)
	} else if traffic := c.garbage.spoilt[e.Buffer]; traffic != nil {
		traffic.Note(e)
	}
}

// meetFlights is the part of an access to a buffer that copies have touched.
func (c *Checker) meetFlights(a *access) {
	if a.shadow.flights.latest > c.settled {
		c.checkFlights(a)
	} else {
		a.shadow.flights = nil
	}
}

// checkFlights looks for copies that an access does not wait for.
func (c *Checker) checkFlights(a *access) {
	e, pages := a.event, a.shadow.flights.pages
	kinds := writers + 1
	if a.writes() {
		kinds = otherReaders + 1
	}
	var checked [otherReaders + 1]*flight
	end := min((e.Offset+e.Size+1<<flightShift-1)>>flightShift, len(pages)<<pageShift)
	for cell := e.Offset >> flightShift; cell < end; cell++ {
		p := pages[cell>>pageShift]
		if p == nil {
			cell |= pageCells - 1
			continue
		}
		for kind, plane := range p.planes[:kinds] {
			if plane == nil {
				continue
			}
			if f := plane[cell%pageCells]; f != checked[kind] && f != nil {
				checked[kind] = f
				c.checkFlight(a, f, kind == writers, max(cell<<flightShift, e.Offset))
			}
		}
	}
}

func (c *Checker) checkFlight(a *access, f *flight, writes bool, offset int) {
	if f.time() <= c.settled {
		return
	}
	covered := c.isCovered(a.thread, f, writes)
	if covered && writes && !a.writes() && f.used == 0 {
		f.used = a.time()
	}
	second := c.async.starting
	switch {
	case covered:
	case writes && f.reduces && (a.event.Mode == core.Strong || (second != nil && second.reduces && a.writes())):
	case writes && second != nil && a.writes() && !f.reduces && !second.reduces && f.shift == second.shift && f.shift != fromRegisters:
		// Threads with nothing to copy often repeat another's copy, as cooperative groups' own do.
	default:
		c.raceWithFlight(a, f, a.record, writes, offset)
	}
}

// isCovered reports whether a copy has written its destination, or else read its source, before t's next operation.
func (c *Checker) isCovered(t *thread, f *flight, writes bool) bool {
	if !t.block.crew.has(f.who()) {
		return c.knows(t, f.record, thorough) == yes // a launch ends only after its copies
	}
	if b := f.batch; b != nil {
		wait := b.read
		if writes {
			wait = b.done
		}
		if wait.stamp != 0 && c.knows(t, wait, thorough) == yes {
			return true
		}
	}
	const furthest = 16
	for s, n := f.signal, 0; s != nil && s.barrier != nil; s, n = s.next, n+1 {
		if s.ended != 0 && (n >= furthest || c.knowsPhase(t, s)) {
			return true
		}
	}
	return false
}

// watchEnd notes that the blocks whose memory a bulk copy uses must not end before it has.
func (c *Checker) watchEnd(e *event.AsyncCopy, f *flight) {
	for _, b := range [...]*event.Buffer{e.Source, e.Destination} {
		if b.Block == nil {
			continue
		}
		p := c.pipelineOf(c.blocks[b.Block.Slot])
		if len(p.bulk) == cap(p.bulk) {
			p.bulk = slices.DeleteFunc(p.bulk, unfinished.isOver)
		}
		p.bulk = append(p.bulk, unfinished{f, b.Name, b == e.Destination})
	}
}

// An unfinished copy is one end of a bulk copy, in shared memory.
type unfinished struct {
	*flight
	buffer string
	writes bool
}

// isOver reports whether a thread of the block that owns the memory has itself waited for the copy.
func (u unfinished) isOver() bool {
	if u.batch != nil {
		return u.batch.read.stamp != 0
	}
	return u.writes && u.signal.ended != 0 && u.signal.barrier.passed >= u.signal.phase
}

// checkEnd looks for bulk copies that may outlast a block's memory. A block may leave its small copies, which the hardware drops or awaits.
func (c *Checker) checkEnd(at *event.At, p *pipeline) {
	for _, u := range p.bulk {
		covered := u.isOver()
		for i := 0; !covered && i < len(p.block.threads); i++ {
			covered = c.isCovered(&p.block.threads[i], u.flight, u.writes)
		}
		if !covered {
			c.outlastsBlock(at, p, u)
		}
	}
}
