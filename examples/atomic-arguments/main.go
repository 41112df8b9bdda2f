// Atomic-arguments shows that only an atomic itself is indivisible, and not the loads that
// compute its address and its value. The kernels are in ../cases/arguments.go.
package main

import (
	"fmt"
	"slices"

	"github.com/simt/simt/examples/cases"
	"github.com/simt/simt/grid"
)

const (
	runs = 20

	takers, rounds = 16, 32
)

func main() {
	fmt.Println("Threads unlink neighbouring nodes from a list:")
	cases.Show("by exchanges", unlink(byExchange), grid.Hopper, runs)
	cases.Show("under a lock", unlink(underLock), grid.Hopper, runs)

	fmt.Println("Threads take nodes from a pool. Does each node have one user at a time?")
	cases.Show("by fetch-and-add", take(byAdd, takers*rounds), grid.Hopper, runs)
	cases.Show("from a CAS stack", take(byCAS, 8), grid.Hopper, runs)
	cases.Show("from a CAS stack with a tag", take(byTaggedCAS, 8), grid.Hopper, runs)
}

// unlink is the trial of a kernel that should remove nodes 1 to 4 of a ring of 6.
func unlink(kernel func(cases.List) grid.Kernel) cases.Trial {
	return func(d *grid.Device) (bool, error) {
		list := cases.NewList(d, 6)
		err := d.Launch(cases.Shape(4, 1), kernel(list))
		return !slices.Equal(list.Nodes(), []int32{5}), err
	}
}

func byExchange(l cases.List) grid.Kernel { return new(cases.UnlinkExch(l)) }
func underLock(l cases.List) grid.Kernel  { return new(cases.UnlinkLocked(l)) }

// take is the trial of a kernel that should never give a node two users.
func take(kernel func(cases.Pool) grid.Kernel, nodes uint32) cases.Trial {
	return func(d *grid.Device) (bool, error) {
		pool := cases.NewPool(d, nodes, rounds)
		err := d.Launch(cases.Shape(takers, 1), kernel(pool))
		return pool.Clashes.Download()[0] != 0, err
	}
}

func byAdd(p cases.Pool) grid.Kernel       { return new(cases.TakeByAdd(p)) }
func byCAS(p cases.Pool) grid.Kernel       { return new(cases.TakeByCAS(p)) }
func byTaggedCAS(p cases.Pool) grid.Kernel { return new(cases.TakeByTaggedCAS(p)) }
