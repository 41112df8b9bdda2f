package sim

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// maxHangSites is how many places a hang's report lists.
const maxHangSites = 8

// hang reports that the run cannot go on. It poisons the devices that run kernels,
// or else fails the calls of the host threads.
func (w *world) hang() {
	var r hangReport
	var hung []*device
	for _, d := range w.devices {
		if d.launches.len() > 0 {
			hung = append(hung, d)
		}
		for l := range d.launches.all() {
			r.addLaunch(l)
		}
	}
	for _, h := range w.hosts {
		if len(hung) == 0 || h.isSuspect() {
			r.add(h)
		}
	}
	f := r.finding()
	w.blameWaits(&f, &r)
	f = f.Quoted(w.source)
	w.tellWaits()
	for _, d := range hung {
		d.poison(nil, f)
	}
	if len(hung) > 0 {
		return
	}
	if i := slices.IndexFunc(w.devices, func(d *device) bool { return d.fault != nil }); i >= 0 {
		f.Cause = *w.devices[i].fault
		f.Message += fmt.Sprintf(", since the device has stopped (%v)", w.devices[i].fault.Kind)
	}
	tell(w, nil, event.Listener.Fault, &f)
	for _, h := range w.hosts {
		if h.isSuspect() || len(w.suspects) == 0 {
			h.host.failure = &f
			h.unblock()
		}
	}
}

// A hangReport groups the threads of a hang by what they do, and where.
type hangReport struct {
	groups    []*hangGroup
	unplaced  []*launch // that have blocks for which there is no room
	explained bool      // its cause lies in the kernels
}

type hangGroup struct {
	first     *thread
	doing     activity
	threads   int
	scattered bool // not all of them spin on the place that the first does
}

// An activity is what a thread of a hang does, the most telling first.
type activity uint8

const (
	spinning activity = iota
	looping
	starved // by the other lanes of its lockstep warp
	calling
	waiting
)

func (t *thread) activity() activity {
	switch {
	case t.isSuspect() && t.polled() != nil:
		return spinning
	case t.isSuspect():
		return looping
	case t.state == running:
		return starved
	case t.state == atWarpCall:
		return calling
	}
	return waiting
}

// polled returns a location that t keeps reading, and not one that an earlier loop of t's did.
func (t *thread) polled() *sighting {
	for s := range t.spin.polled {
		if s.probed {
			return s
		}
	}
	return nil
}

func (r *hangReport) addLaunch(l *launch) {
	if l.started < l.blocks {
		r.unplaced = append(r.unplaced, l)
	}
	for t := range l.unreturned {
		r.add(t)
	}
}

// unreturned yields those threads of the resident blocks, in order.
func (l *launch) unreturned(yield func(*thread) bool) {
	for _, b := range slices.SortedFunc(slices.Values(l.resident), func(a, b *block) int { return a.Rank - b.Rank }) {
		for _, t := range b.threads {
			if t.state != returned && !yield(t) {
				return
			}
		}
	}
}

func (r *hangReport) add(t *thread) {
	// Of the threads that spin at one line, those on the first few places have a group for each.
	const mostPlaces = 2
	doing, places := t.activity(), 0
	for _, g := range r.groups {
		if g.doing != doing || g.first.Stack != t.Stack || (doing == calling && g.first.Call.Mask != t.Call.Mask) {
			continue
		}
		if doing != spinning || g.first.polled().isAt(t.polled()) {
			g.threads++
			return
		}
		if places++; places > mostPlaces {
			g.threads, g.scattered = g.threads+1, true
			return
		}
	}
	r.groups = append(r.groups, &hangGroup{first: t, doing: doing, threads: 1})
}

func (r *hangReport) has(a activity) bool {
	return slices.ContainsFunc(r.groups, func(g *hangGroup) bool { return g.doing == a })
}

func (r *hangReport) finding() core.Finding {
	slices.SortStableFunc(r.groups, func(a, b *hangGroup) int { return int(a.doing) - int(b.doing) })
	if f, ok := r.atBarriers(); ok {
		return f
	}
	f := core.Errorf(core.NoProgress, "")
	blame, known := r.diagnosis()
	f.Message, f.Detail, f.Fix, r.explained = blame.Message, blame.Detail, blame.Fix, known && blame.Detail != ""
	var parts []string
	for _, g := range r.groups[:min(len(r.groups), maxHangSites)] {
		name, clause := g.describe()
		parts = append(parts, clause)
		f.Sites = append(f.Sites, g.first.Site(name, g.first.Stack))
	}
	f.Message += ": " + strings.Join(parts, "; ")
	f.Kernel = f.Sites[0].Kernel
	if blame.Site.Op != "" {
		f.Sites = append(f.Sites, blame.Site)
	}
	if t := r.groups[0].first; t.isSuspect() && !r.explained {
		if file := t.world.loops.nest(t.Stack).missing; file != "" {
			f.Detail = fmt.Sprintf("%s cannot be read, so a long loop that does end may look like this: pass the source files with grid.WithSource.", file)
		}
	}
	if g := r.groups[0]; g.doing == spinning {
		s := g.first.polled()
		return f.At(s.buffer.Mem, s.offset, int(s.size))
	}
	return f
}

// describe returns the operation of a group's site, and a clause about the group.
func (g *hangGroup) describe() (name, clause string) {
	t, who, s := g.first, fmt.Sprintf("%d threads", g.threads), ""
	if g.threads == 1 {
		who, s = "1 thread", "s"
	}
	if t.host != nil {
		who = strings.Replace(who, "thread", "host thread", 1)
	}
	switch lang, wait := t.Language(), t.phaseWait(); {
	case wait != nil:
		return wait.call.Action.Name(lang), wait.describe(g.threads)
	case g.doing == spinning:
		seen, places := t.polled(), ""
		if g.scattered {
			places = "places such as "
		}
		field, _ := core.PartOf(seen.buffer.Elem, seen.offset, int(seen.size))
		return "spin", fmt.Sprintf("%s spin%s on %s%q[%d]%s, which stays %s", who, s, places, seen.buffer.Name, seen.index(), field, seen.format())
	case g.doing == looping:
		return "loop", fmt.Sprintf("%s loop%s", who, s)
	case g.doing == starved:
		return "wait", fmt.Sprintf("%s wait%s for the warp to reconverge", who, s)
	case g.doing == calling:
		return lang.Name(t.Call.Op), fmt.Sprintf("%s wait%s at %v with mask %#08x for lane %d", who, s, lang.Name(t.Call.Op), t.Call.Mask, t.awaitedLane())
	case t.state == atBarrier:
		return lang.Name(t.Awaited), fmt.Sprintf("%s wait%s at a block barrier", who, s)
	case t.state == atCluster:
		return lang.Name(t.Awaited), fmt.Sprintf("%s wait%s at the cluster's barrier", who, s)
	case t.state == atPrerequisite:
		return lang.Name(op.SyncGridDependency), fmt.Sprintf("%s wait%s for the kernel before", who, s)
	case t.state == atGrid:
		return lang.Name(t.Awaited), fmt.Sprintf("%s wait%s at the grid barrier", who, s)
	}
	return "wait", fmt.Sprintf("%s wait%s for another host thread", who, s)
}

// awaitedLane returns a lane that keeps t's warp call from completing.
func (t *thread) awaitedLane() int { return bits.TrailingZeros32(t.absentLanes()) }

func (t *thread) absentLanes() uint32 {
	p := t.warp
	missing := t.Call.Mask & p.live
	for lane := range core.Lanes(missing & p.calling) {
		missing &^= core.Truth(t.Call.Meets(p.lanes[lane].Call)) << lane
	}
	return missing
}

func (s *sighting) index() int { return core.Access{Mem: s.buffer.Mem, Offset: s.offset}.Index() }

func (s *sighting) isAt(o *sighting) bool { return s.buffer == o.buffer && s.offset == o.offset }

// format returns the value at the location, in the type that its buffer was allocated with.
func (s *sighting) format() string {
	return core.FormatValue(s.buffer.Elem, s.offset, s.buffer.Data[s.offset:][:s.size])
}

func (s *sighting) isNaN() bool {
	return s.format() == "NaN"
}
