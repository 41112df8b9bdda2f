package main

import (
	"math"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
)

const blockSize = 64

// none is the key of a free slot, and the value of a key that is absent.
const none = math.MaxUint32

type entry struct{ key, value uint32 }

// A table is an open-addressed hash table with linear probing. Its length is a power of two.
type table struct{ slots grid.Buffer[entry] }

// probe returns the slot of a key's nth try.
func (h table) probe(key uint32, n int) int {
	key *= 0x9e3779b1 // 2³² divided by the golden ratio
	return (int(key^key>>15) + n) & (h.slots.Len() - 1)
}

// insert adds entries to the table. Of two values for one key, the lesser stays.
// lost[0] counts the entries that found the table full.
type insert struct {
	table
	entries grid.Buffer[entry]
	lost    grid.Buffer[int32]
}

//simt:kernel
func (k *insert) Run(t *grid.Thread) {
	i := t.GlobalX()
	if i >= k.entries.Len() {
		return
	}
	e := k.entries.Load(t, i)
	for n := range k.slots.Len() {
		slot := k.probe(e.key, n)
		key := grid.Field(k.slots, slot, func(e *entry) *uint32 { return &e.key })
		if owner := atomics.CAS(t, key, 0, none, e.key); owner == none || owner == e.key {
			value := grid.Field(k.slots, slot, func(e *entry) *uint32 { return &e.value })
			atomics.Min(t, value, 0, e.value)
			return
		}
	}
	atomics.Add(t, k.lost, 0, 1)
}

// lookup stores the value of each key, or none. Its loads are plain, so it must not run beside insert.
type lookup struct {
	table
	keys, values grid.Buffer[uint32]
}

//simt:kernel
func (k *lookup) Run(t *grid.Thread) {
	i := t.GlobalX()
	if i >= k.keys.Len() {
		return
	}
	key, value := k.keys.Load(t, i), uint32(none)
	for n := range k.slots.Len() {
		if e := k.slots.Load(t, k.probe(key, n)); e.key == key || e.key == none {
			value = e.value
			break
		}
	}
	k.values.Store(t, i, value)
}
