package vector

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/simt/simt/internal/translate/compiler/ir"
	"github.com/simt/simt/internal/translate/compiler/regalloc"
	"github.com/simt/simt/internal/translate/compiler/vector/isa"
)

// A Target is a processor's vector instructions. It decides nothing about a loop:
// it says how each operation of package isa is done, and prints the result.
type Target struct {
	Name string // for reports
	Arch string // the GOARCH of the builds that have its code: a little-endian one of 64 bits

	// Usable returns a Go condition that says whether the processor has the instructions, and the device may use them.
	Usable func(ir.GoScope) string

	// Fallback, if not nil, is a narrower target that runs wherever this one does, and takes the loops that it does better.
	Fallback *Target

	// Registers gives the width too. Without mask registers, masks are vectors.
	Registers regalloc.Machine

	// PlainAddresses says that an access takes an index or a displacement, but not both.
	// Neighbouring accesses then share the sum of their base and their index.
	PlainAddresses bool

	// An operation has a template for each of its sizes, or else a sequence.
	Templates map[*isa.Op]map[int64]Template
	Sequences map[*isa.Op]Sequence

	// Spreading has the operations whose operand in memory may also be a single number, for all lanes.
	Spreading []*isa.Op

	// Needs has what [Builder.Need] takes, for the operations that only some of the target's processors have.
	Needs map[*isa.Op]string

	Costs   Costs
	Printer Printer
}

// A Sequence does an operation on lanes in several steps, which can then be shared and moved out of loops one by
// one. It takes whole vecs: one that widens returns twice as many registers, and one that narrows half as many.
type Sequence func(b *Builder, size int64, in ...Vec) Vec

// Costs say what an access takes for each thread, in scalar operations, where its elements do not touch.
type Costs struct {
	StridedLoad, GatheredLoad int // with a constant stride, and with none
	Scatter, Update           int

	Gather int // of that instruction. If it is above GatheredLoad, it serves only where code should be short
}

// A Printer spells finished functions. Targets of one architecture may share one.
type Printer interface {
	// Body returns a function's instructions. The function has no name yet: that is made from this text.
	Body(f *Function) string

	// Files returns the Go that declares the functions, without a package clause or imports, and their assembly.
	Files(functions []*Function) (declarations, assembly string)
}

// A Function runs one thread loop. It returns the first column of threads that it left to other code.
type Function struct {
	*regalloc.Code
	Target    *Target
	Name      string
	Signature string // in Go, from the parenthesis on
	Arguments int    // their number; each has 8 bytes, as has the result
}

// An Argument is an operand that stands for the place of one of the function's arguments, or of its result.
type Argument struct {
	Name   string
	Offset int
}

// A GoFunc is an operand that names a function of the generated package.
type GoFunc string

// Lanes returns the number of threads in a group: one register of 32-bit values.
func (t *Target) Lanes() int { return int(t.vectorBytes() / 4) }

func (t *Target) fallsBackOn(next *Target) bool {
	return t.Fallback != nil && t.Fallback.Name == next.Name
}

func (t *Target) vectorBytes() int64 { return t.Registers[regalloc.Vector].Bytes }

func (t *Target) hasMaskRegisters() bool { return t.Registers[regalloc.Mask].Count > 0 }

// has reports whether the target has an operation, at one size.
func (t *Target) has(op *isa.Op, size int64) bool {
	return t.Templates[op][size] != "" || t.Sequences[op] != nil && slices.Contains(op.Sizes, size)
}

// Check returns an error for each operation that the target needs and lacks, and for each row that can never be used.
func (t *Target) Check() error {
	var all []error
	for _, op := range isa.All() {
		needed := !op.Is(isa.Optional) && (t.hasMaskRegisters() || !op.Is(isa.OfMaskRegisters))
		for _, size := range op.Sizes {
			if needed && size < t.vectorBytes() && !t.has(op, size) {
				all = append(all, fmt.Errorf("%s lacks %v of size %d", t.Name, op, size))
			}
		}
		for _, size := range slices.Sorted(maps.Keys(t.Templates[op])) {
			if !slices.Contains(op.Sizes, size) || t.Sequences[op] != nil {
				all = append(all, fmt.Errorf("%s has a needless template for %v of size %d", t.Name, op, size))
			}
		}
	}
	for _, ways := range isa.Alternatives {
		if !slices.ContainsFunc(ways[:], func(op *isa.Op) bool { return t.has(op, op.Sizes[0]) }) {
			all = append(all, fmt.Errorf("%s lacks both %v and %v", t.Name, ways[0], ways[1]))
		}
	}
	return errors.Join(all...)
}
