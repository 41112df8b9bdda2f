// Package lib has what kernels use from another package of their module.
package lib

import "github.com/simt/simt/grid"

const Three = 3

func StoreFour(t *grid.Thread, b grid.Buffer[int]) { b.Store(t, 0, 4) }
