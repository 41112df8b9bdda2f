// Volatile-reset shows what becomes of a volatile store among atomic adds. In global memory
// it is never lost. Up to Pascal a shared atomic is a load and then a store, and an
// ordinary store that falls between them vanishes. The kernels are in ../cases/volatilereset.go.
package main

import (
	"fmt"

	"github.com/simt/simt/examples/cases"
	"github.com/simt/simt/grid"
)

const runs = 20

func main() {
	fmt.Println("Two lanes add 256 times, one stores 0, and both add 256 times more:")
	cases.Show("in lockstep, that leaves 512", reset(512, 512), grid.Kepler, 1)
	cases.Show("apart, from 256 to 768", reset(256, 768), grid.Hopper, runs)

	fmt.Println("One thread stores while a warp adds. Is the store kept?")
	for _, card := range []grid.Arch{grid.Kepler, grid.Pascal, grid.Turing} {
		cases.Show("a volatile store to global memory", mark(global), card, runs)
		cases.Show("a volatile store to shared memory", mark(shared), card, runs)
		cases.Show("an exchange in shared memory", mark(exchange), card, runs)
	}
}

// reset is the trial of a total that should lie in a range.
func reset(least, most int32) cases.Trial {
	return func(d *grid.Device) (bool, error) {
		cell := grid.Upload(d, "cell", []int32{0})
		err := d.Launch(cases.Shape(1, 2), &cases.ResetGlobal{Cell: cell})
		total := cell.Download()[0]
		return total < least || total > most, err
	}
}

// mark is the trial of a kernel whose store should show in the total.
func mark(kernel func(cell grid.Buffer[int32]) grid.Kernel) cases.Trial {
	return func(d *grid.Device) (bool, error) {
		cell := grid.Upload(d, "cell", []int32{0})
		err := d.Launch(cases.Shape(1, cases.MarkThreads), kernel(cell))
		return cell.Download()[0] < cases.Mark, err
	}
}

func global(cell grid.Buffer[int32]) grid.Kernel   { return &cases.MarkGlobal{Cell: cell} }
func shared(cell grid.Buffer[int32]) grid.Kernel   { return &cases.MarkShared{Cell: cell} }
func exchange(cell grid.Buffer[int32]) grid.Kernel { return &cases.MarkSharedExch{Cell: cell} }
