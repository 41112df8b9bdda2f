package passes

import (
	"go/token"
	"go/types"
	"math/bits"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/ranges"
)

// foldRanges simplifies what the ranges of the integers decide, and drops the terms of a sum that cancel.
//
// Before:
//
//	lane = id % 32
//	check(within(lane, 32))
//	if lane < 40 && n > 0 {
//		out[id] = min(lane, 99) + n%4 + m - m
//	}
//
// After:
//
//	lane = id & 31
//	check(true)
//	if n > 0 {
//		out[id] = lane + n % 4
//	}
func (u *unit) foldRanges() {
	// Folding changes no value, so the table stays true.
	f := folder{u.ranges()}
	for s := range ir.All(u.all()...) {
		ir.MapReads(s, f.fold)
	}
}

// A folder simplifies expressions with the help of a table of ranges.
type folder struct{ ranges.Table }

func (f folder) fold(e ir.Expr) ir.Expr {
	e = ir.WithOperands(e, f.fold)
	switch e := e.(type) {
	case *ir.Within:
		switch i, n := f.Of(e.I), f.Of(e.N); {
		case i.Lo >= 0 && i.Hi < n.Lo:
			return ir.NewBool(true)
		case n.Lo >= 0 && (i.Hi < 0 || i.Lo >= n.Hi):
			return ir.NewBool(false)
		}
	case *ir.Binary:
		return f.binary(e)
	case *ir.Convert:
		if types.Identical(e.X.Type(), e.T) {
			return e.X
		}
	case *ir.Call:
		return f.call(e)
	}
	return e
}

func (f folder) call(e *ir.Call) ir.Expr {
	switch {
	case e.Func == ir.Names && !ir.IsUniform(e.Args[0]): // it will never be a constant, so spell it for the back end
		return namesLane(e.Args[0], e.Args[1])
	case e.Func == ir.Small:
		const half = 1 << (smallBits - 1)
		if f.Of(e.Args[0]).Within(ranges.Interval{Lo: -half, Hi: half - 1}) {
			return ir.NewBool(true)
		}
	case e.Func.IsMinMax() && ir.Is(e.T, types.IsInteger):
		wins := token.LEQ
		if e.Func == ir.FuncMax {
			wins = token.GEQ
		}
		for i, arg := range e.Args {
			if _, mayLose := f.outcomes(wins, arg, e.Args[1-i]); !mayLose {
				return arg
			}
		}
	}
	return e
}

// namesLane returns the condition that a mask holds the lane of a rank.
func namesLane(mask, rank ir.Expr) ir.Expr {
	lane := ir.NewConvert(ir.NewBinary(token.AND, rank, ir.NewInt(core.WarpSize-1)), ir.Word)
	bit := ir.NewBinary(token.AND, ir.NewBinary(token.SHR, mask, lane), ir.NewConvert(ir.NewInt(1), ir.Word))
	return ir.NewBinary(token.NEQ, bit, ir.Zero(ir.Word))
}

func (f folder) binary(e *ir.Binary) ir.Expr {
	switch {
	case e.Op == token.LAND || e.Op == token.LOR:
		return distinct(e)
	case !ir.Is(e.X.Type(), types.IsInteger):
		return e
	case e.Op == token.SUB && lowBitsOf(e) != nil:
		return lowBitsOf(e)
	case e.Op == token.ADD || e.Op == token.SUB:
		return cancel(e)
	case ir.IsComparison(e.Op):
		if mayHold, mayFail := f.outcomes(e.Op, e.X, e.Y); mayHold != mayFail {
			return ir.NewBool(mayHold)
		}
		return f.comparedApart(e)
	}

	// What is left is a number that is not negative, with a positive constant.
	x := f.Of(e.X)
	n, isConst := ir.IntValue(e.Y)
	if !isConst || n <= 0 || x.Lo < 0 && !ir.Is(e.Type(), types.IsUnsigned) {
		return e
	}
	isPower, isMask := n&(n-1) == 0, n&(n+1) == 0
	switch {
	case x.Lo >= 0 && (e.Op == token.REM && x.Hi < n || e.Op == token.AND && isMask && x.Hi <= n):
		return e.X
	case e.Op == token.REM && isPower:
		return ir.NewBinary(token.AND, e.X, ir.NewConvert(ir.NewInt(n-1), e.Type()))
	case e.Op == token.QUO && isPower:
		return ir.NewBinary(token.SHR, e.X, ir.NewInt(int64(bits.TrailingZeros64(uint64(n)))))
	}
	return e
}

// lowBitsOf returns x - x>>k * (1<<k) as a mask of x, or nil if e is another difference.
func lowBitsOf(e *ir.Binary) ir.Expr {
	product, ok := e.Y.(*ir.Binary)
	if !ok || product.Op != token.MUL {
		return nil
	}
	high, ok := product.X.(*ir.Binary)
	if !ok || high.Op != token.SHR || !ir.Equal(high.X, e.X) {
		return nil
	}
	k, isConst := ir.IntValue(high.Y)
	if n, _ := ir.IntValue(product.Y); isConst && k >= 0 && k < 31 && n == 1<<k {
		return ir.NewBinary(token.AND, e.X, ir.NewConvert(ir.NewInt(n-1), e.Type()))
	}
	return nil
}

// comparedApart makes two comparisons of one such as max(x, y) < n, since each may then bound the threads.
func (f folder) comparedApart(e *ir.Binary) ir.Expr {
	const longestBound = 3
	both, ok := e.X.(*ir.Call)
	if !ok || !both.Func.IsMinMax() || ir.IsUniform(both.Args[0]) || ir.IsUniform(both.Args[1]) || ir.Size(e.Y) > longestBound {
		return e
	}
	op := e.Op
	if isEquality(op) {
		if !ir.Equal(e.Y, ir.Zero(e.Y.Type())) || f.Of(both).Lo < 0 {
			return e
		}
		op = map[token.Token]token.Token{token.EQL: token.LEQ, token.NEQ: token.GTR}[op]
	}
	join := ir.Or
	if isBelow := op == token.LSS || op == token.LEQ; isBelow == (both.Func == ir.FuncMax) {
		join = ir.And
	}
	return join(ir.NewBinary(op, both.Args[0], e.Y), ir.NewBinary(op, both.Args[1], e.Y))
}

// outcomes reports whether a comparison of integers may hold, and whether it may fail.
func (f folder) outcomes(op token.Token, left, right ir.Expr) (mayHold, mayFail bool) {
	x, y := f.Of(left), f.Of(right)
	less, equal, greater := x.Lo < y.Hi, x.Lo <= y.Hi && y.Lo <= x.Hi, x.Hi > y.Lo
	switch {
	case ir.Equal(left, right):
		less, equal, greater = false, true, false
	case ir.Is(left.Type(), types.IsUnsigned) && min(x.Lo, y.Lo) < 0:
		// A uint64 whose top bit may be set has no ends to compare, but it is not below 0.
		less, equal, greater = y.Hi != 0, true, x.Hi != 0
	}
	switch op {
	case token.LSS:
		return less, equal || greater
	case token.LEQ:
		return less || equal, greater
	case token.GTR:
		return greater, equal || less
	case token.GEQ:
		return greater || equal, less
	case token.EQL:
		return equal, less || greater
	}
	return less || greater, equal
}
