package coop_test

import (
	"flag"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/gridtest"
	"github.com/simt/simt/internal/longtest"
)

var schedules = flag.Int("schedules", longtest.Pick(1, 2), "simulated runs of each case on each card")

// onCards runs body natively, and under the checkers, which must not even warn, on the given cards or on all.
func onCards(t *testing.T, body func(t *gridtest.T, d *grid.Device), cards ...grid.Arch) {
	t.Helper()
	if cards == nil {
		cards = longtest.Pick([]grid.Arch{grid.Hopper, grid.Kepler}, nil)
	}
	gridtest.Run(t, func(t *gridtest.T, d *grid.Device) {
		body(t, d)
		assert.Empty(t, d.Findings())
	}, gridtest.Archs(cards...), gridtest.Runs(*schedules))
}

var sinceVolta = []grid.Arch{grid.Hopper, grid.Turing}

func oneBlock(threads int) grid.Config { return grid.Cover(threads, threads) }

// faultOf returns the error of a launch on a new native device.
func faultOf(c grid.Config, kernel func(*grid.Thread), opts ...grid.Option) error {
	d := grid.NewDevice(opts...)
	defer d.Close()
	return d.LaunchFunc(c, kernel)
}
