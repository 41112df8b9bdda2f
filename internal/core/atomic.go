package core

import (
	"fmt"

	"github.com/simt/simt/grid/half"
)

// A Scope is the set of threads that an atomic or a fence reaches.
type Scope uint8

// The scopes, narrowest first.
const (
	BlockScope Scope = iota + 1
	DeviceScope
	SystemScope
)

func (s Scope) String() string { return [...]string{"no scope", "block", "device", "system"}[s] }

// An Order is a memory order.
type Order uint8

// The memory orders.
const (
	Relaxed Order = iota
	Acquire
	Release
	AcqRel
	SeqCst
)

func (o Order) String() string {
	return [...]string{"relaxed", "acquire", "release", "acq_rel", "seq_cst"}[o]
}

// Acquires reports whether o includes an acquire.
func (o Order) Acquires() bool { return o == Acquire || o >= AcqRel }

// Releases reports whether o includes a release.
func (o Order) Releases() bool { return o >= Release }

// An Option of package atomics is a Scope, or OrderOption plus an Order.
const OrderOption = 8

// ParseOptions reads at most one scope and one order. Absent ones are 0 and the given default.
func ParseOptions[O ~uint8](opts []O, order Order) (Scope, Order, error) {
	var scope Scope
	ordered := false
	for _, o := range opts {
		switch s, r := Scope(o), Order(o-OrderOption); {
		case s >= BlockScope && s <= SystemScope:
			if scope != 0 && scope != s {
				return 0, 0, Errorf(BadArgument, "two scopes: %v and %v", scope, s)
			}
			scope = s
		case r <= SeqCst:
			if ordered && order != r {
				return 0, 0, Errorf(BadArgument, "two memory orders: %v and %v", order, r)
			}
			order, ordered = r, true
		default:
			return 0, 0, Errorf(BadArgument, "%d is not an option of package atomics", uint8(o))
		}
	}
	return scope, order, nil
}

// An AtomicOp is an atomic operation.
type AtomicOp uint8

// The atomic operations.
const (
	OpLoad AtomicOp = iota
	OpStore
	OpExch
	OpCAS
	OpAdd
	OpSub
	OpMin
	OpMax
	OpAnd
	OpOr
	OpXor
	OpInc
	OpDec
)

func (op AtomicOp) String() string {
	return [...]string{
		"atomics.Load", "atomics.Store", "atomics.Exch", "atomics.CAS", "atomics.Add", "atomics.Sub", "atomics.Min",
		"atomics.Max", "atomics.And", "atomics.Or", "atomics.Xor", "atomics.Inc", "atomics.Dec",
	}[op]
}

// A Numeric says how an atomic reads its bits.
type Numeric uint8

// The kinds of number.
const (
	Unsigned Numeric = iota // and anything that is no number
	Signed
	Float // IEEE, of 2, 4 or 8 bytes
	BFloat
)

// NumericOf returns the kind of number that T is.
func NumericOf[T ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~float32 | ~float64]() Numeric {
	var zero T
	switch {
	case (zero+1)/2 != 0:
		return Float
	case zero-1 < 0:
		return Signed
	case SizeOf[T]() == 2:
		return halfNumeric(zero)
	}
	return Unsigned
}

func halfNumeric(v any) Numeric {
	switch v.(type) {
	case half.Float16:
		return Float
	case half.BFloat16:
		return BFloat
	}
	return Unsigned
}

// Bits is a value of up to 16 bytes, padded with zeros.
type Bits struct{ Lo, Hi uint64 }

// An Atomic is one atomic operation. Its Size is 1, 2, 4, 8 or 16, and divides its address.
type Atomic struct {
	Access
	Op             AtomicOp
	Numeric        Numeric
	Scope          Scope
	Order          Order
	Value, Compare Bits // Compare is set for OpCAS only
}

// Check says why no CUDA device could do a.
func (a *Atomic) Check() error {
	ok := a.Size == 4 || a.Size == 8
	switch a.Op {
	case OpLoad, OpStore:
		ok = ok || a.Size == 1 || a.Size == 2 || a.Size == 16
		if (a.Op == OpLoad && a.Order == Release) || (a.Op == OpStore && a.Order == Acquire) || a.Order == AcqRel {
			return Errorf(BadArgument, "%v cannot have order %v", a.Op, a.Order)
		}
	case OpCAS:
		ok = ok || a.Size == 2 || a.Size == 16
	case OpAdd, OpSub:
		ok = ok || a.Numeric >= Float
	}
	switch {
	case !ok:
		return OnBuffer(a.Mem.Name, Errorf(Unsupported, "CUDA has no %v for this type of size %d", a.Op, a.Size))
	case (a.Offset|int(Address(a.Mem.Data))&7)&(a.Size-1) != 0:
		return OnBuffer(a.Mem.Name, Errorf(Misaligned, "%v of %d bytes at byte offset %d", a.Op, a.Size, a.Offset))
	}
	return nil
}

// DoAtomic checks and carries out t.Atomic, and returns the old value.
func (t *Thread) DoAtomic() Bits {
	a := &t.Atomic
	if err := a.Check(); err != nil {
		t.Fail(a.Op.String(), err)
	}
	if a.Op != OpLoad {
		t.CheckWritable("atomic", a.Access)
	}
	if need, what := a.needs(); t.Launch.Device.Arch.Capability < need {
		t.Require(need, fmt.Sprintf("%v %s", a.Op, what))
	}
	return t.Exec.Atomic(t, a)
}

// needs returns the compute capability that a needs, and why. Orders need none:
// before Volta, CUDA builds them from fences.
func (a *Atomic) needs() (capability int, what string) {
	adds := a.Op == OpAdd || a.Op == OpSub
	switch {
	case a.Op <= OpStore:
		return 0, ""
	case a.Size == 16:
		return 90, "of 16 bytes"
	case a.Numeric == BFloat:
		return 90, "of bfloat16"
	case a.Size == 2:
		return 70, "of 2 bytes"
	case adds && a.Numeric == Float && a.Size == 8:
		return 60, "of float64"
	case a.Scope == BlockScope:
		return 60, "at block scope"
	case a.Scope == SystemScope:
		return 60, "at system scope"
	}
	return 0, ""
}
