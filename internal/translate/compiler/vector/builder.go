package vector

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// A Vec is a value for each thread of a chunk. A low vec has 32 bits a lane, and so a register for each
// group; a wide one has 64, and two. A bool is a low vec of masks, and an integer of under 32 bits is extended.
type Vec []regalloc.Reg

// A Builder writes the operations of package isa as one target's instructions. What it exports is for a [Sequence].
type Builder struct {
	f      *regalloc.Func
	target *Target
	lanes  int // in a group
	groups int // in the chunk of threads that is being written

	stages [3]regalloc.Mem // see perLane
	needs  map[string]bool
}

func newBuilder(t *Target) *Builder {
	return &Builder{f: regalloc.NewFunc(t.Registers), target: t, lanes: t.Lanes(), needs: map[string]bool{}}
}

// Need makes the function run only if a bool that package genv1 exports is true.
func (b *Builder) Need(name string) { b.needs[name] = true }

// width returns the number of threads in the chunk.
func (b *Builder) width() int64 { return int64(b.groups * b.lanes) }

// form selects the instruction for an operation.
func (b *Builder) form(op *isa.Op, size int64) regalloc.Form {
	template := b.target.Templates[op][size]
	if template == "" {
		decline("%s has no instruction for %v", b.target.Name, op)
	}
	if need, ok := b.target.Needs[op]; ok {
		b.Need(need)
	}
	form := template.form()
	form.Commutes = op.Is(isa.Commutes)
	form.Reserves = op == isa.Pause
	if op == isa.LoadBroadcast {
		form.Spreads = size
	}
	if slices.Contains(b.target.Spreading, op) {
		form.TakesSpread = size
	}
	return form
}

func (b *Builder) class(op *isa.Op) regalloc.Class {
	if op.Result == regalloc.Mask {
		return b.maskClass()
	}
	return op.Result
}

// pure returns the result of one instruction that depends only on its operands. It may be shared, or leave a loop.
func (b *Builder) pure(op *isa.Op, size int64, in ...regalloc.Operand) regalloc.Reg {
	return b.f.Pure(b.class(op), b.form(op, size), in...)
}

// read returns the result of one instruction that stays in its place.
func (b *Builder) read(op *isa.Op, size int64, in ...regalloc.Operand) regalloc.Reg {
	return b.f.Read(b.class(op), b.form(op, size), in...)
}

func (b *Builder) act(op *isa.Op, size int64, in ...regalloc.Operand) {
	b.f.Act(b.form(op, size), in...)
}

func (b *Builder) jumpIf(to regalloc.Label, op *isa.Op, size int64, in ...regalloc.Operand) {
	b.f.Branch(to, b.form(op, size), in...)
}

// Act adds an instruction of the target's own that has an effect and no result.
func (b *Builder) Act(t Template, in ...regalloc.Operand) { b.f.Act(t.form(), in...) }

// Op does a pure operation on lanes. The result is as long as the first operand, unless it widens or narrows.
func (b *Builder) Op(op *isa.Op, size int64, in ...Vec) Vec {
	if sequence := b.target.Sequences[op]; sequence != nil {
		return sequence(b, size, in...)
	}
	switch {
	case op.Is(isa.Widens):
		var out Vec
		for _, r := range in[0] {
			out = append(out, b.each(b.class(op), b.form(op, size), Vec{r, b.pure(isa.UpperHalf, 0, r)})...)
		}
		return out
	case op.Is(isa.Narrows):
		return b.pairs(regalloc.Vector, b.form(isa.JoinHalves, 0), b.each(b.class(op), b.form(op, size), in[0]))
	}
	return b.each(b.class(op), b.form(op, size), in...)
}

// Each applies a pure instruction of the target's own to the registers of some vecs in turn.
func (b *Builder) Each(t Template, in ...Vec) Vec { return b.each(regalloc.Vector, t.form(), in...) }

func (b *Builder) each(c regalloc.Class, form regalloc.Form, in ...Vec) Vec {
	out := make(Vec, len(in[0]))
	for i := range out {
		var operands []regalloc.Operand
		for _, v := range in {
			operands = append(operands, v[i])
		}
		out[i] = b.f.Pure(c, form, operands...)
	}
	return out
}

// Pairs applies a pure instruction of the target's own to each pair of registers.
func (b *Builder) Pairs(t Template, v Vec) Vec { return b.pairs(regalloc.Vector, t.form(), v) }

func (b *Builder) pairs(c regalloc.Class, form regalloc.Form, v Vec) (out Vec) {
	for pair := range slices.Chunk(v, 2) {
		out = append(out, b.f.Pure(c, form, pair[0], pair[1]))
	}
	return out
}

// reduce combines the registers of a vec into one.
func reduce(v Vec, combine func(x, y Vec) Vec) regalloc.Reg {
	for len(v) > 1 {
		v = combine(v[:len(v)/2], v[len(v)/2:])
	}
	return v[0]
}

// group returns the registers of one group.
func (b *Builder) group(v Vec, g int) Vec {
	n := len(v) / b.groups
	return v[g*n : (g+1)*n]
}

// repeat returns the vec that has r in all its registers, for lanes of size bytes or of 4.
func (b *Builder) repeat(r regalloc.Reg, size int64) Vec {
	return slices.Repeat(Vec{r}, b.groups*int(max(size, 4)/4))
}

// broadcast copies a general register to all lanes of size bytes, or of 4.
func (b *Builder) broadcast(r regalloc.Reg, size int64) regalloc.Reg {
	return b.pure(isa.Broadcast, max(size, 4), r)
}

// Constants returns a vec with lanes of size bytes, and value(i) in lane i.
func (b *Builder) Constants(size int64, value func(i int64) int64) (out Vec) {
	var data []byte
	for i := range b.width() * max(4/size, 1) { // smaller lanes fill a low vec
		data = append(data, binary.LittleEndian.AppendUint64(nil, uint64(value(i)))[:size]...)
	}
	for register := range slices.Chunk(data, int(b.target.vectorBytes())) {
		out = append(out, b.f.Constant(regalloc.Data(register)))
	}
	return out
}

// Splat returns a vec with n in each lane of size bytes.
func (b *Builder) Splat(size, n int64) Vec {
	return b.Constants(size, func(int64) int64 { return n })
}

// SplatFloat is Splat for a float.
func (b *Builder) SplatFloat(size int64, x float64) Vec {
	if size == 4 {
		return b.Splat(4, int64(math.Float32bits(float32(x))))
	}
	return b.Splat(8, int64(math.Float64bits(x)))
}

// SignBits returns the top bit of each lane of size bytes.
func (b *Builder) SignBits(size int64) Vec { return b.Splat(size, -1<<(8*size-1)) }

// Either runs slow if test jumps to the label that it is given, and fast otherwise. It returns their result.
func (b *Builder) Either(test func(slow regalloc.Label), fast, slow func() Vec) (result Vec) {
	otherwise, end := b.f.NewLabel(), b.f.NewLabel()
	path := func(run func() Vec) {
		for i, r := range run() {
			if i == len(result) {
				result = append(result, b.f.New(b.f.Class(r)))
			}
			b.f.Move(result[i], r)
		}
		b.f.Close()
	}
	b.f.Open()
	test(otherwise)
	path(fast)
	b.f.Jump(end)
	b.f.Mark(otherwise)
	b.f.Open()
	path(slow)
	b.f.Mark(end)
	for _, r := range result {
		b.f.Settle(r)
	}
	return result
}
