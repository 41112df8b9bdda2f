package algo

import (
	"cmp"
	"context"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/sharedmem"
)

// On a GPU hundreds of tiles are under way at once, so a look-back of fixed grouping cannot go one tile at a time. The totals
// form a tree with 32 children to a node. Each tile publishes its own, and the last tile below a node publishes that node's.
// What comes before a tile is then its earlier siblings at each level, which a warp for each level reads in one step.

const levelBits = 5

// newTree is newLookBack for tiles of a GPU's size. status has two words for each node, and running only the last total.
func newTree[T any](c *call, g tiling, initial T) lookBack[T] {
	nodes := g.tiles() + (gpuWarps-1)*(g.tiles()>>levelBits)
	l, n := lookBack[T]{tiling: g, initial: initial}, 2*nodes+1
	var w *workspace
	if packs[T]() {
		w = c.borrow(n)
	}
	var words grid.Buffer[uint32]
	if w != nil {
		words, l.running = w.words.Slice(0, n), grid.View[T](w.result.Device())
	} else {
		values := temp[T](c, "totals", nodes+1)
		words, l.own, l.running = temp[uint32](c, "status", n), slice(c, values, 0, nodes), slice(c, values, nodes, nodes+1)
	}
	fill(c, words, nothing)
	l.status, l.tickets = slice(c, words, 0, n-1), slice(c, words, n-1, n)
	return l
}

// reduceOnGPU takes one launch, with the tree of a scan's totals.
func reduceOnGPU[T any](c *call, k passKernel[T], in grid.Buffer[T], initial T) (total T) {
	p := k.pass()
	*p = Pass[T]{lookBack: newTree(c, passTiling[T](c, in.Len()), initial), in: in, mode: reducing}
	if c.launchTiles(p.tiling, k); c.workspace == nil || !grid.Overlap(p.running, c.workspace.result.Device()) {
		return p.total(c)
	}
	if c.err = cmp.Or(c.err, c.stream.Synchronize(context.Background())); c.err == nil {
		c.try(func() { total = grid.BitCast[T](c.workspace.result.Load(0)) })
	}
	return total
}

func (l *lookBack[T]) node(t *grid.Thread, level, i int) int {
	if level == 0 {
		return i
	}
	return t.GridDim.X + (level-1)*(t.GridDim.X>>levelBits) + i
}

// packs reports whether a T and its status fit one atomic word, which then needs no fence.
func packs[T any]() bool {
	var v T
	switch any(v).(type) {
	case int32, uint32, float32:
		return true
	}
	return false
}

func (l *lookBack[T]) publish(t *grid.Thread, node int, total T) {
	if packs[T]() {
		atomics.Store(t, grid.View[uint64](l.status), node, uint64(ownTotal)<<32|uint64(grid.BitCast[uint32](total)))
		return
	}
	l.own.Store(t, node, total)
	atomics.Store(t, l.status, 2*node, ownTotal, atomics.Release)
}

func (l *lookBack[T]) await(t *grid.Thread, node int) T {
	if packs[T]() {
		var word uint64
		for word == 0 {
			word = atomics.Load(t, grid.View[uint64](l.status), node)
		}
		return grid.BitCast[T](uint32(word))
	}
	for status := nothing; status == nothing; {
		status = atomics.Load(t, l.status, 2*node, atomics.Acquire)
	}
	return l.own.Load(t, node)
}

// earlierSiblings returns how many nodes come before the tile's ancestor at a level, under the same parent.
func earlierSiblings(tile, level int) int { return tile >> (levelBits * level) & (warp.Size - 1) }

// siblingsTotal has a warp combine those nodes, of which there is at least one.
func (l *lookBack[T]) siblingsTotal(t *grid.Thread, tile, level int, op func(a, b T) T) T {
	count := earlierSiblings(tile, level)
	first := tile>>(levelBits*level) - count
	v := l.await(t, l.node(t, level, first+min(t.ThreadIdx.X%warp.Size, count-1)))
	return warp.Shuffle(t, warp.Full, scanLanes(t, v, op), count-1)
}

// claimForBlock gives all the block's threads one tile.
func claimForBlock(t *grid.Thread, tickets grid.Buffer[uint32], i int) int {
	ticket := sharedmem.Array[uint32](t, "algo ticket", 1)
	if t.ThreadIdx.X == 0 {
		ticket.Store(t, 0, atomics.Add(t, tickets, i, 1))
	}
	t.SyncThreads()
	return int(ticket.Load(t, 0))
}

// linkBlock takes the total of each thread's items, and returns the combination of initial and all the items before them.
// Unless wanted, it only publishes what later tiles need. The thread that has the input's last item stores the total of all.
func (l *lookBack[T]) linkBlock(t *grid.Thread, tile int, own T, hasLast, wanted bool, op func(a, b T) T) T {
	totals := sharedmem.PerType[T](t, "algo totals", 2*gpuWarps)
	ofWarps, ofLevels := totals, totals.Offset(gpuWarps)
	w, lane := t.ThreadIdx.X/warp.Size, t.ThreadIdx.X%warp.Size
	through := scanLanes(t, own, op)
	if lane == warp.Size-1 {
		ofWarps.Store(t, w, through)
	}
	t.SyncThreads()

	ofTile := func() T { return fold(0, gpuWarps, func(i int) T { return ofWarps.Load(t, i) }, op) }
	if t.ThreadIdx.X == gpuThreads-1 {
		l.publish(t, l.node(t, 0, tile), ofTile())
	}
	level := w
	endsParent := (tile+1)&(1<<(levelBits*(level+1))-1) == 0
	if earlierSiblings(tile, level) > 0 && (wanted || endsParent) {
		siblings := l.siblingsTotal(t, tile, level, op)
		if endsParent {
			rest := ofTile()
			//simt:unroll 1
			for lower := range level {
				rest = op(l.siblingsTotal(t, tile, lower, op), rest)
			}
			if lane == 0 {
				l.publish(t, l.node(t, level+1, tile>>(levelBits*(level+1))), op(siblings, rest))
			}
		}
		if lane == 0 {
			ofLevels.Store(t, level, siblings)
		}
	}
	if !wanted {
		return own
	}
	t.SyncThreads()

	before := l.initial
	if l.first.Len() > 0 {
		before = l.first.Load(t, 0)
	}
	for level := gpuWarps - 1; level >= 0; level-- {
		if earlierSiblings(tile, level) > 0 {
			before = op(before, ofLevels.Load(t, level))
		}
	}
	for i := range gpuWarps - 1 {
		if i < w {
			before = op(before, ofWarps.Load(t, i))
		}
	}
	if below := warp.ShuffleUp(t, warp.Full, through, 1); lane > 0 {
		before = op(before, below)
	}
	if hasLast {
		l.running.Store(t, 0, op(before, own))
	}
	return before
}

// scanOnGPU gives each thread a short run of the block's tile, which may be empty.
func (l *lookBack[T]) scanOnGPU(t *grid.Thread, item func(i int) T, op func(a, b T) T) (lo, hi int, before T) {
	tile, n := claimForBlock(t, l.tickets, 0), l.tiling.n
	lo = min(tile*l.tiling.size+t.ThreadIdx.X*gpuRun, n)
	hi = min(lo+gpuRun, n)
	// Past the end, the tile's first item stands in for a total that nothing uses.
	from, to := lo, hi
	if lo == hi {
		from, to = tile*l.tiling.size, tile*l.tiling.size+1
	}
	return lo, hi, l.linkBlock(t, tile, fold(from, to, item, op), lo < hi && hi == n, true, op)
}

// stagedRun is how many items each thread of a [Pass] has. It is odd, so that a warp's runs start in different banks.
func stagedRun[T any]() int { return (124/max(sizeOf[T](), 4)-1)/2*2 + 1 }

// applyOnGPU moves the tile through shared memory, so that accesses are coalesced though each thread combines a run.
func (p *Pass[T]) applyOnGPU(t *grid.Thread, op func(a, b T) T) {
	run := stagedRun[T]()
	w, lane := t.ThreadIdx.X/warp.Size, t.ThreadIdx.X%warp.Size
	staged := sharedmem.PerType[T](t, "algo tile", gpuThreads*run).Offset(w * warp.Size * run)
	tile := claimForBlock(t, p.tickets, 0)
	start := (tile*gpuWarps + w) * warp.Size * run
	count := min(max(p.tiling.n-start, 0), warp.Size*run) // of the warp's items
	stripes, length := (count-lane+warp.Size-1)/warp.Size, min(max(count-lane*run, 0), run)

	in, striped, mine := p.in.Offset(start+lane), staged.Offset(lane), staged.Offset(lane*run)
	upTo(stripes, run, func(j int) { striped.Store(t, j*warp.Size, in.Load(t, j*warp.Size)) })
	warp.Sync(t, warp.Full)
	total := p.initial // past the end, where nothing uses it
	upTo(length, run, func(j int) {
		if x := mine.Load(t, j); j == 0 {
			total = x
		} else {
			total = op(total, x)
		}
	})
	hasLast := length > 0 && start+lane*run+length == p.tiling.n
	v := p.linkBlock(t, tile, total, hasLast, p.mode != reducing || tile == t.GridDim.X-1, op)
	if p.mode == reducing {
		return
	}

	upTo(length, run, func(j int) {
		result := v
		if v = op(v, mine.Load(t, j)); p.mode == inclusive {
			result = v
		}
		mine.Store(t, j, result)
	})
	warp.Sync(t, warp.Full)
	out := p.out.Offset(start + lane)
	upTo(stripes, run, func(j int) { out.Store(t, j*warp.Size, striped.Load(t, j*warp.Size)) })
}

// RunOnGPU lowers the tile's entry, which starts as the input's length.
func (k *findKernel[T]) RunOnGPU(t *grid.Thread) {
	lo, hi := k.tiling.bounds(t.BlockIdx.X)
	for i := lo + t.ThreadIdx.X; i < hi; i += gpuThreads {
		if k.in.Load(t, i) == k.value {
			atomics.Min(t, k.firsts, t.BlockIdx.X, int64(i))
			return
		}
	}
}

// RunOnGPU gives each segment to a warp.
func (k *reduceSegmentsKernel[T, N]) RunOnGPU(t *grid.Thread) {
	s, lane := t.GlobalX()/warp.Size, t.ThreadIdx.X%warp.Size
	if s >= k.out.Len() {
		return
	}
	v := k.initial
	for i, hi := int(k.offsets.Load(t, s)), int(k.offsets.Load(t, s+1)); i < hi; i += warp.Size {
		last := min(hi-i, warp.Size) - 1
		through := scanLanes(t, k.in.Load(t, i+min(lane, last)), k.op.apply)
		v = k.op.apply(v, warp.Shuffle(t, warp.Full, through, last))
	}
	if lane == 0 {
		k.out.Store(t, s, v)
	}
}
