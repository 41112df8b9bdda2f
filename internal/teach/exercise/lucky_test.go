package exercise_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/fence"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/internal/longtest"
	"github.com/simt/simt/internal/teach/exercise/grade"
	"github.com/simt/simt/internal/teach/exercise/starter"
	"github.com/simt/simt/sharedmem"
)

// These answers give the right result on most GPUs, most of the time.
func TestLuckyAnswersFail(t *testing.T) {
	const hangs = "no progress"
	for name, c := range map[string]struct {
		answer grader
		says   string
	}{
		"no guard":                {grade.Map[unguarded], "out of bounds"},
		"a chunk for each thread": {grade.Stride[chunked], "excess sectors"},
		"only a warp's barrier":   {grade.Reverse[warpSynced], "data race"},
		"a bare tile":             {grade.Transpose[bareTile], "bank conflicts"},
		"a warp left to itself":   {grade.Reduce[warpTail], "data race"},
		"spare lanes return":      {grade.WarpMax[absentLanes], "lane"},
		"bins never cleared":      {grade.Histogram[uncleared], "uninitialised read"},
		"global bins":             {grade.Histogram[globalBins], "count in shared memory"},
		"one CAS":                 {grade.Multiply[oneCAS], "each factor must count once"},
		"no acquire":              {grade.Flag[unacquired], "acquire"},
		"block fences":            {grade.Flag[blockFenced], "scope"},
		"no barrier":              {grade.Ticket[earlyTicket], "data race"},
		"waiting for the rest":    {grade.Ticket[waiting], hangs},
		"one fence":               {grade.Lock[unreleased], "release"},
		"spin, then enter":        {grade.Lock[spinThenEnter], hangs},
	} {
		t.Run(name, func(t *testing.T) {
			if c.says == hangs {
				longtest.Only(t)
			}
			failed, text := c.answer.run(t)
			assert.True(t, failed)
			assert.Contains(t, text, c.says)
		})
	}
}

type unguarded starter.Map

func (k *unguarded) Run(t *grid.Thread) {
	i := t.GlobalX()
	k.Y.Store(t, i, k.A*k.X.Load(t, i)+k.Y.Load(t, i))
}

type chunked starter.Stride

func (k *chunked) Run(t *grid.Thread) {
	each := k.Data.Len()/(t.GridDim.X*t.BlockDim.X) + 1
	for i := t.GlobalX() * each; i < min(k.Data.Len(), (t.GlobalX()+1)*each); i++ {
		v := k.Data.Load(t, i)
		k.Data.Store(t, i, v*v)
	}
}

type warpSynced starter.Reverse

func (k *warpSynced) Run(t *grid.Thread) {
	v := k.Data.Load(t, k.Data.Len()-1-t.ThreadIdx.X)
	warp.Sync(t, warp.Full)
	k.Data.Store(t, t.ThreadIdx.X, v)
}

type bareTile starter.Transpose

func (k *bareTile) Run(t *grid.Thread) {
	tile, x := sharedmem.Array[int32](t, "tile", 32*32), t.ThreadIdx.X
	for y := t.ThreadIdx.Y; y < 32; y += 4 {
		tile.Store(t, 32*y+x, k.In.Load(t, 32*t.BlockIdx.Y+y, t.GlobalX()))
	}
	t.SyncThreads()
	for y := t.ThreadIdx.Y; y < 32; y += 4 {
		k.Out.Store(t, 32*t.BlockIdx.X+y, 32*t.BlockIdx.Y+x, tile.Load(t, 32*x+y))
	}
}

type warpTail starter.Reduce

func (k *warpTail) Run(t *grid.Thread) {
	s, id := sharedmem.Array[int32](t, "s", 128), t.ThreadIdx.X
	s.Store(t, id, 0)
	if t.GlobalX() < k.In.Len() {
		s.Store(t, id, k.In.Load(t, t.GlobalX()))
	}
	for d := 64; d > 0; d /= 2 {
		if d >= 32 {
			t.SyncThreads()
		}
		if id < d {
			s.Volatile().Store(t, id, s.Volatile().Load(t, id)+s.Volatile().Load(t, id+d))
		}
	}
	if id == 0 {
		k.Out.Store(t, t.BlockIdx.X, s.Load(t, 0))
	}
}

type absentLanes starter.WarpMax

func (k *absentLanes) Run(t *grid.Thread) {
	if t.GlobalX() >= k.In.Len() {
		return
	}
	v := k.In.Load(t, t.GlobalX())
	for d := 16; d > 0; d /= 2 {
		v = max(v, warp.ShuffleDown(t, warp.Full, v, d))
	}
	if t.Lane() == 0 {
		k.Out.Store(t, t.GlobalX()/32, v)
	}
}

type uncleared starter.Histogram

func (k *uncleared) Run(t *grid.Thread) {
	own := sharedmem.Array[int32](t, "own", 16)
	if t.GlobalX() < k.In.Len() {
		atomics.Add(t, own, int(k.In.Load(t, t.GlobalX())), 1)
	}
	t.SyncThreads()
	if id := t.ThreadIdx.X; id < 16 {
		atomics.Add(t, k.Bins, id, own.Load(t, id))
	}
}

type globalBins starter.Histogram

func (k *globalBins) Run(t *grid.Thread) {
	if t.GlobalX() < k.In.Len() {
		atomics.Add(t, k.Bins, int(k.In.Load(t, t.GlobalX())), 1)
	}
}

type oneCAS starter.Multiply

func (k *oneCAS) By(t *grid.Thread, factor int32) {
	old := atomics.Load(t, k.Cell, 0)
	atomics.CAS(t, k.Cell, 0, old, old*factor)
}

type unacquired starter.Flag

func (k *unacquired) Raise(t *grid.Thread) { atomics.Store(t, k.Word, 0, 1, atomics.Release) }
func (k *unacquired) Await(t *grid.Thread) { (*starter.Flag)(k).Await(t) }

type blockFenced starter.Flag

func (k *blockFenced) Raise(t *grid.Thread) {
	fence.Block(t)
	atomics.Store(t, k.Word, 0, 1)
}

func (k *blockFenced) Await(t *grid.Thread) {
	(*starter.Flag)(k).Await(t)
	fence.Block(t)
}

type earlyTicket starter.Ticket

func (k *earlyTicket) IsLast(t *grid.Thread) bool {
	return t.SyncThreadsOr(t.ThreadIdx.X == 0 && int(atomics.Add(t, k.Count, 0, 1, atomics.AcqRel)) == t.GridDim.X-1)
}

type waiting starter.Ticket

func (k *waiting) IsLast(t *grid.Thread) bool {
	t.SyncThreads()
	if t.ThreadIdx.X == 0 {
		atomics.Add(t, k.Count, 0, 1, atomics.Release)
		for int(atomics.Load(t, k.Count, 0, atomics.Acquire)) < t.GridDim.X {
		}
	}
	return t.SyncThreadsOr(t.BlockIdx.X == 0)
}

type unreleased starter.Lock

func (k *unreleased) Do(t *grid.Thread, critical func()) {
	for atomics.CAS(t, k.Word, 0, 0, 1, atomics.Acquire) != 0 {
	}
	critical()
	atomics.Exch(t, k.Word, 0, 0)
}

type spinThenEnter starter.Lock

func (k *spinThenEnter) Do(t *grid.Thread, critical func()) {
	for atomics.CAS(t, k.Word, 0, 0, 1, atomics.Acquire) != 0 {
	}
	critical()
	atomics.Store(t, k.Word, 0, 0, atomics.Release)
}
