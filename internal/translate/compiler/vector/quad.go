package vector

import (
	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// A quad is four Loads, or four Stores, that follow one another, of a thread's four neighbouring words. All have one
// index. Each lane moves its 16 bytes at once, as a block of a vector, and the blocks are transposed.
type quad []ir.Stmt

const quadBytes = 16

// quad writes all four statements.
func (e *emitter) quad(q quad) {
	first, words := q[0], make([]Vec, len(q))
	accesses := e.accesses(ir.MemOfAccess(first), reads(first)[0])
	if _, isLoad := first.(*ir.Load); isLoad {
		for _, a := range accesses {
			for n, r := range e.loadQuad(a) {
				words[n] = append(words[n], r)
			}
		}
		for n, s := range q {
			e.set(s, words[n])
		}
		return
	}
	for n, s := range q {
		words[n] = e.low(s.(*ir.Store).Value)
	}
	for g, a := range accesses {
		e.storeQuad(a, Vec{words[0][g], words[1][g], words[2][g], words[3][g]})
	}
}

// loadQuad returns a register of words for each of the four.
func (e *emitter) loadQuad(a access) Vec {
	if e.isSolid(a) {
		return e.ifAllActive(a, func() Vec { return e.loadSolid(a) }, func() Vec { return e.transpose(e.loadBlocks(e.addressesOf(a))) })
	}
	return e.transpose(e.atLanes(a, e.loadBlocks))
}

// loadBlocks returns four registers. Block b of the nth has the bytes of lane 4b+n.
func (e *emitter) loadBlocks(at laneAddress) (rows Vec) {
	for n := range int64(4) {
		r := e.read(isa.LoadBlock, 0, at(n))
		for block := int64(1); block < int64(e.lanes/4); block++ {
			r = e.read(isa.InsertBlock, 0, r, at(4*block+n), block)
		}
		rows = append(rows, r)
	}
	return rows
}

// storeQuad writes a register of words for each of the four.
func (e *emitter) storeQuad(a access, words Vec) {
	whole := a
	whole.mask = 0
	byBlocks := func() Vec {
		if e.isSolid(a) {
			return e.storeSolid(a, words)
		}
		rows, at := e.transpose(words), e.addressesOf(whole)
		for lane := range int64(e.lanes) {
			e.act(isa.StoreBlock, 0, rows[lane%4], at(lane), lane/4)
		}
		return nil
	}
	byWords := func() Vec {
		for n, r := range words {
			word := a
			word.offset += int64(4 * n)
			if e.target.has(isa.Scatter, 4) {
				e.scatterAtOnce(word, Vec{r})
			} else {
				e.oneByOne(word, Vec{r})
			}
		}
		return nil
	}
	e.ifAllActive(a, byBlocks, byWords)
}

// transpose exchanges word i of register j with word j of register i, in each block of four registers.
func (b *Builder) transpose(v Vec) Vec {
	zip := func(size int64, x, y regalloc.Reg) (low, high regalloc.Reg) {
		return b.pure(isa.ZipLow, size, x, y), b.pure(isa.ZipHigh, size, x, y)
	}
	low01, high01 := zip(4, v[0], v[1])
	low23, high23 := zip(4, v[2], v[3])
	x, y := zip(8, low01, low23)
	z, w := zip(8, high01, high23)
	return Vec{x, y, z, w}
}
