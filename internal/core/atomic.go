package core

import (
	"cmp"
	"fmt"

	"github.com/simt/simt/internal/op"
)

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

// An Option of package atomics is the [op.Scope.Option] of a scope, or OrderOption plus an Order.
const OrderOption = 8

// ParseOptions reads at most one scope and one order. Absent ones are 0 and the given default.
func ParseOptions[O ~uint8](opts []O, order Order) (op.Scope, Order, error) {
	var scope op.Scope
	ordered := false
	for _, o := range opts {
		switch s, r := op.ScopeOf(uint8(o)), Order(o-OrderOption); {
		case s != 0:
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
		return HalfNumeric(zero)
	}
	return Unsigned
}

// Bits is a value of up to 16 bytes, padded with zeros.
type Bits struct{ Lo, Hi uint64 }

// An Atomic is one atomic operation. Its Size is 1, 2, 4, 8 or 16, and divides its address.
type Atomic struct {
	Access
	Op             op.ID
	Numeric        Numeric
	Scope          op.Scope
	Order          Order
	Value, Compare Bits // Compare is set for op.CAS only
}

// Check says why no CUDA device could do a.
func (a *Atomic) Check() error {
	ok := a.Size == 4 || a.Size == 8
	switch a.Op {
	case op.Load, op.Store:
		ok = ok || a.Size == 1 || a.Size == 2 || a.Size == 16
		if (a.Op == op.Load && a.Order == Release) || (a.Op == op.Store && a.Order == Acquire) || a.Order == AcqRel {
			return Errorf(BadArgument, "%v cannot have order %v", a.Op, a.Order)
		}
	case op.CAS:
		ok = ok || a.Size == 2 || a.Size == 16
	case op.Add, op.Sub:
		ok = ok || a.Numeric >= Float
	}
	switch {
	case !ok:
		return OnBuffer(a.Mem.Name, Errorf(Unsupported, "CUDA has no %v for this type of size %d", a.Op, a.Size))
	case !a.isAligned():
		return OnBuffer(a.Mem.Name, Errorf(Misaligned, "%v of %d bytes at byte offset %d", a.Op, a.Size, a.Offset))
	}
	return nil
}

func (a *Atomic) isAligned() bool { return (a.Offset|int(Address(a.Mem.Data))&7)&(a.Size-1) == 0 }

// DoAtomic checks and carries out t.Atomic, and returns the old value.
func (t *Thread) DoAtomic() Bits {
	a := &t.Atomic
	if a.Size == 4 && a.Order == Relaxed && a.Scope == op.DeviceScope && a.isAligned() && !a.Mem.ReadOnly {
		return t.Exec.Atomic(t, a) // every card has all of these
	}
	if err := a.Check(); err != nil {
		t.Fail(a.Op.String(), err)
	}
	if a.Op != op.Load {
		t.CheckWritable("atomic", a.Access)
	}
	if need, what := a.needs(); t.Launch.Device.Arch.Capability < need {
		t.Require(need, fmt.Sprintf("%v %s", a.Op, cmp.Or(what, fmt.Sprintf("at %v scope", a.Scope))))
	}
	return t.Exec.Atomic(t, a)
}

// needs returns the compute capability that a needs, and why if it is not for the scope. Orders
// need none: before Volta, CUDA builds them from fences.
func (a *Atomic) needs() (capability int, what string) {
	adds := a.Op == op.Add || a.Op == op.Sub
	switch {
	case a.Scope == op.ClusterScope:
		return a.Scope.Capability(), ""
	case a.Op == op.Load || a.Op == op.Store:
		return 0, ""
	case a.Size == 16:
		return 90, "of 16 bytes"
	case a.Size == 2: // before 9.0 CUDA adds bfloat16 in a CAS loop, which needs no more than this
		return 70, "of 2 bytes"
	case adds && a.Numeric == Float && a.Size == 8:
		return 60, "of float64"
	}
	return a.Scope.Capability(), ""
}
