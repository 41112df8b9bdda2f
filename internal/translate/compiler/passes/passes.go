// Package passes turns the IR of one thread into the IR of one block, and optimises it.
//
// Each pass has a file, and opens with a small program before and after it, as [ir.Print] writes them. The tests
// run those examples. Package irtest says which variables they have to begin with.
//
// A rewrite makes facts stale, so no pass inherits an analysis: each makes its own. Within a pass, a fact is either
// one that the pass's own rewrites keep true, as a [ranges.Table] is, or is asked for at each use, of a program
// that [edit] keeps whole. The IR is verified after every pass, and a kernel that breaks a rule is not compiled.
package passes

import (
	"fmt"

	"github.com/simt/simt/internal/translate/compiler/ir"
)

// A pass is one rewrite, or else a group of passes that is repeated until none changes the program's size.
type pass struct {
	name  string
	run   func(*unit)
	group []pass
}

// passes lists the passes in the order that they run, for which [order] gives the reasons.
var passes = []pass{
	// The program of one thread.
	{name: "scalarize", group: []pass{
		simplify,
		{name: "unrollForArrays", run: (*unit).unrollForArrays},
		{name: "splitAggregates", run: (*unit).splitAggregates},
	}},
	{name: "unswitchLoops", run: (*unit).unswitchLoops},
	{name: "findRank", run: (*unit).findRank},
	{name: "settleShape", run: (*unit).settleShape},
	{name: "hoistDefinitions", run: (*unit).hoistDefinitions},
	{name: "findVolatileFields", run: (*unit).findVolatileFields},
	{name: "hoistLoopTests", run: (*unit).hoistLoopTests},
	simplify,
	{name: "settleRoots", run: (*unit).settleRoots},
	{name: "hoistChoices", run: (*unit).hoistChoices},
	{name: "markWaitingLoops", run: (*unit).markWaitingLoops},
	{name: "planCombining", run: (*unit).planCombining},
	{name: "planRegions", run: (*unit).planRegions},
	{name: "separateCounters", run: (*unit).separateCounters},
	{name: "propagate", run: (*unit).propagate}, // what comes from such a counter needs no home either
	{name: "separateOneStep", run: (*unit).separateOneStep},
	{name: "interchange", run: (*unit).interchange},

	// From one thread to one block.
	{name: "cut", run: (*unit).cut},
	{name: "save", run: (*unit).save},
	{name: "shortenAtExits", run: (*unit).shortenAtExits},
	{name: "trackExits", run: (*unit).trackExits},

	// The program of one block.
	tidy,
	{name: "planMerging", run: (*unit).planMerging},
	{name: "version", run: (*unit).version},
	{name: "merge", run: (*unit).merge},
	{name: "fission", run: (*unit).fission},
	{name: "combine", run: (*unit).combine},
	tidy,
	{name: "unrollForNeighbours", run: (*unit).unrollForNeighbours},
	{name: "hoistExpressions", run: (*unit).hoistExpressions},
	{name: "unrollSmallLoops", run: (*unit).unrollSmallLoops},
	tidy,
}

// simplify cleans up the program of one thread, and tidy that of one block.
var (
	simplify = pass{name: "simplify", group: []pass{
		{name: "absorbReturns", run: (*unit).absorbReturns},
		{name: "structure", run: (*unit).structure},
		{name: "propagate", run: (*unit).propagate},
		{name: "foldRanges", run: (*unit).foldRanges},
		{name: "structure", run: (*unit).structure},
		{name: "removeDead", run: (*unit).removeDead},
		{name: "findTernaries", run: (*unit).findTernaries},
		{name: "nestConditions", run: (*unit).nestConditions},
		{name: "removeRedundant", run: (*unit).removeRedundant},
	}}
	tidy = pass{name: "tidy", group: []pass{
		{name: "propagate", run: (*unit).propagate},
		{name: "foldRanges", run: (*unit).foldRanges},
		{name: "structure", run: (*unit).structure},
		{name: "removeDead", run: (*unit).removeDead},
	}}
)

// order says which passes must have run for the last time before which others first run, and why. A test holds it.
var order = []struct{ first, then, why string }{
	{"splitAggregates", "hoistDefinitions", "an array's parts are defined in Body, and can be hoisted one by one"},
	{"unrollForArrays", "markWaitingLoops", "only the loops that remain need to poll"},
	{"findRank", "settleShape", "a kernel that reads only its rank is flat"},
	{"settleShape", "hoistDefinitions", "BlockDim is replaced only in Body"},
	{"settleShape", "planRegions", "warps take turns only in a flat block"},
	{"findVolatileFields", "hoistLoopTests", "a load that polls must stay in its loop"},
	{"hoistLoopTests", "markWaitingLoops", "a loop whose bound is known need not poll"},
	{"markWaitingLoops", "planCombining", "an atomic cannot be put off if a loop may wait for it"},
	{"markWaitingLoops", "planRegions", "a Yield is a wait, and needs a Machine"},
	{"planCombining", "cut", "the calls that cut adds would pass for calls that may synchronize"},
	{"removeRedundant", "planRegions", "it does not look into Machines or thread loops"},
	{"planRegions", "interchange", "a loop inside a Machine must be left alone, and a trial needs no plan"},
	{"planRegions", "separateCounters", "planning knows a walk by its one counter"},
	{"separateCounters", "interchange", "a loop that starts at such a counter is then seen to start at the rank"},
	{"separateOneStep", "interchange", "it copies the loop as it was written"},
	{"interchange", "cut", "its trial is a Wait"},
	{"cut", "save", "the cuts decide which variables need a home"},
	{"save", "trackExits", "a home is stored after the top-level statement that assigns it, which a Break could skip"},
	{"save", "shortenAtExits", "as for trackExits"},
	{"shortenAtExits", "trackExits", "a Return that is left needs flags"},
	{"trackExits", "version", "a fast loop takes it that no thread has exited"},
	{"planMerging", "version", "the test before a fast loop must cover the wide block"},
	{"version", "merge", "only a loop that has no guard can be wide"},
	{"version", "fission", "only work that has no guard can have its own loop"},
	{"fission", "combine", "only the part that adds need be written twice"},
	{"version", "hoistExpressions", "a condition on the thread's index must still be in one piece"},
	{"hoistDefinitions", "settleRoots", "a shared array, or a cast, is a constant of the launch only once it is in Setup"},
	{"hoistChoices", "planRegions", "it does not keep out of Machines"},
	{"unrollForNeighbours", "hoistExpressions", "an index must still show how it depends on the thread"},
	{"version", "unrollSmallLoops", "a loop is small once its guards have gone"},
}

// Run rewrites k in place. It panics if k, or what any pass makes of it, is not valid IR.
func Run(k *ir.Kernel) []Note {
	u := newUnit(k)
	u.verify("lowering")
	for _, p := range passes {
		u.apply(p)
	}
	return u.notes
}

// apply runs a pass, and reports whether it changed the program's size.
func (u *unit) apply(p pass) (resized bool) {
	if p.run != nil {
		size := u.size()
		p.run(u)
		u.verify(p.name)
		return size != u.size()
	}
	for again := true; again; {
		again = false
		for _, step := range p.group {
			// A group inside a group has already run until it had no more to do.
			if u.apply(step) && step.run != nil {
				again, resized = true, true
			}
		}
	}
	return resized
}

func (u *unit) verify(after string) {
	if err := ir.Verify(u.Kernel, u.form); err != nil {
		panic(fmt.Errorf("after %s: %w", after, err))
	}
}
