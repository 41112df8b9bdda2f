package ir

import (
	"go/token"
	"go/types"

	"github.com/simt/simt/internal/op"
)

// A Kernel is one kernel, at one instantiation.
type Kernel struct {
	// Setup runs once before a worker's first block, and Body for each block.
	// Setup holds only uniform statements.
	Setup, Body []Stmt

	// Thread is ThreadIdx, and Rank the thread's linear index in its block.
	// They are ints that no statement assigns: each Threads loop sets them.
	Thread [3]*Var
	Rank   *Var

	// Dims is how many of ThreadIdx's components the kernel tells apart. When it
	// is 1, only Rank is used: it is Thread[0] as well, and runs up to Size.
	Dims int

	// The launch's shape, as uniform ints. Size is the number of threads in a
	// block, which is at most MaxThreads.
	BlockIdx, BlockDim, GridDim [3]*Var
	Size                        *Var

	// Receiver is the kernel value, as Run receives it.
	Receiver *Var
}

// MaxThreads is the most threads that a block can have.
const MaxThreads = 1024

// A Stmt is a statement. Its Site, if it has one, is the user's line that it comes from: see [SiteOf].
type Stmt interface{ stmt() }

// An Assign is Dst = Src. Dst is a variable, or a chain of Field and Index that starts at one.
type Assign struct {
	Dst, Src Expr
	Site     token.Pos
}

// A Load is Dst = Mem[Index]. Mem is a slice that the whole block shares, and
// Index is an int in its range. Slices may overlap.
type Load struct {
	Dst, Mem *Var
	Index    Expr
	Site     token.Pos

	// Volatile says that other threads, or the host, may store there meanwhile.
	Volatile bool
}

// A Store is Mem[Index] = Value.
type Store struct {
	Mem          *Var
	Index, Value Expr
	Site         token.Pos

	// Volatile says that other threads, or the host, may access the element meanwhile.
	Volatile bool
}

// An Update is a relaxed call of package atomics on Mem[Index], which is a number of 4 or 8 bytes, or a half that it
// adds to. Threads may meet at an index. It needs no bus lock if Mem is Shared; and where it adds floats, which round
// otherwise in global memory, Mem is Shared unless it is global for all threads.
type Update struct {
	Op           op.ID // never Sub, which is an Add
	Old          *Var  // receives the old value; may be nil
	Mem          *Var
	Index, Value Expr // the Value of a Load is zero
	Compare      Expr // nil but for a CAS
	Site         token.Pos
}

// AddsFloats reports whether s is an addition that rounds, so that the order of the threads shows in the sum.
func (s *Update) AddsFloats() bool {
	t := s.Value.Type()
	return s.Op == op.Add && (Is(t, types.IsFloat) || IsHalf(t))
}

// A Guard does nothing if Cond holds. Otherwise it runs Fail, which does not return.
type Guard struct {
	Cond Expr
	Fail *Op
}

// A Handle is one of the two values that all generated code has in reach.
type Handle int

// The handles.
const (
	TheThread Handle = iota // the *grid.Thread, set to the current thread
	TheBlock                // the runtime's *Block
)

// An If is an if statement.
type If struct {
	Cond       Expr
	Then, Else []Stmt
	Site       token.Pos
}

// A Loop is "for Cond { Body }".
type Loop struct {
	Label *Label
	Cond  Expr
	Body  []Stmt
	Site  token.Pos
	From  *Caller

	// Poll says that the loop may run for long, so each iteration must check that the launch is not cancelled.
	Poll bool

	// Sweeps says that it passes once over some memory, so it is enough to check as it starts.
	Sweeps bool
}

// A Block runs Body once. It exists to be left by a Break.
type Block struct {
	Label *Label
	Body  []Stmt
}

// A Label identifies a Loop or a Block.
type Label struct{ Name string }

// A Break leaves the Loop or Block around it that has the label.
type Break struct{ Label *Label }

// A Return ends the thread. Outside any thread loop, it ends the block.
type Return struct{}

// A Wait is a point at which a thread needs others: a barrier or a warp call.
// Waits exist only until the kernel is cut, and in a Threads that is in Lockstep.
type Wait struct {
	Why    WaitReason
	Device op.ID // op.None unless Why is ForDevice
	Dst    *Var  // may be nil
	Site   token.Pos
	From   *Caller

	// The operands that the operation has; the rest are nil. Lane is also a
	// shuffle's delta or lane mask. Votes and reductions take and give a Word;
	// a counting barrier takes one, and gives the int that it counted.
	Mask, Value, Lane, Width Expr
}

// A WaitReason says who asked for a Wait.
type WaitReason uint8

// The reasons.
const (
	ForDevice WaitReason = iota // the kernel, by calling the library
	Yield                       // a loop that polls, and lets the other threads run before it looks again
	Trial                       // a thread loop that may give up; the result is the thread at which it did, or -1
)

// IsBarrier reports whether w waits for the whole block, at least.
func (w *Wait) IsBarrier() bool { return w.Why == Trial || w.Device.Info().Meets >= op.WholeBlock }

// IsWarpCall reports whether w waits for lanes of its own warp.
func (w *Wait) IsWarpCall() bool { return w.Device.Info().Meets == op.Lanes }

// String names what w waits for.
func (w *Wait) String() string { return [...]string{w.Device.String(), "Yield", "Trial"}[w.Why] }

// A Threads runs Body for each thread whose index lies in [Lo, Hi) in each of
// the kernel's Dims, in order of rank. The bounds are uniform, lie within the
// block, and may be empty.
//
// Nothing leaves Body but through memory: the variables that it assigns are its
// own, and those that it only reads are uniform scalars and slices.
// A value that outlives the loop is stored in a Shared slice at Rank. Body has
// no Wait and no Return, and its Breaks stay inside it.
//
// No thread depends on another's plain accesses within one Threads, so they may
// run in any order or at once, provided that the lowest thread's fault is the one reported.
type Threads struct {
	Lo, Hi [3]Expr
	Body   []Stmt

	// Step, if set, makes the loop take only every Step-th thread from Lo[0]. Such a loop is offered to no Backend.
	Step Expr

	// Cold marks the fully checked twin of a faster loop, which runs at the edges of the data.
	Cold bool

	// AtEdges says that a Cold loop runs in every block along those edges, and so is worth offering to a Backend.
	AtEdges bool

	// Trial says that the loop may give up at a thread that has done nothing yet, and leave the rest to other code.
	Trial bool

	// Lockstep says that Body keeps its warp calls, which all the lanes of a warp reach together, with full masks.
	// Only a Backend can run such a loop, for whole warps. Otherwise it gives up as a Trial does, but at its first
	// thread. It also gives up if a Guard fails, and the code that takes over then meets that fault.
	Lockstep bool

	// Spare says that most launches never run it.
	Spare bool
}

// A Machine runs Body for each live thread, as resumable state: a thread stops
// at each Wait until the threads that it needs arrive.
type Machine struct {
	Body []Stmt
	End  *Wait // the barrier that follows it, for reports; nil if Body ends by returning

	// Why says what calls for it.
	Why Verdict

	// Spare says that most launches never run it.
	Spare bool
}

func (*Assign) stmt()  {}
func (*Load) stmt()    {}
func (*Store) stmt()   {}
func (*Update) stmt()  {}
func (*Guard) stmt()   {}
func (*Op) stmt()      {}
func (*If) stmt()      {}
func (*Loop) stmt()    {}
func (*Block) stmt()   {}
func (*Break) stmt()   {}
func (*Return) stmt()  {}
func (*Wait) stmt()    {}
func (*Threads) stmt() {}
func (*Machine) stmt() {}

// A Backend offers faster code for thread loops.
type Backend interface {
	// Threads is called for each loop that is not Cold, or is AtEdges. It returns "" to decline.
	// Otherwise it returns Go statements, which run just before the scalar loop,
	// with the bounds in the int variables lo[d] and hi[d], for d below k.Dims.
	// They may run a prefix of the threads, and then raise lo[k.Dims-1] past it:
	// the scalar loop runs the rest.
	Threads(k *Kernel, loop *Threads, lo, hi [3]string, g GoScope) (code string, why Verdict)

	// Files returns what the package needs for the code offered so far. Each key
	// is the end of a file name, such as "amd64.s".
	Files() (map[string][]byte, error)
}

// A Verdict says what was done with some code, or what prevented better, in words for the kernel's author.
type Verdict struct {
	Text string
	Site token.Pos // the line to blame; may be invalid
	Few  bool      // so few threads run the code that its speed hardly matters
}

// A GoScope spells things as the generated Go file does.
type GoScope interface {
	Expr(e Expr) string
	Type(t types.Type) string
	// Stmt returns Go for a block-level statement, such as a Threads.
	Stmt(s Stmt) string
	Handle(h Handle) string
	// Import returns the name under which the file imports a package.
	Import(path string) string
}
