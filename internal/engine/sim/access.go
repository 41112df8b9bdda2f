package sim

import (
	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/choice"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/engine/memory"
	"github.com/simt/simt/internal/op"
)

// Load and Store take vectors, structs, volatile accesses, and all those of PTX. They too have short cuts, for
// plain accesses that need no scheduler, meet no garbage, and have no choice of value. See word.go for the rest.

// Load implements [core.Exec].
func (t *thread) Load(_ *core.Thread, a core.Access, dst []byte) {
	t.Stack = t.world.unwinder.Capture(event.Here(), &t.core)
	t.loadBytes(a, dst)
}

func (t *thread) loadBytes(a core.Access, dst []byte) {
	w, b := t.world, bufferOf(a.Mem)
	if a.Mode == core.Plain && t.spin.trust > 0 && t.isDirect() && t.mayGlide() {
		t.world.glide(t)
	} else if done := t.stepToLoad(b, a, dst); done {
		return
	}
	if !w.memory.SeesAll(&t.memory, &b.region) || t.mayMeetGarbage(b) {
		if t.meetsGarbage(b, a.Offset, a.Size) || !w.memory.Certain(&t.memory, &b.region, a.Offset, a.Size) {
			t.load(b, t.describe(b, a, op.Load), dst, true)
			return
		}
	}
	t.spin.trust--
	e := &w.plainLoad
	t.world.seq++
	t.world.place(e, t, b, a.Offset, a.Size)
	e.Loaded, e.Incoherent = dst, t.core.Incoherent
	memory.Read(dst, a.Mem.Data, a.Offset)
	w.audience.Access(e)
}

// stepToLoad takes the step of any load. It carries the load out too, unless that is a trusted one which nobody observes.
func (t *thread) stepToLoad(b *buffer, a core.Access, dst []byte) (done bool) {
	t.enter(t.Stack)
	if a.Mode == core.Volatile {
		if words, ok := t.split(a); ok {
			t.loadWords(b, words, dst)
			return true
		}
	}
	trusted := t.spin.trust > 0 && a.Mode == core.Plain && !t.world.probing
	if trusted && t.mayGlide() {
		t.world.glide(t)
	} else {
		t.stepToRead(b, a.Offset)
		t.checkLive(b, "load")
	}
	if trusted && t.world.observer == nil {
		return false
	}
	t.load(b, t.describe(b, a, op.Load), dst, trusted)
	return true
}

// Store implements [core.Exec].
func (t *thread) Store(_ *core.Thread, a core.Access, src []byte) {
	t.Stack = t.world.unwinder.Capture(event.Here(), &t.core)
	t.storeBytes(a, src)
}

func (t *thread) storeBytes(a core.Access, src []byte) {
	b := bufferOf(a.Mem)
	if a.Mode != core.Plain || b.watched || t.core.Garbage.Bytes != 0 || !t.isDirect() || !t.mayGlide() {
		t.stepAndStore(b, a, src)
		return
	}
	t.world.glide(t)
	w := t.world
	e := &w.plainStore
	t.world.seq++
	t.world.place(e, t, b, a.Offset, a.Size)
	e.Stored = src
	if e.Silent = memory.Holds(a.Mem.Data[a.Offset:], src); !e.Silent {
		t.noteChange(b, a.Offset)
	}
	w.memory.Store(&t.memory, &b.region, e)
	if b.Garbage.Any() {
		b.Garbage.Write(e.Offset, e.Offset+e.Size)
	}
	w.audience.Access(e)
}

func (t *thread) stepAndStore(b *buffer, a core.Access, src []byte) {
	t.enter(t.Stack)
	if a.Mode == core.Volatile {
		if words, ok := t.split(a); ok {
			t.storeWords(b, words, src)
			return
		}
	}
	if t.mayGlide() {
		t.world.glide(t)
	} else {
		t.suspend()
		t.checkLive(b, "store")
	}
	t.store(b, t.describe(b, a, op.Store), src)
}

// Atomic implements [core.Exec].
func (t *thread) Atomic(_ *core.Thread, a *core.Atomic) core.Bits {
	t.enter(t.world.unwinder.Capture(event.Here(), &t.core))
	b := bufferOf(a.Mem)
	if a.Mem.Space == core.Shared && a.Op != op.Load && t.block.locks != nil {
		return t.lockedAtomic(b, a)
	}
	if a.Op != op.Load && a.Op != op.Store && !t.prepaid && !t.world.coasts() {
		t.world.tempt((*choice.Seeded).Stalls)
	}
	if t.spin.rereads >= t.spin.limit {
		t.dozeIfPolling(b, a.Offset)
	}
	if t.mayGlide() {
		t.world.glide(t)
	} else {
		t.yield()()
		t.resume()
	}
	if b.freed {
		t.checkLive(b, a.Op.String())
	}
	if a.Size <= 8 && a.Op != op.Load && a.Op != op.Store && b.Space != core.Mapped && !b.watched && t.world.observer == nil && !t.mayMeetGarbage(b) {
		return core.Bits{Lo: t.updateWord(b, a)}
	}
	return t.atomic(b, a)
}

// Fence implements [core.Exec].
func (t *thread) Fence(_ *core.Thread, s op.Scope, o core.Order) {
	t.enter(t.world.unwinder.Capture(event.Here(), &t.core))
	t.step()
	w := t.world
	f := &w.fence
	w.stamp(&f.At, t)
	f.Scope, f.Order = s, o
	w.memory.Fence(&t.memory, s, o, f.Seq)
	if w.observer != nil {
		t.touchOrder(s, o)
	}
	for _, l := range w.listeners {
		l.Fence(f)
	}
}

// checkLive catches memory that was freed while t waited for its step.
func (t *thread) checkLive(b *buffer, op string) {
	if b.freed {
		t.core.Fail(op, b.CheckLive())
	}
}

// place begins the event of an access, which is the latest, with when and where it is.
func (w *world) place(e *event.Access, t *thread, b *buffer, offset, size int) {
	e.Seq, e.AsOf, e.Step = w.seq, w.seq, w.point.Step
	e.Offset, e.Size = offset, size
	e.Thread, e.Stack, e.Buffer = &t.Thread, t.Stack, &b.Buffer
}

// describe begins the event of any access.
func (t *thread) describe(b *buffer, a core.Access, id op.ID) *event.Access {
	e := &t.world.access
	t.world.seq++
	t.world.place(e, t, b, a.Offset, a.Size)
	e.Mode, e.Op, e.Scope, e.Order, e.Stale, e.Silent = a.Mode, id, scopeOf[a.Mode], core.Relaxed, false, false
	e.Incoherent = t.core.Incoherent
	return e
}

// scopeOf holds the scope that follows from a mode.
var scopeOf = [4]op.Scope{core.Volatile: op.SystemScope}

// load is a load of any kind. A trusted one is noted only if it is stale.
func (t *thread) load(b *buffer, e *event.Access, dst []byte, trusted bool) {
	e.Loaded, e.Stored = dst, nil
	seen := t.spin.find(b, e.Offset)
	t.world.memory.Load(&t.memory, &b.region, e, seen.hasWaited())
	if trusted && !e.Stale {
		t.spin.trust--
	} else {
		t.noteRead(seen, b, e)
	}
	t.publish(b, e)
}

func (t *thread) store(b *buffer, e *event.Access, src []byte) {
	e.Loaded, e.Stored = nil, src
	if e.Silent = memory.Holds(b.Data[e.Offset:], src); !e.Silent {
		t.noteChange(b, e.Offset)
	}
	t.world.memory.Store(&t.memory, &b.region, e)
	t.publish(b, e)
}

// atomic carries out an atomic of a kernel or of the host, in one step.
func (t *thread) atomic(b *buffer, a *core.Atomic) core.Bits {
	w, e := t.world, t.describeAtomic(b, a)
	switch a.Op {
	case op.Load:
		t.load(b, e, e.Loaded, false)
	case op.Store:
		*core.As[core.Bits](e.Stored) = a.Value
		t.store(b, e, e.Stored)
	default:
		// Unless the bus does the atomic, a device reads mapped memory, and writes it back later.
		if a.Mem.Space == core.Mapped && t.block != nil && (a.Scope < op.SystemScope || !t.core.Launch.Device.Arch.HostAtomics) {
			w.memory.Overlook(&t.memory, &b.region, e)
		}
		t.update(b, a, e)
	}
	return w.bits[0]
}

// describeAtomic begins the event of an atomic, with the newest value loaded.
func (t *thread) describeAtomic(b *buffer, a *core.Atomic) *event.Access {
	w, e := t.world, t.describe(b, a.Access, a.Op)
	e.Mode, e.Scope, e.Order = core.Strong, a.Scope, a.Order
	e.Compare, w.operand[0] = a.Compare, a.Value
	e.Loaded, e.Stored = core.BytesOf(w.bits[:1])[:a.Size], core.BytesOf(w.bits[1:])[:a.Size]
	w.bits = [2]core.Bits{memory.Bits(a.Bytes())}
	return e
}

// update finishes an atomic that has read e.Loaded.
func (t *thread) update(b *buffer, a *core.Atomic, e *event.Access) {
	w := t.world
	old := &w.bits[0]
	// One that would change nothing is a poll. It never destroys the store that it waits for.
	if e.Stale && a.Apply(*old) == *old {
		copy(e.Loaded, a.Bytes())
		e.AsOf, e.Stale = e.Seq, false
	}
	w.bits[1] = a.Apply(*old)
	if e.Silent = memory.Holds(a.Bytes(), e.Stored); e.Silent {
		t.noteRead(t.spin.find(b, e.Offset), b, e)
	} else {
		t.noteChange(b, e.Offset)
	}
	w.memory.Update(&t.memory, &b.region, e)
	t.publish(b, e)
}

// publish tells all who care of an access that has happened.
func (t *thread) publish(b *buffer, e *event.Access) {
	w := t.world
	if b.watched && e.Writes() && !e.Silent {
		t.notify(b, e.Offset)
	}
	if e.Stale && t.block != nil {
		t.block.launch.stream.device.countStale(e)
	}
	if w.observer != nil {
		t.touchMemory(b, e)
	}
	garbled := t.mayMeetGarbage(b) && t.meetsGarbage(b, e.Offset, e.Size)
	if garbled {
		t.followGarbage(b, e)
	}
	w.audience.Access(e)
	if garbled {
		e.LoadedGarbage, e.StoredGarbage = core.Garbage{}, nil
	}
}
