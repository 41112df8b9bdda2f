package gridtest

import "github.com/simt/simt/internal/engine/event"

// A witness is what listens to every run of a search that compares them. It is one listener and not three,
// since each costs a call at every access, and at both ends of every thread.
type witness struct {
	*meter
	results  *results
	absences *absences
}

func (w *witness) Alloc(at *event.At, b *event.Buffer) {
	w.meter.Alloc(at, b)
	w.results.add(b)
}

func (w *witness) Free(_ *event.At, b *event.Buffer) { w.results.free(b) }

func (w *witness) Access(a *event.Access) {
	w.meter.Access(a)
	if w.results.concerns(a) {
		w.results.note(a)
	}
}

func (w *witness) Meet(m *event.Meeting) {
	w.meter.Meet(m)
	w.absences.note(m)
}
