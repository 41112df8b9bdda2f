package passes

import (
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// unrollForArrays unrolls the short, constant loops that index local arrays, so that the elements can become
// variables. Each copy of the body has its own locals, and shares what the loop carries.
//
// Before:
//
//	w = [2]int{n, m}
//	sum = 0
//	i = 0
//	for i < 2 {
//		x = w[i] * id
//		sum = sum + x
//		i = i + 1
//	}
//	out[id] = sum
//
// After:
//
//	w = [2]int{n, m}
//	sum = 0
//	i = 0
//	x = w[i] * id
//	sum = sum + x
//	i = i + 1
//	x_2 = w[i] * id
//	sum = sum + x_2
//	i = i + 1
//	out[id] = sum
func (u *unit) unrollForArrays() {
	u.unroll(&u.Body, func(loop *ir.Loop, c counter) (found bool) {
		counted := computedFrom(c.v, loop.Body)
		eachIndex(loop.Body, func(x *ir.Index) { found = found || ir.AnyVar(x.I, in(counted)) })
		return found && !ir.Has[*ir.Wait](loop)
	})
}

// computedFrom returns v, and the variables that the statements compute from it without reading memory.
func computedFrom(v *ir.Var, list []ir.Stmt) varSet {
	set := varSet{v: true}
	for s := range ir.All(list...) {
		if dst, value := wholeAssign(s); dst != nil && ir.AnyVar(value, in(set)) {
			set[dst] = true
		}
	}
	return set
}

// unrollSmallLoops unrolls the straight, short inner loops of fast thread loops, and those that choose a
// shuffle's lanes: the back end moves lanes between registers only by a pattern that it knows.
//
// Before:
//
//	for range threadLoop(0, threads) {
//		i = 0
//		for i < 2 {
//			out[2*id+i] = n
//			i = i + 1
//		}
//	}
//
// After:
//
//	for range threadLoop(0, threads) {
//		i = 0
//		out[2 * id + i] = n
//		i = i + 1
//		out[2 * id + i] = n
//		i = i + 1
//	}
func (u *unit) unrollSmallLoops() {
	const longest = 8
	u.editFastLoops(func(threads *ir.Threads) []ir.Stmt {
		u.unroll(&threads.Body, func(loop *ir.Loop, c counter) bool {
			if ir.Has[*ir.Wait](loop) {
				counted := computedFrom(c.v, loop.Body)
				return ir.Contains(loop.Body, func(s ir.Stmt) bool {
					w, ok := s.(*ir.Wait)
					if !ok || w.Lane == nil || !ir.AnyVar(w.Lane, in(counted)) {
						return false
					}
					return w.Device != op.WarpShuffle || ir.AnyVar(w.Lane, u.IsThreadIndex)
				})
			}
			straight := count(loop.Body) == len(loop.Body) && !ir.Has[*ir.Guard](loop) && !ir.Has[*ir.Op](loop)
			return straight && len(loop.Body) <= longest
		})
		return one(threads)
	})
}

// Limits on a loop that is unrolled.
const (
	maxTrips    = 32
	maxUnrolled = 160 // statements
)

// unroll repeats the bodies of the short, constant loops that it wants to.
func (u *unit) unroll(list *[]ir.Stmt, wants func(*ir.Loop, counter) bool) {
	editLoops(list, func(before []ir.Stmt, loop *ir.Loop) []ir.Stmt {
		c, ok := counterOf(before, loop)
		if !ok || !wants(loop, c) {
			return one(loop)
		}
		trips, ok := c.trips(loop, min(maxTrips, maxUnrolled/count(loop.Body)))
		if !ok {
			return one(loop)
		}
		// The Block takes the loop's label, so that a Break still skips the rounds that are left.
		locals, block := u.localsOf(loop), &ir.Block{Label: loop.Label}
		for range trips {
			block.Body = append(block.Body, ir.Clone(loop.Body, in(locals))...)
		}
		return structureOne(block)
	})
}

// A counter is the variable of a loop "for i := init; cond(i); i = next(i)", which nothing else assigns.
type counter struct {
	v          *ir.Var
	init, next ir.Expr
}

// counterOf finds the counter of the loop that follows the given statements.
// Its init has the same value at the loop as where it was assigned.
func counterOf(before []ir.Stmt, loop *ir.Loop) (c counter, ok bool) {
	c.v, c.next = stepOf(loop)
	if c.v == nil || !ir.AnyVar(loop.Cond, is(c.v)) {
		return c, false
	}
	c.init = valueAfter(before, c.v)
	return c, c.init != nil
}

// trips returns how many rounds the loop's condition allows, if that is a constant and no more than limit.
func (c counter) trips(loop *ir.Loop, limit int) (n int, ok bool) {
	for value := c.init; n <= limit; n++ {
		more, known := ir.BoolValue(ir.Substitute(loop.Cond, only(c.v, value)))
		if _, isConst := ir.IntValue(value); !known || !isConst {
			break
		}
		if !more {
			return n, true
		}
		value = ir.Substitute(c.next, only(c.v, value))
	}
	return 0, false
}
