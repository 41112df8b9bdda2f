package vector

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// maxWork is the size of the largest body that is compiled.
const maxWork = 6000

// work counts the operations in a list, each once.
func (l *loop) work(list []ir.Stmt) (n int) {
	for s := range ir.All(list...) {
		n += l.ownWork(s)
	}
	return n
}

// callWork is what some functions take in the scalar loop, beyond one operation.
var callWork = map[ir.Func]int{
	ir.MathExp: goCall, ir.MathSqrt: 8, ir.MathFMA: 12, ir.FMA32: 12,
	ir.ToFloat16: 12, ir.FromFloat16: 10, ir.ToBFloat16: 6,
}

func (l *loop) ownWork(s ir.Stmt) (n int) {
	if _, isAssign := s.(*ir.Assign); !isAssign {
		n = 1
	}
	eachExpr(s, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.Call:
			if l.isLeftToGo(e) {
				n += 1 + goCall
			} else {
				n += 1 + callWork[e.Func]
			}
		case *ir.Binary, *ir.Unary, *ir.Within:
			n++
		}
	})
	return n
}

// scalarWork is ownWork in the scalar loop, where the sums and products in an index are mostly shared or free.
func (l *loop) scalarWork(s ir.Stmt) int {
	n := l.ownWork(s)
	if update, ok := s.(*ir.Update); ok && isQueued(update) {
		n += callOverhead
	}
	if _, isGuard := s.(*ir.Guard); !isGuard && ir.MemOfAccess(s) == nil {
		return n
	}
	ir.Any(reads(s)[0], func(e ir.Expr) bool {
		b, ok := e.(*ir.Binary)
		if ok && types.Identical(b.Type(), ir.Int) && (b.Op == token.ADD || b.Op == token.SUB || b.Op == token.MUL) {
			n--
		}
		return false
	})
	return n + 1
}

// weigh sums the costs of statements. Those in a loop count eight times.
func weigh(list []ir.Stmt, cost func(ir.Stmt) int) (n int) {
	for _, s := range list {
		n += cost(s)
		for _, inner := range ir.Lists(s) {
			if _, isLoop := s.(*ir.Loop); isLoop {
				n += 8 * weigh(*inner, cost)
			} else {
				n += weigh(*inner, cost)
			}
		}
	}
	return n
}

// Costs for each thread, in scalar operations.
const (
	nextThread   = 3  // the scalar loop's own step and test
	goCall       = 60 // a function of package math
	callOverhead = 8
)

// serial guesses how many operations the body still takes for each lane.
func (l *loop) serial() int { return weigh(l.body, l.serialWork) }

// scattered counts the accesses that may have to go lane by lane.
func (l *loop) scattered() int {
	return weigh(l.body, func(s ir.Stmt) int { return min(l.accessWork(s), 1) })
}

// serialWork guesses how many operations s itself still takes for each lane.
func (l *loop) serialWork(s ir.Stmt) int {
	n := l.accessWork(s)
	eachExpr(s, func(e ir.Expr) {
		if c, ok := e.(*ir.Call); ok && l.isLeftToGo(c) && !l.isUniform(c) {
			n += goCall + callOverhead
		}
	})
	return n
}

// accessWork is what s takes for each lane to reach memory.
func (l *loop) accessWork(s ir.Stmt) int {
	m, isAccess := l.memories[ir.MemOfAccess(s)]
	if !isAccess {
		return 0
	}
	index, costs := reads(s)[0], l.target.Costs
	if q := l.quads[s]; q != nil {
		return l.quadWork(q, s)
	}
	stride := l.stride(index)
	contiguous := stride != 0 && stride == m.pitch() || l.isReversed(m, stride)
	likelyNeighbours := l.varies(index) && l.mayTouch(m, index) && !mentions(index, l.loaded)
	switch s := s.(type) {
	case *ir.Load:
		switch {
		case contiguous || l.isUniform(index):
			return 0
		case likelyNeighbours || l.fitsBlocks(m, stride): // see ifNeighbours
			return 1
		case l.varies(index) || sizeOf(m.t) < 4:
			return costs.GatheredLoad
		}
		return costs.StridedLoad
	case *ir.Store:
		switch {
		case contiguous || l.isUniform(index) && l.isUniform(s.Value):
			return 0
		case likelyNeighbours:
			return 1
		}
		return costs.Scatter
	case *ir.Update:
		if isQueued(s) { // Go does those no slower than the scalar loop would
			return 0
		}
		switch {
		case l.mayMeet(s): // it takes as long as in the scalar loop, or much less
			return costs.GatheredLoad
		case contiguous && stride > 0 && m.slice.Shared || l.isUniform(index) && s.Old == nil:
			return 0
		case m.slice.Shared: // the scalar loop is no quicker at best, and Go often keeps its counter in memory
			return costs.GatheredLoad
		}
		return costs.Update
	}
	return 0
}

// quadWork is accessWork for one of a quad's statements. The first stands for all.
func (l *loop) quadWork(q quad, s ir.Stmt) int {
	bytes := l.stride(reads(s)[0]) * l.memories[ir.MemOfAccess(s)].size
	switch {
	case s != q[0]:
		return 0
	case bytes > 0 && bytes < lineBytes:
		return 1
	}
	return l.target.Costs.GatheredLoad
}

// mayTouch reports whether it is worth testing if the lanes' elements follow one another, at an index that varies.
func (l *loop) mayTouch(m memory, index ir.Expr) bool {
	return m.pitch() != 0 && m.elem <= sizeOf(m.t) && !l.hasPitch(index) && !l.isSpread(m, index)
}

// isSpread reports whether all that differs between the lanes of an index is scaled to leave gaps between them.
func (l *loop) isSpread(m memory, index ir.Expr) bool {
	numbers := newNumbering()
	return !slices.ContainsFunc(numbers.of(index).terms, func(t term) bool {
		return max(t.coef, -t.coef) <= m.pitch() && !l.isUniform(numbers.values[t.reg])
	})
}

// hasPitch reports whether e comes from a strided value times a uniform one, as the start of a thread's own row does.
func (l *loop) hasPitch(e ir.Expr) bool {
	return mentions(e, l.pitched) || ir.Any(e, func(e ir.Expr) bool {
		b, ok := e.(*ir.Binary)
		return ok && b.Op == token.MUL && l.stride(b.X)+l.stride(b.Y) != 0 && l.varies(b)
	})
}

// maxSpilled is the share of instructions that may go to spills before fewer groups run at once.
const maxSpilled = 0.15

// compile returns the finished function. It runs as many groups at once as
// the registers hold, since an inner loop on one group waits for its own results.
func (l *loop) compile(prefix string) *emitter {
	size := l.work(l.body) / int(l.rows)
	switch {
	case size > maxWork:
		decline("it has more than %d operations between two barriers; to avoid that, use loops for what repeats", maxWork)
	case l.serial() >= weigh(l.body, l.scalarWork)+nextThread:
		l.declineAsSerial()
	}
	for groups := l.groupsFor(size); ; groups /= 2 {
		chunks := []int{groups}
		// The code for single rows takes what pairs leave, and a tail takes a whole group well if its elements touch.
		if groups > 1 && l.rows == 1 && (!l.hasTail() || l.serial() > 0) {
			chunks = append(chunks, 1)
		}
		e := l.emit(prefix, chunks)
		if e.code.Spilled <= maxSpilled || groups == 1 {
			return e
		}
	}
}

// groupsFor returns the most groups that are worth trying for a body of some size.
func (l *loop) groupsFor(size int) int {
	limits := []int{200, 16} // on the size for 2 groups, and for 4
	if ir.Has[*ir.Loop](l.body...) {
		limits = []int{400, 60}
	}
	if l.target.Lanes() == 4 && (l.rows > 1 || ir.Has[*ir.Loop](l.body...)) {
		limits[1] = limits[0] // each sum waits for its last step, and two short vectors are too few to fill the time
	}
	threads := l.mostGroups * l.target.Lanes()
	switch {
	case ir.Contains(l.body, l.walksRows): // more than eight cache lines may evict one another
		threads = min(threads, 8)
	case ir.Contains(l.body, l.updatesByLanes): // more groups would only make the code longer
		return 1
	case l.kernel.Dims > 1: // rows of 16 threads are common
		threads = min(threads, 16)
	}
	groups := 1
	for _, limit := range limits {
		if size <= limit && groups*l.target.Lanes() < threads {
			groups *= 2
		}
	}
	return groups
}

// walksRows reports whether s is a loop in which each lane has a cache line of its own.
func (l *loop) walksRows(s ir.Stmt) bool {
	loop, ok := s.(*ir.Loop)
	return ok && ir.Contains(loop.Body, func(s ir.Stmt) bool { return l.accessWork(s) > 1 })
}

func (l *loop) updatesByLanes(s ir.Stmt) bool {
	_, isUpdate := s.(*ir.Update)
	return isUpdate && l.accessWork(s) > 0
}
