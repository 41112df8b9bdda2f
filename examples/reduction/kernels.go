package main

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/sharedmem"
)

const blockSize = 128

// sums are the arguments of every step: each block stores the sum of its share of in.
type sums struct{ in, out grid.Buffer[int32] }

// at returns in[i], or 0 past the end.
func (s *sums) at(t *grid.Thread, i int) int32 {
	if i < s.in.Len() {
		return s.in.Load(t, i)
	}
	return 0
}

// pair returns the sum of the thread's two elements, where a block's share is twice its size.
func (s *sums) pair(t *grid.Thread) int32 {
	i := t.BlockIdx.X*2*t.BlockDim.X + t.ThreadIdx.X
	return s.at(t, i) + s.at(t, i+t.BlockDim.X)
}

// stage puts each thread's v in shared memory.
func stage(t *grid.Thread, v int32) grid.Buffer[int32] {
	s := sharedmem.Array[int32](t, "s", blockSize)
	s.Store(t, t.ThreadIdx.X, v)
	t.SyncThreads()
	return s
}

// interleaved lets every second thread add, then every fourth, so every warp diverges.
type interleaved struct{ sums }

//simt:kernel
func (k *interleaved) Run(t *grid.Thread) {
	s, id := stage(t, k.at(t, t.GlobalX())), t.ThreadIdx.X
	for d := 1; d < t.BlockDim.X; d *= 2 {
		if id%(2*d) == 0 {
			s.Store(t, id, s.Load(t, id)+s.Load(t, id+d))
		}
		t.SyncThreads()
	}
	if id == 0 {
		k.out.Store(t, t.BlockIdx.X, s.Load(t, 0))
	}
}

// strided gives the same additions to the first threads, which trades divergence for bank conflicts.
type strided struct{ sums }

//simt:kernel
func (k *strided) Run(t *grid.Thread) {
	s, id := stage(t, k.at(t, t.GlobalX())), t.ThreadIdx.X
	for d := 1; d < t.BlockDim.X; d *= 2 {
		if i := 2 * d * id; i < t.BlockDim.X {
			s.Store(t, i, s.Load(t, i)+s.Load(t, i+d))
		}
		t.SyncThreads()
	}
	if id == 0 {
		k.out.Store(t, t.BlockIdx.X, s.Load(t, 0))
	}
}

// foldTo adds the upper half of s to its lower half until n values are left.
func foldTo(t *grid.Thread, s grid.Buffer[int32], n int) {
	id := t.ThreadIdx.X
	for d := t.BlockDim.X / 2; d >= n; d /= 2 {
		if id < d {
			s.Store(t, id, s.Load(t, id)+s.Load(t, id+d))
		}
		t.SyncThreads()
	}
}

// sequential has neighbouring threads touch neighbouring words, and so no conflicts.
type sequential struct{ sums }

//simt:kernel
func (k *sequential) Run(t *grid.Thread) {
	s := stage(t, k.at(t, t.GlobalX()))
	foldTo(t, s, 1)
	if t.ThreadIdx.X == 0 {
		k.out.Store(t, t.BlockIdx.X, s.Load(t, 0))
	}
}

// addOnLoad makes the first addition while it loads, so that half the blocks do.
type addOnLoad struct{ sums }

//simt:kernel
func (k *addOnLoad) Run(t *grid.Thread) {
	s := stage(t, k.pair(t))
	foldTo(t, s, 1)
	if t.ThreadIdx.X == 0 {
		k.out.Store(t, t.BlockIdx.X, s.Load(t, 0))
	}
}

// lastWarp leaves the last five rounds to one warp. Old code made s volatile
// and left out warp.Sync, which is a race since Volta.
type lastWarp struct{ sums }

//simt:kernel
func (k *lastWarp) Run(t *grid.Thread) {
	s, id := stage(t, k.pair(t)), t.ThreadIdx.X
	foldTo(t, s, warp.Size)
	if id >= warp.Size {
		return
	}
	for d := warp.Size / 2; d > 0; d /= 2 {
		if id < d {
			s.Store(t, id, s.Load(t, id)+s.Load(t, id+d))
		}
		warp.Sync(t, warp.Full)
	}
	if id == 0 {
		k.out.Store(t, t.BlockIdx.X, s.Load(t, 0))
	}
}

// warpSum returns the warp's sum in lane 0.
func warpSum(t *grid.Thread, v int32) int32 {
	for d := warp.Size / 2; d > 0; d /= 2 {
		v += warp.ShuffleDown(t, warp.Full, v, d)
	}
	return v
}

// shuffled adds in registers, and needs shared memory only for each warp's sum.
type shuffled struct{ sums }

//simt:kernel
func (k *shuffled) Run(t *grid.Thread) {
	perWarp := sharedmem.Array[int32](t, "perWarp", blockSize/warp.Size)
	v := warpSum(t, k.pair(t))
	if t.Lane() == 0 {
		perWarp.Store(t, t.ThreadIdx.X/warp.Size, v)
	}
	t.SyncThreads()
	if t.ThreadIdx.X < warp.Size {
		v = 0
		if t.Lane() < perWarp.Len() {
			v = perWarp.Load(t, t.Lane())
		}
		if v = warpSum(t, v); t.Lane() == 0 {
			k.out.Store(t, t.BlockIdx.X, v)
		}
	}
}

// stridedSum returns the sum of the thread's elements, where any number of blocks share the input.
func (s *sums) stridedSum(t *grid.Thread) int32 {
	var v int32
	for i := t.GlobalX(); i < s.in.Len(); i += t.GridDim.X * t.BlockDim.X {
		v += s.in.Load(t, i)
	}
	return v
}

// gridStride gives each thread many elements, and is written with cooperative groups.
type gridStride struct{ sums }

//simt:kernel
func (k *gridStride) Run(t *grid.Thread) {
	perWarp := sharedmem.Array[int32](t, "perWarp", blockSize/warp.Size)
	block := coop.ThisBlock(t)
	tile := coop.TiledPartition(block, warp.Size)
	v := coop.Reduce(tile, k.stridedSum(t), coop.Plus)
	if tile.Rank() == 0 {
		perWarp.Store(t, tile.MetaGroupRank(), v)
	}
	block.Sync()
	if block.Rank() == 0 {
		for i := 1; i < tile.MetaGroupSize(); i++ {
			v += perWarp.Load(t, i)
		}
		k.out.Store(t, t.BlockIdx.X, v)
	}
}

// library is what to write in practice: cub::BlockReduce.
type library struct{ sums }

//simt:kernel
func (k *library) Run(t *grid.Thread) {
	if v := algo.BlockSum(t, k.stridedSum(t)); t.ThreadIdx.X == 0 {
		k.out.Store(t, t.BlockIdx.X, v)
	}
}
