package algo

import (
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
)

// Less is the order of an ascending sort: a < b.
func Less[T coop.Number](a, b T) bool { return a < b }

// Greater is the order of a descending sort: a > b.
func Greater[T coop.Number](a, b T) bool { return a > b }

// BlockSort is cub::BlockMergeSort::Sort, on memory in place of each thread's
// items: the block sorts keys, which may have any length and usually lies in
// shared memory. It begins and ends with a barrier. It is not stable.
func BlockSort[T any](t *grid.Thread, keys grid.Buffer[T], less func(a, b T) bool) {
	bitonic(t, keys.Len(), func(i, j int) { order(t, keys, i, j, less) })
}

// BlockSortPairs is [BlockSort] by key: it moves each value with its key.
func BlockSortPairs[K, V any](t *grid.Thread, keys grid.Buffer[K], values grid.Buffer[V], less func(a, b K) bool) {
	t.Assert(values.Len() == keys.Len(), "BlockSortPairs needs as many values as keys")
	bitonic(t, keys.Len(), func(i, j int) {
		if order(t, keys, i, j, less) {
			v := values.Load(t, i)
			values.Store(t, i, values.Load(t, j))
			values.Store(t, j, v)
		}
	})
}

// order puts keys i and j in order, and reports whether it swapped them.
func order[T any](t *grid.Thread, keys grid.Buffer[T], i, j int, less func(a, b T) bool) bool {
	a, b := keys.Load(t, i), keys.Load(t, j)
	if !less(b, a) {
		return false
	}
	keys.Store(t, i, b)
	keys.Store(t, j, a)
	return true
}

// bitonic runs a sorting network on n items. Each merge first pairs items with
// their mirror images, so that every comparator has i < j, and those past n can be left out.
func bitonic(t *grid.Thread, n int, compare func(i, j int)) {
	threads := coop.ThisBlock(t).Size()
	t.SyncThreads()
	for half := 1; half < n; half *= 2 {
		for d, flip := half, 2*half-1; d > 0; d, flip = d/2, d/2 {
			for pair := t.Rank(); pair < n; pair += threads {
				i := 2*pair - pair&(d-1)
				if i >= n {
					break
				}
				if j := i ^ flip; j < n {
					compare(i, j)
				}
			}
			t.SyncThreads()
		}
	}
}

// BlockStableSort is cub::BlockMergeSort::StableSort, and serves for
// cub::BlockRadixSort. It is [BlockSort], but equal keys keep their order, and it
// overwrites scratch, which must be as long as keys. To sort by key, sort structs.
func BlockStableSort[T any](t *grid.Thread, keys, scratch grid.Buffer[T], less func(a, b T) bool) {
	t.Assert(scratch.Len() >= keys.Len(), "BlockStableSort needs as much scratch as keys")
	t.SyncThreads()
	for run := 1; run < keys.Len(); run *= 4 {
		mergeRuns(t, scratch, keys, keys.Len(), run, less)
		mergeRuns(t, keys, scratch, keys.Len(), 2*run, less)
	}
}

// mergeRuns merges each pair of sorted runs in src[:n]. An item finds its place by searching the other run.
func mergeRuns[T any](t *grid.Thread, dst, src grid.Buffer[T], n, run int, less func(a, b T) bool) {
	for i := t.Rank(); i < n; i += coop.ThisBlock(t).Size() {
		v, second := src.Load(t, i), i&run != 0
		other := min(i&^(run-1)^run, n)
		lo, hi := other, min(other+run, n)
		for lo < hi {
			mid := (lo + hi) / 2
			if w := src.Load(t, mid); second && !less(v, w) || !second && less(w, v) {
				lo = mid + 1
			} else {
				hi = mid
			}
		}
		dst.Store(t, i&^run+lo-other, v)
	}
	t.SyncThreads()
}
