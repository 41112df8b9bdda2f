package viewer

import (
	"slices"

	"github.com/simt/simt/internal/op"
)

// The moments in which a thread acts on values that others have changed since it read them.

// abaMoment returns a CAS that succeeds although its location has changed and changed back, while
// something else that the thread read in between has changed for good.
func (b *builder) abaMoment() momentDoc {
	const lookBack = 8
	reads := map[*thread][]ref{} // the last few, of places that the thread has not written since
	for i := range b.records {
		r, e := &b.records[i], ref(i+1)
		if !r.isElement() {
			continue
		}
		earlier := reads[r.thread]
		if r.id == op.CAS && !r.silent && !b.event(e).Stale {
			if m := b.abaAt(e, earlier); m.At != 0 {
				return m
			}
		}
		if r.writes() {
			reads[r.thread] = slices.DeleteFunc(earlier, func(read ref) bool { return b.record(read).overlaps(r.place) })
		} else if r.reads() {
			reads[r.thread] = append(earlier[max(0, len(earlier)-lookBack):], e)
		}
	}
	return momentDoc{}
}

// abaAt judges a CAS that has succeeded by its thread's earlier reads.
func (b *builder) abaAt(cas ref, reads []ref) momentDoc {
	var outdated ref
	for _, read := range slices.Backward(reads) {
		r, hasChanged := b.record(read), b.firstChange(read, cas) != 0
		if r.place == b.record(cas).place {
			if outdated != 0 && hasChanged && r.kind == kindLoad && r.loaded == b.record(cas).loaded {
				return b.describeABA(read, outdated, cas)
			}
			break
		}
		if now := b.cells[r.place].valueAfter(cas); hasChanged && now != "" && now != r.loaded {
			outdated = read
		}
	}
	return momentDoc{}
}

func (b *builder) describeABA(read, outdated, cas ref) momentDoc {
	changes, outdating := slices.Collect(b.changesSince(read, cas)), slices.Collect(b.changesSince(outdated, cas))
	events := slices.Concat([]ref{read, outdated, cas, outdating[len(outdating)-1]}, changes)
	slices.Sort(events)
	return momentDoc{
		Title: "ABA on " + b.record(cas).buffer.name, Level: levelNote, At: cas,
		Events: slices.Compact(events), Alone: true,
		Sentence: sentence("%s and %s from %s. Others then change %s %d times, back to %s, so its CAS succeeds although %s is no longer %s.",
			b.clause(read), b.event(outdated).Loaded, b.where(outdated), b.where(cas), len(changes), b.event(cas).Loaded, b.where(outdated), b.event(outdated).Loaded),
	}
}

// outdatedMoment returns a store or an exchange that follows a load whose value has changed since.
// That load must be in a race, or else be of the same place in a run where something is amiss.
func (b *builder) outdatedMoment(findings []sighting, isAmiss bool) (m momentDoc) {
	const lookBack = 3
	loads := map[*thread][]ref{} // since the thread last did anything else
	for i := range b.records {
		r, e := &b.records[i], ref(i+1)
		earlier := loads[r.thread]
		if r.kind == kindLoad && r.isElement() {
			// A thread that has looked again, as in a spin, no longer acts on what it saw before.
			earlier = slices.DeleteFunc(earlier, func(read ref) bool { return b.record(read).place == r.place })
			loads[r.thread] = append(earlier[max(0, len(earlier)-lookBack):], e)
			continue
		}
		delete(loads, r.thread)
		if !r.isElement() || (r.kind != kindStore && r.id != op.Exch) {
			continue
		}
		for _, read := range earlier {
			change := b.firstChange(read, e)
			if change == 0 {
				continue
			}
			if f := b.raceOf(findings, read, change); f != nil {
				return b.blame(b.describeOutdated(read, change, e), f)
			}
			if isAmiss && m.At == 0 && b.record(read).place == r.place {
				m = b.describeOutdated(read, change, e)
			}
		}
	}
	return m
}

func (b *builder) describeOutdated(read, change, e ref) momentDoc {
	r := b.record(e)
	title, verb := "Outdated load of ", "goes on to put"
	if b.record(read).place == r.place {
		title, verb = "Lost update of ", "overwrites that: it puts"
	}
	return momentDoc{
		Title: title + b.record(read).buffer.name, Level: levelNote, At: e, Events: []ref{read, change, e},
		Sentence: sentence("%s. Then %s, but %s %s %s in %s.", b.clause(read), b.clause(change), b.who(e), verb, b.cells[r.place].format.text(r.stored), b.where(e)),
	}
}
