package vector

import "github.com/simt/simt/internal/translate/compiler/ir"

// withTarget adds a target's functions for a loop to those of the targets before it. If it is the Fallback of the last,
// it takes from that the rows of just one group, or the whole loop.
func withTarget(chosen [][]*emitter, next []*emitter) [][]*emitter {
	last := len(chosen) - 1
	switch {
	case last < 0 || !chosen[last][0].target.fallsBackOn(next[0].target):
	case chosen[last][0].isWorseThan(next[0].loop):
		chosen = chosen[:last]
	default:
		for _, wider := range chosen[last] {
			wider.yields = next[0].lanes
		}
	}
	return append(chosen, next)
}

// isWorseThan reports whether a narrower target's form of the loop would be faster.
func (l *loop) isWorseThan(narrower *loop) bool {
	// Indices may follow one another for eight lanes and not for sixteen, as in a tile that is eight wide.
	if int64(l.serial())*narrower.rows > int64(narrower.serial())*l.rows {
		return true
	}
	// Rows are often a power of two apart, and the lines of sixteen such do not fit in one set of the cache.
	return ir.Contains(l.body, func(s ir.Stmt) bool {
		loop, ok := s.(*ir.Loop)
		return ok && ir.Contains(loop.Body, func(s ir.Stmt) bool {
			return l.accessWork(s) > 1 && !l.memories[ir.MemOfAccess(s)].slice.Shared && l.hasPitch(reads(s)[0])
		})
	})
}
