package fusion

import (
	"go/constant"
	"go/token"
	"math"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// A certainty says whether Go's compiler sees something.
type certainty uint8

const (
	no certainty = iota
	maybe
	surely
)

// A fact is what Go's compiler knows of a value. For an array or a struct, it covers all the scalars in it.
// Facts are immutable, and two values that have the same *fact are the same value.
type fact struct {
	// product says whether the value is a product that nothing has rounded. If it surely is, these are its factors.
	product certainty
	madeAt  token.Pos // the statement of a product that it may be, for a report
	factors [2]ir.Expr
	same    ir.Expr // the product as it was written
	stable  bool    // no later statement changes the factors
	fragile bool    // a factor may be negated, or be 1, which decides between two products on some processors
	ordered bool    // it is in View.Ordered
	merged  bool    // a factor may be loaded by the multiplication itself, which amd64 then does not fuse

	// constant says whether it is a constant. values has all that a float can be then; nil stands for any.
	constant certainty
	values   []float64
	mixed    bool // it is constant only if Go drops a branch, or passes a store on to a load

	negated bool // it may be -x

	// loadedIn is the basic block in which it may last have been read from memory, or 0.
	loadedIn int

	// roots are values of which Go knows nothing, and any of which can make this one anything.
	roots []ir.Expr
}

// unknown returns the fact of a value that Go's compiler knows nothing of.
func unknown(root ir.Expr) *fact { return &fact{roots: []ir.Expr{root}} }

func constantFact(c *ir.Const) *fact {
	f := &fact{constant: surely, values: []float64{0}}
	if c.Value != nil {
		f.values = nil
		if v := constant.ToFloat(c.Value); v.Kind() == constant.Float {
			x, _ := constant.Float64Val(v)
			f.values = []float64{x}
		}
	}
	return f
}

// value returns the one constant that the value can be.
func (f *fact) value() (x float64, ok bool) {
	if f.constant == no || len(f.values) != 1 {
		return 0, false
	}
	return f.values[0], true
}

// mayBeConstant reports whether the value may be a constant for which is holds.
func (f *fact) mayBeConstant(is func(float64) bool) bool {
	return f.constant != no && (f.values == nil || slices.ContainsFunc(f.values, is))
}

func isTwo(x float64) bool { return x == 2 }

func isUnit(x float64) bool { return math.Abs(x) == 1 }

func isPowerOfTwo(x float64) bool {
	fraction, _ := math.Frexp(x)
	return math.Abs(fraction) == 0.5
}

// either returns the fact of a value that Go's compiler may know to be any of some others, or may know nothing of.
func either(facts ...*fact) *fact {
	out := &fact{values: []float64{}}
	for _, f := range facts {
		out.product = max(out.product, min(f.product, maybe))
		out.madeAt = max(out.madeAt, f.madeAt)
		out.negated = out.negated || f.negated
		out.loadedIn = max(out.loadedIn, f.loadedIn)
		out.mixed = out.mixed || f.mixed || f.constant == no
		if f.constant == no {
			continue
		}
		const mostValues = 64
		out.constant = maybe
		if out.values == nil || f.values == nil || len(out.values) > mostValues {
			out.values = nil
		} else {
			out.values = slices.Compact(slices.Sorted(slices.Values(slices.Concat(out.values, f.values))))
		}
	}
	if len(facts) == 1 {
		out.roots = facts[0].roots
	}
	return out
}
