package main

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
)

const (
	blockSize = 64
	unreached = -1
)

// expand gives each vertex of the frontier a thread, which claims its unreached
// neighbours for the next frontier. queued[0] is the length of that.
type expand struct {
	starts, targets grid.Buffer[int32] // see graph
	depths          grid.Buffer[int32]
	frontier, next  grid.Buffer[int32]
	queued          grid.Buffer[int32]
	depth           int32 // of the next frontier
}

//simt:kernel
func (k *expand) Run(t *grid.Thread) {
	i := t.GlobalX()
	if i >= k.frontier.Len() {
		return
	}
	v := int(k.frontier.Load(t, i))
	for e, end := k.starts.Load(t, v), k.starts.Load(t, v+1); e < end; e++ {
		w := k.targets.Load(t, int(e))
		// Of all the threads that reach w, one wins the CAS, so w is queued once.
		if atomics.CAS(t, k.depths, int(w), unreached, k.depth) == unreached {
			k.next.Store(t, int(atomics.Add(t, k.queued, 0, 1)), w)
		}
	}
}
