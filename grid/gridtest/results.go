package gridtest

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// results holds what a run computes: the last that the host read of each buffer, or if it read nothing, what
// each buffer held in the end. Of a large buffer, that is only the pages that the device has written.
type results struct {
	list     []*result // in the order of allocation
	bySlot   []*result // those of buffers that are live
	names    map[string]int
	hostRead bool
}

const (
	pageBytes = 16 << 10
	fewPages  = 16 // make a buffer that is not large
)

type result struct {
	id       bufferID
	buffer   *event.Buffer // nil once it has ended, so that a run which is kept holds none of its memory
	elem     reflect.Type
	pageSize int      // a whole number of elements
	pages    [][]byte // nil where there is no result
	written  []bool   // by page; nil unless it is large
	read     bool
}

// A bufferID names a buffer in the same way in each run.
type bufferID struct {
	name string
	nth  int // among those of its name
}

func newResults() *results { return &results{names: map[string]int{}} }

func (rs *results) add(b *event.Buffer) {
	if b.Space == core.Shared {
		return
	}
	size := int(b.Elem.Size())
	r := &result{id: bufferID{b.Name, rs.names[b.Name]}, buffer: b, elem: b.Elem, pageSize: max(pageBytes/size, 1) * size}
	r.pages = make([][]byte, (len(b.Data)+r.pageSize-1)/r.pageSize)
	if len(r.pages) > fewPages {
		r.written = make([]bool, len(r.pages))
	}
	rs.names[b.Name]++
	if b.Name != core.DeviceHeap {
		rs.list = append(rs.list, r)
	}
	rs.bySlot = append(rs.bySlot, make([]*result, max(b.Slot+1-len(rs.bySlot), 0))...)
	rs.bySlot[b.Slot] = r
}

// concerns reports whether an access may bear on a result.
func (*results) concerns(a *event.Access) bool {
	return (a.Writes() || a.Thread.IsHost()) && a.Buffer.Space != core.Shared
}

func (rs *results) note(a *event.Access) {
	host := a.Thread.IsHost()
	switch r := rs.bySlot[a.Buffer.Slot]; {
	case host && a.Op == op.Load:
		rs.hostRead, r.read = true, true
		r.keep(a.Offset, a.Loaded)
	case !host && r.written != nil:
		for page := a.Offset / r.pageSize; page*r.pageSize < a.Offset+a.Size; page++ {
			r.written[page] = true
		}
	}
}

func (rs *results) free(b *event.Buffer) { rs.end(rs.bySlot[b.Slot]) }

// keep copies bytes of the buffer, but for those that mean nothing.
func (r *result) keep(offset int, data []byte) {
	for len(data) > 0 {
		page, within := offset/r.pageSize, offset%r.pageSize
		if r.pages[page] == nil {
			r.pages[page] = make([]byte, min(r.pageSize, len(r.buffer.Data)-page*r.pageSize))
		}
		n := copy(r.pages[page][within:], data)
		r.buffer.Garbage.Blank(r.pages[page][within:][:n], offset)
		offset, data = offset+n, data[n:]
	}
}

func (rs *results) end(r *result) {
	for page := 0; r.buffer != nil && !rs.hostRead && page < len(r.pages); page++ {
		if data := r.buffer.Data[page*r.pageSize:]; r.written == nil || r.written[page] {
			r.keep(page*r.pageSize, data[:min(len(data), r.pageSize)])
		}
	}
	r.buffer = nil
}

// finish must be called once the device is closed.
func (rs *results) finish() {
	for _, r := range rs.list {
		rs.end(r)
	}
	rs.list, rs.bySlot = slices.DeleteFunc(rs.list, func(r *result) bool { return r.read != rs.hostRead }), nil
}

// A difference is the first element of a result in which two runs disagree.
type difference struct {
	id     bufferID
	offset int
	index  int
	more   int       // further elements
	values [2]string // in each run
}

// An elementSet holds some elements of each result.
type elementSet map[bufferID][]bool

// differing calls yield for each element in which two runs disagree, of the results that both have.
func (rs *results) differing(other *results, ignored elementSet, yield func(r *result, index int, ours, theirs []byte)) {
	others := map[bufferID]*result{}
	for _, r := range other.list {
		others[r.id] = r
	}
	for _, r := range rs.list {
		o, size, skip := others[r.id], int(r.elem.Size()), ignored[r.id]
		if o == nil || len(o.pages) != len(r.pages) {
			continue
		}
		for page, ours := range r.pages {
			theirs := o.pages[page]
			if len(ours) != len(theirs) || bytes.Equal(ours, theirs) {
				continue
			}
			for at := 0; at+size <= len(ours); at += size {
				i, a, b := (page*r.pageSize+at)/size, ours[at:][:size], theirs[at:][:size]
				if (i >= len(skip) || !skip[i]) && !bytes.Equal(a, b) {
					yield(r, i, a, b)
				}
			}
		}
	}
}

// differences compares the results that both runs have, but for some elements.
func (rs *results) differences(other *results, ignored elementSet) (all []difference) {
	rs.differing(other, ignored, func(r *result, index int, ours, theirs []byte) {
		if n := len(all); n > 0 && all[n-1].id == r.id {
			all[n-1].more++
			return
		}
		values := [2]string{core.FormatValue(r.elem, 0, ours), core.FormatValue(r.elem, 0, theirs)}
		all = append(all, difference{id: r.id, offset: index * len(ours), index: index, values: values})
	})
	return all
}

// addDiffering adds the elements in which two runs disagree.
func (set elementSet) addDiffering(a, b *results) {
	a.differing(b, nil, func(r *result, index int, _, _ []byte) {
		if short := index + 1 - len(set[r.id]); short > 0 {
			set[r.id] = append(set[r.id], make([]bool, short)...)
		}
		set[r.id][index] = true
	})
}

// A writerFinder listens for the last store to one byte.
type writerFinder struct {
	event.Deaf
	of       difference
	seen     int
	buffer   *event.Buffer
	site     []core.Site
	language core.Language
}

func (w *writerFinder) Alloc(_ *event.At, b *event.Buffer) {
	if b.Space != core.Shared && b.Name == w.of.id.name {
		if w.seen++; w.seen == w.of.id.nth+1 {
			w.buffer = b
		}
	}
}

func (w *writerFinder) Access(a *event.Access) {
	if a.Buffer == w.buffer && a.Writes() && a.Offset < w.of.offset+int(a.Buffer.Elem.Size()) && w.of.offset < a.Offset+a.Size {
		w.site, w.language = []core.Site{a.Thread.Site(opName(a), a.Stack)}, a.Thread.Language()
	}
}
