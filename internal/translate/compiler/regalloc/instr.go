// Package regalloc builds one function from instructions on virtual registers, and gives those machine registers.
// It knows no processor: a [Machine] counts the registers, and a [Form] says all that matters of an instruction.
//
// While a [Func] is built, it shares equal pure instructions and moves them out of loops. [Func.Finish] then
// removes dead code, folds loads into their users, colours the registers, and spills what does not fit.
package regalloc

import "slices"

// A Class is a kind of register.
type Class uint8

// The classes.
const (
	General Class = iota
	Vector
	Mask
)

// A Bank is the registers of one class that may be allocated.
type Bank struct {
	Count int
	Bytes int64 // of each: a power of two
}

// A Machine has a bank for each class.
type Machine [Mask + 1]Bank

// A Reg is a virtual register. The zero Reg is none.
type Reg int32

// Frame points to the function's scratch memory, which is aligned for vectors.
// The stack can move, so it must not be copied to another register.
const Frame Reg = 1

// A Mem is the address Base + Index*Scale + Disp. If Index is a vector, it is one address for each lane.
type Mem struct {
	Base, Index Reg
	Scale, Disp int64

	// Spread, unless it is 0, says that only so many bytes are read, and stand for every lane of that size.
	Spread int64
}

// Plus returns the address n bytes further on.
func (m Mem) Plus(n int64) Mem {
	m.Disp += n
	return m
}

// Data is constant memory that holds these bytes.
type Data string

// A Label is a place to jump to. The zero Label is none.
type Label int

// An Operand is a Reg or a Mem. Anything else, such as an int64 or Data, goes to the printer as it is.
type Operand any

// A Form is an instruction of the processor, without its operands. Those are numbered from 1.
type Form struct {
	Text string // only the printer reads it

	Tied     bool // the result takes the place of operand 1
	Early    bool // it may write its result before it has read all its operands
	Commutes bool // operands 1 and 2 may change places
	Memory   int  // the operand that may be in memory in place of a register, or 0

	// A load that Spreads a number of some bytes to all lanes can become the Memory operand of a form that TakesSpread as many.
	Spreads, TakesSpread int64

	// Reserves says that it keeps a value of its own in the last general register, throughout the function.
	Reserves bool
}

// A Kind says what an instruction does. Only Compute, Act and Branch have a Form.
type Kind uint8

// The kinds. Those from Store on have an effect, and so are never removed or passed by a load.
const (
	Compute  Kind = iota // sets Out
	Move                 // copies a register to Out
	Load                 // copies a Mem or Data to all of Out
	Constant             // is a Load of Data that can be repeated in place of a spill
	undefine             // ends the life of Out's old value
	Store                // copies all of a register to a Mem
	Act                  // has some other effect
	Mark                 // is the place of Label
	Branch               // may go to Label
	Jump                 // does go to Label
)

// An Instr is an instruction.
type Instr struct {
	Kind  Kind
	Form  Form
	Out   Reg
	In    []Operand // operand 1 of a tied form is nil: it is in Out
	Label Label

	depth int // of loops
}

func (i *Instr) hasEffect() bool { return i.Kind >= Store }

// Spreads reports whether an operand in memory is one number for all lanes.
func (i *Instr) Spreads() bool {
	return slices.ContainsFunc(i.In, func(o Operand) bool { return spreadOf(o) != 0 })
}

func spreadOf(o Operand) int64 {
	m, _ := o.(Mem)
	return m.Spread
}

// weight guesses how often an instruction runs.
func (i *Instr) weight() float64 { return float64(int64(1) << min(3*i.depth, 60)) }

// inputs calls visit for each register among the operands.
func (i *Instr) inputs(visit func(Reg)) {
	for _, o := range i.In {
		switch o := o.(type) {
		case Reg:
			visit(o)
		case Mem:
			for _, r := range []Reg{o.Base, o.Index} {
				if r > Frame {
					visit(r)
				}
			}
		}
	}
}

// rename replaces each register among the operands.
func (i *Instr) rename(to func(Reg) Reg) {
	i.In = slices.Clone(i.In)
	for n, o := range i.In {
		switch o := o.(type) {
		case Reg:
			i.In[n] = to(o)
		case Mem:
			o.Base = to(o.Base)
			o.Index = to(o.Index)
			i.In[n] = o
		}
	}
}

// fold replaces an operand by the memory that holds it, if the form allows that.
func (i *Instr) fold(r Reg, memory Operand) bool {
	uses := 0
	i.inputs(func(o Reg) {
		if o == r {
			uses++
		}
	})
	n, place := slices.Index(i.In, Operand(r)), i.Form.Memory-1
	if n < 0 || place < 0 || uses > 1 || spreadOf(memory) != 0 && spreadOf(memory) != i.Form.TakesSpread {
		return false
	}
	// The place may hold memory already, and then nothing can move out of it.
	_, isFree := i.In[place].(Reg)
	swaps := i.Form.Commutes && n+place == 1 && isFree
	if n != place && !swaps {
		return false
	}
	i.In = slices.Clone(i.In)
	i.In[n] = i.In[place]
	i.In[place] = memory
	return true
}
