package memory

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// A Side is a device, numbered from 1, or the host.
type Side int16

// HostSide is the side of host threads.
const HostSide Side = 0

// A Block is the threads of block scope. A host thread is a block by itself.
type Block struct {
	lo, hi   uint64
	side     Side
	warpTime event.Seq // with which its threads begin
	cache    *Cache    // its SM's; nil if loads are not cached
	fenced   *view     // that of its last sequentially consistent fence
	cluster  *Cluster  // nil if it is alone
}

// NewBlock returns the block of n threads from an ID. In lockstep, a lane sees all that its warp has stored.
func NewBlock(first uint64, n int, side Side, lockstep bool, cache *Cache) Block {
	b := Block{lo: first, hi: first + uint64(n), side: side, cache: cache, fenced: emptyView}
	if lockstep {
		b.warpTime = ^event.Seq(0)
	}
	return b
}

// A Thread is what one thread has seen and released.
type Thread struct {
	id    uint64
	block *Block
	view  *view
	// It sees too what its block and its warp did up to these times. Barriers change nothing else, as a rule.
	blockTime, warpTime event.Seq
	side                Side // its block's
	// synced says that a ledger may hold something, so that most threads need not look.
	synced   bool
	outdated bool     // books are those of an earlier thread
	books    *ledgers // nil until they are first used
}

type ledgers struct {
	released ledger // what a thread's strong stores carry
	pending  ledger // what its strong reads have found
}

func (t *Thread) ledgers() *ledgers {
	if t.books == nil {
		t.books = new(ledgers)
	}
	if t.outdated {
		t.books.released.reset()
		t.books.pending.reset()
		t.outdated = false
	}
	return t.books
}

// A Horizon is all that happened up to a time.
type Horizon struct{ view *view }

// NewHorizon returns the horizon at a time.
func NewHorizon(time event.Seq) Horizon { return Horizon{&view{all: time}} }

// Start makes t the thread of a rank in b, which has seen up to h.
func (t *Thread) Start(b *Block, rank int, h Horizon) {
	t.id, t.block, t.side, t.view, t.blockTime, t.warpTime = b.lo+uint64(rank), b, b.side, h.view, 0, b.warpTime
	t.synced, t.outdated = false, true
}

// Reach shows t everything up to h.
func (t *Thread) Reach(h Horizon) {
	t.view = t.view.join(h.view)
	t.block.cache.Invalidate()
}

// scopeWith returns the narrowest scope that holds t and some of the threads from lo up to hi, on a side.
func (t *Thread) scopeWith(lo, hi uint64, side Side) op.Scope {
	switch {
	case lo < t.block.hi && t.block.lo < hi:
		return op.BlockScope
	case t.block.cluster != nil && t.block.cluster.meets(lo, hi):
		return op.ClusterScope
	case side == t.side || side == anySide:
		return op.DeviceScope
	}
	return op.SystemScope
}

func (t *Thread) warp(time event.Seq) span {
	lo := t.id - (t.id-t.block.lo)%core.WarpSize
	return span{lo, min(lo+core.WarpSize, t.block.hi), time}
}

// covers reports whether what any of the threads of s did at its time is causally before t.
func (m *Model) covers(t *Thread, s span) bool {
	if s.meets(t.block.lo, t.block.hi) {
		if s.time <= t.blockTime || (s.meets(t.id, t.id+1) && m.Without != ProgramOrder) {
			return true
		}
		if s.time <= t.warpTime && t.warp(0).meets(s.lo, s.hi) {
			return true
		}
	}
	return t.view.covers(s)
}

// export returns all that is causally before t, for another thread.
func (m *Model) export(t *Thread, now event.Seq) *view {
	v := t.view.clone()
	if m.Without == Cumulativity {
		*v = view{}
	}
	v.add(span{t.block.lo, t.block.hi, t.blockTime})
	v.add(t.warp(min(t.warpTime, now)))
	v.add(span{t.id, t.id + 1, now})
	return v
}

func (t *Thread) head(scope op.Scope, v *view) heads {
	t.synced = true
	return heads{{t.block.lo, t.block.hi, t.side, scope, v}}
}

// acquire takes the heads that reach t, and reports whether all did.
func (t *Thread) acquire(hs heads, scope op.Scope) (all bool) {
	all = true
	for i := range slices.Backward(hs) { // the later ones tend to include the earlier
		if h := &hs[i]; h.reaches(t, scope) {
			t.view = t.view.join(h.view)
		} else {
			all = false
		}
	}
	return all
}

// Fence carries out a fence.
func (m *Model) Fence(t *Thread, scope op.Scope, order core.Order, now event.Seq) {
	if order != core.Relaxed && scope > op.BlockScope {
		t.block.cache.Invalidate()
	}
	if order.Acquires() && m.Without != AcquireFence {
		all := t.acquire(t.ledgers().pending.anywhere, scope)
		for _, p := range t.ledgers().pending.places {
			all = t.acquire(p.heads, scope) && all
		}
		if all {
			t.ledgers().pending.reset()
		}
	}
	if !order.Releases() {
		return
	}
	var last []**view // of the sequentially consistent fences that are morally strong with this one
	if order == core.SeqCst && m.Without != FenceSC {
		last = append(make([]**view, 0, op.Scopes), &t.block.fenced)
		if c := t.block.cluster; c != nil && scope >= op.ClusterScope {
			last = append(last, &c.fenced)
		}
		if scope >= op.DeviceScope {
			last = append(last, m.sideFenced(t.side))
		}
		if scope >= op.SystemScope {
			last = append(last, &m.fenced)
		}
	}
	for _, v := range last {
		t.view = t.view.join(*v)
	}
	mine := m.export(t, now)
	for _, v := range last {
		*v = mine
	}
	if m.Without != ReleaseFence {
		t.ledgers().released.anywhere = t.ledgers().released.anywhere.join(t.head(scope, mine))
	}
}

func (m *Model) sideFenced(s Side) **view {
	for int(s) >= len(m.sidesFenced) {
		m.sidesFenced = append(m.sidesFenced, emptyView)
	}
	return &m.sidesFenced[s]
}

// A Meeting is a barrier or a warp.Sync: each thread leaves with all that any brought.
// It shows them all that their block, or warp, has done. The zero value is ready.
type Meeting struct {
	view      *view
	blockTime event.Seq
}

// Bring adds what t has seen.
func (g *Meeting) Bring(t *Thread) {
	if g.Lacks(t) {
		g.add(t)
	}
}

// Lacks reports whether t may bring news. As a rule, only the first does.
func (g *Meeting) Lacks(t *Thread) bool { return g.view != t.view || g.blockTime < t.blockTime }

func (g *Meeting) add(t *Thread) {
	if g.view == nil {
		g.view = t.view
	}
	g.view, g.blockTime = g.view.join(t.view), max(g.blockTime, t.blockTime)
}

// LeaveBarrier lets t go from a block barrier.
func (m *Model) LeaveBarrier(t *Thread, g *Meeting, now event.Seq) {
	if m.Without != Barrier {
		t.view, t.blockTime = g.view, now
	}
}

// LeaveWarpSync lets t go from a warp.Sync.
func (m *Model) LeaveWarpSync(t *Thread, g *Meeting, now event.Seq) {
	if m.Without != WarpSync {
		t.view, t.blockTime, t.warpTime = g.view, g.blockTime, max(t.warpTime, now)
	}
}
