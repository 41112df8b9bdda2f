package sim

import "github.com/simt/simt/internal/core"

// Arrive does all the waiting itself.
func (t *thread) Arrive(c *core.Thread) func() bool {
	t.Barrier(c, core.BarrierSync, false)
	return func() bool { return true }
}
