// Mutex shows that a lock made of atomics guards nothing without fences. Each thread
// takes a CAS lock, adds 1 to a plain count, and unlocks with an exchange. That works until
// two blocks share an SM whose cache keeps the count. The kernels are in ../cases/mutex.go.
package main

import (
	"fmt"

	"github.com/simt/simt/examples/cases"
	"github.com/simt/simt/grid"
)

const runs = 5

var strict = grid.WithMemory(grid.Strict)

func main() {
	fmt.Println("No fences, one thread a block:")
	cases.Show("256 blocks", count(unfenced, 256, 1), grid.Kepler, runs)
	cases.Show("256 blocks", count(unfenced, 256, 1), grid.Maxwell, runs)
	for _, card := range []grid.Arch{grid.Turing, grid.Hopper} {
		for _, blocks := range []int{card.SMs, card.SMs + 1} {
			cases.Show(fmt.Sprint(blocks, " blocks"), count(unfenced, blocks, 1), card, runs)
		}
	}

	fmt.Println("Cures, with 133 blocks, on the card:")
	cures(133)
	fmt.Println("The same by the rules of PTX (Strict), with 8 blocks:")
	cures(8, strict)

	fmt.Println("Every thread counts:")
	cases.Show("one locks for its block of 64", count(perBlock, 4, 64), grid.Hopper, runs, strict)
	for _, card := range []grid.Arch{grid.Pascal, grid.Turing} {
		cases.Show("a warp spins until its CAS wins", count(fenced, 1, 32), card, 1)
		cases.Show("a warp unlocks inside the retry loop", count(inLoop, 1, 32), card, runs)
	}
}

func cures(blocks int, opts ...grid.Option) {
	cases.Show("a fence after the lock", count(fenceAfterLock, blocks, 1), grid.Hopper, runs, opts...)
	cases.Show("a fence before the unlock", count(fenceBeforeUnlock, blocks, 1), grid.Hopper, runs, opts...)
	cases.Show("a volatile count", count(volatile, blocks, 1), grid.Hopper, runs, opts...)
	cases.Show("both fences", count(fenced, blocks, 1), grid.Hopper, runs, opts...)
}

// count is the trial of a kernel that should add 1 for each thread.
func count(kernel func(cases.Guarded) grid.Kernel, blocks, threads int) cases.Trial {
	return func(d *grid.Device) (bool, error) {
		g := cases.NewGuarded(d)
		err := d.Launch(cases.Shape(blocks, threads), kernel(g))
		return int(g.Count.Download()[0]) != blocks*threads, err
	}
}

func unfenced(g cases.Guarded) grid.Kernel          { return new(cases.MutexUnfenced(g)) }
func fenceAfterLock(g cases.Guarded) grid.Kernel    { return new(cases.MutexFenceAfterLock(g)) }
func fenceBeforeUnlock(g cases.Guarded) grid.Kernel { return new(cases.MutexFenceBeforeUnlock(g)) }
func fenced(g cases.Guarded) grid.Kernel            { return new(cases.MutexFenced(g)) }
func inLoop(g cases.Guarded) grid.Kernel            { return new(cases.MutexInLoop(g)) }
func perBlock(g cases.Guarded) grid.Kernel          { return new(cases.MutexPerBlock(g)) }

func volatile(g cases.Guarded) grid.Kernel {
	return &cases.MutexUnfenced{Lock: g.Lock, Count: g.Count.Volatile()}
}
