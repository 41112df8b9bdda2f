package lessons

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
)

// Message is what block 0 hands over to block 1.
const Message = 42

// Mailbox is the message, the flag that says it is there, and the receiver's copy. All start at 0.
type Mailbox struct{ Data, Flag, Out grid.Buffer[int32] }

// HandOverUnfenced may show block 1 the flag before the data.
//
//simt:kernel
type HandOverUnfenced Mailbox

// Run implements [grid.Kernel].
func (k *HandOverUnfenced) Run(t *grid.Thread) {
	if t.BlockIdx.X == 0 {
		k.Data.Store(t, 0, Message)
		atomics.Store(t, k.Flag, 0, 1)
	} else {
		for atomics.Load(t, k.Flag, 0) == 0 {
		}
		k.Out.Store(t, 0, k.Data.Load(t, 0))
	}
}

// HandOverBlockFences has both fences, but neither reaches the other block.
//
//simt:kernel
type HandOverBlockFences Mailbox

// Run implements [grid.Kernel].
func (k *HandOverBlockFences) Run(t *grid.Thread) {
	if t.BlockIdx.X == 0 {
		k.Data.Store(t, 0, Message)
		fence.Block(t)
		atomics.Store(t, k.Flag, 0, 1)
	} else {
		for atomics.Load(t, k.Flag, 0) == 0 {
		}
		fence.Block(t)
		k.Out.Store(t, 0, k.Data.Load(t, 0))
	}
}

// HandOver releases the data to the whole device, and acquires it from there.
//
//simt:kernel
type HandOver Mailbox

// Run implements [grid.Kernel].
func (k *HandOver) Run(t *grid.Thread) {
	if t.BlockIdx.X == 0 {
		k.Data.Store(t, 0, Message)
		fence.Device(t)
		atomics.Store(t, k.Flag, 0, 1)
	} else {
		for atomics.Load(t, k.Flag, 0) == 0 {
		}
		fence.Device(t)
		k.Out.Store(t, 0, k.Data.Load(t, 0))
	}
}
