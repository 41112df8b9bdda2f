package sim

// A loop that keeps changing memory makes progress, and on a lone device it may go on for ever: it may be a
// persistent kernel. A search must end, so there it has run away once no thread has ended for very long, or for
// less than that if it only writes the same places again, in loops that do not count.

const (
	churnFactor   = 1 << 6 // patiences
	runawayFactor = 1 << 9
)

// A runawayDetector's times are counts of operations.
type runawayDetector struct {
	mustEnd  bool
	lived    uint64 // when a thread or a task last began or ended
	advanced uint64 // likewise, or when a store last led somewhere
	ranAway  bool

	// written holds addresses, each at its hash. One that has been pushed out passes for new, which only delays a verdict.
	written *[1 << 16]uint64
}

// live is the progress that no loop makes for ever.
func (w *world) live() {
	now := w.now()
	w.progressAt(now)
	w.lived, w.advanced, w.ranAway = now, now, false
}

// changed is the progress of a store, or of a load that has seen one.
func (w *world) changed() {
	if w.ranAway {
		w.tallying = true
	} else {
		w.progress()
	}
}

// noteAdvance looks at whether a store of t's leads anywhere.
func (t *thread) noteAdvance(address uint64) {
	w := t.world
	if w.written == nil {
		w.written = new([1 << 16]uint64)
	}
	known := &w.written[address*0x9e3779b97f4a7c15>>48]
	if *known != address || w.loops.verdict(t.Stack).bounded {
		*known, w.advanced = address, w.now()
	}
}

// isRunningAway is asked at the end of each round.
func (w *world) isRunningAway() bool {
	churns := w.progressed > w.advanced+w.patience*churnFactor
	return w.mustEnd && (churns || w.now()-w.lived >= w.patience*runawayFactor)
}
