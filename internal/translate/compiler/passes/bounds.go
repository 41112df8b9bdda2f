package passes

import (
	"go/token"
	"go/types"
	"math/bits"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// A span bounds an int over all the threads and iterations of one thread loop. Package ranges gives numbers that
// hold for any launch. A span's ends are code, from which the test before a fast loop is made.
// If its needs hold, the int is one of lo, lo+1, ... hi, counted with wrapping.
// The ends and the needs can be computed before the loop.
type span struct {
	lo, hi ir.Expr
	width  int  // hi-lo is below 1<<width
	exact  bool // it does not wrap
	guess  bool // it covers values that the data may well never have
	needs  []ir.Expr

	// Only the span of a variable has these.
	trend   trend
	residue residue
}

const (
	threadBits = 11 // the width of a thread's index
	smallBits  = 34 // and of a counter, or of anything else that is checked to be small
	maxWidth   = 62
)

// A limit is what a condition says about an int, in the code that it guards.
type limit struct {
	x     ir.Expr
	upper bool
	bound span // x is at most bound.hi, or at least bound.lo
}

// A spanner works out spans at one point of a thread loop.
type spanner struct {
	static folder
	moving func(*ir.Var) bool
	vars   map[*ir.Var]span
	limits []limit
	named  *[]ir.Stmt // the statements before the loop, which compute the longer ends
}

// name returns e, or if it is long, a variable that holds it.
func (s *spanner) name(e ir.Expr) ir.Expr {
	const short = 5
	if e = s.static.fold(e); ir.Size(e) <= short {
		return e
	}
	e, offset := ir.SplitOffset(e)
	v := definedAs(*s.named, e)
	if v == nil {
		v = blockVar("", ir.Int)
		*s.named = append(*s.named, &ir.Assign{Dst: v, Src: e})
		s.static.Table[v] = s.static.Of(e)
	}
	return ir.Add(v, ir.NewInt(offset))
}

func (a span) with(b span, lo, hi ir.Expr, width int) span {
	return span{lo: lo, hi: hi, width: width, guess: a.guess || b.guess, needs: slices.Concat(a.needs, b.needs)}
}

func (a span) needing(conds ...ir.Expr) span {
	a.needs = slices.Concat(a.needs, conds)
	return a
}

func atMost(x, y ir.Expr) ir.Expr { return ir.NewBinary(token.LEQ, x, y) }

// small returns the condition that x is far from wrapping.
func small(x ir.Expr) ir.Expr {
	return ir.NewCall(ir.Small, ir.Bool, x)
}

func (s *spanner) of(e ir.Expr) (a span, ok bool) {
	if !types.Identical(e.Type(), ir.Int) {
		return a, false
	}
	if !ir.AnyVar(e, s.moving) {
		return span{lo: e, hi: e, exact: true}, ir.Speculable(e)
	}
	if linear, ok := ir.Affine(e, s.moving); ok {
		e = linear.Expr()
	}
	r := s.static.Of(e)
	if a, ok = s.compute(e); !ok || a.width > maxWidth {
		const byteValues = 256
		b, masked := e.(*ir.Binary)
		masked = masked && (b.Op == token.AND || b.Op == token.REM)
		if !isModest(r) || r.Hi-r.Lo >= byteValues && !masked {
			return a, false
		}
		// The data decides, but it cannot leave a narrow range.
		a = span{lo: ir.NewInt(r.Lo), hi: ir.NewInt(r.Hi), exact: true, guess: true}
		a.width = bits.Len64(uint64(r.Hi - r.Lo))
	}
	a.lo, a.hi = s.name(a.lo), s.name(a.hi)
	a.exact = a.exact || isModest(s.static.Of(a.lo)) && isModest(s.static.Of(a.hi))
	for _, l := range s.limits {
		if offset, ok := s.difference(e, l.x); ok {
			a = s.narrow(a, l, offset)
		}
	}
	return a, true
}

// exactly is of, for a span that does not wrap.
func (s *spanner) exactly(e ir.Expr) (span, bool) {
	a, ok := s.of(e)
	if ok && !a.exact {
		a = a.needing(atMost(a.lo, a.hi))
		a.exact = true
	}
	return a, ok
}

// difference returns x - y, if it does not move.
func (s *spanner) difference(x, y ir.Expr) (ir.Expr, bool) {
	if linear, ok := ir.Affine(ir.Sub(x, y), s.moving); ok {
		return linear.Base, len(linear.Terms) == 0 && ir.Speculable(linear.Base)
	}
	x, m := ir.SplitOffset(x)
	y, n := ir.SplitOffset(y)
	return ir.NewInt(m - n), ir.Equal(x, y)
}

// narrow applies a limit to the span of l.x + offset.
func (s *spanner) narrow(a span, l limit, offset ir.Expr) span {
	offset = s.static.fold(offset)
	lo, hi := ir.Sub(a.lo, offset), ir.Sub(a.hi, offset)
	out := a.with(l.bound, a.lo, a.hi, a.width)
	if out.exact = ir.Equal(offset, ir.NewInt(0)); !out.exact || !a.exact {
		out = out.needing(atMost(lo, hi))
	}
	// The ends never cross, even if no thread meets the condition.
	if l.upper {
		out.hi = s.name(ir.Add(ir.Max(ir.Min(hi, l.bound.hi), lo), offset))
	} else {
		out.lo = s.name(ir.Add(ir.Min(ir.Max(lo, l.bound.lo), hi), offset))
	}
	return out
}

func (s *spanner) compute(e ir.Expr) (span, bool) {
	switch e := e.(type) {
	case *ir.Var:
		a, ok := s.vars[e]
		return a, ok
	case *ir.Unary:
		if e.Op == token.SUB {
			return s.linear(token.SUB, ir.NewInt(0), e.X)
		}
	case *ir.Call:
		if e.Func.IsMinMax() {
			a, okA := s.exactly(e.Args[0])
			b, okB := s.exactly(e.Args[1])
			if okA && okB {
				lo, hi := ir.NewCall(e.Func, ir.Int, a.lo, b.lo), ir.NewCall(e.Func, ir.Int, a.hi, b.hi)
				out := a.with(b, lo, hi, max(a.width, b.width))
				out.exact = true
				return out, true
			}
		}
	case *ir.Binary:
		if n, ok := ir.IntValue(e.Y); ok && e.Op == token.SHL && n >= 0 && n < maxWidth {
			return s.linear(token.MUL, e.X, ir.NewInt(1<<n))
		}
		if e.Op == token.ADD || e.Op == token.SUB || e.Op == token.MUL {
			return s.linear(e.Op, e.X, e.Y)
		}
		return s.bitwise(e)
	}
	return span{}, false
}

func (s *spanner) linear(op token.Token, x, y ir.Expr) (span, bool) {
	a, okA := s.of(x)
	b, okB := s.of(y)
	if !okA || !okB {
		return a, false
	}
	sum := max(a.width, b.width) + min(a.width, b.width, 1)
	switch {
	case op == token.ADD:
		return a.with(b, ir.Add(a.lo, b.lo), ir.Add(a.hi, b.hi), sum), true
	case op == token.SUB:
		_, affine := ir.Affine(y, s.moving) // otherwise it may well rise and fall with x
		opposed := s.trendOf(x).and(s.trendOf(y).reversed()) != mixed
		out := a.with(b, ir.Sub(a.lo, b.hi), ir.Sub(a.hi, b.lo), sum)
		out.guess = out.guess || !affine && !opposed && a.width > 0
		return out, true
	case !ir.AnyVar(x, s.moving):
		a, b, y = b, a, x
	case ir.AnyVar(y, s.moving):
		return a, false
	}
	out := a.with(b, ir.Mul(a.lo, y), ir.Mul(a.hi, y), a.width)
	switch r := s.static.Of(y); {
	case isModest(r) && r.Hi <= 0:
		out.lo, out.hi = out.hi, out.lo
		out.width += bits.Len64(uint64(-r.Lo))
	case isModest(r) && r.Lo >= 0 && r.Hi < 1<<threadBits:
		out.width += bits.Len64(uint64(r.Hi))
	default: // a pitch, of which any sensible one will do
		const pitchBits, rowBits = 28, 30
		out = out.needing(ir.NewWithin(y, ir.NewInt(1<<pitchBits)))
		if a.width > rowBits { // as a counter's is, for all that gen knows
			out = out.needing(ir.NewWithin(ir.Sub(a.hi, a.lo), ir.NewInt(1<<rowBits)))
		}
		out.width = min(a.width, rowBits) + pitchBits
	}
	return out, true
}

// bitwise covers the operations that are easy to bound for operands that are not negative.
func (s *spanner) bitwise(e *ir.Binary) (span, bool) {
	a, okA := s.exactly(e.X)
	b, okB := s.exactly(ir.NewConvert(e.Y, ir.Int))
	if e.Op == token.AND && !okA {
		a, okA, b = b, okB, span{lo: b.lo, hi: b.hi, guess: true}
	}
	if !okA || !okB && e.Op != token.AND_NOT {
		return a, false
	}
	zero, fixed := ir.Expr(ir.NewInt(0)), !ir.AnyVar(e.Y, s.moving)
	out := a.with(b, zero, a.hi, smallBits).needing(atMost(zero, a.lo), ir.NewWithin(a.hi, ir.NewInt(1<<smallBits)))
	out.exact = true
	n, isConst := ir.IntValue(e.Y)
	switch {
	case e.Op == token.AND && isConst && n >= 0:
		zeros := s.lowZeros(e.X)
		out.hi = ir.Min(a.hi, ir.NewInt(n>>zeros<<zeros))
	case e.Op == token.AND || e.Op == token.AND_NOT:
	case e.Op == token.REM && fixed:
		out = out.needing(ir.Less(zero, b.lo))
		out.hi = ir.Min(a.hi, s.lastRemainder(e.X, b.lo))
	case e.Op == token.QUO && fixed:
		out = out.needing(ir.Less(zero, b.lo))
		out.lo, out.hi, out.width = quotient(a.lo, b.lo), quotient(a.hi, b.lo), min(a.width, smallBits)
	case e.Op == token.SHR && fixed:
		count := ir.NewConvert(b.lo, types.Typ[types.Uint])
		out.lo, out.hi = ir.NewBinary(e.Op, a.lo, count), ir.NewBinary(e.Op, a.hi, count)
		out.width = min(a.width, smallBits)
	case e.Op == token.OR || e.Op == token.XOR:
		out = out.needing(atMost(zero, b.lo), ir.NewWithin(b.hi, ir.NewInt(1<<smallBits)))
		out.hi = ir.NewCall(ir.Ones, ir.Int, ir.NewBinary(token.OR, a.hi, b.hi))
	default:
		return a, false
	}
	return out, true
}

// quotient returns x / y for a positive y, and does not fail for another.
func quotient(x, y ir.Expr) ir.Expr {
	if ir.NeedsGuard(token.QUO, y) {
		return ir.NewCall(ir.Quotient, ir.Int, x, y)
	}
	return ir.NewBinary(token.QUO, x, y)
}

// assume adds the limits that hold where cond does. It reports whether they say all that cond says.
func (s *spanner) assume(cond ir.Expr) (understood bool) {
	understood = true
	for _, c := range ir.Conjuncts(cond) {
		b, ok := c.(*ir.Binary)
		if !ok || !ir.IsComparison(b.Op) {
			understood = false
			continue
		}
		left, right := s.limit(b.Op, b.X, b.Y), s.limit(ir.Mirrored(b.Op), b.Y, b.X)
		s.limits = slices.Concat(s.limits, left, right)
		understood = understood && len(left)+len(right) > 0
	}
	return understood
}

// limit returns what "x op y" says about x.
func (s *spanner) limit(op token.Token, x, y ir.Expr) []limit {
	if op == token.NEQ { // x may be on either side; a counter may step over its end, or start beyond it
		return nil
	}
	bound, ok := s.exactly(y)
	if !ok || !ir.AnyVar(x, s.moving) {
		return nil
	}
	// A bound that wraps here belongs to a condition that never holds.
	switch op {
	case token.EQL:
		return []limit{{x, true, bound}, {x, false, bound}}
	case token.LSS:
		bound.hi = ir.Sub(bound.hi, ir.NewInt(1))
	case token.GTR:
		bound.lo = ir.Add(bound.lo, ir.NewInt(1))
	}
	return []limit{{x, op == token.LSS || op == token.LEQ, bound}}
}

// forget drops what is known of the variables.
func (s *spanner) forget(vars varSet) {
	for v := range vars {
		delete(s.vars, v)
	}
	s.limits = slices.DeleteFunc(slices.Clone(s.limits), func(l limit) bool {
		return ir.AnyVar(l.x, in(vars))
	})
}

// prove returns a condition on the loop's inputs under which cond holds wherever it is tested.
func (s *spanner) prove(cond ir.Expr) (need ir.Expr, guess, ok bool) {
	if !ir.AnyVar(cond, s.moving) {
		return cond, false, ir.Speculable(cond)
	}
	switch e := cond.(type) {
	case *ir.Within:
		if ir.AnyVar(e.N, s.moving) {
			return s.proveWithinMoving(e)
		}
		if a, ok := s.of(e.I); ok && ir.Speculable(e.N) {
			// A span is too narrow to wrap round from one index that is in range to another.
			a = a.needing(atMost(ir.NewInt(0), e.N), ir.NewWithin(a.lo, e.N), ir.NewWithin(a.hi, e.N))
			return ir.AllOf(a.needs...), a.guess, true
		}
	case *ir.Binary:
		switch other, _ := e.Y.(*ir.Binary); {
		case e.Op == token.LAND:
			x, guessX, okX := s.prove(e.X)
			y, guessY, okY := s.prove(e.Y)
			if okX && okY {
				return ir.AllOf(x, y), guessX || guessY, true
			}
		case e.Op == token.LOR && other != nil && other.Op == token.EQL: // which seldom holds
			return s.prove(e.X)
		case e.Op == token.EQL:
			need, ok := s.proveAligned(e)
			return need, false, ok
		case ir.IsComparison(e.Op):
			return s.proveOrder(e.Op, e.X, e.Y)
		}
	}
	return nil, false, false
}

func (s *spanner) proveOrder(op token.Token, x, y ir.Expr) (need ir.Expr, guess, ok bool) {
	if op == token.GTR || op == token.GEQ {
		op, x, y = ir.Mirrored(op), y, x
	}
	a, okA := s.exactly(x)
	b, okB := s.exactly(y)
	if !okA || !okB || ir.AnyVar(x, s.moving) && ir.AnyVar(y, s.moving) {
		return nil, false, false
	}
	if op == token.NEQ {
		need = ir.Or(ir.Less(a.hi, b.lo), ir.Less(b.hi, a.lo))
	} else {
		need = ir.NewBinary(op, a.hi, b.lo)
	}
	return ir.AllOf(slices.Concat(a.needs, b.needs, []ir.Expr{need})...), a.guess || b.guess, true
}
