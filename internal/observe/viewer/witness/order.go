package witness

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/op"
)

// scopeFor returns the narrowest that holds two agents.
func scopeFor(a, b *agent) op.Scope {
	switch {
	case a == b || (a.job != nil && a.job == b.job && a.block == b.block):
		return op.BlockScope
	case a.job != nil && a.job == b.job && a.job.Launch.ShareCluster(a.block, b.block):
		return op.ClusterScope
	case a.job != nil && b.job != nil && a.job.Stream.Device == b.job.Stream.Device:
		return op.DeviceScope
	}
	return op.SystemScope
}

func morallyStrong(f, g *fact) bool { return min(f.scope, g.scope) >= scopeFor(f.agent, g.agent) }

func (f *fact) isFence() bool { return f.kind == "fence" || (f.scope != 0 && f.order == core.SeqCst) }

// before returns the events of f's agent up to f.
func (w *Witness) before(f *fact) (own []*fact) {
	for _, g := range w.log {
		if g.agent == f.agent && g.seq <= f.seq {
			own = append(own, g)
		}
	}
	return own
}

// releasesFor returns those that synchronize with an event, by PTX's patterns of release and acquire.
func (w *Witness) releasesFor(acquire *fact) (releases []*fact) {
	if acquire.scope == 0 || !acquire.order.Acquires() {
		return nil
	}
	reads := []*fact{acquire}
	if acquire.isFence() {
		reads = w.before(acquire)
	}
	seen := map[*fact]bool{}
	for _, read := range reads {
		for ; read.link != nil && morallyStrong(read.link, read) && !seen[read.link]; read = read.link {
			seen[read.link] = true
			for _, f := range w.before(read.link) {
				if (f == read.link || f.isFence()) && f.order.Releases() && morallyStrong(f, acquire) {
					releases = append(releases, f)
				}
			}
		}
	}
	return releases
}

// happensBefore reports whether program order and synchronization lead from one event to the start of another.
// What the second itself acquires does not count: it could as well have come too early for that.
func (w *Witness) happensBefore(first, second *fact) bool {
	reached := map[*fact]bool{first: true}
	isReached := func(f *fact) bool { return reached[f] }
	// A sequentially consistent access releases by the fence that it begins with, and so not what it acquires itself.
	passesOn := func(f *fact) bool {
		return reached[f] && (f.kind == "fence" || f.order != core.SeqCst || slices.ContainsFunc(f.after, isReached))
	}
	for _, f := range w.log[slices.Index(w.log, first)+1:] {
		if f == second {
			break
		}
		reached[f] = slices.ContainsFunc(f.after, isReached) || slices.ContainsFunc(w.releasesFor(f), passesOn)
	}
	return slices.ContainsFunc(second.after, isReached)
}
