package check

import (
	"fmt"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/source/srcmap"
)

// A visit is an access to the shared memory of another block. That block must have started before it, and must not end until
// after it, under every schedule. So word of its start must have reached the visitor, and word of the visit must reach it.
//
// That is a matter of what has happened, and not of what is visible: a relaxed arrival or atomic carries word as well as any.
// Word passes from block to block by the cluster's barrier and by flags. Within a block, a thread is taken to have told all
// the others once it has met or signalled any, which can hide a mistake, and invents none.

// A visit is the last of one thread to one block.
type visit struct {
	record
	core.Access
	visitor         *thread
	owner           *block
	arrivals, waits int       // the visitor's, before it
	told            event.Seq // when the visitor next met or signalled others, or 0
}

// News is what a block, or a flag, has word of.
type news struct {
	signals [core.MaxClusterBlocks]event.Seq // by rank: that block's last strong write
	waits   int                              // the phases of the barrier that have ended
}

func (n *news) add(o *news) {
	for rank, time := range o.signals {
		n.signals[rank] = max(n.signals[rank], time)
	}
	n.waits = max(n.waits, o.waits)
}

// A host is a block's part in visits.
type host struct {
	known   news
	started [core.MaxClusterBlocks]event.Seq // by rank: when word of that block's start first came, or 0
	visits  []*visit
}

// A guest is a thread's.
type guest struct {
	visits   []*visit
	listened event.Seq // its last meeting or strong read
}

func (g *guest) speak(now event.Seq) {
	for _, v := range g.visits {
		if v.told == 0 {
			v.told = now
		}
	}
}

func (b *clusterBlock) hear(n *news, now event.Seq) {
	b.known.add(n)
	for rank := range b.blocks {
		if b.started[rank] == 0 && (n.waits > 0 || n.signals[rank] != 0) {
			b.started[rank] = now
		}
	}
}

// converse follows a meeting of some of b's threads.
func (b *block) converse(m *event.Meeting) {
	if b.cluster == nil {
		return
	}
	for _, e := range m.Threads {
		s := b.threads[e.Rank].inCluster()
		s.speak(m.Seq)
		s.listened = m.Seq
	}
}

// passNews follows a strong access by a thread of a cluster.
func (t *thread) passNews(a *access) {
	if a.reads() {
		t.hearAt(a.address(), a.time())
	}
	if a.writes() {
		t.signalAt(a.address(), a.time())
	}
}

// hearAt follows a read of a flag by a thread of a cluster.
func (t *thread) hearAt(address uint64, now event.Seq) {
	b := t.block.cluster
	if n := b.news[address]; n != nil {
		b.hear(n, now)
	}
	t.inCluster().listened = now
}

// signalAt follows a write of one.
func (t *thread) signalAt(address uint64, now event.Seq) {
	b := t.block.cluster
	n := b.news[address]
	if n == nil {
		if n = new(news); b.news == nil {
			b.news = map[uint64]*news{}
		}
		b.news[address] = n
	}
	n.add(&b.known)
	n.signals[b.rank] = now
	t.inCluster().speak(now)
}

// visit follows an access by a thread of a cluster to the shared memory of a block, which may be its own.
func (c *Checker) visit(t *thread, at *event.At, r record, place core.Access, of *event.Block) {
	owner := c.blocks[of.Slot]
	if owner == t.block {
		return
	}
	s := t.inCluster()
	i := slices.IndexFunc(s.visits, func(v *visit) bool { return v.owner == owner })
	if i < 0 {
		i, s.visits = len(s.visits), append(s.visits, new(visit))
		owner.cluster.visits = append(owner.cluster.visits, s.visits[i])
	}
	v := s.visits[i]
	*v = visit{record: r, Access: place, visitor: t, owner: owner, arrivals: s.arrivals, waits: s.waits}
	if s.waits == 0 && !c.knowsOfStart(t, owner) {
		c.reportVisit(at, v, false)
	}
}

func (c *Checker) knowsOfStart(t *thread, b *block) bool {
	if since := t.block.cluster.started[b.cluster.rank]; since != 0 && t.cluster.listened >= since {
		return true
	}
	// Word may have come by way of other clusters, or by the grid's barrier.
	return c.knowsByClock(t, b.crew, b.first, b.began.time(), thorough) == yes
}

// leaveCluster follows a thread's return. The visits are judged after the last, so that no schedule changes the report.
func (c *Checker) leaveCluster(t *thread, at *event.At) {
	k := t.block.cluster
	if t.cluster != nil {
		t.cluster.speak(at.Seq)
	}
	if k.live--; k.live > 0 {
		return
	}
	for _, b := range k.blocks {
		c.judgeVisits(at, b)
	}
}

func (c *Checker) judgeVisits(at *event.At, b *block) {
	var all *thread // knows what any of b's threads did
	for _, v := range b.cluster.visits {
		known := &b.cluster.known
		if known.waits > v.arrivals || known.signals[v.visitor.block.cluster.rank] >= v.told {
			continue
		}
		if all == nil {
			all = &thread{block: b}
			for i := range b.threads {
				all.clock = c.join(all.clock, c.knowledge(&b.threads[i]))
			}
		}
		if c.knowsByClock(all, b.crew, v.who(), v.time(), thorough) != yes {
			c.reportVisit(at, v, true)
		}
	}
}

func (c *Checker) reportVisit(at *event.At, v *visit, ended bool) {
	w := v.owner.crew
	// One line may be both too early and too late, and its two findings have a stack more or less.
	about := topic{kind: core.BadShared, buffer: v.Mem.Name, first: v.stackSlot()}
	if ended {
		about.second = about.first
	}
	n := c.note(about, at, w, nil)
	if !n.isNew() {
		return
	}
	f := core.Finding{Sites: []core.Site{c.site(v.record, v.name(w.lang))}}.At(v.Mem, v.Offset, v.Size)
	owner := fmt.Sprintf("block %s (rank %d in the cluster)", w.shape.Grid.At(int((v.owner.first-w.first)/w.blockSize)).PositionIn(w.shape.Grid), v.owner.cluster.rank)
	if ended {
		f.Message = "an access to the shared memory of a block that may have ended"
		f.Detail, f.Fix = c.explainLateVisit(v)
		f.Detail = fmt.Sprintf("It belongs to %s, and is gone once that block's threads have returned. %s", owner, f.Detail)
	} else {
		f.Message = "an access to the shared memory of a block that may not have started"
		f.Detail = fmt.Sprintf("It belongs to %s. The blocks of a cluster run together, but only a wait at the cluster's barrier shows that the others have begun.", owner)
		f.Fix, n.earlyVisit = c.mendEarlyVisit(v), true
	}
	c.describe(n, at, f)
}

// earlyVisitTo returns the finding of an access to a buffer of a block that may not have started, or nil.
func (c *Checker) earlyVisitTo(buffer, kernel string) *core.Finding {
	for _, n := range c.ledger.notes {
		if n.earlyVisit && !n.allowed && n.buffer == buffer && n.finding.Kernel == kernel {
			return &n.finding
		}
	}
	return nil
}

func (c *Checker) mendEarlyVisit(v *visit) string {
	lang := v.owner.crew.lang
	if v.arrivals > 0 {
		return fmt.Sprintf("move the %s that follows the arrival at %v before %v.", lang.Call(op.WaitCluster), callAt(v.visitor.cluster.halves[0].stack()), callOf(v.record))
	}
	return fmt.Sprintf("call %s before %v, where all threads of the cluster reach it, and after they have given the memory its first values.",
		lang.Call(op.SyncCluster), c.outermost(v.record, false))
}

func (c *Checker) explainLateVisit(v *visit) (detail, fix string) {
	lang, s := v.owner.crew.lang, v.visitor.cluster
	sync := fmt.Sprintf("call %s after %v, in every thread of every block of the cluster, before any of them returns.", lang.Call(op.SyncCluster), c.outermost(v.record, true))
	next, arrivesLater := s.arrival(v.arrivals + 1)
	if own, isKnown := s.arrival(v.arrivals); isKnown && v.waits < v.arrivals && !arrivesLater {
		return fmt.Sprintf("The barrier does not hold it for this access, which comes after the thread's arrival at %v.", callAt(own.stack())),
			fmt.Sprintf("move the arrival at %v after %v.", callAt(own.stack()), callOf(v.record))
	}
	for i := range v.owner.threads {
		if theirs, ok := v.owner.threads[i].cluster.arrival(v.arrivals + 1); ok {
			return fmt.Sprintf("They arrive at the cluster's barrier (%v), and return without waiting there.", callAt(theirs.stack())),
				fmt.Sprintf("call %s after %v, before the threads return.", lang.Call(op.WaitCluster), callAt(theirs.stack()))
		}
	}
	if !arrivesLater {
		return "Nothing keeps them until the access is over.", sync
	}
	detail = fmt.Sprintf("They return without waiting for this thread's arrival at %v, which opens without them.", callAt(next.stack()))
	if mine, theirs, ok := v.owner.cluster.outOfStep(v.visitor, v.owner); ok {
		return detail + fmt.Sprintf(" The blocks are out of step: one's call at %v has met the other's at %v.", callAt(mine), callAt(theirs)), c.rejoin(mine, theirs)
	}
	return detail, fmt.Sprintf("let every block of the cluster come to the barrier at %v, as often as the others: return only after it, and move it out of any branch.", callAt(next.stack()))
}

// outermost returns the first or the last line of the outermost loop or branch around an access.
// A barrier within that is not for all threads.
func (c *Checker) outermost(r record, last bool) line {
	route := userRoute(r.stack())
	if len(route) == 0 {
		return at(r)
	}
	for ; ; route = route[1:] {
		for _, s := range c.statements(route[0]) {
			switch {
			case s.Kind != srcmap.Branch && s.Kind != srcmap.Repeat:
			case last:
				return line{s.File, s.Last}
			default:
				return firstLine(s)
			}
		}
		// A kernel may leave its work to a longer function, which then also gives the memory its first values.
		if last || len(route) == 1 || c.functionSize(route[1]) <= c.functionSize(route[0]) {
			return route[0]
		}
	}
}

func (c *Checker) functionSize(l line) int {
	if around := c.statements(l); len(around) > 0 {
		return len(around[0].Function)
	}
	return 0
}

// hasVisitedAt reports whether the access at a stack's slot was t's last to some other block.
func (t *thread) hasVisitedAt(stack int) bool {
	return t.cluster != nil && slices.ContainsFunc(t.cluster.visits, func(v *visit) bool { return v.stackSlot() == stack })
}
