package cases

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/sharedmem"
)

// ResetGlobal has two lanes add 256 times each, one store 0, and both add 256 times
// more. In lockstep that leaves 512. Independent lanes may be anywhere at the store.
//
//simt:kernel
type ResetGlobal struct{ Cell grid.Buffer[int32] }

// Run implements [grid.Kernel].
func (k *ResetGlobal) Run(t *grid.Thread) {
	for range 256 {
		atomics.Add(t, k.Cell, 0, 1)
	}
	if t.ThreadIdx.X == 0 {
		k.Cell.Volatile().Store(t, 0, 0)
	}
	for range 256 {
		atomics.Add(t, k.Cell, 0, 1)
	}
}

// The mark kernels run one block of MarkThreads. The first warp adds 1 to a cell, MarkAdds
// times a lane, while a thread of the second sets it to Mark. If it ends below Mark, that store was lost.
const (
	MarkThreads = warp.Size + 1
	MarkAdds    = 4
	Mark        = 1 << 22
)

// MarkGlobal never loses its store: a global atomic is indivisible against volatile stores. Cell starts at 0.
//
//simt:kernel
type MarkGlobal struct{ Cell grid.Buffer[int32] }

// Run implements [grid.Kernel].
func (k *MarkGlobal) Run(t *grid.Thread) {
	if t.ThreadIdx.X == warp.Size {
		k.Cell.Volatile().Store(t, 0, Mark)
		return
	}
	for range MarkAdds {
		atomics.Add(t, k.Cell, 0, 1)
	}
}

// MarkShared can lose its store up to Pascal, where it may fall between an atomic's load and store.
//
//simt:kernel
type MarkShared struct{ Cell grid.Buffer[int32] }

// Run implements [grid.Kernel].
func (k *MarkShared) Run(t *grid.Thread) {
	cell := sharedmem.Array[int32](t, "cell", 1)
	if t.ThreadIdx.X == 0 {
		cell.Store(t, 0, 0)
	}
	t.SyncThreads()
	if t.ThreadIdx.X == warp.Size {
		cell.Volatile().Store(t, 0, Mark)
	} else {
		for range MarkAdds {
			atomics.Add(t, cell, 0, 1)
		}
	}
	t.SyncThreads()
	if t.ThreadIdx.X == 0 {
		k.Cell.Store(t, 0, cell.Load(t, 0))
	}
}

// MarkSharedExch stores with an exchange, which takes its turn among the other atomics on every card.
//
//simt:kernel
type MarkSharedExch struct{ Cell grid.Buffer[int32] }

// Run implements [grid.Kernel].
func (k *MarkSharedExch) Run(t *grid.Thread) {
	cell := sharedmem.Array[int32](t, "cell", 1)
	if t.ThreadIdx.X == 0 {
		cell.Store(t, 0, 0)
	}
	t.SyncThreads()
	if t.ThreadIdx.X == warp.Size {
		atomics.Exch(t, cell, 0, Mark)
	} else {
		for range MarkAdds {
			atomics.Add(t, cell, 0, 1)
		}
	}
	t.SyncThreads()
	if t.ThreadIdx.X == 0 {
		k.Cell.Store(t, 0, cell.Load(t, 0))
	}
}
