package algo

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
)

// BlockLoad is cub::BlockLoad in the blocked arrangement: each thread fills its
// items with consecutive elements of in, in order of rank. An item past the end
// of in gets rest. Like the other loads and stores, it waits for nobody.
func BlockLoad[T any](t *grid.Thread, in grid.Buffer[T], items []T, rest T) {
	loadItems(t, in, items, rest, t.Rank()*len(items), 1)
}

// BlockLoadStriped is [BlockLoad] in the striped arrangement: neighbouring threads get neighbouring elements.
func BlockLoadStriped[T any](t *grid.Thread, in grid.Buffer[T], items []T, rest T) {
	loadItems(t, in, items, rest, t.Rank(), coop.ThisBlock(t).Size())
}

// BlockStore is cub::BlockStore, the inverse of [BlockLoad]. It leaves out the items past the end of out.
func BlockStore[T any](t *grid.Thread, out grid.Buffer[T], items []T) {
	storeItems(t, out, items, t.Rank()*len(items), 1)
}

// BlockStoreStriped is the inverse of [BlockLoadStriped].
func BlockStoreStriped[T any](t *grid.Thread, out grid.Buffer[T], items []T) {
	storeItems(t, out, items, t.Rank(), coop.ThisBlock(t).Size())
}

func loadItems[T any](t *grid.Thread, in grid.Buffer[T], items []T, rest T, first, step int) {
	for j := range items {
		v := rest
		if i := first + j*step; i < in.Len() {
			v = in.Load(t, i)
		}
		items[j] = v
	}
}

func storeItems[T any](t *grid.Thread, out grid.Buffer[T], items []T, first, step int) {
	for j := range items {
		if i := first + j*step; i < out.Len() {
			out.Store(t, i, items[j])
		}
	}
}

// BlockReduceItems is [BlockReduce] of one or more items for each thread, in the blocked arrangement.
func BlockReduceItems[T any](t *grid.Thread, items []T, op func(a, b T) T) T {
	return BlockReduce(t, combine(items, op), op)
}

// BlockInclusiveScanItems is [BlockInclusiveScan] of one or more items for each
// thread, in the blocked arrangement. It replaces each item by its prefix.
func BlockInclusiveScanItems[T any](t *grid.Thread, items []T, op func(a, b T) T) (total T) {
	through, total := BlockInclusiveScan(t, combine(items, op), op)
	if before := BlockShuffleUp(t, through, through); t.Rank() > 0 {
		items[0] = op(before, items[0])
	}
	for j := 1; j < len(items); j++ {
		items[j] = op(items[j-1], items[j])
	}
	return total
}

// BlockExclusiveScanItems is the same for [BlockExclusiveScan].
func BlockExclusiveScanItems[T any](t *grid.Thread, items []T, initial T, op func(a, b T) T) (total T) {
	before, total := BlockExclusiveScan(t, combine(items, op), initial, op)
	for j := range items {
		items[j], before = before, op(before, items[j])
	}
	return total
}

func combine[T any](items []T, op func(a, b T) T) T {
	return fold(0, len(items), func(j int) T { return items[j] }, op)
}
