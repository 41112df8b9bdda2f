package cases

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
)

// MappedAdd has each thread add 1 to Count, Adds times. In mapped memory that is
// exact among all the kernels of one device, and not against the CPU or another device.
//
//simt:kernel
type MappedAdd struct {
	Count grid.Buffer[int32]
	Adds  int
}

// Run implements [grid.Kernel].
func (k *MappedAdd) Run(t *grid.Thread) {
	for range k.Adds {
		atomics.Add(t, k.Count, 0, 1)
	}
}

// MappedAddSystem is [MappedAdd] at system scope, which helps only where the bus has atomics of its own.
//
//simt:kernel
type MappedAddSystem MappedAdd

// Run implements [grid.Kernel].
func (k *MappedAddSystem) Run(t *grid.Thread) {
	for range k.Adds {
		atomics.Add(t, k.Count, 0, 1, atomics.System)
	}
}

// Message is the value that a producer hands over.
const Message = 42

// Mailbox is a value in mapped memory, and the flag that says it is there. Both start at 0.
type Mailbox struct{ Data, Flag grid.Buffer[int32] }

// ProduceUnfenced lets the flag reach the host before the data.
//
//simt:kernel
type ProduceUnfenced Mailbox

// Run implements [grid.Kernel].
func (k *ProduceUnfenced) Run(t *grid.Thread) {
	k.Data.Store(t, 0, Message)
	atomics.Store(t, k.Flag, 0, 1, atomics.System)
}

// Produce releases the data to the whole system before it sets the flag.
//
//simt:kernel
type Produce Mailbox

// Run implements [grid.Kernel].
func (k *Produce) Run(t *grid.Thread) {
	k.Data.Store(t, 0, Message)
	fence.System(t)
	atomics.Store(t, k.Flag, 0, 1, atomics.System)
}

// ConsumeUnfenced waits for the host's flag, and may still copy the old data to Out.
//
//simt:kernel
type ConsumeUnfenced struct{ Data, Flag, Out grid.Buffer[int32] }

// Run implements [grid.Kernel].
func (k *ConsumeUnfenced) Run(t *grid.Thread) {
	for atomics.Load(t, k.Flag, 0, atomics.System) == 0 {
	}
	k.Out.Store(t, 0, k.Data.Load(t, 0))
}

// Consume acquires from the whole system between the flag and the data.
//
//simt:kernel
type Consume ConsumeUnfenced

// Run implements [grid.Kernel].
func (k *Consume) Run(t *grid.Thread) {
	for atomics.Load(t, k.Flag, 0, atomics.System) == 0 {
	}
	fence.System(t)
	k.Out.Store(t, 0, k.Data.Load(t, 0))
}
