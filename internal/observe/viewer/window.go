package viewer

import (
	"slices"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/engine/event"
)

// MaxEvents is the most events that a page holds.
const MaxEvents = 100_000

// A window keeps the latest events, or those around the first of the gravest findings.
type window struct {
	limit   int
	records []record
	total   int

	markedAt int // the total at that finding, plus 1; 0 if there is none
	isError  bool
	kept     []record // around it, once enough have followed
	keptEnd  int      // the total at the end of those
}

func (w *window) mark(s grid.Severity) {
	if w.markedAt == 0 || (s == grid.Error && !w.isError) {
		w.markedAt, w.isError, w.kept = w.total+1, s == grid.Error, nil
	}
}

// closed reports whether no later event can be kept.
func (w *window) closed() bool { return w.isError && w.kept != nil }

func (w *window) add(r *record) {
	if w.markedAt > 0 && w.kept == nil && w.total >= max(w.limit, w.markedAt+w.limit/4) {
		w.kept, w.keptEnd = slices.Clone(w.latest()), w.total
	}
	if w.total++; w.closed() {
		w.records = w.kept // so that their requests and meetings can still complete
		return
	}
	if len(w.records) >= w.limit+w.limit/2 {
		w.records = slices.Delete(w.records, 0, w.limit/2)
	}
	w.records = append(w.records, *r)
}

func (w *window) latest() []record { return w.records[max(0, len(w.records)-w.limit):] }

// contents returns the events to show, and how many came before them.
func (w *window) contents() (records []record, skipped int) {
	if w.kept != nil {
		return w.kept, w.keptEnd - len(w.kept)
	}
	return w.latest(), w.total - len(w.latest())
}

// amend changes the record of an event, if it is still there.
func (w *window) amend(seq event.Seq, change func(*record)) {
	if i, ok := search(w.records, seq); ok {
		change(&w.records[i])
	}
}

func search(records []record, seq event.Seq) (int, bool) {
	lo, hi := 0, len(records) // by hand, since slices.BinarySearchFunc would copy each record
	for lo < hi {
		if mid := (lo + hi) / 2; records[mid].seq < seq {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo, lo < len(records) && records[lo].seq == seq
}
