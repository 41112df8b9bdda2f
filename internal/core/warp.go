package core

import (
	"bytes"
	"iter"
	"math/bits"
	"reflect"
)

// A WarpOp is a collective operation of a warp.
type WarpOp uint8

// The warp operations.
const (
	WarpSync WarpOp = iota
	// WarpActiveMask has no Mask: the engine chooses the lanes that it resolves together.
	WarpActiveMask
	WarpShuffle
	WarpShuffleUp
	WarpShuffleDown
	WarpShuffleXor
	WarpBallot
	WarpAny
	WarpAll
	WarpUni
	WarpMatchAny
	WarpMatchAll
	WarpReduceAdd
	WarpReduceMin // unsigned: callers bias signed values
	WarpReduceMax
	WarpReduceAnd
	WarpReduceOr
	WarpReduceXor
)

func (op WarpOp) String() string {
	return "warp." + [...]string{
		"Sync", "ActiveMask", "Shuffle", "ShuffleUp", "ShuffleDown", "ShuffleXor", "Ballot", "Any", "All", "Uni",
		"MatchAny", "MatchAll", "ReduceAdd", "ReduceMin", "ReduceMax", "ReduceAnd", "ReduceOr", "ReduceXor",
	}[op]
}

// IsShuffle reports whether op is one of the four shuffles.
func (op WarpOp) IsShuffle() bool { return op >= WarpShuffle && op <= WarpShuffleXor }

// Source returns the lane that a shuffle reads. Like the hardware, it takes arg modulo 32.
func (op WarpOp) Source(lane, arg, width int) int {
	arg &= WarpSize - 1
	first, last := lane&^(width-1), lane|(width-1)
	src := first | arg&(width-1)
	switch op {
	case WarpShuffleUp:
		if src = lane - arg; src < first {
			return lane
		}
	case WarpShuffleDown:
		src = lane + arg
	case WarpShuffleXor:
		src = lane ^ arg
	}
	if src > last {
		return lane
	}
	return src
}

// A WarpCall is one lane's part in a warp operation.
type WarpCall struct {
	Op      WarpOp
	Mask    uint32
	Source  int    // shuffles: the lane to read
	In, Out []byte // shuffles and matches: the value; shuffles: the result
	Word    uint32 // votes: the predicate; reductions: the value

	Result uint32 // for all but shuffles; 0 or 1 for a truth value
	Absent bool   // the source lane took no part, and Out is zero
}

// Meets reports whether two lanes' calls are parts of one operation.
func (c *WarpCall) Meets(o *WarpCall) bool {
	return c.Op == o.Op && c.Mask == o.Mask && len(c.In) == len(o.In)
}

// CheckMask faults unless mask names the calling lane.
func (t *Thread) CheckMask(op WarpOp, mask uint32) {
	if lane := t.Rank() % WarpSize; mask>>lane&1 == 0 {
		t.Fail(op.String(), Errorf(BadMask, "mask %#08x leaves out its caller, lane %d", mask, lane))
	}
}

// CheckWidth faults unless width is one that a shuffle can have.
func (t *Thread) CheckWidth(op WarpOp, width int) {
	if width < 1 || width > WarpSize || width&(width-1) != 0 {
		t.Fail(op.String(), Errorf(BadArgument, "width %d is not one of 1, 2, 4, 8, 16 and 32", width))
	}
}

// CheckValue faults unless lanes can exchange values of type v.
func (t *Thread) CheckValue(v reflect.Type) {
	if v != t.exchanged {
		if err := CheckElem(v); err != nil {
			t.Fail(t.Call.Op.String(), err)
		}
		t.exchanged = v
	}
}

// Lanes yields the lanes of a mask, in ascending order.
func Lanes(mask uint32) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; mask != 0 && yield(bits.TrailingZeros32(mask)); mask &= mask - 1 {
		}
	}
}

// ResolveWarp completes the calls of the given lanes, which all meet.
func ResolveWarp(calls *[WarpSize]*WarpCall, lanes uint32) {
	first := calls[bits.TrailingZeros32(lanes)]
	switch op := first.Op; {
	case op.IsShuffle():
		for l := range Lanes(lanes) {
			c := calls[l]
			if c.Absent = lanes>>c.Source&1 == 0; c.Absent {
				clear(c.Out)
			} else {
				copy(c.Out, calls[c.Source].In)
			}
		}
	case op == WarpMatchAny:
		for rest := lanes; rest != 0; {
			same := matching(calls, rest)
			setResult(calls, same, same)
			rest &^= same
		}
	default:
		setResult(calls, lanes, commonResult(op, calls, lanes))
	}
}

func setResult(calls *[WarpSize]*WarpCall, lanes, r uint32) {
	for l := range Lanes(lanes) {
		calls[l].Result = r
	}
}

// matching returns those of lanes that hold the same bits as the lowest.
func matching(calls *[WarpSize]*WarpCall, lanes uint32) (same uint32) {
	want := calls[bits.TrailingZeros32(lanes)].In
	for l := range Lanes(lanes) {
		if bytes.Equal(calls[l].In, want) {
			same |= 1 << l
		}
	}
	return same
}

func commonResult(op WarpOp, calls *[WarpSize]*WarpCall, lanes uint32) uint32 {
	switch op {
	case WarpSync, WarpActiveMask:
		return lanes
	case WarpMatchAll:
		return lanes * Truth(matching(calls, lanes) == lanes)
	case WarpBallot, WarpAny, WarpAll, WarpUni:
		var votes uint32
		for l := range Lanes(lanes) {
			votes |= calls[l].Word << l
		}
		return vote(op, votes, lanes)
	}
	r := calls[bits.TrailingZeros32(lanes)].Word
	for l := range Lanes(lanes & (lanes - 1)) {
		r = reduce(op, r, calls[l].Word)
	}
	return r
}

func vote(op WarpOp, votes, lanes uint32) uint32 {
	switch op {
	case WarpAny:
		return Truth(votes != 0)
	case WarpAll:
		return Truth(votes == lanes)
	case WarpUni:
		return Truth(votes == 0 || votes == lanes)
	}
	return votes
}

func reduce(op WarpOp, x, y uint32) uint32 {
	switch op {
	case WarpReduceAdd:
		return x + y
	case WarpReduceMin:
		return min(x, y)
	case WarpReduceMax:
		return max(x, y)
	case WarpReduceAnd:
		return x & y
	case WarpReduceOr:
		return x | y
	}
	return x ^ y
}

// Truth returns 1 for true and 0 for false.
func Truth(p bool) uint32 {
	if p {
		return 1
	}
	return 0
}
