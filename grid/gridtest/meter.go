package gridtest

import (
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/engine/event"
	"github.com/simt/simt/internal/op"
)

// Effort is counted and not timed, so that a search is the same everywhere.
// The units are such that second of them take about that long, with the checkers on.
const (
	second = 15_000_000

	runCost      = 600
	launchCost   = 100
	threadCost   = 3
	residentCost = 25      // for a thread that needs a stack of its own
	crowd        = 1 << 13 // resident threads, past which they outgrow the caches
	crowdedCost  = 80
	arrivalCost  = 3
	stepCost     = 2
	atomicCost   = 3
	orderingCost = 20 // a fence, or an update that may pass one on
	workPerUnit  = 50 // of an exhaustive search
	bytesPerUnit = 64
)

// A meter listens for what a run costs, and for the devices that it adds.
type meter struct {
	event.Deaf
	work     int
	orders   int  // the fences, and the updates that may pass one on
	ordering bool // there has been a release
	strong   bool // there has been an atomic or volatile access
	garbage  bool // some memory began unwritten
	faulted  bool // so the run ended early
	slots    int  // of blocks
	peers    []*core.Device
}

func (m *meter) cost() int { return runCost + m.work }

// isLockHeavy reports whether much of the work is the kind that locks and flags do.
func (m *meter) isLockHeavy() bool { return 4*m.orders*orderingCost > m.work }

func (m *meter) order() { m.work, m.orders = m.work+orderingCost, m.orders+1 }

func (m *meter) Alloc(_ *event.At, b *event.Buffer) {
	if m.work += stepCost; !b.Wrapped {
		m.work += len(b.Data) / bytesPerUnit
	}
	m.garbage = m.garbage || !b.Defined
}

func (m *meter) Meet(e *event.Meeting)   { m.work += len(e.Threads) * arrivalCost }
func (m *meter) Signal(*event.At, op.ID) { m.work += orderingCost }
func (m *meter) Converge(*event.At)      { m.work += stepCost }
func (m *meter) Fence(*event.Fence)      { m.ordering = true; m.order() }

func (m *meter) StartCopy(*event.AsyncCopy)             { m.work += atomicCost }
func (m *meter) OrderCopies(*event.At, event.CopyOrder) { m.work += stepCost }
func (m *meter) UseBarrier(*event.BarrierUse)           { m.work, m.strong = m.work+orderingCost, true }

func (m *meter) Fault(_ *event.At, f *core.Finding) {
	m.faulted = m.faulted || f.Severity == core.Error
}

func (m *meter) Access(a *event.Access) {
	m.strong, m.ordering = m.strong || a.Scope != 0, m.ordering || a.Order != core.Relaxed
	switch {
	case a.Scope == 0:
		m.work += stepCost + a.Size/bytesPerUnit
	case m.ordering && a.Writes():
		m.order()
	default:
		m.work += atomicCost
	}
}

func (m *meter) BeginBlock(_ *event.At, b *event.Block) {
	cost := threadCost
	if b.Slot >= m.slots {
		if m.slots, cost = b.Slot+1, residentCost; m.slots*b.Threads > crowd {
			cost = crowdedCost
		}
	}
	m.work += b.Threads * cost
}

func (m *meter) Enqueue(_ *event.At, t *event.Task) {
	m.work += launchCost
	if d := t.Stream.Device; d.Slot > 0 && !slices.Contains(m.peers, d.Device) {
		m.peers = append(m.peers, d.Device)
	}
}
