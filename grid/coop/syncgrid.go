package coop

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/internal/bridge"
	"github.com/simt/simt/internal/core"
)

// SyncGrid is this_grid().sync(). It waits for every thread of the launch that
// has not returned, and orders their memory accesses with each other's. It is a
// fault unless the launch set Config.Cooperative.
func SyncGrid(t *grid.Thread) {
	c := bridge.Thread(t)
	if !c.Launch.Cooperative {
		c.Fail("coop.SyncGrid", core.Errorf(core.BadLaunch, "coop.SyncGrid needs a cooperative launch: set Config.Cooperative"))
	}
	c.Exec.SyncGrid(c)
}
