package kernels

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
)

// Adding is a pass of package algo with an operator of the user's own.
type Adding struct{ algo.Pass[int32] }

// Run is one thread.
//
//simt:kernel
func (k *Adding) Run(t *grid.Thread) { k.Apply(t, Add) }

// Add is that operator.
func Add(a, b int32) int32 { return a + b }
