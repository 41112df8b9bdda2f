package check

import (
	"math/bits"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// An id names a thread. A launch has consecutive ones, by block and then by thread.
type id uint64

// A stamp is a time and, below it, the slot of a stack. Stamps compare as their times do.
type stamp uint64

const stackBits = 20

func stampOf(at *event.At) stamp {
	if at.Stack == nil {
		return stamp(at.Seq) << stackBits
	}
	return stampAt(at.Seq, at.Stack)
}

func stampAt(time event.Seq, stack *event.Stack) stamp {
	s := stamp(time) << stackBits
	if stack.Slot < 1<<stackBits {
		s |= stamp(stack.Slot)
	}
	return s
}

func (s stamp) time() event.Seq     { return event.Seq(s >> stackBits) }
func (s stamp) stackSlot() int      { return int(s & (1<<stackBits - 1)) }
func (s stamp) stack() *event.Stack { return event.StackAt(s.stackSlot()) }

// endOf returns the last stamp of a time.
func endOf(time event.Seq) stamp { return stamp(time+1)<<stackBits - 1 }

// A record is one operation of one thread, in 16 bytes that hold no pointer. The zero record is none.
type record struct {
	stamp
	bits uint64 // the thread's id, and above it the fields below
}

const (
	idBits     = 45
	opShift    = idBits
	modeShift  = opShift + 7
	scopeShift = modeShift + 2
	orderShift = scopeShift + 3
	sizeShift  = orderShift + 3

	// marked is set on a plain store that its thread's recent loads feed, on a
	// plain load that repeats its thread's last, and on an atomic that changed nothing.
	marked = 1 << 63
)

// Every operation and scope fits its field, and every class its set.
const (
	_ = uint(1<<(modeShift-opShift) - int(op.Count))
	_ = uint(1<<(orderShift-scopeShift) - 1 - op.Scopes)
	_ = classSet(1 << (classes - 1))
)

// opFree stands for the host's Free, which is no device operation.
const opFree = op.None

func newRecord(at *event.At, who id, operation op.ID, mode core.Mode) record {
	return record{stampOf(at), uint64(who) | uint64(operation)<<opShift | uint64(mode)<<modeShift}
}

// strengthen gives r a scope, an order and a size.
func (r *record) strengthen(scope op.Scope, order core.Order, size int) {
	r.bits |= uint64(scope)<<scopeShift | uint64(order)<<orderShift | uint64(bits.TrailingZeros(uint(size|1<<7)))<<sizeShift
}

func (r record) who() id           { return id(r.bits & (1<<idBits - 1)) }
func (r record) op() op.ID         { return op.ID(r.bits >> opShift & 127) }
func (r record) mode() core.Mode   { return core.Mode(r.bits >> modeShift & 3) }
func (r record) scope() op.Scope   { return op.Scope(r.bits >> scopeShift & 7) }
func (r record) order() core.Order { return core.Order(r.bits >> orderShift & 7) }
func (r record) isMarked() bool    { return r.bits&marked != 0 }

// size returns the greatest power of two that divides the size of a strong access.
func (r record) size() int { return 1 << (r.bits >> sizeShift & 7) }

func (r record) isFence() bool   { return r.op().Info().Class == op.Fence }
func (r record) isMeeting() bool { return r.op().Info().Meets != op.Alone }

// changesSoFar returns how many values the plain stores of its launch have given the place of a plain store, up to manyChanges.
// It takes the bits in which a strong access has its size.
func (r record) changesSoFar() uint64 { return r.bits >> sizeShift & 7 }

// manyChanges is more than a first value, and then a mark.
const manyChanges = 3

func (r record) combines() bool { return combines(r.op()) }

// combines reports whether an access is an atomic that computes its value from the old one, as counters do and flags do not.
func combines(id op.ID) bool {
	switch id {
	case op.Load, op.Store, op.Exch, op.CAS:
		return false
	case op.Add, op.Sub, op.Min, op.Max, op.And, op.Or, op.Xor, op.Inc, op.Dec:
		return true
	default:
		panic(op.Unhandled(id))
	}
}

// These are for accesses, where they spare the hot path a look at the table. A test holds them to it.
func (r record) writes() bool  { return r.op() != op.Load }
func (r record) reads() bool   { return r.op() != op.Store }
func (r record) updates() bool { return r.reads() && r.writes() }
func (r record) strong() bool  { return r.scope() != 0 }

// name says what r did, for a report.
func (r record) name(lang core.Language) string {
	verb := "store"
	if !r.writes() {
		verb = "load"
	}
	switch {
	case r.op() == opFree:
		return lang.Term(core.TermFree)
	case r.mode() == core.Strong:
		return lang.Name(r.op())
	case r.mode() == core.Volatile:
		return "volatile " + verb
	case r.mode() == core.Copy && r.writes():
		return "copy in"
	case r.mode() == core.Copy:
		return "copy out"
	}
	return verb
}

// A class is the accesses that conflict with the same others: reads or writes, of one strength.
type class uint8

// The classes. Those of atomics follow, two for each scope.
const (
	plainRead class = iota
	plainWrite
	volatileRead
	volatileWrite
	classes = volatileWrite + 1 + 2*op.Scopes
)

// A classSet has a bit for each class.
type classSet uint16

const (
	allClasses   classSet = 1<<classes - 1
	writeClasses classSet = allClasses & 0xaaaa // the odd ones
)

func (r record) class() class {
	c := class(core.Truth(r.writes()))
	switch r.mode() {
	case core.Volatile:
		c += volatileRead
	case core.Strong:
		c += volatileRead + 2*class(r.scope())
	default:
	}
	return c
}

// rivals returns the classes that conflict with c.
func (c class) rivals() classSet {
	if c&1 == 0 {
		return writeClasses
	}
	return allClasses
}
