// Package inline is built by TestLoadAndStoreInline.
package inline

import "github.com/simt/simt/grid"

// Double has one load, one store and one barrier.
func Double(t *grid.Thread, b grid.Buffer[float32]) {
	b.Store(t, 0, 2*b.Load(t, 0))
	t.SyncThreads()
}

// Flip has the same of a matrix.
func Flip(t *grid.Thread, m grid.Matrix[float32]) { m.Store(t, 0, 1, m.Load(t, 1, 0)) }
