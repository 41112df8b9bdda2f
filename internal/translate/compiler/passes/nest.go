package passes

import (
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// nestConditions moves an if into the one before it, where one arm of that settles it. Lowering makes such a pair
// of && or || around a load, and of a helper that returns a bool. The first condition then bounds all that it guards.
//
// Before:
//
//	if id < n {
//		x = in[id]
//		wanted = x > 0
//	} else {
//		wanted = false
//	}
//	if wanted {
//		out[id] = 1
//	}
//
// After:
//
//	if id < n {
//		x = in[id]
//		wanted = x > 0
//		if wanted {
//			out[id] = 1
//		}
//	} else {
//		wanted = false
//	}
func (u *unit) nestConditions() { u.Body = nested(u.Body) }

func nested(list []ir.Stmt) []ir.Stmt {
	// It goes backwards, so that a chain of several terms becomes one nest.
	for i, s := range slices.Backward(list) {
		if i+1 < len(list) && takesIn(s, list[i+1]) {
			list = slices.Delete(list, i+1, i+2)
		}
		for _, l := range ir.Lists(s) {
			*l = nested(*l)
		}
	}
	return list
}

// takesIn reports whether it has moved the second statement into the first.
func takesIn(s, next ir.Stmt) bool {
	const mostCopied = 2 // statements
	first, _ := s.(*ir.If)
	second, _ := next.(*ir.If)
	if first == nil || second == nil || ir.Has[*ir.Wait](first, second) {
		return false
	}
	arms := ir.Lists(first)
	for i, arm := range arms {
		if len(*arm) == 0 {
			continue
		}
		v, value := wholeAssign((*arm)[len(*arm)-1])
		if _, isBool := ir.BoolValue(value); !isBool {
			continue
		}
		holds, known := ir.BoolValue(ir.Substitute(second.Cond, only(v, value)))
		taken := second.Else
		if holds {
			taken = second.Then
		}
		if known && count(taken) <= mostCopied {
			*arm = append(*arm, ir.Clone(taken, in(nil))...)
			*arms[1-i] = append(*arms[1-i], second)
			return true
		}
	}
	return false
}
