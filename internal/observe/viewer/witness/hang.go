package witness

import (
	"fmt"
	"slices"
	"strings"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// checkHang checks who is stuck, on what, and who is said to be able to end that.
func (h *hearing) checkHang() {
	marks, counted := map[string]int{}, 0
	for e := 1; e <= len(h.Events); e++ {
		if h.Events[e-1].Stuck != "" {
			marks[h.threadName(e)] = e
		}
	}
	for _, m := range h.Moments {
		for _, w := range m.Waits {
			if name := h.threadName(w.First); !strings.HasPrefix(name, "host") && !strings.HasPrefix(name, "stream") {
				counted += w.Count
			}
		}
	}
	stuck := map[int]*agent{}
	for _, a := range h.hung {
		e := marks[h.name(a)]
		h.expect(e != 0, e, "%s has not returned, and has no mark", h.name(a))
		stuck[e] = a
		delete(marks, h.name(a))
	}
	unplaced := h.checkUnplaced(marks)
	h.expect(counted == len(h.hung)+unplaced, 0, "the waits count %d, and %d threads and %d blocks are stuck", counted, len(h.hung), unplaced)
	for name, e := range marks {
		h.expect(strings.HasPrefix(name, "host") || strings.HasPrefix(name, "stream"), e, "it is not stuck")
	}
	for e, a := range stuck {
		switch {
		case e == 0 || strings.Contains(h.Events[e-1].Stuck, core.NamedBarriers):
		case a.last.meets != op.Alone:
			h.checkMeeting(e, stuck)
		case strings.HasPrefix(h.Events[e-1].Stuck, "spinning"):
			h.checkSpin(e, stuck)
		default:
			h.expect(!strings.HasPrefix(h.Events[e-1].Stuck, "waiting at"), e, "it is at no meeting")
		}
	}
}

// checkUnplaced takes out the marks of blocks that never became resident, and returns how many such blocks there are.
func (h *hearing) checkUnplaced(marks map[string]int) (total int) {
	for _, j := range h.jobs {
		// A launch that has no thread in the hang may only have been queued, which its stream's mark says.
		if j.Launch == nil || h.hung == nil || j.over != nil {
			continue
		}
		left, marked := 0, 0
		for block := range j.Launch.Grid.Count() {
			if name := h.blockName(j, block); !j.placed[block] {
				if left++; marks[name] != 0 && strings.HasPrefix(h.Events[marks[name]-1].Stuck, "unable to start") {
					marked++
					delete(marks, name)
				}
			}
		}
		if marked > 0 || len(j.threads) > 0 {
			h.expect(left == 0 || marked > 0, 0, "%d blocks cannot start, and none has a row", left)
			total += left
		}
	}
	return total
}

// keepsWaiting reports whether a's meeting lacks o.
func keepsWaiting(a, o *agent) bool {
	if o == nil || o.job != a.job {
		return false
	}
	isAway := o.last.meets != a.last.meets
	switch a.last.meets {
	case op.Lanes:
		named := o.block == a.block && o.rank/core.WarpSize == a.rank/core.WarpSize && a.last.mask>>(o.rank%core.WarpSize)&1 != 0
		return named && (isAway || o.last.mask != a.last.mask || o.last.line != a.last.line)
	case op.WholeBlock:
		return o.block == a.block && isAway
	case op.WholeCluster:
		return scopeFor(a, o) <= op.ClusterScope && isAway
	}
	return isAway
}

func (h *hearing) checkMeeting(e int, stuck map[int]*agent) {
	d := h.Events[e-1]
	h.expect(strings.HasPrefix(d.Stuck, "waiting at") && h.Sites[d.Site-1].Line == stuck[e].last.line, e, "it is at the meeting of line %d", stuck[e].last.line)
	h.expect(len(d.Helpers) > 0, e, "nobody is said to be absent")
	for _, helper := range d.Helpers {
		h.expect(keepsWaiting(stuck[e], stuck[helper]), e, "it does not wait for %s", h.threadName(helper))
	}
}

func (h *hearing) checkSpin(e int, stuck map[int]*agent) {
	const lookBack = 8
	d, own := h.Events[e-1], h.before(stuck[e].last)
	own = own[max(0, len(own)-lookBack):]
	i := slices.IndexFunc(own, func(f *fact) bool { return f.isInt() && !f.writes() && f.element() == h.Cells[d.Cell-1].Name })
	if h.expect(i >= 0, e, "it does not poll that"); i < 0 {
		return
	}
	poll := own[i]
	value := poll.number(poll.memory.bytes[poll.access.Offset:])
	h.expect(strings.HasSuffix(d.Stuck, fmt.Sprintf("%s, which stays %s", poll.element(), value)), e, "the value is %s", value)
	for _, helper := range d.Helpers {
		h.expect(h.Events[helper-1].Stuck != "" && h.Events[helper-1].Cell != d.Cell, e, "%s cannot store there", h.threadName(helper))
	}
	for _, write := range slices.Backward(poll.memory.writes) {
		if !write.overlaps(poll) {
			continue
		}
		for mark, a := range stuck {
			if holds := a == write.agent && (write.access.Op == op.CAS || write.access.Op == op.Exch) && h.Events[mark-1].Cell != d.Cell; holds {
				h.expect(len(d.Helpers) > 0 && d.Helpers[0] == mark, e, "%s holds that lock", h.name(a))
			}
		}
		return
	}
}
