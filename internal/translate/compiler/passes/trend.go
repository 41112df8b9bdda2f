package passes

import (
	"go/token"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// A trend is the way that an int goes as the thread's index and the counters rise. A span adds up the ends of its
// parts, so it is tight only if they all go one way. A need that is made from a loose one may never hold.
type trend int

const (
	rising trend = iota // as the thread's index itself
	falling
	steady
	mixed
)

func (t trend) and(o trend) trend {
	switch {
	case t == steady || t == o:
		return o
	case o == steady:
		return t
	}
	return mixed
}

func (t trend) reversed() trend { return [...]trend{falling, rising, steady, mixed}[t] }

func (s *spanner) trendOf(e ir.Expr) trend {
	if !ir.AnyVar(e, s.moving) {
		return steady
	}
	switch e := e.(type) {
	case *ir.Var:
		if a, known := s.vars[e]; known {
			return a.trend
		}
	case *ir.Call:
		if e.Func.IsMinMax() {
			return s.trendOf(e.Args[0]).and(s.trendOf(e.Args[1]))
		}
	case *ir.Binary:
		x, y := s.trendOf(e.X), s.trendOf(e.Y)
		switch e.Op {
		case token.SUB:
			return x.and(y.reversed())
		case token.ADD:
			return x.and(y)
		case token.MUL:
			if s.static.Of(e.X).Hi < 0 || s.static.Of(e.Y).Hi < 0 {
				return x.and(y).reversed()
			}
			return x.and(y)
		case token.SHL, token.SHR, token.QUO:
			return x.and(y.reversed())
		case token.AND, token.REM: // the remainder of a multiple does not reach the end of its span
			if slices.ContainsFunc(s.residueOf(e.X).units, func(unit ir.Expr) bool { return ir.Equal(unit, ir.NewInt(1)) }) {
				return x.and(y)
			}
		}
	}
	return mixed
}

// proveWithinMoving is prove for an index into something whose length moves, as that of a thread's own slice does.
func (s *spanner) proveWithinMoving(e *ir.Within) (need ir.Expr, guess, ok bool) {
	excess := ir.Sub(e.I, e.N)
	if sum, ok := ir.Affine(excess, s.moving); ok { // both ends of a row move by its pitch
		excess = sum.Expr()
	}
	excess = s.static.fold(excess)
	// A condition that compares two things which move may be all that keeps the index inside.
	followsAnother := slices.ContainsFunc(s.limits, func(l limit) bool { return l.bound.width > 0 })
	if followsAnother || s.trendOf(excess) == mixed || s.trendOf(e.I) == mixed {
		return nil, false, false
	}
	index, okIndex := s.exactly(e.I)
	over, okOver := s.exactly(excess)
	if !okIndex || !okOver {
		return nil, false, false
	}
	// The length is then an index that is not negative plus a positive int, and that sum fits a uint.
	zero := ir.NewInt(0)
	all := index.with(over, nil, nil, 0).needing(atMost(zero, index.lo), ir.Less(over.hi, zero))
	return ir.AllOf(all.needs...), all.guess, true
}
