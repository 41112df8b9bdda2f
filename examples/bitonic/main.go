// Bitonic sorts keys with Batcher's network. Short strides run in shared memory,
// and each long one is a launch of its own.
package main

//go:generate go run github.com/simt/simt/cmd/simt gen

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/simt/simt/grid"
)

func main() {
	d := grid.NewDevice()
	keys := randomKeys(10_000)
	sorted, err := sort(d, keys)
	d.Close()
	if err != nil {
		log.Fatal(err)
	}
	slices.Sort(keys)
	fmt.Printf("sorted %d keys, equal to plain Go's: %v\n", len(keys), slices.Equal(sorted, keys))
}

func sort(d *grid.Device, host []uint32) ([]uint32, error) {
	// The network needs a power of two, so the greatest key fills the rest.
	n := tileSize
	for n < len(host) {
		n *= 2
	}
	keys := grid.Upload(d, "keys", slices.Concat(host, slices.Repeat([]uint32{math.MaxUint32}, n-len(host))))
	defer keys.Free()

	c := grid.Cover(n/2, blockSize)
	if err := d.Launch(c, &mergeTile{keys, 2, tileSize}); err != nil {
		return nil, err
	}
	for size := 2 * tileSize; size <= n; size *= 2 {
		for stride := size / 2; stride >= tileSize; stride /= 2 {
			if err := d.Launch(c, &mergeStep{keys, size, stride}); err != nil {
				return nil, err
			}
		}
		if err := d.Launch(c, &mergeTile{keys, size, size}); err != nil {
			return nil, err
		}
	}
	return keys.Slice(0, len(host)).Download(), nil
}

func randomKeys(n int) []uint32 {
	r, keys := rand.New(rand.NewPCG(1, 2)), make([]uint32, n)
	for i := range keys {
		keys[i] = r.Uint32()
	}
	return keys
}
