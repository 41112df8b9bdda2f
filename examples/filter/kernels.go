package main

import (
	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/devmath"
	"github.com/simt/simt/grid/warp"
)

const blockSize = 128

// lists are the arguments of both variants. They append the positive elements of
// in to out, in no particular order, and count[0] is out's length.
type lists struct{ in, out, count grid.Buffer[int32] }

// byBallot votes before it branches, so each warp makes one atomic add.
type byBallot struct{ lists }

//simt:kernel
func (k *byBallot) Run(t *grid.Thread) {
	var v int32
	if i := t.GlobalX(); i < k.in.Len() {
		v = k.in.Load(t, i)
	}
	keepers := warp.Ballot(t, warp.Full, v > 0)
	if v <= 0 {
		return
	}
	leader := devmath.Ffs(keepers) - 1
	var base int32
	if t.Lane() == leader {
		base = atomics.Add(t, k.count, 0, int32(devmath.Popc(keepers)))
	}
	base = warp.Shuffle(t, keepers, base, leader)
	k.out.Store(t, int(base)+devmath.Popc(keepers&(1<<t.Lane()-1)), v)
}

// byGroup shares one atomic add among whichever lanes arrive together.
type byGroup struct{ lists }

//simt:kernel
func (k *byGroup) Run(t *grid.Thread) {
	if i := t.GlobalX(); i < k.in.Len() {
		if v := k.in.Load(t, i); v > 0 {
			k.out.Store(t, increment(t, k.count), v)
		}
	}
}

// increment is an atomic add of 1 to counter[0], which any lanes may call from any branch.
func increment(t *grid.Thread, counter grid.Buffer[int32]) int {
	g := coop.CoalescedThreads(t)
	var base int32
	if g.Rank() == 0 {
		base = atomics.Add(t, counter, 0, int32(g.Size()))
	}
	return int(coop.Shuffle(g, base, 0)) + g.Rank()
}
