package code

import (
	"slices"
	"strings"

	"github.com/simt/simt/internal/memo"
)

// A load from a fixed place in a variable cannot fault, so the optimiser may take it out of its condition: "t == 0 && flag"
// becomes a load by every thread, and an and.pred. The threads that drop the value make no access in the source, and must
// not be said to race. This file finds the loads that may be such. Whether one thread drops the value is for the machine to see.

// hoistReach is how many instructions the value of a load is followed for, to tell if it may be dropped.
const hoistReach = 32

// markHoisted is for a function's final code.
func (f *Function) markHoisted() {
	for i := range f.Code {
		// A value that no path reads is not the optimiser's doing, since it would have removed the load.
		if in := &f.Code[i]; in.Op == Load && in.fixed && f.mayDrop(i) && f.IsLive(i+1, in.D) {
			in.Quick = LoadIfNeeded
		}
	}
}

// mayDrop is a cheap test that spares the machine most loads.
func (f *Function) mayDrop(load int) bool {
	holders, isRead := []Reg{f.Code[load].D}, false
	for i := load + 1; i < min(load+hoistReach, len(f.Code)); i++ {
		in := &f.Code[i]
		reads := slices.ContainsFunc(holders, in.reads)
		switch {
		case reads && in.Op > Add:
			return false
		case reads && in.Choice() != NoChoice:
			return true
		case in.isConditional() || !in.goesOn():
			return !isRead || f.Origins[load].Loop == nil
		}
		if holders = slices.DeleteFunc(holders, in.writes); reads {
			holders, isRead = append(holders, in.D), true
		}
	}
	return !isRead
}

// A Choice says how one operand of an instruction can make another of no effect.
type Choice uint8

// The choices.
const (
	NoChoice Choice = iota
	Selects         // C picks A or B
	Conjoins        // a false predicate decides
	Disjoins        // a true one does
)

// Choice returns the instruction's.
func (in *Inst) Choice() Choice {
	switch {
	case in.Op != Compute || in.modified:
		return NoChoice
	case strings.HasPrefix(in.Name, "selp."):
		return Selects
	case in.Name == "and.pred":
		return Conjoins
	case in.Name == "or.pred":
		return Disjoins
	}
	return NoChoice
}

type liveKey struct {
	index    int
	register Reg
}

// IsLive reports whether some path from just before an instruction reads what a register holds.
func (f *Function) IsLive(index int, r Reg) bool {
	return memo.Get(&f.live, liveKey{index, r}, func() bool { return f.reachesRead(index, r) })
}

func (f *Function) reachesRead(index int, r Reg) bool {
	seen := make([]bool, len(f.Code))
	for pending := []int{index}; len(pending) > 0; {
		i := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; seen[i] {
			continue
		}
		seen[i] = true
		in := &f.Code[i]
		switch {
		case in.reads(r):
			return true
		case in.writes(r):
			continue
		case in.Op == JumpTable:
			pending = append(pending, in.Targets...)
		case in.Op == Jump || in.isConditional():
			pending = append(pending, int(in.N))
		}
		if in.goesOn() {
			pending = append(pending, i+1)
		}
	}
	return false
}
