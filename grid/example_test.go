package grid_test

import (
	"context"
	"errors"
	"fmt"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
)

// A kernel's fields are its arguments.
type scale struct {
	by   float32
	data grid.Buffer[float32]
}

func (k *scale) Run(t *grid.Thread) {
	if i := t.GlobalX(); i < k.data.Len() {
		k.data.Store(t, i, k.by*k.data.Load(t, i))
	}
}

func Example() {
	dev := grid.NewDevice()
	defer dev.Close()

	k := &scale{10, grid.Upload(dev, "data", []float32{1, 2, 3})}
	err := dev.Launch(grid.Cover(k.data.Len(), 256), k)
	fmt.Println(k.data.Download(), err)
	// Output: [10 20 30] <nil>
}

func ExampleBuffer_Matrix() {
	dev := grid.NewDevice()
	defer dev.Close()

	table := grid.Alloc[int32](dev, "table", 2*3).Matrix(3)
	err := dev.LaunchFunc(grid.Config{Grid: grid.Dim(1), Block: grid.Dim(3, 2)}, func(t *grid.Thread) {
		row, col := t.GlobalY(), t.GlobalX()
		table.Store(t, row, col, int32(10*row+col))
	})
	fmt.Println(table.Buffer().Download(), err)
	// Output: [0 1 2 10 11 12] <nil>
}

func ExampleField() {
	dev := grid.NewDevice()
	defer dev.Close()

	type cell struct{ ID, Hits int32 }
	cells := grid.Upload(dev, "cells", []cell{{ID: 7}, {ID: 8}})
	err := dev.LaunchFunc(grid.Cover(64, 64), func(t *grid.Thread) {
		hits := grid.Field(cells, t.GlobalX()%2, func(c *cell) *int32 { return &c.Hits })
		atomics.Add(t, hits, 0, 1)
	})
	fmt.Println(cells.Download(), err)
	// Output: [{7 32} {8 32}] <nil>
}

func ExampleWrap() {
	dev := grid.NewDevice()
	defer dev.Close()

	mine := []float32{1, 2, 3}
	err := dev.Launch(grid.Cover(len(mine), 32), &scale{2, grid.Wrap(dev, "mine", mine)})
	fmt.Println(mine, err)
	// Output: [2 4 6] <nil>
}

// An event makes one stream wait for another, while the host goes on.
func ExampleStream() {
	dev := grid.NewDevice()
	defer dev.Close()

	a, b := grid.Upload(dev, "a", []float32{1, 2}), grid.Alloc[float32](dev, "b", 2)
	compute, transfer, scaled := dev.NewStream(), dev.NewStream(), dev.NewEvent()
	err := errors.Join(
		compute.Launch(grid.Cover(2, 32), &scale{3, a}),
		compute.Record(scaled),
		transfer.Wait(scaled),
		grid.CopyAsync(transfer, b, a),
		transfer.Synchronize(context.Background()),
	)
	fmt.Println(b.Download(), err)
	// Output: [3 6] <nil>
}

func ExampleFinding() {
	dev := grid.NewDevice()
	defer dev.Close()

	out := grid.Alloc[int32](dev, "out", 100)
	err := dev.LaunchFunc(grid.Cover(100, 64), func(t *grid.Thread) {
		out.Store(t, t.GlobalX(), 1) // the last block has threads to spare
	})
	if f, ok := errors.AsType[grid.Finding](err); ok {
		fmt.Println(f.Kind, "on", f.Buffer, f.Index, "in block", f.Sites[0].Block.X, "thread", f.Sites[0].Thread.X)
	}
	// Output: out of bounds on out 100 in block 1 thread 36
}
