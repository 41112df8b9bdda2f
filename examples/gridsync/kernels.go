package main

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
	"github.com/simt/simt/grid/coop"
)

const blockSize = 64

// reduce stores the sum of in in total[0]. It needs a cooperative launch.
type reduce struct{ in, parts, total grid.Buffer[int64] }

//simt:kernel
func (k *reduce) Run(t *grid.Thread) {
	all, block := coop.ThisGrid(t), coop.ThisBlock(t)

	var v int64
	for i := all.Rank(); i < k.in.Len(); i += all.Size() {
		v += k.in.Load(t, i)
	}
	if v = algo.BlockSum(t, v); block.Rank() == 0 {
		k.parts.Store(t, all.BlockRank(), v)
	}

	all.Sync()

	if all.BlockRank() == 0 {
		v = 0
		for i := block.Rank(); i < all.NumBlocks(); i += block.Size() {
			v += k.parts.Load(t, i)
		}
		if v = algo.BlockSum(t, v); block.Rank() == 0 {
			k.total.Store(t, 0, v)
		}
	}
}
