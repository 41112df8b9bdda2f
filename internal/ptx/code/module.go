// Package code decodes PTX into the few operations that package machine carries out.
//
// Names become register slots and offsets. Guards become branches or selections, and most forms of one
// instruction become a sequence of simpler ones. An instruction is decoded only if every one of its modifiers is
// understood. Otherwise its function is marked [Function.Unsupported], and the rest of the module is none the worse.
package code

import (
	"fmt"

	"github.com/simt/simt/internal/memo"
	"github.com/simt/simt/internal/ptx/arith"
	"github.com/simt/simt/internal/ptx/syntax"
)

// A Module is a decoded file. It never changes.
type Module struct {
	Functions []*Function
	Variables []*Variable // all but local ones and parameters
}

// A Symbol is a [*Function] or a [*Variable].
type Symbol interface{ symbol() }

func (*Function) symbol() {}
func (*Variable) symbol() {}

// A Variable is in global, constant or shared memory.
type Variable struct {
	*syntax.Variable
	Index int // in its module
	Space Space
	// Targets holds the symbol of each of its Addresses.
	Targets []Symbol
}

// A Function is a kernel or a device function.
type Function struct {
	Name   string
	Index  int // in its module
	Kernel bool
	// Builtin is set for a function that CUDA's runtime defines, which has no Code.
	Builtin Builtin
	// Unsupported is the first reason why the function cannot run, or nil.
	Unsupported *Refusal

	// A kernel's parameters lie in the launch's arguments. A function's lie in its parameter area, with its results.
	Params, Results []Slot
	// MaxThreads and Threads are a kernel's bound on its block, and the shape that it requires. They may be zero.
	MaxThreads int
	Threads    [3]int
	Clusters   Clusters

	Code      []Inst
	Origins   []Origin // one for each of Code
	Registers []uint64 // what they hold on entry
	// Tallies are the registers that loops write, and whose values change nothing that a loop does, such as a count of polls.
	Tallies []Reg
	// Preloads are those of a kernel's loads of arguments, and of its Address operations, that one launch need do only
	// once: each gives a register its value on entry.
	Preloads []Inst
	// ParamBytes and LocalBytes are the sizes of the two areas of a call's local memory.
	ParamBytes, LocalBytes int

	Symbols []Symbol // all that it names
	// Elements holds the narrowest type in which it is seen to access a variable.
	Elements map[*Variable]arith.Type
	Needs    Needs
	// AddressTaken says that it may be called through a pointer.
	AddressTaken bool

	live memo.Table // the answers of IsLive
}

// A Builtin is a function of CUDA's runtime.
type Builtin uint8

// The builtins.
const (
	Printf Builtin = iota + 1
	AssertFail
	Malloc
	Free
	PureVirtual // fills the table of an abstract class
)

// builtins holds each one's number of parameters too.
var builtins = map[string]struct {
	Builtin
	params int
}{"vprintf": {Printf, 2}, "__assertfail": {AssertFail, 5}, "malloc": {Malloc, 1}, "free": {Free, 1}, "__cxa_pure_virtual": {PureVirtual, 0}}

// Needs is a set of things that a launch must provide only for some kernels.
type Needs uint8

// The needs.
const (
	NeedsCallees        Needs = 1 << iota // it calls through a pointer
	NeedsWorkspace                        // it asks the driver where a cooperative launch keeps its barrier
	NeedsReservedShared                   // it asks where CUDA's own shared memory is
	NeedsNamedBarriers                    // it may use a barrier other than 0, or one with a count
	NeedsCountedZero                      // it gives barrier 0 a count
	NeedsHeap
	NeedsPrerequisite // it waits for the kernel before it, as a dependent launch does
)

// A Slot is where a parameter lies.
type Slot struct {
	Offset, Size int
	Type         string // as declared: ".u64"
	Array        bool
	Pointer      bool // it is known to be one
}

// An Origin is where an instruction comes from.
type Origin struct {
	Line     int       // in the PTX
	Location *Location // nil if the PTX does not say
	Position int       // as for core.Stage
	Loop     *Loop     // the innermost around it, or nil
}

// A Location is a line of source, in a function that may have been inlined.
type Location struct {
	File     string
	Line     int
	Function string    // its symbol
	Caller   *Location // nil unless it was inlined
}

// A Loop is one of a function's.
type Loop struct {
	Outer    *Loop
	Position int
	Counts   bool // towards a limit
	Numbered bool // as for core.Stage
}

// A Refusal is PTX that may be valid, and that simt cannot run.
type Refusal struct {
	Origin
	Instruction string // empty if the reason is no one instruction
	Reason      string
}

// Decode decodes a module. Its error, a [*syntax.Error], is for what no GPU could run either, such as an undeclared name.
// The names of tree.Files must begin with "<" if they are the toolkit's.
func Decode(tree *syntax.Module) (m *Module, err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case *syntax.Error:
			m, err = nil, p
		default:
			panic(p)
		}
	}()
	d := &moduleDecoder{Module: new(Module), tree: tree, symbols: map[string]Symbol{}, computations: map[spelling]*Detail{}}
	trees := d.declareFunctions()
	for _, v := range tree.Variables {
		d.declareVariable(v)
	}
	for _, v := range d.Variables {
		d.resolveAddresses(v)
	}
	for _, f := range d.Functions {
		d.decodeFunction(f, trees[f.Index])
	}
	return d.Module, nil
}

type moduleDecoder struct {
	*Module
	tree         *syntax.Module
	symbols      map[string]Symbol
	computations map[spelling]*Detail
	positions    int // that functions have taken so far
}

func malformed(line int, format string, args ...any) {
	panic(&syntax.Error{Line: line, Message: fmt.Sprintf(format, args...)})
}

// declareFunctions returns the definition of each function, or else its declaration.
func (d *moduleDecoder) declareFunctions() (trees []*syntax.Function) {
	for _, tree := range d.tree.Functions {
		if _, isAlias := d.tree.Aliases[tree.Name]; isAlias {
			continue
		}
		switch f, _ := d.symbols[tree.Name].(*Function); {
		case f == nil:
			f = &Function{Name: tree.Name, Index: len(trees)}
			d.symbols[f.Name], d.Functions, trees = f, append(d.Functions, f), append(trees, tree)
		case tree.Defined && trees[f.Index].Defined:
			malformed(tree.Line, "%s is defined twice", tree.Name)
		case tree.Defined:
			trees[f.Index] = tree
		}
	}
	for alias, name := range d.tree.Aliases {
		if _, isAlias := d.tree.Aliases[name]; !isAlias && d.symbols[name] != nil {
			d.symbols[alias] = d.symbols[name]
		}
	}
	return trees
}

func (d *moduleDecoder) declareVariable(tree *syntax.Variable) {
	switch old, _ := d.symbols[tree.Name].(*Variable); {
	case d.symbols[tree.Name] == nil:
		d.symbols[tree.Name] = d.newVariable(tree)
	case old == nil || old.Variable.Space != tree.Space || (!old.Extern && !tree.Extern):
		malformed(tree.Line, "%s is defined twice", tree.Name)
	case !tree.Extern:
		old.Variable = tree
	}
}

func (d *moduleDecoder) newVariable(tree *syntax.Variable) *Variable {
	v := &Variable{Variable: tree, Index: len(d.Variables), Space: spaces[tree.Space[1:]]}
	d.Variables = append(d.Variables, v)
	return v
}

func (d *moduleDecoder) resolveAddresses(v *Variable) {
	for _, a := range v.Addresses {
		switch target := d.symbols[a.Symbol].(type) {
		case nil:
			malformed(v.Line, "%s is not declared", a.Symbol)
		case *Function:
			target.AddressTaken = true
		case *Variable:
			if target.Space == Shared {
				malformed(v.Line, "%s is in shared memory, and has no address before a launch", a.Symbol)
			}
		}
		v.Targets = append(v.Targets, d.symbols[a.Symbol])
	}
}

// Problem says why no kernel can use v, or is "".
func (v *Variable) Problem() string {
	switch {
	case v.Width == 0:
		return noReferences
	case v.Extern && v.Space != Shared:
		return fmt.Sprintf("the variable %s is defined in another file; compile them as one", v.Name)
	}
	return ""
}
