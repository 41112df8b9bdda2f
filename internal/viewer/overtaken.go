package viewer

import (
	"slices"

	"github.com/simt/simt/internal/core"
)

// The moments in which a thread acts on values that others have changed since it read them. No checker objects to those.

// abaMoment returns a CAS that succeeds although its location has changed and changed back, while
// something else that the thread read in between has changed for good.
func (b *builder) abaMoment() momentDoc {
	const lookBack = 8
	reads := map[*thread][]ref{}
	for i := range b.records {
		r, e := &b.records[i], ref(i+1)
		if !r.isElement() || !r.reads() {
			continue
		}
		earlier := reads[r.thread]
		reads[r.thread] = append(earlier[max(0, len(earlier)-lookBack):], e)
		if r.op != core.OpCAS.String() || r.silent {
			continue
		}
		var outdated ref
		for _, read := range slices.Backward(earlier) {
			p := b.record(read)
			if p.place == r.place {
				if outdated != 0 && p.kind == kindLoad && p.loaded == r.loaded && b.cells[r.place].changedBetween(read, e) {
					return b.describeABA(read, outdated, e)
				}
				break
			}
			if w := b.cells[p.place].writesBetween(read, e); len(w) > 0 && b.record(w[len(w)-1]).stored != p.loaded {
				outdated = read
			}
		}
	}
	return momentDoc{}
}

func (b *builder) describeABA(read, outdated, cas ref) momentDoc {
	changes := b.cells[b.record(cas).place].writesBetween(read, cas)
	outdating := b.cells[b.record(outdated).place].writesBetween(outdated, cas)
	return momentDoc{
		Title: "ABA on " + b.record(cas).buffer.name, Level: levelNote, At: cas,
		Events: []ref{read, outdated, cas, changes[0], outdating[len(outdating)-1], changes[len(changes)-1]},
		Sentence: sentence("%s and %s from %s. Others then change %s %d times, back to %s, so its CAS succeeds although %s is no longer %s.",
			b.clause(read), b.event(outdated).Loaded, b.where(outdated), b.where(cas), len(changes), b.event(cas).Loaded, b.where(outdated), b.event(outdated).Loaded),
	}
}

// lostUpdateMoment returns an atomic store or exchange that overwrites a change made since its thread's last load.
func (b *builder) lostUpdateMoment() momentDoc {
	previous := map[*thread]ref{}
	for i := range b.records {
		r, e := &b.records[i], ref(i+1)
		read := previous[r.thread]
		previous[r.thread] = e
		if read == 0 || (r.op != core.OpExch.String() && r.op != core.OpStore.String()) || b.record(read).kind != kindLoad || b.record(read).place != r.place {
			continue
		}
		if changes := b.cells[r.place].writesBetween(read, e); len(changes) > 0 {
			return momentDoc{
				Title: "Lost update of " + r.buffer.name, Level: levelNote, At: e, Events: []ref{read, changes[0], e},
				Sentence: sentence("%s. Then %s, and %s overwrites that with %s.", b.clause(read), b.clause(changes[0]), b.who(e), b.cells[r.place].format.text(r.stored)),
			}
		}
	}
	return momentDoc{}
}
