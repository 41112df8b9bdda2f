package algo

import (
	"math"
	"math/bits"

	"github.com/simt/simt/atomics"
	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/sharedmem"
)

// Counter is the type of a histogram's counts.
type Counter interface{ ~int32 | ~uint32 }

// DeviceHistogram sets each counts[v] to the number of elements that equal v. It
// ignores elements that are no index of counts.
func DeviceHistogram[T coop.Integer, C Counter](d *grid.Device, in grid.Buffer[T], counts grid.Buffer[C]) error {
	c := &call{name: "DeviceHistogram", d: d}
	h := newHistogram(c, in, counts)
	c.launch(h.config(), &shiftBinsKernel[T]{histogram: h})
	return c.end()
}

// DeviceHistogramEven is cub::DeviceHistogram::HistogramEven. It divides the range
// from lower up to, but without, upper into counts.Len() bins of equal width, and
// sets counts to the number of elements in each. It ignores the others, NaNs too.
// Integers with integer bounds are binned exactly, and anything else as float64.
func DeviceHistogramEven[T, L coop.Number, C Counter](d *grid.Device, in grid.Buffer[T], counts grid.Buffer[C], lower, upper L) error {
	c := &call{name: "DeviceHistogramEven", d: d}
	bins := uint64(counts.Len())
	c.require(lower < upper && float64(upper)-float64(lower) <= math.MaxFloat64/float64(bins), "the range from %v to %v is empty or infinite", lower, upper)
	h := newHistogram(c, in, counts)
	switch span := uint64(upper) - uint64(lower); {
	case c.err != nil:
	case isFloat[T]() || isFloat[L]() || wrapsInto[T](lower, upper):
		c.launch(h.config(), &floatBinsKernel[T]{h, float64(lower), float64(upper)})
	case span%bins == 0 && bits.OnesCount64(span/bins) == 1:
		c.launch(h.config(), &shiftBinsKernel[T]{h, uint64(lower), uint(bits.TrailingZeros64(span / bins))})
	default:
		c.launch(h.config(), &integerBinsKernel[T]{h, uint64(lower), span})
	}
	return c.end()
}

// DeviceHistogramRange is cub::DeviceHistogram::HistogramRange: counts[i] becomes
// the number of elements from levels[i] up to, but without, levels[i+1]. levels
// must not descend, and has one more element than counts.
func DeviceHistogramRange[T coop.Number, C Counter](d *grid.Device, in grid.Buffer[T], counts grid.Buffer[C], levels grid.Buffer[T]) error {
	c := &call{name: "DeviceHistogramRange", d: d}
	c.require(levels.Len() == counts.Len()+1, "%d bins need %d levels, and %q has %d", counts.Len(), counts.Len()+1, levels.Name(), levels.Len())
	requireApart(c, levels, counts)
	ascending(c, levels)
	h := newHistogram(c, in, counts)
	c.launch(h.config(), &levelBinsKernel[T]{h, levels})
	return c.end()
}

func isFloat[T coop.Number]() bool { return T(1)/2 != 0 }

func isSigned[T coop.Number]() bool {
	var zero T
	return zero-1 < 0
}

// wrapsInto reports whether a T outside the range might have the same 64 bits as a number inside it.
func wrapsInto[T, L coop.Number](lower, upper L) bool {
	if isSigned[T]() {
		return upper > 0 && uint64(upper) > 1<<63
	}
	var zero T
	return lower < 0 && uint64(zero-1) == math.MaxUint64
}

// A histogram counts each tile in shared memory, and then adds that to the
// result. With too many bins for that to fit or pay, it adds to the result directly.
type histogram[T any] struct {
	tiling      tiling
	in          grid.Buffer[T]
	counts      grid.Buffer[uint32]
	sharedBytes int
}

func newHistogram[T any, C Counter](c *call, in grid.Buffer[T], counts grid.Buffer[C]) histogram[T] {
	const maxRun, counterBytes = 1 << 14, 4
	c.require(c.d != nil, "the device is nil")
	c.require(counts.Len() > 0, "there are no bins")
	requireApart(c, in, counts)
	fill(c, counts, 0)
	h := histogram[T]{tiling: newTiling(in.Len(), maxRun), in: in, counts: grid.View[uint32](counts)}
	if bytes := counts.Len() * counterBytes; c.err == nil && counts.Len() <= h.tiling.run*tileThreads && bytes <= c.d.Arch().SharedPerBlock {
		h.sharedBytes = bytes
	}
	return h
}

func (h *histogram[T]) config() grid.Config {
	config := h.tiling.config()
	config.SharedBytes = h.sharedBytes
	return config
}

// run counts a tile. binOf may return a bin that does not exist.
func (h *histogram[T]) run(t *grid.Thread, binOf func(T) uint64) {
	if h.sharedBytes == 0 {
		h.countRun(t, h.counts, binOf)
		return
	}
	private := sharedmem.Dynamic[uint32](t)
	for bin := t.ThreadIdx.X; bin < private.Len(); bin += tileThreads {
		private.Store(t, bin, 0)
	}
	t.SyncThreads()
	h.countRun(t, private, binOf)
	t.SyncThreads()
	for bin := t.ThreadIdx.X; bin < private.Len(); bin += tileThreads {
		if n := private.Load(t, bin); n != 0 {
			atomics.Add(t, h.counts, bin, n)
		}
	}
}

func (h *histogram[T]) countRun(t *grid.Thread, counts grid.Buffer[uint32], binOf func(T) uint64) {
	lo, hi := h.tiling.bounds(t, t.BlockIdx.X)
	for i := lo; i < hi; i++ {
		if bin := binOf(h.in.Load(t, i)); bin < uint64(counts.Len()) {
			atomics.Add(t, counts, int(bin), 1)
		}
	}
}

const noBin = math.MaxUint64

// shiftBinsKernel serves integers in bins whose width is a power of two.
type shiftBinsKernel[T coop.Number] struct {
	histogram[T]
	lower uint64
	shift uint
}

//simt:kernel
func (k *shiftBinsKernel[T]) Run(t *grid.Thread) {
	k.run(t, func(v T) uint64 { return (uint64(v) - k.lower) >> (k.shift & 63) })
}

type integerBinsKernel[T coop.Number] struct {
	histogram[T]
	lower, span uint64
}

//simt:kernel
func (k *integerBinsKernel[T]) Run(t *grid.Thread) {
	k.run(t, func(v T) uint64 {
		offset := uint64(v) - k.lower
		if offset >= k.span {
			return noBin
		}
		hi, lo := bits.Mul64(offset, uint64(k.counts.Len()))
		bin, _ := bits.Div64(hi, lo, k.span)
		return bin
	})
}

type floatBinsKernel[T coop.Number] struct {
	histogram[T]
	lower, upper float64
}

//simt:kernel
func (k *floatBinsKernel[T]) Run(t *grid.Thread) {
	bins := k.counts.Len()
	k.run(t, func(v T) uint64 {
		if x := float64(v); x >= k.lower && x < k.upper {
			return uint64(min(int((x-k.lower)*float64(bins)/(k.upper-k.lower)), bins-1))
		}
		return noBin
	})
}

type levelBinsKernel[T coop.Number] struct {
	histogram[T]
	levels grid.Buffer[T]
}

//simt:kernel
func (k *levelBinsKernel[T]) Run(t *grid.Thread) {
	k.run(t, func(v T) uint64 {
		reached, most := 0, k.levels.Len() // how many levels v has reached
		for reached < most {
			if mid := (reached + most) / 2; k.levels.Load(t, mid) <= v {
				reached = mid + 1
			} else {
				most = mid
			}
		}
		return uint64(reached - 1)
	})
}
