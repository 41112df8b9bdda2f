package check

import (
	"iter"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/memory"
)

// journalSize is how many operations a report can look back on.
const journalSize = 1 << 14

// A journal is the latest strong accesses, fences and meetings. Only reports read it.
type journal struct {
	entries []entry // a ring, once it is full
	added   int
	strong  event.Seq // the time of the last strong write
}

// An entry is a strong access or a fence. Or it is a meeting, under the id of the block's or the warp's first thread.
type entry struct {
	record
	address uint64    // for a warp.Sync, its lanes
	asOf    event.Seq // of a read
	// The first 8 bytes that it read, and that it wrote. A meeting's value is how many met.
	old, value uint64
	// begins says of a poll that its thread did something else before it.
	begins bool
	// forWarp says that it is on one of PTX's named barriers, where one lane arrives for its warp.
	forWarp bool
}

// threads returns how many threads stand behind so many arrivals like e.
func (e entry) threads(arrivals int) int {
	if e.forWarp {
		return arrivals * core.WarpSize
	}
	return arrivals
}

func (j *journal) reset() { j.entries, j.added = j.entries[:0], 0 }

func (j *journal) add(e entry) { *j.next() = e }

// next returns the place of a new entry, which may hold an old one.
func (j *journal) next() *entry {
	if j.added < journalSize {
		j.entries = append(j.entries, entry{})
	}
	j.added++
	return &j.entries[uint(j.added-1)%journalSize]
}

// isWhole reports whether nothing has been forgotten.
func (j *journal) isWhole() bool { return j.added <= journalSize }

// isAboutToForget reports whether the entries from the time when so many had been added will soon be gone.
func (j *journal) isAboutToForget(added int) bool { return j.added-added > journalSize/4 }

// nowhere is no address.
const nowhere = ^uint64(0)

func (j *journal) addAccess(a *access) {
	t, e := a.thread, a.event
	begins := t.polled != a.previous
	if a.changes() {
		j.strong = a.time()
	} else if a.reads() {
		// A poll tells nothing new until something has been written.
		repeats := !begins && t.polled.stackSlot() == a.stackSlot() && t.polled.time() > j.strong && t.polledAt == a.address()
		if t.polled, t.polledAt = a.stamp, a.address(); e.Stale {
			t.polledAt = nowhere
		} else if repeats {
			return
		}
	}
	n := j.next()
	n.record, n.address, n.asOf, n.old, n.value = a.record, a.address(), e.AsOf, firstWord(e.Loaded), firstWord(e.Stored)
	n.begins, n.forWarp = begins, e.Buffer.Name == core.NamedBarriers
}

func firstWord(b []byte) uint64 {
	if len(b) == 0 {
		return 0
	}
	return memory.Word(b)
}

func (j *journal) addMeeting(m *event.Meeting, first id, lanes uint32) {
	j.add(entry{record: newRecord(&event.At{Seq: m.Seq, Stack: m.Threads[0].Stack}, first, m.Op, core.Plain), address: uint64(lanes), value: uint64(len(m.Threads))})
}

// since yields the entries after a time, in order.
func (j *journal) since(time event.Seq) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for i := j.added - len(j.entries); i < j.added; i++ {
			if e := &j.entries[i%journalSize]; e.time() > time && !yield(e) {
				return
			}
		}
	}
}

// barrierBefore returns the time of a block's last barrier before a time, or 0.
func (j *journal) barrierBefore(block id, time event.Seq) (last event.Seq) {
	for e := range j.since(0) {
		if e.isMeeting() && e.address == 0 && e.who() == block && e.time() < time {
			last = e.time()
		}
	}
	return last
}
