package passes

import (
	"fmt"
	"go/token"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/ranges"
)

// A Note says what a pass did, or what kept it from doing better.
type Note struct {
	Pos  token.Pos // may be invalid
	Text string
}

// A unit is a kernel on its way through the passes. It holds what one pass has decided and a later one
// carries out, and never the result of an analysis.
type unit struct {
	*ir.Kernel
	form  ir.Form
	notes []Note

	// The running threads have ranks from first up to end. dense says that all of
	// those run; otherwise exited, which has an element for each thread, says which do not.
	first, end, dense, exited *ir.Var

	// usual, if not nil, chooses between the program of most blocks and that of the rest. If usualHasWholeWarps
	// is set, the width of the former is a multiple of the warp's.
	usual              *ir.If
	usualHasWholeWarps bool

	merging *merging // nil unless neighbouring blocks may run as one

	rare   []rarity            // the conditions that fast loops take to be false
	ragged []*ir.Var           // the counters of loops whose last step is at an edge in every block
	turns  map[*ir.Label]bool  // of the Blocks that are one warp's turn
	pinned varSet              // the variables whose homes the block's own code reads
	homes  map[*ir.Var]*ir.Var // the per-thread arrays of the variables that have one
	shadow map[*ir.Var]*shadow // the private copies of buffers that are only added to
}

// A varSet is a set of variables.
type varSet = map[*ir.Var]bool

func newUnit(k *ir.Kernel) *unit {
	return &unit{
		Kernel: k,
		first:  blockVar("first", ir.Int),
		end:    blockVar("end", ir.Int),
		dense:  blockVar("dense", ir.Bool),
		turns:  map[*ir.Label]bool{},
		pinned: varSet{},
		homes:  map[*ir.Var]*ir.Var{},
		shadow: map[*ir.Var]*shadow{},
	}
}

func (u *unit) note(pos token.Pos, format string, args ...any) {
	if n := (Note{pos, fmt.Sprintf(format, args...)}); !slices.Contains(u.notes, n) {
		u.notes = append(u.notes, n)
	}
}

// all returns the statements of Setup and then those of Body.
func (u *unit) all() []ir.Stmt { return slices.Concat(u.Setup, u.Body) }

func (u *unit) size() int { return count(u.Setup) + count(u.Body) }

// require adds a check that a launch must pass to run compiled.
func (u *unit) require(check ir.Routine, arg ir.Expr) {
	u.Setup = append(u.Setup, ir.NewOp(check, ir.Faults, arg))
}

// ranges bounds the kernel's integers, for any launch.
func (u *unit) ranges() ranges.Table {
	const mostBlocks = 1<<31 - 1
	index, size := ranges.Interval{Hi: ir.MaxThreads - 1}, ranges.Interval{Lo: 1, Hi: ir.MaxThreads}
	seeds := ranges.Table{u.Rank: index, u.Size: size, u.first: rankOrEnd, u.end: rankOrEnd}
	for d := range 3 {
		seeds[u.Thread[d]] = index
		seeds[u.BlockDim[d]] = size
		seeds[u.BlockIdx[d]] = ranges.Interval{Hi: mostBlocks}
		seeds[u.GridDim[d]] = ranges.Interval{Lo: 1, Hi: mostBlocks}
	}
	return ranges.Find(u.all(), seeds)
}

// rankOrEnd bounds either end of a thread loop.
var rankOrEnd = ranges.Interval{Hi: ir.MaxThreads}

// maxModest bounds the ints that are modest: so far from wrapping that sums of a few of them need no check.
const maxModest = 1 << 52

func isModest(r ranges.Interval) bool {
	return r.Within(ranges.Interval{Lo: -maxModest, Hi: maxModest})
}

// launchConstants returns the variables that have one value throughout a launch.
func (u *unit) launchConstants() varSet {
	set := ir.Assigned(u.Setup...)
	for _, v := range slices.Concat(u.BlockDim[:], u.GridDim[:], []*ir.Var{u.Size, u.Receiver}) {
		set[v] = true
	}
	return set
}

// constantDefinitions returns the value of each variable that is assigned once, from others like it.
func (u *unit) constantDefinitions() map[*ir.Var]ir.Expr { return u.definedWithout(u.IsThreadIndex) }

// threadDefinitions is constantDefinitions, with those that also depend on the thread's index.
func (u *unit) threadDefinitions() map[*ir.Var]ir.Expr { return u.definedWithout(in(nil)) }

func (u *unit) definedWithout(excluded func(*ir.Var) bool) map[*ir.Var]ir.Expr {
	n, defs := definitions(u.all()...), map[*ir.Var]ir.Expr{}
	changes := func(v *ir.Var) bool { return n[v] > 0 && defs[v] == nil || excluded(v) }
	for s := range ir.All(u.all()...) {
		if v, value := wholeAssign(s); v != nil && n[v] == 1 && !ir.AnyVar(value, changes) {
			defs[v] = value
		}
	}
	return defs
}

// expanded replaces the variables of e by their definitions, and so on in those, but for the ones that it is to keep.
func expanded(e ir.Expr, defs map[*ir.Var]ir.Expr, keep func(*ir.Var) bool) ir.Expr {
	const largest = 200 // definitions that each use the last twice would grow without bound
	expands := func(v *ir.Var) bool { return defs[v] != nil && !keep(v) }
	for ir.AnyVar(e, expands) && ir.Size(e) <= largest {
		e = ir.Substitute(e, func(v *ir.Var) ir.Expr {
			if expands(v) {
				return defs[v]
			}
			return nil
		})
	}
	return e
}
