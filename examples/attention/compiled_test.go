//go:build long

package main

import (
	"math/rand/v2"
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
)

func TestCompiledCodeAgrees(t *testing.T) {
	in := randomInput(rand.New(rand.NewPCG(5, 6)), 2, 100)
	agree.Results(t, func(d *grid.Device) ([]float32, error) { return attend(d, in) })
}
