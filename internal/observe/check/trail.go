package check

import (
	"cmp"
	"slices"

	"github.com/simt/simt/internal/core"
)

// trailSteps is the least number of accesses that an inquiry can look back on. It is a power of 4.
const trailSteps = 1 << 12

// A trail is the latest accesses, of any strength. Only inquiries read it.
type trail struct {
	room  []step // the first used of them are the recent steps
	used  int
	older []step
	open  []*inquiry
}

func (t *trail) recent() []step { return t.room[:t.used] }

// A step is one access. It holds no pointer, and is all that the common access pays for a report.
type step struct {
	record
	place         uint64 // its address, above that its size, and at the top its space
	met, lanesMet uint32 // the low bits of the times of its block's last barrier, and of its warp's
}

const (
	addressBits = 50
	spaceShift  = 62
	mostBytes   = 1<<(spaceShift-addressBits) - 1
)

func (s step) address() uint64   { return s.place & (1<<addressBits - 1) }
func (s step) bytes() int        { return int(s.place >> addressBits & mostBytes) }
func (s step) space() core.Space { return core.Space(s.place >> spaceShift) }

func (s step) compare(o step) int { return cmp.Compare(s.stamp, o.stamp) }

// placeOf returns the place of a step in s, which has at most mostBytes.
func (s *shadow) placeOf(offset, size int) uint64 {
	return s.place + uint64(offset) + uint64(size)<<addressBits
}

func stepOf(a *access) step {
	return step{a.record, a.shadow.placeOf(a.event.Offset, min(a.event.Size, mostBytes)), uint32(a.thread.block.time), uint32(a.thread.warpTime)}
}

func (t *trail) add(a *access) {
	if t.used == len(t.room) {
		t.makeRoom()
	}
	if a.event.Mode != core.Copy {
		t.room[t.used] = stepOf(a)
		t.used++
	}
}

func (t *trail) makeRoom() {
	if t.used == trailSteps {
		t.turn()
		return
	}
	// A short run should not pay for a whole trail.
	t.room = append(make([]step, 0, max(4*t.used, 16)), t.room...)
	t.room = t.room[:cap(t.room)]
}

// turn makes room, once the open inquiries have had the recent steps.
func (t *trail) turn() {
	t.open = slices.DeleteFunc(t.open, func(q *inquiry) bool {
		q.gather(t.recent())
		if q.turns++; q.turns < inquiryTurns && len(q.steps) < inquirySteps && !q.c.journal.isAboutToForget(q.entries) {
			return false
		}
		q.conclude()
		return true
	})
	if t.older == nil {
		t.older = make([]step, trailSteps)
	}
	t.older, t.room, t.used = t.room, t.older, 0
}

// conclude ends every open inquiry, with what there is so far.
func (t *trail) conclude() {
	for _, q := range t.open {
		q.gather(t.recent())
		q.conclude()
	}
	t.open = nil
}
