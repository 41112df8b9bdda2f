package vector

import (
	"maps"
	"slices"

	"github.com/simt/simt/internal/core"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// The elements of an access with a short stride, such as a field of an array of structs, lie in a few whole vectors.
// A target that permutes two registers at once moves those, and sorts the words in registers.

// The longest steps from lane to lane, in bytes, at which that pays. A store needs a mask for each vector.
const (
	denseLoadStep  = 32
	denseStoreStep = 16
)

// isDense reports whether an access is to whole words, which rise by at most some bytes from lane to lane.
func (e *emitter) isDense(a access, longest int64) bool {
	step, size := a.stride*a.size, sizeOf(a.t)
	return e.target.has(isa.PermuteTwo, 0) && a.indices == 0 && size >= 4 && step%4 == 0 && size < step && step <= longest
}

// placeOf returns how many words after the first lane's a word of a dense access's values lies in memory.
func placeOf(a access, word int) int {
	words := int(sizeOf(a.t) / 4)
	return word/words*int(a.stride*a.size/4) + word%words
}

// loadDense reads all lanes of a dense access. It reads no byte after the last lane's.
func (e *emitter) loadDense(a access) (v Vec) {
	at, words := e.address(a.memory, a.first), e.lanes*int(sizeOf(a.t)/4)
	lastStart := placeOf(a, words-1) + 1 - e.lanes
	loaded := map[int]regalloc.Reg{}
	for first := 0; first < words; first += e.lanes {
		v = append(v, e.collect(func(i int) (regalloc.Reg, int) {
			place := placeOf(a, first+i)
			start := min(place/e.lanes*e.lanes, lastStart)
			if loaded[start] == 0 {
				loaded[start] = e.f.Load(at.Plus(4 * int64(start)))
			}
			return loaded[start], place - start
		}))
	}
	return v
}

// storeDense writes all lanes of a dense access, and nothing between them.
func (e *emitter) storeDense(a access, v Vec) Vec {
	at, wordAt := e.address(a.memory, a.first), map[int]int{}
	for word := range len(v) * e.lanes {
		wordAt[placeOf(a, word)] = word
	}
	for start := 0; start <= placeOf(a, len(v)*e.lanes-1); start += e.lanes {
		spread := e.collect(func(i int) (regalloc.Reg, int) {
			return v[wordAt[start+i]/e.lanes], wordAt[start+i] % e.lanes
		})
		isElement := e.onesWhere(func(i int) bool {
			_, ok := wordAt[start+i]
			return ok
		})
		e.act(isa.StoreMasked, 4, spread, e.toMask(4, Vec{isElement})[0], at.Plus(4*int64(start)))
	}
	return nil
}

// collect returns a register whose lane i is the lane that source names, of the register that it names.
func (b *Builder) collect(source func(i int) (from regalloc.Reg, place int)) (result regalloc.Reg) {
	registers, places, distinct := make(Vec, b.lanes), make([]int, b.lanes), map[regalloc.Reg]bool{}
	for i := range b.lanes {
		registers[i], places[i] = source(i)
		distinct[registers[i]] = true
	}
	for table := range slices.Chunk(slices.Sorted(maps.Keys(distinct)), 2) {
		order := b.laneNumbers(func(i int) int { return places[i] + b.lanes*max(slices.Index(table, registers[i]), 0) })
		moved := b.pure(isa.Permute, 0, table[0], order)
		if len(table) == 2 {
			moved = b.pure(isa.PermuteTwo, 0, table[0], order, table[1])
		}
		if result != 0 {
			moved = b.pure(isa.Select, 4, result, b.onesWhere(func(i int) bool { return slices.Contains(table, registers[i]) }), moved)
		}
		result = moved
	}
	return result
}

// laneNumbers returns one register, with a constant in each lane of 4 bytes.
func (b *Builder) laneNumbers(number func(i int) int) regalloc.Reg {
	return b.Constants(4, func(i int64) int64 { return int64(number(int(i) % b.lanes)) })[0]
}

// onesWhere returns one register, with all ones in some lanes of 4 bytes.
func (b *Builder) onesWhere(has func(i int) bool) regalloc.Reg {
	return b.laneNumbers(func(i int) int { return -int(core.Truth(has(i))) })
}

// isSolid reports whether the lanes' quads follow one another, and can be moved as four whole vectors.
func (e *emitter) isSolid(a access) bool {
	return e.target.has(isa.PermuteTwo, 0) && a.indices == 0 && a.stride*a.size == quadBytes
}

// unzip parts the even lanes of two registers from the odd.
func (b *Builder) unzip(x, y regalloc.Reg) (even, odd regalloc.Reg) {
	from := func(first int) regalloc.Reg {
		return b.pure(isa.PermuteTwo, 0, x, b.laneNumbers(func(i int) int { return 2*i + first }), y)
	}
	return from(0), from(1)
}

// zip is the reverse.
func (b *Builder) zip(even, odd regalloc.Reg) (x, y regalloc.Reg) {
	from := func(first int) regalloc.Reg {
		return b.pure(isa.PermuteTwo, 0, even, b.laneNumbers(func(i int) int { return first + i/2 + i%2*b.lanes }), odd)
	}
	return from(0), from(b.lanes / 2)
}

// loadSolid returns a register for each word of the quads.
func (e *emitter) loadSolid(a access) Vec {
	v := e.loadAll(e.address(a.memory, a.first), quadBytes)
	xz1, yw1 := e.unzip(v[0], v[1])
	xz2, yw2 := e.unzip(v[2], v[3])
	x, z := e.unzip(xz1, xz2)
	y, w := e.unzip(yw1, yw2)
	return Vec{x, y, z, w}
}

func (e *emitter) storeSolid(a access, words Vec) Vec {
	xz1, xz2 := e.zip(words[0], words[2])
	yw1, yw2 := e.zip(words[1], words[3])
	first, second := e.zip(xz1, yw1)
	third, fourth := e.zip(xz2, yw2)
	e.storeAll(e.address(a.memory, a.first), Vec{first, second, third, fourth})
	return nil
}
