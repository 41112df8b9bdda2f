package lessons

import "github.com/simt/simt/grid"

// DoubleChunks gives each thread of one block a run of neighbouring elements, as one would on a CPU.
//
//simt:kernel
type DoubleChunks struct{ Data grid.Buffer[int32] }

// Run implements [grid.Kernel].
func (k *DoubleChunks) Run(t *grid.Thread) {
	each := k.Data.Len() / t.BlockDim.X
	for j := range each {
		i := t.ThreadIdx.X*each + j
		k.Data.Store(t, i, 2*k.Data.Load(t, i))
	}
}

// DoubleInterleaved gives neighbouring elements to neighbouring threads.
//
//simt:kernel
type DoubleInterleaved DoubleChunks

// Run implements [grid.Kernel].
func (k *DoubleInterleaved) Run(t *grid.Thread) {
	each := k.Data.Len() / t.BlockDim.X
	for j := range each {
		i := j*t.BlockDim.X + t.ThreadIdx.X
		k.Data.Store(t, i, 2*k.Data.Load(t, i))
	}
}
