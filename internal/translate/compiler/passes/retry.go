package passes

import (
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/translate/compiler/ir"
)

// endsAlone reports whether a loop is sure to end if no other thread runs meanwhile, as one that retries a CAS is:
//
//	for {
//		assumed := old
//		if old = atomics.CAS(t, b, i, assumed, f(assumed)); old == assumed {
//			break
//		}
//	}
//
// Such a loop never waits for another thread. It finds out by following every path through a few rounds, with unknown
// values, and with one element of memory that only the loop itself changes.
func endsAlone(loop *ir.Loop) bool {
	const rounds, mostBranches = 3, 5
	var element []ir.Expr
	branches, moving := 0, in(ir.Assigned(loop))
	unknown := ir.Contains(loop.Body, func(s ir.Stmt) bool {
		switch s := s.(type) {
		case *ir.Assign, *ir.Guard, *ir.Block, *ir.Break, *ir.Return:
			return false
		case *ir.If:
			branches++
			return false
		case *ir.Load:
			return s.Volatile
		}
		a, ok := asAttempt(s)
		if !ok {
			return true
		}
		if branches++; element == nil {
			element = a.element
		}
		moves := slices.ContainsFunc(element, func(e ir.Expr) bool { return ir.AnyVar(e, moving) })
		return moves || !slices.EqualFunc(element, a.element, ir.Equal)
	})
	if unknown || element == nil || branches > mostBranches {
		return false
	}

	paths := []solo{{values: map[*ir.Var]ir.Expr{}}}
	for range rounds {
		var again []solo
		for _, p := range paths {
			for _, entered := range p.where(loop.Cond) {
				again = append(again, entered.run(loop.Body)...)
			}
		}
		paths = slices.DeleteFunc(again, func(p solo) bool { return p.returned || p.leaving != nil })
	}
	return len(paths) == 0
}

// An attempt is an atomic Load or a CAS, whether relaxed or a call of the library.
type attempt struct {
	element []ir.Expr // its memory and its index
	compare ir.Expr   // nil for a Load
	t       types.Type
}

func asAttempt(s ir.Stmt) (a attempt, ok bool) {
	switch s := s.(type) {
	case *ir.Update:
		return attempt{[]ir.Expr{s.Mem, s.Index}, s.Compare, s.Value.Type()}, s.Op == op.CAS || s.Op == op.Load
	case *ir.Op:
		if s.Device == op.CAS {
			return attempt{s.Args[:2], s.Args[2], s.Dsts[0].T}, true
		}
		if s.Device == op.Load {
			return attempt{s.Args[:2], nil, s.Dsts[0].T}, true
		}
	}
	return a, false
}

// A solo is one path of a thread that runs alone. Its expressions are of the values that variables had to begin with.
type solo struct {
	values   map[*ir.Var]ir.Expr
	element  ir.Expr   // what the memory holds; nil until it is read, and after it may have changed
	facts    []ir.Expr // the conditions that hold
	leaving  *ir.Label
	returned bool
}

func (p solo) valueOf(e ir.Expr) ir.Expr {
	return ir.Substitute(e, func(v *ir.Var) ir.Expr { return p.values[v] })
}

// set returns p with a value for each of some variables. If value is nil, each gets an unknown one.
func (p solo) set(value ir.Expr, vars ...*ir.Var) solo {
	p.values = maps.Clone(p.values)
	for _, v := range vars {
		if p.values[v] = value; value == nil {
			p.values[v] = &ir.Var{T: v.T}
		}
	}
	return p
}

// where returns the path on which a condition holds, unless there is none.
func (p solo) where(cond ir.Expr) []solo { return p.given(p.valueOf(cond)) }

func (p solo) given(cond ir.Expr) []solo {
	for _, term := range ir.Conjuncts(cond) {
		if p.rulesOut(term) {
			return nil
		}
		p.facts = append(slices.Clip(p.facts), term)
	}
	return []solo{p}
}

func (p solo) rulesOut(cond ir.Expr) bool {
	opposites := []ir.Expr{ir.Not(cond)}
	if b, ok := opposites[0].(*ir.Binary); ok && b.Op == token.LAND {
		return !slices.ContainsFunc(ir.Conjuncts(b), func(term ir.Expr) bool { return !p.rulesOut(ir.Not(term)) })
	} else if ok && isEquality(b.Op) {
		if b.Op == token.EQL && ir.Is(b.X.Type(), types.IsInteger) && ir.Equal(b.X, b.Y) {
			return true
		}
		opposites = append(opposites, &ir.Binary{Op: b.Op, X: b.Y, Y: b.X})
	}
	return slices.ContainsFunc(opposites, func(opposite ir.Expr) bool {
		return ir.IsTrue(opposite) || slices.ContainsFunc(p.facts, func(fact ir.Expr) bool { return ir.Equal(fact, opposite) })
	})
}

// run returns the paths through a list.
func (p solo) run(list []ir.Stmt) (paths []solo) {
	if len(list) == 0 || p.leaving != nil || p.returned {
		return []solo{p}
	}
	for _, next := range p.step(list[0]) {
		paths = append(paths, next.run(list[1:])...)
	}
	return paths
}

func (p solo) step(s ir.Stmt) (paths []solo) {
	switch s := s.(type) {
	case *ir.If:
		for _, then := range p.where(s.Cond) {
			paths = append(paths, then.run(s.Then)...)
		}
		for _, otherwise := range p.where(ir.Not(s.Cond)) {
			paths = append(paths, otherwise.run(s.Else)...)
		}
		return paths
	case *ir.Block:
		paths = p.run(s.Body)
		for i := range paths {
			if paths[i].leaving == s.Label {
				paths[i].leaving = nil
			}
		}
		return paths
	case *ir.Break:
		p.leaving = s.Label
	case *ir.Return:
		p.returned = true
	case *ir.Op, *ir.Update:
		return p.atomic(s)
	default:
		if v, value := wholeAssign(s); v != nil {
			return []solo{p.set(p.valueOf(value), v)}
		}
		p = p.set(nil, ir.Written(s)...)
	}
	return []solo{p}
}

// atomic follows a Load or a CAS of the element.
func (p solo) atomic(s ir.Stmt) []solo {
	a, _ := asAttempt(s)
	if p.element == nil {
		p.element = &ir.Var{T: a.t}
	}
	after := p.set(p.element, ir.Written(s)...)
	if a.compare == nil {
		return []solo{after}
	}
	if !ir.Is(p.element.Type(), types.IsInteger) { // it compares bits, and == does not
		after.element = nil
		return []solo{after}
	}
	swaps := &ir.Binary{Op: token.EQL, X: p.element, Y: p.valueOf(a.compare)}
	failed := after.given(ir.Not(swaps))
	after.element = nil
	return append(after.given(swaps), failed...)
}
