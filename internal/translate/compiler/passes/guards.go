package passes

import (
	"go/token"
	"maps"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/uniformity"
)

// uncheck takes the guards out of a loop, unless its time goes to inner loops that would gain nothing.
//
// Before version, tidy:
//
//	for range threadLoop(0, threads) {
//		sum = 0
//		j = 0
//		for j < n {
//			check(within(id+j, size))
//			x = in[id+j]
//			sum = sum + x
//			j = j + 1
//		}
//		out[id] = sum
//	}
//
// After:
//
//	if Small(n - 1) && within(0, size) && within(threads - 1 + max(n - 1, 0), size) {
//		for range threadLoop(0, threads) {
//			sum = 0
//			j = 0
//			for j < n {
//				x = in[id + j]
//				sum = sum + x
//				j = j + 1
//			}
//			out[id] = sum
//		}
//	} else {
//		for range threadLoop(0, threads) { // cold
//			sum_2 = 0
//			j_2 = 0
//			for j_2 < n {
//				check(within(id + j_2, size))
//				x_2 = in[id + j_2]
//				sum_2 = sum_2 + x_2
//				j_2 = j_2 + 1
//			}
//			out[id] = sum_2
//		}
//	}
func (v *versioner) uncheck(loop *ir.Threads) {
	bare := loopOver(loop, loop.Body)
	c := &checker{spanner: v.spannerOf(bare), byBlock: v.byBlock, isThread: v.IsThreadIndex}
	if body := c.list(bare.Body, path{fixed: ir.NewBool(true)}); c.repaid || !ir.Contains(loop.Body, isInnerLoop) {
		loop.Body = body
		v.need(loop, c.needs...)
		v.leavesEdges = v.leavesEdges || c.unclamped
	}
}

// isInnerLoop reports whether s is a loop, and more than the few rounds of a warp's shuffles.
func isInnerLoop(s ir.Stmt) bool {
	loop, ok := s.(*ir.Loop)
	return ok && (!ir.Has[*ir.Wait](loop) || ir.Has[*ir.Load](loop))
}

// maxNeed is the size of the largest condition that is worth testing before a loop.
const maxNeed = 400

// A checker takes the guards out of one thread loop, and collects the conditions under which none could fail.
type checker struct {
	*spanner
	needs    []ir.Expr
	byBlock  *uniformity.Analysis
	isThread func(*ir.Var) bool

	depth     int  // of loops
	repaid    bool // it has taken something out of an inner loop
	unclamped bool // and something that matters at the edges of the data
}

func (v *versioner) spannerOf(loop *ir.Threads) *spanner {
	return v.spannerOver(loop, v.static, &v.bounds)
}

// spannerOver returns a spanner for the start of a loop's body.
func (u *unit) spannerOver(loop *ir.Threads, static folder, named *[]ir.Stmt) *spanner {
	own := ir.Assigned(loop)
	moving := func(o *ir.Var) bool { return own[o] || u.IsThreadIndex(o) }
	s := &spanner{static: static, named: named, vars: map[*ir.Var]span{}, moving: moving}
	s.vars[u.Rank] = span{lo: ir.NewInt(0), hi: ir.Sub(u.Size, ir.NewInt(1)), width: threadBits, exact: true}
	for d := range u.Dims {
		s.vars[u.Thread[d]] = span{lo: loop.Lo[d], hi: ir.Sub(loop.Hi[d], ir.NewInt(1)), width: threadBits, exact: true}
	}
	return s
}

// A path is how control reached a statement.
type path struct {
	fixed   ir.Expr // the conditions that are the same throughout the loop
	obscure bool    // another condition says more than the spans know
	thinned bool    // one picks threads by the bits of an index, so that the ends of its span may not come here
}

func (c *checker) list(list []ir.Stmt, p path) []ir.Stmt {
	var out []ir.Stmt
	for _, s := range list {
		switch s.(type) {
		case *ir.Loop, *ir.Guard:
		default:
			ir.MapReads(s, func(e ir.Expr) ir.Expr { return c.unclamp(e, p) })
		}
		switch s := s.(type) {
		case *ir.Guard:
			if w, ok := s.Cond.(*ir.Within); ok {
				s.Cond = c.unclamp(w, p)
			}
			if c.discharge(s.Cond, p) {
				continue
			}
		case *ir.If:
			s.Then, s.Else = c.branch(s.Then, s.Cond, p), c.branch(s.Else, ir.Not(s.Cond), p)
			c.forget(ir.Assigned(s))
			if isExit(s) && !overlaps(ir.Assigned(s), ir.Uses(&ir.If{Cond: s.Cond})) {
				p = c.enter(ir.Not(s.Cond), p)
			}
		case *ir.Block:
			s.Body = c.branch(s.Body, ir.NewBool(true), p)
			c.forget(ir.Assigned(s))
		case *ir.Loop:
			c.loop(s, p)
		default:
			c.assign(s)
		}
		p.obscure = p.obscure || ir.BreaksOut(s) && !isExit(s)
		out = append(out, s)
	}
	return out
}

// unclamp takes out of e what matters only at the edges of the data: a min or a
// max that clamps an index, and a test of an index that an inner loop moves.
func (c *checker) unclamp(e ir.Expr, p path) ir.Expr {
	e = ir.WithOperands(e, func(o ir.Expr) ir.Expr { return c.unclamp(o, p) })
	inside := func(cond ir.Expr) (holds, ok bool) {
		op, x, bound, ok := comparison(cond, c.moving)
		if !ok {
			return false, false
		}
		if _, affine := ir.Affine(x, c.moving); !affine || !c.byBlock.Differs(x) || c.byBlock.Differs(bound) {
			return false, false
		}
		if holds = usually(op, bound); !holds {
			cond = ir.Not(cond)
		}
		ok = c.discharge(cond, p)
		c.unclamped = c.unclamped || ok
		return holds, ok
	}
	switch e := e.(type) {
	case *ir.Call:
		for i, x := range e.Args {
			if !e.Func.IsMinMax() || !ir.AnyVar(x, c.moving) {
				continue
			}
			op := map[ir.Func]token.Token{ir.FuncMin: token.LEQ, ir.FuncMax: token.GEQ}[e.Func]
			if usually(op, e.Args[1-i]) {
				if _, ok := inside(ir.NewBinary(op, x, e.Args[1-i])); ok {
					return x
				}
			}
		}
	case *ir.Binary:
		if ir.AnyVar(e, func(v *ir.Var) bool { return v.Uniform && c.moving(v) }) {
			if holds, ok := inside(e); ok {
				return ir.NewBool(holds)
			}
		}
	}
	return e
}

func (c *checker) assign(s ir.Stmt) {
	v, value := wholeAssign(s)
	var a span
	known := false
	if v != nil {
		a, known = c.of(value)
		a.trend, a.residue = c.trendOf(value), c.residueOf(value)
	}
	c.forget(ir.Assigned(s))
	if known {
		c.vars[v] = a
	}
}

// discharge adds a need that implies cond, if it finds one that can hold.
func (c *checker) discharge(cond ir.Expr, p path) bool {
	need, guess, ok := c.prove(cond)
	if !ok {
		return false
	}
	need = c.static.fold(need)
	// A need that is false in every block would leave the fast loop unused.
	all := ir.AllOf(c.needs...)
	doubtful := (guess || p.obscure || p.thinned && c.isPartner(cond)) && !ir.Equal(ir.AllOf(all, need), all)
	if doubtful || ir.IsTrue(ir.Not(need)) || ir.Size(need) > maxNeed {
		return false
	}
	c.needs = append(c.needs, ir.Or(ir.Not(p.fixed), need))
	c.repaid = c.repaid || c.depth > 0
	return true
}

func (c *checker) enter(cond ir.Expr, p path) path {
	for _, term := range ir.Conjuncts(cond) {
		if !ir.AnyVar(term, c.moving) && ir.Speculable(term) {
			p.fixed = ir.And(p.fixed, term)
			continue
		}
		p.obscure = !c.assume(term) && c.aboutIndices(term) || p.obscure
		if op, x, _, ok := comparison(term, c.moving); ok && isEquality(op) {
			picked, ok := x.(*ir.Binary)
			p.thinned = p.thinned || ok && (picked.Op == token.AND || picked.Op == token.REM)
		}
	}
	return p
}

// isPartner reports whether a guard is of an index such as id+d, which is the same in every block. Under a test such
// as id&d == 0, the block's last thread would often fail it.
func (c *checker) isPartner(cond ir.Expr) bool {
	w, ok := cond.(*ir.Within)
	if !ok || c.byBlock.Differs(w.I) {
		return false
	}
	sum, ok := ir.Affine(w.I, c.moving)
	return ok && len(sum.Terms) == 1 && c.isThread(sum.Terms[0].Var) && !ir.Equal(sum.Base, ir.NewInt(0))
}

func (c *checker) aboutIndices(e ir.Expr) bool {
	return ir.AnyVar(e, func(v *ir.Var) bool {
		a, known := c.vars[v]
		return known && !a.guess
	})
}

// isExit reports whether s is "if cond { ...; break }".
func isExit(s ir.Stmt) bool {
	branch, ok := s.(*ir.If)
	return ok && ir.Leaves(branch.Then) && !ir.BreaksOut(branch.Else...)
}

// branch checks a list that runs only where cond holds. What it learns there is not kept.
func (c *checker) branch(list []ir.Stmt, cond ir.Expr, p path) []ir.Stmt {
	vars, limits := maps.Clone(c.vars), c.limits
	list = c.list(list, c.enter(cond, p))
	c.vars, c.limits = vars, limits
	return list
}

func (c *checker) loop(loop *ir.Loop, p path) {
	var start span
	started := false
	v, _ := stepOf(loop)
	if v != nil {
		start, started = c.exactly(v)
		start.trend, start.residue = c.trendOf(v), c.residueOf(v)
	}
	c.forget(ir.Assigned(loop)) // a later round sees all that the loop assigns
	var during, after span
	if started {
		if during, after, started = c.counter(loop, v, start); started {
			c.vars[v] = during
		}
	}
	cond := loop.Cond
	if started && len(ir.Conjuncts(cond)) == 1 { // the counter's span says it all
		cond = ir.NewBool(true)
	}
	c.depth++
	loop.Body = c.branch(loop.Body, cond, p)
	c.depth--
	if c.forget(ir.Assigned(loop)); started {
		c.vars[v] = after
	}
}

// counter bounds the variable that a loop's last statement steps towards a limit.
func (c *checker) counter(loop *ir.Loop, v *ir.Var, start span) (during, after span, ok bool) {
	isCounter := is(v)
	_, next := stepOf(loop)
	linear, ok := ir.Affine(next, isCounter)
	if !ok || !ir.Equal(linear.Coef(v), ir.NewInt(1)) {
		return during, after, false
	}
	step, ok := c.exactly(linear.Base)
	if !ok {
		return during, after, false
	}
	zero, down := ir.NewInt(0), c.static.Of(step.hi).Hi < 0
	for _, term := range ir.Conjuncts(loop.Cond) {
		op, x, bound, ok := comparison(term, isCounter)
		if !ok {
			continue
		}
		x, offset := ir.SplitOffset(x)
		limits := c.limit(op, x, bound)
		if x != v || len(limits) != 1 || limits[0].upper == down || offset != int64(int32(offset)) {
			continue
		}
		// With the start, the step and the end all small, the counter cannot wrap on its way.
		end := limits[0].bound
		during = start.with(end, start.lo, start.hi, smallBits+2).with(step, start.lo, start.hi, smallBits+2)
		during = during.needing(small(start.lo), small(start.hi), small(step.lo), small(step.hi))
		during.exact = true
		during.trend = start.trend.and(rising).and(c.trendOf(bound))
		during.residue = residue{start.residue.rest, distinctUnits(start.residue.units, c.residueOf(linear.Base).all())}
		if down {
			during = during.needing(small(end.lo))
			during.lo = ir.Min(ir.Sub(end.lo, ir.NewInt(offset)), start.hi)
			after = during
			after.lo = ir.Min(ir.Add(during.lo, step.lo), start.lo)
		} else {
			during = during.needing(small(end.hi), atMost(zero, step.lo))
			during.hi = ir.Max(ir.Sub(end.hi, ir.NewInt(offset)), start.lo)
			after = during
			after.hi = ir.Max(ir.Add(during.hi, step.hi), start.hi)
			during.hi = lastStep(start, during, step)
		}
		during.lo, during.hi = c.name(during.lo), c.name(during.hi)
		after.lo, after.hi = c.name(after.lo), c.name(after.hi)
		return during, after, true
	}
	return during, after, false
}

// lastStep lowers a counter's bound to the last value that it can take.
func lastStep(start, during, step span) ir.Expr {
	switch {
	case ir.Equal(step.lo, ir.NewInt(1)):
	case ir.Equal(start.lo, start.hi) && ir.Equal(step.lo, step.hi): // all threads count alike
		return ir.Add(start.lo, ir.Mul(quotient(ir.Sub(during.hi, start.lo), step.lo), step.lo))
	case during.residue.zeros() > 0:
		return ir.Max(during.residue.lastOfKind(during.hi), start.lo)
	}
	return during.hi
}
