package passes

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/simt/simt/internal/compiler/ir"
)

// A summand is one term of a sum of ints.
type summand struct {
	e        ir.Expr
	negative bool
}

// cancel drops the terms of a sum that undo each other, and gathers its constants, if that makes it smaller.
func cancel(e *ir.Binary) ir.Expr {
	if !types.Identical(e.Type(), ir.Int) {
		return e
	}
	var terms []summand
	var constant int64
	var add func(e ir.Expr, negative bool)
	add = func(e ir.Expr, negative bool) {
		b, _ := e.(*ir.Binary)
		n, isConst := ir.IntValue(e)
		opposite := slices.IndexFunc(terms, func(t summand) bool { return t.negative != negative && ir.Equal(t.e, e) })
		switch {
		case b != nil && (b.Op == token.ADD || b.Op == token.SUB):
			add(b.X, negative)
			add(b.Y, negative != (b.Op == token.SUB))
		case isConst && negative:
			constant -= n
		case isConst:
			constant += n
		case opposite >= 0:
			terms = slices.Delete(terms, opposite, opposite+1)
		default:
			terms = append(terms, summand{e, negative})
		}
	}
	add(e, false)
	var sum ir.Expr = ir.NewInt(0)
	for _, op := range []token.Token{token.ADD, token.SUB} {
		for _, t := range terms {
			if t.negative == (op == token.SUB) {
				sum = ir.NewBinary(op, sum, t.e)
			}
		}
	}
	if sum = ir.Add(sum, ir.NewInt(constant)); ir.Size(sum) < ir.Size(e) {
		return sum
	}
	return e
}
