package ir

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/simt/simt/internal/op"
)

// An Op is a call that the compiler does not look into. It reads Args, assigns Dsts, and runs as the current thread.
type Op struct {
	Dsts []*Var
	Args []Expr // without the thread and the block, which are always in reach

	Routine  Routine
	Device   op.ID        // the library's operation that it performs, or has a part in
	TypeArgs []types.Type // those that Go cannot infer
	Spread   bool         // the last of Args is the slice of a variadic parameter

	// Text is the user's own Go, which only package emit reads: all of a UserCode, or the function that
	// grid.Field takes. Its parts are a string, an [Arg], a types.Type or a package-level types.Object.
	Text []any

	Effect Effect
	Site   token.Pos // the line that a fault reports
	From   *Caller
}

// An Arg is a place in an Op's Text for the operand that has this index.
type Arg int

// NewOp returns a call of one of the runtime's routines.
func NewOp(r Routine, effect Effect, args ...Expr) *Op {
	return &Op{Routine: r, Effect: effect, Args: args}
}

// Into sets the variables that o assigns, and returns o.
func (o *Op) Into(dsts ...*Var) *Op {
	o.Dsts = dsts
	return o
}

// WithText adds to o's Text, and returns o. The parts that are expressions become operands.
func (o *Op) WithText(parts ...any) *Op {
	for _, part := range parts {
		// An Object has a method Type too.
		_, isObject := part.(types.Object)
		if e, ok := part.(Expr); ok && !isObject {
			part = Arg(len(o.Args))
			o.Args = append(o.Args, e)
		}
		o.Text = append(o.Text, part)
	}
	return o
}

// Clone returns a copy of o that can be changed without changing o.
func (o *Op) Clone() *Op {
	c := *o
	c.Dsts = slices.Clone(o.Dsts)
	c.Args = slices.Clone(o.Args)
	return &c
}

// IsParameter reports whether o gives the memory of the kernel's field Args[0].
func (o *Op) IsParameter() bool { return o.Routine == Plain || o.Routine == Writable }

// String names what o calls.
func (o *Op) String() string {
	switch {
	case o.Routine == Library:
		return o.Device.String()
	case o.Device != op.None:
		return o.Routine.String() + "<" + o.Device.String() + ">"
	}
	return o.Routine.String()
}

// An Effect bounds what an Op does. Each includes those before it.
type Effect int

// The effects.
const (
	Computes Effect = iota // the results depend only on the operands
	Faults                 // may fault, for some operands
	Reads                  // reads memory that no thread writes without a barrier between
	Writes                 // does anything except wait for another thread
	Polls                  // may see what another running thread writes
)

// EffectOf returns the effect of a call of the library that waits for no other thread.
func EffectOf(id op.ID) Effect {
	switch effect := id.Info().Effect; {
	case effect.Has(op.Polls | op.Orders), id.Info().Class == op.Access: // the buffer may be volatile
		return Polls
	case effect.Has(op.Writes | op.Prints):
		return Writes
	case effect.Has(op.Reads):
		return Reads
	case effect.Has(op.Faults):
		return Faults
	}
	return Computes
}

// A Routine is what an Op calls. Package genv1 says what each of the runtime's does.
type Routine uint8

// The routines.
const (
	UserCode Routine = iota // the Op's Text
	Library                 // the library's own function for the Op's Device; a method's receiver is Args[0]

	// Memory.
	Plain         // the memory of one of the kernel's fields, which must be alive and this device's
	Writable      // the same, and not constant
	SharedElems   // the memory of a shared array
	UnknownElems  // memory that may be volatile, freed or foreign
	ArgumentPos   // where one of the kernel's fields points in its window, which is within 1<<48 of the start
	VolatileElems // its operand, which is then accessed as volatile; lowering leaves none
	PerThread
	Interleaved // an array for each thread, of the length that its operand gives
	Combine
	Watch
	New

	// What a launch must satisfy.
	Require
	RequirePlain  // one of the kernel's fields is not volatile
	AdmitVolatile // every access to one of the kernel's fields is marked as volatile
	Decline       // its operand is a fusion.Builds
	RequireDims
	RequireCooperative
	RequireValue
	RequireLayout
	Bias

	// Faults.
	BadLoad
	BadStore
	BadIndex
	BadSlice
	RangeEnded

	// The block's part in a Wait that all its running threads reach together.
	SyncGrid
	ClusterBarrier // Device says which operation on it
	Count
	Active
	Exchange
	Collect
	Match
	Tensor

	// Which threads run.
	Exited
	Live
	NextWarp
	Spin // lets other blocks run; a block needs it only once
	Bail // the Fail of a Guard that ends the Threads around it, and leaves the thread to other code
	Bailed
	Stall // a thread of a Threads, in a loop that polls, may be left to the Machine that follows
	Stalled
	OfferedBlocks // how many blocks along x are to run as one, of the most that its operand allows
	RefuseBlocks

	// A thread of a Machine.
	Resumed
	Exit
	Leave
	Park
	ParkYield
	ParkShuffle
	ParkMatch
	ParkTensor
	Result
	Shuffled

	// Routines is how many there are.
	Routines
)

var routineNames = [Routines]string{
	"Go", "Library", "Plain", "Writable", "SharedElems", "UnknownElems", "ArgumentPos", "VolatileElems",
	"PerThread", "Interleaved", "Combine", "Watch", "New", "Require", "RequirePlain", "AdmitVolatile", "Decline",
	"RequireDims", "RequireCooperative",
	"RequireValue", "RequireLayout", "Bias", "BadLoad", "BadStore", "BadIndex", "BadSlice", "RangeEnded", "SyncGrid", "ClusterBarrier", "Count",
	"Active", "Exchange", "Collect", "Match", "Tensor", "Exited", "Live", "NextWarp", "Spin", "Bail", "Bailed",
	"Stall", "Stalled", "OfferedBlocks", "RefuseBlocks", "Resumed",
	"Exit", "Leave", "Park", "ParkYield", "ParkShuffle", "ParkMatch", "ParkTensor", "Result", "Shuffled",
}

func (r Routine) String() string { return routineNames[r] }
