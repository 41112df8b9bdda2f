package viewer

import (
	"cmp"
	"fmt"
	"path"
	"slices"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/observe/memcost"
	"github.com/simt/simt/internal/op"
	"github.com/simt/simt/internal/source/srcmap"
)

// A builder turns records into a document. Event i+1 of the one is record i of the other.
type builder struct {
	document
	namer
	run     *Recorder
	records []record
	source  *srcmap.Reader

	// The part of the run that the records are.
	whole       bool
	skipped     int
	first, last event.Seq

	files    map[string]ref
	sites    map[siteDoc]ref
	sitesAt  map[siteKey]ref
	groups   map[*group]ref
	threads  map[*thread]ref
	buffers  map[*buffer]ref
	requests map[*cost]ref
	waiters  map[*waiter]ref
	cells    map[place]*cell
}

func (r *Recorder) build(p Page) *document {
	device := r.devices[0]
	b := &builder{
		document: document{Version: version, Title: p.Title, Note: p.Note, Card: device.Arch.Name, Model: "Strict", Seed: device.Seed},
		namer:    namer{severalLaunches: r.launches > 1, severalDevices: len(r.devices) > 1},
		run:      r, source: srcmap.NewReader(device.Sources),

		files: map[string]ref{}, sites: map[siteDoc]ref{}, sitesAt: map[siteKey]ref{}, groups: map[*group]ref{}, threads: map[*thread]ref{},
		buffers: map[*buffer]ref{}, requests: map[*cost]ref{}, waiters: map[*waiter]ref{}, cells: map[place]*cell{},
	}
	if device.Hardware {
		b.Model = "Hardware"
	}
	b.takeWindow()
	findings := b.findings(p.findings())
	if cut := b.cutSites(findings); len(cut) > 0 {
		b.records = slices.Concat(cut, b.records)
	}

	b.describeEvents()
	b.linkMemory()
	b.linkReleases()
	b.linkTasks()
	b.linkWaits()
	b.measureHeat(device.Arch.SharedLocks)
	b.chooseMoments(findings, p.Failure)
	b.quoteFiles()
	return &b.document
}

// takeWindow sets the records, and says which part of the run they are.
func (b *builder) takeWindow() {
	r := b.run
	records, skipped := r.contents()
	b.records, b.skipped, b.whole = r.withMarks(records), skipped, len(records) == r.total
	// Not every event has a record, so a window that has lost none at one of its ends is open there.
	if b.last = unseen - 1; skipped+len(records) < r.total {
		b.last = records[len(records)-1].seq
	}
	if skipped > 0 {
		b.first = records[0].seq
	}
	if b.whole {
		return
	}
	which := "the last of them"
	if r.markedAt > 0 {
		which = "around the finding"
	}
	if b.records[len(b.records)-1].seq > b.last {
		which += ", and then where its threads stopped"
	}
	b.Cut = fmt.Sprintf("The run had %d events. This page keeps %d to %d, %s.", r.total, skipped+1, skipped+len(records), which)
}

// covers reports whether an event lies in the part of the run that the page keeps.
func (b *builder) covers(seq event.Seq) bool { return b.first <= seq && seq <= b.last }

// quoteFiles adds the functions in which the page has an event or a call that led to one, and no others: a page is made to be passed on.
func (b *builder) quoteFiles() {
	for name, file := range b.files {
		var lines []int
		for _, s := range b.Sites {
			if s.File == file {
				lines = append(lines, s.Line)
			}
		}
		b.Files[file-1].Text = b.source.Excerpt(name, lines)
	}
}

// intern returns the ref of a key, whose description the first call adds to a list.
func intern[K comparable, D any](refs map[K]ref, list *[]D, key K, describe func() D) ref {
	if refs[key] == 0 {
		d := describe()
		*list = append(*list, d)
		refs[key] = ref(len(*list))
	}
	return refs[key]
}

func (b *builder) record(e ref) *record  { return &b.records[e-1] }
func (b *builder) event(e ref) *eventDoc { return &b.Events[e-1] }

// refOf returns the first record of an event, or 0 if there is none.
func (b *builder) refOf(seq event.Seq) ref {
	if i, ok := search(b.records, seq); ok && seq != 0 {
		return ref(i + 1)
	}
	return 0
}

func (b *builder) describeEvents() {
	b.Events = make([]eventDoc, len(b.records))
	for i := range b.records {
		r, e := &b.records[i], &b.Events[i]
		*e = eventDoc{Site: b.site(r), Subject: r.subject, Repeats: r.repeats, Losers: r.losers, Meet: b.refOf(r.met), Lands: b.refOf(r.landed)}
		if r.repeats > 0 {
			end, _ := search(b.records, min(r.until, b.last)+1)
			e.Until = ref(end)
		}
		if t := r.thread; t != nil {
			e.Thread = intern(b.threads, &b.Threads, t, func() threadDoc { return threadDoc{b.group(t.group), t.rank, b.threadName(t)} })
		}
		if c := r.cost; c != nil {
			e.Request = intern(b.requests, &b.Requests, c, func() requestDoc { return requestDoc{c.lanes, c.Wavefronts, c.Conflicts, c.Sectors, c.Excess} })
		}
		switch {
		case r.task != nil && r.thread.group.isHost():
			e.Subject, e.Where = b.taskName(r.task), b.whereabouts(r.task.stream)
		case r.task != nil:
			e.Subject = b.taskName(r.task)
		case r.mode == core.Copy && r.subject == "":
			e.Subject = r.buffer.name
			if b.severalDevices && r.buffer.space == core.Global {
				e.Where = "on " + b.deviceName(r.buffer.device)
			}
		}
	}
}

// A siteKey is all of a record that its site follows from.
type siteKey struct {
	stack *event.Stack
	line  *grid.Site
	kind  kind
	op    string
	scope op.Scope
	order core.Order
}

func (b *builder) site(r *record) ref {
	key := siteKey{r.stack, r.line, r.kind, r.op, r.scope, r.order}
	if b.sitesAt[key] != 0 {
		return b.sitesAt[key]
	}
	s, route := siteDoc{Kind: r.kind, Op: r.op}, r.route()
	if r.scope != 0 {
		s.Scope, s.Order = r.scope.String(), r.order.String()
	}
	for _, caller := range slices.Backward(route[1:]) {
		s.Caller = b.siteAt(siteDoc{Kind: kindCall, Op: "call", Caller: s.Caller}, caller)
	}
	b.sitesAt[key] = b.siteAt(s, route[0])
	return b.sitesAt[key]
}

func (b *builder) siteAt(s siteDoc, at grid.Caller) ref {
	if at.File != "" {
		s.Line, s.File = at.Line, intern(b.files, &b.Files, at.File, func() fileDoc { return fileDoc{Name: path.Base(at.File)} })
	}
	return intern(b.sites, &b.Sites, s, func() siteDoc { return s })
}

func (b *builder) group(g *group) ref {
	return intern(b.groups, &b.Groups, g, func() groupDoc {
		d := groupDoc{Name: g.name(), Viewer: b.viewerName(g), Task: -2, Rank: g.rank}
		switch t := g.task; {
		case t != nil:
			d.Kernel, d.Task, d.Heading, d.Where = t.kernel, t.id, b.launchName(t), b.whereabouts(t.stream)
			if t.shape.ClusterSize() > 1 {
				d.Cluster = "cluster " + position(t.shape.Clusters(), g.cluster())
			}
		case g.stream != nil:
			d.Task, d.Where = -1, b.deviceName(g.device)
			if g.stream.implicit {
				d.Where = joined(", ", "default", d.Where)
			}
		}
		return d
	})
}

// measureHeat sums what each bank and each lock was asked for.
func (b *builder) measureHeat(locks int) {
	h, size := &b.Heat, cmp.Or(locks, keplerLocks)
	h.HasLocks, h.Atomics, h.Retries = locks > 0, make([]int, size), make([]int, size)
	for c := range b.requests {
		for bank := range memcost.Banks {
			h.Words[bank] += int(c.words[bank])
			h.Waits[bank] += int(c.waits[bank])
		}
	}
	for i := range b.records {
		switch r := &b.records[i]; {
		case r.kind == kindRetry:
			h.Retries[r.lock(size)]++
		case r.mode == core.Strong && r.kind != kindLoad && r.buffer.space == core.Shared:
			h.Atomics[r.lock(size)] += 1 + r.repeats
		}
	}
}

// lock returns the lock that guards a place of shared memory, in a table of some size.
func (p place) lock(size int) int { return (p.buffer.base + p.offset) / memcost.BankBytes % size }
