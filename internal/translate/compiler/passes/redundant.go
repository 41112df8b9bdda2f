package passes

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/ranges"
)

// removeRedundant removes the guards that an earlier guard, or an if around
// them, has settled, the loads of what has just been loaded, and the copies of values that could have gone straight
// to their place.
//
// Before:
//
//	if id < size {
//		check(within(id, size))
//		check(within(n, size))
//		x = in[id]
//		y = x
//		check(within(n, size))
//		out[id] = y
//	}
//
// After:
//
//	if id < size {
//		check(within(n, size))
//		y = in[id]
//		out[id] = y
//	}
func (u *unit) removeRedundant() {
	u.Body = withoutSettled(u.Body, nil, u.ranges())
	reuseLoads(u.Body, nil)
	// Coalescing takes away one variable's two uses, and leaves every other count as it is.
	u.Body = coalesce(u.Body, ir.Uses(u.all()...))
}

func withoutSettled(list []ir.Stmt, known []ir.Expr, static ranges.Table) []ir.Stmt {
	holds := func(cond ir.Expr) bool {
		return slices.ContainsFunc(known, func(e ir.Expr) bool { return ir.Equal(e, cond) })
	}
	forget := func(s ir.Stmt) {
		if changed := ir.Assigned(s); len(changed) > 0 {
			known = slices.DeleteFunc(slices.Clone(known), func(e ir.Expr) bool { return ir.AnyVar(e, in(changed)) })
		}
	}
	inside := func(list []ir.Stmt, cond ir.Expr) []ir.Stmt {
		return withoutSettled(list, slices.Concat(known, ir.Conjuncts(cond)), static)
	}
	var out []ir.Stmt
	for _, s := range list {
		switch s := s.(type) {
		case *ir.Guard:
			if slices.ContainsFunc(implying(s.Cond, static), holds) {
				continue
			}
			known = append(slices.Clip(known), s.Cond)
		case *ir.If:
			s.Cond = decided(s.Cond, holds)
			s.Then, s.Else = inside(s.Then, s.Cond), inside(s.Else, ir.Not(s.Cond))
		case *ir.Loop:
			forget(s) // a later round sees all that the loop assigns
			s.Body = inside(s.Body, s.Cond)
		case *ir.Block:
			s.Body = inside(s.Body, ir.NewBool(true))
		}
		forget(s)
		out = append(out, s)
	}
	return out
}

// implying lists the usual ways to write a condition, or a stronger one.
func implying(cond ir.Expr, static ranges.Table) []ir.Expr {
	ways := []ir.Expr{cond}
	if w, ok := cond.(*ir.Within); ok {
		for _, t := range []*types.Basic{types.Typ[types.Uint], types.Typ[types.Uint64], ir.Int} {
			if i, n := ir.NewConvert(w.I, t), ir.NewConvert(w.N, t); t != ir.Int || static.Of(i).Lo >= 0 {
				ways = append(ways, ir.Less(i, n), ir.NewBinary(token.GTR, n, i))
			}
		}
	}
	return ways
}

// reuseLoads copies the number that an earlier load gave, if the thread has only computed since.
func reuseLoads(list []ir.Stmt, loaded []*ir.Load) {
	for i, s := range list {
		for _, l := range ir.Lists(s) {
			if _, isIf := s.(*ir.If); isIf {
				reuseLoads(*l, slices.Clone(loaded))
			} else {
				reuseLoads(*l, nil)
			}
		}
		load, isLoad := s.(*ir.Load)
		isPlain := isLoad && !load.Volatile
		switch s.(type) {
		case *ir.Assign, *ir.Guard:
		default:
			if !isPlain {
				loaded = nil
			}
		}
		if isPlain && ir.Is(load.Dst.T, types.IsNumeric) {
			same := func(o *ir.Load) bool {
				return o.Mem == load.Mem && ir.Equal(o.Index, load.Index) && o.Dst.Uniform == load.Dst.Uniform
			}
			if n := slices.IndexFunc(loaded, same); n >= 0 {
				list[i] = &ir.Assign{Dst: load.Dst, Src: loaded[n].Dst, Site: ir.SiteOf(s)}
			} else {
				loaded = append(loaded, load)
			}
		}
		changed := ir.Assigned(s)
		loaded = slices.DeleteFunc(loaded, func(o *ir.Load) bool {
			return o != list[i] && changed[o.Dst] || readsAny(o, in(changed))
		})
	}
}

// coalesce turns "temp = load; v = temp" into "v = load".
func coalesce(list []ir.Stmt, uses map[*ir.Var]int) []ir.Stmt {
	var out []ir.Stmt
	for _, s := range list {
		for _, l := range ir.Lists(s) {
			*l = coalesce(*l, uses)
		}
		if v, value := wholeAssign(s); v != nil && len(out) > 0 {
			load, ok := out[len(out)-1].(*ir.Load)
			if ok && load.Dst == value && uses[load.Dst] == 2 && load.Dst.Uniform == v.Uniform {
				load.Dst = v
				continue
			}
		}
		out = append(out, s)
	}
	return out
}

// decided simplifies a condition by the terms that are known to hold.
func decided(cond ir.Expr, holds func(ir.Expr) bool) ir.Expr {
	if chain, ok := cond.(*ir.Binary); ok && (chain.Op == token.LAND || chain.Op == token.LOR) {
		return ir.WithOperands(cond, func(term ir.Expr) ir.Expr { return decided(term, holds) })
	}
	if isTrue := holds(cond); isTrue || holds(ir.Not(cond)) {
		return ir.NewBool(isTrue)
	}
	return beforeLast(cond, holds)
}

// beforeLast writes x != n-1 as x < n-1 where x < n holds, and so for ==. A thread loop can take that as a bound.
func beforeLast(cond ir.Expr, holds func(ir.Expr) bool) ir.Expr {
	b, ok := cond.(*ir.Binary)
	if !ok || !isEquality(b.Op) || !types.Identical(b.X.Type(), ir.Int) || !holds(ir.Less(b.X, ir.Add(b.Y, ir.NewInt(1)))) {
		return cond
	}
	if b.Op == token.EQL {
		return ir.Not(ir.Less(b.X, b.Y))
	}
	return ir.Less(b.X, b.Y)
}
