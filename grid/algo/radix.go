package algo

import (
	"reflect"

	"github.com/simt/simt/grid"
	"github.com/simt/simt/grid/coop"
	"github.com/simt/simt/grid/half"
)

// Key is a type that radix sort can order. As in CUB, -0 equals 0, and a NaN lies
// beyond the infinity that has its sign bit.
type Key interface {
	coop.Number | half.Float16 | half.BFloat16
}

// DeviceSortKeys is cub::DeviceRadixSort::SortKeys: it stores in's elements in
// out, in ascending order. out has in's length, and may be in itself. Like the
// other sorts it is stable, and allocates as much again as it sorts.
func DeviceSortKeys[K Key](d *grid.Device, in, out grid.Buffer[K]) error {
	var none grid.Buffer[byte]
	return radixSort(&call{name: "DeviceSortKeys", d: d}, in, out, none, none, false)
}

// DeviceSortKeysDescending is cub::DeviceRadixSort::SortKeysDescending; see [DeviceSortKeys].
func DeviceSortKeysDescending[K Key](d *grid.Device, in, out grid.Buffer[K]) error {
	var none grid.Buffer[byte]
	return radixSort(&call{name: "DeviceSortKeysDescending", d: d}, in, out, none, none, true)
}

// DeviceSortPairs is cub::DeviceRadixSort::SortPairs: [DeviceSortKeys] by key,
// which moves each value with its key.
func DeviceSortPairs[K Key, V any](d *grid.Device, keys, keysOut grid.Buffer[K], values, valuesOut grid.Buffer[V]) error {
	c := &call{name: "DeviceSortPairs", d: d}
	requireLen(c, keys, values)
	return radixSort(c, keys, keysOut, values, valuesOut, false)
}

// DeviceSortPairsDescending is cub::DeviceRadixSort::SortPairsDescending; see [DeviceSortPairs].
func DeviceSortPairsDescending[K Key, V any](d *grid.Device, keys, keysOut grid.Buffer[K], values, valuesOut grid.Buffer[V]) error {
	c := &call{name: "DeviceSortPairsDescending", d: d}
	requireLen(c, keys, values)
	return radixSort(c, keys, keysOut, values, valuesOut, true)
}

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

// radixSort ends the call with a sort of the keys' bits. values may be empty.
func radixSort[K Key, V any](c *call, keys, keysOut grid.Buffer[K], values, valuesOut grid.Buffer[V], descending bool) error {
	requireTwin(c, keys, keysOut)
	requireTwin(c, values, valuesOut)
	requireApart(c, keysOut, values)
	requireApart(c, keysOut, valuesOut)
	requireApart(c, keys, valuesOut)
	switch e := encodingOf[K](descending); e.bits {
	case 8:
		sortBits(c, e, grid.View[uint8](keys), grid.View[uint8](keysOut), values, valuesOut)
	case 16:
		sortBits(c, e, grid.View[uint16](keys), grid.View[uint16](keysOut), values, valuesOut)
	case 32:
		sortBits(c, e, grid.View[uint32](keys), grid.View[uint32](keysOut), values, valuesOut)
	default:
		sortBits(c, e, grid.View[uint64](keys), grid.View[uint64](keysOut), values, valuesOut)
	}
	return c.end()
}

// An encoding maps a key's bits to a number that is in the wanted order.
type encoding struct {
	bits      uint
	add       uint64 // moves the least key to 0
	flip      uint64 // reverses the order, or is 0
	floatSign uint64 // the sign bit of a floating-point key, or 0
}

func encodingOf[K Key](descending bool) encoding {
	var zero K
	key := reflect.TypeFor[K]()
	e := encoding{bits: uint(key.Bits())}
	if K(1)/2 != 0 || key == reflect.TypeFor[half.Float16]() || key == reflect.TypeFor[half.BFloat16]() {
		e.floatSign = 1 << (e.bits - 1)
	}
	if e.floatSign != 0 || zero-1 < 0 {
		e.add = 1 << (e.bits - 1)
	}
	if descending {
		e.flip = ^e.flip
	}
	return e
}

// encode is right in its low e.bits bits. It turns a float's sign and magnitude into two's complement, where zeros are equal.
func (e encoding) encode(key uint64) uint64 {
	negative := uint64(-int64(key&e.floatSign) >> 63)
	return (key&^e.floatSign ^ negative - negative + e.add) ^ e.flip
}

const (
	maxDigitBits = 8
	maxDigits    = 1 << maxDigitBits
)

// sortBits sorts by each digit in turn, from the lowest. The passes alternate
// between a spare buffer and the output, and there is an even number of them.
func sortBits[U unsigned, V any](c *call, e encoding, keys, keysOut grid.Buffer[U], values, valuesOut grid.Buffer[V]) {
	const maxTile = 1 << 16
	digitBits := min(e.bits/2, maxDigitBits)
	p := radixPass[U]{encoding: e, digits: 1 << digitBits}
	p.tiling = tiling{keys.Len(), min(max(keys.Len()/minTiles, maxDigits), maxTile)}
	p.table = temp[int64](c, "digit table", p.digits*p.tiling.tiles())
	keysTo := [2]grid.Buffer[U]{temp[U](c, "spare keys", keys.Len()), keysOut}
	valuesTo := [2]grid.Buffer[V]{temp[V](c, "spare values", values.Len()), valuesOut}
	for pass := range e.bits / digitBits {
		p.shift, p.in, p.out = pass*digitBits, keys, keysTo[pass%2]
		c.launch(p.tiling.config(), &countDigitsKernel[U]{p})
		scan(c, new(sumKernel[int64]), p.table, p.table, 0, exclusive)
		if values.Len() == 0 {
			c.launch(p.tiling.config(), &moveKeysKernel[U]{p})
		} else {
			c.launch(p.tiling.config(), &movePairsKernel[U, V]{p, values, valuesTo[pass%2]})
		}
		keys, values = p.out, valuesTo[pass%2]
	}
}

// A radixPass is a stable sort by one digit. Its table has an entry for each
// digit and tile: first a count, and after a scan the place of the first such key.
type radixPass[U unsigned] struct {
	tiling   tiling
	encoding encoding
	shift    uint
	digits   int
	in, out  grid.Buffer[U]
	table    grid.Buffer[int64]
}

func (p *radixPass[U]) digit(key U) uint8 {
	return uint8(p.encoding.encode(uint64(key))>>(p.shift&63)) & uint8(p.digits-1)
}

// move stores the caller's keys in their places, and tells moved of each.
func (p *radixPass[U]) move(t *grid.Thread, moved func(from, to int)) {
	lo, hi := p.tiling.bounds(t.BlockIdx.X)
	var next [maxDigits]int64
	for digit, tiles := 0, p.tiling.tiles(); digit < p.digits; digit++ {
		next[digit] = p.table.Load(t, digit*tiles+t.BlockIdx.X)
	}
	for i := lo; i < hi; i++ {
		key := p.in.Load(t, i)
		digit := p.digit(key)
		to := next[digit]
		next[digit] = to + 1
		p.out.Store(t, int(to), key)
		moved(i, int(to))
	}
}

type (
	countDigitsKernel[U unsigned]      struct{ radixPass[U] }
	moveKeysKernel[U unsigned]         struct{ radixPass[U] }
	movePairsKernel[U unsigned, V any] struct {
		radixPass[U]
		values, valuesOut grid.Buffer[V]
	}
)

//simt:kernel
func (k *countDigitsKernel[U]) Run(t *grid.Thread) {
	lo, hi := k.tiling.bounds(t.BlockIdx.X)
	var counts [maxDigits]int32
	for i := lo; i < hi; i++ {
		counts[k.digit(k.in.Load(t, i))]++
	}
	for digit, tiles := 0, k.tiling.tiles(); digit < k.digits; digit++ {
		k.table.Store(t, digit*tiles+t.BlockIdx.X, int64(counts[digit]))
	}
}

//simt:kernel
func (k *moveKeysKernel[U]) Run(t *grid.Thread) { k.move(t, func(_, _ int) {}) }

//simt:kernel
func (k *movePairsKernel[U, V]) Run(t *grid.Thread) {
	k.move(t, func(from, to int) { k.valuesOut.Store(t, to, k.values.Load(t, from)) })
}
