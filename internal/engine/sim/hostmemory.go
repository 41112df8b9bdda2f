package sim

import (
	"context"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/hostmem"
	"github.com/simt/simt/internal/op"
)

// This file has the host's side of memory.

const (
	// overhead is how many times a buffer's size the simulator may need at once, with the buffer's history and the
	// copies that listeners keep. The checkers need more as kernels touch it, which watchMemory sees to.
	overhead = 4
	// memoryCheckSteps is the pace of those looks. A step seldom takes as much as 16 KiB.
	memoryCheckSteps = 1 << 14
)

// watchMemory stops the devices that run kernels, before their simulation outgrows the process.
func (w *world) watchMemory() {
	if f := w.memoryShortage(); f != nil {
		for _, d := range w.devices {
			if d.launches.len() > 0 {
				d.poison(nil, *f)
			}
		}
	}
}

func (w *world) isMemoryCheckDue() bool { return w.point.Step-w.memoryChecked >= memoryCheckSteps }

// memoryShortage returns a fault if it is time for a look, and memory is short.
func (w *world) memoryShortage() *core.Finding {
	if !w.isMemoryCheckDue() {
		return nil
	}
	return w.checkMemory()
}

func (w *world) checkMemory() *core.Finding {
	w.memoryChecked = w.point.Step
	err := hostmem.Check(0)
	if err == nil {
		return nil
	}
	f := core.AsFinding(err)
	f.Detail = "A simulation takes 16 bytes or more for each element that kernels touch, and 6 KiB for each thread that waits."
	f.Fix = "simulate a smaller problem."
	return &f
}

// Alloc implements [core.Engine].
func (d *device) Alloc(m *core.Mem, size int, contents []byte) (err error) {
	m.Data, err = hostmem.Allocate(overhead*uint64(size), func() []byte { return core.NewBytes(size, core.CacheLine) })
	if err != nil {
		return err
	}
	copy(m.Data, contents)
	return d.Adopt(m)
}

// Adopt implements [core.Engine].
func (d *device) Adopt(m *core.Mem) error {
	w := d.world
	h, err := w.call()
	if err != nil {
		return d.unlessLost(err)
	}
	defer h.leave()
	if bufferOf(m) == nil {
		w.declare(h, d, m, hash(bufferObject, uint64(next(&w.serials.mem)), 0))
	}
	return nil
}

// inTurn is a call that takes one step in the default stream. It does nothing if the world is lost.
func (d *device) inTurn(do func(turn) error) error {
	h, err := d.world.call()
	if err != nil {
		return err
	}
	defer h.leave()
	if h.step(); d.world.isLost() {
		return d.world.errLost()
	}
	if f := h.takeFailure(); f != nil {
		panic(d.Public(*f)) // the host polls with this call, and would go on for ever if it ignored an error
	}
	t, f := d.beginTurn(context.Background(), h)
	if f != nil {
		return *f
	}
	defer t.end()
	return do(t)
}

// Free implements [core.Engine].
func (d *device) Free(m *core.Mem) error {
	return d.unlessLost(d.inTurn(func(t turn) error {
		t.host.free(m)
		return nil
	}))
}

// transfer is a copy in the default stream. It returns the errors of the work that it has waited for.
func (d *device) transfer(a core.Access, move func(h *thread)) error {
	return d.inTurn(func(t turn) error {
		if b := bufferOf(a.Mem); b.freed {
			return b.CheckLive()
		}
		if err := d.refusal(); err != nil {
			return err
		}
		move(t.host)
		if t.followed {
			return d.withErrors(nil, nil)
		}
		return nil
	})
}

// Read implements [core.Engine].
func (d *device) Read(a core.Access, dst []byte) error {
	return d.transfer(a, func(h *thread) {
		copy(dst, a.Bytes())
		h.bulkLoad(a)
	})
}

// Write implements [core.Engine].
func (d *device) Write(a core.Access, src []byte) error {
	return d.transfer(a, func(h *thread) { h.bulkStore(a, src) })
}

// Fill implements [core.Engine].
func (d *device) Fill(a core.Access, pattern []byte) error {
	return d.transfer(a, func(h *thread) {
		core.Repeat(a.Bytes(), pattern)
		h.bulkStore(a, a.Bytes())
	})
}

// Download implements [core.Engine]. It leaves the checkers' errors for a call that can return them.
func (d *device) Download(a core.Access, dst []byte) error {
	if d.Closed.Load() || d.world.isLost() {
		copy(dst, a.Bytes())
		return nil
	}
	return d.inTurn(func(t turn) error {
		switch b := bufferOf(a.Mem); {
		case b.freed:
			return b.CheckLive()
		case d.closed || (d.fault != nil && !d.reported):
			return d.refusal()
		case d.fault == nil:
			t.host.bulkLoad(a)
		}
		copy(dst, a.Bytes())
		return nil
	})
}

// hostAccess is a step of the host on mapped memory. Its callers have no
// error result, so overlapping calls and a host that spins for ever are panics.
func (d *device) hostAccess(a core.Access, reads bool, access func(h *thread, b *buffer)) error {
	h := d.world.mustCall()
	if h == nil {
		return d.world.errLost()
	}
	defer h.leave()
	b := bufferOf(a.Mem)
	if reads {
		h.stepToRead(b, a.Offset)
	} else {
		h.step()
	}
	switch {
	case d.world.isLost():
		return d.world.errLost()
	case h.host.failure != nil:
		panic(d.Public(*h.takeFailure()))
	case b.freed:
		return b.CheckLive()
	}
	access(h, b)
	return nil
}

// HostLoad implements [core.Engine].
func (d *device) HostLoad(a core.Access, dst []byte) error {
	err := d.hostAccess(a, true, func(h *thread, b *buffer) { h.load(b, h.describe(b, a, op.Load), dst, false) })
	// After a hang, the host may be in a loop that waits for the kernel.
	if d.world.isLost() && d.world.errLost().Kind != core.NoProgress {
		copy(dst, a.Bytes())
		return nil
	}
	return d.orGlossedFault(err)
}

// HostStore implements [core.Engine].
func (d *device) HostStore(a core.Access, src []byte) error {
	err := d.hostAccess(a, false, func(h *thread, b *buffer) { h.store(b, h.describe(b, a, op.Store), src) })
	if d.world.isLost() {
		copy(a.Bytes(), src)
		return nil
	}
	return err
}

// HostAtomic implements [core.Engine].
func (d *device) HostAtomic(a *core.Atomic) (old core.Bits, err error) {
	err = d.hostAccess(a.Access, true, func(h *thread, b *buffer) { old = h.atomic(b, a) })
	if a.Op == op.Store {
		return old, err
	}
	return old, d.orGlossedFault(err)
}

// orGlossedFault returns the error of a read, which may be of what a fault has left unfinished.
func (d *device) orGlossedFault(err error) error {
	if err == nil && d.glossed && !d.reported {
		return d.refusal()
	}
	return err
}
