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
func DeviceSortKeys[K Key](q Queue, in, out grid.Buffer[K]) error {
	var none grid.Buffer[byte]
	return radixSort(begin("DeviceSortKeys", q), in, out, none, none, false)
}

// DeviceSortKeysDescending is cub::DeviceRadixSort::SortKeysDescending; see [DeviceSortKeys].
func DeviceSortKeysDescending[K Key](q Queue, in, out grid.Buffer[K]) error {
	var none grid.Buffer[byte]
	return radixSort(begin("DeviceSortKeysDescending", q), in, out, none, none, true)
}

// DeviceSortPairs is cub::DeviceRadixSort::SortPairs: [DeviceSortKeys] by key,
// which moves each value with its key.
func DeviceSortPairs[K Key, V any](q Queue, keys, keysOut grid.Buffer[K], values, valuesOut grid.Buffer[V]) error {
	c := begin("DeviceSortPairs", q)
	requireLen(c, keys, values)
	return radixSort(c, keys, keysOut, values, valuesOut, false)
}

// DeviceSortPairsDescending is cub::DeviceRadixSort::SortPairsDescending; see [DeviceSortPairs].
func DeviceSortPairsDescending[K Key, V any](q Queue, keys, keysOut grid.Buffer[K], values, valuesOut grid.Buffer[V]) error {
	c := begin("DeviceSortPairsDescending", q)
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
	switch e := encodingOf[K](descending); sizeOf[K]() {
	case 1:
		sortBits(c, e, grid.View[uint8](keys), grid.View[uint8](keysOut), values, valuesOut)
	case 2:
		sortBits(c, e, grid.View[uint16](keys), grid.View[uint16](keysOut), values, valuesOut)
	case 4:
		sortBits(c, e, grid.View[uint32](keys), grid.View[uint32](keysOut), values, valuesOut)
	default:
		sortBits(c, e, grid.View[uint64](keys), grid.View[uint64](keysOut), values, valuesOut)
	}
	return c.end()
}

// An encoding maps a key's bits to a number that is in the wanted order.
type encoding struct {
	bits      int
	floatSign uint64 // the sign bit of a floating-point key, or 0
	flip      uint64 // the bits that then run the wrong way: a sign, and all of a descending key
}

func encodingOf[K Key](descending bool) encoding {
	var zero K
	key := reflect.TypeFor[K]()
	e := encoding{bits: key.Bits()}
	if K(1)/2 != 0 || key == reflect.TypeFor[half.Float16]() || key == reflect.TypeFor[half.BFloat16]() {
		e.floatSign = 1 << (e.bits - 1)
	}
	if e.floatSign != 0 || zero-1 < 0 {
		e.flip = 1 << (e.bits - 1)
	}
	if descending {
		e.flip = ^e.flip
	}
	return e
}

// integer turns a float's sign and magnitude into two's complement, where zeros are equal. It leaves other keys alone.
func (e encoding) integer(key uint64) uint64 {
	if e.floatSign != 0 {
		negative := uint64(-int64(key&e.floatSign) >> 63)
		key = (key&^e.floatSign ^ negative) - negative
	}
	return key
}

// sortBits sorts by each byte in turn, from the lowest.
func sortBits[U unsigned, V any](c *call, e encoding, keys, keysOut grid.Buffer[U], values, valuesOut grid.Buffer[V]) {
	if c.gpu {
		sweepBits(c, e, keys, keysOut, values, valuesOut)
		return
	}
	const leastTile, mostTile = 16 * digits, 1 << 16
	p := radixPass[U]{tiling: tiling{keys.Len(), min(max(keys.Len()/minTiles, leastTile), mostTile)}, encoding: e, in: keys}
	p.table = temp[int64](c, "digit table", digits*p.tiling.tiles())
	eachPass(c, p, keysOut, values, valuesOut, func(p radixPass[U]) {
		c.launchTiles(p.tiling, &countDigitsKernel[U]{p})
		scan(c, sumOf[int64](c), p.table, p.table, 0, exclusive)
	})
}

// eachPass prepares each pass, and then moves its keys. The passes alternate between a spare buffer and the output.
func eachPass[U unsigned, V any](c *call, p radixPass[U], keysOut grid.Buffer[U], values, valuesOut grid.Buffer[V], prepare func(radixPass[U])) {
	shifts := p.shifts(c)
	if len(shifts)%2 == 1 && (grid.Overlap(p.in, keysOut) || grid.Overlap(values, valuesOut)) {
		shifts = append(shifts, shifts[len(shifts)-1]) // the first pass cannot store where it loads, and a repeat is harmless
	}
	keysTo := [2]grid.Buffer[U]{temp[U](c, "spare keys", p.in.Len()), keysOut}
	valuesTo := [2]grid.Buffer[V]{temp[V](c, "spare values", values.Len()), valuesOut}
	for pass, shift := range shifts {
		to := (len(shifts) - pass) % 2
		p.shift, p.out, p.sweep.pass = shift, keysTo[to], pass
		prepare(p)
		if values.Len() == 0 {
			c.launchTiles(p.tiling, &moveKeysKernel[U]{p})
		} else {
			c.launchTiles(p.tiling, &movePairsKernel[U, V]{p, values, valuesTo[to]})
		}
		p.in, values = p.out, valuesTo[to]
	}
}
