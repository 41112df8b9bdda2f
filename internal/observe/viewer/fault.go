package viewer

import (
	"slices"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
)

// A fault is an error that has stopped threads. What each was about to do never becomes an event, so it gets a
// mark instead. Marks stay out of the window, so a page has them even if it keeps an earlier part of the run.
type fault struct {
	grid.Finding
	seq event.Seq

	thread  *thread // that has caused it, if one has
	stack   *event.Stack
	waiters []*waiter // if it is a hang
}

// Fault implements [event.Listener].
func (r *Recorder) Fault(at *event.At, f *core.Finding) {
	if r.Found(at.Seq, *f); f.Severity != core.Error {
		return
	}
	kept := &fault{Finding: bridge.Finding(*f), seq: at.Seq, stack: at.Stack, waiters: r.waiters}
	if at.Thread != nil {
		kept.thread = r.threadOf(at.Thread)
	}
	r.faults, r.waiters = append(r.faults, kept), nil
}

// is reports whether a finding is f, to which a checker may have added words and sites.
func (f *fault) is(g *grid.Finding) bool {
	if len(f.Sites) == 0 || len(g.Sites) == 0 {
		return f.Same(*g)
	}
	return f.Kind == g.Kind && g.Severity == grid.Error && sameSite(f.Sites[0], g.Sites[0])
}

func (f *fault) marks() []record {
	if f.thread == nil {
		return newHang(f).marks()
	}
	mark := record{seq: f.seq, thread: f.thread, action: action{kind: kindFault, op: f.Kind.String(), stack: f.stack}}
	if i := slices.IndexFunc(f.Sites, func(s grid.Site) bool { return f.thread.is(&s) }); i >= 0 {
		mark.line = &f.Sites[i] // after a panic, the stack is no longer that of the line
	}
	return []record{mark}
}

// withMarks returns some records, and among them the marks of all faults.
func (r *Recorder) withMarks(records []record) []record {
	for _, f := range r.faults {
		i, _ := search(records, f.seq)
		records = slices.Concat(records[:i], f.marks(), records[i:])
	}
	return records
}
