// Shared-locks shows the 1024 locks behind Kepler's shared-memory atomics. A warp goes
// round a lock, load, store, unlock loop until each lane has had its lock, and bits
// 2 to 11 of an address pick the lock. The kernel is in ../cases/sharedlocks.go.
package main

import (
	"fmt"
	"log"

	"github.com/simt/simt/examples/cases"
	"github.com/simt/simt/grid"
)

func main() {
	fmt.Println("The lanes of a warp each add to a shared word:")
	for _, card := range []grid.Arch{grid.Kepler, grid.Maxwell} {
		for _, layout := range []struct {
			name   string
			stride int
		}{{"32 on consecutive words", 1}, {"32 on one word", 0}, {"8 on words 4096 bytes apart", 1024}} {
			_, c, err := add(card, 0, layout.stride)
			if err != nil {
				log.Fatal(err)
			}
			fmt.Printf("  %-28s %-8v %2d retries, by lock %v\n", layout.name, card, c.LockRetries, c.RetriesByLock)
		}
	}
}

// add returns the total that each lane finds in its word, and what the card counted.
// At a stride of 4096 bytes, only 8 words fit.
func add(card grid.Arch, seed uint64, stride int) ([]int32, grid.Counters, error) {
	lanes := min(32, 8192/max(stride, 1))
	d := cases.NewDevice(card, seed)
	defer d.Close()
	out := grid.Alloc[int32](d, "out", lanes)
	err := d.Launch(cases.Shape(1, lanes), &cases.SharedAdd{Stride: stride, Out: out})
	return out.Download(), d.Counters(), err
}
