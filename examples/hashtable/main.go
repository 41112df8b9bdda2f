// Hashtable fills a lock-free hash table from thousands of threads, each of which
// claims a slot with compare-and-swap, and then looks keys up in it.
package main

//go:generate go run github.com/simt/simt/cmd/simt gen

import (
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"github.com/simt/simt/grid"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	d := grid.NewDevice()
	defer d.Close()

	const n = 100_000
	entries, keys := randomEntries(n)
	h := newTable(d, 17)
	if err := h.insertAll(d, entries); err != nil {
		return err
	}
	values, err := h.lookupAll(d, keys)
	if err != nil {
		return err
	}
	fmt.Printf("%d inserts and lookups, equal to a Go map's: %v\n", n, slices.Equal(values, plainLookup(entries, keys)))
	return nil
}

// newTable returns an empty table of 2^bits slots.
func newTable(d *grid.Device, bits int) table {
	return table{grid.Upload(d, "slots", slices.Repeat([]entry{{none, none}}, 1<<bits))}
}

func (h table) insertAll(d *grid.Device, entries []entry) error {
	k := &insert{h, grid.Upload(d, "entries", entries), grid.Upload(d, "lost", []int32{0})}
	if err := d.Launch(grid.Cover(len(entries), blockSize), k); err != nil {
		return err
	}
	if lost := k.lost.Download()[0]; lost > 0 {
		return fmt.Errorf("the table is full: %d entries did not fit", lost)
	}
	return nil
}

func (h table) lookupAll(d *grid.Device, keys []uint32) ([]uint32, error) {
	k := &lookup{h, grid.Upload(d, "keys", keys), grid.Alloc[uint32](d, "values", len(keys))}
	if err := d.Launch(grid.Cover(len(keys), blockSize), k); err != nil {
		return nil, err
	}
	return k.values.Download(), nil
}

func plainLookup(entries []entry, keys []uint32) []uint32 {
	least := map[uint32]uint32{}
	for _, e := range entries {
		if old, ok := least[e.key]; !ok || e.value < old {
			least[e.key] = e.value
		}
	}
	values := slices.Repeat([]uint32{none}, len(keys))
	for i, key := range keys {
		if v, ok := least[key]; ok {
			values[i] = v
		}
	}
	return values
}

// randomEntries returns n entries, some with the same key, and n keys, some of them absent.
func randomEntries(n int) (entries []entry, keys []uint32) {
	r := rand.New(rand.NewPCG(1, 2))
	for range n {
		entries = append(entries, entry{r.Uint32N(uint32(n)), r.Uint32N(none)})
		keys = append(keys, r.Uint32N(uint32(n)))
	}
	return entries, keys
}
