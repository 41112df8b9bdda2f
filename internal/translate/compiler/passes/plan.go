package passes

import (
	"cmp"
	"fmt"
	"go/token"
	"maps"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/uniformity"
)

// A plan says how each statement that holds a Wait is run. Where all threads
// reach the wait together, the block runs it. Where the lanes of each warp do,
// the warps run it one after another. Everything else goes into a Machine.
type plan struct {
	*unit
	body           []ir.Stmt // the one that all the rest is about, while the unit tries others
	wholeWarps     bool      // it is for blocks whose width is a multiple of the warp's
	threads, lanes *uniformity.Analysis
	machines       map[ir.Stmt]int        // the first statement of each, and how many it takes
	why            map[ir.Stmt]ir.Verdict // for each statement that needs a Machine
	ranked         map[*ir.Var]ir.Expr    // the variables that depend only on the rank
}

// planRegions wraps in Machines the waits that neither the whole block nor each warp reaches
// together. If most blocks can do with fewer Machines, they get a program of their own.
//
// Before:
//
//	x = id
//	if id < 32 {
//		x = warp.ShuffleXor(uint32(4294967295), x, 1, 32)
//	}
//	SyncThreads()
//	if id&1 == 0 {
//		x = warp.ShuffleXor(uint32(1431655765), x, 2, 32)
//	}
//	SyncThreads()
//	out[id] = x
//
// After:
//
//	x = id
//	if id < 32 {
//		x = warp.ShuffleXor(uint32(4294967295), x, 1, 32)
//	}
//	SyncThreads()
//	for range machine() {
//		if id & 1 == 0 {
//			x = warp.ShuffleXor(uint32(1431655765), x, 2, 32)
//		}
//	}
//	SyncThreads()
//	out[id] = x
func (u *unit) planRegions() {
	general := u.settlePlan(false)
	usual, test := general, ir.Expr(ir.NewBool(true))
	if full, inside := general.withFullMasks(); full != nil {
		usual, test = full, inside
	}
	for _, assume := range []struct{ agreement, wholeWarps bool }{{false, true}, {true, false}, {true, true}} {
		if len(usual.machines) == 0 {
			break
		}
		u.Body = copyOf(general.body)
		var tests []ir.Expr
		if assume.wholeWarps {
			tests = append(tests, u.hasWholeWarps())
		}
		if assume.agreement {
			tests = append(tests, u.assumeAgreement(assume.wholeWarps))
		}
		if p := u.settlePlan(assume.wholeWarps); p.cost() < usual.cost() {
			usual, test = p, ir.AllOf(tests...)
		}
	}
	if together, more := usual.withWarpsTogether(); together != nil {
		usual, test = together, ir.And(test, more)
	}
	if usual == general { // a launch with narrower shuffles must not lose what the other plans gain
		if stepped, isWhole := general.withWarpSteps(); stepped != nil {
			usual, test = stepped, isWhole
		}
	}
	if usual == general {
		u.Body = general.withEarlyExits().adopt("")
		return
	}
	const rarely = "only in a block whose width is no multiple of 32, or whose threads part ways at an edge of the data: "
	u.usual = &ir.If{Cond: test, Then: usual.withEarlyExits().adopt(""), Else: general.withEarlyExits().adopt(rarely)}
	u.Body, u.usualHasWholeWarps = one(u.usual), usual.wholeWarps
}

// hasWholeWarps returns the test that a block's width is a multiple of the warp's.
func (u *unit) hasWholeWarps() ir.Expr {
	spare := ir.NewBinary(token.AND, u.wholeBlock().Hi[0], ir.NewInt(core.WarpSize-1))
	return ir.NewBinary(token.EQL, spare, ir.NewInt(0))
}

// adopt returns the body as planned. when starts its notes.
func (p *plan) adopt(when string) []ir.Stmt {
	body := p.wrap(p.body)
	for s := range ir.All(body...) {
		m, ok := s.(*ir.Machine)
		if !ok {
			continue
		}
		if m.Why = p.why[m.Body[0]]; onlyPolls(m) {
			p.note(m.Why.Site, "%sthis loop reads what other threads may change; it runs as a plain loop, "+
				"and threads take turns only if one keeps going round", when)
		} else {
			p.note(m.Why.Site, "%sthreads keep resumable state from here to the next barrier that all reach: %s", when, m.Why.Text)
		}
	}
	return body
}

// newPlan starts a plan for the unit's Body, in which the given variables are taken to vary.
func (u *unit) newPlan(varying varSet, wholeWarps bool) *plan {
	return &plan{
		unit: u, body: u.Body, wholeWarps: wholeWarps,
		threads: u.markUniform(varying), lanes: u.lanes(varying, wholeWarps),
		machines: map[ir.Stmt]int{}, why: map[ir.Stmt]ir.Verdict{},
	}
}

// settlePlan plans until no Machine assigns a variable that was taken to be uniform.
func (u *unit) settlePlan(wholeWarps bool) *plan {
	// A Machine makes more things vary, and so gives false reasons for itself in the next round.
	firstReasons := map[ir.Stmt]ir.Verdict{}
	for varying := (varSet{}); ; {
		p := u.newPlan(varying, wholeWarps)
		p.list(u.Body, true)
		maps.Copy(p.why, firstReasons)
		firstReasons = p.why
		n := len(varying)
		p.eachMachine(u.Body, func(body []ir.Stmt) { maps.Copy(varying, ir.Assigned(body...)) })
		if len(varying) == n {
			return p
		}
	}
}

func (p *plan) eachMachine(list []ir.Stmt, f func(body []ir.Stmt)) {
	for i := 0; i < len(list); i++ {
		if n := p.machines[list[i]]; n > 0 {
			f(list[i : i+n])
			i += n - 1
			continue
		}
		for _, l := range ir.Lists(list[i]) {
			p.eachMachine(*l, f)
		}
	}
}

// cost is the number of statements in Machines.
func (p *plan) cost() (n int) {
	p.eachMachine(p.body, func(body []ir.Stmt) { n += count(body) })
	return n
}

// list plans a list that all threads enter together. It reports whether a
// Machine would have to run past the list's end, as only one in the kernel's
// own list can.
//
// A Machine's threads may wait for any other, so it cannot end where threads
// would be held up for no reason: only at a barrier, or with the kernel.
func (p *plan) list(list []ir.Stmt, top bool) (leaks bool) {
	for i := 0; i < len(list); i++ {
		if !p.needsMachine(list[i]) {
			continue
		}
		end := i + 1
		for end < len(list) && !isBarrier(list[end]) {
			end++
		}
		if p.divergentBarrier(list[i:end], false) { // it may meet any later one
			end = len(list)
		}
		if !top && (end == len(list) || ir.BreaksOut(list[i:end]...)) {
			return true
		}
		p.machines[list[i]] = end - i
		i = end
	}
	return false
}

func (p *plan) needsMachine(s ir.Stmt) bool {
	if !ir.Has[*ir.Wait](s) {
		return false
	}
	switch w, isWait := s.(*ir.Wait); {
	case isWait:
		if p.obstacle(w) == "" {
			return false
		}
	case !p.threads.Diverges(s):
		if !slices.ContainsFunc(ir.Lists(s), func(l *[]ir.Stmt) bool { return p.list(*l, false) }) {
			return false
		}
	case p.goesByWarp(s):
		return false
	}
	p.why[s] = p.reason(s, nil)
	return true
}

// obstacle says why a wait needs a Machine even if all threads reach it together.
func (p *plan) obstacle(w *ir.Wait) string {
	switch {
	case w.Why == ir.Yield:
		return "this loop may wait for another thread; to avoid that, keep it out of loops that have other waits, " +
			"and put a barrier between it and the next warp call"
	case w.Mask != nil && p.lanes.Differs(w.Mask) && !p.partitions(w.Mask):
		return "the lanes of a warp may give this " + w.Device.Name() + " masks that overlap; " +
			"to avoid that, compute the mask from the lane alone"
	}
	return ""
}

// reason finds the first wait in s that keeps it from running without a Machine.
// around are the statements that lie around s, inside the Machine.
func (p *plan) reason(s ir.Stmt, around []ir.Stmt) ir.Verdict {
	w, isWait := s.(*ir.Wait)
	if !isWait {
		for _, l := range ir.Lists(s) {
			for _, inner := range *l {
				if why := p.reason(inner, append(around, s)); why.Text != "" {
					return why
				}
			}
		}
		if len(around) == 0 { // each wait is fine by itself, so it is a jump past them that keeps warps from taking turns
			return ir.Verdict{Site: ir.SiteOf(s), Text: "only some warps may jump out of here, past a warp call"}
		}
		return ir.Verdict{}
	}
	if why := p.obstacle(w); why != "" {
		return ir.Verdict{Site: w.Site, Text: why}
	}
	group, who, instead := p.threads, "threads of a block", "loop and branch on what is the same for the block, and test the thread's own condition between the barriers"
	if w.IsWarpCall() && (p.Dims == 1 || p.wholeWarps) {
		group, who, instead = p.lanes, "lanes of a warp", "have all lanes make the call, and test the lane's own condition before and after it"
	}
	i := slices.IndexFunc(around, group.Diverges)
	if i < 0 {
		return ir.Verdict{}
	}
	text := fmt.Sprintf("the %s may part ways here, and so not reach its %s together; to avoid that, %s", who, w.Device.Name(), instead)
	return ir.Verdict{Site: cmp.Or(ir.SiteOf(around[i]), w.Site), Text: text}
}

// partitions reports whether a mask depends only on the thread's rank, and gives any two lanes equal or disjoint masks.
func (p *plan) partitions(mask ir.Expr) bool {
	var masks [core.WarpSize]int64
	for rank := range ir.MaxThreads {
		lane := rank % core.WarpSize
		value, ok := ir.IntValue(p.evaluate(mask, rank))
		if !ok || slices.ContainsFunc(masks[:lane], func(m int64) bool { return m != value && m&value != 0 }) {
			return false
		}
		masks[lane] = value
	}
	return true
}

// evaluate returns e for one thread, as a constant if it depends on nothing else.
func (p *plan) evaluate(e ir.Expr, rank int) ir.Expr {
	if p.ranked == nil {
		p.ranked = map[*ir.Var]ir.Expr{}
		defs := definitions(p.body...)
		other := func(v *ir.Var) bool { return v != p.Rank && p.ranked[v] == nil }
		for s := range ir.All(p.body...) {
			if v, value := wholeAssign(s); v != nil && defs[v] == 1 && !ir.AnyVar(value, other) {
				p.ranked[v] = value
			}
		}
	}
	return ir.Substitute(e, func(v *ir.Var) ir.Expr {
		switch {
		case v == p.Rank:
			return ir.NewInt(int64(rank))
		case p.ranked[v] != nil:
			return p.evaluate(p.ranked[v], rank)
		}
		return nil
	})
}

// mayGoByWarp reports whether each warp could run s to its end without the others.
// A thread loop runs a box of threads, which a warp is only if it lies within one row.
func (u *unit) mayGoByWarp(s ir.Stmt, wholeWarps bool) bool {
	return (u.Dims == 1 || wholeWarps) && !ir.BreaksOut(s) && !ir.Contains(one(s), func(t ir.Stmt) bool {
		w, ok := t.(*ir.Wait)
		return ok && !w.IsWarpCall()
	})
}

// goesByWarp reports whether s has only warp calls, which the lanes of each warp reach together.
func (p *plan) goesByWarp(s ir.Stmt) bool {
	return p.mayGoByWarp(s, p.wholeWarps) && !ir.Contains(one(s), func(t ir.Stmt) bool {
		if w, ok := t.(*ir.Wait); ok {
			return p.obstacle(w) != ""
		}
		return p.lanes.Diverges(t) && ir.Has[*ir.Wait](t)
	})
}

// divergentBarrier reports whether the list has a barrier that threads may not all reach together.
func (p *plan) divergentBarrier(list []ir.Stmt, divergent bool) bool {
	return slices.ContainsFunc(list, func(s ir.Stmt) bool {
		inside := func(l *[]ir.Stmt) bool { return p.divergentBarrier(*l, divergent || p.threads.Diverges(s)) }
		return divergent && isBarrier(s) || slices.ContainsFunc(ir.Lists(s), inside)
	})
}

func (p *plan) wrap(list []ir.Stmt) []ir.Stmt {
	var out []ir.Stmt
	for i := 0; i < len(list); i++ {
		s := list[i]
		if n := p.machines[s]; n > 0 {
			m := &ir.Machine{Body: slices.Clone(list[i : i+n])}
			if i += n - 1; i+1 < len(list) {
				m.End = list[i+1].(*ir.Wait)
			}
			out = append(out, m)
			continue
		}
		for _, l := range ir.Lists(s) {
			*l = p.wrap(*l)
		}
		out = append(out, s)
	}
	return out
}
