package sim

import (
	"encoding/binary"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/memory"
	"github.com/simt/simt/internal/op"
)

// Most of a run is accesses to single words that meet no garbage, and have no choice of value. These are short cuts for
// those. Each leaves all as the general way would, and a test holds them to it. They spell out step, since the CPU
// mispredicts every return after a switch. A stopped thread never comes here: its key matches no buffer's.

// LoadWord implements [core.Exec].
func (t *thread) LoadWord(m *core.Mem, offset, size int) uint64 {
	frame := event.Here()
	w := t.world
	t.Stack = w.unwinder.CaptureWord(frame)
	if t.spin.trust <= 0 || !w.direct {
		return t.loadWordSlowly(m, offset, size)
	}
	b := bufferOf(m)
	switch {
	case t.prepaid:
		t.prepaid = false
	case w.left > 0 && w.alarm.Load() == calm:
		w.left--
		w.point.Step++
	default:
		t.dozeIfPolling(b, offset)
		t.yield()()
		t.resume()
		t.checkLive(b, "load")
	}

	if b.Garbage.Any() || !w.memory.SeesAll(&t.memory, &b.region) {
		if b.Garbage.Any() && b.Garbage.Has(offset, offset+size) || !w.memory.Certain(&t.memory, &b.region, offset, size) {
			return t.loadUncertainWord(b, offset, size)
		}
	}
	t.spin.trust--
	w.seq++
	word := memory.WordAt(m.Data, offset, size)
	if heard := w.words.LoadWord(&t.Thread, &b.Buffer, w.seq, offset, size, word); !heard || w.bystanders != nil {
		w.unheardOf(heard).Access(t.describeLoad(b, offset, size, word))
	}
	return word
}

// unheardOf returns those who need the event of a word.
func (w *world) unheardOf(firstHasHeard bool) audience {
	if firstHasHeard {
		return w.bystanders
	}
	return w.audience
}

func (t *thread) describeLoad(b *buffer, offset, size int, word uint64) *event.Access {
	w := t.world
	e := &w.wordLoad
	w.place(e, t, b, offset, size)
	binary.LittleEndian.PutUint64(w.loaded[:], word)
	e.Loaded = e.Loaded[:size]
	return e
}

func (t *thread) loadWordSlowly(m *core.Mem, offset, size int) uint64 {
	dst := t.core.Scratch(size)
	t.loadBytes(core.Access{Mem: m, Offset: offset, Size: size}, dst)
	return memory.Word(dst)
}

// loadUncertainWord finishes a load that has taken its step.
func (t *thread) loadUncertainWord(b *buffer, offset, size int) uint64 {
	dst := t.core.Scratch(size)
	t.load(b, t.describe(b, core.Access{Offset: offset, Size: size}, op.Load), dst, true)
	return memory.Word(dst)
}

// StoreWord implements [core.Exec].
func (t *thread) StoreWord(m *core.Mem, offset, size int, word uint64) {
	frame := event.Here()
	w := t.world
	t.Stack = w.unwinder.CaptureWord(frame)
	b := bufferOf(m)
	if b.watched || !w.direct {
		t.storeBytes(core.Access{Mem: m, Offset: offset, Size: size}, t.bytesOf(word, size))
		return
	}
	switch {
	case t.prepaid:
		t.prepaid = false
	case w.left > 0 && w.alarm.Load() == calm:
		w.left--
		w.point.Step++
	default:
		t.yield()()
		t.resume()
		if t.checkLive(b, "store"); b.watched {
			t.store(b, t.describe(b, core.Access{Offset: offset, Size: size}, op.Store), t.bytesOf(word, size))
			return
		}
	}

	w.seq++
	silent := word == memory.WordAt(m.Data, offset, size)
	if !w.memory.Replace(&t.memory, &b.region, offset, size, w.seq, 0, word) {
		w.memory.Store(&t.memory, &b.region, t.describeStore(b, offset, size, word, silent))
	}
	if !silent {
		t.noteChange(b, offset)
	}
	if b.Garbage.Any() {
		b.Garbage.Write(offset, offset+size)
	}
	if heard := w.words.StoreWord(&t.Thread, &b.Buffer, w.seq, offset, size, word, silent); !heard || w.bystanders != nil {
		w.unheardOf(heard).Access(t.describeStore(b, offset, size, word, silent))
	}
}

func (t *thread) describeStore(b *buffer, offset, size int, word uint64, silent bool) *event.Access {
	w := t.world
	e := &w.wordStore
	w.place(e, t, b, offset, size)
	binary.LittleEndian.PutUint64(w.stored[:], word)
	e.Stored = e.Stored[:size]
	e.Silent = silent
	return e
}

// bytesOf puts a word in t's scratch.
func (t *thread) bytesOf(word uint64, size int) []byte {
	b := t.core.Scratch(8)
	binary.LittleEndian.PutUint64(b, word)
	return b[:size]
}

// updateWord is atomic for an update of a device's own memory that nobody watches or observes.
func (t *thread) updateWord(b *buffer, a *core.Atomic) (old uint64) {
	old = memory.WordAt(a.Mem.Data, a.Offset, a.Size)
	word := a.Apply(core.Bits{Lo: old}).Lo
	w := t.world
	e := &w.wordUpdate
	w.seq++
	w.place(e, t, b, a.Offset, a.Size)
	e.Op, e.Scope, e.Order, e.Compare.Lo, e.Silent = a.Op, a.Scope, a.Order, a.Compare.Lo, word == old
	binary.LittleEndian.PutUint64(w.loaded[:], old)
	binary.LittleEndian.PutUint64(w.stored[:], word)
	e.Loaded = e.Loaded[:a.Size]
	e.Stored = e.Stored[:a.Size]
	if e.Silent {
		t.noteRead(t.spin.find(b, a.Offset), b, e)
	} else {
		t.noteChange(b, a.Offset)
	}
	if !w.memory.ReplaceAtomically(&t.memory, &b.region, e, word) {
		w.memory.Update(&t.memory, &b.region, e)
	}
	w.audience.Access(e)
	return old
}
