package vector

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// mergeAccesses joins the loads by which a thread reads neighbouring bytes into wider ones, and then its stores.
// Each lane then reaches its own memory once, for the fields of a struct as for a[4*i], a[4*i+1] and so on.
// It reports whether it changed the body.
//
// A load moves up to the first of those that it joins, and a store down to the last.
func (l *loop) mergeAccesses() bool {
	loads, stores := &merger{loop: l}, &merger{loop: l, stores: true}
	l.body = stores.list(loads.list(l.body))
	return loads.changed || stores.changed
}

// A merger merges either loads or stores.
type merger struct {
	*loop
	stores  bool
	changed bool
}

// A touch is a Load, a Store or an Update of a slice.
type touch struct {
	memory
	stmt  ir.Stmt
	place int // in its list

	// Of two touches of one slice and one family, the bytes start this far apart in every thread.
	family string
	start  int64

	mayTouch bool // the lanes' elements may well turn out to be neighbours
}

func (t touch) end() int64 { return t.start + sizeOf(t.t) }

// A cluster is touches of one family, which may all take the place of any one of them.
type cluster struct {
	members []touch
	passed  []touch   // the stores since its first load
	apart   []*ir.Var // the slices that its own must not overlap for that
	pending []*ir.Var // and for its stores to move down any further
}

func (m *merger) list(list []ir.Stmt) []ir.Stmt {
	for _, s := range list {
		for _, inner := range ir.Lists(s) {
			*inner = m.list(*inner)
		}
	}
	ordered := list
	if !m.stores {
		ordered = m.withoutInnerGuards(raiseGuards(list))
	}
	w := &widening{merger: m, instead: map[int][]ir.Stmt{}, before: map[int][]ir.Stmt{}}
	for _, c := range m.clusters(ordered) {
		if w.cluster(c.members) {
			for _, other := range c.apart {
				m.apart = append(m.apart, [2]*ir.Var{c.members[0].slice, other})
				m.reordered = true
			}
		}
	}
	if len(w.instead) == 0 && len(ordered) == len(list) {
		return list
	}
	m.changed = true
	return w.applied(ordered)
}

// isStraight reports whether each thread that reaches s goes on past it, or faults.
func isStraight(s ir.Stmt) bool {
	switch s.(type) {
	case *ir.Load, *ir.Store, *ir.Update, *ir.Guard:
		return true
	}
	return onlyComputes(s)
}

func onlyComputes(s ir.Stmt) bool {
	return !ir.Contains([]ir.Stmt{s}, func(s ir.Stmt) bool {
		switch s.(type) {
		case *ir.Assign, *ir.If:
			return false
		}
		return true
	})
}

// clusters finds those of a list.
func (m *merger) clusters(list []ir.Stmt) (all []*cluster) {
	var open []*cluster
	numbers := newNumbering()
	for place, s := range list {
		_, isGuard := s.(*ir.Guard)
		_, isUpdate := s.(*ir.Update) // which may tell another thread that the stores before it are done
		mem, isAccess := m.memories[ir.MemOfAccess(s)]
		switch {
		case !isStraight(s), isUpdate, mem.volatile, isGuard && !m.stores:
			open = nil
		case isAccess && mem.isSlice():
			index := numbers.of(reads(s)[0])
			family := fmt.Sprint(mem.size, "*", index.family())
			t := touch{mem, s, place, family, index.offset*mem.size + mem.offset, m.likelyTouches(s, index, numbers)}
			if !isShort(index.offset) { // start may have wrapped
				open = nil
				break
			}
			var own *cluster
			if m.gains(t) {
				if own = m.join(open, t); own == nil {
					own = &cluster{members: []touch{t}}
					open = slices.DeleteFunc(open, func(c *cluster) bool { return c.isFor(t) })
					open, all = append(open, own), append(all, own)
				}
			}
			open = slices.DeleteFunc(open, func(c *cluster) bool { return c != own && !m.outlasts(c, t) })
		}
		numbers.pass(s)
	}
	return all
}

func (c *cluster) isFor(t touch) bool {
	return c.members[0].slice == t.slice && c.members[0].family == t.family
}

// gains reports whether t is of the merger's kind, and may be the better for being wider.
func (m *merger) gains(t touch) bool {
	_, isStore := t.stmt.(*ir.Store)
	return isStore == m.stores && m.accessWork(t.stmt) > 0 && !isBool(t.t) && !m.isUniform(reads(t.stmt)[0])
}

// likelyTouches is mayTouch, with what the statements before s say about its index.
func (m *merger) likelyTouches(s ir.Stmt, index linear, numbers *numbering) bool {
	mem := m.memories[ir.MemOfAccess(s)]
	return m.varies(reads(s)[0]) && m.mayTouch(mem, reads(s)[0]) && slices.ContainsFunc(index.terms, func(t term) bool {
		product, _ := numbers.values[t.reg].(*ir.Binary)
		return t.coef == mem.pitch() && !m.isUniform(numbers.values[t.reg]) && (product == nil || product.Op != token.MUL)
	})
}

// join adds t to the open cluster of its family, and returns that. It returns nil if there is none that it can join.
func (m *merger) join(open []*cluster, t touch) *cluster {
	i := slices.IndexFunc(open, func(c *cluster) bool { return c.isFor(t) })
	if i < 0 {
		return nil
	}
	c := open[i]
	between := c.passed
	if m.stores {
		between = c.members // of two stores to one byte, the later must stay so
	}
	apart, ok := m.independent(t, between)
	if !ok {
		return nil
	}
	c.members = append(c.members, t)
	c.apart = slices.Concat(c.apart, c.pending, apart)
	c.pending = nil
	return c
}

// outlasts reports whether a cluster can take more members after a touch that is not one of them.
func (m *merger) outlasts(c *cluster, t touch) bool {
	if !m.stores {
		if _, isStore := t.stmt.(*ir.Store); isStore {
			c.passed = append(c.passed, t)
		}
		return true
	}
	apart, ok := m.independent(t, c.members)
	if apart != nil {
		c.pending = append(c.pending, t.slice)
	}
	return ok
}

// independent reports whether t shares no byte with the others, provided that its slice does not overlap some.
func (m *merger) independent(t touch, others []touch) (apart []*ir.Var, ok bool) {
	for _, o := range others {
		switch {
		case o.slice == t.slice:
			if o.family != t.family || o.start < t.end() && t.start < o.end() {
				return nil, false
			}
		case m.isPerThread(o.slice) || m.isPerThread(t.slice):
		case m.cautious:
			return nil, false
		default:
			apart = append(apart, o.slice)
		}
	}
	return apart, true
}

// isPerThread reports whether a slice is an array of the compiler's own, which no other overlaps.
func (l *loop) isPerThread(slice *ir.Var) bool {
	return slices.ContainsFunc(l.kernel.Setup, func(s ir.Stmt) bool {
		o, ok := s.(*ir.Op)
		return ok && o.Routine == ir.PerThread && o.Dsts[0] == slice
	})
}
