package passes

import (
	"go/token"
	"go/types"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/ranges"
)

// widen rewrites indices that are computed in another integer type, such as
// uint32, as ints, which the other analyses understand. It needs them not to wrap.
//
// Before version, tidy:
//
//	for range threadLoop(0, threads) {
//		i = uint32(n) + uint32(id)
//		check(within(int(i), size))
//		out[int(i)] = 1
//	}
//
// After:
//
//	t = int(uint32(n)) + (threads - 1)
//	if t <= 4294967295 && within(int(uint32(n)), size) && within(t, size) {
//		for range threadLoop(0, threads) {
//			out[int(uint32(n)) + id] = 1
//		}
//	} else {
//		for range threadLoop(0, threads) { // cold
//			i = uint32(n) + uint32(id)
//			check(within(int(i), size))
//			out[int(i)] = 1
//		}
//	}
func (v *versioner) widen(loop *ir.Threads, onlyConditions bool) {
	w := &widener{versioner: v, spans: v.spannerOf(loop), loop: loop, defs: map[*ir.Var]ir.Expr{}}
	n := definitions(loop)
	for s := range ir.All(loop.Body...) {
		if _, isIf := s.(*ir.If); isIf || !onlyConditions {
			ir.MapReads(s, w.expr)
		}
		if dst, value := wholeAssign(s); dst != nil && n[dst] == 1 {
			w.defs[dst] = w.wide(value)
		}
	}
}

type widener struct {
	*versioner
	spans *spanner
	loop  *ir.Threads
	defs  map[*ir.Var]ir.Expr // the wide forms of variables that are assigned once
}

func isOtherInteger(e ir.Expr) bool {
	return ir.Is(e.Type(), types.IsInteger) && !types.Identical(e.Type(), ir.Int) && ir.Sizes.Sizeof(e.Type()) >= 4
}

func (w *widener) expr(e ir.Expr) ir.Expr {
	switch e := e.(type) {
	case *ir.Convert:
		if types.Identical(e.T, ir.Int) {
			if wide := w.unwrapped(e.X); wide != nil {
				return wide[0]
			}
		}
	case *ir.Binary:
		if ir.IsComparison(e.Op) {
			if wide := w.unwrapped(e.X, e.Y); wide != nil {
				return ir.NewBinary(e.Op, wide[0], wide[1])
			}
		}
	}
	return ir.WithOperands(e, w.expr)
}

// unwrapped returns ints that equal the operands, one of which depends on the thread, and needs
// that they do. It may return nil.
func (w *widener) unwrapped(operands ...ir.Expr) []ir.Expr {
	var wide, needs []ir.Expr
	moves := false
	for _, e := range operands {
		if !isOtherInteger(e) || w.wide(e) == nil {
			return nil
		}
		a, ok := w.spans.exactly(w.wide(e))
		if !ok || a.guess {
			return nil
		}
		wide = append(wide, w.wide(e))
		moves = moves || a.width > 0

		// The int has the operand's low bits, so the two are equal if it fits the operand's type.
		needs = append(needs, a.needs...)
		if r := ranges.OfType(e.Type()); r != ranges.Any {
			needs = append(needs, atMost(ir.NewInt(r.Lo), a.lo), atMost(a.hi, ir.NewInt(r.Hi)))
		} else if ir.Is(e.Type(), types.IsUnsigned) {
			needs = append(needs, atMost(ir.NewInt(0), a.lo))
		}
	}
	if need := w.static.fold(ir.AllOf(needs...)); !moves || ir.IsTrue(ir.Not(need)) {
		return nil
	}
	w.need(w.loop, needs...)
	return wide
}

// wide returns an int, affine in the thread's index, that has the low bits of e. It may return nil.
func (w *widener) wide(e ir.Expr) ir.Expr {
	const largestFactor = 1 << 16 // a larger one makes a hash, which is meant to wrap
	if !ir.Is(e.Type(), types.IsInteger) || !ir.Speculable(e) {
		return nil
	}
	if !ir.AnyVar(e, w.spans.moving) {
		return ir.NewConvert(e, ir.Int)
	}
	switch e := e.(type) {
	case *ir.Var:
		if w.IsThreadIndex(e) {
			return e
		}
		return w.defs[e]
	case *ir.Convert:
		if ir.Is(e.X.Type(), types.IsInteger) && ir.Sizes.Sizeof(e.X.Type()) >= ir.Sizes.Sizeof(e.T) {
			return w.wide(e.X)
		}
	case *ir.Binary:
		x, y := w.wide(e.X), w.wide(e.Y)
		if x == nil || y == nil {
			return nil
		}
		a, _ := ir.IntValue(x)
		b, _ := ir.IntValue(y)
		if e.Op == token.ADD || e.Op == token.SUB || e.Op == token.MUL && max(a, b, -a, -b) <= largestFactor {
			return ir.NewBinary(e.Op, x, y)
		}
	}
	return nil
}
