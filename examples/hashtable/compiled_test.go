//go:build long

package main

import (
	"testing"

	"github.com/simt/simt/examples/internal/agree"
	"github.com/simt/simt/grid"
)

func TestCompiledCodeAgrees(t *testing.T) {
	entries, keys := randomEntries(5001)
	agree.Results(t, func(d *grid.Device) ([]uint32, error) {
		h := newTable(d, 12)
		if err := h.insertAll(d, entries); err != nil {
			return nil, err
		}
		return h.lookupAll(d, keys)
	})
	c := grid.Cover(blockSize, blockSize)
	agree.Faults(t, c, func(d *grid.Device) grid.Kernel { return &insert{entries: agree.Zeros[entry](d, 9)} })
	agree.Faults(t, c, func(d *grid.Device) grid.Kernel {
		return &lookup{newTable(d, 2), agree.Zeros[uint32](d, 40), agree.Zeros[uint32](d, 33)}
	})
}
