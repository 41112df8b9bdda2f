// Package inline is built by TestLoadAndStoreInline.
package inline

import "github.com/simt/simt/grid"

// Double has one load, one store and one barrier.
func Double(t *grid.Thread, b grid.Buffer[float32]) {
	b.Store(t, 0, 2*b.Load(t, 0))
	t.SyncThreads()
}
