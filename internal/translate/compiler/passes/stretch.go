package passes

import (
	"maps"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// stretch returns the block's program for statements that hold no wait. They
// make one thread loop, so that faults come in the order of the threads. Uniform
// statements move before it or after it where nothing can tell.
//
// Before cut:
//
//	scale = in[0]
//	check(within(id, size))
//	out[id] = id * scale
//	check(n != 0)
//	share = m / n
//	SyncThreads()
//	totals[id] = share
//
// After:
//
//	first = 0
//	end = threads
//	dense = true
//	scale = in[0]
//	for range threadLoop(first, end) {
//		check(within(id, size))
//		out[id] = id * scale
//		check(n != 0)
//	}
//	share = m / n
//	for range threadLoop(first, end) {
//		totals[id] = share
//	}
func (c *cutter) stretch(list []ir.Stmt) []ir.Stmt {
	inLoop := varSet{}
	for _, s := range list {
		if !c.runsOnce(s) {
			maps.Copy(inLoop, ir.Assigned(s))
		}
	}
	canPass := func(s ir.Stmt, others []ir.Stmt) bool {
		return c.runsOnce(s) && !overlaps(ir.Assigned(s), inLoop) && commutes(s, others)
	}
	var before, body, after []ir.Stmt
	for _, s := range list {
		if canPass(s, body) && !storesTo(list, s) {
			before = append(before, s)
		} else {
			body = append(body, s)
		}
	}
	inside := ir.Uses(list...)
	for i, s := range slices.Backward(body) {
		if canPass(s, body[i+1:]) && !mayFault(s) && !storesTo(list, s) {
			after, body = append(one(s), after...), slices.Delete(body, i, i+1)
		}
	}
	if len(body) == 0 {
		return append(before, after...)
	}
	if branch, ok := body[0].(*ir.If); ok && len(body) == 1 && ir.IsUniform(branch.Cond) {
		// The block can choose once.
		branch.Then, branch.Else = c.stretch(branch.Then), c.stretch(branch.Else)
		return slices.Concat(before, body, after)
	}

	// The list has each use that the program had there, once, so the counts differ only for what is used elsewhere.
	moved := ir.Uses(slices.Concat(before, after)...)
	body, exports := c.privatize(body, func(v *ir.Var) bool { return c.uses[v] > inside[v] || moved[v] > 0 })
	return slices.Concat(before, one(c.threadLoop(body)), exports, after)
}

// runsOnce reports whether running s once does what running it in every thread would.
func (c *cutter) runsOnce(s ir.Stmt) bool {
	return !ir.Contains(one(s), func(t ir.Stmt) bool {
		switch t := t.(type) {
		case *ir.Store, *ir.Update:
			return true
		case *ir.Return:
			return c.inWarp
		case *ir.Op:
			if t.Effect > ir.Reads && t.Routine != ir.Spin {
				return true
			}
		}
		return readsAny(t, varies) || slices.ContainsFunc(ir.Written(t), varies)
	})
}

// commutes reports whether s may change places with the other statements.
func commutes(s ir.Stmt, others []ir.Stmt) bool {
	if overlaps(ir.Assigned(s), ir.Uses(others...)) || overlaps(ir.Assigned(others...), ir.Uses(s)) {
		return false
	}
	if onlyComputes(s) {
		return true
	}
	// It may fault, read memory or return, so it passes nothing that may fault, write, jump or never end.
	return !ir.Contains(others, func(t ir.Stmt) bool {
		switch t.(type) {
		case *ir.Assign, *ir.Load, *ir.If:
			return false
		}
		return true
	})
}

// onlyComputes reports whether all that s does is to set variables, perhaps in branches, from other variables.
func onlyComputes(s ir.Stmt) bool {
	return !ir.Contains(one(s), func(t ir.Stmt) bool {
		switch t := t.(type) {
		case *ir.If:
			return !ir.Speculable(t.Cond)
		case *ir.Op:
			return t.Effect != ir.Computes
		}
		v, value := wholeAssign(t)
		return v == nil || !ir.Speculable(value)
	})
}

func mayFault(s ir.Stmt) bool {
	return ir.Contains(one(s), func(t ir.Stmt) bool {
		op, isOp := t.(*ir.Op)
		_, isGuard := t.(*ir.Guard)
		return isGuard || isOp && op.Effect > ir.Computes
	})
}

// storesTo reports whether the list changes memory that s loads.
func storesTo(list []ir.Stmt, s ir.Stmt) bool {
	return ir.Contains(one(s), func(load ir.Stmt) bool {
		mem := ir.MemOfAccess(load)
		writes := func(t ir.Stmt) bool { return ir.MemOfAccess(t) == mem && !ir.Has[*ir.Load](t) }
		return mem != nil && ir.Contains(list, writes)
	})
}

// privatize gives each thread its own copy of the block's variables that the
// body assigns. Every thread ends with the same value, which exports hands back.
func (c *cutter) privatize(body []ir.Stmt, isBlocks func(*ir.Var) bool) (_, exports []ir.Stmt) {
	for _, v := range assignedInOrder(body) {
		if !v.Uniform || !isBlocks(v) {
			continue
		}
		c.requireSteady(body)
		own, cell := new(*v), c.perThread(v.Name+"Out", v.T)
		rename(body, v, own)
		body = append(body, &ir.Store{Mem: cell, Index: ir.NewInt(0), Value: own})
		if liveAtStart(body)[own] {
			body = append(one(&ir.Assign{Dst: own, Src: v}), body...)
		}
		exports = append(exports, &ir.Load{Dst: v, Mem: cell, Index: ir.NewInt(0)})
	}
	return body, exports
}
