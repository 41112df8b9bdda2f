//go:build long

package algo_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/algo"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/warp"
	"github.com/simt/simt/sharedmem"
)

// eachShape runs body for blocks of awkward sizes. One of more than 256 or 512 threads scans in another way.
func eachShape(t *testing.T, body func(x trial, c grid.Config, n int)) {
	for _, block := range []grid.Dim3{grid.Dim(1), grid.Dim(7), grid.Dim(32), grid.Dim(11, 3), grid.Dim(65), grid.Dim(257), grid.Dim(19, 9, 3), grid.Dim(1024)} {
		run := func(x trial, n int) { body(x, grid.Config{Grid: grid.Dim(1), Block: block}, n) }
		native(t, block.Count(), run)
		switch n := block.Count(); {
		case n <= 65 || *schedules > 1:
			simulated(t, n, run)
		case n == 257:
			simulated(t, n, run, grid.Hopper)
		}
	}
}

// collected is what one thread gets from each call.
type collected struct {
	total, inclusive, exclusive, below, above affine
	sum, inclusiveSum, exclusiveSum           uint32
}

// collection holds the arguments of the kernels that make every call, one after another.
type collection struct {
	in      grid.Buffer[affine]
	out     grid.Buffer[collected]
	initial affine
}

func collect(x trial, n int) ([]affine, collection) {
	host, in := upload(x, n, x.affine)
	return host, collection{in, grid.Alloc[collected](x.d, "out", n), x.affine()}
}

// serially returns what the threads of one warp or block should get, but for their neighbours' values.
func (c collection) serially(values []affine) []collected {
	var shifts []uint32
	for _, v := range values {
		shifts = append(shifts, v.shift)
	}
	n, scan, offset, sums := len(values), running(identity, values, then), running(c.initial, values, then), running(0, shifts, coop.Plus)
	want := make([]collected, n)
	for i := range want {
		want[i] = collected{total: scan[n], inclusive: scan[i+1], exclusive: offset[i], sum: sums[n], inclusiveSum: sums[i+1], exclusiveSum: sums[i]}
	}
	return want
}

type blockCalls struct{ collection }

//simt:kernel
func (k *blockCalls) Run(t *grid.Thread) {
	v := k.in.Load(t, t.Rank())
	var c collected
	var totals [2]affine
	var sums [2]uint32
	c.total = algo.BlockReduce(t, v, then)
	c.below = algo.BlockShuffleUp(t, v, k.initial)
	c.inclusive, totals[0] = algo.BlockInclusiveScan(t, v, then)
	c.exclusive, totals[1] = algo.BlockExclusiveScan(t, v, k.initial, then)
	c.above = algo.BlockShuffleDown(t, v, k.initial)
	c.sum = algo.BlockSum(t, v.shift)
	c.inclusiveSum, sums[0] = algo.BlockInclusiveSum(t, v.shift)
	c.exclusiveSum, sums[1] = algo.BlockExclusiveSum(t, v.shift)
	t.Assert(totals[0] == c.total && totals[1] == c.total && sums[0] == c.sum && sums[1] == c.sum, "a scan's total is the reduction")
	k.out.Store(t, t.Rank(), c)
}

func TestBlockCalls(t *testing.T) {
	eachShape(t, func(x trial, config grid.Config, n int) {
		host, c := collect(x, n)
		require.NoError(x, x.d.Launch(config, &blockCalls{c}))
		want, padded := c.serially(host), slices.Concat([]affine{c.initial}, host, []affine{c.initial})
		for i := range want {
			want[i].below, want[i].above = padded[i], padded[i+2]
		}
		same(x, want, c.out.Download(), "the results")
	})
}

func isHead(v affine) bool { return v.shift%8 == 0 }

type warpCalls struct{ collection }

//simt:kernel
func (k *warpCalls) Run(t *grid.Thread) {
	v := k.in.Load(t, t.Rank())
	k.out.Store(t, t.Rank(), collected{
		total:        algo.WarpReduce(t, v, then),
		inclusive:    algo.WarpInclusiveScan(t, v, then),
		exclusive:    algo.WarpExclusiveScan(t, v, k.initial, then),
		below:        algo.WarpSort(t, v, func(a, b affine) bool { return a.shift < b.shift }),
		above:        algo.WarpSegmentedReduce(t, v, isHead(v), then),
		sum:          algo.WarpSum(t, v.shift),
		inclusiveSum: algo.WarpInclusiveSum(t, v.shift),
		exclusiveSum: algo.WarpExclusiveSum(t, v.shift),
	})
}

func TestWarpCalls(t *testing.T) {
	eachShape(t, func(x trial, config grid.Config, n int) {
		host, c := collect(x, n)
		require.NoError(x, x.d.Launch(config, &warpCalls{c}))
		var want []collected
		for lanes := range slices.Chunk(host, warp.Size) {
			sorted := slices.SortedFunc(slices.Values(lanes), func(a, b affine) int { return int(a.shift) - int(b.shift) })
			for i, w := range c.serially(lanes) {
				w.below, w.above = sorted[i], lanes[i]
				for j := i + 1; j < len(lanes) && !isHead(lanes[j]); j++ {
					w.above = then(w.above, lanes[j])
				}
				want = append(want, w)
			}
		}
		same(x, want, c.out.Download(), "the results")
	})
}

const itemsPerThread = 3

type blockItems struct{ in, inclusive, exclusive, turned, totals grid.Buffer[affine] }

//simt:kernel
func (k *blockItems) Run(t *grid.Thread) {
	var items [itemsPerThread]affine
	algo.BlockLoad(t, k.in, items[:], affine{1, 0})
	total := algo.BlockReduceItems(t, items[:], then)
	k.totals.Store(t, t.Rank(), total)
	algo.BlockStoreStriped(t, k.turned, items[:])
	t.Assert(algo.BlockInclusiveScanItems(t, items[:], then) == total, "the inclusive total")
	algo.BlockStore(t, k.inclusive, items[:])
	algo.BlockLoadStriped(t, k.turned, items[:], affine{})
	t.Assert(algo.BlockExclusiveScanItems(t, items[:], affine{5, 7}, then) == total, "the exclusive total")
	algo.BlockStore(t, k.exclusive, items[:])
}

func TestBlockItems(t *testing.T) {
	eachShape(t, func(x trial, config grid.Config, threads int) {
		n := threads*itemsPerThread - 2
		host, in := upload(x, n, x.affine)
		alloc := func(n int) grid.Buffer[affine] { return grid.Alloc[affine](x.d, "out", n) }
		k := &blockItems{in, alloc(n), alloc(n), alloc(n + 2), alloc(threads)}
		require.NoError(x, x.d.Launch(config, k))
		scan, turned := running(identity, host, then), k.turned.Download()
		same(x, scan[1:], k.inclusive.Download(), "the inclusive scan")
		same(x, running(affine{5, 7}, host, then)[:n], k.exclusive.Download(), "the exclusive scan")
		same(x, slices.Repeat(scan[n:], threads), k.totals.Download(), "the totals")
		for i, v := range host {
			require.Equal(x, v, turned[i%itemsPerThread*threads+i/itemsPerThread])
		}
	})
}

const sortLength = 67

type blockSorts struct {
	stable               grid.Buffer[record]
	keys, paired, values grid.Buffer[int32]
}

//simt:kernel
func (k *blockSorts) Run(t *grid.Thread) {
	s := sharedmem.Array[int32](t, "keys", sortLength).Slice(0, k.keys.Len())
	coop.Copy(t, coop.ThisBlock(t), s, k.keys)
	algo.BlockSort(t, s, algo.Greater)
	coop.Copy(t, coop.ThisBlock(t), k.keys, s)
	algo.BlockSortPairs(t, k.paired, k.values, algo.Less)
	algo.BlockStableSort(t, k.stable, sharedmem.Array[record](t, "scratch", sortLength), byKey)
}

func TestBlockSorts(t *testing.T) {
	for n, threads := range map[int]int{0: 7, 1: 33, 7: 33, 33: 1, 64: 32, 65: 7, sortLength: 40} {
		body := func(x trial, n int) {
			host := x.records(n)
			var keys, places []int32
			for i, r := range host {
				keys, places = append(keys, r.key), append(places, int32(i))
			}
			k := &blockSorts{grid.Upload(x.d, "stable", host), grid.Upload(x.d, "keys", keys), grid.Upload(x.d, "paired", keys), grid.Upload(x.d, "values", places)}
			require.NoError(x, x.d.Launch(grid.Cover(threads, threads), k))

			sorted, values := slices.Sorted(slices.Values(keys)), k.values.Download()
			same(x, sorted, k.paired.Download(), "the pairs' keys")
			same(x, places, slices.Sorted(slices.Values(values)), "the set of values")
			for i, from := range values {
				assert.Equal(x, sorted[i], keys[from], "value %d has left its key", i)
			}
			slices.Reverse(sorted)
			same(x, sorted, k.keys.Download(), "the keys")
			slices.SortStableFunc(host, compareKeys)
			same(x, host, k.stable.Download(), "the records")
		}
		native(t, n, body)
		simulated(t, n, body)
	}
}

type blockHistogram struct{ in, counts grid.Buffer[int32] }

//simt:kernel
func (k *blockHistogram) Run(t *grid.Thread) {
	s := sharedmem.Array[int32](t, "counts", 9)
	for range 2 { // the second call must start afresh
		algo.BlockHistogram(t, int(k.in.Load(t, t.Rank())), s)
		coop.Copy(t, coop.ThisBlock(t), k.counts, s)
	}
}

func TestBlockHistogram(t *testing.T) {
	eachShape(t, func(x trial, config grid.Config, n int) {
		host, in := upload(x, n, func() int32 { return x.rand.Int32N(11) - 1 })
		k := &blockHistogram{in, grid.Alloc[int32](x.d, "counts", 9)}
		require.NoError(x, x.d.Launch(config, k))
		same(x, tally(host, 9, func(v int32) int { return int(v) }), k.counts.Download(), "the counts")
	})
}
