package viewer

import "github.com/simt/simt/internal/engine/event"

// A spin is what a thread has done since it last changed anything.
type spin struct {
	polls  [4]poll
	next   int
	streak int // of actions in a row that were among polls
}

type poll struct {
	action
	seq event.Seq
}

// mayBeAPoll reports whether r leaves everything as it was.
func (r *record) mayBeAPoll() bool {
	return r.kind == kindFence || (r.isElement() && (r.kind == kindLoad || r.silent))
}

// repeated returns the event that r only repeats, or 0. That is at once for a loop of one read,
// and for any other after it has come round often enough to be shown whole.
func (s *spin) repeated(r *record, last event.Seq) event.Seq {
	for i := range s.polls {
		if p := &s.polls[i]; p.action == r.action {
			if s.streak++; (p.seq == last && r.kind != kindStore) || s.streak > len(s.polls) {
				return p.seq
			}
			p.seq = r.seq
			return 0
		}
	}
	s.polls[s.next%len(s.polls)] = poll{r.action, r.seq}
	s.next, s.streak = s.next+1, 0
	return 0
}
