package viewer

import (
	"iter"
	"slices"
	"sort"

	"github.com/simt/simt/internal/core"
)

// A cell is a place that a thread accessed as one, with the writes that touched it.
type cell struct {
	place
	ref    ref
	format format
	writes []ref
	values []string // as in cellDoc; "" while unknown
}

// changesSince yields the writes to the place of a read by other threads, up to a later event, but for those that left its value as it was.
func (b *builder) changesSince(read, end ref) iter.Seq[ref] {
	r := b.record(read)
	writes := b.cells[r.place].writes
	first, _ := slices.BinarySearch(writes, read+1)
	return func(yield func(ref) bool) {
		for _, e := range writes[first:] {
			if w := b.record(e); e >= end || (!w.silent && w.thread != r.thread && !yield(e)) {
				return
			}
		}
	}
}

// firstChange returns the first of changesSince, or 0.
func (b *builder) firstChange(read, end ref) ref {
	for e := range b.changesSince(read, end) {
		return e
	}
	return 0
}

// valueAfter returns the bytes of a cell once an event has happened, or "" if they are unknown.
func (c *cell) valueAfter(e ref) string {
	i, _ := slices.BinarySearch(c.writes, e+1)
	return c.values[i]
}

// A layout is the cells of one buffer, by offset.
type layout struct {
	cells  []*cell
	widest int
}

// linkMemory gives each cell its values, and each load the store that it read.
func (b *builder) linkMemory() {
	layouts := b.layOut()
	for i := range b.records {
		r, e := &b.records[i], ref(i+1)
		if r.isElement() {
			c := b.cells[r.place]
			b.event(e).Cell = c.ref
			if r.reads() {
				b.read(e, c)
			}
			if r.writes() {
				b.event(e).Stored = c.format.text(r.stored)
			}
		}
		if l := layouts[r.buffer]; l != nil && r.writes() {
			l.write(e, r)
		}
	}
	for _, c := range b.cells {
		d := &b.Cells[c.ref-1]
		d.Writes = c.writes
		for _, v := range c.values {
			d.Values = append(d.Values, c.format.text(v))
		}
		if b.startsUndefined(c) {
			d.Values[0] = "unset"
		}
	}
}

func (b *builder) layOut() map[*buffer]*layout {
	layouts := map[*buffer]*layout{}
	for i := range b.records {
		p := b.records[i].place
		if !b.records[i].isElement() || b.cells[p] != nil {
			continue
		}
		name, f := describePlace(p)
		b.Cells = append(b.Cells, cellDoc{Buffer: b.buffer(p.buffer), Name: name, Address: p.buffer.base + p.offset, Size: p.size})
		b.cells[p] = &cell{place: p, ref: ref(len(b.Cells)), format: f, values: []string{""}}
		if layouts[p.buffer] == nil {
			layouts[p.buffer] = new(layout)
		}
		l := layouts[p.buffer]
		l.cells, l.widest = append(l.cells, b.cells[p]), max(l.widest, p.size)
	}
	for _, l := range layouts {
		slices.SortFunc(l.cells, func(a, b *cell) int { return a.offset - b.offset })
	}
	return layouts
}

func (b *builder) buffer(m *buffer) ref {
	return intern(b.buffers, &b.Buffers, m, func() bufferDoc {
		d := bufferDoc{Name: m.name, Space: m.space.String()}
		switch m.space {
		case core.Shared:
			d.Owner = b.group(m.owner)
		case core.Global:
			d.Device = b.deviceName(m.device)
		}
		return d
	})
}

func (l *layout) write(e ref, r *record) {
	first := sort.Search(len(l.cells), func(i int) bool { return l.cells[i].offset > r.offset-l.widest })
	for _, c := range l.cells[first:] {
		if c.offset >= r.offset+r.size {
			return
		}
		if c.overlaps(r.place) {
			value := ""
			if at := c.offset - r.offset; at >= 0 && at+c.size <= len(r.stored) {
				value = r.stored[at : at+c.size]
			}
			c.writes, c.values = append(c.writes, e), append(c.values, value)
		}
	}
}

func (b *builder) read(e ref, c *cell) {
	r, d := b.record(e), b.event(e)
	seen := sort.Search(len(c.writes), func(i int) bool { return b.record(c.writes[i]).seq > r.asOf })
	if c.values[seen] == "" && r.asOf >= b.first { // or stores that the page lacks may have followed
		c.values[seen] = r.loaded
	}
	d.Loaded, d.Garbage = c.format.text(r.loaded), seen == 0 && b.startsUndefined(c)
	if seen > 0 {
		d.From = c.writes[seen-1]
		d.Partly = !b.record(d.From).contains(r.place)
	}
	if r.stale && seen < len(c.writes) && c.values[len(c.writes)] != r.loaded {
		d.Missed = c.writes[len(c.writes)-1]
	}
	d.Stale = d.Missed != 0 || (r.stale && r.kind == kindLoad)
}

// startsUndefined reports whether nothing can have written to c before its first known write.
func (b *builder) startsUndefined(c *cell) bool { return !c.buffer.defined && c.buffer.born >= b.first }
