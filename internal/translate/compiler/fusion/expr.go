package fusion

import (
	"go/token"
	"go/types"
	"math"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// eval returns e with its sums settled and its marks removed, and what Go's compiler knows of it.
func (s *settler) eval(e ir.Expr) (ir.Expr, *fact) {
	var facts []*fact
	written := e
	e = ir.WithOperands(e, func(o ir.Expr) ir.Expr {
		o, f := s.eval(o)
		facts = append(facts, f)
		return o
	})
	switch w := written.(type) {
	case *ir.Const:
		return e, constantFact(w)
	case *ir.Var:
		return e, s.variable(w)
	case *ir.Compose:
		return e, either(facts...)
	case *ir.Field:
		return e, s.inMemory(facts[0])
	case *ir.Index:
		f := *s.inMemory(facts[0])
		if facts[1].constant == no {
			f.constant = no // the constants of an array were stored at constant indices
		}
		return e, &f
	case *ir.Convert:
		return e, converted(w, facts[0])
	case *ir.Call:
		return s.function(w, e, facts)
	case *ir.Unary:
		if w.Op == token.SUB && isFloatOrComplex(w.Type()) {
			return e, negated(facts[0])
		}
	case *ir.Binary:
		if b, ok := e.(*ir.Binary); ok && isFloatOrComplex(w.Type()) {
			first := s.pair == nil
			result, f := s.arithmetic(b, facts[0], facts[1])
			if first && s.pair != nil {
				s.pairOrdered = s.Ordered[written] && facts[0].ordered && facts[1].ordered
			}
			if isNew := !slices.Contains(facts, f); isNew && f.product != no {
				f.madeAt, f.ordered = s.pos, s.Ordered[written]
			}
			return result, f
		}
		// A mask, a shift or a remainder has bounds of its own.
		free := []token.Token{token.ADD, token.SUB, token.LAND, token.LOR}
		return e, derived(ir.IsComparison(w.Op) || slices.Contains(free, w.Op), facts...)
	}
	return e, derived(true, facts...)
}

func isFloatOrComplex(t types.Type) bool { return mayBe(t, types.IsFloat|types.IsComplex) }

// derived returns the fact of a value that is no product, and is constant only if all its operands are.
// free says that Go's compiler can bound it no better than it can those.
func derived(free bool, operands ...*fact) *fact {
	out := &fact{constant: maybe}
	for _, f := range operands {
		out.constant = min(out.constant, f.constant)
		out.mixed = out.mixed || f.mixed
		if free {
			out.roots = append(out.roots, f.roots...)
		}
	}
	const mostRoots = 16
	if len(out.roots) > mostRoots {
		out.roots = nil
	}
	return out
}

func (s *settler) variable(v *ir.Var) *fact {
	f := s.get(v)
	switch {
	case s.Doubtful[v]:
		return s.inMemory(f)
	case s.arguments[v]:
		return &fact{loadedIn: s.block, roots: []ir.Expr{v}}
	}
	return f
}

// inMemory returns the fact of a value that Go may load here, or may take from the store before.
func (s *settler) inMemory(f *fact) *fact {
	f = either(f)
	f.loadedIn = s.block
	return f
}

func converted(c *ir.Convert, x *fact) *fact {
	from := c.X.Type()
	switch {
	case !mayBe(c.T, types.IsNumeric):
		return either(x) // as to an interface, from which it may come back
	case !isFloatOrComplex(c.T):
		integers := ir.Is(from, types.IsInteger) && ir.Is(c.T, types.IsInteger)
		widens := integers && ir.Sizes.Sizeof(from) < ir.Sizes.Sizeof(c.T)
		out := derived(!widens, x)
		if n, ok := x.value(); ok && n >= 0 && n < 128 && n == math.Trunc(n) {
			out.values = x.values
		}
		return out
	case x.constant == no:
		return unknown(c) // a conversion rounds
	}
	out := &fact{constant: x.constant}
	if !isFloatOrComplex(from) {
		out.constant = maybe // lowering knows integers that Go does not
	}
	for _, v := range x.values {
		out.values = append(out.values, round(v, c.T))
	}
	return out
}

// round returns x as a value of type t.
func round(x float64, t types.Type) float64 {
	if b, ok := t.Underlying().(*types.Basic); ok && b.Kind() == types.Float32 {
		return float64(float32(x))
	}
	return x
}

func negated(x *fact) *fact {
	// Some processors fuse a negated product.
	out := &fact{product: min(x.product, maybe), madeAt: x.madeAt, constant: x.constant, negated: true, roots: x.roots}
	for _, v := range x.values {
		out.values = append(out.values, -v)
	}
	if x.mayBeConstant(func(v float64) bool { return v == 0 }) {
		out.constant = maybe // Go does not fold -0
	}
	return out
}

// function is eval for a call. e is the call with its operands settled.
func (s *settler) function(call *ir.Call, e ir.Expr, facts []*fact) (ir.Expr, *fact) {
	switch call.Func {
	case ir.Doubtful:
		return ir.Operands(e)[0], either(facts[0])
	case ir.Stored:
		return ir.Operands(e)[0], s.inMemory(facts[0])
	case ir.Passed:
		if facts[0].product != no || facts[0].constant != no {
			s.rely(Unoptimised | Profiled)
		}
		return ir.Operands(e)[0], unknown(call)
	case ir.Opaque:
		return e, facts[0]
	case ir.WindowLen, ir.WindowPos, ir.FuncLen:
		return e, unknown(ir.Operands(e)[0])
	case ir.MathFloat32bits, ir.MathFloat64bits, ir.MathFloat32frombits, ir.MathFloat64frombits:
		out := s.inMemory(facts[0]) // they go through memory, and may cancel
		out.values = nil
		if out.mixed { // as the NaN that a conversion to half precision may give: Go cannot know the bits
			out.constant = no
		}
		return e, out
	case ir.MathLog10, ir.MathPow10: // Go inlines these, which end in a product
		return e, &fact{product: maybe}
	case ir.MathDim, ir.MathErfcinv: // and these, which start with a difference
		if slices.ContainsFunc(facts, func(f *fact) bool { return f.product != no }) {
			s.doubt(Fusing, mayReach)
		}
	case ir.MathLog2, ir.ToFloat16: // each holds a sum, which counts if Go inlines it
		s.sums++
		s.otherPair = true
	}
	out := derived(false, facts...)
	if !IsFloat(call.T) {
		return e, out
	}
	if call.Func == ir.MathSqrt && len(facts[0].values) == 1 {
		out.values = []float64{math.Sqrt(facts[0].values[0])}
	}
	if out.constant == no || !folds(call.Func) {
		return e, unknown(call)
	}
	return e, out
}

// folds reports whether Go's compiler may evaluate a function of floats at constant operands.
func folds(f ir.Func) bool {
	switch f {
	case ir.MathSin, ir.MathCos, ir.MathTan, ir.MathExp, ir.MathLog, ir.MathPow, ir.MathTanh, ir.MathAtan, ir.MathAtan2:
		return false
	}
	return true
}

func (s *settler) arithmetic(b *ir.Binary, x, y *fact) (ir.Expr, *fact) {
	if mayBe(b.Type(), types.IsComplex) {
		return b, s.complex(b, x, y)
	}
	switch b.Op {
	case token.MUL:
		return b, s.multiply(b.X, b.Y, x, y)
	case token.QUO:
		return s.divide(b.X, b.Y, x, y)
	}
	return s.sum(b, x, y)
}

// complex is for the operations of complex numbers, which Go's compiler spells out in floats.
func (s *settler) complex(b *ir.Binary, x, y *fact) *fact {
	s.sums += 2
	s.otherPair = true
	// The parts of a complex64 are multiplied as float64s, whose products are exact.
	basic, _ := b.Type().Underlying().(*types.Basic)
	exact := basic != nil && basic.Kind() == types.Complex64
	switch {
	case b.Op == token.MUL && !exact:
		s.doubt(Fusing, "Go may fuse either product in each part of this complex product: spell it out in floats")
	case x.product != no || y.product != no:
		s.doubt(Fusing, mayReach)
	}
	return derived(false, x, y)
}

// folded returns the fact of an operation on operands that may both be constants.
func folded(operator token.Token, t types.Type, x, y *fact) *fact {
	out := &fact{constant: min(x.constant, y.constant)}
	a, okX := x.value()
	b, okY := y.value()
	if okX && okY {
		results := map[token.Token]float64{token.ADD: a + b, token.SUB: a - b, token.MUL: a * b, token.QUO: a / b}
		out.values = []float64{round(results[operator], t)}
	}
	if v, ok := out.value(); !ok || math.IsNaN(v) {
		out.constant = min(out.constant, maybe)
	}
	return out
}

// multiply returns the fact of ex*ey.
func (s *settler) multiply(ex, ey ir.Expr, x, y *fact) *fact {
	if x.constant > y.constant {
		ex, ey, x, y = ey, ex, y, x
	}
	out := &fact{
		product: surely, factors: [2]ir.Expr{ex, ey}, same: ir.Mul(ex, ey),
		fragile: x.negated || y.negated || y.mayBeConstant(isUnit) || x.mayBeConstant(isUnit),
		merged:  x.loadedIn >= s.block || y.loadedIn >= s.block,
	}
	out.roots = []ir.Expr{out.same}
	if y.constant == no {
		return out
	}
	s.rely(Unoptimised)
	if y.mayBeConstant(isTwo) || x.mayBeConstant(isTwo) {
		s.sums++ // Go makes x*2 into x+x
		s.otherPair = s.otherPair || x.product != no || y.product != no
	}
	c, _ := y.value()
	switch {
	case x.constant != no:
		f := folded(token.MUL, ex.Type(), x, y)
		if f.constant == maybe && !x.isZero() && !y.isZero() {
			f.product = maybe
		} else if f.constant == maybe { // 0*x is the same either way
			out.fragile = true
			return out
		}
		return f
	case y.constant == surely && c == 1:
		return x
	case y.constant == surely && c == -1:
		return negated(x)
	case y.constant == surely && c == 2:
		return unknown(out.same)
	case y.mayBeConstant(isTwo), y.mayBeConstant(isUnit) && x.product != no:
		return &fact{product: maybe, negated: true}
	}
	out.negated = y.mayBeConstant(isUnit)
	return out
}

func (f *fact) isZero() bool {
	v, ok := f.value()
	return ok && v == 0
}

// divide returns ex/ey and its fact. Go multiplies by the inverse of a constant that is a power of two.
func (s *settler) divide(ex, ey ir.Expr, x, y *fact) (ir.Expr, *fact) {
	quotient := &ir.Binary{Op: token.QUO, X: ex, Y: ey}
	if x.constant == surely && y.constant == surely {
		return quotient, folded(token.QUO, ex.Type(), x, y)
	}
	const ordinary = 1 << 100 // Go does not, if the inverse is out of range
	switch c, known := y.value(); {
	case !y.mayBeConstant(isPowerOfTwo) && x.constant != no && y.constant != no:
		return quotient, folded(token.QUO, ex.Type(), x, y)
	case !y.mayBeConstant(isPowerOfTwo):
		return quotient, unknown(quotient)
	case y.constant == surely && known && max(math.Abs(c), math.Abs(1/c)) < ordinary && ir.Is(ex.Type(), types.IsFloat):
		inverse := ir.NewFloat(1/c, ex.Type())
		return quotient, s.multiply(ex, inverse, x, constantFact(inverse))
	}
	s.sums++
	s.otherPair = true
	out := folded(token.QUO, ex.Type(), x, y)
	out.product, out.negated = maybe, true
	return quotient, out
}
