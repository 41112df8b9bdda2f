package explore

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
)

// A queue finds the ready actor of the lowest rank. It uses Actor.Note.
type queue struct {
	// rank may rise from call to call, but never fall.
	rank    func(*choice.Actor) uint64
	entries entries
	members []member // by slot
}

// A member is an actor, as it last joined.
type member struct {
	actor *choice.Actor
	id    choice.ID // differs from the actor's once that has been reused
	life  uint32    // counts its IDs
}

// An entry is a member in one of its lives.
type entry struct {
	rank       uint64
	slot, life uint32
}

// bySlot returns a place in a table, which it lengthens if need be.
func bySlot[T any](table *[]T, slot int) *T {
	if n := len(*table); slot >= n {
		*table = slices.Grow(*table, slot+1-n)[:slot+1]
	}
	return &(*table)[slot]
}

// admit must hear of every Point.
func (q *queue) admit(p *choice.Point) {
	for _, a := range p.Joined {
		if a.Note != 0 || a.Index < 0 {
			continue
		}
		m := bySlot(&q.members, a.Slot)
		if m.actor == nil || m.id != a.ID {
			m.actor, m.id, m.life = a, a.ID, m.life+1
		}
		a.Note = 1
		q.entries.push(entry{q.rank(a), uint32(a.Slot), m.life})
	}
}

func (q *queue) first() *choice.Actor {
	for {
		top := q.entries[0]
		m := &q.members[top.slot]
		switch a := m.actor; {
		case m.life != top.life || a.ID != m.id:
			q.entries.pop()
		case a.Index < 0:
			a.Note = 0
			q.entries.pop()
		default:
			rank := q.rank(a)
			if rank == top.rank {
				return a
			}
			top.rank = rank
			q.entries.replaceTop(top)
		}
	}
}

// entries is a binary heap. It is spelled out because every barrier takes each thread in and out, which
// container/heap does at three times the cost; and how it breaks ties is part of what a seed means.
type entries []entry

func (h *entries) push(e entry) {
	all := append(*h, e)
	i := len(all) - 1
	for i > 0 && e.rank < all[(i-1)/2].rank {
		all[i], i = all[(i-1)/2], (i-1)/2
	}
	all[i], *h = e, all
}

func (h *entries) pop() {
	last := (*h)[len(*h)-1]
	if *h = (*h)[:len(*h)-1]; len(*h) > 0 {
		h.replaceTop(last)
	}
}

func (h *entries) replaceTop(e entry) {
	all, i := *h, 0
	for child := 1; child < len(all); child = 2*i + 1 {
		if child+1 < len(all) {
			child += int(core.Truth(all[child+1].rank < all[child].rank)) // a branch here would be mispredicted half the time
		}
		if all[child].rank >= e.rank {
			break
		}
		all[i], i = all[child], child
	}
	all[i] = e
}
