package sim

import (
	"context"
	"slices"
	"time"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
)

// closeTimeout matters only to a kernel in a loop with no library call, whose steps cannot be counted.
const closeTimeout = 10 * time.Second

// Close implements [core.Engine].
func (d *device) Close() error {
	w := d.world
	if w.isLost() {
		return nil // the call that lost it has said so
	}
	h, err := w.call()
	if err != nil {
		return err
	}
	defer h.leave()
	// Other host threads would run on meanwhile, and find the device closed.
	if len(w.hosts) == 1 && d.unfinished() > 0 {
		if d.windDown(h); w.isLost() {
			return w.errLost()
		}
	}
	var f *core.Finding
	if n := d.unfinished(); d.fault == nil && n > 0 {
		f = new(core.Dropped(n))
	} else if !d.reported {
		f, d.reported = d.fault, true
	}
	d.closed, d.spare = true, nil
	d.cancel(core.ErrClosed)
	w.partWithWorkers()
	if h.Rank == 0 && !slices.ContainsFunc(w.devices, func(d *device) bool { return !d.closed }) {
		w.stopHosts()
	}
	return d.withErrors(nil, f)
}

// unfinished counts the launches and copies that have not ended.
func (d *device) unfinished() (n int) {
	for s := range d.streams.all() {
		for _, t := range s.queue {
			if t.Kind != event.Record && t.Kind != event.Wait && t.Kind != event.Free {
				n++
			}
		}
	}
	return n
}

// windDown lets the streams go on for as long as tasks keep ending. It gives up
// well before a kernel that waits for the host would be taken for a hang.
func (d *device) windDown(h *thread) {
	w := d.world
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	tasks, since := w.tasks, w.now()
	for _, s := range slices.Collect(d.streams.all()) {
		for len(s.queue) > 0 {
			if w.tasks != tasks {
				tasks, since = w.tasks, w.now()
			}
			if w.now()-since > w.patience/4 || ctx.Err() != nil {
				return
			}
			// Like a host that polls, it dozes until a task or the round ends.
			h.host.querying = true
			w.sleep(&h.actor)
			if h.pause(ctx.Done()); w.isLost() {
				return
			}
			h.host.querying = false
		}
	}
}
