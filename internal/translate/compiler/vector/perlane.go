package vector

import (
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// stage returns the nth of the frame's places for one group's lanes.
func (b *Builder) stage(n int) regalloc.Mem {
	if b.stages[n].Base == 0 {
		b.stages[n] = b.f.Scratch(2 * b.target.vectorBytes())
	}
	return b.stages[n]
}

// A laneBody does something for one lane, given the addresses of its operands and of its result.
type laneBody func(lane linear, in []regalloc.Mem, out regalloc.Mem)

// perLane does what the target has no instruction for. It writes one group of each
// operand to the frame, and then runs body for each lane of the mask in order,
// or for all if that is none. Body may write a result of size bytes.
func (b *Builder) perLane(mask regalloc.Reg, size int64, operands []Vec, body laneBody) Vec {
	for n, v := range operands {
		b.storeForLanes(b.stage(n), v)
	}
	out := b.stage(len(b.stages) - 1)
	run := func(index regalloc.Reg, lane int64) {
		at := func(stage regalloc.Mem, size int64) regalloc.Mem {
			stage.Index = index
			stage.Scale = size
			return stage.Plus(lane * size)
		}
		var in []regalloc.Mem
		for n, v := range operands {
			in = append(in, at(b.stage(n), int64(4*len(v))))
		}
		if index == 0 {
			body(linear{offset: lane}, in, at(out, size))
		} else {
			body(of(index), in, at(out, size))
		}
	}
	if mask == 0 {
		for lane := range int64(b.lanes) {
			run(0, lane)
		}
		return b.loadAll(out, size)
	}

	left, top, end := b.f.New(regalloc.General), b.f.NewLabel(), b.f.NewLabel()
	b.f.Move(left, b.pure(isa.MaskBits, 0, mask))
	b.jumpIf(end, isa.IfZero, 4, left)
	b.f.Open() // what moves out of the loop is skipped with it
	b.f.OpenLoop()
	b.f.Mark(top)
	run(b.read(isa.LowestBit, 4, left), 0)
	b.f.Move(left, b.read(isa.ClearLowestBit, 4, left))
	b.jumpIf(top, isa.IfNotZero, 4, left)
	b.f.Close()
	b.f.Close()
	b.f.Mark(end)
	return b.loadAll(out, size)
}

// EachLane runs body for each thread of the chunk, active or not, with the
// addresses of its operands and of its result, which has size bytes.
func (b *Builder) EachLane(size int64, operands []Vec, body func(in []regalloc.Mem, out regalloc.Mem)) (result Vec) {
	anyLane := func(_ linear, in []regalloc.Mem, out regalloc.Mem) { body(in, out) }
	for g := range b.groups {
		var own []Vec
		for _, v := range operands {
			own = append(own, b.group(v, g))
		}
		result = append(result, b.perLane(0, size, own, anyLane)...)
	}
	return result
}

// loadAll reads one group's lanes of size bytes.
func (b *Builder) loadAll(at regalloc.Mem, size int64) (v Vec) {
	for i := range int(size / 4) {
		v = append(v, b.f.Load(b.nthVector(at, i)))
	}
	return v
}

func (b *Builder) storeAll(at regalloc.Mem, v Vec) {
	for i, r := range v {
		b.f.Store(r, b.nthVector(at, i))
	}
}

// storeForLanes is storeAll for lanes that will at once be read one by one.
func (b *Builder) storeForLanes(at regalloc.Mem, v Vec) {
	if !b.target.has(isa.StoreHalf, 0) {
		b.storeAll(at, v)
		return
	}
	for i, r := range v {
		for half := range int64(2) {
			b.act(isa.StoreHalf, 0, r, b.nthVector(at, i).Plus(half*b.target.vectorBytes()/2), half)
		}
	}
}

func (b *Builder) nthVector(at regalloc.Mem, n int) regalloc.Mem {
	return at.Plus(int64(n) * b.target.vectorBytes())
}
